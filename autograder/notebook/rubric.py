"""Parses the rubric of a manually graded cell: list items such as `- [+2] Name: description`."""

import re
from dataclasses import dataclass

from autograder.errors import NotebookError

_ITEM = re.compile(r"(?P<indent>\s*)[-*+]\s+\[(?P<points>[-+−–] ?\d*[.,]?\d+)\]\s*(?P<text>\S.*)")
_UNSIGNED_ITEM = re.compile(r"\s*[-*+]\s+\[\d*[.,]?\d+\].*")
_TO_FLOAT_LITERAL = str.maketrans({"−": "-", "–": "-", ",": ".", " ": None})


@dataclass(frozen=True)
class RubricItem:
    points: float
    text: str

    @property
    def name(self) -> str:
        """The key that grades refer to, so that items can be reworded and reordered."""
        return self.text.partition(":")[0].strip("*_` ")


def parse_rubric(source: str, is_code: bool) -> tuple[list[RubricItem], str]:
    """Return the cell's rubric items and its remaining text. Raises `NotebookError`."""
    parsed: list[tuple[float, list[str]]] = []
    other_lines, unsigned_items = [], []
    item_indent = None  # of the item that the next line may continue
    for raw_line in source.splitlines():
        line = _get_comment_text(raw_line) if is_code else raw_line
        indent = len(line) - len(line.lstrip())
        if match := _ITEM.fullmatch(line):
            points = float(match["points"].translate(_TO_FLOAT_LITERAL))
            parsed.append((points, [match["text"].strip()]))
            item_indent = indent
        elif item_indent is not None and line.strip() and indent > item_indent:
            parsed[-1][1].append(line.strip())
        else:
            item_indent = None
            other_lines.append(raw_line)
            unsigned_items += _UNSIGNED_ITEM.findall(line)
    items = [RubricItem(points, " ".join(lines)) for points, lines in parsed]
    if items and unsigned_items:
        raise NotebookError(f"{unsigned_items[0].strip()!r} needs a + or a - before its points")
    names = [item.name for item in items]
    if duplicates := [name for name in names if names.count(name) > 1]:
        raise NotebookError(f"two items are named {duplicates[0]!r}")
    return items, "\n".join(other_lines)


def _get_comment_text(line: str) -> str:
    match = re.match(r"\s*#+ ?(.*)", line)
    return match[1] if match else ""
