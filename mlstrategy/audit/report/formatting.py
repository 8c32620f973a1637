"""Formats numbers and names for the report, in the units of the audit's metric."""

import math

from mlstrategy.audit.errors import shorten_text
from mlstrategy.audit.findings import Findings
from mlstrategy.audit.intervals import Estimate
from mlstrategy.audit.outcomes import Metric
from mlstrategy.audit.slices import Slice
from mlstrategy.remedies import RUNGS

_METRIC_NAMES = {
    "classification": "error",
    "pass/fail": "failure rate",
    "regression": "MAE",
    "graded": "mean score",
}


def format_percent(value: float) -> str:
    return f"{value:.2%}" if 0 < abs(value) < 0.01 else f"{value:.1%}"


def format_points(value: float) -> str:
    return format_percent(value).removesuffix("%")


def format_number(value: float) -> str:
    """Show at least three significant digits."""
    if not value or not 1e-4 <= abs(value) < 1e12:
        return f"{value:.3g}"
    return f"{value:,.{max(0, 2 - math.floor(math.log10(abs(value))))}f}"


def format_rate_interval(rate: Estimate) -> str:
    return f"{format_points(rate.low)} to {format_percent(rate.high)}"


def format_number_estimate(estimate: Estimate) -> str:
    return "{} (95% interval {} to {})".format(*map(format_number, estimate))


def get_metric_name(metric: Metric, capitalize: bool = False) -> str:
    name = _METRIC_NAMES[metric.task]
    return name[0].upper() + name[1:] if capitalize else name


def format_loss(metric: Metric, loss: float) -> str:
    """Format a mean loss as the error, the MAE or the mean score."""
    return format_percent(loss) if metric.is_binary else format_number(metric.convert_loss(loss))


def format_loss_interval(metric: Metric, loss: Estimate) -> str:
    if metric.is_binary:
        return format_rate_interval(loss)
    _, low, high = map(format_number, metric.convert_estimate(loss))
    return f"{low} to {high}"


def format_difference(metric: Metric, difference: float, with_unit: bool = False) -> str:
    if not metric.is_binary:
        return format_number(difference)
    return format_points(difference) + " points" * with_unit


def format_difference_estimate(metric: Metric, estimate: Estimate) -> str:
    low, high = (format_difference(metric, bound) for bound in estimate[1:])
    value = format_difference(metric, estimate.value, with_unit=True)
    return f"{value} (95% interval {low} to {high})"


def convert_loss_change(metric: Metric, change: Estimate) -> Estimate:
    """Convert a change in the mean loss to the change in the metric."""
    return (
        Estimate(0 - change.value, -change.high, -change.low) if metric.higher_is_better else change
    )


def format_slice_name(selected: Slice) -> str:
    conditions = (f"{shorten_text(c)} = {shorten_text(value)}" for c, value in selected.conditions)
    return " and ".join(conditions)


def get_set_name(findings: Findings, name: str) -> str:
    return RUNGS[name] if "split" in findings.columns or name == "human" else "Model"


def describe_examined_set(findings: Findings) -> str:
    return f"the {RUNGS[findings.on].lower()} set" if "split" in findings.columns else "all rows"


def describe_columns(findings: Findings) -> str:
    row_count = sum(count for name, count in findings.rows.items() if name != "human")
    roles = [r if r == name else f"{r} = {name}" for r, name in findings.columns.items()]
    return f"{row_count:,} rows. Task: {findings.metric.task}. Columns: {'; '.join(roles)}."
