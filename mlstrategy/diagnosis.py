"""What to try next, from a ladder of errors: the gaps, their noise and the remedies.

>>> diagnose(human=0.01, train=(0.08, 50_000), dev=(0.10, 5_000)).problem
'avoidable bias'
"""

import math
from dataclasses import dataclass
from itertools import pairwise

from mlstrategy.metrics import interval
from mlstrategy.remedies import CAUTIONS, HEADLINES, REMEDIES, RUNGS

# An error as a fraction, alone or with the number of examples on which it was measured.
Measured = float | tuple[float, int]

# The best of K equally good models flatters itself by at most sqrt(2 ln K) standard errors, on
# average. Beyond what 1,000 tries could give, overfitting does not explain a dev-to-test gap.
TUNING_LUCK = math.sqrt(2 * math.log(1000))

# Gaps that differ by less than this are equal: 0.03 - 0.02 is not exactly 0.02 - 0.01.
ROUNDING = 1e-12


@dataclass(frozen=True)
class Rung:
    """One measured error, with its 95% interval."""

    name: str
    error: float
    examples: int | None
    low: float
    high: float


@dataclass(frozen=True)
class Gap:
    """The rise in error from one rung to the next, with its 95% interval."""

    name: str
    start: str
    end: str
    size: float
    low: float
    high: float

    @property
    def clear(self) -> bool:
        """Whether the error rises by more than sampling noise explains."""
        return self.low > ROUNDING


@dataclass(frozen=True)
class Diagnosis:
    rungs: tuple[Rung, ...]
    gaps: tuple[Gap, ...]
    problem: str
    cautions: tuple[str, ...]

    @property
    def remedies(self) -> tuple[str, ...]:
        return REMEDIES[self.problem]

    def gap(self, name: str) -> Gap:
        return {gap.name: gap for gap in self.gaps}[name]

    def table(self) -> str:
        lines = [f"{'gap':<21}{'points':>7}  95% interval"]
        lines += [
            f"{gap.name:<21}{100 * gap.size:7.2f}  {100 * gap.low:.2f} to {100 * gap.high:.2f}"
            for gap in self.gaps
        ]
        return "\n".join(lines)

    def __str__(self) -> str:
        remedies = [f"- {remedy}" for remedy in self.remedies]
        cautions = [f"Note: {CAUTIONS[caution]}" for caution in self.cautions]
        return "\n".join([self.table(), "", HEADLINES[self.problem], *remedies, *cautions])


def diagnose(
    *,
    train: Measured | None = None,
    dev: Measured | None = None,
    human: Measured | None = None,
    train_dev: Measured | None = None,
    test: Measured | None = None,
    live: Measured | None = None,
    same_source: bool = True,
) -> Diagnosis:
    """Name the largest gap that stands clear of its noise.

    Give each error as a fraction, or as `(error, examples)`. Pass `same_source=False` if the
    training data and the dev set come from different distributions.
    """
    given = zip(RUNGS, (human, train, train_dev, dev, test, live), strict=True)
    rungs = {name: _rung(name, value) for name, value in given if value is not None}
    if not rungs.keys() - {"human"}:
        raise ValueError("Give at least one error of the model, such as `train` or `dev`.")
    gaps = [_gap(start, end, same_source) for start, end in pairwise(rungs.values())]
    ranked = sorted((gap for gap in gaps if gap.clear), key=lambda gap: -round(gap.size / ROUNDING))
    return Diagnosis(
        tuple(rungs.values()),
        tuple(gaps),
        _problem(rungs, gaps, ranked),
        _cautions(rungs, gaps, ranked),
    )


def _rung(name: str, measured: Measured) -> Rung:
    error, examples = measured if isinstance(measured, tuple | list) else (measured, None)
    error = float(error)
    if not 0 <= error <= 1:
        raise ValueError(f"{name}: an error is a fraction from 0 to 1 (8% is 0.08), not {error}")
    if examples is None:
        return Rung(name, error, None, error, error)
    if not (examples >= 1 and examples % 1 == 0):
        raise ValueError(f"{name}: a set's size is a whole number from 1 up, not {examples}")
    return Rung(name, error, int(examples), *interval(error, examples))


def _difference(start: Rung, end: Rung) -> tuple[float, float, float]:
    """Newcombe's interval for a difference of two rates, which holds even at zero mistakes."""
    size = end.error - start.error
    below = math.hypot(end.error - end.low, start.high - start.error)
    above = math.hypot(end.high - end.error, start.error - start.low)
    return size, size - below, size + above


def _gap(start: Rung, end: Rung, same_source: bool) -> Gap:
    size, low, high = _difference(start, end)
    if end.name == "train":
        name = "avoidable bias"
    elif start.name == "human":
        name = "bias or variance"
    elif end.name == "live":
        name = "wrong target"
    elif start.name == "train":
        name = "variance" if same_source or end.name == "train_dev" else "variance or mismatch"
    elif start.name == "train_dev":
        name = "data mismatch"
    else:
        name = "shift or bug" if low > _most_flattery(start, end) else "dev overfitting"
    return Gap(name, start.name, end.name, size, low, high)


def _most_flattery(dev: Rung, test: Rung) -> float:
    """How far choosing among models could have pushed the dev error below the true one."""
    if dev.examples is None:
        return math.inf
    return TUNING_LUCK * math.sqrt(test.error * (1 - test.error) / dev.examples)


def _problem(rungs: dict[str, Rung], gaps: list[Gap], ranked: list[Gap]) -> str:
    largest = ranked[0].size if ranked else 0.0
    lowest = next(iter(rungs.values()))
    # Bayes error may be zero, so all of the training error may be avoidable.
    if lowest.name != "human" and lowest.error > largest + ROUNDING:
        return "no baseline" if lowest.name == "train" else "no ladder"
    if ranked:
        return ranked[0].name
    return "too noisy" if any(gap.size > ROUNDING for gap in gaps) else "no gap"


def _cautions(rungs: dict[str, Rung], gaps: list[Gap], ranked: list[Gap]) -> tuple[str, ...]:
    def beats_human(name: str) -> bool:
        measured = {"human", name} <= rungs.keys()
        return measured and _difference(rungs["human"], rungs[name])[2] < -ROUNDING

    # The human level is compared with data from the training source, where there is any.
    past_human = beats_human(next((n for n in ("train_dev", "dev") if n in rungs), "test"))
    applies = {
        "close call": len(ranked) > 1 and ranked[1].high > ranked[0].low - ROUNDING,
        "larger but noisy": bool(ranked) and any(g.size > ranked[0].size + ROUNDING for g in gaps),
        "unknown noise": any(rung.examples is None for rung in rungs.values()),
        "unknown bias": "human" not in rungs,
        "memorized": beats_human("train") and not past_human,
        "past human": past_human,
        "negative gap": any(gap.high < -ROUNDING and gap.start != "human" for gap in gaps),
    }
    return tuple(caution for caution in CAUTIONS if applies[caution])
