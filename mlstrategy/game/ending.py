"""The last screen: the test set, the fault, and the replay beside the best plan."""

from collections.abc import Callable, Sequence

from mlstrategy.game import charts, replay
from mlstrategy.game.desk import FOCUS
from mlstrategy.game.rules import DAYS, REMEDIES, WEEK, Game, Result
from mlstrategy.game.words import MOVES, Chapter, duration, points


def ending(game: Game, result: Result, links: str) -> str:
    """`links` is the address of a chapter, with the fields {path}, {stem} and {number}."""

    def link(chapter: Chapter) -> str:
        stem = chapter.path.partition("/")[2]
        address = links.format(path=chapter.path, stem=stem, number=chapter.number)
        return f'<a href="{address}">Chapter {chapter.number}: {chapter.title}</a>'

    low, high = result.promise
    kept = "kept" if result.held else "broken"
    faults = "".join(
        f'<p class="news"><b>{fault.title}.</b> {fault.about} {link(fault.chapter)}</p>'
        for fault in replay.faults(game)
    )
    steps = "".join(
        f'<li class="{step.verdict.split()[-1].lower()}"><small>Week {step.week}</small>'
        f' <b>{step.title}</b> <span class="price">{step.verdict}</span>'
        f"<p>{step.comment} {link(step.chapter)}</p></li>"
        for step in replay.steps(game)
    )
    best = game.best_plan()
    boast = (
        f"Twelve weeks in Peacetopia, city {game.city.number}: I finished {points(result.regret)}"
        f" points behind the best plan, with my promise {kept}. Can you do better?"
    )
    return f"""{charts.skyline(game.city.number)}<div class="sheet">
<p class="kicker">City {game.city.number}: the council's verdict</p>
<h3 class="title" {FOCUS}>{_honour(result)}</h3>
<p class="lead">You promised {low:.1%} to {high:.1%}. The test set says <b>{result.test:.2%}</b>.
<b class="{kept}">Promise {kept}.</b></p>{charts.promise(result)}
<div class="scores"><p><b>{points(result.gain)}</b> your score</p>
<p><b>{points(result.best_gain)}</b> best possible</p>
<p><b>{points(result.regret)}</b> regret</p></div>
<h4>What was wrong</h4>{faults}
<h4>Your plan, and the best one</h4>
{_plan(game, "Yours", game.moves)}{_plan(game, "Best, with hindsight", best)}{charts.weeks()}
<div class="panels"><div>{_history(game, best)}</div><div>{_each_remedy(game)}</div></div>
<h4>The replay</h4><ol class="replay">{steps}</ol>
<p class="buttons"><button class="go" data-action="deal">Deal a new city</button>
<button data-share="{boast}" data-city="{game.city.number}">Challenge a colleague</button>
</p></div>"""


def _honour(result: Result) -> str:
    if result.regret < 0.015:
        return "The key to the city" if result.held else "Good work, badly forecast"
    if result.regret < 0.05:
        return "A warm handshake" if result.held else "A raised eyebrow"
    return "A polite letter" if result.held else "The birds have won"


def _plan(game: Game, whose: str, moves: Sequence[str]) -> str:
    names = ", ".join(MOVES[move].title.lower() for move in moves if move in REMEDIES)
    spent = game.terms.days(moves)
    summary = f"{names or 'no remedy'}, in {duration(spent)}" if spent else "stop at once"
    return f'<p class="plan"><b>{whose}:</b> {summary}.</p>{charts.calendar(moves, game.terms)}'


def _history(game: Game, best: Sequence[str]) -> str:
    def stairs(moves: Sequence[str], error: Callable[[Sequence[str]], float]) -> list[charts.Point]:
        corners = [(0.0, error([]))]
        for turn in range(1, len(moves) + 1):
            day = game.terms.days(moves[:turn]) / DAYS
            corners += [(day, corners[-1][1]), (day, error(moves[:turn]))]
        return [*corners, (1, corners[-1][1])]

    def true(moves: Sequence[str]) -> float:
        return game.outcome(moves).true

    plot = charts.lines(
        {
            "best": stairs(best, true),
            "yours": stairs(game.moves, true),
            "dev seen": stairs(game.moves, lambda moves: game.evidence(moves)["dev"][0]),
        },
        {week * WEEK / DAYS: str(week) for week in range(0, 13, 3)},
        ("Weeks gone", "Error"),
        f"True error began at {true([]):.1%}. You left it at {true(game.moves):.1%},"
        f" and the best plan leaves it at {true(best):.1%}.",
    )
    keys = {"yours": "true error", "seen": "dev, as you saw it", "best": "best plan"}
    legend = " ".join(f'<span><i class="{name}"></i>{text}</span>' for name, text in keys.items())
    return f'<h5>What was really happening</h5>{plot}<small class="legend">{legend}</small>'


def _each_remedy(game: Game) -> str:
    gains = {move: game.gain([move]) for move in REMEDIES}
    low, high = min(0, *gains.values()), max(0.02, *gains.values())
    rows = "".join(
        f'<div class="rung"><span>{MOVES[move].title}</span><span class="track" aria-hidden="true">'
        f'<i class="fill {"kept" if gain > 0 else "broken"}"'
        f' style="left:{(min(gain, 0) - low) / (high - low):.1%};'
        f'width:{abs(gain) / (high - low):.1%}"></i></span> <b>{points(gain)}</b></div>'
        for move, gain in sorted(gains.items(), key=lambda item: -item[1])
    )
    return f'<h5>The score of each remedy alone</h5><div class="alone">{rows}</div>'
