"""Regression metrics, and the comparison with a constant prediction."""

from dataclasses import dataclass

import numpy as np

from mlstrategy.audit import intervals
from mlstrategy.audit.binning import bin_by_quantile
from mlstrategy.audit.intervals import Estimate, Groups

BIN_COUNT = 10


@dataclass(frozen=True)
class Regression:
    mae: float
    rmse: Estimate
    median_error: float  # the median absolute error
    r2: float | None  # None if the labels are constant
    bias: Estimate  # the mean of prediction minus label
    constant: float  # the median label
    constant_mae: float  # the MAE of always predicting `constant`
    gain: Estimate  # `constant_mae` minus `mae`
    bias_by_prediction: tuple[tuple[str, Estimate], ...]


def measure_regression(label: np.ndarray, prediction: np.ndarray, groups: Groups) -> Regression:
    residuals, constant = prediction - label, float(np.median(label))
    errors, constant_errors = np.abs(residuals), np.abs(label - constant)
    mse = intervals.estimate_mean(errors**2, groups, 100 * float(errors.max()) ** 2 or 1)
    codes, names = bin_by_quantile(prediction, int(np.clip(len(label) // 30, 1, BIN_COUNT)))
    biases = []
    for code, name in enumerate(names[:-1]):
        rows = np.flatnonzero(codes == code)
        bin_groups = intervals.select_groups(groups, rows)
        biases.append((name, intervals.estimate_difference(residuals[rows], bin_groups)))
    return Regression(
        mae=float(errors.mean()),
        rmse=Estimate(*np.sqrt(mse).tolist()),
        median_error=float(np.median(errors)),
        r2=1 - mse.value / float(label.var()) if label.var() and np.ptp(label) else None,
        bias=intervals.estimate_difference(residuals, groups),
        constant=constant,
        constant_mae=float(constant_errors.mean()),
        gain=intervals.estimate_difference(constant_errors - errors, groups),
        bias_by_prediction=tuple(biases),
    )
