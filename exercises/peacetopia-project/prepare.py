"""Writes Near Island's survey beside the notebook. Students get these frames, and no more."""

import numpy as np
from hidden.islands import island, survey


def prepare(folder):
    data = survey(island(far=False), seed=0)
    steps = (data.pop("x") / 8).astype(np.int8)
    np.savez_compressed(folder / "near_island.npz", steps=steps, **data)
