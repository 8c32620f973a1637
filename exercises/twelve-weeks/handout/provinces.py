"""The provinces: the cities of the game, each on terms of its own."""

from collections.abc import Callable

import numpy as np

from mlstrategy.game.outcomes import RETRAINING, Table, published
from mlstrategy.game.rules import MEASUREMENTS, Game, Interval, Project, Result, Terms

VISITS = 3


def provinces(table: Table | None = None, seed: int = 0) -> list[Game]:
    """Three new games in each city of the table, in a shuffled order."""
    table, rng = table or published(), np.random.default_rng(seed)
    games = [
        Game(number, int(rng.integers(2**62)), _terms(rng), table)
        for number in table
        for _ in range(VISITS)
    ]
    return [games[i] for i in rng.permutation(len(games))]


def tour(play: Callable[[Project], Interval], games: list[Game]) -> list[Result]:
    return [game.play(play) for game in games]


def summary(results: list[Result]) -> tuple[float, float, float]:
    """The mean regret, the share of promises that held, and their mean width."""
    rows = [(each.regret, each.held, each.promise[1] - each.promise[0]) for each in results]
    regret, held, width = np.mean(rows, axis=0).tolist()
    return regret, held, width


def _terms(rng: np.random.Generator) -> Terms:
    ranges = dict.fromkeys(MEASUREMENTS, (3, 12)) | dict.fromkeys(RETRAINING, (21, 30))
    ranges |= {"split": (5, 15), "metric": (10, 20)}
    return Terms(
        prices={move: int(rng.integers(low, high + 1)) for move, (low, high) in ranges.items()},
        day_cost=float(rng.choice([0.0003, 0.0005, 0.0008])),
        dev_frames=int(rng.choice([1_000, 2_000, 8_000])),
    )
