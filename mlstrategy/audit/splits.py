"""The train, dev and test sets, and leakage between them."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from mlstrategy.audit import parsing
from mlstrategy.audit.roles import normalize_name
from mlstrategy.audit.table import Column

_SPELLINGS = {
    "train": "train training trn",
    "train_dev": "traindev trainingdev trainval",
    "dev": "dev development val valid validation eval evaluation",
    "test": "test testing holdout heldout",
    "live": "live production prod",
}
SET_NAMES = {word: name for name, words in _SPELLINGS.items() for word in words.split()}
Sets = dict[str, np.ndarray]  # the row indices of each set, in the order of the ladder


@dataclass(frozen=True)
class Leak:
    """Groups with rows in two sets. The share and the errors are those of the later set."""

    earlier: str
    later: str
    groups: tuple[str, ...]
    share: float
    error_if_shared: float
    error_if_new: float | None


def parse_sets(column: Column) -> Sets:
    categories = parsing.parse_required_categories(column)
    names = list(_SPELLINGS)
    codes_by_key = {
        key: names.index(name)
        for key in categories.keys
        if (name := SET_NAMES.get(normalize_name(key)))
    }
    codes = categories.recode(codes_by_key)
    if (codes == parsing.MISSING).any():
        column.reject_rows(
            codes == parsing.MISSING,
            "is not a set. Write train, train-dev, dev, test or live, or name the column with "
            "--slice if it is no split.",
        )
    return {names[code]: np.flatnonzero(codes == code) for code in sorted({*codes_by_key.values()})}


def find_leaks(sets: Sets, groups: parsing.Categories, loss: np.ndarray) -> tuple[Leak, ...]:
    leaks = []
    # A group may legitimately recur in production, so the live set is exempt.
    for earlier, later in combinations([name for name in sets if name != "live"], 2):
        codes, losses = groups.codes[sets[later]], loss[sets[later]]
        shared = np.isin(codes, groups.codes[sets[earlier]])
        if shared.any():
            names = tuple(groups.names[code] for code in np.unique(codes[shared]))
            new = None if shared.all() else float(losses[~shared].mean())
            old = float(losses[shared].mean())
            leaks.append(Leak(earlier, later, names, float(shared.mean()), old, new))
    return tuple(leaks)


def measure_time_overlap(sets: Sets, times: np.ndarray) -> dict[str, float]:
    """The share of dev and of test rows that are older than the last training row, if any are."""
    if "train" not in sets:
        return {}
    end = times[sets["train"]].max()
    shares = {n: float(np.mean(times[sets[n]] < end)) for n in ("dev", "test") if n in sets}
    return {name: share for name, share in shares.items() if share}
