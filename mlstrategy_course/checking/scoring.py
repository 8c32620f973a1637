"""Runs a learner's own copy against the hidden tests, and says what they found."""

import os
import re
import shlex
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import nbformat

from autograder import ScoredNotebook, score_files
from autograder.errors import SizeLimitError
from autograder.filesystem import SUBMISSION_LIMITS, read_directory
from autograder.notebook.cells import Cell, get_grade_id, get_points, is_grade, is_solution, is_task
from autograder.notebook.metadata import get_autograder_metadata
from mlstrategy_course.checking.carrying import Carried, carried_over
from mlstrategy_course.checking.copies import OwnCopy

OPENINGS_FILE = ".test-set-openings"
QUOTED_LINE = re.compile(r"^----> 1 (.*)$|^ +File .*, line \d+.*\n +(.*)$", re.MULTILINE)


@dataclass
class Question:
    title: str
    score: float
    points: float
    advice: list[str]


@dataclass
class Report:
    questions: list[Question] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def is_full(self) -> bool:
        return all(question.score == question.points for question in self.questions)

    @property
    def total(self) -> str:
        earned = sum(question.score for question in self.questions)
        return f"Score: {earned:.4g} / {sum(question.points for question in self.questions):g}"


def score(copy: OwnCopy) -> Report:
    carried = carried_over(copy)
    content = nbformat.writes(carried.notebook).encode() if carried else copy.content
    scored = _score_notebook(copy, content)
    report = _report(scored, carried.new_checks if carried else set())
    cells = scored.notebook["cells"]
    if any(get_autograder_metadata(cell).get("test_set") and not _errors(cell) for cell in cells):
        report.notes += _count_an_opening(copy.path)
    if carried:
        report.notes += _how_to_carry_over(copy, carried, cells)
    return report


def _score_notebook(copy: OwnCopy, content: bytes) -> ScoredNotebook:
    name = copy.assignment.name
    files = {**_read_sibling_files(copy.path), f"{name}.ipynb": content}
    with tempfile.TemporaryDirectory() as temporary_directory:
        (source_directory := Path(temporary_directory, name)).mkdir()
        copy.assignment.write_source(source_directory, copy.key)
        if (checks := source_directory / "labcheck.py").exists():
            checks.write_bytes(checks.read_bytes() + b"SHOW_INPUTS = True")
        return score_files(source_directory, files)[name]


def _read_sibling_files(notebook_path: Path) -> dict[str, bytes]:
    try:
        ignore_patterns = [".*", "*.ipynb", "__pycache__"]
        return read_directory(notebook_path.parent, ignore_patterns, SUBMISSION_LIMITS)
    except SizeLimitError, OSError:
        return {}


def _report(scored: ScoredNotebook, left_out: set[str]) -> Report:
    report = Report(notes=[*scored.notes, *map(str, scored.review_reasons)])
    by_hand: dict[str, float] = {}
    own_errors: list[str] = []
    for cell in scored.notebook["cells"]:
        grade_id, about = get_grade_id(cell), get_autograder_metadata(cell)
        title = about.get("title", grade_id)
        if is_task(cell) or (is_grade(cell) and is_solution(cell)):
            by_hand[title] = get_points(cell)
        elif not is_grade(cell):
            own_errors += _errors(cell)
        else:
            earned, points = scored.scores[grade_id] or 0, get_points(cell)
            advice = own_errors + _advice(cell, after_an_error=bool(own_errors))
            advice += [f"Reread: {about['reread_title']}."] if "reread_title" in about else []
            if grade_id not in left_out:
                if earned == points:
                    advice = _printed(cell) if "test_set" in about else []
                report.questions.append(Question(title, earned, points, advice))
            own_errors = []
    if by_hand:
        parts = ", ".join(f"{title} ({points:g})" for title, points in by_hand.items())
        total = sum(by_hand.values())
        report.notes.append(f"Another {total:g} marks are given by hand, and not here: {parts}.")
    return report


def _advice(cell: Cell, after_an_error: bool) -> list[str]:
    # A name is missing because its cell failed, and that error has been shown.
    errors = _errors(cell)
    if after_an_error and errors and errors[0].startswith("NameError"):
        errors = []
    return _printed(cell) + errors


def _printed(cell: Cell) -> list[str]:
    text = "".join(output.get("text", "") for output in cell["outputs"])
    return list(dict.fromkeys(line.removeprefix("Hint: ") for line in text.splitlines() if line))


def _errors(cell: Cell) -> list[str]:
    said = []
    for error in (output for output in cell.get("outputs", ()) if "ename" in output):
        if error["evalue"].startswith("Hint: "):
            said += error["evalue"].removeprefix("Hint: ").splitlines()
            continue
        message = re.sub(r" \(<[^>]*>, line \d+\)$", "", error["evalue"])
        said += f"{error['ename']}: {message}".splitlines()
        quoted = [a or b for a, b in QUOTED_LINE.findall("\n".join(error["traceback"]))]
        own = [line for line in quoted if (line in cell["source"]) != is_grade(cell)]
        said += [f"  at: {line}" for line in own[-1:]]
    return said


def _count_an_opening(notebook: Path) -> list[str]:
    with suppress(OSError), notebook.with_name(OPENINGS_FILE).open("ab") as tally:
        tally.write(b"|")
        if (count := tally.tell()) == 1:
            return ["You have opened the test set once. Make your choices on a dev set."]
        return [
            f"You have opened the test set {count} times. Each choice that you make by it turns "
            "it into a dev set, and its score flatters you a little more."
        ]
    return ["The test set was opened, but this cannot be counted in a read-only folder."]


def _how_to_carry_over(copy: OwnCopy, carried: Carried, cells: list[Cell]) -> list[str]:
    new = [
        get_autograder_metadata(cell)["title"]
        for cell in cells
        if get_grade_id(cell) in carried.new_checks
    ]
    folder = os.path.normpath(copy.path.parent / f"{copy.assignment.name}-new")
    command = shlex.join(["autograder", "check", str(copy.path), "--carry-over", folder])
    return [
        "This copy is of an earlier version. Its tasks were scored at today's marks.",
        *([f"No longer marked: {', '.join(carried.retired)}."] if carried.retired else []),
        f"New, and not counted: {'; '.join(new)}",
        f"For today's version, with your answers in it, run: {command}",
    ]
