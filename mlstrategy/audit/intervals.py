"""Confidence intervals and tests for clustered rows.

`groups` holds each row's cluster index, or is None for independent rows.
"""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from mlstrategy.metrics import interval

ALPHA = 0.05
Z = 1.96
Groups = np.ndarray | None
Values = np.ndarray | float


class Estimate(NamedTuple):
    """A value with its 95% interval."""

    value: float
    low: float
    high: float


def select_groups(groups: Groups, rows: np.ndarray) -> Groups:
    return None if groups is None else groups[rows]


def convert_z_to_t(z: float, dof: float) -> float:
    """Return the quantile of Student's t that matches a normal one, by Wallace's formula."""
    if math.isinf(dof):
        return z
    exponent = (z * (8 * dof + 3) / (8 * dof + 1)) ** 2 / dof
    return math.sqrt(dof * math.expm1(exponent))


def compute_critical_value(test_count: int, dof: float) -> float:
    """Return the two-sided critical value at level ALPHA, with Bonferroni's correction."""
    return convert_z_to_t(NormalDist().inv_cdf(1 - ALPHA / 2 / test_count), dof)


def compute_dof(groups: Groups) -> float:
    """Return the degrees of freedom: Kish's effective number of groups, minus 1."""
    if groups is None:
        return math.inf
    return max(1.0, len(groups) ** 2 / sum_squares(np.bincount(groups)) - 1)


def sum_squares(values: np.ndarray) -> float:
    return float(np.square(values, dtype=float).sum())


def compute_mean_variance(values: np.ndarray, groups: Groups) -> float:
    """Return the cluster-robust variance of the mean, with Bell and McCaffrey's correction."""
    m = len(values)
    if groups is None:
        return sum_squares(values - values.mean()) / (m * (m - 1)) if m > 1 else math.inf
    sizes = np.bincount(groups)
    if sizes.max() == m:
        return math.inf
    totals = np.bincount(groups, values - values.mean())
    return float(np.sum(totals**2 / (1 - sizes / m))) / m**2


def compute_effective_size(events: np.ndarray, groups: Groups) -> int:
    """Return Korn and Graubard's effective sample size for the rate of boolean `events`."""
    if groups is None:
        return len(events)
    m, rate, dof = len(events), events.mean(), compute_dof(groups)
    min_size = max(1, int(dof))
    if rate in (0, 1):  # the correlation within a group cannot be estimated, so assume 1
        return min_size
    # Rare events are concentrated in a few groups, and the sample may miss a large cluster of
    # them. Add the variance of one more: of the observed size or, with very few, a whole group.
    counts = np.bincount(groups[events if rate < 0.5 else ~events])
    cluster_count = float(counts.sum()) ** 2 / sum_squares(counts)
    concentration = max(0, 1 - cluster_count / (dof + 1))  # 0 if every group has events
    unseen_size = max(
        1, concentration * counts.sum() / cluster_count, m / (dof + 1) / cluster_count**1.5
    )
    variance = compute_mean_variance(events, groups) + (unseen_size - 1) ** 2 / m**2
    size = min(m, rate * (1 - rate) / max(variance, 1e-300))
    # Only the groups that contain events inform the estimate of the design effect.
    dof = min(dof, max(1, cluster_count / max(1 - size / m, 1e-9) ** 2))
    return max(min_size, int(size * (Z / convert_z_to_t(Z, dof)) ** 2))


def compute_binomial_size(fractions: np.ndarray, groups: Groups) -> int:
    """Return the binomial sample size that matches the uncertainty of a mean of values in [0, 1].

    Wilson's interval at that size respects the bounds, and is asymmetric for skewed values.
    """
    if fractions.dtype == bool:
        return compute_effective_size(fractions, groups)
    m, mean = len(fractions), float(fractions.mean())
    residuals = fractions - mean
    totals = residuals if groups is None else np.bincount(groups, residuals)
    dof = compute_dof(np.arange(m) if groups is None else groups)
    if not 0 < mean < 1 or np.ptp(fractions) == 0:
        return max(1, int(dof))
    # Satterthwaite's degrees of freedom widen the interval where a few rows dominate the variance.
    second, fourth = sum_squares(totals), sum_squares(totals**2)
    if (excess := fourth - second**2 / (dof + 1)) > 0:
        dof = min(dof, max(1, 2 * second**2 / excess))
    # One pseudo-group as extreme as any observed allows for an unsampled tail.
    extreme = max(np.abs(totals).max(), np.abs(residuals).max())
    variance = compute_mean_variance(fractions, groups) + (extreme / m) ** 2
    return max(1, int(mean * (1 - mean) / variance * (Z / convert_z_to_t(Z, dof)) ** 2))


def estimate_mean(values: np.ndarray, groups: Groups, upper_bound: float = 1) -> Estimate:
    """Estimate the mean of booleans, or of values from 0 to `upper_bound`."""
    fractions = values if values.dtype == bool else values / upper_bound
    low, high = interval(float(fractions.mean()), compute_binomial_size(fractions, groups))
    return Estimate(float(values.mean()), low * upper_bound, high * upper_bound)


def estimate_difference(
    differences: np.ndarray, groups: Groups, max_difference: float | None = None
) -> Estimate:
    """Estimate the mean of paired differences, which lie within ±`max_difference` if given."""
    m, mean = len(differences), float(differences.mean())
    bound = math.inf if max_difference is None else max_difference
    extreme = float(np.abs(differences).max()) if max_difference is None else max_difference
    # Two pseudo-observations preserve coverage when few differences are nonzero.
    variance = compute_mean_variance(differences, groups) + 2 * (extreme / m) ** 2
    dof = compute_dof(groups)
    if max_difference is None:
        dof = min(dof, max(1, m - 1))
    margin = convert_z_to_t(Z, dof) * math.sqrt(variance)
    return Estimate(mean, max(-bound, mean - margin), min(bound, mean + margin))


def compute_intraclass_correlation(residuals: np.ndarray, groups: Groups) -> float:
    """Return the correlation between two rows of one group, clipped to [0, 1]."""
    if groups is None:
        return 0.0
    pair_count, squares = sum_squares(np.bincount(groups)) - len(groups), sum_squares(residuals)
    if not pair_count or not squares:
        return 0.0
    products = sum_squares(np.bincount(groups, residuals)) - squares
    return float(np.clip(products / pair_count / (squares / len(groups)), 0, 1))


def compute_bin_sizes(codes: np.ndarray, groups: Groups, correlation: float) -> np.ndarray:
    """Return the effective sample size of each bin in `codes`."""
    sizes = np.bincount(codes).astype(float)
    if groups is None or not correlation:
        return sizes
    group_count = int(groups.max()) + 1
    key_type = np.min_scalar_type(max(2**16, group_count * len(sizes)))  # 32 bits sort fastest
    keys = codes.astype(key_type) * group_count + groups.astype(key_type)
    cells, counts = np.unique(keys, return_counts=True)
    cells, counts = cells[counts > 1].astype(int), counts[counts > 1]
    pair_counts = np.bincount(cells // group_count, counts * (counts - 1.0), len(sizes))
    return sizes / (1 + correlation * pair_counts / np.maximum(sizes, 1))


def compute_deviance(observed: Values, expected: Values, size: Values) -> np.ndarray:
    """Return the binomial likelihood-ratio statistic, with a continuity correction."""
    expected = np.clip(expected, 1e-9, 1 - 1e-9)
    difference = np.subtract(observed, expected)
    distance = np.maximum(0, np.abs(difference) - np.divide(0.5, size))
    rate = np.clip(expected + np.copysign(distance, difference), 1e-300, 1 - 1e-16)
    divergence = rate * np.log(rate / expected) + (1 - rate) * np.log((1 - rate) / (1 - expected))
    return np.maximum(0, 2 * np.multiply(size, divergence))
