import re
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import pytest
from bs4 import BeautifulSoup

from mlstrategy.game import outcomes, replay, training, words
from mlstrategy.game.cities import HANDS, setting
from mlstrategy.game.rules import CAPITAL, DAYS, REMEDIES, AgainstTheRules, Game, Project
from mlstrategy.game.session import respond
from mlstrategy_course.chapters import contents

ROOT = Path(__file__).parents[2]
PUBLISHED = outcomes.published()
HIDDEN = outcomes.read((ROOT / "exercises/twelve-weeks/hidden/outcomes.csv").read_text())


def act(saved, action, **details):
    return respond(saved, {"action": action, **details}, "{number}/{stem}")


def text(saved):
    return " ".join(BeautifulSoup(saved["html"], "html.parser").get_text().split())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("table", "number"),
    [(PUBLISHED, 29), (PUBLISHED, 144), (HIDDEN, min(HIDDEN))],
    ids=["a", "b", "c"],
)
def test_the_table_is_what_training_gives(table, number):
    """Processors round differently, and training magnifies that, so a few rows may stray."""
    trained = training.train(number)
    assert trained.keys() == table[number].keys()
    strays = np.abs([np.subtract(row[:7], table[number][k][:7]) for k, row in trained.items()])
    assert np.median(strays, axis=0).max() < 0.005
    assert np.mean(strays[:, :5] < 0.02) > 0.95


@pytest.mark.parametrize("table", [PUBLISHED, HIDDEN], ids=["published", "hidden"])
def test_every_state_that_can_be_reached_has_a_row(table):
    assert {setting(number).faults for number in table} == set(HANDS)
    for number, rows in table.items():
        city = setting(number)
        assert rows.keys() == {outcomes.state(city, p) for p in outcomes.plans()} | {
            *outcomes.CURVE
        }


def test_the_hidden_cities_are_not_in_the_library():
    assert len(PUBLISHED) >= 200
    assert not HIDDEN.keys() & PUBLISHED.keys()


def test_the_pictured_mistakes_are_of_the_kind_that_they_are_shown_as():
    for number in (7, 20, 27):
        album = setting(number).album()
        for row in PUBLISHED[number].values():
            assert album.y[list(row.missed_frames)].all()
            assert not album.y[list(row.false_frames)].any()


def test_prices_cannot_reach_a_state_that_was_never_trained():
    with pytest.raises(ValueError, match="more retrainings"):
        replace(CAPITAL, prices=CAPITAL.prices | {"photos": 20})


def test_a_reading_is_a_sample_of_the_stated_size():
    rate = PUBLISHED[7][""].dev
    readings = [Game(7, seed).evidence([])["dev"] for seed in range(1_000)]
    rates, sizes = np.transpose(readings)
    assert rates.mean() == pytest.approx(rate, abs=0.001)
    assert rates.std() == pytest.approx(np.sqrt(rate * (1 - rate) / sizes[0]), rel=0.08)
    assert Game(7, 3).evidence([])["dev"] == readings[3]


@pytest.mark.parametrize(
    ("move", "objection"),
    [("frames", "done already"), ("bigger", "too few days"), ("pray", "no such"), ([], "no such")],
)
def test_a_move_against_the_rules_changes_nothing(move, objection):
    project = Project(Game(7))
    project.do("frames")
    project.do("relabel")
    with pytest.raises(AgainstTheRules, match=objection):
        project.do(move)
    assert (project.done, project.days_left) == (["frames", "relabel"], 5)


def test_a_player_cannot_change_the_game_through_what_it_is_shown():
    project = Project(Game(7))
    project.prices["frames"] = 0
    project.done.append("relabel")
    with pytest.raises(AttributeError):
        project.days_left = 1_000
    assert (project.prices, project.done, project.days_left) == (CAPITAL.prices, [], DAYS)


@pytest.mark.slow
def test_any_game_played_by_its_buttons_ends_in_a_replay():
    rng = Random(0)
    for number in rng.sample(sorted(PUBLISHED), 12):
        saved = act(None, "deal", city=number)
        while rng.random() < 0.9:
            page = BeautifulSoup(saved["html"], "html.parser")
            assert len(page.select("[data-focus]")) == 1
            assert not [fault for fault in words.FAULTS.values() if fault.about in text(saved)]
            saved = act(
                saved, rng.choice(page.select("button[data-action]:enabled"))["data-action"]
            )
        saved = act(saved, "promise", low="8", high="12")
        page = BeautifulSoup(saved["html"], "html.parser")
        assert len(page.select(".replay li")) == len(saved["moves"]) + 1
        score, best, regret = (float(b.text.replace("−", "-")) for b in page.select(".scores b"))
        assert regret >= 0
        assert regret == pytest.approx(best - score, abs=0.11)
        assert not re.search(r"\b(nan|inf)\b", saved["html"])


def test_the_test_set_opens_once_and_only_for_a_proper_promise():
    saved = act(None, "deal", city=7)
    for low, high, objection in [(5, 9.1, "over 4 points"), (9, 8, "lower first")]:
        saved = act(saved, "promise", low=low, high=high)
        assert objection in text(saved) and not saved["over"]
    saved = act(saved, "promise", low=3.1, high=7.1)
    assert "Promise broken" in text(saved)
    assert act(saved, "promise", low=14, high=17) == act(saved, "relabel") == saved


def test_no_city_is_dealt_twice_until_all_have_been():
    saved = act(None, "deal")
    assert setting(saved["cities"][0]).faults
    for _ in range(len(PUBLISHED)):
        saved = act(saved, "deal")
    assert sorted(saved["cities"][:-1]) == sorted(PUBLISHED)


@pytest.mark.parametrize("change", [{"cities": [10**6]}, {"moves": list(REMEDIES)}])
def test_a_game_saved_under_other_rules_gives_way_to_a_new_one(change):
    saved = act(act(None, "deal") | change, "audit")
    assert saved["moves"] == [] and "12 weeks left" in text(saved)


@pytest.mark.parametrize(
    ("moves", "verdicts"),
    [
        (["relabel"], ["A guess", "A guess"]),
        (["audit"], ["Measured", "Too soon"]),
        (
            ["audit", "relabel", "human", "mistakes"],
            ["Measured", "Supported", *["Measured"] * 2, "Supported"],
        ),
    ],
)
def test_the_replay_judges_a_move_by_what_was_known_then(moves, verdicts):
    game = Game(7)
    for move in moves:
        game.make(move)
    assert [step.verdict for step in replay.steps(game)] == verdicts


def test_the_replay_links_to_chapters_that_exist():
    numbers = {page.docname: page.number for page in contents.listed(ROOT)}
    for chapter in [each for each in vars(words).values() if isinstance(each, words.Chapter)]:
        assert numbers[f"book/{chapter.path}"] == chapter.number
