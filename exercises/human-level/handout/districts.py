"""Simulated districts, on which the lab's decision is rehearsed and marked."""

import numpy as np
from labcheck import Case, deal

FRAMES = 2000


def district(rng, best, bayes, bias, variance, slips, passer_by=False):
    """Frames that fool everyone make up the Bayes error. Each warden adds slips of their own."""
    y = rng.integers(0, 2, FRAMES)
    bayes *= rng.uniform(0.8, 1.2)
    misleading = rng.permutation(FRAMES) < bayes * FRAMES
    sheets = []
    for slip in slips:
        wrong = misleading | (rng.random(FRAMES) < slip)
        sheets.append(np.where(rng.random(FRAMES) < 0.05, -1, y ^ wrong))
    if passer_by:
        sheets[-1] = np.where(~misleading & (rng.random(FRAMES) < 0.01), y, -1)
    train_error = bayes + bias * rng.uniform(0.9, 1.1)
    dev_error = train_error + variance * rng.uniform(0.9, 1.1)
    votes = rng.permutation(sheets).T
    return (votes, y, round(train_error, 4), round(dev_error, 4)), best


def cases(seed: int) -> list[Case]:
    careful, mixed, hasty = [0.002] * 5, [0.002, 0.002, 0.01, 0.3, 0.35], [0.09] * 5
    kinds = {
        "the wardens differ widely in skill": ("bigger network", 0.02, 0.1, 0.05, mixed),
        "every warden is hasty": ("bigger network", 0.01, 0.09, 0.004, hasty),
        "the task is hard for people too": ("more frames", 0.11, 0.01, 0.05, careful),
        "a warden answered only a few frames": ("more frames", 0.11, 0.01, 0.05, careful, True),
        "train and dev are close together": ("stop", 0.1, 0.002, 0.004, careful),
        "the gaps are small, and a warden answered few": ("stop", 0.1, 0, 0.004, careful, True),
    }
    return deal(seed, district, kinds, each=5)
