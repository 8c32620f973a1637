"""Extracts from an autograded notebook the diagnostics that are safe to show to its student.

After a hidden test has run, any output may contain its inputs or expected values. So no output is
copied: a diagnostic has only hints, an exception type, and lines that the student already has.
"""

import builtins
import re
from dataclasses import dataclass, field

from autograder.notebook.cells import Cell, get_nonblank_lines, join_text
from autograder.rendering.text import strip_ansi
from autograder.reports.feedback.reference import ReferenceNotebook

MAX_HINT_COUNT = 10
MAX_HINT_LENGTH = 2_000
MAX_MESSAGE_LENGTH = 300

_HINT_PREFIX = "Hint: "
_TRACEBACK_LINE = re.compile(r"^-*> *\d+ (.*)$|^ +File .*, line \d+.*\n +(.*)$", re.MULTILINE)
_TRACEBACK_LINE_NUMBER = re.compile(r"^-*> *(\d{1,9}) |^ +File .*?, line (\d{1,9})", re.MULTILINE)
_PUBLIC_ERROR_NAMES = {name for name in dir(builtins) if name.endswith("Error")} | {"LinAlgError"}
_STDERR_SUMMARY = "A warning was written during the checks, which scores 0."
_SUMMARY_BY_ERROR_NAME = {
    "NotImplementedError": "This was not answered: the code still raises `NotImplementedError`.",
    "CellTimeoutError": "The code ran out of time.",
    "KeyboardInterrupt": "The code ran out of time.",
    "LimitExceeded": "The code used too much memory or disk, or too many processes.",
    "ProcessDied": "Python crashed or exited while it ran the code.",
    "NoInput": "The code asked for `input()`, which nobody can answer during grading.",
}


@dataclass
class Diagnostic:
    hints: list[str] = field(default_factory=list)
    summary: str = ""
    """A fixed sentence, which is identical for all students with this error."""
    source_line: str = ""
    error_message: str = ""

    @property
    def error_labels(self) -> list[str]:
        """The keys by which the class report counts errors."""
        first_lines = [hint.splitlines()[0].strip() for hint in self.hints]
        return list(dict.fromkeys(first_lines)) or [self.summary or "A hidden check was not met."]


def diagnose_cells(cells: list[Cell], reference: ReferenceNotebook) -> list[Diagnostic]:
    """Return one diagnostic for each cell of an autograded notebook."""
    extractor = _DiagnosticExtractor(cells, reference)
    return [extractor.diagnose_cell(cell) for cell in cells]


class _DiagnosticExtractor:
    """Tracks whether a hidden test has run, so it must receive the cells in order."""

    def __init__(self, cells: list[Cell], reference: ReferenceNotebook) -> None:
        self._reference = reference
        self._student_lines = {
            line
            for cell in cells
            if cell["cell_type"] == "code" and not reference.is_instructor_cell(cell)
            for line in get_nonblank_lines(cell)
        } - reference.released_lines
        # Stock nbgrader mixes what the student's code prints or raises with the test's own output.
        self._may_forge_hints = any(re.search("[\"']Hint:", line) for line in self._student_lines)
        self._has_hidden_test_run = False

    def diagnose_cell(self, cell: Cell) -> Diagnostic:
        diagnostic = Diagnostic()
        if cell["cell_type"] != "code":
            return diagnostic
        is_test = self._reference.is_instructor_cell(cell)
        released_cell = self._reference.get_released_cell(cell)
        visible_lines = get_nonblank_lines(released_cell) if released_cell else set()
        has_hidden_lines = is_test and not get_nonblank_lines(cell) <= visible_lines
        self._has_hidden_test_run |= has_hidden_lines
        hints = []
        for output in cell["outputs"]:
            output_hints = _extract_hints(output) if is_test and not self._may_forge_hints else []
            hints += output_hints
            if output.get("output_type") == "error" and not output_hints:
                lines = _extract_traceback_lines(output)
                # A hidden statement may start with the same text as a visible one.
                is_hidden = has_hidden_lines and (
                    not (lines and lines[0] in visible_lines)
                    or _extract_line_number(output) in self._reference.find_hidden_test_lines(cell)
                )
                diagnostic = self._diagnose_error(output, lines, is_test, is_hidden)
            elif output.get("name") == "stderr" and is_test and not diagnostic.summary:
                diagnostic.summary = _STDERR_SUMMARY
        if hints and diagnostic.summary == _STDERR_SUMMARY:
            diagnostic.summary = ""
        unique_hints = [hint[:MAX_HINT_LENGTH] for hint in dict.fromkeys(hints) if hint]
        diagnostic.hints = unique_hints[:MAX_HINT_COUNT]
        return diagnostic

    def _diagnose_error(
        self, error: Cell, traceback_lines: list[str], is_test: bool, is_hidden: bool
    ) -> Diagnostic:
        error_name = str(error.get("ename"))
        if error_name in _SUMMARY_BY_ERROR_NAME:
            return Diagnostic(summary=_SUMMARY_BY_ERROR_NAME[error_name])
        safe_lines = self._student_lines | (set() if is_hidden else self._reference.released_lines)
        message = "" if self._has_hidden_test_run else strip_ansi(str(error.get("evalue", "")))
        return Diagnostic(
            summary=_summarize_error(error_name, is_test, is_hidden),
            source_line=next((line for line in traceback_lines[::-1] if line in safe_lines), ""),
            error_message=message[:MAX_MESSAGE_LENGTH],
        )


def _extract_hints(output: Cell) -> list[str]:
    """A hint is an exception's whole message, or a printed line with its indented continuation."""
    if output.get("output_type") == "error":
        message = strip_ansi(str(output.get("evalue", "")))
        is_hint = message.startswith(_HINT_PREFIX)
        return [message.removeprefix(_HINT_PREFIX).strip()] if is_hint else []
    text = strip_ansi(join_text(output.get("text", "")))
    hints = re.findall(rf"^{_HINT_PREFIX}(.*(?:\n[ \t]+\S.*)*)", text, re.MULTILINE)
    return [re.sub(r"\n[ \t]+", "\n", hint).strip() for hint in hints]


def _join_traceback(error: Cell) -> str:
    frames = error.get("traceback")
    return strip_ansi("\n".join(map(str, frames))) if isinstance(frames, list) else ""


def _extract_traceback_lines(error: Cell) -> list[str]:
    """Return the current source line of each frame, outermost first."""
    matches = _TRACEBACK_LINE.findall(_join_traceback(error))
    return [(ipython or python).strip() for ipython, python in matches]


def _extract_line_number(error: Cell) -> int | None:
    """Return the 1-based line number of the outermost frame, which is the cell's own."""
    match = _TRACEBACK_LINE_NUMBER.search(_join_traceback(error))
    return int(match[1] or match[2]) if match else None


def _summarize_error(error_name: str, is_test: bool, is_hidden: bool) -> str:
    test_label = "A hidden check" if is_hidden else "A visible check"
    if error_name == "AssertionError" and is_test:
        return f"{test_label} was not met."
    error_label = f"`{error_name}`" if error_name in _PUBLIC_ERROR_NAMES else "an error"
    return f"{test_label if is_test else 'A cell of yours'} stopped with {error_label}."
