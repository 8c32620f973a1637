"""The ways in which each task may be answered: the model, another right way, and known slips."""

import re
import textwrap
from dataclasses import dataclass
from typing import Any

SOLUTION = re.compile(r"^( *)### BEGIN SOLUTION\n(.*?)^ *### END SOLUTION", re.M | re.S)
BLANK = "# YOUR CODE HERE\nraise NotImplementedError()"


@dataclass(frozen=True)
class Slip:
    source: str
    hint: str  # words from the first line of the hint that this mistake must get
    most: float | None = None  # the marks that it may earn, in a task with partial credit


@dataclass(frozen=True)
class Attempts:
    """Each answer is the whole text of the task's solution cell, as a student would leave it."""

    model: str
    alternative: str
    blank: str
    slips: tuple[Slip, ...]
    harmless: tuple[str, ...] = ()  # the mutants of the model that are right answers too

    @classmethod
    def of(cls, cell: str, entry: dict[str, Any]) -> Attempts:
        """From a solution cell's source and the task's entry in `attempts.yaml`."""
        [(_, indented)] = SOLUTION.findall(cell)
        model = textwrap.dedent(indented)
        return cls(
            model=_fill(cell, model),
            alternative=_fill(cell, entry["alternative"]),
            blank=_fill(cell, BLANK),
            slips=tuple(
                Slip(_fill(cell, _edit(model, s)), s["hint"], s.get("most")) for s in entry["slips"]
            ),
            harmless=tuple(entry.get("harmless", ())),
        )


def _fill(cell: str, body: str) -> str:
    return SOLUTION.sub(lambda region: textwrap.indent(body.rstrip(), region[1]), cell)


def _edit(model: str, slip: dict[str, str]) -> str:
    if "replace" not in slip:
        return slip["with"]
    if slip["replace"] not in model:
        raise ValueError(f"The model solution does not contain {slip['replace']!r}")
    return model.replace(slip["replace"], slip["with"])
