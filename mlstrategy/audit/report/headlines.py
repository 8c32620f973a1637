"""The main findings, one sentence or two each, in order of importance."""

from collections.abc import Iterator

from mlstrategy.audit.errors import shorten_text
from mlstrategy.audit.fairness import Disparity
from mlstrategy.audit.findings import Findings
from mlstrategy.audit.intervals import Estimate
from mlstrategy.audit.outcomes import Metric
from mlstrategy.audit.report import formatting as fmt
from mlstrategy.remedies import HEADLINES, RUNGS

_MAX_SLICE_COUNT = 3
_NO_DIAGNOSIS = {"no baseline", "no ladder", "too noisy", "no gap"}


def list_headlines(findings: Findings) -> list[str]:
    """Order: what invalidates the result, then what the user asked for, then what to improve."""
    metric = findings.metric
    loss = next(each for each in findings.diagnosis.rungs if each.name == findings.on)
    interval = fmt.format_loss_interval(metric, Estimate(loss.error, loss.low, loss.high))
    result = (
        f"The {fmt.get_metric_name(metric)} on {fmt.describe_examined_set(findings)} is "
        f"{fmt.format_loss(metric, loss.error)} (95% interval {interval})."
    )
    return [
        *_describe_validity(findings, loss.error),
        *_describe_comparisons(findings),
        *_describe_weaknesses(findings),
        result,
    ]


def describe_better_model(findings: Findings) -> str:
    assert findings.comparison
    return {
        "first": "The first model is better.",
        "second": f"The second model ({findings.columns['second']}) is better.",
        None: "Neither model is clearly better.",
    }[findings.comparison.better]


def describe_disparity(metric: Metric, column: str, name: str, disparity: Disparity) -> str:
    title = fmt.get_metric_name(metric) if name == "loss" else name
    values = " against ".join(
        f"{fmt.format_loss(metric, disparity.by_value[value].value)} for '{shorten_text(value)}'"
        for value in (disparity.highest, disparity.lowest)
    )
    gap = fmt.format_difference_estimate(metric, disparity.gap)
    return f"The {title} differs by {shorten_text(column)}: {values}, a gap of {gap}."


def _describe_validity(findings: Findings, loss: float) -> Iterator[str]:
    if findings.is_at_chance:
        yield _describe_chance(findings)
    if findings.leaks:
        leak = max(findings.leaks, key=lambda each: each.share)
        yield (
            f"The split leaks: {fmt.format_percent(leak.share)} of the {RUNGS[leak.later].lower()} "
            f"rows share a group with {RUNGS[leak.earlier].lower()}."
        )
    threshold, majority_error = findings.threshold, findings.majority_error
    has_unequal_costs = threshold and threshold.miss_cost != threshold.false_alarm_cost
    if majority_error and majority_error <= loss + 1e-12 and not has_unequal_costs:
        yield (
            f"The error of {fmt.format_percent(loss)} is no better than always predicting the most "
            f"frequent label ({fmt.format_percent(majority_error)})."
        )


def _describe_chance(findings: Findings) -> str:
    if regression := findings.regression:
        return (
            f"The model is not clearly better than a constant: its MAE is "
            f"{fmt.format_number(regression.mae)}, against "
            f"{fmt.format_number(regression.constant_mae)} for always predicting the median."
        )
    auc = findings.auc_estimate
    name, chance, skill = ("the AUC", 0.5, auc) if auc else ("Cohen's kappa", 0, findings.kappa)
    assert skill
    evidence = "{} is {:.2f} (95% interval {:.2f} to {:.2f})".format(name, *skill)
    if skill.high < chance:
        return f"The model is worse than chance: {evidence}. The classes may be swapped."
    return f"The model is not clearly better than chance: {evidence}, where chance is {chance}."


def _describe_comparisons(findings: Findings) -> Iterator[str]:
    metric = findings.metric
    if comparison := findings.comparison:
        change = fmt.convert_loss_change(metric, comparison.difference)
        evidence = (
            f"The cost per row changes by {fmt.format_number_estimate(cost)}."
            if (cost := comparison.cost_difference)
            else f"The {fmt.get_metric_name(metric)} changes by "
            f"{fmt.format_difference_estimate(metric, change)} from the first to the second."
        )
        yield f"{describe_better_model(findings)} {evidence}"
    for column, fairness in findings.fairness.items():
        if clear := {name: each for name, each in fairness.disparities.items() if each.clear}:
            name = max(clear, key=lambda each: clear[each].gap.low)
            yield describe_disparity(metric, column, name, clear[name])


def _describe_weaknesses(findings: Findings) -> Iterator[str]:
    if findings.is_at_chance:
        return
    if findings.diagnosis.problem not in _NO_DIAGNOSIS and not findings.leaks:
        yield HEADLINES[findings.diagnosis.problem]
    if worst := findings.worst_slices[:_MAX_SLICE_COUNT]:
        slices = "; ".join(
            f"{fmt.format_slice_name(each)} ({fmt.format_loss(findings.metric, each.error.value)})"
            for each in worst
        )
        yield f"The {fmt.get_metric_name(findings.metric)} is clearly worse on {slices}."
    if findings.trials and findings.trials.pass_rates and findings.trials.inconsistent_count:
        yield (
            f"{findings.trials.inconsistent_count:,} of {findings.trials.task_count:,} tasks pass "
            "in some trials and fail in others."
        )
    if (regression := findings.regression) and not regression.bias.low <= 0 <= regression.bias.high:
        yield f"The predictions are biased by {fmt.format_number_estimate(regression.bias)}."
    if (threshold := findings.threshold) and threshold.saving.low > 0:
        yield (
            f"A threshold of {threshold.best:.4g} lowers the cost per row from "
            f"{threshold.cost_now:.3g} to {threshold.cost:.3g}."
        )
    if findings.calibration and findings.calibration.off:
        yield "The scores are miscalibrated."
