"""English words, each rated by ten real people from -4 (most negative) to +4 (most positive).

The ratings are the VADER lexicon (C. J. Hutto and E. Gilbert, ICWSM 2014; MIT licence), read from
the `vaderSentiment` package. Some of the words are offensive, so look before you display any.
"""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

PANEL = 5
STEM_LETTERS = 4
DRAWS = 3


@dataclass(frozen=True)
class Words:
    """Five of each word's ten ratings make its label. The other five are left to be measured."""

    word: np.ndarray
    y: np.ndarray  # 1 if the panel's ratings add up to more than zero
    panel: np.ndarray  # (words, 5): the ratings that made the label
    raters: np.ndarray  # (words, 5): the other ratings. A column is not one person throughout.
    row: np.ndarray  # positions in `rated_words()`, by which a recording is indexed

    def __len__(self) -> int:
        return len(self.word)

    def __getitem__(self, chosen: slice | np.ndarray) -> "Words":
        return Words(*(column[chosen] for column in vars(self).values()))

    @property
    def stem(self) -> np.ndarray:
        """The first four letters, which "cheer", "cheerful" and "cheerless" share."""
        return self.word.astype(f"U{STEM_LETTERS}")

    def team_errors(self, size: int) -> np.ndarray:
        """For each word, 1 if `size` raters' summed ratings have the wrong sign, and else 0.

        A sum of zero scores one half, as a tossed coin would on average.
        """
        if not 1 <= size <= self.raters.shape[1]:
            raise ValueError(f"A team has 1 to {self.raters.shape[1]} raters, not {size}.")
        vote = np.sign(self.raters[:, :size].sum(axis=1))
        return (1 - vote * (2 * self.y - 1)) / 2


@cache
def rated_words() -> Words:
    """Every plain word of four letters or more on which the panel is not tied, alphabetically."""
    lexicon = (files("vaderSentiment") / "vader_lexicon.txt").read_text(encoding="utf-8")
    rows = (line.split("\t") for line in lexicon.splitlines())
    rated = {word: json.loads(ratings) for word, _, _, ratings in rows if _is_plain(word)}
    word = np.array(sorted(rated))
    raters, panel = np.hsplit(np.array([rated[each] for each in word]), [-PANEL])
    total = panel.sum(axis=1)
    decided = total != 0
    y = (total[decided] > 0).astype(int)
    return Words(word[decided], y, panel[decided], raters[decided], np.arange(len(y)))


def split_by_stem() -> tuple[Words, Words, Words]:
    """The train, dev and test sets of the recordings, each shuffled. No stem is in two of them."""
    words = rated_words()
    _, stem = np.unique(words.stem, return_inverse=True)
    # Stems are dealt out like cards, from most negative to most positive, to balance the sets.
    ranks = np.bincount(stem, 2 * words.y - 1).argsort(kind="stable").argsort()
    part = np.array([0, 2, 0, 0, 1, 0, 2, 0])[ranks % 8][stem]
    # RandomState promises the same numbers in every version of numpy, as the recordings need.
    random = np.random.RandomState(0)
    train, dev, test = (words[random.permutation(np.flatnonzero(part == i))] for i in range(3))
    return train, dev, test


def draw(train: Words, count: int, number: int) -> Words:
    """Sample `number` (0, 1 or 2) of `count` training words. Small samples share no word."""
    return train[np.roll(np.arange(len(train)), -number * (len(train) // DRAWS))[:count]]


def _is_plain(word: str) -> bool:
    return len(word) >= STEM_LETTERS and word.isascii() and word.isalpha() and word.islower()
