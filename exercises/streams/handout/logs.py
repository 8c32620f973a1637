"""Simulated logs of a stream, on which the lab's decision is rehearsed and marked."""

import numpy as np
from labcheck import Case, deal

FRAMES, FEATURES, CAMERAS = 600, 10, 4


def log(rng, best, clarity, staying, delays, strange=slice(0)):
    """A subject stays for another frame with the chance `staying`.

    In the `strange` frames, birds do not look as the frozen model expects.
    """
    moves = rng.random((FRAMES // CAMERAS, CAMERAS)) > staying
    y, camera = (moves.cumsum(axis=0) % 2).ravel(), np.arange(FRAMES) % CAMERAS
    usual, other = np.linalg.qr(rng.normal(size=(FEATURES, 2)))[0].T
    look = np.tile(usual, (FRAMES, 1))
    look[strange] = other
    x = clarity * (2 * y[:, None] - 1) * look + rng.normal(size=(FRAMES, FEATURES))
    return (x, y, camera, 2 * usual, int(rng.integers(*delays))), best


def cases(seed: int) -> list[Case]:
    quick, late, since = (0, 4), (40, 80), slice(150, None)
    kinds = {
        "nothing changes": ("frozen", 0.8, 0.5, quick),
        "birds perch, and labels are late": ("frozen", 0.8, 0.9, late),
        "birds perch, and labels are quick": ("same as last", 0.7, 0.95, quick),
        "the world changed": ("online", 1.4, 0.5, quick, since),
        "the world changed, and changed back": ("frozen", 0.8, 0.5, quick, slice(0, 290)),
        "the world changed, and labels are late": ("online", 1.3, 0.97, late, since),
        "the world changed, and birds perch": ("same as last", 0.7, 0.95, quick, since),
    }
    return deal(seed, log, kinds, each=4)
