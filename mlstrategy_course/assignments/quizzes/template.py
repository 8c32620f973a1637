"""From a question in `quiz.yaml`, with its formulas, to the versions that one course asks."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from random import Random
from types import CodeType
from typing import Any

from mlstrategy.quiz.display import FIELD, fill
from mlstrategy.quiz.question import Question

VERSIONS = 12
DRAWS = 5000
QUIZ_FIELDS = {"title", "chapter", "section", "numbers", "require", "plot", "hint"}

Values = dict[str, Any]


@dataclass(frozen=True)
class DrawnQuestion:
    """`numbers` holds only what a student is shown. Its columns match `versions`."""

    fields: dict[str, Any]
    seed: str
    numbers: dict[str, list[Any]]
    versions: list[Question]


def draw_question(fields: dict[str, Any], secret: str) -> DrawnQuestion:
    rng = Random(f"{secret}/{fields['id']}")
    seed = rng.randbytes(4).hex()
    if "options" in fields:
        # Sorted first, so that not even the course key leads back to the author's order.
        options = sorted(fields["options"], key=lambda option: str(option["text"]))
        fields = {**fields, "options": rng.sample(options, len(options))}
    if "numbers" not in fields:
        return DrawnQuestion(fields, seed, {}, [_version(fields, {})])

    names = _shown_names(fields)
    columns: list[Values] = []
    versions: list[Question] = []
    for _ in range(DRAWS):
        values = _draw_numbers(fields["numbers"], rng)
        column = {name: values[name] for name in names}
        if column not in columns and _is_clear(fields, values):
            columns.append(column)
            # The key is worked out from what the student sees, and from nothing else.
            versions.append(_version(fields, column))
        if len(versions) == VERSIONS:
            numbers = {name: [column[name] for column in columns] for name in names}
            return DrawnQuestion(fields, seed, numbers, versions)
    raise ValueError(f"Question {fields['id']}: its numbers give fewer than {VERSIONS} versions")


def _shown_names(fields: dict[str, Any]) -> list[str]:
    texts = [fields["prompt"], *(str(option["text"]) for option in fields.get("options", ()))]
    names = {field[2] for text in texts for field in FIELD.finditer(text)}
    return sorted(names.union(fields.get("plot", {}).get("lines", {}).values()))


def _draw_numbers(formulas: dict[str, Any], rng: Random) -> Values:
    def between(low: float, high: float, step: float = 1) -> float:
        return low + step * rng.randint(0, round((high - low) / step))

    draws: dict[str, Callable[..., Any]] = {
        "between": between,
        "pick": lambda *choices: rng.choice(choices),
        "shuffled": lambda *choices: rng.sample(choices, len(choices)),
    }
    values: Values = {}
    for name, formula in formulas.items():
        values[name] = _evaluate(formula, {**draws, **values})
    return values


def _is_clear(fields: dict[str, Any], values: Values) -> bool:
    """Whether the numbers meet the author's conditions, and no answer fits two workings."""
    if not all(_evaluate(condition, values) for condition in fields.get("require", ())):
        return False
    if "answer" not in fields:
        return True
    formulas = [fields["answer"], *(slip["value"] for slip in fields.get("slips", ()))]
    results = [_evaluate(formula, values) for formula in formulas]
    return all(abs(a - b) > 2.01 * fields["tolerance"] for a, b in combinations(results, 2))


def _version(fields: dict[str, Any], values: Values) -> Question:
    plain = {name: value for name, value in fields.items() if name not in QUIZ_FIELDS}
    plain["prompt"] = fill(fields["prompt"], values)
    if "options" in fields:
        plain["options"] = [
            {
                **option,
                "text": fill(str(option["text"]), values),
                "correct": _evaluate(option.get("correct", False), values),
            }
            for option in fields["options"]
        ]
    else:
        plain["answer"] = _evaluate(fields["answer"], values)
        plain["slips"] = [
            {**slip, "value": _evaluate(slip["value"], values)} for slip in fields.get("slips", ())
        ]
    return Question.from_dict(plain)


def _evaluate(formula: object, values: Values) -> Any:
    if not isinstance(formula, str):
        return formula
    return _tidy(eval(_compiled(formula), {**vars(math), **values}))


@cache
def _compiled(formula: str) -> CodeType:
    return compile(formula, formula, "eval")


def _tidy(value: Any) -> Any:
    """Drop binary rounding noise, so that 0.1 + 0.2 is shown as 0.3, and 4.0 as 4."""
    if isinstance(value, list | tuple):
        return [_tidy(item) for item in value]
    if isinstance(value, float):
        value = float(f"{value:.9g}")
        return int(value) if value.is_integer() else value
    return value
