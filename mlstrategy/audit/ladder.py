"""Measures the mean loss of each set, and diagnoses the gaps between the sets."""

from dataclasses import replace

import numpy as np

from mlstrategy.audit import intervals
from mlstrategy.audit.intervals import Groups
from mlstrategy.audit.outcomes import Metric, Outcomes
from mlstrategy.audit.splits import Sets
from mlstrategy.diagnosis import Diagnosis, diagnose

Samples = dict[str, tuple[np.ndarray, Groups]]  # each set's losses and groups


def collect_samples(outcomes: Outcomes, sets: Sets, groups: Groups) -> Samples:
    """Include the human level as a set, if any row has a human answer."""
    samples = {
        name: (outcomes.loss[rows], intervals.select_groups(groups, rows))
        for name, rows in sets.items()
    }
    human_loss = outcomes.human_loss
    if human_loss is not None and (rows := np.flatnonzero(~np.isnan(human_loss))).size:
        loss = human_loss[rows].astype(outcomes.loss.dtype)
        samples["human"] = loss, intervals.select_groups(groups, rows)
    return samples


def diagnose_samples(samples: Samples, metric: Metric, same_source: bool) -> Diagnosis:
    """`diagnose` takes rates, so other losses are scaled to [0, 1] and the result scaled back."""
    scale = metric.max_loss
    rates = {}
    for name, (loss, groups) in samples.items():
        fractions = loss if metric.is_binary else loss / scale
        rates[name] = float(fractions.mean()), intervals.compute_binomial_size(fractions, groups)
    diagnosis = diagnose(**rates, same_source=same_source)
    if metric.is_binary:
        return diagnosis
    rungs = tuple(
        replace(
            rung,
            error=rung.error * scale,
            low=rung.low * scale,
            high=rung.high * scale,
            examples=_compute_kish_size(*samples[rung.name]),
        )
        for rung in diagnosis.rungs
    )
    gaps = tuple(
        replace(gap, size=gap.size * scale, low=gap.low * scale, high=gap.high * scale)
        for gap in diagnosis.gaps
    )
    return replace(diagnosis, rungs=rungs, gaps=gaps)


def _compute_kish_size(loss: np.ndarray, groups: Groups) -> int:
    """Return the row count divided by the design effect."""
    if groups is None:
        return len(loss)
    if not (variance := intervals.compute_mean_variance(loss, groups)):
        return int(intervals.compute_dof(groups))
    return int(np.clip(loss.var() / variance, 1, len(loss)))
