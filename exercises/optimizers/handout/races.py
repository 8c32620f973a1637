"""Simulated races, on which the lab's decision is rehearsed and marked.

No network is trained. A run's cost is a floor, plus a penalty for a poor rate, plus noise.
"""

import math

from labcheck import Case, deal, require

METHODS = ["momentum", "AdamW"]
RUNS = 60


def race(rng, lead, apart, noise):
    """One method's floor is lower by `lead`. Their best rates are `apart` factors of ten apart."""
    first, second = rng.permutation(METHODS).tolist()
    floor, centre = rng.uniform(0.2, 0.6), rng.uniform(-2.2, -1.8)
    floors = {first: floor, second: floor + lead}
    ideal = {first: centre + rng.choice([-apart, apart]), second: centre}
    luck = {method: rng.normal(0, noise, 997).tolist() for method in METHODS}
    made = []

    def run(method, rate, seed):
        made.append(method)
        require(len(made) <= RUNS, f"The office can afford only {RUNS} runs for a race.")
        require(method in METHODS and rate > 0, "A run needs one of the methods, and a rate.")
        off = math.log10(rate) - ideal[method]
        if off > 1.3:
            return math.nan
        penalty = min(0.6, 0.25 * max(0, abs(off) - 0.45))
        return floors[method] + penalty + luck[method][int(seed) % 997]

    return (run,), first if lead else "tie"


def cases(seed: int) -> list[Case]:
    kinds = {
        "the two methods like very different rates": (0.09, 1.5, 0.005),
        "the two methods like very different rates, and end alike": (0, 1.5, 0.005),
        "runs vary a lot from seed to seed": (0.1, 0.2, 0.04),
        "runs vary a lot from seed to seed, and end alike": (0, 0.2, 0.04),
    }
    return deal(seed, race, kinds, each=8)
