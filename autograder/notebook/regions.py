"""The delimited regions of a cell that nbgrader removes: solutions, hidden tests, mark schemes."""

import re
from difflib import SequenceMatcher

from traitlets.config import Config

REGION_KINDS = {
    "solution": ("ClearSolutions", "SOLUTION"),
    "test": ("ClearHiddenTests", "HIDDEN TESTS"),
    "mark_scheme": ("ClearMarkScheme", "MARK SCHEME"),
}
MIN_SIMILARITY = 0.8
MAX_DELIMITER_LENGTH = 60


def get_delimiters(config: Config, kind: str) -> tuple[str, str]:
    section, words = REGION_KINDS[kind]
    return (
        config[section].get(f"begin_{kind}_delimeter", f"BEGIN {words}"),
        config[section].get(f"end_{kind}_delimeter", f"END {words}"),
    )


def find_region_lines(text: str, config: Config, *kinds: str) -> set[int]:
    """Return the 1-based numbers of the lines in regions of `kinds`, delimiters included."""
    line_numbers: set[int] = set()
    for kind in kinds:
        begin, end = get_delimiters(config, kind)
        inside = False
        for line_number, line in enumerate(text.split("\n"), 1):
            inside = inside or begin in line
            if inside:
                line_numbers.add(line_number)
            inside = inside and end not in line
    return line_numbers


def remove_lines(text: str, line_numbers: set[int]) -> str:
    return "\n".join(line for n, line in enumerate(text.split("\n"), 1) if n not in line_numbers)


def find_delimiter_error(text: str, config: Config) -> str:
    """Describe the first misspelled or unbalanced delimiter in `text`, or return "" if none."""
    lines = text.split("\n")
    region_lines = find_region_lines(text, config, *REGION_KINDS)
    for line_number, line in enumerate(lines, 1):
        if line_number not in region_lines and (
            delimiter := _find_intended_delimiter(line, config)
        ):
            return f"line {line_number}, {line.strip()!r}, should read {delimiter!r}"
    for kind in REGION_KINDS:
        begin, end = get_delimiters(config, kind)
        begin_line = 0
        for line_number, line in enumerate(lines, 1):
            if begin in line and begin_line:
                break
            if begin in line:
                begin_line = line_number
            elif end in line and not begin_line:
                return f"line {line_number}, {line.strip()!r}, has no {begin!r} above it"
            elif end in line:
                begin_line = 0
        if begin_line:
            return f"line {begin_line}, {lines[begin_line - 1].strip()!r}, has no {end!r} below it"
    return ""


def _find_intended_delimiter(line: str, config: Config) -> str:
    if len(line.strip()) > MAX_DELIMITER_LENGTH or not re.match(r"\s*([#=%*/<-]|[A-Z]{3})", line):
        return ""
    words = re.findall(r"[A-Z]+", line.upper().replace("START", "BEGIN"))
    # Also match nbgrader's default delimiters: they hide nothing in a course that overrides them.
    delimiter_by_spelling = {
        spelling: delimiter
        for kind in REGION_KINDS
        for candidate_config in (Config(), config)
        for spelling, delimiter in zip(
            get_delimiters(candidate_config, kind), get_delimiters(config, kind), strict=True
        )
    }
    if not words or any(delimiter in line for delimiter in delimiter_by_spelling.values()):
        return ""
    for spelling, delimiter in delimiter_by_spelling.items():
        expected_words = re.findall(r"[A-Z]+", spelling.upper())
        actual, expected = "".join(words), "".join(expected_words)
        if (
            0 < len(words) <= len(expected_words)
            and _compute_similarity(actual[: len(expected_words[0])], expected_words[0]) > 0.6
            and (
                _compute_similarity(actual, expected) >= MIN_SIMILARITY
                or words == expected_words[:2]
            )
        ):
            return delimiter
    return ""


def _compute_similarity(first: str, second: str) -> float:
    return SequenceMatcher(None, first, second).ratio()
