"""A game as a function: from what was saved and a button's action, to the next screen."""

import json
import random
from typing import Any, TypedDict

from mlstrategy.game.cities import setting
from mlstrategy.game.desk import council, desk, pictures
from mlstrategy.game.ending import ending
from mlstrategy.game.outcomes import published
from mlstrategy.game.rules import AgainstTheRules, Game


class Saved(TypedDict):
    cities: list[int]  # all that have been dealt, ending in the one in play
    moves: list[str]
    over: bool
    html: str


def respond(saved: Saved | None, request: dict[str, Any], links: str) -> Saved:
    """`request` has an "action". "deal" may have a "city"; "promise" has "low" and "high"."""
    action, game = request["action"], _resume(saved)
    if saved is None or game is None or action == "deal":
        dealt = saved["cities"] if saved and game else []
        number = request["city"] if request.get("city") in published() else _new_city(dealt)
        return Saved(cities=[*dealt, number], moves=[], over=False, html=desk(Game(number)))
    if saved["over"]:
        return saved
    over = False
    if action == "promise":
        low, high = float(request["low"]), float(request["high"])
        try:
            html, over = ending(game, game.open_test_set((low / 100, high / 100)), links), True
        except AgainstTheRules as objection:
            html = council(game, (f"{low:g}", f"{high:g}"), str(objection))
    elif action == "council":
        html = council(game)
    else:
        if action in game.terms.prices and game.allows(action):
            game.make(action)
        html = desk(game)
    return Saved(cities=saved["cities"], moves=game.moves, over=over, html=html)


def respond_in_json(message: str) -> str:
    return json.dumps(respond(**json.loads(message)))


def think_ahead(number: int) -> None:
    """Draw a city's frames while the player reads, since a browser takes a moment over them."""
    pictures(setting(number))


def _resume(saved: Saved | None) -> Game | None:
    """None if there is no game, or if it was saved under other rules."""
    if not saved or saved["cities"][-1] not in published():
        return None
    game = Game(saved["cities"][-1])
    try:
        for move in saved["moves"]:
            game.make(move)
    except AgainstTheRules:
        return None
    return game


def _new_city(dealt: list[int]) -> int:
    """One that has not come up lately. A first game always has something to find."""
    lately = set(dealt[1 - len(published()) :])
    return random.choice(
        [n for n in published() if n not in lately and (dealt or setting(n).faults)]
    )
