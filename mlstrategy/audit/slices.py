"""Searches one column, and two, for slices with a high loss, with Bonferroni's correction."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from mlstrategy.audit import intervals
from mlstrategy.audit.binning import MAX_CATEGORY_COUNT, Bins
from mlstrategy.audit.intervals import Estimate, Groups
from mlstrategy.metrics import interval

MIN_ROW_COUNT = 10
MAX_PAIRED_COLUMN_COUNT = 30


@dataclass(frozen=True)
class Slice:
    conditions: tuple[tuple[str, str], ...]  # (column, value)
    rows: int
    error: Estimate  # the mean loss; the intervals of all slices hold simultaneously
    rest: float  # the mean loss of the other rows
    ceiling: float  # the decrease in the overall mean loss if the slice had no loss
    excess: float  # the same, if its mean loss equalled `rest`
    strength: float  # the signed test statistic, in standard errors
    clear: bool  # significant after the correction for multiple tests
    explained_by_pairs: bool = False  # not significant without the rows of the clear pairs

    @property
    def column(self) -> str:
        return " and ".join(column for column, _ in self.conditions)

    @property
    def value(self) -> str:
        return " and ".join(value for _, value in self.conditions)


@dataclass(frozen=True)
class SliceResults:
    slices: tuple[Slice, ...]  # every single-column slice that was tested
    pairs: tuple[Slice, ...]  # the clear two-column slices
    pair_count: int  # the number of two-column slices that were tested


@dataclass(frozen=True)
class _Totals:
    """Row counts, sums of test scores and effective sizes, for each bin."""

    counts: np.ndarray
    sums: np.ndarray
    sizes: np.ndarray

    def select(self, indices: np.ndarray) -> "_Totals":
        return _Totals(self.counts[indices], self.sums[indices], self.sizes[indices])


def select_paired_columns(columns: dict[str, Bins]) -> list[str]:
    names = [
        name for name, bins in columns.items() if 2 < len(bins.names) <= 2 * MAX_CATEGORY_COUNT
    ]
    return names[:MAX_PAIRED_COLUMN_COUNT]


class SliceSearch:
    """Tests 0/1 losses by a likelihood ratio, and others by its quasi-binomial form on ranks.

    Ranks keep the false positive rate at its nominal level for heavy-tailed losses.
    """

    def __init__(
        self, columns: dict[str, Bins], loss: np.ndarray, groups: Groups, max_loss: float
    ) -> None:
        self.columns, self.loss, self.groups, self.max_loss = columns, loss, groups, max_loss
        self.is_binary = loss.dtype == bool
        self.scores = loss.astype(float) if self.is_binary else _compute_scaled_ranks(loss)
        mean = self.scores.mean()
        self.dispersion = 1 if self.is_binary or not mean else self.scores.var() / mean / (1 - mean)
        self.correlation = intervals.compute_intraclass_correlation(self.scores - mean, groups)
        self.dof = intervals.compute_dof(groups if self.correlation else None)
        self.overall = self._compute_totals(np.zeros(len(loss), int))
        self.totals = {name: self._compute_totals(bins.codes) for name, bins in columns.items()}

    def run(self) -> SliceResults:
        tested = {
            name: np.flatnonzero(_is_testable(totals.counts, len(self.loss)))
            for name, totals in self.totals.items()
        }
        slice_count = sum(map(len, tested.values()))
        critical = intervals.compute_critical_value(max(1, slice_count), self.dof)
        slices: list[Slice] = []
        for name, indices in tested.items():
            totals, bins = self.totals[name].select(indices), self.columns[name]
            conditions = [((name, bins.names[index]),) for index in indices]
            strengths = self._test_bins(totals, self.overall)
            slices += self._create_slices(
                conditions, bins.codes, indices, totals, strengths, critical
            )
        pairs, pair_count = self._search_pairs(slice_count, critical)
        return SliceResults(_sort_slices(self._mark_explained(slices, pairs)), pairs, pair_count)

    def _compute_totals(self, codes: np.ndarray, is_clustered: bool = True) -> _Totals:
        counts, sums = np.bincount(codes), np.bincount(codes, self.scores)
        if not is_clustered or not self.correlation:
            return _Totals(counts, sums, counts)
        sizes = intervals.compute_bin_sizes(codes, self.groups, self.correlation)
        return _Totals(counts, sums, sizes)

    def _test_bins(self, part: _Totals, parent: _Totals) -> np.ndarray:
        """Return the signed statistic of each bin against the other rows of its parent."""
        rest_counts = parent.counts - part.counts
        mean, rest_mean = part.sums / part.counts, (parent.sums - part.sums) / rest_counts
        rest_sizes = (
            np.minimum(part.sizes / part.counts, parent.sizes / parent.counts) * rest_counts
        )
        pooled = parent.sums / parent.counts
        deviance = intervals.compute_deviance(mean, pooled, part.sizes / self.dispersion)
        deviance += intervals.compute_deviance(rest_mean, pooled, rest_sizes / self.dispersion)
        return np.sign(mean - rest_mean) * np.sqrt(deviance)

    def _search_pairs(
        self, slice_count: int, slice_critical: float
    ) -> tuple[tuple[Slice, ...], int]:
        """Find intersections that are worse than the other rows of both parent slices."""
        candidates, pair_count = [], 0
        for first, second in combinations(select_paired_columns(self.columns), 2):
            indices, _, strengths = self._test_pair(first, second, is_clustered=False)
            pair_count += len(indices)
            # Clustering only weakens a statistic, and accounting for it needs a sort.
            if (strengths > slice_critical).any():
                candidates.append((first, second))
        critical = intervals.compute_critical_value(max(1, slice_count + pair_count), self.dof)
        pairs = (pair for names in candidates for pair in self._create_pairs(*names, critical))
        return _sort_slices([pair for pair in pairs if pair.clear]), pair_count

    def _combine_codes(self, first: str, second: str) -> np.ndarray:
        width = len(self.columns[second].names)
        return self.columns[first].codes * width + self.columns[second].codes

    def _test_pair(
        self, first: str, second: str, is_clustered: bool
    ) -> tuple[np.ndarray, _Totals, np.ndarray]:
        totals = self._compute_totals(self._combine_codes(first, second), is_clustered)
        indices, width = np.flatnonzero(totals.counts), len(self.columns[second].names)
        for name, get_parent_index in ((first, np.floor_divide), (second, np.remainder)):
            parent_counts = self.totals[name].counts[get_parent_index(indices, width)]
            indices = indices[_is_testable(totals.counts[indices], parent_counts)]
        totals = totals.select(indices)
        strengths = np.minimum(
            self._test_bins(totals, self.totals[first].select(indices // width)),
            self._test_bins(totals, self.totals[second].select(indices % width)),
        )
        return indices, totals, strengths

    def _create_pairs(self, first: str, second: str, critical: float) -> Iterator[Slice]:
        indices, totals, strengths = self._test_pair(first, second, is_clustered=True)
        clear = np.flatnonzero(strengths > critical)
        first_names, second_names = self.columns[first].names, self.columns[second].names
        conditions = [
            ((first, first_names[row]), (second, second_names[column]))
            for row, column in zip(*np.divmod(indices[clear], len(second_names)), strict=True)
        ]
        codes, totals = self._combine_codes(first, second), totals.select(clear)
        return self._create_slices(
            conditions, codes, indices[clear], totals, strengths[clear], critical
        )

    def _create_slices(
        self,
        conditions: list,
        codes: np.ndarray,
        indices: np.ndarray,
        totals: _Totals,
        strengths: np.ndarray,
        critical: float,
    ) -> Iterator[Slice]:
        sums, sizes = totals.sums, totals.sizes
        if not self.is_binary:
            sums = np.bincount(codes, self.loss)[indices]
            sizes = self._compute_binomial_sizes(codes, indices, totals, sums)
        row_count, total_loss = len(self.loss), float(self.loss.sum())
        statistics = np.column_stack([totals.counts, sums, sizes, strengths]).tolist()
        for condition, (count, loss, size, strength) in zip(conditions, statistics, strict=True):
            mean, rest = loss / count, (total_loss - loss) / (row_count - count)
            low, high = interval(min(1, mean / self.max_loss), max(1, round(size)), critical)
            yield Slice(
                condition,
                int(count),
                Estimate(mean, low * self.max_loss, high * self.max_loss),
                rest,
                ceiling=loss / row_count,
                excess=(mean - rest) * count / row_count,
                strength=strength,
                clear=strength > critical and mean > rest,
            )

    def _compute_binomial_sizes(
        self, codes: np.ndarray, indices: np.ndarray, totals: _Totals, loss_sums: np.ndarray
    ) -> np.ndarray:
        """Match each bin's variance, or the pooled one if larger: small bins miss the tail."""
        fractions, means = self.loss / self.max_loss, loss_sums / totals.counts / self.max_loss
        variances = np.bincount(codes, fractions**2)[indices] / totals.counts - means**2
        if not 0 < (mean := fractions.mean()) < 1 or not fractions.var():
            return totals.sizes
        dispersions = variances / np.maximum(means * (1 - means), 1e-300)
        return totals.sizes / np.maximum(dispersions, fractions.var() / mean / (1 - mean))

    def _mark_explained(self, slices: list[Slice], pairs: tuple[Slice, ...]) -> list[Slice]:
        """Retest each clear parent of a clear pair, without the rows of the clear pairs."""
        conditions = {condition for pair in pairs for condition in pair.conditions}
        parents = [each for each in slices if each.clear and each.conditions[0] in conditions]
        if not parents:
            return slices
        is_in_pair = np.zeros(len(self.loss), bool)
        for pair in pairs:
            is_in_pair |= self._select_rows(pair)
        remainder = self._compute_totals(is_in_pair.astype(int)).select(np.array([0]))
        critical = intervals.compute_critical_value(len(parents), self.dof)
        explained = set()
        for parent in parents:
            is_outside = ~self._select_rows(parent) | is_in_pair
            part = self._compute_totals(is_outside.astype(int)).select(np.array([0]))
            is_testable = _is_testable(part.counts, remainder.counts)[0]
            if is_testable and self._test_bins(part, remainder)[0] <= critical:
                explained.add(parent)
        return [replace(s, explained_by_pairs=True) if s in explained else s for s in slices]

    def _select_rows(self, selected: Slice) -> np.ndarray:
        masks = [
            self.columns[name].codes == self.columns[name].names.index(value)
            for name, value in selected.conditions
        ]
        return np.logical_and.reduce(masks)


def _is_testable(counts: np.ndarray, parent_counts: np.ndarray | int) -> np.ndarray:
    return (counts >= MIN_ROW_COUNT) & (parent_counts - counts >= MIN_ROW_COUNT)


def _compute_scaled_ranks(values: np.ndarray) -> np.ndarray:
    """Return midranks, scaled so that the lowest is 0 and the highest is 1."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks = np.cumsum(counts) - counts / 2
    return ((ranks - ranks[0]) / (np.ptp(ranks) or 1))[codes]


def _sort_slices(slices: list[Slice]) -> tuple[Slice, ...]:
    """Put the clear slices first, by excess, and then the others by strength."""
    return tuple(
        sorted(slices, key=lambda s: (not s.clear, -(s.excess if s.clear else s.strength), s.value))
    )
