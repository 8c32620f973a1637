"""The sections that both the text summary and the page show."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from mlstrategy.audit.comparison import Comparison
from mlstrategy.audit.errors import format_list, shorten_text
from mlstrategy.audit.fairness import Fairness
from mlstrategy.audit.findings import Findings
from mlstrategy.audit.intervals import Estimate
from mlstrategy.audit.regression import Regression
from mlstrategy.audit.report import formatting as fmt
from mlstrategy.audit.report import headlines
from mlstrategy.audit.report.formatting import format_number, format_percent
from mlstrategy.audit.scores import Calibration, Threshold
from mlstrategy.audit.slices import Slice
from mlstrategy.audit.trials import Trials
from mlstrategy.remedies import CAUTIONS, HEADLINES, RUNGS

MAX_TABLE_SLICE_COUNT = 8
MAX_SUMMARY_SLICE_COUNT = 3
Rows = list[list[str]]  # a header, then the rows


@dataclass
class Section:
    title: str
    paragraphs: list[str]
    tables: list[Rows] = field(default_factory=list)
    bullets: list[str] = field(default_factory=list)
    method: str = ""
    is_alert: bool = False
    in_summary: bool = True
    tables_in_summary: bool = False


def create_sections(findings: Findings) -> Iterator[Section]:
    yield Section("Main findings", [], bullets=headlines.list_headlines(findings))
    yield _create_advice_section(findings)
    if "split" in findings.columns and len(findings.rows.keys() - {"human"}) > 1:
        yield _create_split_section(findings)
    yield _create_ladder_section(findings)
    if findings.comparison:
        yield _create_comparison_section(findings, findings.comparison)
    for fairness in findings.fairness.values():
        yield _create_fairness_section(findings, fairness)
    if findings.trials:
        yield _create_trials_section(findings.trials)
    if findings.slices:
        yield _create_slices_section(findings)
    if len(findings.periods) > 1:
        text = (
            f"The {fmt.get_metric_name(findings.metric)} on {fmt.describe_examined_set(findings)}, "
            "in periods with about equal numbers of rows."
        )
        method = "The periods are searched as slices too, which is where a clear change shows."
        yield Section("Over time", [text], method=method, in_summary=False)
    if findings.regression:
        yield _create_regression_section(findings.regression)
    if findings.classes:
        yield _create_classes_section(findings)
    if findings.calibration:
        yield _create_calibration_section(findings, findings.calibration)
    if findings.threshold:
        yield _create_threshold_section(findings, findings.threshold)
    if findings.notes:
        yield Section("Notes", findings.notes)


def select_table_slices(findings: Findings) -> list[Slice]:
    others = [each for each in findings.slices if not each.clear]
    return [*findings.worst_slices, *others][:MAX_TABLE_SLICE_COUNT]


def _create_advice_section(findings: Findings) -> Section:
    if findings.is_at_chance:
        text = "Check the pipeline first: these rows do not show that the model uses its input."
        steps = [
            "Check that labels and predictions are aligned row by row, and not shuffled.",
            "Check that the model can fit a small training set.",
            "If the interval is wide, evaluate on more rows, above all of the rarest class.",
        ][: 2 if findings.regression else 3]
    elif findings.leaks:
        text = "Repair the split first: until then, the other figures may be optimistic."
        steps = [
            "Put all of each group's rows in one set, train again, and audit again.",
            "If the same groups will recur in use, this is no leak. Name the column with --slice.",
        ]
    else:
        diagnosis = findings.diagnosis
        cautions = [CAUTIONS[each] for each in diagnosis.cautions if each != "unknown bias"]
        text, steps = " ".join([HEADLINES[diagnosis.problem], *cautions]), list(diagnosis.remedies)
    return Section("What to try next", [text], bullets=steps)


def _create_split_section(findings: Findings) -> Section:
    metric, paragraphs = findings.metric, []
    for leak in findings.leaks:
        earlier, later = RUNGS[leak.earlier].lower(), RUNGS[leak.later].lower()
        count = len(leak.groups)
        text = (
            f"Leak: {count:,} {'group is' if count == 1 else 'groups are'} in both {earlier} and "
            f"{later} ({format_list(leak.groups, 3)}), with {format_percent(leak.share)} of the "
            f"{later} rows."
        )
        if leak.error_if_new is not None:
            text += (
                f" The {fmt.get_metric_name(metric)} is "
                f"{fmt.format_loss(metric, leak.error_if_shared)} on those rows, and "
                f"{fmt.format_loss(metric, leak.error_if_new)} on the rest."
            )
        paragraphs.append(text)
    if not findings.groups:
        paragraphs.append("No column names a group, so leakage was not checked.")
    elif not findings.leaks:
        paragraphs.append("No group is on both sides of a split.")
    if shares := [f"{format_percent(v)} of {name}" for name, v in findings.out_of_order.items()]:
        paragraphs.append(
            f"The split is not by time: the last training row is newer than {' and '.join(shares)}."
            " If the data drifts, these results are optimistic."
        )
    method = "Predictions cannot reveal an input that is unknown at the time of use. Check by hand."
    return Section("The split", paragraphs, method=method, is_alert=bool(findings.leaks))


def _create_ladder_section(findings: Findings) -> Section:
    metric, has_groups = findings.metric, bool(findings.groups)
    header = ["Set", fmt.get_metric_name(metric, capitalize=True), "95% interval", "Rows"]
    rungs = [header + ["Groups", "Effective size"] * has_groups]
    for rung in findings.diagnosis.rungs:
        counts = [findings.groups[rung.name], rung.examples] if has_groups else []
        rungs.append(
            [
                fmt.get_set_name(findings, rung.name),
                fmt.format_loss(metric, rung.error),
                fmt.format_loss_interval(metric, Estimate(rung.error, rung.low, rung.high)),
                *(f"{count:,}" for count in (findings.rows[rung.name], *counts)),
            ]
        )
    gaps = [["Gap", "Points" if metric.is_binary else "Worse by", "95% interval"]]
    for gap in findings.diagnosis.gaps:
        size, low, high = (fmt.format_difference(metric, v) for v in (gap.size, gap.low, gap.high))
        gaps.append([gap.name, size, f"{low} to {high}"])
    method = (
        "Rows of one group are correlated. The effective size is the number of independent rows "
        "that would give the same precision."
        if has_groups
        else "The intervals take the rows to be independent. If several come from one person, "
        "document or day, name that column as the group."
    )
    tables = [rungs, gaps] if findings.diagnosis.gaps else [rungs]
    return Section("The ladder", [], tables, method=method, tables_in_summary=True)


def _create_comparison_section(findings: Findings, comparison: Comparison) -> Section:
    metric = findings.metric
    change = fmt.convert_loss_change(metric, comparison.difference)
    text = (
        f"{headlines.describe_better_model(findings)} On {fmt.describe_examined_set(findings)} the "
        f"{fmt.get_metric_name(metric)} is {fmt.format_loss(metric, comparison.first)} for the "
        f"first and {fmt.format_loss(metric, comparison.second)} for the second: a change of "
        f"{fmt.format_difference_estimate(metric, change)}."
    )
    if cost := comparison.cost_difference:
        text += (
            f" The verdict goes by cost, which changes by {cost.value:.2g} a row "
            f"({cost.low:.2g} to {cost.high:.2g})."
        )
    method = (
        f"The comparison is paired. The first is worse on {comparison.only_first_wrong:,} rows, "
        f"and the second on {comparison.only_second_wrong:,}. The interval excludes the variance "
        "between training runs."
    )
    return Section("Two models", [text], method=method)


def _create_fairness_section(findings: Findings, fairness: Fairness) -> Section:
    metric, disparities = findings.metric, fairness.disparities
    titles = {
        "loss": fmt.get_metric_name(metric, capitalize=True),
        "selection rate": "Selected",
        "true positive rate": "TPR",
        "false positive rate": "FPR",
        "precision": "Precision",
    }
    values = [[shorten_text(fairness.column), "Rows", *(titles[name] for name in disparities)]]
    for value, row_count in fairness.rows.items():
        estimates = (each.by_value.get(value) for each in disparities.values())
        cells = (fmt.format_loss(metric, each.value) if each else "" for each in estimates)
        values.append([shorten_text(value), f"{row_count:,}", *cells])
    gaps = [["Largest gap in", "Points" if metric.is_binary else "Size", "95% interval", "Clear"]]
    for name, each in disparities.items():
        size, low, high = (fmt.format_difference(metric, bound) for bound in each.gap)
        gaps.append([titles[name], size, f"{low} to {high}", "yes" if each.clear else "no"])
    method = "Each gap is the highest value minus the lowest; its interval allows for all pairs."
    if "selection rate" in disparities:
        method += (
            " Demographic parity requires equal selection rates, and equalized odds equal true and "
            "false positive rates (TPR, FPR). Where base rates differ, the criteria conflict."
        )
    return Section(
        f"Gaps by {shorten_text(fairness.column)}",
        [],
        [values, gaps],
        method=method,
        is_alert=any(each.clear for each in disparities.values()),
        tables_in_summary=True,
    )


def _create_trials_section(trials: Trials) -> Section:
    text = (
        f"The result differs between trials on {trials.inconsistent_count:,} of "
        f"{trials.task_count:,} tasks."
    )
    if not trials.pass_rates:
        text += f" The standard deviation within a task is {format_number(trials.within_task_sd)}."
        return Section("Repeated trials", [text])
    rows = [["k", "Tasks", "pass@k", "95% interval", "pass^k", "95% interval"]]
    for each in trials.pass_rates:
        rows.append([str(each.k), f"{each.task_count:,}"])
        for rate in (each.any_passed, each.all_passed):
            rows[-1] += [format_percent(rate.value), fmt.format_rate_interval(rate)]
    method = (
        "pass@k is the probability that at least one of k trials passes, and pass^k that all do. "
        "Both are averaged over the tasks that have k trials or more."
    )
    return Section("Repeated trials", [text], [rows], method=method, tables_in_summary=True)


def _create_slices_section(findings: Findings) -> Section:
    metric, worst = findings.metric, findings.worst_slices
    verdict = {0: "none is", 1: "one is"}.get(len(worst), f"{len(worst)} are")
    pairs = f" and {findings.pair_count:,} pairs" if findings.pair_count else ""
    paragraphs = [
        f"Of {len(findings.slices):,} slices{pairs} in {fmt.describe_examined_set(findings)}, "
        f"{verdict} clearly worse than the rest."
    ]
    bullets = [
        f"{fmt.format_slice_name(each)}: {fmt.format_loss(metric, each.error.value)} against "
        f"{fmt.format_loss(metric, each.rest)}. Fixing it gains at most "
        f"{fmt.format_difference(metric, each.ceiling, with_unit=True)}."
        for each in worst[:MAX_SUMMARY_SLICE_COUNT]
    ]
    header = ["Slice", "Rows", fmt.get_metric_name(metric, capitalize=True), "Ceiling", "Excess"]
    rows = [[*header, "Clear"]] + [
        [
            fmt.format_slice_name(each),
            f"{each.rows:,}",
            fmt.format_loss(metric, each.error.value),
            fmt.format_difference(metric, each.ceiling),
            fmt.format_difference(metric, each.excess),
            "yes" if each.clear else "no",
        ]
        for each in select_table_slices(findings)
    ]
    method = (
        f"The ceiling is how far the whole set's {fmt.get_metric_name(metric)} would improve if "
        "the slice were perfect. The excess is the gain if it did as well as the other rows. "
        "Slices overlap, so these do not add up. The test and the intervals allow for the number "
        "of slices searched."
    )
    if explained := [each for each in findings.slices if each.explained_by_pairs]:
        names = format_list(map(fmt.format_slice_name, explained))
        method += f" Not clearly worse outside the pairs, and so not listed: {names}."
    return Section("Worst slices", paragraphs, [rows], bullets, method, is_alert=bool(worst))


def _create_regression_section(regression: Regression) -> Section:
    r2 = "" if regression.r2 is None else f" R² is {regression.r2:.3f}."
    paragraphs = [
        f"The RMSE is {fmt.format_number_estimate(regression.rmse)}, and the median absolute error "
        f"{format_number(regression.median_error)}.{r2} Prediction minus label averages "
        f"{fmt.format_number_estimate(regression.bias)}.",
        f"Always predicting the median, {format_number(regression.constant)}, has an MAE of "
        f"{format_number(regression.constant_mae)}. The model improves on that by "
        f"{fmt.format_number_estimate(regression.gain)}.",
    ]
    method = (
        "MAE rewards predicting the median, and RMSE the mean. With skewed labels, a model that "
        "was trained for one can lose on the other."
    )
    return Section("Residuals", paragraphs, method=method)


def _create_classes_section(findings: Findings) -> Section:
    rows = [["Class", "Rows", "Recall", "95% interval", "Precision", "Confused with"]] + [
        [
            shorten_text(each.name),
            f"{each.rows:,}",
            format_percent(each.recall.value),
            fmt.format_rate_interval(each.recall),
            "" if each.precision is None else format_percent(each.precision),
            shorten_text(each.mistaken_for or ""),
        ]
        for each in findings.classes
    ]
    worst = findings.classes[0]
    text = (
        f"Most mistakes are on '{shorten_text(worst.name)}' "
        f"(recall {format_percent(worst.recall.value)})."
        if worst.mistaken_for is not None
        else f"There is no mistake on {fmt.describe_examined_set(findings)}."
    )
    if auc := findings.auc_estimate:
        text += " The AUC is {:.3f} (95% interval {:.3f} to {:.3f})".format(*auc)
        text += f", with '{shorten_text(findings.positive)}' as positive."
    return Section("Classes", [text], [rows])


def _create_calibration_section(findings: Findings, calibration: Calibration) -> Section:
    text, steps = "No range of scores is clearly miscalibrated.", []
    if calibration.off:
        bins = (each for each in calibration.bins if each.off)
        worst = max(bins, key=lambda each: abs(each.rate.value - each.score))
        outcome = "right" if findings.positive is None else f"'{shorten_text(findings.positive)}'"
        text = (
            f"The scores are miscalibrated. Of rows scored about {format_percent(worst.score)}, "
            f"{format_percent(worst.rate.value)} are {outcome}."
        )
        steps = ["Recalibrate on recent held-out rows before you read them as probabilities."]
    method = (
        f"On {fmt.describe_examined_set(findings)}, the Brier score is {calibration.brier:.4f}, "
        f"and the points lie {fmt.format_points(calibration.error)} percentage points from the "
        "diagonal on average, noise included."
    )
    return Section("Calibration", [text], bullets=steps, method=method, is_alert=calibration.off)


def _create_threshold_section(findings: Findings, threshold: Threshold) -> Section:
    where = f"On the {threshold.priced_on} set" if threshold.priced_on else "In cross-validation"
    saving = threshold.saving
    text = (
        f"If a miss costs {threshold.miss_cost:g} and a false alarm {threshold.false_alarm_cost:g}"
        f", it is cheapest on {fmt.describe_examined_set(findings)} to predict "
        f"'{shorten_text(findings.positive)}' above {threshold.best:.4g}. {where}, that costs "
        f"{threshold.cost:.3g} a row, against {threshold.cost_now:.3g} now: "
        f"{'a clear' if saving.low > 0 else 'no clear'} saving "
        f"(95% interval {saving.low:.2g} to {saving.high:.2g})."
    )
    method = (
        "The saving is measured on rows that did not select the threshold. For calibrated "
        f"probabilities, the costs alone give a threshold of {threshold.formula:.3g}."
    )
    return Section("Threshold", [text], method=method)
