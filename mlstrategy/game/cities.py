"""The cities of the game. A city's number settles all about it, including what is wrong."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from mlstrategy.city import CAMERAS, CITIZENS, City, Frames

FAULTS = ("small model", "little data", "mismatch", "wrong labels", "leak", "wrong metric")
# A leaking city has few distinct frames already, so "little data" would add nothing to it.
PAIRS = [pair for pair in combinations(FAULTS, 2) if pair != ("little data", "leak")]
HANDS: list[tuple[str, ...]] = [*[()] * 4, *[(fault,) for fault in FAULTS] * 2, *PAIRS]

BURST = 6
PHOTOS_ON_OFFER = 6_000


@dataclass(frozen=True)
class Setting:
    """What the last engineer left behind, and the city in which it has to work."""

    number: int
    faults: tuple[str, ...]
    cameras: City
    citizens: City
    hidden_units: int
    l2: float
    strong_l2: float  # what regularizing would raise it to
    scenes: int  # distinct training examples
    careless: float  # the share of training labels that are flipped at random
    kites: float  # the share of kites that the labellers call birds
    leak: float  # the share of dev frames that have a twin in the training set
    frames_on_offer: int

    @property
    def source(self) -> City:
        """Where the training set came from."""
        return self.citizens if "mismatch" in self.faults else self.cameras

    @property
    def examples(self) -> int:
        return self.scenes * (BURST if self.leak else 1)

    @property
    def miss_cost(self) -> float:
        """How many false alarms a missed bird is worth. The council weighs both classes alike."""
        return (1 - self.cameras.prevalence) / self.cameras.prevalence

    def album(self) -> Frames:
        """The camera frames from which a detector's mistakes are shown."""
        return self.cameras.but(prevalence=0.5).sample(1_000, self.stream("album"))

    def label(self, frames: Frames, rng: np.random.Generator) -> np.ndarray:
        """The labels that this city's simulated labellers give."""
        flipped, fooled = rng.random((2, len(frames)))
        labels = frames.y | ((frames.sprite == "kite") & (fooled < self.kites))
        return labels ^ (flipped < self.careless)

    def stream(self, purpose: str) -> np.random.Generator:
        return np.random.default_rng([self.number, *purpose.encode()])


def setting(number: int) -> Setting:
    rng = np.random.default_rng(number)
    faults = HANDS[number % len(HANDS)]

    def between(low: float, high: float) -> float:
        return round(float(rng.uniform(low, high)), 3)

    def hundreds(low: int, high: int) -> int:
        return 100 * int(rng.integers(low // 100, high // 100 + 1))

    prevalence = 0.5
    if "wrong metric" in faults:
        prevalence = float(rng.choice([0.06, 0.08, 0.1, 0.92]))
    scenes, l2, strong_l2 = hundreds(8_000, 12_000), 0.003, 0.008
    if "little data" in faults or "leak" in faults:
        scenes, l2, strong_l2 = hundreds(300, 700), 0.0, 0.02
    if scenes < 1_000 and prevalence != 0.5:
        scenes, strong_l2 = 3 * scenes, 0.008  # or the rare class would have a few dozen examples
    careless, kites = between(0.002, 0.01), 0.0
    if "wrong labels" in faults:
        if prevalence < 0.9 and rng.random() < 0.6:
            kites = between(0.85, 1.0)
        else:
            careless = between(0.27, 0.35)
    faintest = between(1.0, 1.3) if "mismatch" in faults else between(0.7, 1.0)
    return Setting(
        number,
        faults,
        cameras=CAMERAS.but(prevalence=prevalence, noise=between(0.11, 0.17)),
        citizens=CITIZENS.but(prevalence=prevalence, contrast=(faintest, faintest + 0.6)),
        hidden_units=2 if "small model" in faults else 40,
        l2=l2,
        strong_l2=strong_l2,
        scenes=scenes,
        careless=careless,
        kites=kites,
        leak=between(0.97, 1.0) if "leak" in faults else 0.0,
        frames_on_offer=int(rng.choice([500, 1_000, 2_000, 4_000])),
    )
