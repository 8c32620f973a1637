"""Looking back on a game: each move, beside what the evidence then supported."""

from typing import Literal, NamedTuple

from mlstrategy.game.rules import MEASUREMENTS, WEEK, Game, Result
from mlstrategy.game.signs import Sign, signs
from mlstrategy.game.words import FAULTS, MOVES, NO_FAULT, NOISE, Chapter, Entry, points

Verdict = Literal["Measured", "Supported", "A guess", "Too soon"]


class Step(NamedTuple):
    week: int
    title: str
    verdict: Verdict
    comment: str
    chapter: Chapter


def faults(game: Game) -> list[Entry]:
    return [FAULTS[fault] for fault in game.city.faults] or [NO_FAULT]


def steps(game: Game) -> list[Step]:
    return [*(_move(game, turn) for turn in range(len(game.moves))), _stop(game)]


def as_text(game: Game, result: Result) -> str:
    """The replay, for a terminal or a student's feedback."""
    best = ", ".join(game.best_plan()) or "stop at once"
    low, high = result.promise
    return "\n".join(
        [
            f"What was wrong: {', and '.join(fault.title.lower() for fault in faults(game))}.",
            f"Prices in days: {', '.join(f'{k} {v}' for k, v in game.terms.prices.items())}.",
            *(
                f"Week {s.week}: {s.title}. {s.verdict}. {s.comment} (Chapter {s.chapter.number})"
                for s in steps(game)
            ),
            f"You promised {low:.1%} to {high:.1%}, and the test set gave {result.test:.2%}.",
            f"You gained {points(result.gain)} points."
            f" The best plan ({best}) gains {points(result.best_gain)}.",
        ]
    )


def _move(game: Game, turn: int) -> Step:
    move, before, after = game.moves[turn], game.moves[:turn], game.moves[: turn + 1]
    known = _signs(game, before)
    verdict: Verdict
    if move in MEASUREMENTS:
        new = [sign for sign in _signs(game, after) if sign not in known]
        verdict, comment = "Measured", _findings(new) or "It pointed to no new fault."
    else:
        backing = [sign for sign in known if move in sign.remedies]
        verdict = "Supported" if backing else "A guess"
        elsewhere = f"The evidence pointed elsewhere. {_findings(known)}" if known else ""
        comment = _findings(backing) or elsewhere or "Nothing that you had measured pointed to it."
        old, now = game.outcome(before).true, game.outcome(after).true
        change = "stayed at" if old == now else f"went from {old:.1%} to"
        comment = f"{comment} True error {change} {now:.1%}."
    return Step(_week(game, before), MOVES[move].title, verdict, comment, MOVES[move].chapter)


def _stop(game: Game) -> Step:
    week = _week(game, game.moves)
    if left := [s for s in _signs(game, game.moves) if any(map(game.allows, s.remedies))]:
        comment = f"{_findings(left)} There was time to act on that."
        return Step(week, "Stop", "Too soon", comment, FAULTS[left[0].fault].chapter)
    unchecked = [m for m in ("human", "mistakes", "audit") if m not in game.moves]
    if unchecked and game.days_left >= 6 * WEEK:
        skipped = " or ".join(MOVES[move].title.lower() for move in unchecked)
        comment = f"You had time in hand, and did not {skipped}."
        return Step(week, "Stop", "A guess", comment, MOVES[unchecked[0]].chapter)
    comment = "Your evidence pointed to nothing more that there was time to put right."
    return Step(week, "Stop", "Supported", comment, NOISE)


def _signs(game: Game, moves: list[str]) -> list[Sign]:
    return signs(game.evidence(moves), moves)


def _findings(found: list[Sign]) -> str:
    return " ".join(f"{sign.finding[0].upper()}{sign.finding[1:]}." for sign in found)


def _week(game: Game, moves: list[str]) -> int:
    return min(12, game.terms.days(moves) // WEEK + 1)
