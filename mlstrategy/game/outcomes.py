"""The table of what trained networks did: a row for each city and each set of remedies."""

import csv
from collections.abc import Collection, Iterator
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from mlstrategy.game.cities import Setting

TABLE = Path(__file__).with_name("outcomes.csv")

# A state is named by these letters, in this order. The first six remedies train a new network.
LETTERS = {
    "bigger": "b",
    "regularize": "r",
    "frames": "f",
    "photos": "p",
    "relabel": "l",
    "synthesize": "y",
    "split": "s",
    "metric": "m",
}
RETRAINING = tuple(LETTERS)[:6]
MOST_RETRAININGS = 2
# The states of a learning curve: the inherited detector, trained on one part in so many.
CURVE = {"1/8": 8, "1/4": 4, "1/2": 2, "": 1}


class Outcome(NamedTuple):
    """Long-run rates. The errors are by the team's metric of the moment, except for `true`."""

    human: float
    train: float
    training_dev: float
    dev: float
    true: float  # on new camera frames, by what the council cares about
    missed: float  # the share of its mistakes that are missed birds
    wrong: float  # the share of training labels that are wrong
    missed_frames: tuple[int, ...] = ()  # rows of the city's album
    false_frames: tuple[int, ...] = ()

    def cells(self) -> list[str]:
        """Rates in thousandths, and then the two lists of frames."""
        rates = [str(round(1000 * rate)) for rate in self[:7]]
        return rates + [" ".join(map(str, rows)) for rows in self[7:]]


Table = dict[int, dict[str, Outcome]]


def state(city: Setting, remedies: Collection[str]) -> str:
    """The row for these remedies. A sound split or metric comes out the same when it is redone."""
    idle = {"split": not city.leak, "metric": city.miss_cost == 1}
    return "".join(x for name, x in LETTERS.items() if name in remedies and not idle.get(name))


def plans() -> Iterator[tuple[str, ...]]:
    """Every set of remedies for which the table has a row, smallest first."""
    for size in range(len(LETTERS) + 1):
        for plan in combinations(LETTERS, size):
            if len(set(plan) & set(RETRAINING)) <= MOST_RETRAININGS:
                yield plan


def read(text: str) -> Table:
    table: Table = {}
    for number, name, *cells in list(csv.reader(text.splitlines()))[1:]:
        rates = [int(cell) / 1000 for cell in cells[:7]]
        frames = [tuple(map(int, cell.split())) for cell in cells[7:]]
        table.setdefault(int(number), {})[name] = Outcome._make([*rates, *(frames or [(), ()])])
    return table


@cache
def published() -> Table:
    return read(TABLE.read_text(encoding="utf-8"))
