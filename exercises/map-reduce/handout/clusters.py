"""Simulated clusters, on which the lab's decision is rehearsed and marked."""

import numpy as np
from labcheck import Case, deal


def cluster(rng, best, shares):
    """With all the workers that it owns, `shares` of a step are serial, parallel, talk."""
    owned = int(rng.integers(8, 33))
    serial, parallel, talk = np.array(shares) * rng.uniform(0.97, 1.03, 3) * rng.uniform(2, 50)
    workers = np.repeat(np.unique(np.geomspace(1, owned, 6).round().astype(int)), 3)
    seconds = serial + parallel * owned / workers + talk * workers / owned
    seconds += rng.normal(0, 0.005 * seconds.min(), len(workers))
    order = rng.permutation(len(workers))
    return (workers[order], seconds[order].round(3), owned), best


def cases(seed: int) -> list[Case]:
    kinds = {
        "the speed-up so far is nearly in proportion": ("machines", [0.1, 0.88, 0.02]),
        "only some of the new machines are worth using": ("machines", [0, 0.855, 0.145]),
        "the timings have levelled off": ("town hall", [0.8, 0.15, 0.05]),
        "the timings are still falling, but slowly": ("town hall", [0.65, 0.34, 0.01]),
        "the last workers made the step slower": ("line", [0.1, 0.2, 0.7]),
        "the last workers made little difference": ("line", [0.15, 0.42, 0.43]),
        "no one part of the step dominates": ("nothing", [0.33, 0.5, 0.17]),
    }
    return deal(seed, cluster, kinds, each=4)
