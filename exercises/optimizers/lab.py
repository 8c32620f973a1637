# %% [markdown]
# # Lab: a fair race
#
# The bird office has split into factions. One swears by momentum, one by RMSprop and one by AdamW,
# and each has a plot on which its favourite wins. Each tuned its own favourite for a week, and ran
# the others once.
#
# You will write all three, and the machinery for a race in which every runner gets the same
# tuning. Then you will be the judge. Allow 60 to 90 minutes. The lab follows chapter 15.
#
# The optimizers here keep no hidden memory. Each takes its state as an argument and returns a new
# one, so that a run can be saved, resumed or compared step by step.

# %%
from collections.abc import Callable

import numpy as np
from labcheck import array, call, check, decide, example, expect, partial, parts, require
from races import cases

Arrays = dict[str, np.ndarray]

# %% [markdown]
# ## 1. Momentum that starts at full speed
#
# Momentum steps along an average of recent gradients, $v \leftarrow \beta v + (1 - \beta) g$. Since
# $v$ starts at zero, the early steps are too short: after $t$ gradients, the weights in that
# average add up to only $1 - \beta^t$. Divide by this when you step, and the first step is as long
# as plain descent's.


# %% answer="momentum_step"
def momentum_step(
    w: np.ndarray, g: np.ndarray, v: np.ndarray, t: int, rate: float, beta: float
) -> tuple[np.ndarray, np.ndarray]:
    """(new w, new v) after step number t, which is 1 for the first step.

    Update v, then move w against the corrected average. Return v without the correction.
    """
    ### BEGIN SOLUTION
    average = beta * v + (1 - beta) * g
    return w - rate * average / (1 - beta**t), average
    ### END SOLUTION


# %% check="momentum_step" points=2 chapter=15 section="Momentum, RMSprop and Adam"
@check
def _():
    got = call(momentum_step, np.array([1.0]), np.array([8.0]), np.array([1.0]), 2, 0.1, 0.8)
    slips = {
        "The average was not corrected for having started at zero.": ([0.76], [2.4]),
        "Return v without the correction, or it is corrected again next time.": ([1 / 3], [20 / 3]),
        "The new gradient enters the average with the weight 1 - beta.": ([-13 / 9], [8.8]),
        "Step along the new average, not the old one.": ([13 / 18], [2.4]),
    }
    example(got, ([1 / 3], [2.4]), slips)
    ### BEGIN HIDDEN TESTS
    rng = np.random.default_rng(81)
    for beta in (0.95, 0.0):
        gradients, w, v = rng.normal(size=(5, 2, 3)), rng.normal(size=(2, 3)), np.zeros((2, 3))
        for t in range(1, 6):
            mean = np.average(gradients[:t], axis=0, weights=beta ** np.arange(t)[::-1])
            want = w - 0.3 * mean, mean * (1 - beta**t)
            got = call(momentum_step, w, gradients[t - 1], v, t, 0.3, beta)
            expect(got, want, when="a run has several steps, and w is a matrix")
            w, v = want
    ### END HIDDEN TESTS


# %% [markdown]
# ## 2. RMSprop without the lurch
#
# RMSprop divides each gradient by its recent root mean square:
#
# $$s \leftarrow \beta s + (1 - \beta) g^2, \qquad
#   w \leftarrow w - \text{rate} \cdot \frac{g}{\sqrt{s} + \varepsilon}.$$
#
# If $s$ starts at zero, the first step is far too *long*: ten times the rate, for $\beta = 0.99$.
# Here is another cure for a cold start. Let the first squared gradient be the whole average.


# %% answer="rmsprop_step"
def rmsprop_step(
    w: np.ndarray, g: np.ndarray, s: np.ndarray | None, rate: float, beta: float, epsilon: float
) -> tuple[np.ndarray, np.ndarray]:
    """(new w, new s). On the first step `s` is None, and the new s is g squared."""
    ### BEGIN SOLUTION
    square = g**2 if s is None else beta * s + (1 - beta) * g**2
    return w - rate * g / (np.sqrt(square) + epsilon), square
    ### END SOLUTION


# %% check="rmsprop_step" points=2 chapter=15 section="Momentum, RMSprop and Adam"
@check
def _():
    w, g = np.zeros(2), np.array([10.0, -0.5])
    got = call(rmsprop_step, w, g, None, 0.1, 0.99, 1e-8, when="s is None")
    slips = {
        "On the first step s becomes g squared: it does not start from zero.": (
            [-1, 1],
            g**2 / 100,
        ),
        "Divide by the square root of s.": ([-0.01, 0.2], g**2),
    }
    example(got, ([-0.1, 0.1], [100, 0.25]), slips)
    got = call(rmsprop_step, w[:1], np.array([5.0]), np.array([1.0]), 0.1, 0.875, 0.5)
    slips = {
        "Epsilon is added after the square root is taken.": ([-0.235702], [4]),
        "Divide by the new s, not the old one.": ([-1 / 3], [4]),
    }
    example(got, ([-0.2], [4]), slips)
    ### BEGIN HIDDEN TESTS
    w, g, root = np.random.default_rng(82).normal(size=(3, 3, 2))
    g[0] = root[0] = 0
    for s in (root**2, np.zeros((3, 2))):
        new = s + 0.3 * (g * g - s)
        got = call(rmsprop_step, w, g, s, 0.02, 0.7, 1e-3, when="s is a matrix")
        when = "s is a matrix that holds zeros"
        expect(got, (w - g / (50 * new**0.5 + 0.05), new), when=when)
    ### END HIDDEN TESTS


# %% [markdown]
# ## 3. AdamW
#
# Adam keeps both averages, corrects each as in task 1, and steps along
# $\hat v / (\sqrt{\hat s} + \varepsilon)$. An L2 term in the gradient would be divided by
# $\sqrt{\hat s}$ with the rest, so the weights with large gradients would barely decay. AdamW keeps
# the decay out of the averages:
#
# $$w \leftarrow w - \text{rate} \cdot \left(\frac{\hat v}{\sqrt{\hat s} + \varepsilon}
#   + \text{decay} \cdot w\right).$$


# %% answer="adamw_step"
def adamw_step(
    parameters: Arrays,
    gradients: Arrays,
    state: tuple[int, Arrays, Arrays] | None,
    rate: float,
    decay: float,
    beta1: float = 0.9,
    beta2: float = 0.999,
) -> tuple[Arrays, tuple[int, Arrays, Arrays]]:
    """(new parameters, new state), with epsilon = 1e-8.

    The state is (steps taken, v, s), where v and s are uncorrected and have the keys of
    `parameters`. It is None before the first step, when both averages are zero. `beta1` belongs to
    v and `beta2` to s. Only matrices decay: one-dimensional arrays are biases.
    """
    ### BEGIN SOLUTION
    zeros = dict.fromkeys(parameters, 0.0)
    taken, old_v, old_s = state or (0, zeros, zeros)
    t, moved, v, s = taken + 1, {}, {}, {}
    for name, w in parameters.items():
        g, pull = gradients[name], decay * w * (w.ndim == 2)
        v[name] = beta1 * old_v[name] + (1 - beta1) * g
        s[name] = beta2 * old_s[name] + (1 - beta2) * g**2
        direction = v[name] / (1 - beta1**t) / (np.sqrt(s[name] / (1 - beta2**t)) + 1e-8)
        moved[name] = w - rate * (direction + pull)
    return moved, (t, v, s)
    ### END SOLUTION


# %% check="adamw_step" points=3 chapter=15 section="Momentum, RMSprop and Adam"
@check
def _():
    p = {"W": np.array([[2.0]]), "b": np.array([2.0])}
    g = {"W": np.array([[30.0]]), "b": np.array([-4.0])}
    moved, state = parts(call(adamw_step, p, g, None, 0.1, 0.5, when="the state is None"), 2)
    slips = {
        "The decay had no effect. It must stay out of the averages.": (1.9, 2.1),
        "Biases do not decay.": (1.8, 2.0),
        "The decay is multiplied by the rate too.": (0.9, 2.1),
        "Both averages must be corrected for having started at zero.": (1.583772, 2.316228),
        "The decay acts on the weights as they were before this step.": (1.805, 2.1),
    }
    slips = {hint: {"W": [[W]], "b": [b]} for hint, (W, b) in slips.items()}
    example(moved, {"W": [[1.8]], "b": [2.1]}, slips)
    example(state, (1, {"W": [[3.0]], "b": [-0.4]}, {"W": [[0.9]], "b": [0.016]}))
    ### BEGIN HIDDEN TESTS
    rng = np.random.default_rng(83)
    p, g, v, r = ({"top": rng.normal(size=(3, 2)), "W": rng.normal(size=2)} for _ in range(4))
    s = {k: r[k] ** 2 for k in p}
    g["top"][0] = v["top"][0] = s["top"][0] = 0
    v2, s2 = {k: 0.6 * v[k] + 0.4 * g[k] for k in p}, {k: 0.8 * s[k] + 0.2 * g[k] ** 2 for k in p}
    want = {k: -0.05 * v2[k] / 0.8704 / ((s2[k] / 0.5904) ** 0.5 + 1e-8) for k in p}
    want = {"top": want["top"] + 0.99 * p["top"], "W": want["W"] + p["W"]}
    moved, state = parts(call(adamw_step, p, g, (3, v, s), 0.05, 0.2, 0.6, 0.8), 2)
    expect(state, (4, v2, s2), when="the state comes from a later step, with other betas")
    expect(moved, want, when="it is not the first step, and the bias is called W")
    moved, _ = parts(call(adamw_step, {"b": np.zeros(1)}, {"b": np.full(1, 3e-8)}, None, 1.0, 0), 2)
    expect(moved, {"b": [-0.75]}, when="the gradient is about as small as epsilon")
    ### END HIDDEN TESTS


# %% [markdown]
# ## 4. Drawing the entrants
#
# A learning rate drawn uniformly from 0.0001 to 1 is above 0.1 nine times in ten. On a log scale,
# each factor of ten gets the same attention. For $\beta$, what matters is the length of its memory,
# about $1/(1 - \beta)$ steps, so it is $1 - \beta$ that belongs on a log scale.


# %% answer="draw_settings"
def draw_settings(
    space: dict[str, tuple[str, float, float]], count: int, rng: np.random.Generator
) -> list[dict[str, float]]:
    """`count` settings, each with an independent draw for every `name: (scale, low, high)`.

    Every value lies from low to high. On the scale "log", its logarithm is uniform. On "memory",
    the logarithm of 1 - value is uniform. On "whole", each whole number is equally likely.
    """

    ### BEGIN SOLUTION
    def draw(scale, low, high):
        if scale == "whole":
            return int(rng.integers(low, high + 1))
        if scale == "memory":
            return 1 - draw("log", 1 - high, 1 - low)
        return float(np.exp(rng.uniform(np.log(low), np.log(high))))

    return [{name: draw(*space[name]) for name in space} for _ in range(count)]
    ### END SOLUTION


# %% check="draw_settings" points=3 chapter=15 section="Grid search and random search"
@check
def _():
    def columns(space, count, seed=0):
        got = parts(call(draw_settings, space, count, np.random.default_rng(seed)), count)
        named = all(isinstance(one, dict) and set(one) == set(space) for one in got)
        require(named, "Each setting is a dictionary with the keys of `space`.")
        drawn = [array([one[name] for one in got], count) for name in space]
        for values, (_, low, high) in zip(drawn, space.values(), strict=True):
            require(low <= values.min() and values.max() <= high, "A value is out of its range.")
        return drawn

    space = {"rate": ("log", 1e-4, 1), "beta": ("memory", 0.9, 0.999), "depth": ("whole", 1, 3)}
    rate, beta, depth = columns(space, 1000)
    require(0.42 < np.mean(rate < 0.01) < 0.58, "Each factor of ten needs an equal share of draws.")
    require(0.42 < np.mean(beta > 0.99) < 0.58, "It is 1 - beta that belongs on a log scale.")
    require(set(depth) == {1, 2, 3}, "Draw whole numbers from low to high, both included.")
    ### BEGIN HIDDEN TESTS
    space = {"a": ("log", 3, 700), "b": ("log", 3, 700), "c": ("memory", 0.5, 0.98)}
    a, b, c, d = columns(space | {"d": ("whole", 4, 6)}, 1500, seed=1)
    for u in (np.log(a / 3) / np.log(700 / 3), np.log(2 - 2 * c) / np.log(0.04)):
        even = abs(np.sort(u) - np.linspace(0, 1, 1500)).max() < 0.07
        require(even and len(set(u)) > 1400, "Draw from the whole range, and not from a grid.")
    shares = np.array([np.mean(d == k) for k in (4, 5, 6)])
    require(
        abs(shares - 1 / 3).max() < 0.06, "The whole numbers are not equally likely, ends included."
    )
    linked = np.corrcoef(np.log([a, b, 1 - c, d])) - np.eye(4)
    require(abs(linked).max() < 0.15, "Every name needs a draw of its own.")
    first, second, again = (list(columns(space, 3, seed)[0]) for seed in (1, 2, 1))
    require(first == again != second, "Draw with `rng`, so that a search can be repeated.")
    ### END HIDDEN TESTS


# %% [markdown]
# ## 5. Heats and a final
#
# Most settings show early that they are hopeless. *Successive halving* gives every entrant a short
# run, sends the better half through to a run twice as long, and repeats. Some runs blow up and
# report NaN, which Python's `min` and `sorted` do not put last.


# %% answer="tournament"
def tournament(run: Callable[[dict, int], float], entrants: list[dict], steps: int) -> dict:
    """The last entrant left. `run(entrant, steps)` trains afresh and returns a dev cost.

    While more than one is left: run each once, keep the cheaper half, rounded up, and double the
    steps. Only the latest round counts, and NaN is worse than any number. Runs are expensive, so
    make no others.
    """
    ### BEGIN SOLUTION
    left = list(entrants)
    while len(left) > 1:
        costs = [run(entrant, steps) for entrant in left]
        left = [left[i] for i in np.argsort(costs)[: (len(left) + 1) // 2]]
        steps *= 2
    return left[0]
    ### END SOLUTION


# %% check="tournament" points=3 chapter=15 section="Grid search and random search"
@check
def _():
    def played(costs, first):
        """costs[i][r] is entrant i's cost in round r."""
        log = []

        def run(entrant, steps):
            log.append(steps)
            return costs[entrant["id"]][int(steps > first) + int(steps > 2 * first)]

        return call(tournament, run, [{"id": i} for i in range(len(costs))], first), sorted(log)

    winner, log = played([[5, 1, 1], [2, 4, 4], [3, 3, 3], [9, 9, 0]], 10)
    slips = {
        "The steps must double after each round.": [10] * 6,
        "The winner needs no run of its own.": [10, 10, 10, 10, 20, 20, 40],
    }
    example(log, [10, 10, 10, 10, 20, 20], slips)
    example(winner, {"id": 2}, {"Keep the lowest costs, not the highest.": {"id": 3}})
    ### BEGIN HIDDEN TESTS
    winner, log = played([[1, 2, 8], [4, 0, 0], [2, 3, 0], [5, 0, 0], [3, 1, 7]], 3)
    expect(log, [3] * 5 + [6] * 3 + [12] * 2, when="the number of entrants is odd")
    expect(winner, {"id": 4}, when="the ranking changes from round to round")
    winner, _ = played([[np.nan, 0, 0], [7, 5, 0], [np.nan, 0, 0], [2, np.nan, 0]], 3)
    expect(winner, {"id": 1}, when="some runs report NaN")
    expect(played([[1, 1, 1]], 3), ({"id": 0}, []), when="there is one entrant")
    ### END HIDDEN TESTS


# %% [markdown]
# ## 6. Decision: which faction is right?
#
# The factions bring you one problem after another. For each, say which of `"momentum"` and
# `"AdamW"` reaches the lower dev cost *when each is given the rate that suits it*, on average over
# seeds. They have agreed to call a gap under 0.05 a `"tie"`.
#
# The office can afford 60 runs for a problem, and how you spend them is up to you. The best rates
# lie between 0.0001 and 1, and a rate that is much too high gives NaN. Bear in mind that the best
# of many runs was partly lucky. These runs are simulated, so they take no time.


# %% answer="decision"
def judge_race(run: Callable[[str, float, int], float]) -> str:
    """One of "momentum", "AdamW" and "tie".

    `run(method, rate, seed)` trains once and returns the dev cost. A seed is any whole number, and
    the same seed brings the same luck again. Call it at most 60 times.
    """
    ### BEGIN SOLUTION
    rates, tuned = np.geomspace(1e-4, 1, 11), {}
    for method in ("momentum", "AdamW"):
        best = rates[np.nanargmin([run(method, rate, 0) for rate in rates])]
        tuned[method] = np.mean([run(method, best, seed) for seed in range(1, 13)])
    return "tie" if np.ptp(list(tuned.values())) < 0.05 else min(tuned, key=tuned.get)
    ### END SOLUTION


# %% check="decision" points=5 chapter=15 section="Comparing optimizers fairly"
def _():
    seed = 0
    ### BEGIN HIDDEN TESTS
    seed = 410_159_674_443_584
    ### END HIDDEN TESTS
    return decide(judge_race, cases(seed), points=5)


partial(_)

# %% [markdown]
# ## Race day
#
# Each optimizer gets twelve random settings, the same tournament, the same starting weights and the
# same mini-batches. The three champions then run the full distance on three fresh seeds, and are
# scored on frames that played no part in choosing them.

# %% tags=["show-only"]
import matplotlib.pyplot as plt

from mlstrategy.city import CAMERAS
from mlstrategy.network import Network

train_set, dev_set, test_set = (CAMERAS.sample(m, seed=m) for m in (10_000, 1500, 2000))


def race(method, setting, steps, seed=0, scored=dev_set):
    """The cost on `scored` after each tenth of a run."""
    net, costs = Network([256, 24, 1], seed), []
    p = dict(enumerate(net.parameters))
    still = {k: np.zeros_like(p[k]) for k in p}
    state = {"momentum": still, "RMSprop": dict.fromkeys(p), "AdamW": None}[method]
    for t, rows in enumerate(net.rng.integers(10_000, size=(steps, 64)), 1):
        g = dict(enumerate(net.gradients(train_set.x[rows], train_set.y[rows])))
        warm_then_cool = np.interp(t, [0, steps // 10, steps], [0, 1, 0])
        rate, beta = setting["rate"] * float(warm_then_cool), setting["beta"]
        if method == "AdamW":
            p, state = adamw_step(p, g, state, rate, 0.05, beta)
        elif method == "momentum":
            for k in p:
                p[k], state[k] = momentum_step(p[k], g[k], state[k], t, rate, beta)
        else:
            for k in p:
                p[k], state[k] = rmsprop_step(p[k], g[k], state[k], rate, beta, 1e-8)
        net.weights, net.biases = [p[0], p[2]], [p[1], p[3]]
        if t % (steps // 10) == 0:
            costs.append(net.cost(scored.x, scored.y))
    return costs


search_space = {"rate": ("log", 1e-3, 3), "beta": ("memory", 0.5, 0.99)}
field = draw_settings(search_space, 12, np.random.default_rng(0))
plt.style.use("seaborn-v0_8-colorblind")
fig, ax = plt.subplots(layout="constrained")
for colour, method in enumerate(["momentum", "RMSprop", "AdamW"]):
    champion = tournament(lambda s, steps, method=method: race(method, s, steps)[-1], field, 50)
    finals = np.array([race(method, champion, 600, seed, test_set) for seed in (1, 2, 3)])
    print(f"{method:9} rate {champion['rate']:.2g}, beta {champion['beta']:.2f}:", end=" ")
    print("test costs", finals[:, -1].round(3))
    ax.plot(np.arange(60, 601, 60), finals.T, f"C{colour}", label=[method, "_", "_"])
ax.set(xlabel="Step", ylabel="Test cost")
ax.legend()
plt.show()

# %% [markdown]
# Three questions for the factions, which are not marked.
#
# - Is the gap between the optimizers larger than the gap between seeds? What would you report?
# - Run momentum with AdamW's winning setting. Could that be how a faction made its plot?
# - Short heats favour settings that start fast. Which kind of setting might the tournament have
#   dropped unfairly?
