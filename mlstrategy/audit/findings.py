"""The numeric results of an audit."""

from dataclasses import dataclass, field

from mlstrategy.audit.classes import ClassResult
from mlstrategy.audit.comparison import Comparison
from mlstrategy.audit.fairness import Fairness
from mlstrategy.audit.intervals import Estimate
from mlstrategy.audit.outcomes import Metric
from mlstrategy.audit.regression import Regression
from mlstrategy.audit.scores import Calibration, Threshold
from mlstrategy.audit.slices import Slice
from mlstrategy.audit.splits import Leak
from mlstrategy.audit.trials import Trials
from mlstrategy.diagnosis import Diagnosis


@dataclass(repr=False)
class Findings:
    """`diagnosis` and `leaks` cover every set. The rest is measured on the set `on`."""

    metric: Metric
    rows: dict[str, int]
    groups: dict[str, int]
    on: str
    diagnosis: Diagnosis
    columns: dict[str, str] = field(default_factory=dict)
    leaks: tuple[Leak, ...] = ()
    out_of_order: dict[str, float] = field(default_factory=dict)
    slices: tuple[Slice, ...] = ()
    slice_pairs: tuple[Slice, ...] = ()
    pair_count: int = 0
    periods: tuple[tuple[str, Estimate], ...] = ()
    classes: tuple[ClassResult, ...] = ()
    positive: str | None = None
    auc_estimate: Estimate | None = None
    kappa: Estimate | None = None
    majority_error: float | None = None  # of always predicting the most frequent label
    calibration: Calibration | None = None
    threshold: Threshold | None = None
    regression: Regression | None = None
    trials: Trials | None = None
    fairness: dict[str, Fairness] = field(default_factory=dict)
    comparison: Comparison | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def auc(self) -> float | None:
        return self.auc_estimate.value if self.auc_estimate else None

    @property
    def estimates(self) -> dict[str, Estimate]:
        """Each set's error, MAE or mean score."""
        return {
            rung.name: self.metric.convert_estimate(Estimate(rung.error, rung.low, rung.high))
            for rung in self.diagnosis.rungs
        }

    @property
    def worst_slices(self) -> list[Slice]:
        """The clear slices and pairs by excess, without the slices that pairs explain."""
        slices = [each for each in self.slices if each.clear and not each.explained_by_pairs]
        return sorted([*slices, *self.slice_pairs], key=lambda each: -each.excess)

    @property
    def is_at_chance(self) -> bool:
        """Whether the model is not significantly better than one that ignores its input."""
        if self.auc_estimate:
            return self.auc_estimate.low <= 0.5
        skill = self.regression.gain if self.regression else self.kappa
        return skill is not None and skill.low <= 0
