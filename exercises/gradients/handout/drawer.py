"""Simulated networks that will not learn, on which the lab's decision is rehearsed and marked."""

import numpy as np
from labcheck import Case, deal

from mlstrategy.network import Network

LAM = 0.5


def drawer_cost(p: dict[str, np.ndarray], x: np.ndarray, y: np.ndarray) -> float:
    """The cost of three tanh layers and a sigmoid output, with L2."""
    a = x
    for k in (1, 2, 3):
        a = np.tanh(a @ p[f"W{k}"] + p[f"b{k}"])
    z = (a @ p["W4"] + p["b4"])[:, 0]
    squares = sum(np.vdot(p[f"W{k}"], p[f"W{k}"]) for k in (1, 2, 3, 4))
    return (np.sum(np.logaddexp(0, z) - y * z) + LAM / 2 * squares) / len(y)


def network(rng, best, spoil=None):
    x, y = rng.normal(size=(40, 3)), rng.integers(0, 2, 40)
    net = Network([3, 3, 3, 3, 1], activation="tanh", dtype=float)
    net.weights = [1.3 * np.linalg.qr(rng.normal(size=(3, 3)))[0][:, :n] for n in (3, 3, 3, 1)]
    net.biases = [rng.normal(0, 0.05, n) for n in (3, 3, 3, 1)]
    if spoil == "one input":
        x[:, rng.integers(3)] *= rng.choice([0.002, 200])
    elif spoil == "offset":
        x += rng.uniform(20, 150)
    elif spoil == "one layer":
        net.weights[rng.integers(3)] *= rng.choice([0.02, 30])
    elif spoil == "every layer":
        factor = rng.choice([0.25, 10])
        net.weights = [factor * W for W in net.weights]
    names = [f"{kind}{k}" for k in (1, 2, 3, 4) for kind in "Wb"]
    p = dict(zip(names, net.parameters, strict=True))
    claimed = dict(zip(names, net.gradients(x, y, LAM / len(y)), strict=True))
    if spoil == "a bias":
        claimed[f"b{rng.integers(1, 4)}"] *= 0.97
    elif spoil == "the penalty":
        name = f"W{rng.integers(1, 5)}"
        claimed[name] -= LAM / len(y) * p[name]
    elif spoil == "precision":
        p = {name: value.astype(np.float32) for name, value in p.items()}
    return (p, x, y, claimed), best


def cases(seed: int) -> list[Case]:
    kinds = {
        "one input is unlike the others": ("inputs", "one input"),
        "the inputs are raw readings": ("inputs", "offset"),
        "one layer is unlike the others": ("weights", "one layer"),
        "all the layers were drawn at the same odd scale": ("weights", "every layer"),
        "a small array's gradient is slightly off": ("backward", "a bias"),
        "the penalty is left out of one gradient": ("backward", "the penalty"),
        "the network is sound": ("nothing",),
        "the parameters are stored as float32": ("nothing", "precision"),
    }
    return deal(seed, network, kinds, each=4)
