# %% [markdown]
# # Lab: the network that nobody checked
#
# An engineer has left the bird office, and you have inherited a network with a hand-written
# backward pass. It runs without an error, and it learns very little. The note on top says
# "nearly works".
#
# Several things are wrong with it. You will scale its inputs, give it better starting weights,
# build a gradient checker, and hunt down three bugs. Then you will diagnose other networks. Allow
# 60 to 90 minutes. The lab follows chapters 13 and 14. Examples are rows, and a layer computes
# `a @ W + b`.

# %%
from collections.abc import Callable

import numpy as np
from labcheck import array, call, check, decide, example, expect, partial, parts, require
from drawer import cases, drawer_cost

Arrays = dict[str, np.ndarray]

# %% [markdown]
# ## 1. A scaler for a worn camera
#
# The camera reports raw readings of about 150. Some readings are lost on the way, and arrive as
# NaN. One pixel is stuck at a single value, and another has never reported at all. Any of these
# would turn the textbook formula $(x - \mu)/\sigma$ into NaN, and then every weight with it.


# %% answer="standardize"
def standardize(train: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Both arrays, with each column scaled by the mean and std (ddof=0) that it has in `train`.

    NaN is left out of those statistics, and becomes 0 in the result. A column that is all NaN in
    `train`, or whose std there is below 1e-9, tells us nothing, and becomes 0 in both arrays.
    """
    ### BEGIN SOLUTION
    known = np.ma.masked_invalid(train)
    mean, std = known.mean(axis=0).filled(0), known.std(axis=0).filled(0)
    std = np.where(std < 1e-9, np.inf, std)
    return np.nan_to_num((train - mean) / std), np.nan_to_num((other - mean) / std)
    ### END SOLUTION


# %% check="standardize" points=2 chapter=13 section="Use the training set's statistics"
@check
def _():
    train, other = np.array([[1.0, 10], [5, 30]]), np.array([[7.0, 20], [11, 0]])
    scaled = [[-1, -1], [1, 1]]
    slips = {
        "`other` was scaled by its own statistics. Use those of `train`.": [[-1, 1], [1, -1]],
        "Divide by the standard deviation, not the variance.": [[1, 0], [2, -0.2]],
    }
    got = parts(call(standardize, train, other), 2)
    example(got[1], [[2, 0], [4, -2]], slips)
    example(got[0], scaled)
    got = call(standardize, np.array([[1.0], [np.nan], [5.0]]), np.array([[np.nan]]))
    expect(got, ([[-1], [0], [1]], [[0]]), when="some readings are NaN")
    ### BEGIN HIDDEN TESTS
    train, other = np.random.default_rng(71).normal([9, -4, 0, 0], [3, 1e-4, 1, 1], (2, 7, 4))
    train[2, 0] = other[1, 1] = np.nan
    train[:, 2], train[:, 3] = 0.1, np.nan
    got = [array(x, 7, 4) for x in parts(call(standardize, train, other), 2)]
    for x, result in zip((train, other), got, strict=True):
        require(not result[:, 2:].round(9).any(), "A stuck or silent column is 0 in both arrays.")
        want = np.nan_to_num((x - np.nanmean(train, 0))[:, :2] / np.nanstd(train, 0)[:2])
        expect(result[:, :2], want, when="a column has a small spread, or a NaN", tolerance=1e-3)
    ### END HIDDEN TESTS


# %% [markdown]
# ## 2. Measure, then rescale
#
# He's and Xavier's rules are right on average, each for its own activation. The inherited network
# mixes activations. A more direct way is to push real data through, and rescale each layer in turn
# until its signal has the size that you want. Rescaling one layer changes what the next receives.


# %% answer="calibrate"
def calibrate(
    weights: list[np.ndarray], activations: list[Callable[[np.ndarray], np.ndarray]], x: np.ndarray
) -> list[np.ndarray]:
    """Each matrix times a positive number, so that every layer's z has a root mean square of 1.

    Layer l computes z = a @ weights[l], with no bias, and hands `activations[l](z)` to the next.
    The first receives x. The mean is over all the entries of z.
    """
    ### BEGIN SOLUTION
    scaled, a = [], x
    for W, activation in zip(weights, activations, strict=True):
        size = np.sqrt(np.mean((a @ W) ** 2))
        scaled.append(W / size)
        a = activation(a @ scaled[-1])
    return scaled
    ### END SOLUTION


# %% check="calibrate" points=3 chapter=13 section="Vanishing and exploding gradients"
@check
def _():
    weights, x = [np.array([[2.0]]), np.array([[3.0]])], np.array([[1.0], [7.0]])
    first, second = parts(call(calibrate, weights, [lambda z: 4 * z, lambda z: z], x), 2)
    slips = {
        "Use the root mean square of z, not its standard deviation.": [[1 / 3]],
        "Divide by the root of the mean square.": [[0.02]],
        "Measure z before the activation, not after it.": [[0.05]],
    }
    example(first, [[0.2]], slips)
    slips = {
        "The next layer must receive the signal of the rescaled layer.": [[0.025]],
        "The activation was not applied between the layers.": [[1.0]],
    }
    example(second, [[0.25]], slips)
    ### BEGIN HIDDEN TESTS
    rng = np.random.default_rng(73)
    weights = [rng.normal(0, s, shape) for s, shape in [(9, (4, 6)), (0.01, (6, 6)), (1, (6, 2))]]
    activations, a = [lambda z: np.tanh(z), lambda z: z.clip(0), lambda z: z], rng.random((20, 4))
    got = parts(call(calibrate, weights, activations, a), 3)
    for W, result, activation in zip(weights, got, activations, strict=True):
        want = W * np.sqrt(len(a) * W.shape[1]) / np.linalg.norm(a @ W)
        expect(result, want, when="there are three layers, of several units each")
        a = activation(a @ want)
    ### END HIDDEN TESTS


# %% [markdown]
# ## 3. A gradient that needs no calculus
#
# Nudge one parameter each way, and see how the cost moves:
#
# $$\frac{\partial J}{\partial \theta} \approx \frac{J(\theta + h) - J(\theta - h)}{2h}.$$
#
# Rounding can swallow a nudge in two ways. The inherited weights are stored as `float32`, which
# keeps about seven digits, so work on `float64` copies. And a nudge that suits a weight of 1 is
# lost on a weight of a billion, so let it grow with the entry that it moves.


# %% answer="numerical_gradients"
def numerical_gradients(
    cost: Callable[[Arrays], float], parameters: Arrays, epsilon: float = 1e-6
) -> Arrays:
    """The two-sided estimate for every entry, with the keys and shapes of `parameters`.

    An entry's nudge h is `epsilon` times its absolute value, but never less than `epsilon`.
    `cost` takes a dictionary like `parameters`. The arrays may have any shape and numeric type.
    """
    ### BEGIN SOLUTION
    point = {name: value.astype(float) for name, value in parameters.items()}
    gradients = {name: np.zeros(value.shape) for name, value in point.items()}
    for name, value in point.items():
        for at in np.ndindex(value.shape):
            centre = value[at]
            nudge = epsilon * max(1, abs(centre))
            value[at] = centre + nudge
            above = cost(point)
            value[at] = centre - nudge
            below = cost(point)
            value[at] = centre
            gradients[name][at] = (above - below) / (2 * nudge)
    return gradients
    ### END SOLUTION


# %% check="numerical_gradients" points=3 chapter=14 section="Finite-difference gradients"
@check
def _():
    # A large epsilon tells the methods apart. Two-sided differences are exact for a square.
    got = call(numerical_gradients, lambda p: sum(p["w"]) ** 2, {"w": np.array([1.0, 2.0])}, 0.5)
    slips = {
        "This is a one-sided difference. Nudge both ways.": {"w": [6.5, 7]},
        "The two points are 2h apart.": {"w": [12, 12]},
        "Put each entry back before you nudge the next.": {"w": [6, 5]},
    }
    example(got, {"w": [6, 6]}, slips)
    # For a cube, the estimate is too large by h squared.
    got = call(numerical_gradients, lambda p: sum(p["w"] ** 3), {"w": np.array([0.5, 4.0])}, 0.1)
    slips = {
        "A large entry needs a larger nudge.": {"w": [0.76, 48.01]},
        "A nudge is never less than epsilon.": {"w": [0.7525, 48.16]},
    }
    example(got, {"w": [0.76, 48.16]}, slips)
    ### BEGIN HIDDEN TESTS
    W, b = np.array([[1.0, -2, 3], [0, 5, 4]]).T, np.array([2.0, -1])
    want = {"W": np.cos(W) * b, "b": np.sin(W).sum(axis=0)}
    for kind, when in [
        (float, "there are several arrays, and one is a matrix"),
        (np.float32, "the arrays are float32"),
        (int, "the arrays hold integers"),
    ]:
        point = {"W": W.astype(kind, order="C"), "b": b.astype(kind)}
        got = call(numerical_gradients, lambda p: np.sum(np.sin(p["W"]) * p["b"]), point)
        expect(got, want, when=when)
    got = call(numerical_gradients, lambda p: p["w"][0] ** 3, {"w": np.array([-3.0])}, 0.2)
    expect(got, {"w": [27.36]}, when="an entry is large and negative")
    ### END HIDDEN TESTS


# %% [markdown]
# ## 4. Which array is wrong?
#
# One distance for the whole network says that there is a bug, and not where. A small array's bug
# can also drown among a large array's correct entries. So compare each array by itself:
#
# $$\frac{\lVert g - \tilde g\rVert}{\lVert g\rVert + \lVert \tilde g\rVert},$$
#
# where $\lVert\cdot\rVert$ is the root of the sum of all the squared entries. About $10^{-7}$ or
# less is good, and $10^{-3}$ is a bug. A checker must never pass a broken gradient by accident.


# %% answer="distances"
def distances(claimed: Arrays, numerical: Arrays) -> dict[str, float]:
    """The relative distance for each key of `numerical`.

    It is 0 if both arrays are all zero. It is 1, the worst possible, if the claimed gradient is
    missing, has another shape, or holds NaN or infinity.
    """
    ### BEGIN SOLUTION
    result = {}
    for name, want in numerical.items():
        got = claimed.get(name)
        if got is None or got.shape != want.shape or not np.isfinite(got).all():
            result[name] = 1.0
        else:
            size = np.linalg.norm(got) + np.linalg.norm(want)
            result[name] = np.linalg.norm(got - want) / size if size else 0.0
    return result
    ### END SOLUTION


# %% check="distances" points=2 chapter=14 section="Finding the faulty layer"
@check
def _():
    got = call(distances, {"b": np.array([3.0, 4.0])}, {"b": np.array([3.0, -4.0])})
    slips = {
        "This is the absolute distance. Divide by the sizes of the gradients.": {"b": 8},
        "Add the two norms, rather than taking the norm of the sum.": {"b": 8 / 6},
        "Divide by the sum of both norms.": {"b": 1.6},
    }
    example(got, {"b": 0.8}, slips)
    ### BEGIN HIDDEN TESTS
    ones, eye = np.ones(3), np.eye(2)
    for claimed, numerical, want, when in [
        (eye, eye * [1, -1], 0.5**0.5, "the gradient is a matrix"),
        (
            3e-12 * ones,
            1e-12 * ones,
            0.5,
            "the gradients are tiny",
        ),
        (0 * ones, 0 * ones, 0, "both gradients are all zero"),
        (ones[None], ones, 1, "the shapes differ, but would broadcast"),
        (ones * [1, np.nan, 1], ones, 1, "a gradient holds a NaN"),
        (ones * [1, 1, np.inf], ones, 1, "a gradient holds an infinity"),
    ]:
        got = call(distances, {"a": claimed, "b": ones}, {"a": numerical, "b": ones})
        expect(got, {"a": want, "b": 0}, when=when)
    got = call(distances, {}, {"a": ones}, when="a gradient is missing")
    expect(got, {"a": 1}, when="a gradient is missing")
    ### END HIDDEN TESTS


# %% [markdown]
# ## 5. The bug hunt
#
# Here is the inheritance: a tanh layer, a leaky ReLU layer and a sigmoid output, with L2. The
# forward pass and the cost are right. The backward pass has three bugs.


# %%
def forward(p, x):
    a1 = np.tanh(x @ p["W1"] + p["b1"])
    z2 = a1 @ p["W2"] + p["b2"]
    a2 = np.where(z2 > 0, z2, 0.2 * z2)
    return a1, a2, a2 @ p["W3"] + p["b3"]


def network_cost(p, x, y, lam):
    z3 = forward(p, x)[-1][:, 0]
    squares = sum(np.sum(p[name] ** 2) for name in ("W1", "W2", "W3"))
    return np.mean(np.logaddexp(0, z3) - y * z3) + lam / (2 * len(y)) * squares


def inherited_backward(p, x, y, lam):
    m = len(y)
    a1, a2, z3 = forward(p, x)
    dz3 = ((1 + np.tanh(z3 / 2)) / 2 - y[:, None]) / m  # (1 + tanh(z / 2)) / 2 is the sigmoid
    dz2 = dz3 @ p["W3"].T * np.where(a2 > 0, 1, 0.2)
    dz1 = dz2 @ p["W2"] * (1 - np.tanh(a1) ** 2)
    return {
        "W3": a2.T @ dz3 + lam / m * p["W3"],
        "b3": dz3.sum(axis=0),
        "W2": a1.T @ dz2 + lam / m * p["W2"],
        "b2": dz2.mean(axis=0),
        "W1": x.T @ dz1 + lam / m * p["W1"],
        "b1": dz1.sum(axis=0),
    }


def small_problem(seed, sizes=(3, 4, 4, 1), m=6):
    """Random parameters, x and y: small enough to check every entry."""
    rng = np.random.default_rng(seed)
    p = {f"W{k}": rng.normal(size=sizes[k - 1 : k + 1]) for k in (1, 2, 3)}
    p |= {f"b{k}": rng.normal(size=sizes[k]) for k in (1, 2, 3)}
    return p, rng.normal(size=(m, sizes[0])), np.arange(m) % 2


# %% [markdown]
# Point your checker at it. Gradients flow from the output to the input, so a bug spoils the layers
# below it and none above: start from the highest array that is wrong. Two bugs can hide behind the
# same symptom, so check again after each repair. The next cell needs your answers to tasks 3 and 4.

# %% tags=["show-only"]
toy, toy_x, toy_y = small_problem(0)
measured = numerical_gradients(lambda p: network_cost(p, toy_x, toy_y, 0.7), toy)
for name, distance in distances(inherited_backward(toy, toy_x, toy_y, 0.7), measured).items():
    print(f"{name}: {distance:.0e}")


# %% answer="backward"
def backward(p: Arrays, x: np.ndarray, y: np.ndarray, lam: float) -> Arrays:
    """The gradient of `network_cost` by each of the six arrays, for layers of any width.

    Start from a copy of the inherited code. Use calculus: nudging is far too slow for training.
    """
    ### BEGIN SOLUTION
    a1, a2, z3 = forward(p, x)
    dz3 = ((1 + np.tanh(z3 / 2)) / 2 - y[:, None]) / len(y)
    dz2 = dz3 @ p["W3"].T * np.where(a2 > 0, 1, 0.2)
    dz1 = dz2 @ p["W2"].T * (1 - a1**2)
    gradients = {}
    for k, a, dz in [(1, x, dz1), (2, a1, dz2), (3, a2, dz3)]:
        gradients[f"W{k}"] = a.T @ dz + lam / len(y) * p[f"W{k}"]
        gradients[f"b{k}"] = dz.sum(axis=0)
    return gradients
    ### END SOLUTION


# %% check="backward" points=3 chapter=14 section="Finding the faulty layer"
@check
def _():
    def checked(p, x, y, lam):
        got = call(backward, p, x, y, lam, when="the layers may differ in width")
        require(isinstance(got, dict) and set(got) == set(p), "Return all six gradients by name.")
        # Each gradient must predict the slope of the cost along a random direction.
        rng = np.random.default_rng(0)
        for name in ("W3", "b3", "W2", "b2", "W1", "b1"):
            step = 1e-6 * rng.normal(size=p[name].shape)
            up, down = (network_cost(p | {name: p[name] + s}, x, y, lam) for s in (step, -step))
            rise = 2 * np.vdot(array(got[name], *step.shape), step)
            close = abs(rise - (up - down)) < 1e-4 * abs(up - down) + 1e-13
            require(close, f"Going down from the output, the first wrong gradient is {name}'s.")

    checked(*small_problem(1), lam=0.7)
    ### BEGIN HIDDEN TESTS
    checked(*small_problem(76, (5, 3, 7, 1), m=11), lam=2.5)
    checked(*small_problem(77, (2, 6, 2, 1), m=1), lam=0.0)
    # A huge penalty leaves b1's gradient alone, but drowns a numerical estimate in rounding.
    p, x, y = small_problem(78)
    plain, penalized = (call(backward, p, x, y, lam)["b1"] for lam in (0.0, 1e9))
    expect(penalized, plain, when="lam is huge, which calculus copes with and nudging does not")
    ### END HIDDEN TESTS


# %% [markdown]
# ## 6. Decision: what is wrong with this one?
#
# The engineer's drawer holds many more networks, each with three tanh layers, and each marked
# "nearly works". Before you train one, say what needs repair.
#
# | Choice | Fault |
# |---|---|
# | `"inputs"` | the inputs are far from standardized |
# | `"weights"` | the starting weights make the signal vanish or saturate, in some layer |
# | `"backward"` | the backward pass does not compute the gradient of the cost |
# | `"nothing"` | none of these: go ahead and train |
#
# A network has at most one fault, and the faults of scale are gross: a factor of four or more. One
# fault can look like another, so think about the order of your tests. `drawer_cost(p, x, y)` is the
# cost, and is right.


# %% answer="decision"
def triage(p: Arrays, x: np.ndarray, y: np.ndarray, claimed: Arrays) -> str:
    """One of the four choices in the table.

    `p` holds the starting "W1" to "W4", and "b1" to "b4", which are small. `claimed` is what the
    network's backward pass gives for these parameters and examples.
    """

    ### BEGIN SOLUTION
    def is_off(ratio):
        return np.any((ratio < 1 / 3) | (ratio > 3))

    if is_off(x.std(axis=0)) or np.any(abs(x.mean(axis=0)) > 3):
        return "inputs"
    weights = [p["W1"], p["W2"], p["W3"]]
    wanted = calibrate(weights, [np.tanh] * 3, x)
    if is_off(np.linalg.norm(weights, axis=(1, 2)) / np.linalg.norm(wanted, axis=(1, 2))):
        return "weights"
    numerical = numerical_gradients(lambda q: drawer_cost(q, x, y), p)
    return "backward" if max(distances(claimed, numerical).values()) > 1e-3 else "nothing"
    ### END SOLUTION


# %% check="decision" points=5 chapter=14 section="Backpropagation with bugs"
def _():
    seed = 0
    ### BEGIN HIDDEN TESTS
    seed = 936_456_013_672_376
    ### END HIDDEN TESTS
    return decide(triage, cases(seed), points=5, enough=0.95)


partial(_)

# %% [markdown]
# ## One repair at a time
#
# The network is trained four times on the worn camera's readings, by the same gradient descent.
# Each run adds one of your repairs to the one before.

# %% tags=["show-only"]
import matplotlib.pyplot as plt

from mlstrategy.city import CAMERAS

dice = np.random.default_rng(0)
frames = CAMERAS.sample(9000, dice)
raw = np.where(dice.random(frames.x.shape) < 0.01, np.nan, 150 + 100 * frames.x.astype(float))
raw[:, 0], raw[:, 1] = 255, np.nan
train_y, dev_y = frames.y[:8000], frames.y[8000:]
unscaled, scaled = np.split(np.nan_to_num(raw), [8000]), standardize(raw[:8000], raw[8000:])

widths = [(256, 32), (32, 32), (32, 1)]
timid = [dice.normal(0, 0.003, shape) for shape in widths]
curves = [np.tanh, lambda z: np.maximum(z, 0.2 * z), lambda z: z]
lively = calibrate(timid, curves, scaled[0])

plt.style.use("seaborn-v0_8-colorblind")
fig, ax = plt.subplots(layout="constrained")
for label, (train_x, dev_x), start, gradient_of in [
    ("as inherited", unscaled, timid, inherited_backward),
    ("inputs scaled", scaled, timid, inherited_backward),
    ("and weights initialized", scaled, lively, inherited_backward),
    ("and backward pass repaired", scaled, lively, backward),
]:
    net = {f"W{k}": W for k, W in enumerate(start, 1)}
    net |= {f"b{k}": np.zeros(W.shape[1]) for k, W in enumerate(start, 1)}
    dev_errors = []
    for step, rows in enumerate(np.random.default_rng(1).integers(8000, size=(2000, 64))):
        slopes = gradient_of(net, train_x[rows], train_y[rows], 0.2)
        net = {name: net[name] - 0.2 * (1 - step / 2000) * slopes[name] for name in net}
        if step % 100 == 99:
            dev_errors.append(100 * np.mean((forward(net, dev_x)[-1][:, 0] > 0) != dev_y))
    ax.plot(np.arange(100, 2001, 100), dev_errors, label=f"{label}: {dev_errors[-1]:.0f}%")
ax.set(xlabel="Step", ylabel="Dev error (%)", ylim=0)
ax.legend()
plt.show()

# %% [markdown]
# Four questions, which are not marked.
#
# - Scaling the inputs did not help by itself. How large is the signal after three layers of such
#   small weights?
# - With good inputs and starting weights, the buggy network learns something. Would its curve alone
#   have told you that there was a bug?
# - Which of the three bugs would have raised an error, had the hidden layers differed in width?
# - Put the bugs back one at a time, and run your checker with all the parameters divided by 100.
#   Which bug is now almost invisible? What does that say about checking only before training?
