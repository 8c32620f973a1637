import numpy as np
import pytest
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from mlstrategy.words import DRAWS, Words, draw, rated_words, split_by_stem


def test_ratings_average_to_the_scores_that_the_lexicon_itself_reads():
    words, published = rated_words(), SentimentIntensityAnalyzer().lexicon
    means = np.hstack([words.raters, words.panel]).mean(axis=1)
    assert len(words) == 6865
    assert np.isclose(means, [published[word] for word in words.word]).mean() > 0.995


def test_a_team_is_wrong_by_the_sign_of_its_sum_and_a_tie_is_half_wrong():
    raters = np.array([[2, -1, -1, -1, 0], [0, -1, 4, 0, 0]])
    words = Words(np.array(["glad", "grim"]), np.array([1, 0]), raters, raters, np.arange(2))
    errors = [words.team_errors(size).tolist() for size in (1, 2, 3, 4)]
    assert errors == [[0, 0.5], [0, 0], [0.5, 1], [1, 1]]
    with pytest.raises(ValueError, match="1 to 5 raters"):
        words.team_errors(6)


def test_the_split_holds_every_word_once_and_no_stem_twice():
    parts = split_by_stem()
    assert sorted(np.concatenate([part.row for part in parts])) == list(range(6865))
    assert sum(len(set(part.stem)) for part in parts) == len(set(rated_words().stem))
    assert np.ptp([part.y.mean() for part in parts]) < 0.03


def test_small_training_samples_share_no_word():
    train = split_by_stem()[0]
    assert len({word for n in range(DRAWS) for word in draw(train, 1000, n).word}) == 3000
