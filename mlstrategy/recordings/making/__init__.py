"""The code that makes the recordings. It needs PyTorch and transformers: see `make recordings`.

Each recipe is a module with `record()`, which returns the recording, and `recheck(recording)`,
which computes a sample of it again.
"""

from typing import NamedTuple

import numpy as np

RECIPES = ("encoder", "fine_tuned", "prompted", "answers", "judge", "contaminated")
SEED = 0


class Sample(NamedTuple):
    """Part of a recording beside the same part made afresh. Processors round differently."""

    what: str
    fresh: np.ndarray
    recorded: np.ndarray
    tolerance: float = 0  # between two numbers that count as the same
    needed: float = 0.95  # the share that must be the same

    @property
    def agreement(self) -> float:
        if self.tolerance == 0:
            return float(np.mean(self.fresh == self.recorded))
        return float(np.isclose(self.fresh, self.recorded, rtol=0, atol=self.tolerance).mean())
