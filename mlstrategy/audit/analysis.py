"""Runs each analysis that the table's columns allow."""

import numpy as np

from mlstrategy.audit import binning, classes, intervals, ladder, parsing, scores, slices, splits
from mlstrategy.audit.comparison import compare_models
from mlstrategy.audit.errors import AuditError, format_list, shorten_text
from mlstrategy.audit.fairness import measure_fairness
from mlstrategy.audit.findings import Findings
from mlstrategy.audit.options import Options
from mlstrategy.audit.outcomes import Outcomes
from mlstrategy.audit.regression import measure_regression
from mlstrategy.audit.roles import (
    ID_NAMES,
    NAMES,
    ROW_NAMES,
    TASK_ID_NAMES,
    Roles,
    normalize_name,
    resolve_name,
)
from mlstrategy.audit.table import Column
from mlstrategy.audit.times import parse_times
from mlstrategy.audit.trials import measure_trials

PERIOD_COUNT = 8
# Row numbers, and columns derived from the outcome, which would find errors by definition.
_NON_SLICE_NAMES = ROW_NAMES.union(
    *(NAMES[role] for role in ("label", "prediction", "score", "confidence", "passed", "second")),
    NAMES["human"],
    {"error", "wrong", "mistake", "loss", "residual", "abserror", "absoluteerror", "squarederror"},
)


class Analysis:
    def __init__(self, roles: Roles, outcomes: Outcomes, options: Options) -> None:
        self.roles, self.outcomes, self.options = roles, outcomes, options
        split = roles.take_column("split")
        self.sets = splits.parse_sets(split) if split else {"dev": np.arange(len(outcomes.loss))}
        group, self.task_column = self._take_group_and_task()
        self.group_categories = parsing.parse_required_categories(group) if group else None
        self.all_groups = self.group_categories.codes if self.group_categories else None
        self.on = _select_set(self.sets, options.on)
        self.rows = self.sets[self.on]
        self.loss = outcomes.loss[self.rows]
        self.groups = intervals.select_groups(self.all_groups, self.rows)

    def run(self) -> Findings:
        outcomes, findings = self.outcomes, self._measure_sets()
        if self.group_categories:
            findings.leaks = splits.find_leaks(self.sets, self.group_categories, outcomes.loss)
        self._add_slices(findings)
        self._add_fairness(findings)
        self._add_scores(findings)
        findings.comparison = compare_models(outcomes, self.rows, self.groups, self.options.costs)
        if self.task_column:
            tasks = parsing.parse_required_categories(self.task_column).codes[self.rows]
            findings.trials = measure_trials(self.loss, tasks)
        if outcomes.label is not None and outcomes.prediction is not None:
            label, prediction = outcomes.label[self.rows], outcomes.prediction[self.rows]
            if outcomes.metric.task == "regression":
                findings.regression = measure_regression(label, prediction, self.groups)
            else:
                self._add_classes(findings, label, prediction)
        findings.columns = {
            role: ", ".join(map(shorten_text, names)) for role, names in self.roles.assigned.items()
        }
        return findings

    def _take_group_and_task(self) -> tuple[Column | None, Column | None]:
        """Return the group column and, if rows are repeated trials, the task column."""
        roles = self.roles
        group = roles.take_column("group")
        if "trial" not in roles.specified and self.outcomes.label is not None:
            return group, None
        task = group if group and normalize_name(group.name) in TASK_ID_NAMES else None
        if not roles.find_candidates("trial"):
            return group, task
        ids = (
            column
            for name, column in roles.table.items()
            if normalize_name(name) in ID_NAMES | TASK_ID_NAMES
            and len(np.unique(column.values)) < len(column)
        )
        task = task or next(ids, None)
        if not task and roles.specified.keys() & {"group", "trial"}:
            task = group
        if task:
            roles.take_column("trial")
            return group or roles.take_column("group", [task.name]), task
        if "trial" in roles.specified:
            raise AuditError("--trial needs the column that identifies the task, as --group.")
        return group, None

    def _measure_sets(self) -> Findings:
        samples = ladder.collect_samples(self.outcomes, self.sets, self.all_groups)
        findings = Findings(
            self.outcomes.metric,
            rows={name: len(loss) for name, (loss, _) in samples.items()},
            groups={
                name: int(np.count_nonzero(np.bincount(groups)))
                for name, (_, groups) in samples.items()
                if groups is not None
            },
            on=self.on,
            diagnosis=ladder.diagnose_samples(
                samples, self.outcomes.metric, self.options.same_source
            ),
            notes=self.outcomes.notes,
        )
        if self.on == "train":
            findings.notes.append("These are training rows, so every figure is optimistic.")
        if (group_count := findings.groups.get(self.on, np.inf)) < 10:
            findings.notes.append(
                f"With fewer than ten groups ({group_count}), the intervals are wide and rough. "
                "If the same groups will recur in use, name their column with --slice instead."
            )
        return findings

    def _add_slices(self, findings: Findings) -> None:
        time = self.roles.take_column("time")
        columns = self._bin_slice_columns(findings.notes)
        if time:
            columns[time.name] = self._add_periods(findings, time)
        if not columns:
            return
        results = slices.SliceSearch(
            columns, self.loss, self.groups, findings.metric.max_loss
        ).run()
        findings.slices, findings.slice_pairs = results.slices, results.pairs
        findings.pair_count = results.pair_count
        paired = slices.select_paired_columns(columns)
        if len(paired) == slices.MAX_PAIRED_COLUMN_COUNT < len(columns):
            findings.notes.append(
                f"Pairs were searched among the first {len(paired)} columns only. "
                "Choose others with --slice."
            )

    def _bin_slice_columns(self, notes: list[str]) -> dict[str, binning.Bins]:
        table, requested = self.roles.table, self.options.slices
        if requested is None:
            names = [n for n in self.roles.unassigned if normalize_name(n) not in _NON_SLICE_NAMES]
            names += [resolve_name(table, name) for name in self.options.sensitive]
        else:
            names = [resolve_name(table, name) for name in requested]
        binned = {n: binning.bin_column(table[n], self.rows, requested is not None) for n in names}
        if skipped := [name for name, bins in binned.items() if bins is None]:
            notes.append(
                f"Not searched for slices, having over {binning.MAX_CATEGORY_COUNT} values: "
                f"{format_list(skipped)}. If rows that share a value are alike, name that column "
                "with --group."
            )
        if columns := {name: bins for name, bins in binned.items() if bins}:
            self.roles.assign_columns("slices", list(columns))
        return columns

    def _add_periods(self, findings: Findings, column: Column) -> binning.Bins:
        times = parse_times(column, self.options.day_first)
        findings.out_of_order = splits.measure_time_overlap(self.sets, times.values)
        bins = binning.bin_by_quantile(times.values[self.rows], PERIOD_COUNT, times.format_value)
        for code, name in enumerate(bins.names[:-1]):
            rows = np.flatnonzero(bins.codes == code)
            groups = intervals.select_groups(self.groups, rows)
            estimate = intervals.estimate_mean(self.loss[rows], groups, findings.metric.max_loss)
            findings.periods += ((name, estimate),)
        return bins

    def _add_fairness(self, findings: Findings) -> None:
        table = self.roles.table
        for name in (resolve_name(table, name) for name in self.options.sensitive):
            bins = binning.bin_column(table[name], self.rows, is_requested=True)
            assert bins
            fairness = measure_fairness(name, bins, self.outcomes, self.rows, self.groups)
            findings.fairness[name] = fairness
        is_binary = self.outcomes.label is not None and len(self.outcomes.classes) == 2
        if findings.fairness and is_binary and self.outcomes.positive is None:
            findings.notes.append("To compare selection rates between groups, give --positive.")

    def _add_classes(self, findings: Findings, label: np.ndarray, prediction: np.ndarray) -> None:
        names = self.outcomes.classes
        findings.classes = classes.measure_classes(label, prediction, names, self.groups)
        findings.majority_error = float(1 - np.bincount(label).max() / len(label))
        if not findings.majority_error:
            return
        findings.kappa = classes.estimate_kappa(label, prediction, self.groups)
        if findings.majority_error <= self.loss.mean() + 1e-12:
            findings.notes.append(
                f"Always giving the commonest label errs on {findings.majority_error:.1%}, which "
                "is no worse than the model. If mistakes differ in cost, error is the wrong metric."
            )

    def _add_scores(self, findings: Findings) -> None:
        outcomes, rows, costs = self.outcomes, self.rows, self.options.costs
        if outcomes.confidence is not None:
            confidence = outcomes.confidence[rows]
            findings.calibration = scores.measure_calibration(~self.loss, confidence, self.groups)
        if outcomes.score is None or outcomes.positive is None:
            if costs:
                raise AuditError("Costs set a threshold, which needs two classes and a --score.")
            return
        all_y, all_scores = np.asarray(outcomes.label == outcomes.positive), outcomes.score
        y, score = all_y[rows], all_scores[rows]
        findings.positive = outcomes.classes[outcomes.positive]
        if all_scores.min() >= 0 and all_scores.max() <= 1:
            findings.calibration = scores.measure_calibration(y, score, self.groups)
        else:
            findings.notes.append(
                "The scores are not all from 0 to 1, so calibration was not checked."
            )
        if y.all() or not y.any():
            findings.notes.append(
                "The examined rows are all of one class, so no threshold was chosen."
            )
            return
        ranked = scores.rank_scores(score)
        findings.auc_estimate = scores.estimate_auc(y, ranked, self.groups)
        has_test_set = self.on != "test" and "test" in self.sets
        findings.threshold = scores.select_threshold(
            all_y,
            all_scores,
            np.asarray(outcomes.prediction == outcomes.positive),
            self.all_groups,
            costs or (1, 1),
            selection=(rows, ranked),
            evaluation=("test", self.sets["test"]) if has_test_set else None,
        )


def _select_set(sets: splits.Sets, requested: str | None) -> str:
    if requested is None:
        return next(name for name in ("dev", "test", "live", "train_dev", "train") if name in sets)
    if (name := splits.SET_NAMES.get(normalize_name(requested), "")) not in sets:
        raise AuditError(
            f"No row is in the set '{shorten_text(requested)}'. There are {format_list(sets)}."
        )
    return name
