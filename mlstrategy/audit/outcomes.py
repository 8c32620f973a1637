"""Each row's loss, and the metric that the mean loss stands for."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from mlstrategy.audit.intervals import Estimate

Task = Literal["classification", "pass/fail", "regression", "graded"]


@dataclass(frozen=True)
class Metric:
    """The loss is 0 or 1, the absolute error, or a graded score's distance from `best_value`."""

    task: Task
    max_loss: float = 1
    best_value: float = 0
    higher_is_better: bool = False

    @property
    def is_binary(self) -> bool:
        return self.task in ("classification", "pass/fail")

    def convert_loss(self, loss: float) -> float:
        """Convert a mean loss to the error, the MAE or the mean score."""
        return self.best_value + (-loss if self.higher_is_better else loss)

    def convert_estimate(self, loss: Estimate) -> Estimate:
        value, *bounds = map(self.convert_loss, loss)
        return Estimate(value, *sorted(bounds))


@dataclass
class Outcomes:
    metric: Metric
    loss: np.ndarray  # boolean if the metric is binary
    classes: list[str] = field(default_factory=list)
    label: np.ndarray | None = None  # class indices, or the true values of a regression
    prediction: np.ndarray | None = None
    positive: int | None = None
    score: np.ndarray | None = None  # of the positive class, in binary classification
    confidence: np.ndarray | None = None  # the probability that the prediction is correct
    second_loss: np.ndarray | None = None
    human_loss: np.ndarray | None = None  # NaN where there is no human answer
    notes: list[str] = field(default_factory=list)
