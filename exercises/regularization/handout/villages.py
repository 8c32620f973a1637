"""Simulated villages, on which the lab's decision is rehearsed and marked.

A frame holds one of six small shapes, which faces left or right and stands in one of three places.
Each village has its own rule for the label.
"""

import numpy as np
from labcheck import Case, deal


def fit(frames: np.ndarray, y: np.ndarray):
    """A learner that memorizes: `fit(frames, y)(new_frames)` copies the nearest frame's label."""
    known, labels = np.reshape(frames, (len(y), -1)), np.asarray(y)

    def predict(new_frames):
        new = np.reshape(new_frames, (len(new_frames), -1))
        return labels[np.argmax(2 * new @ known.T - (known**2).sum(axis=1), axis=1)]

    return predict


def village(rng, best, by_direction, by_place):
    looks = np.zeros((6, 2, 3, 4, 7))
    shapes = rng.normal(size=(6, 4, 3))
    for place in range(3):
        looks[:, 0, place, :, place + 1 : place + 4] = shapes
        looks[:, 1, place, :, place + 1 : place + 4] = shapes[:, :, ::-1]

    def sample(m):
        shape, facing, place = (rng.permutation(m) % count for count in (6, 2, 3))
        frames = looks[shape, facing, place] + rng.normal(0, 0.1, (m, 4, 7))
        return frames, (shape + 3 * by_direction * facing + by_place * (place == 1)) % 6

    return (sample(24), sample(300)), best


def cases(seed: int) -> list[Case]:
    kinds = {
        "the label depends on the species alone": ("both", False, False),
        "the label depends on the direction of flight": ("shift", True, False),
        "the label depends on the bird's place in the frame": ("mirror", False, True),
        "the label depends on both direction and place": ("neither", True, True),
    }
    return deal(seed, village, kinds, each=6)
