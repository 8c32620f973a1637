"""The paired comparison of two models on the same rows."""

from dataclasses import dataclass

import numpy as np

from mlstrategy.audit import intervals
from mlstrategy.audit.intervals import Estimate, Groups
from mlstrategy.audit.outcomes import Outcomes


@dataclass(frozen=True)
class Comparison:
    first: float  # the mean loss
    second: float
    only_first_wrong: int  # the rows on which the first model's loss is higher
    only_second_wrong: int
    difference: Estimate  # the second model's mean loss minus the first's
    cost_difference: Estimate | None  # the same for the cost per row, if costs were given

    @property
    def better(self) -> str | None:
        """Return "first" or "second", by cost or else by loss; None if not significant."""
        change = self.cost_difference or self.difference
        return "first" if change.low > 0 else "second" if change.high < 0 else None


def compare_models(
    outcomes: Outcomes, rows: np.ndarray, groups: Groups, costs: tuple[float, float] | None
) -> Comparison | None:
    if outcomes.second_loss is None:
        return None
    first, second = outcomes.loss[rows], outcomes.second_loss[rows]
    changes, cost_difference = second.astype(float) - first, None
    if costs:
        row_costs = np.where(outcomes.label == outcomes.positive, *costs)[rows]
        cost_difference = intervals.estimate_difference(row_costs * changes, groups, max(costs))
    max_difference = None if outcomes.metric.task == "regression" else outcomes.metric.max_loss
    return Comparison(
        float(first.mean()),
        float(second.mean()),
        int(np.sum(changes < 0)),
        int(np.sum(changes > 0)),
        intervals.estimate_difference(changes, groups, max_difference),
        cost_difference,
    )
