"""Repeated trials of one task: pass@k, pass^k and consistency."""

from dataclasses import dataclass
from math import comb

import numpy as np

from mlstrategy.audit import intervals
from mlstrategy.audit.intervals import Estimate

_K_VALUES = (1, 2, 3, 5, 10, 100)


@dataclass(frozen=True)
class PassRates:
    k: int
    task_count: int  # the tasks with at least k trials
    any_passed: Estimate  # pass@k
    all_passed: Estimate  # pass^k


@dataclass(frozen=True)
class Trials:
    task_count: int
    inconsistent_count: int  # the tasks whose trials differ in result
    within_task_sd: float
    pass_rates: tuple[PassRates, ...]  # empty for graded scores


def measure_trials(loss: np.ndarray, tasks: np.ndarray) -> Trials | None:
    """Return None if no task is repeated."""
    _, first_rows, tasks, counts = np.unique(
        tasks, return_index=True, return_inverse=True, return_counts=True
    )
    if counts.max() == 1:
        return None
    sums = np.bincount(tasks, loss)
    residuals = loss - (sums / counts)[tasks]
    median_count = int(np.median(counts))
    k_values = [*(k for k in _K_VALUES if k < median_count), median_count]
    return Trials(
        len(counts),
        len(np.unique(tasks[loss != loss[first_rows][tasks]])),
        (intervals.sum_squares(residuals) / (len(loss) - len(counts))) ** 0.5,
        tuple(_estimate_pass_rates(counts, sums.astype(int), k) for k in k_values)
        if loss.dtype == bool
        else (),
    )


def _estimate_pass_rates(counts: np.ndarray, failure_counts: np.ndarray, k: int) -> PassRates:
    """Average over all subsets of k trials, which is unbiased for both rates."""
    results = np.column_stack([counts, failure_counts])[counts >= k]
    distinct, codes = np.unique(results, axis=0, return_inverse=True)
    rates = np.array(
        [
            (1 - comb(failures, k) / comb(n, k), comb(n - failures, k) / comb(n, k))
            for n, failures in distinct.tolist()
        ]
    )[codes.ravel()]
    return PassRates(k, len(results), *(intervals.estimate_mean(each, None) for each in rates.T))
