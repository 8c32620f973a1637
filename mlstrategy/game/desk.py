"""The screens of a game in play: the cover, the engineer's desk and the council chamber."""

from functools import lru_cache

import numpy as np

from mlstrategy.city import Frames
from mlstrategy.game import charts
from mlstrategy.game.cities import PHOTOS_ON_OFFER, Setting
from mlstrategy.game.rules import CAPITAL, DAYS, REMEDIES, TEST_FRAMES, WEEK, Evidence, Game
from mlstrategy.game.signs import gaps
from mlstrategy.game.words import MOVES, duration, points
from mlstrategy.metrics import interval

RUNGS = {"human": "Expert", "train": "Train", "training-dev": "Training-dev", "dev": "Dev"}
FOCUS = 'tabindex="-1" data-focus'


def cover(small_print: str = "") -> str:
    week = f"{100 * CAPITAL.day_cost * WEEK:g}"
    return f"""{charts.skyline(0)}
<div class="sheet" data-leaf="cover">
<p class="kicker">A game of about ten minutes</p><h3 class="title">Twelve weeks in Peacetopia</h3>
<p class="lead">You have inherited a bird detector. The council says that it is not good enough.
Nobody knows why.</p>
<p><button class="go" data-turn="letter">Take the job</button>
<small>{small_print}</small></p></div>
<div class="sheet" data-leaf="letter" hidden>
<h3 tabindex="-1">From the mayor</h3>
<div class="letter"><p>Welcome. Your predecessor has left us a detector, and no notes.
It may have one fault, or two. It may be as good as it can be.</p>
<p><b>Measuring takes days. Mending takes weeks.</b> You have twelve weeks.</p>
<p>You score a point for each percentage point of error that you remove, as we judge it.
You lose {week} for each week that you use, so stop when you are done.</p>
<p>Then promise us a result. We shall open the test set once.</p></div>
<p><button class="go" data-action="deal">Start week 1</button></p></div>"""


def desk(game: Game) -> str:
    seen = game.evidence(game.moves)
    exhibits = {"mistakes": _mistakes, "audit": _audit, "curve": _curve}
    cards = "".join(
        f'<div class="clue{" fresh" * _latest(game, move)}" {FOCUS * _latest(game, move)}>'
        f"{draw(game, seen)}</div>"
        if move in seen
        else _button(game, move)
        for move, draw in exhibits.items()
    )
    remedies = "".join(_button(game, move) for move in REMEDIES)
    stop = "Stop here, and face" if any(map(game.allows, REMEDIES)) else "Face"
    return f"""{_header(game)}<div class="sheet">{_news(game)}
<h4>The error ladder</h4>{_ladder(game, seen, offer=True)}
<h4>Look closer</h4><div class="exhibits">{cards}</div>
<h4>Try a remedy</h4><div class="remedies">{remedies}</div>
<p><button class="go" data-action="council">{stop} the council</button></p></div>"""


def council(game: Game, typed: tuple[str, str] = ("", ""), objection: str = "") -> str:
    fields = "".join(
        f'<label>{label} <input name="{name}" type="number" inputmode="decimal" required'
        f' min="0" max="100" step="any" value="{value}"> %</label>'
        for name, label, value in zip(("low", "high"), ("From", "to"), typed, strict=True)
    )
    objected = f'<p class="objection" {FOCUS}>{objection}</p>' if objection else ""
    return f"""{_header(game)}<div class="sheet">
<h3 {FOCUS * (not objection)}>Before the council</h3>
<p class="letter">“We have {TEST_FRAMES:,} frames that nobody has seen. What will your error be?
Give us a range, at most {100 * game.terms.widest_promise:g} points wide.”</p>
{_ladder(game, game.evidence(game.moves), offer=False)}
<form data-action="promise"><p class="fields">{fields}</p>{objected}
<p class="buttons"><button class="go">Promise, and open the test set</button>
<button type="button" data-action="desk">Back to work</button></p></form></div>"""


def _header(game: Game) -> str:
    week = min(DAYS - 1, DAYS - game.days_left) // WEEK + 1
    left = duration(game.days_left) or "No time"
    return f"""{charts.skyline(game.city.number)}<div class="clock">
<div><h3>City {game.city.number}, week {week}</h3><span>{left} left</span></div>
{charts.calendar(game.moves, game.terms)}</div>"""


def _latest(game: Game, *moves: str) -> bool:
    return bool(game.moves) and game.moves[-1] in moves


def _news(game: Game) -> str:
    mended = [turn for turn, move in enumerate(game.moves) if move in REMEDIES]
    if mended:
        turn = mended[-1]
        was, now = (game.evidence(game.moves[:end])["dev"][0] for end in (turn, turn + 1))
        change = (
            "stayed at" if was == now else f"{'fell' if now < was else 'rose'} from {was:.1%} to"
        )
        text = f"<b>{MOVES[game.moves[turn]].title}: done.</b> Dev error {change} {now:.1%}."
        if was != now and game.moves[turn] in ("split", "metric"):
            text += " The yardstick has changed, so the two do not compare."
    else:
        text = (
            f"<b>The detector was trained on {game.city.examples:,} examples.</b>"
            " Two of its errors are known. What do you want to know next?"
        )
    return f'<p class="news" {FOCUS * (not game.moves or _latest(game, *REMEDIES))}>{text}</p>'


def _price(game: Game, move: str) -> str:
    return f'<span class="price">{duration(game.terms.prices[move])}</span>'


def _button(game: Game, move: str, brief: bool = False) -> str:
    title, about, _ = MOVES[move]
    about = about.format(frames=game.city.frames_on_offer, photos=PHOTOS_ON_OFFER)
    tag = '<span class="price">✓ Done</span>' if move in game.moves else _price(game, move)
    return (
        f'<button class="move {"mending" if move in REMEDIES else "measuring"}"'
        f' data-action="{move}"{"" if game.allows(move) else " disabled"}>'
        f"<b>{title}</b> {tag} {'' if brief else f'<small>{about}</small>'}</button>"
    )


def _ladder(game: Game, seen: Evidence, offer: bool) -> str:
    before = game.evidence(game.moves[:-1]) if offer and _latest(game, *REMEDIES) else {}
    shown = [reading for e in (seen, before) for name, reading in e.items() if name in RUNGS]
    limit = max(0.2, charts.round_up(max(interval(*reading)[1] for reading in shown)))
    steps = dict(zip([name for name in RUNGS if name in seen][1:], gaps(seen), strict=True))
    rows = []
    for name, label in RUNGS.items():
        if gap := steps.get(name):
            rows.append(f'<p class="gap"><small>{gap.name}: {points(gap.size)}</small></p>')
        if name in seen:
            was = before[name][0] if before else None
            new = offer and _latest(game, name)
            rows.append(
                f'<div class="rung{" fresh" * (new or bool(before))}" {FOCUS * new}>'
                f"<span>{label}</span>{charts.bar(seen[name], limit, name, was)}"
                f" <b>{seen[name][0]:.1%}</b></div>"
            )
        elif offer:
            rows.append(f'<div class="rung"><span>{label}</span>{_button(game, name, True)}</div>')
    low, high = interval(*seen["dev"])
    note = f"Gaps are in points. Lines are 95% intervals: for dev, ±{points((high - low) / 2)}."
    return f'<div class="ladder">{"".join(rows)}<small>{note}</small></div>'


@lru_cache(maxsize=1)
def pictures(city: Setting) -> tuple[Frames, Frames, np.ndarray]:
    """The album, and examples from the training source with the labels that they would get."""
    rng = city.stream("examples")
    examples = city.source.sample(600, rng)
    return city.album(), examples, city.label(examples, rng)


def _mistakes(game: Game, seen: Evidence) -> str:
    album, examples, _ = pictures(game.city)
    now = game.outcome(game.moves)
    parts = []
    for (kind, (minded, count)), rows in zip(
        seen["mistakes"].items(), (now.missed_frames, now.false_frames), strict=True
    ):
        grave, shown = round(minded * count), album[list(rows[:count])]
        parts.append(
            f"<div><p><b>{kind.capitalize()}: {count}.</b> The mayor minds {grave}.</p>"
            f"{charts.dots({'bad': grave, 'fine': count - grave})}"
            f"{charts.frames(shown.x, shown.sprite)}</div>"
        )
    birds = examples[examples.y == 1][:3]
    parts.append(
        "<div><p><b>For comparison:</b> birds like those it was first trained on.</p>"
        f"{charts.frames(birds.x, birds.sprite)}</div>"
    )
    return f'<h5>100 mistakes</h5><div class="panels">{"".join(parts)}</div>'


def _audit(game: Game, seen: Evidence) -> str:
    _, examples, labels = pictures(game.city)
    (wrong, checked), (twins, searched) = ((round(r * m), m) for r, m in seen["audit"].values())
    rows = np.flatnonzero(labels != examples.y)[: min(3, wrong)]
    captions = [f"{examples.sprite[i]}: “{'bird' if labels[i] else 'no bird'}”" for i in rows]
    return f"""<h5>The audit</h5><div class="panels audit">
<div><p><b>Wrong training labels: {wrong}</b> of {checked}.</p>
{charts.dots({"bad": wrong, "fine": checked - wrong})}
{charts.frames(examples.x[rows], captions)}</div>
<div><p><b>Dev frames with a twin: {twins}</b> of {searched}.</p>
{charts.dots({"bad": twins, "fine": searched - twins})}</div></div>"""


def _curve(game: Game, seen: Evidence) -> str:
    readings = seen["curve"]
    places = dict(zip(np.linspace(0.06, 0.94, len(readings)), readings, strict=True))
    plot = charts.lines(
        {"dev": [(x, readings[size][0]) for x, size in places.items()]},
        {x: f"{size:,}" for x, size in places.items()},
        ("Training examples", "Dev error"),
        "Dev error: "
        + ", ".join(f"{r[0]:.1%} with {size} examples" for size, r in readings.items()),
        [(x, *interval(*readings[size])) for x, size in places.items()],
    )
    return f"<h5>The inherited detector's learning curve</h5>{plot}"
