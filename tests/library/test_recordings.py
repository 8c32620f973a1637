import re

import numpy as np
import pytest

from mlstrategy import recordings
from mlstrategy.helpdesk import Question, helpdesk
from mlstrategy.recordings.making import RECIPES, Sample
from mlstrategy.words import rated_words, split_by_stem


def test_every_recipe_has_a_small_recording_that_says_how_it_was_made():
    assert recordings.names() == sorted(RECIPES)
    assert sum(path.stat().st_size for path in recordings.FOLDER.glob("*.npz")) < 2_000_000
    for name in RECIPES:
        about = recordings.load(name).about
        assert about["seed"] == 0 and about["models"]
        assert all(re.fullmatch("[0-9a-f]{40}", revision) for revision in about["models"].values())


def test_recordings_line_up_with_the_words():
    """A recording holds no words, so one that slipped out of step would score as a coin does."""
    words, (_, dev, test) = rated_words(), split_by_stem()
    prompted, features = recordings.load("prompted"), recordings.load("encoder")["features"]
    direction = features[words.y == 1].mean(axis=0) - features[words.y == 0].mean(axis=0)
    for odds, y in [
        (features @ direction, words.y),
        (prompted["base_best"], words.y),
        (prompted["base_dev"][0], dev.y),
        (recordings.load("fine_tuned")["test"][-1, 0], test.y),
        (recordings.load("contaminated")["odds"][0, -1, 0], dev.y),
    ]:
        assert np.mean((odds > 0) == y) > 0.7


def test_recordings_line_up_with_the_questions():
    desk, answers = helpdesk(), recordings.load("answers")
    assert answers["perfect"][:, 0].tolist() == [question.record for question in desk.questions]
    assert desk.mark(answers["perfect_base"]).mean() > 0.95
    assert all(question.answer in desk.records[question.record] for question in desk.questions)


@pytest.mark.parametrize(
    ("reply", "right"),
    [("140", True), ("140 seats.", True), ("140 Feet", True), ("1400", False), ("140 or 9", False)],
)
def test_a_reply_is_marked_by_its_content(reply, right):
    assert Question("", "140", 0, 0).accepts(reply) == right


def test_a_sample_agrees_only_within_its_tolerance():
    assert Sample("", np.array([1.0, 2.0]), np.array([1.2, 2.3]), 0.25).agreement == 0.5
    assert Sample("", np.array(["JFK", "12"]), np.array(["JFK", "120"])).agreement == 0.5


def test_what_is_missing_is_named():
    assert recordings.source("models", "reply").startswith("def reply(")
    with pytest.raises(ValueError, match="no function 'sing'"):
        recordings.source("models", "sing")
    with pytest.raises(ValueError, match="There are: answers, "):
        recordings.load("songs")
