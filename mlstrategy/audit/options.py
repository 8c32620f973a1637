"""The validated options of an audit, other than the column roles."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from mlstrategy.audit.errors import AuditError, format_list, shorten_text

TASKS = ("classification", "regression")


@dataclass(frozen=True)
class Options:
    slices: Sequence[str] | None
    sensitive: Sequence[str]
    on: str | None
    task: str | None
    positive: str | None
    threshold: float | None
    costs: tuple[float, float] | None  # of a miss and of a false alarm
    lower_is_better: bool
    day_first: bool | None
    same_source: bool

    def __post_init__(self) -> None:
        if self.threshold is not None and not math.isfinite(self.threshold):
            raise AuditError(f"The threshold must be a number, not {self.threshold}.")
        for cost in self.costs or ():
            if not 0 < cost < math.inf:
                raise AuditError(f"A cost is a number above 0, not {cost}.")
        if self.task not in (None, *TASKS):
            raise AuditError(
                f"The task is one of {format_list(TASKS)}, not '{shorten_text(self.task)}'."
            )
