"""The rules: what a move costs, what it shows, and how a game is scored."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from mlstrategy.game import outcomes
from mlstrategy.game.cities import setting
from mlstrategy.game.outcomes import CURVE, MOST_RETRAININGS, RETRAINING, Outcome, Table

WEEK = 5
DAYS = 12 * WEEK
TEST_FRAMES = 5_000
MEASUREMENTS = ("human", "training-dev", "mistakes", "audit", "curve")
REMEDIES = tuple(outcomes.LETTERS)
MINDED = 0.9  # the chance that the mayor minds a mistake of the costlier kind

Reading = tuple[float, int]  # a rate, and how many examples it was counted on
Evidence = dict[str, Any]
Interval = tuple[float, float]


class AgainstTheRules(ValueError):
    pass


@dataclass(frozen=True)
class Terms:
    prices: Mapping[str, int]  # in working days
    day_cost: float  # the rise in error that the council would accept to be done a day sooner
    dev_frames: int
    widest_promise: float = 1.0

    def __post_init__(self) -> None:
        cheapest = sorted(self.prices[name] for name in RETRAINING)[: MOST_RETRAININGS + 1]
        if sum(cheapest) <= DAYS:
            raise ValueError("These prices allow more retrainings than the table has rows for.")

    def days(self, moves: Collection[str]) -> int:
        return sum(self.prices[move] for move in moves)


CAPITAL = Terms(
    prices={
        "human": 2,
        "training-dev": 1,
        "mistakes": 1,
        "audit": 1,
        "curve": 3,
        "bigger": 25,
        "regularize": 15,
        "frames": 30,
        "photos": 25,
        "relabel": 25,
        "synthesize": 25,
        "split": 10,
        "metric": 20,
    },
    day_cost=0.0004,
    dev_frames=2_000,
    widest_promise=0.04,
)


class Result(NamedTuple):
    gain: float  # the fall in true error, less the cost of the days
    best_gain: float
    test: float
    promise: Interval

    @property
    def regret(self) -> float:
        return self.best_gain - self.gain

    @property
    def held(self) -> bool:
        low, high = (round(end, 9) for end in self.promise)  # 10.96 / 100 is not quite 0.1096
        return low <= self.test <= high


class Game:
    """One city, with all its secrets, and the moves made in it. `seed` sets the sampling noise."""

    def __init__(
        self, number: int, seed: int = 0, terms: Terms = CAPITAL, table: Table | None = None
    ) -> None:
        self.rows = (table or outcomes.published())[number]
        self.city, self.seed, self.terms = setting(number), seed, terms
        self.moves: list[str] = []

    @property
    def days_left(self) -> int:
        return DAYS - self.terms.days(self.moves)

    def allows(self, move: str) -> bool:
        return move not in self.moves and self.terms.prices[move] <= self.days_left

    def make(self, move: str) -> None:
        if not isinstance(move, str) or move not in self.terms.prices:
            raise AgainstTheRules(f"There is no such move. Use {', '.join(self.terms.prices)}.")
        if move in self.moves:
            raise AgainstTheRules(f"{move!r} has been done already.")
        if not self.allows(move):
            raise AgainstTheRules(f"There are too few days left for {move!r}.")
        self.moves.append(move)

    def outcome(self, moves: Collection[str]) -> Outcome:
        return self.rows[outcomes.state(self.city, moves)]

    def evidence(self, moves: Collection[str]) -> Evidence:
        """What a player sees after these moves. Each remedy brings the measurements up to date."""
        now, state = self.outcome(moves), outcomes.state(self.city, moves)
        seen: Evidence = {
            "train": self._count(f"train {state}", now.train, min(self.city.examples, 2_000)),
            "dev": self._count(f"dev {state}", now.dev, self.terms.dev_frames),
        }
        if "human" in moves:
            seen["human"] = self._count("human", now.human, 2_000)
        if "training-dev" in moves:
            seen["training-dev"] = self._count(f"training-dev {state}", now.training_dev, 2_000)
        if "mistakes" in moves:
            seen["mistakes"] = self._mistakes(state, now.missed)
        if "audit" in moves:
            twins = 0 if "split" in moves else self.city.leak
            seen["audit"] = {
                "wrong": self._count("wrong", now.wrong, 200),
                "twins": self._count("twins", twins, 200),
            }
        if "curve" in moves:
            seen["curve"] = {
                self.city.examples // parts: self._count(
                    f"dev {name}", self.rows[name].dev, self.terms.dev_frames
                )
                for name, parts in CURVE.items()
            }
        return seen

    def gain(self, moves: Collection[str]) -> float:
        fall = self.outcome(()).true - self.outcome(moves).true
        return fall - self.terms.day_cost * self.terms.days(moves)

    def best_plan(self) -> tuple[str, ...]:
        """The best that anyone could do, knowing how every network would turn out."""
        return max((p for p in outcomes.plans() if self.terms.days(p) <= DAYS), key=self.gain)

    def open_test_set(self, promise: Interval) -> Result:
        low, high = promise
        if not 0 <= low <= high <= 1:
            raise AgainstTheRules("A promise is two errors from 0 to 100%, with the lower first.")
        if round(high - low, 9) > self.terms.widest_promise:
            widest = 100 * self.terms.widest_promise
            raise AgainstTheRules(f"The council takes no promise over {widest:g} points wide.")
        test, _ = self._count("test", self.outcome(self.moves).true, TEST_FRAMES)
        return Result(self.gain(self.moves), self.gain(self.best_plan()), test, (low, high))

    def play(self, policy: Callable[["Project"], Interval]) -> Result:
        return self.open_test_set(policy(Project(self)))

    def _count(self, what: str, rate: float, examples: int) -> Reading:
        """Count on a sample. The same question always gets the same answer."""
        rng = self.city.stream(f"{what} {self.seed}")
        return int(rng.binomial(examples, rate)) / examples if examples else 0.0, examples

    def _mistakes(self, state: str, missed_share: float) -> dict[str, Reading]:
        """For each kind among 100 mistakes: the share that the mayor minds, and their number."""
        missed = round(100 * self._count(f"missed {state}", missed_share, 100)[0])
        cost = self.city.miss_cost
        return {
            "missed birds": self._count(f"minds birds {state}", MINDED * min(1, cost), missed),
            "false alarms": self._count(
                f"minds alarms {state}", MINDED / max(1, cost), 100 - missed
            ),
        }


class Project:
    """A game as its player sees it. A policy is given one, and returns its promise."""

    def __init__(self, game: Game) -> None:
        self._game = game

    def do(self, move: str) -> None:
        """Take a measurement, or apply a remedy."""
        self._game.make(move)

    def can(self, move: str) -> bool:
        """Whether the move is still to be made, and there is time for it."""
        return self._game.allows(move)

    @property
    def evidence(self) -> Evidence:
        """Always "train" and "dev", and each measurement taken. A reading is (rate, examples)."""
        return self._game.evidence(self._game.moves)

    @property
    def done(self) -> list[str]:
        return list(self._game.moves)

    @property
    def days_left(self) -> int:
        return self._game.days_left

    @property
    def prices(self) -> dict[str, int]:
        return dict(self._game.terms.prices)

    @property
    def day_cost(self) -> float:
        return self._game.terms.day_cost

    @property
    def examples(self) -> int:
        """The size of the training set that you inherited."""
        return self._game.city.examples

    @property
    def frames_on_offer(self) -> int:
        """How many camera frames the move "frames" would add."""
        return self._game.city.frames_on_offer
