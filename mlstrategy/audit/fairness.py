"""Metrics for each value of a sensitive attribute, and the largest gap in each metric."""

import math
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from mlstrategy.audit import intervals
from mlstrategy.audit.binning import Bins
from mlstrategy.audit.errors import AuditError, shorten_text
from mlstrategy.audit.intervals import Estimate, Groups
from mlstrategy.audit.outcomes import Outcomes
from mlstrategy.metrics import interval

MAX_VALUE_COUNT = 50


@dataclass(frozen=True)
class Disparity:
    by_value: dict[str, Estimate]  # omits a value that has no rows for the metric
    highest: str
    lowest: str
    gap: Estimate  # the maximum minus the minimum

    @property
    def clear(self) -> bool:
        return self.gap.low > 0


@dataclass(frozen=True)
class Fairness:
    column: str
    rows: dict[str, int]
    # "loss"; with two classes, also "selection rate", "true positive rate",
    # "false positive rate" and "precision"
    disparities: dict[str, Disparity]


def measure_fairness(
    column: str, bins: Bins, outcomes: Outcomes, rows: np.ndarray, groups: Groups
) -> Fairness:
    """`bins` and `groups` cover `rows` only."""
    counts = {bins.names[code]: int(n) for code, n in enumerate(np.bincount(bins.codes)) if n}
    if not 2 <= len(counts) <= MAX_VALUE_COUNT:
        raise AuditError(
            f"--sensitive needs 2 to {MAX_VALUE_COUNT} values, and '{shorten_text(column)}' has "
            f"{len(counts):,} in the examined set."
        )
    all_rows = np.ones(len(rows), bool)
    metrics = {"loss": (outcomes.loss[rows], all_rows)}  # values, and the rows that they apply to
    if outcomes.positive is not None:
        y = np.asarray(outcomes.label == outcomes.positive)[rows]
        is_predicted = np.asarray(outcomes.prediction == outcomes.positive)[rows]
        metrics |= {
            "selection rate": (is_predicted, all_rows),
            "true positive rate": (is_predicted, y),
            "false positive rate": (is_predicted, ~y),
            "precision": (y, is_predicted),
        }
    disparities = {}
    for name, (values, is_included) in metrics.items():
        subsets = {
            value: indices
            for code, value in enumerate(bins.names)
            if (indices := np.flatnonzero(is_included & (bins.codes == code))).size
        }
        if len(subsets) > 1:
            disparities[name] = _measure_disparity(
                values, subsets, groups, outcomes.metric.max_loss
            )
    return Fairness(column, counts, disparities)


def _measure_disparity(
    values: np.ndarray, subsets: dict[str, np.ndarray], groups: Groups, scale: float
) -> Disparity:
    """Bound the range by Newcombe's intervals for all pairs, with Bonferroni's correction."""
    critical = intervals.compute_critical_value(math.comb(len(subsets), 2), math.inf)
    estimates, widened = {}, []
    for name, rows in subsets.items():
        fractions = values[rows] if values.dtype == bool else values[rows] / scale
        size = intervals.compute_binomial_size(fractions, intervals.select_groups(groups, rows))
        mean = float(fractions.mean())
        estimates[name] = Estimate(*(scale * each for each in (mean, *interval(mean, size))))
        widened.append(Estimate(mean, *interval(mean, size, critical)))
    pairs = list(permutations(widened, 2))
    low = max(a.value - b.value - math.hypot(a.value - a.low, b.high - b.value) for a, b in pairs)
    high = max(a.value - b.value + math.hypot(a.high - a.value, b.value - b.low) for a, b in pairs)
    lowest, *_, highest = sorted(estimates, key=lambda name: (estimates[name].value, name))
    gap = estimates[highest].value - estimates[lowest].value
    return Disparity(estimates, highest, lowest, Estimate(gap, scale * max(0, low), scale * high))
