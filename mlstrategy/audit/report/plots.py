"""The page's plots, keyed by the title of their section."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from mlstrategy.audit.errors import shorten_text
from mlstrategy.audit.findings import Findings
from mlstrategy.audit.intervals import Estimate
from mlstrategy.audit.report import formatting as fmt
from mlstrategy.audit.report.sections import select_table_slices
from mlstrategy.audit.report.svg import Axis, Chart, fit_axis

# The colours of mlstrategy.figures, which cannot be imported without matplotlib.
PRIMARY, ALERT, GREY = "#332288", "#882255", "#999999"
SET_COLOURS = {
    "human": "#CC79A7",
    "train": "#0072B2",
    "train_dev": "#56B4E9",
    "dev": "#D55E00",
    "test": "#009E73",
    "live": PRIMARY,
}
_MAX_LABEL_LENGTH = 44

Row = tuple[str, Estimate, str]  # a label, a value and a colour


class Plot(NamedTuple):
    chart: Chart
    alt_text: str


def _plot_intervals(
    rows: Sequence[Row], title: str, is_percent: bool, reference: float | None, include_zero: bool
) -> Chart:
    values = [value for _, estimate, _ in rows for value in estimate] + [0] * include_zero
    x = fit_axis(title, values + ([] if reference is None else [reference]), is_percent)
    y = Axis("", len(rows) - 0.4, -0.6)
    names = [shorten_text(name, _MAX_LABEL_LENGTH) for name, _, _ in rows]
    chart = Chart(x, y, 66 + 30 * len(rows), names)
    if reference is not None:
        chart.add_line([reference, reference], [y.low, y.high], GREY, is_dashed=True)
    for index, (_, estimate, colour) in enumerate(rows):
        chart.add_line([estimate.low, estimate.high], [index, index], colour)
        chart.add_point(estimate.value, index, colour)
    return chart


def _plot_losses(findings: Findings, rows: Sequence[Row], show_overall: bool = True) -> Chart:
    metric = findings.metric
    return _plot_intervals(
        [(name, metric.convert_estimate(loss), colour) for name, loss, colour in rows],
        fmt.get_metric_name(metric, capitalize=True) + " (dashed: all rows)" * show_overall,
        is_percent=metric.is_binary,
        reference=findings.estimates[findings.on].value if show_overall else None,
        include_zero=metric.task != "graded",
    )


def plot_ladder(findings: Findings) -> Plot:
    rows = [
        (fmt.get_set_name(findings, r.name), Estimate(r.error, r.low, r.high), SET_COLOURS[r.name])
        for r in findings.diagnosis.rungs
    ]
    chart = _plot_losses(findings, rows, show_overall=False)
    return Plot(chart, "Each set's result with its interval, as in the table.")


def plot_slices(findings: Findings) -> Plot:
    rows = [
        (fmt.format_slice_name(each), each.error, ALERT if each.clear else GREY)
        for each in select_table_slices(findings)
    ]
    alt_text = "The worst slices with their intervals, beside the result on all rows."
    return Plot(_plot_losses(findings, rows), alt_text)


def plot_periods(findings: Findings) -> Plot:
    values = ", ".join(fmt.format_loss(findings.metric, loss.value) for _, loss in findings.periods)
    chart = _plot_losses(findings, [(name, loss, PRIMARY) for name, loss in findings.periods])
    return Plot(chart, f"The result in each period, from the first: {values}.")


def plot_residuals(findings: Findings) -> Plot:
    assert findings.regression
    rows = [(name, bias, PRIMARY) for name, bias in findings.regression.bias_by_prediction]
    title = "Mean of prediction minus label, by range of the prediction"
    values = ", ".join(fmt.format_number(bias.value) for _, bias, _ in rows)
    return Plot(_plot_intervals(rows, title, False, 0, True), f"{title}: {values}.")


def plot_comparison(findings: Findings) -> Plot:
    assert findings.comparison
    metric = findings.metric
    change = fmt.convert_loss_change(metric, findings.comparison.difference)
    title = f"Difference in {fmt.get_metric_name(metric)}"
    rows = [("Second minus first", change, PRIMARY)]
    chart = _plot_intervals(rows, title, metric.is_binary, 0, True)
    return Plot(chart, "The difference's interval, beside zero.")


def plot_calibration(findings: Findings) -> Plot:
    assert findings.calibration
    bins = findings.calibration.bins
    values = [value for each in bins for value in (each.score, *each.rate)]
    outcome = "right" if findings.positive is None else "positive"
    x = fit_axis("Mean score (dashed: calibrated)", values, is_percent=True)
    chart = Chart(x, fit_axis(f"Share that are {outcome}", values, is_percent=True))
    chart.add_line([x.low, x.high], [x.low, x.high], GREY, is_dashed=True)
    chart.add_line([each.score for each in bins], [each.rate.value for each in bins], PRIMARY)
    for each in bins:
        chart.add_line([each.score, each.score], each.rate[1:], PRIMARY, width=1.3)
        chart.add_point(each.score, each.rate.value, ALERT if each.off else PRIMARY)
    alt_text = "How often the outcome occurs at each score. A calibrated model is on the diagonal."
    return Plot(chart, alt_text)


def plot_threshold(findings: Findings) -> Plot:
    assert findings.threshold
    threshold = findings.threshold
    cuts, costs = (each.tolist() for each in threshold.curve)
    references = [threshold.formula] if findings.calibration else []
    title = "Threshold (dot: cheapest" + "; dashed: from the costs alone" * len(references) + ")"
    y = fit_axis("Cost per row", [0, *costs])
    chart = Chart(fit_axis(title, cuts + references), y)
    for reference in references:
        chart.add_line([reference, reference], [y.low, y.high], GREY, is_dashed=True)
    chart.add_line(cuts, costs, PRIMARY)
    chart.add_point(threshold.best, min(costs), ALERT)
    return Plot(chart, "The cost of each threshold, with the cheapest marked.")


PLOTS: dict[str, Callable[[Findings], Plot]] = {
    "The ladder": plot_ladder,
    "Two models": plot_comparison,
    "Worst slices": plot_slices,
    "Over time": plot_periods,
    "Residuals": plot_residuals,
    "Calibration": plot_calibration,
    "Threshold": plot_threshold,
}
