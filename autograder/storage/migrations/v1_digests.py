"""Recomputes the digests that 0.2.0 stored, to tell which of its scores are still current.

They hashed `ast.dump` and the `repr` of its classes, and reflect its guess at whether a reworded
question was the same one. A record that matches none of them is graded again.
"""

import ast
import hashlib
import itertools
import re
from collections import namedtuple
from collections.abc import Callable, Iterable, Iterator
from difflib import SequenceMatcher

from autograder.engine.plan import Plan, compute_files_digest
from autograder.notebook.cells import normalize_whitespace
from autograder.notebook.static_analysis import PARSE_ERRORS, parse_statements
from autograder.storage.records import CellId
from autograder.storage.versions import ChangeId
from autograder.versions.grading_plan import ComparisonRun, GradingPlan
from autograder.versions.mapping import QuestionMapping
from autograder.versions.questions import Question, normalize_code
from autograder.versions.version import Version

MAX_WORDS_REMOVED_IN_SLIGHT_CHANGE = 6

# The type names are part of the `repr` that was hashed.
LegacyCellId = namedtuple("CellId", "notebook name")  # type: ignore[name-match]
LegacyLimits = namedtuple(  # type: ignore[name-match]
    "Limits", "seconds memory_mb disk_mb processes threads"
)

Dump = Callable[[ast.AST], str]


def _dump_as_python_312(node: ast.AST) -> str:
    return re.sub(r", is_lazy=0\b", "", ast.dump(node, show_empty=True))


def _dump_as_python_311(node: ast.AST) -> str:
    return _dump_as_python_312(node).replace(", type_params=[]", "")


def _dump_as_python_313(node: ast.AST) -> str:
    return re.sub(r", is_lazy=0\b", "", ast.dump(node))


DUMPS: list[Dump] = [_dump_as_python_311, _dump_as_python_312, _dump_as_python_313, ast.dump]


def compute_tests_digest(plan: Plan) -> str:
    cells = [
        (notebook.name, notebook.id_variable, [(c.cell, c.solution_text) for c in notebook.cells])
        for notebook in plan.notebooks
    ]
    limits = LegacyLimits(*(getattr(plan.limits, name) for name in LegacyLimits._fields))
    files = compute_files_digest(plan.support_files) + compute_files_digest(plan.editable_files)
    return hashlib.sha256(
        (ascii((cells, limits, plan.ignored_stderr)) + files).encode()
    ).hexdigest()


def list_scheme_digests(
    plan: GradingPlan, version: Version, links: dict[ChangeId, str]
) -> set[str]:
    """Return the digests that 0.2.0 can have given `plan`, on any version of Python."""
    points = [(LegacyCellId(*cell_id), value) for cell_id, value in sorted(plan.points.items())]
    unverified = _convert_ids(plan.review_if_lost | plan.review_always)
    digests = set()
    for dump, runs in itertools.product(DUMPS, _list_possible_runs(plan, version, links)):
        doubts = [
            (
                _describe_plan(run.plan, dump),
                _convert_ids(run.review_if_higher),
                _convert_ids(run.review_if_different),
            )
            for run in runs
        ]
        facts = (_describe_plan(plan.main_plan, dump), points, doubts, unverified)
        digests.add(hashlib.sha256(ascii(facts).encode()).hexdigest())
    return digests


def _convert_ids(cell_ids: Iterable[CellId]) -> list[object]:
    return [LegacyCellId(*cell_id) for cell_id in sorted(cell_ids)]


def _describe_plan(plan: Plan, dump: Dump) -> object:
    cells = [
        (notebook.name, cell.grade_id, _dump_code(cell.cell["source"], dump))
        for notebook in plan.notebooks
        for cell in notebook.cells
        if cell.is_test or (cell.is_locked and cell.is_provided_code)
    ]
    return cells, compute_files_digest(plan.support_files), plan.ignored_stderr


def _dump_code(code: str, dump: Dump) -> str:
    try:
        return "".join(map(dump, parse_statements(code)))
    except PARSE_ERRORS:
        return normalize_whitespace(code)


def _list_possible_runs(
    plan: GradingPlan, version: Version, links: dict[ChangeId, str]
) -> Iterator[list[ComparisonRun]]:
    newer_runs = [run for run in plan.comparison_runs if run.review_if_different]
    other_runs = [run for run in plan.comparison_runs if not run.review_if_different]
    tests = {c: m for c, m in plan.mappings.items() if m.current.is_autograded and m.received}
    if not newer_runs:
        yield other_runs
        # It also compared with the original when numbers in the introduction had changed.
        yield [ComparisonRun(version.plan, set(tests))]
    for run in newer_runs:
        unclear = {c for c in run.review_if_different if _was_unclear(tests[c], links)}
        same_check = {c for c in run.review_if_different if _has_same_visible_check(tests[c])}
        review_if_higher = run.review_if_higher | unclear | same_check
        legacy_run = ComparisonRun(run.plan, review_if_higher, unclear)
        yield [legacy_run, *other_runs] if review_if_higher else other_runs


def _has_same_visible_check(mapping: QuestionMapping) -> bool:
    old, new = mapping.applied.graded_cell, mapping.current.graded_cell
    return normalize_code(old.released_text) == normalize_code(new.released_text)


def _was_unclear(mapping: QuestionMapping, links: dict[ChangeId, str]) -> bool:
    """Return whether 0.2.0 asked about the change, and did not assume a replacement."""
    if links.get(mapping.open_changes[0]) == "rewritten":
        return True
    old, new = mapping.applied, mapping.alternatives[0]
    old_stubs, new_stubs = _get_stubs(old), _get_stubs(new)
    old_words, new_words = _get_words(old), _get_words(new)
    numbers = [[word for word in words if word[0].isdigit()] for words in (old_words, new_words)]
    edits = SequenceMatcher(None, old_words, new_words, autojunk=False).get_opcodes()
    removed_count = sum(end - start for kind, start, end, _, _ in edits if kind != "equal")
    return (
        (old_stubs <= new_stubs or new_stubs <= old_stubs)
        and numbers[0] == numbers[1]
        and removed_count <= MAX_WORDS_REMOVED_IN_SLIGHT_CHANGE
    )


def _get_stubs(question: Question) -> set[str]:
    cells = (cell for cell in question.cells if cell.is_solution and cell.is_code)
    return {normalize_code(re.sub(r'(?s)""".*?"""', '""', cell.released_text)) for cell in cells}


def _get_words(question: Question) -> list[str]:
    text = re.sub(
        r"(?i)\b(question|part|task|exercise|problem) \d+", r"\1", " ".join(question.texts)
    )
    return re.findall(r"\w+|[^\w\s]", text)
