"""Twenty ways to ask a language model whether a word is positive, all written before any ran."""

import time
from collections.abc import Iterator

import numpy as np

from mlstrategy.recordings import Recording
from mlstrategy.recordings.making import Sample
from mlstrategy.recordings.making.models import (
    BASE,
    ODDS_TOLERANCE,
    SIZES,
    Model,
    credits,
    log_odds,
)
from mlstrategy.words import Words, rated_words, split_by_stem

SIGN, WORTH, YES = ["negative", "positive"], ["bad", "good"], ["no", "yes"]
PROMPTS = [
    ('Is the word "{}" positive or negative?', SIGN),
    ('Is the word "{}" negative or positive?', SIGN),
    ('Is "{}" positive or negative?', SIGN),
    ('What is the sentiment of the word "{}"?', SIGN),
    ("Sentiment of: {}", SIGN),
    ("Word: {} Sentiment, positive or negative:", SIGN),
    ("Review: {} Is this review positive or negative?", SIGN),
    ("Tweet: {} Is this tweet positive or negative?", SIGN),
    ('Does "{}" have a positive or negative meaning?', SIGN),
    ('Is the connotation of "{}" positive or negative?', SIGN),
    ("Classify as positive or negative: {}", SIGN),
    ("{} Positive or negative?", SIGN),
    ('Would most people call "{}" positive or negative?', SIGN),
    ('You are a linguist. Is "{}" positive or negative?', SIGN),
    ('Is "{}" good or bad?', WORTH),
    ('Is "{}" a bad thing or a good thing?', WORTH),
    ('Does the word "{}" make people feel good or bad?', WORTH),
    ('Is "{}" a positive word?', YES),
    ('Is "{}" something pleasant?', YES),
    ('Is "{}" a negative word?', YES[::-1]),
]


def ask(model: Model, number: int, words: Words) -> np.ndarray:
    template, replies = PROMPTS[number]
    prompts = [template.format(word) for word in words.word]
    return model.run(log_odds, prompts, replies).astype(np.float16)


def record() -> Recording:
    """Every prompt on the dev words; then each model's best prompt on all the words."""
    words, dev = rated_words(), split_by_stem()[1]
    arrays: dict[str, np.ndarray] = {}
    best, seconds = {}, {}
    for size, name in SIZES.items():
        model = Model(name)
        odds = np.array([ask(model, number, dev) for number in range(len(PROMPTS))])
        best[size] = int(((odds > 0) != dev.y).mean(axis=1).argmin())
        start = time.process_time()
        arrays |= {f"{size}_dev": odds, f"{size}_best": ask(model, best[size], words)}
        seconds[size] = round((time.process_time() - start) / len(words), 5)
    about = {"prompts": PROMPTS, "best": best, "cpu_seconds_per_word": seconds}
    return Recording({"models": credits(*SIZES.values()), **about}, arrays)


def recheck(recording: Recording) -> Iterator[Sample]:
    _, dev, test = (words[:64] for words in split_by_stem())
    for size, name in SIZES.items():
        model = Model(name)
        number = len(PROMPTS) - 1 if name == BASE else 0
        recorded = recording[f"{size}_dev"][number, :64]
        yield Sample(f"{size} on dev", ask(model, number, dev), recorded, ODDS_TOLERANCE)
        fresh = ask(model, recording.about["best"][size], test)
        yield Sample(f"{size} on test", fresh, recording[f"{size}_best"][test.row], ODDS_TOLERANCE)
