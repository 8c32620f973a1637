"""How submissions that are based on one version are graded now."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial

from autograder.engine.plan import Plan, compute_files_digest
from autograder.review_reasons import ReviewCode, ReviewReason
from autograder.storage.records import CellId, ScoringInputs, ScoringRun
from autograder.storage.versions import compute_scoring_inputs_id
from autograder.versions.history import VersionHistory
from autograder.versions.mapping import (
    QuestionMapping,
    Relation,
    map_questions,
    needs_earlier_environment,
)
from autograder.versions.merging import QuestionSelector, merge_notebook
from autograder.versions.questions import Question
from autograder.versions.version import Version

Fractions = Mapping[CellId, float]
"""The fraction of its points that each test awarded."""


@dataclass
class ComparisonRun:
    """A run with other tests or files. If it disagrees with the main run, the score is withheld."""

    plan: Plan
    review_if_higher: set[CellId] = field(default_factory=set)
    review_if_different: set[CellId] = field(default_factory=set)


@dataclass(eq=False)
class GradingPlan:
    version_number: int
    main_plan: Plan
    mappings: dict[CellId, QuestionMapping]
    """For every question of the current version."""
    known_stamps: set[str]
    removed_solutions: set[CellId] = field(default_factory=set)
    """The answer cells of this version that the current one does not have."""
    comparison_runs: list[ComparisonRun] = field(default_factory=list)
    review_if_lost: set[CellId] = field(default_factory=set)
    """New tests that were written for other support files or locked code."""
    review_always: set[CellId] = field(default_factory=set)
    """New tests of a reworded question, which may not count for this version at all."""

    @cached_property
    def points(self) -> dict[CellId, float]:
        """The current points of each question that counts for this version."""
        return {
            cell_id: mapping.current.graded_cell.points
            for cell_id, mapping in self.mappings.items()
            if mapping.relation is not Relation.ABSENT
        }

    def find_questions(self, *relations: Relation) -> set[CellId]:
        return {cell_id for cell_id, each in self.mappings.items() if each.relation in relations}

    @cached_property
    def missing_questions(self) -> list[CellId]:
        return sorted(self.find_questions(Relation.ABSENT))

    @cached_property
    def undecided_rubrics(self) -> list[CellId]:
        undecided = self.find_questions(Relation.UNDECIDED)
        return sorted(cell for cell in undecided if not self.mappings[cell].current.is_autograded)

    @cached_property
    def replaced_questions(self) -> dict[CellId, int]:
        """The questions that keep an earlier test or rubric, with the version that has it."""
        earlier = self.find_questions(Relation.REPLACED, Relation.UNDECIDED)
        return {cell_id: self.mappings[cell_id].applied_version for cell_id in earlier}

    @cached_property
    def scoring_inputs(self) -> ScoringInputs:
        runs = [ComparisonRun(self.main_plan), *self.comparison_runs]
        return ScoringInputs(
            [_describe_run(run) for run in runs],
            sorted(self.points.items()),
            self.missing_questions,
            sorted(self.review_if_lost),
            sorted(self.review_always),
        )

    @cached_property
    def scoring_inputs_id(self) -> str:
        return compute_scoring_inputs_id(self.scoring_inputs)

    @cached_property
    def digest(self) -> str:
        """Changes with anything that appears in a graded copy, including wording and limits."""
        plan = self.main_plan
        notebooks = [
            (each.name, each.id_variable, [(cell.cell, cell.solution_text) for cell in each.cells])
            for each in plan.notebooks
        ]
        files = compute_files_digest(plan.editable_files)
        content = [self.version_number, self.scoring_inputs_id, notebooks, files, list(plan.limits)]
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()

    def find_undecided_scores(
        self, fractions: Fractions, comparison_fractions: Sequence[Fractions]
    ) -> list[CellId]:
        """Return the tests whose score for one submission depends on a decision not yet made."""
        cell_ids = self.review_always | {c for c in self.review_if_lost if fractions.get(c) != 1}
        for run, other in zip(self.comparison_runs, comparison_fractions, strict=True):
            for cell_id in run.review_if_higher | run.review_if_different:
                gain = round(other.get(cell_id, 0) - fractions.get(cell_id, 0), 6)
                if gain > 0 or (gain and cell_id in run.review_if_different):
                    cell_ids.add(cell_id)
        return sorted(cell_ids)

    def build_decision_request(self, cell_id: CellId) -> ReviewReason:
        mapping = self.mappings[cell_id]
        parameters = {
            "test": cell_id.grade_id,
            "version": self.version_number,
            "assignment": self.main_plan.name,
            "change": str(next(iter(mapping.open_changes), mapping.environment_change)),
        }
        return ReviewReason(ReviewCode.QUESTION_CHANGED, parameters)


class GradingPlans:
    """Builds the plan for each version of an assignment on first use."""

    def __init__(self, history: VersionHistory) -> None:
        self.history = history
        self.get_plan_for = cache(partial(build_grading_plan, history))

    def get_plan(self, version_number: int) -> GradingPlan | None:
        version = self.history.find_version(version_number)
        return self.get_plan_for(version) if version else None


def _describe_run(run: ComparisonRun) -> ScoringRun:
    cells = [
        (notebook.name, cell.grade_id or "", cell.cell["source"])
        for notebook in run.plan.notebooks
        for cell in notebook.cells
        if cell.is_test or (cell.is_locked and cell.is_provided_code)
    ]
    return ScoringRun(
        cells,
        compute_files_digest(run.plan.support_files),
        run.plan.ignored_stderr,
        sorted(run.review_if_higher),
        sorted(run.review_if_different),
    )


def build_grading_plan(history: VersionHistory, version: Version) -> GradingPlan:
    current, stamps = history.current, {each.stamp for each in history.versions}
    if version is current:
        mappings = {
            cell_id: QuestionMapping(Relation.SAME, question, question, question)
            for cell_id, question in current.questions.items()
        }
        return GradingPlan(version.number, current.plan, mappings, stamps)
    mappings = map_questions(history, version)
    keeps_environment = needs_earlier_environment(mappings)
    main_plan = _merge_plans(version, current, mappings, _select_applied, keeps_environment)
    removed_solutions = _find_solutions(main_plan) - _find_solutions(current.plan)
    plan = GradingPlan(version.number, main_plan, mappings, stamps, removed_solutions)
    _add_comparison_runs(plan, version, current, keeps_environment)
    return plan


def _add_comparison_runs(
    plan: GradingPlan, version: Version, current: Version, keeps_environment: bool
) -> None:
    tests = {c: m for c, m in plan.mappings.items() if m.current.is_autograded and c in plan.points}
    undecided = {c for c, m in tests.items() if m.relation is Relation.UNDECIDED}
    comparable = {c for c in undecided if tests[c].uses_earlier_test}
    plan.review_always = undecided - comparable
    # These run their current test, although support files or locked code have changed.
    exposed = {c for c, m in tests.items() if m.environment_change and m.relation is Relation.SAME}
    received = {c for c, m in tests.items() if m.received and m.received.grade_id == c.grade_id}
    plan.review_if_lost = exposed - received

    review_if_higher = exposed if keeps_environment else set()
    run_count = max((len(tests[c].alternatives) for c in comparable), default=0)
    for index in range(run_count or bool(review_if_higher)):
        select = partial(_select_alternative, index)
        newer = _merge_plans(version, current, plan.mappings, select, keeps_environment=False)
        plan.comparison_runs.append(ComparisonRun(newer, review_if_higher, comparable))
    if exposed & received:
        original = _rename_notebooks(version, current)
        plan.comparison_runs.append(ComparisonRun(original, exposed & received))


def _select_applied(mapping: QuestionMapping) -> Question:
    return mapping.applied if mapping.uses_earlier_test else mapping.current


def _select_alternative(index: int, mapping: QuestionMapping) -> Question:
    if not mapping.alternatives:
        return mapping.current
    alternative = mapping.alternatives[min(index, len(mapping.alternatives) - 1)]
    return _select_applied(replace(mapping, applied=alternative))


def _find_solutions(plan: Plan) -> set[CellId]:
    return {
        CellId(notebook.name, cell.grade_id or "")
        for notebook in plan.notebooks
        for cell in notebook.cells
        if cell.is_solution
    }


def _merge_plans(
    version: Version,
    current: Version,
    mappings: Mapping[CellId, QuestionMapping],
    select_question: QuestionSelector,
    keeps_environment: bool,
) -> Plan:
    notebooks = tuple(
        merge_notebook(
            received.source,
            source,
            [mapping for cell, mapping in mappings.items() if cell.notebook_id == source.name],
            select_question,
            keeps_environment,
        )
        for source in current.plan.notebooks
        if (received := version.find_notebook(source.name, current))
    )
    old, new = version.plan.support_files, current.plan.support_files
    support = new | old if keeps_environment else old | new
    return replace(current.plan, notebooks=notebooks, support_files=support)


def _rename_notebooks(version: Version, current: Version) -> Plan:
    """Return the plan of `version` under the current notebook ids."""
    notebooks = tuple(
        replace(received.source, name=notebook_id)
        for notebook_id in current.notebooks
        if (received := version.find_notebook(notebook_id, current))
    )
    return replace(version.plan, notebooks=notebooks)
