"""Simulated trials of an upgrade, on which the lab's decision is rehearsed and marked."""

import numpy as np
from labcheck import Case, deal

PIXELS = 16


def trial(rng, bursts, length, leaked):
    """The upgrade mends the mistakes of some bursts, and makes new ones in others.

    It has learned `leaked` further bursts by heart, on half of which the old detector errs.
    """
    best = str(rng.choice(["buy", "keep", "unproven"]))
    few, many = rng.integers(1, 3), rng.integers(16, 20)
    close = rng.permutation([6, 10]) + rng.integers(2)
    mended, broken = {"buy": (many, few), "keep": (few, many), "unproven": close}[best]
    shared = rng.integers(bursts // 5, bursts // 4)
    rest = bursts - mended - broken - shared
    counts = [mended, broken, shared, rest, leaked // 2, leaked - leaked // 2]
    old_wrong = np.repeat([True, False, True, False, True, False], counts)
    new_wrong = np.repeat([False, True, True, False, False, False], counts)
    scenes = rng.normal(size=(bursts + 120, PIXELS))
    burst = rng.permutation(np.repeat(np.arange(bursts + leaked), length))
    train_x = rng.permutation(scenes[bursts:])
    exposure = rng.normal(size=(len(burst), 1))
    dev_x = scenes[burst] + exposure + rng.normal(0, 0.05, (len(burst), PIXELS))
    ids = rng.permutation(bursts + leaked)[burst]
    return (old_wrong[burst], new_wrong[burst], ids, train_x, dev_x), best


def cases(seed: int) -> list[Case]:
    kinds = {
        "the two detectors share most of their mistakes": (300, 1, 0),
        "the bursts are long": (40, 10, 0),
        "some dev frames have twins in the training set": (80, 2, 50),
        "the bursts are long, and some have twins in the training set": (40, 8, 24),
    }
    return deal(seed, trial, kinds, each=8)
