"""The one question format, built from plain dicts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

Kind = Literal["one", "several", "number"]


@dataclass(frozen=True)
class Option:
    text: str
    why: str
    correct: bool = False


@dataclass(frozen=True)
class Slip:
    """The number that a known mistake leads to."""

    value: float
    why: str


@dataclass(frozen=True)
class Question:
    """Texts are Markdown. With `unit="%"`, the answer, tolerance and slips are in per cent."""

    id: str
    prompt: str
    kind: Kind
    options: tuple[Option, ...] = ()
    answer: float = 0.0
    tolerance: float = 0.0
    unit: str = ""
    why: str = ""
    slips: tuple[Slip, ...] = ()

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> "Question":
        """Raises ValueError, naming the question, unless it has one defensible answer."""
        try:
            return _choice(fields) if "options" in fields else _number(fields)
        except (TypeError, ValueError) as error:
            raise ValueError(f"Question {fields.get('id', 'without an id')}: {error}") from None


def _choice(fields: Mapping[str, Any]) -> Question:
    _expect(fields, required={"id", "prompt", "options"}, optional={"kind"})
    kind = fields.get("kind", "one")
    options = tuple(_option(option) for option in fields["options"])
    correct = sum(option.correct for option in options)
    if kind not in ("one", "several"):
        raise ValueError("with options, `kind` is `one` or `several`")
    if not correct or len(options) < 2:
        raise ValueError("it needs two options, and a correct one")
    if kind == "one" and correct > 1:
        raise ValueError("more than one option is correct; add `kind: several`")
    if len({option.text for option in options}) < len(options):
        raise ValueError("two options have the same text")
    return Question(_text(fields["id"]), _text(fields["prompt"]), kind, options)


def _option(fields: Mapping[str, Any]) -> Option:
    _expect(fields, required={"text", "why"}, optional={"correct"})
    correct = fields.get("correct", False)
    if not isinstance(correct, bool):
        raise ValueError("`correct` is true or false")
    return Option(_text(fields["text"]), _text(fields["why"]), correct)


def _number(fields: Mapping[str, Any]) -> Question:
    _expect(
        fields,
        required={"id", "prompt", "answer", "tolerance", "why"},
        optional={"kind", "unit", "slips"},
    )
    if fields.get("kind", "number") != "number":
        raise ValueError("`options` is missing")
    answer, tolerance = float(fields["answer"]), float(fields["tolerance"])
    slips = tuple(_slip(slip) for slip in fields.get("slips", ()))
    if tolerance < 0:
        raise ValueError("the tolerance is negative")
    for slip in slips:
        if abs(slip.value - answer) <= tolerance:
            raise ValueError(f"the slip {slip.value:g} is within tolerance of the answer")
    return Question(
        _text(fields["id"]),
        _text(fields["prompt"]),
        "number",
        answer=answer,
        tolerance=tolerance,
        unit=fields.get("unit", ""),
        why=_text(fields["why"]),
        slips=slips,
    )


def _slip(fields: Mapping[str, Any]) -> Slip:
    _expect(fields, required={"value", "why"}, optional=set())
    return Slip(float(fields["value"]), _text(fields["why"]))


def _expect(fields: Mapping[str, Any], required: set[str], optional: set[str]) -> None:
    if missing := required - set(fields):
        raise ValueError(f"`{min(missing)}` is missing")
    if unknown := set(fields) - required - optional:
        raise ValueError(f"`{min(unknown)}` is not a field here")


def _text(value: object) -> str:
    # YAML reads a bare `No` as False, and `a: b` as a mapping.
    if isinstance(value, bool) or not isinstance(value, str | int | float) or value == "":
        raise ValueError(f"expected text, not {value!r}; put it in quotes")
    return str(value).strip()
