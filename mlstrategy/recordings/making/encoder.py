"""A frozen encoder's view of each word, and what a linear model can read from each layer."""

import time
from collections.abc import Iterator

import numpy as np
import torch
from sklearn.preprocessing import scale
from transformers import AutoModel

from mlstrategy.estimators import make_logistic_regression
from mlstrategy.recordings import Recording
from mlstrategy.recordings.making import SEED, Sample
from mlstrategy.recordings.making.models import ENCODER, Model, credits, embed
from mlstrategy.words import rated_words, split_by_stem

STEP = 0.5  # features are rounded to half a standard deviation, to keep the file small
PENALTIES = (1e4, 1e3, 100, 10, 1)


def probe(features: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Which test words logistic regression gets wrong, with its penalty chosen on dev."""
    train, dev, test = (words.row for words in split_by_stem())
    x = scale(features.astype(float))
    fits = [
        make_logistic_regression(alpha, max_iter=500).fit(x[train], y[train]) for alpha in PENALTIES
    ]
    best = max(fits, key=lambda fit: fit.score(x[dev], y[dev]))
    return best.predict(x[test]) != y[test]


def rounded(features: np.ndarray) -> np.ndarray:
    return np.round(scale(features.astype(float)) / STEP).astype(np.int8)


def record() -> Recording:
    words, model = rated_words(), Model(ENCODER)
    start = time.process_time()
    trained = model.run(embed, words.word)
    seconds = round((time.process_time() - start) / len(words), 5)
    torch.manual_seed(SEED)
    model.network = AutoModel.from_config(model.network.config)
    untrained = model.run(embed, words.word)
    tasks = {"sign": words.y, "ending": np.strings.endswith(words.word, "s")}
    arrays = {"features": rounded(trained[:, -1])}
    for weights, layers in {"pretrained": trained, "random": untrained}.items():
        for task, y in tasks.items():
            arrays[f"{weights}_{task}"] = np.array([probe(x, y) for x in layers.swapaxes(0, 1)])
    about = {"step": STEP, "penalties": PENALTIES, "cpu_seconds_per_word": seconds}
    return Recording({"models": credits(ENCODER), **about}, arrays)


def recheck(recording: Recording) -> Iterator[Sample]:
    words = rated_words()
    layers = Model(ENCODER).run(embed, words.word)
    yield Sample("features", rounded(layers[:, -1]), recording["features"], needed=0.9)
    yield Sample("layer 3", probe(layers[:, 3], words.y), recording["pretrained_sign"][3])
