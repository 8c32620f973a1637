"""Converts the English sentences that 0.1.0 and 0.2.0 stored to review reasons."""

import ast
import json
import re
from functools import cache
from importlib.resources import files
from string import Formatter

from autograder.review_reasons import ReviewCode, ReviewReason


def parse_sentence(sentence: str) -> ReviewReason:
    for code, template in _load_templates().items():
        if (parameters := _match_template(template, sentence)) is not None:
            return ReviewReason(ReviewCode(code), parameters)
    return ReviewReason(ReviewCode.OTHER, {"message": sentence})


@cache
def _load_templates() -> dict[str, str]:
    """Return those releases' wording by code. It is fixed, whatever today's messages say."""
    return json.loads((files(__package__) / "v1_sentences.json").read_bytes())


def _match_template(template: str, sentence: str) -> dict[str, object] | None:
    pattern, converters = "", {}
    for literal, name, format_spec, conversion in Formatter().parse(template):
        pattern += re.escape(literal)
        if name:
            pattern += f"(?P={name})" if name in converters else f"(?P<{name}>.*?)"
            converters[name] = ast.literal_eval if conversion else float if format_spec else str
    if not (match := re.fullmatch(pattern, sentence, re.DOTALL)):
        return None
    try:
        return {name: convert(match[name]) for name, convert in converters.items()}
    except ValueError, SyntaxError:
        return None
