"""Evaluates a binary classifier's scores: AUC, calibration and the lowest-cost threshold."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mlstrategy.audit import intervals
from mlstrategy.audit.binning import bin_by_quantile
from mlstrategy.audit.intervals import Estimate, Groups
from mlstrategy.metrics import interval

BIN_COUNT = 10
FOLD_COUNT = 5
# A bin is within tolerance if it is off by under 3 points, and by under a quarter of its score.
ABSOLUTE_TOLERANCE, RELATIVE_TOLERANCE = 0.03, 0.25


class RankedScores(NamedTuple):
    values: np.ndarray  # distinct, ascending
    ranks: np.ndarray  # each row's index into `values`


@dataclass(frozen=True)
class Bin:
    rows: int
    score: float
    rate: Estimate
    off: bool


@dataclass(frozen=True)
class Calibration:
    bins: tuple[Bin, ...]
    error: float  # the expected calibration error
    brier: float

    @property
    def off(self) -> bool:
        return any(each.off for each in self.bins)


@dataclass(frozen=True)
class Threshold:
    """Costs are per row. The threshold is selected on some rows, and evaluated on others."""

    miss_cost: float
    false_alarm_cost: float
    best: float  # predict positive above this score
    priced_on: str | None  # the evaluation set, or None for cross-validation
    cost_now: float
    cost: float
    saving: Estimate
    curve: tuple[np.ndarray, np.ndarray]  # thresholds and their costs on the selection set

    @property
    def formula(self) -> float:
        return self.false_alarm_cost / (self.false_alarm_cost + self.miss_cost)


def rank_scores(score: np.ndarray) -> RankedScores:
    return RankedScores(*np.unique(score, return_inverse=True))


def estimate_auc(y: np.ndarray, ranked: RankedScores, groups: Groups) -> Estimate:
    """Return the AUC with DeLong's interval, in Obuchowski's form for clustered rows."""
    influences, class_counts = np.empty(len(y)), []
    auc = 0.0
    for is_class, sign in ((~y, -1), (y, 1)):
        other_counts = np.bincount(ranked.ranks[~is_class], minlength=len(ranked.values))
        fractions_below = (np.cumsum(other_counts) - other_counts / 2) / other_counts.sum()
        placements = fractions_below[ranked.ranks[is_class]]
        auc = float(placements.mean())  # the positives come last
        influences[is_class] = sign * (placements - auc) * (len(y) / len(placements))
        class_counts.append(len(placements))
    # One pseudo-observation keeps the interval open under perfect separation.
    variance = intervals.compute_mean_variance(influences, groups) + (0.5 / min(class_counts)) ** 2
    is_minority = y if class_counts[1] < class_counts[0] else ~y
    minority_dof = intervals.compute_dof(intervals.select_groups(groups, is_minority))
    dof = min(minority_dof, max(1, min(class_counts) - 1))
    margin = intervals.convert_z_to_t(intervals.Z, dof) * math.sqrt(variance)
    return Estimate(auc, max(0.0, auc - margin), min(1.0, auc + margin))


def measure_calibration(y: np.ndarray, score: np.ndarray, groups: Groups) -> Calibration:
    codes = bin_by_quantile(score, int(np.clip(len(y) // 30, 1, BIN_COUNT))).codes
    counts, residuals = np.bincount(codes), y - score
    scores, rates = np.bincount(codes, score) / counts, np.bincount(codes, y) / counts
    correlation = intervals.compute_intraclass_correlation(residuals, groups)
    sizes = intervals.compute_bin_sizes(codes, groups, correlation)
    dof = intervals.compute_dof(groups if correlation else None)
    critical = intervals.compute_critical_value(len(counts), dof)
    z = intervals.convert_z_to_t(intervals.Z, dof)
    bins = []
    for rows, mean, rate, size in np.column_stack([counts, scores, rates, sizes]).tolist():
        tolerance = min(ABSOLUTE_TOLERANCE, RELATIVE_TOLERANCE * min(mean, 1 - mean))
        is_significant = bool(intervals.compute_deviance(rate, mean, size) > critical**2)
        estimate = Estimate(rate, *interval(rate, max(1, round(size)), z))
        bins.append(Bin(int(rows), mean, estimate, is_significant and abs(rate - mean) > tolerance))
    error = float(np.average(np.abs(rates - scores), weights=counts))
    return Calibration(tuple(bins), error, float(np.mean(residuals**2)))


def select_threshold(
    y: np.ndarray,
    score: np.ndarray,
    is_predicted: np.ndarray,
    groups: Groups,
    costs: tuple[float, float],
    selection: tuple[np.ndarray, RankedScores],
    evaluation: tuple[str, np.ndarray] | None,
) -> Threshold:
    """`selection` holds row indices and their ranks; `evaluation` a set's name and row indices."""
    miss_cost, false_alarm_cost = costs
    rows, (values, ranks) = selection
    cuts = np.r_[np.nextafter(values[0], -np.inf), (values[:-1] + values[1:]) / 2, values[-1]]
    is_negative = ~y[rows]
    cost_changes = np.where(is_negative, -false_alarm_cost, miss_cost)  # on turning negative

    def compute_costs(is_included: np.ndarray) -> np.ndarray:
        changes = np.bincount(ranks, cost_changes * is_included, len(values))
        return false_alarm_cost * np.sum(is_included & is_negative) + np.r_[0, np.cumsum(changes)]

    curve = compute_costs(np.ones(len(rows), bool)) / len(rows)
    best = float(cuts[curve.argmin()])
    if evaluation:
        rows, thresholds = evaluation[1], np.array(best)
    else:
        units = np.arange(len(rows)) if groups is None else groups[rows]
        folds = np.random.default_rng(0).permutation(units.max() + 1)[units] % FOLD_COUNT
        thresholds = cuts[[compute_costs(folds != k).argmin() for k in range(FOLD_COUNT)]][folds]
    current, tuned = (
        np.where(y[rows], miss_cost, false_alarm_cost) * (predicted != y[rows])
        for predicted in (is_predicted[rows], score[rows] > thresholds)
    )
    plotted = np.unique(np.r_[np.linspace(0, len(cuts) - 1, 300).astype(int), curve.argmin()])
    row_groups = intervals.select_groups(groups, rows)
    return Threshold(
        miss_cost,
        false_alarm_cost,
        best,
        evaluation[0] if evaluation else None,
        float(current.mean()),
        float(tuned.mean()),
        intervals.estimate_difference(current - tuned, row_groups, max(costs)),
        (cuts[plotted], curve[plotted]),
    )
