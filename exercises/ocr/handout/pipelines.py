"""Simulated pipelines, on which the lab's decision is rehearsed and marked."""

import numpy as np
from labcheck import Case, deal

STAGES, PICTURES = ["find", "group", "read"], 100


def pipeline(rng, alone, curable, hopeless=0, rough=0):
    """`alone[k]` pictures defeat stage k and no other, and a month cures a share `curable[k]`.

    The `hopeless` pictures defeat the last two stages. On `rough` ones the first stage is not
    exact, but near enough for the second.
    """
    alone = np.array(alone) + rng.integers(2, size=3)
    if not (hopeless or rough):
        order = rng.permutation(3)
        alone, curable = alone[order], np.array(curable)[order]
    counts = [*alone, hopeless, rough]
    faults = ["find", "group", "read", "group read", "rough", ""]
    faults = rng.permutation(np.repeat(faults, [*counts, PICTURES - sum(counts)]))
    values = [[f"{word} {i}" for i in range(PICTURES)] for word in ("picture", *STAGES)]
    tables = {stage: {"nonsense": "nonsense"} for stage in STAGES}
    for k, stage in enumerate(STAGES):
        for fault, given, right in zip(faults, values[k], values[k + 1], strict=True):
            tables[stage][given] = "nonsense" if stage in fault else right
    for i in np.flatnonzero(faults == "rough"):
        tables["find"][values[0][i]] = f"roughly {values[1][i]}"
        tables["group"][f"roughly {values[1][i]}"] = values[2][i]
    gains = alone * np.array(curable)
    best = STAGES[gains.argmax()] if gains.max() >= 3 else "none"
    truth = dict(zip(STAGES, values[1:], strict=True))
    return (tables, values[0], truth, dict(zip(STAGES, map(float, curable), strict=True))), best


def cases(seed: int) -> list[Case]:
    even = [0.5, 0.5, 0.5]
    kinds = {
        "one stage makes most of the mistakes": ([20, 6, 4], even),
        "one stage is much harder to improve than the others": ([22, 10, 3], [0.1, 0.8, 0.5]),
        "many pictures defeat two stages": ([14, 3, 4], even, 25),
        "the first stage is often a little off": ([2, 4, 12], even, 0, 30),
        "every stage is hard to improve": ([14, 10, 8], [0.1, 0.1, 0.2]),
        "nearly every failure defeats two stages": ([1, 2, 2], even, 30),
    }
    return deal(seed, pipeline, kinds, each=5)
