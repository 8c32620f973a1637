"""Per-class recall and precision, and Cohen's kappa."""

from dataclasses import dataclass

import numpy as np

from mlstrategy.audit import intervals
from mlstrategy.audit.intervals import Estimate, Groups

MAX_CLASS_COUNT = 20


@dataclass(frozen=True)
class ClassResult:
    name: str
    rows: int
    recall: Estimate
    precision: float | None
    mistaken_for: str | None


def measure_classes(
    label: np.ndarray, prediction: np.ndarray, names: list[str], groups: Groups
) -> tuple[ClassResult, ...]:
    """Measure the classes with the most errors."""
    error_counts = np.bincount(label[label != prediction], minlength=len(names))
    predicted_counts = np.bincount(prediction, minlength=len(names))
    present = np.flatnonzero(np.bincount(label))
    results = []
    for code in sorted(present, key=lambda c: (-error_counts[c], names[c]))[:MAX_CLASS_COUNT]:
        rows = np.flatnonzero(label == code)
        is_correct = prediction[rows] == code
        confusions = np.bincount(prediction[rows][~is_correct])
        results.append(
            ClassResult(
                names[code],
                len(rows),
                intervals.estimate_mean(is_correct, intervals.select_groups(groups, rows)),
                float(is_correct.sum() / predicted_counts[code])
                if predicted_counts[code]
                else None,
                names[confusions.argmax()] if confusions.size else None,
            )
        )
    return tuple(results)


def estimate_kappa(label: np.ndarray, prediction: np.ndarray, groups: Groups) -> Estimate:
    """Return Cohen's kappa with a delta-method interval. `label` must have two classes or more."""
    class_count = max(label.max(), prediction.max()) + 1
    label_rates, predicted_rates = (
        np.bincount(codes, minlength=class_count) / len(label) for codes in (label, prediction)
    )
    is_correct, chance = label == prediction, float(label_rates @ predicted_rates)
    kappa = (float(is_correct.mean()) - chance) / (1 - chance)
    influences = is_correct - (1 - kappa) * (predicted_rates[label] + label_rates[prediction])
    _, low, high = intervals.estimate_difference(influences - influences.mean(), groups, 1)
    return Estimate(kappa, max(-1, kappa + low / (1 - chance)), min(1, kappa + high / (1 - chance)))
