"""Selects, among the submitted files, the notebook to grade for each source notebook."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from autograder.engine.plan import Plan
from autograder.engine.submission.alignment import Alignment, align_cells
from autograder.engine.workspace import NBGRADER_FILES
from autograder.notebook.parsing import NotebookParseError
from autograder.notebook.source import SourceNotebook
from autograder.notebook.submitted import looks_like_notebook, parse_submitted_cells
from autograder.review_reasons import ReviewCode, ReviewReason

MIN_MATCH_RATIO = 0.3
FILENAME_MATCH_BONUS = 0.2
MAX_LISTED_FILES = 5
DOCUMENT_SUFFIX = re.compile(
    r"\.(py|pdf|html?|docx?|odt|rtf|txt|md|zip|jpe?g|png|heic)$", re.IGNORECASE
)


@dataclass
class SelectedNotebook:
    alignment: Alignment
    notes: list[str]
    conditional_reasons: list[ReviewReason]
    """Review reasons that apply only if the submission loses points."""


@dataclass
class _ClassifiedFiles:
    candidates: dict[str, dict[str, Alignment]]
    """By the name of the best-matching source notebook, then by filename."""
    parse_errors: dict[str, ReviewReason] = field(default_factory=dict)
    other_files: list[str] = field(default_factory=list)


def select_notebooks(
    plan: Plan, files: dict[str, bytes]
) -> dict[str, SelectedNotebook | ReviewReason]:
    """Map each source notebook's name to its selected notebook, or to why there is none."""
    classified = _classify_files(plan, files)
    return {source.name: _select_notebook(source, classified, plan) for source in plan.notebooks}


def _classify_files(plan: Plan, files: dict[str, bytes]) -> _ClassifiedFiles:
    classified = _ClassifiedFiles({source.name: {} for source in plan.notebooks})
    ignored = {*NBGRADER_FILES, *plan.support_files, *plan.editable_files}
    for filename in sorted(files.keys() - ignored):
        if not looks_like_notebook(filename, files[filename]):
            classified.other_files.append(filename)
            continue
        try:
            cells = parse_submitted_cells(files[filename], filename)
        except NotebookParseError as error:
            classified.parse_errors[filename] = error.reason
            continue
        alignments = {source.name: align_cells(source, cells) for source in plan.notebooks}
        ranks = {
            name: alignment.match_ratio + FILENAME_MATCH_BONUS * (filename == f"{name}.ipynb")
            for name, alignment in alignments.items()
        }
        best_name = max(ranks, key=ranks.__getitem__)
        classified.candidates[best_name][filename] = alignments[best_name]
    return classified


def _select_notebook(
    source: SourceNotebook, classified: _ClassifiedFiles, plan: Plan
) -> SelectedNotebook | ReviewReason:
    expected = f"{source.name}.ipynb"
    siblings = {f"{notebook.name}.ipynb" for notebook in plan.notebooks} - {expected}
    errors = [reason for name, reason in classified.parse_errors.items() if name not in siblings]
    if not (candidates := classified.candidates[source.name]):
        return errors[0] if errors else _explain_missing_notebook(source, classified.other_files)

    recognized = {
        filename: alignment
        for filename, alignment in candidates.items()
        if alignment.match_ratio >= MIN_MATCH_RATIO or filename == expected
    }
    answers = {name: alignment.answers for name, alignment in (recognized or candidates).items()}
    filename = max(answers, key=lambda name: (len(answers[name]), name == expected))
    if answers.get(expected) and not answers[expected].keys() < answers[filename].keys():
        filename = expected

    alignment = candidates[filename]
    notes = list(alignment.notes)
    if filename != expected:
        notes.append(f"{filename} was graded as {expected}.")
    reasons = [*errors, *_find_answers_elsewhere(source, filename, answers, classified.other_files)]
    if alignment.match_ratio < MIN_MATCH_RATIO:
        parameters = {"filename": filename, "notebook": source.name}
        reasons.append(ReviewReason(ReviewCode.NOTEBOOK_UNRECOGNIZED, parameters))
    return SelectedNotebook(alignment, notes, reasons)


def _explain_missing_notebook(source: SourceNotebook, other_files: list[str]) -> ReviewReason:
    if not other_files:
        return ReviewReason(ReviewCode.NOTEBOOK_MISSING, {"notebook": source.name})
    parameters = {"notebook": source.name, "other_files": other_files[:MAX_LISTED_FILES]}
    return ReviewReason(ReviewCode.ONLY_OTHER_FILES, parameters)


def _find_answers_elsewhere(
    source: SourceNotebook,
    filename: str,
    answers: dict[str, dict[str, str]],
    other_files: list[str],
) -> Iterator[ReviewReason]:
    """Report files other than the selected `filename` that may hold the student's answers."""
    selected = answers[filename]
    if conflicting := [name for name in answers if not answers[name].items() <= selected.items()]:
        yield ReviewReason(
            ReviewCode.CONFLICTING_NOTEBOOKS, {"filename": filename, "other_file": conflicting[0]}
        )
    documents = [name for name in other_files if DOCUMENT_SUFFIX.search(name)]
    if documents and not selected.keys() & {cell.grade_id for cell in source.cells}:
        parameters = {"filename": filename, "other_files": documents[:MAX_LISTED_FILES]}
        yield ReviewReason(ReviewCode.ANSWERS_IN_OTHER_FILES, parameters)
