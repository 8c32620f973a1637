"""Tells the instructor what a release means for students who have an earlier version."""

import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from autograder.errors import DecisionRequiredError
from autograder.storage.records import CellId, ChangeDecision
from autograder.storage.versions import ChangeId
from autograder.versions.decisions import find_open_changes, list_earlier_releases
from autograder.versions.grading_plan import GradingPlan, build_grading_plan
from autograder.versions.history import VersionHistory
from autograder.versions.mapping import Relation
from autograder.versions.version import Version


def require_decisions(
    history: VersionHistory, versions: list[Version], given: Mapping[str, ChangeDecision]
) -> None:
    """Raise `DecisionRequiredError` if students who have `versions` depend on an open change."""
    if not (changes := find_open_changes(history, versions)):
        return
    # Nothing is stored, so the suggested commands repeat the options that were given.
    options = [word for label, decision in given.items() for word in (f"--{decision}", label)]
    command = shlex.join(["autograder", "release", history.assignment_id, *options])
    names = ", ".join(f"{each.grade_id!r} in version {each.version_number}" for each in changes)
    advice = " Each question may have its own option." if len(changes) > 1 else ""
    raise DecisionRequiredError(
        f"Nothing was released. The wording and the test or rubric have both changed: {names}. "
        f"Run `{command} {_format_options('--corrected', changes)}` to grade earlier versions with "
        f"the new test, or `{command} {_format_options('--replaced', changes)}` to keep the old "
        f"one for them.{advice}",
        list(map(str, changes)),
    )


def describe_changes(history: VersionHistory, previous: Version | None) -> list[str]:
    """`previous` is the version that was current before this release."""
    lines = list(_describe_for_all_students(previous, history.current)) if previous else []
    version_numbers: dict[str, list[str]] = defaultdict(list)
    for version in list_earlier_releases(history):
        notes = list(_describe_for_version(build_grading_plan(history, version)))
        for note in notes or ["students keep their own wording, and get the current tests."]:
            version_numbers[note].append(str(version.number))
    return lines + [f"On version {', '.join(v)}, {note}" for note, v in version_numbers.items()]


def _describe_for_all_students(previous: Version, current: Version) -> Iterator[str]:
    for notebook_id, notebook in current.notebooks.items():
        earlier = previous.find_notebook(notebook_id, current)
        for grade_id, old in earlier.questions.items() if earlier else ():
            if (new := notebook.questions.get(grade_id)) is None:
                yield f"{grade_id} no longer counts for anyone. Its manual grades are archived."
                continue
            old_points, new_points = old.graded_cell.points, new.graded_cell.points
            if old_points != new_points:
                yield f"{grade_id} goes from {old_points:g} to {new_points:g} points for everyone."
            if new.is_autograded and old.criteria != new.criteria and old.has_same_wording(new):
                yield f"The corrected test {grade_id} counts for all who had this wording."


def _describe_for_version(plan: GradingPlan) -> Iterator[str]:
    if missing := plan.missing_questions:
        yield (
            f"students never saw {_format_names(missing)}, so they are graded out of "
            f"{sum(plan.points.values()):g}, and an upload scales that up."
        )
    if replaced := plan.find_questions(Relation.REPLACED):
        yield f"students had another {_format_names(replaced)}, and keep its own test or rubric."
    if undecided := plan.find_questions(Relation.UNDECIDED):
        changes = sorted({change for c in undecided for change in plan.mappings[c].open_changes})
        yield (
            f"the wording and the test of {_format_names(undecided)} have both changed, so scores "
            f"that depend on it are withheld. Run `autograder release {plan.main_plan.name} "
            f"{_format_options('--corrected', changes)}`, or the same with --replaced."
        )
    if plan.review_if_lost or any(run.review_if_higher for run in plan.comparison_runs):
        yield (
            "students have other support files or locked code. Their work is graded with both, "
            "and needs review if the change costs it points."
        )


def _format_options(option: str, changes: Iterable[ChangeId]) -> str:
    return " ".join(f"{option} {change}" for change in changes)


def _format_names(cell_ids: Iterable[CellId]) -> str:
    return ", ".join(sorted({cell_id.grade_id for cell_id in cell_ids}))
