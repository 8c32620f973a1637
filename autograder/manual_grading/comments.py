"""Formats the comment for a sheet's grade, and merges it with edits made in formgrader."""

import re
from difflib import get_close_matches

from autograder.grading.rubrics import ManualQuestion
from autograder.notebook.rubric import RubricItem
from autograder.storage.records import SheetGrade

_RUBRIC_BLOCK = re.compile(r"(?:- (?:[+−][\d.e+−]+ |Not earned: ).*(?:\n|$))+")


def format_comment(question: ManualQuestion, grade: SheetGrade) -> str:
    """Return Markdown that also reads well as plain text, which is how formgrader shows it."""
    selected = [item for item in question.items if item.name in grade.item_names]
    lines = [f"- {_format_signed(item.points)} {item.text}" for item in selected]
    if grade.adjustment and (lines or grade.starts_from_full):
        lines.append(f"- {_format_signed(grade.adjustment)} Marker's adjustment")
    missed = [item.name for item in list_missed_items(question, grade)]
    if missed and question.compute_score(grade) != question.points:
        lines.append(f"- Not earned: {'; '.join(missed)}")
    paragraphs = ["\n".join(lines), *map(str.strip, grade.comment.splitlines())]
    return "\n\n".join(filter(None, paragraphs))


def list_missed_items(question: ManualQuestion, grade: SheetGrade) -> list[RubricItem]:
    """Return the positive items that `grade` does not award."""
    positive = [] if grade.starts_from_full else [i for i in question.items if i.points > 0]
    return [item for item in positive if item.name not in grade.item_names]


def merge_comment(current: str, previous: str, new: str) -> str:
    """Update `current`, which is the generated comment `previous` with any edits, to `new`.

    The rubric lines and the grader's remark are each replaced only if they changed, so text that
    was added or corrected in formgrader is kept.
    """
    previous_rubric, previous_remark = _split_comment(previous)
    new_rubric, new_remark = _split_comment(new)
    if previous_remark != new_remark and not (
        new_remark and new_remark in current and not previous
    ):
        current = _replace_lines(current, previous_remark, new_remark, anchor=previous_rubric)
    if previous_rubric != new_rubric and not (
        new_rubric and new_rubric in current and not previous
    ):
        current = _replace_lines(current, previous_rubric, new_rubric)
    return re.sub(r"\n{3,}", "\n\n", current).strip()


def _split_comment(comment: str) -> tuple[str, str]:
    block = _RUBRIC_BLOCK.match(comment)
    return (block[0].strip(), comment[block.end() :].strip()) if block else ("", comment)


def _replace_lines(text: str, old: str, new: str, anchor: str = "") -> str:
    """Replace the lines that resemble `old`. If there are none, insert `new` after `anchor`."""
    lines = text.split("\n")
    if indices := _find_lines(lines, old):
        lines[indices[0]] = new
        return "\n".join(line for index, line in enumerate(lines) if index not in indices[1:])
    position = max(_find_lines(lines, anchor), default=-1) + 1
    return "\n".join([*lines[:position], "", new, "", *lines[position:]])


def _find_lines(lines: list[str], text: str) -> list[int]:
    """Return the index of the closest match in `lines` for each line of `text` that has one."""
    remaining = list(lines)
    indices = []
    for line in filter(None, text.split("\n")):
        for match in get_close_matches(line, remaining, n=1):
            indices.append(index := remaining.index(match))
            remaining[index] = ""
    return sorted(indices)


def _format_signed(points: float) -> str:
    return f"{points:+g}".replace("-", "−")
