"""Simulated tenders, on which the lab's decision is rehearsed and marked."""

import numpy as np
from labcheck import Case, deal

FIRMS = ["Argus", "Kestrel", "Lookout", "Skywatch"]
# A kind of detector: its recall in most districts and in its worst, its false-alarm rate, its kB.
KEEN = 0.97, 0.97, 0.19, 40
CALM = 0.84, 0.84, 0.03, 40
DULL = 0.84, 0.84, 0.24, 40
BLIND_SPOT = 1.0, 0.62, 0.01, 40
GIANT = 0.99, 0.99, 0.01, 120
# The share of street frames that hold a bird, and the cost of a miss.
RARE, DEAR = (0.02, 4), (0.15, 30)


def tender(rng, streets, detectors, has_winner=True):
    """The first of `detectors` deserves the contract, if any does."""
    y = np.tile(np.repeat([1, 0], 100), 3)
    district = np.repeat(rng.permutation(["centre", "harbour", "park"]), 200)
    order, firms = rng.permutation(600), rng.permutation(FIRMS).tolist()
    alarms, kilobytes = {}, {}
    for firm, (usual, worst, false, size) in zip(firms, detectors, strict=True):
        counts = 100 * np.array([usual, false, usual, false, worst, false]) + rng.integers(-1, 2, 6)
        alarm = rng.permuted(np.arange(100) < counts.round()[:, None], axis=1)
        alarms[firm] = alarm.ravel()[order].astype(int)
        kilobytes[firm] = round(size * rng.uniform(0.6, 1.4))
    prevalence, miss_cost = (np.array(streets) * rng.uniform(0.7, 1.3, 2)).round(3).tolist()
    alarms, kilobytes = dict(sorted(alarms.items())), dict(sorted(kilobytes.items()))
    evidence = y[order], district[order], alarms, kilobytes, prevalence, miss_cost
    return evidence, firms[0] if has_winner else None


def cases(seed: int) -> list[Case]:
    kinds = {
        "birds are much rarer on the streets than in the trial": (RARE, [CALM, KEEN, KEEN, DULL]),
        "a miss is very costly": (DEAR, [KEEN, CALM, CALM, DULL]),
        "the districts tell different stories": (RARE, [CALM, BLIND_SPOT, DULL, DULL]),
        "the bids differ widely in size": (DEAR, [KEEN, GIANT, DULL, DULL]),
        "every bid has a fault": (RARE, [GIANT, GIANT, BLIND_SPOT, BLIND_SPOT], False),
    }
    return deal(seed, tender, kinds, each=6)
