"""Simulated harbours, on which the lab's decision is rehearsed and marked."""

import numpy as np
from labcheck import Case, deal

FRAMES = 2000


def harbour(rng, best, human, bias, variance, mismatch, wrong_labels):
    sizes = np.array([human, bias, variance, mismatch]) * rng.uniform(0.9, 1.1, 4)
    human, train, training_dev, dev = np.cumsum(sizes).round(4).tolist()
    truth = rng.integers(0, 2, FRAMES)
    predicted = truth ^ (rng.permutation(FRAMES) < dev * FRAMES)
    y = truth ^ (rng.permutation(FRAMES) < wrong_labels * FRAMES)
    disputed, agreed = (np.flatnonzero(kind) for kind in (y != predicted, y == predicted))
    rechecked = [*rng.permutation(disputed)[:200], *rng.permutation(agreed)[:200]]
    audit = {int(row): int(truth[row]) for row in sorted(rechecked)}
    errors = {"human": human, "train": train, "training-dev": training_dev}
    return (errors, y, predicted, audit), best


def cases(seed: int) -> list[Case]:
    kinds = {
        "the labels are clean, and people seldom err": ("bigger network", 0.01, 0.1, 0.02, 0.03, 0),
        "people find the task hard": ("regularize", 0.12, 0.01, 0.08, 0.01, 0.01),
        "dev is far worse than training-dev": ("harbour frames", 0.02, 0.03, 0.03, 0.13, 0.02),
        "many labels are wrong, and train is poor": ("bigger network", 0.02, 0.08, 0.01, 0, 0.16),
        "dev is easier than training-dev": ("regularize", 0.14, 0.01, 0.07, -0.13, 0.01),
        "many labels are wrong, and train is good": ("relabel", 0.02, 0.005, 0.005, 0, 0.14),
        "many labels are wrong, and dev is poor": ("harbour frames", 0.02, 0.01, 0.02, 0.17, 0.1),
    }
    return deal(seed, harbour, kinds, each=4)
