# %% [markdown]
# # Lab: five districts, one gradient
#
# The council has ruled that frames may not leave the district in which they were taken. Each
# district has its own computer, and they are nothing alike: the centre holds thousands of frames,
# the lighthouse a handful, and the line to the marsh goes dead when it rains.
#
# You must train the very model that you would get with all the frames in one place, while only
# sums travel. Then you must decide what would make it faster. Allow 60 to 90 minutes. The lab
# follows chapter 18.
#
# The model is logistic regression with logits $z = x \cdot w$, where a column of ones in $x$ stands
# in for the bias. Over all $m$ labelled frames, the cost is
#
# $$J(w) = \frac{1}{m} \sum_i \left[\log(1 + e^{z_i}) - y_i z_i\right]
#   + \frac{\lambda}{2m}\lVert w\rVert^2.$$

# %%
from collections.abc import Callable

import numpy as np
from labcheck import call, check, decide, example, expect, partial, parts, require
from clusters import cases

Report = tuple[float, np.ndarray, int]  # sum of losses, sum of gradients, number of frames
Moments = tuple[int, np.ndarray, np.ndarray]  # number of rows, column means, column variances

# %% [markdown]
# ## 1. Map
#
# This runs in each district. A frame's loss is the bracket above, and its gradient is
# $(\sigma(z) - y)\,x$. The wardens are behind with their work, so some frames have no label yet,
# and a district may have none at all. Early in training, a logit can be large enough to overflow
# `np.exp`: see `np.logaddexp`.


# %% answer="map_step"
def map_step(w: np.ndarray, x: np.ndarray, y: np.ndarray) -> Report:
    """(sum of the losses, sum of their gradients, count) over this shard's labelled frames.

    A label of -1 means "not labelled". There is no penalty here. The gradient has the shape of `w`,
    even for an empty shard, and everything stays finite for logits as large as 1,000.
    """
    ### BEGIN SOLUTION
    labelled = y != -1
    x, y = x[labelled], y[labelled]
    z = x @ w
    losses = np.logaddexp(0, z) - y * z
    return losses.sum(), ((1 + np.tanh(z / 2)) / 2 - y) @ x, len(y)
    ### END SOLUTION


# %% check="map_step" points=3 chapter=18 section="The gradient as a sum over shards"
@check
def _():
    x, y = np.array([[1.0, 2.0], [1.0, 6.0], [1.0, 9.0]]), np.array([1, 0, -1])
    loss, gradient, frames = parts(call(map_step, np.zeros(2), x, y), 3)
    example(frames, 2, {"A frame without a label must be left out, and not counted.": 3})
    example(loss, 1.386294, {"Return sums, not means: shards differ in size.": 0.693147})
    slips = {
        "Return sums, not means: shards differ in size.": [0, 1],
        "The gradient has the wrong sign.": [0, -2],
    }
    example(gradient, [0, 2], slips)
    ### BEGIN HIDDEN TESTS
    rng = np.random.default_rng(101)
    w, x, y = rng.normal(size=4), rng.normal(size=(25, 4)), rng.integers(-1, 2, 25)
    right = 1 / (1 + np.exp((1 - 2 * y) * (x @ w)))[y >= 0]
    want = -np.log(right).sum(), ((1 - right) * (1 - 2 * y[y >= 0])) @ x[y >= 0], len(right)
    expect(call(map_step, w, x, y), want, when="w is not zero")
    for rows in (y == -1, y == 7):
        got = call(map_step, w, x[rows], y[rows], when="a shard has no labelled frame")
        expect(got, (0, np.zeros(4), 0), when="a shard has no labelled frame")
    got = call(map_step, np.array([1000.0]), np.array([[1.0], [-1], [1]]), np.array([0, 1, 1]))
    expect(got, (2000, [2], 3), when="a logit is as large as 1,000")
    ### END HIDDEN TESTS


# %% [markdown]
# ## 2. Reduce
#
# This runs at the town hall. A district that could not be reached sends `None`, and the step goes
# ahead on the frames of the others.


# %% answer="reduce_step"
def reduce_step(
    reports: list[Report | None], w: np.ndarray, lam: float
) -> tuple[float, np.ndarray]:
    """(J, its gradient), exactly as if the frames behind these reports were all in one place.

    The penalty leaves out `w[0]`, which is the bias. The reports hold at least one frame in all.
    """
    ### BEGIN SOLUTION
    arrived = [report for report in reports if report is not None]
    loss, gradient, m = (sum(column) for column in zip(*arrived, strict=True))
    weights = np.r_[0, w[1:]]
    return (loss + lam / 2 * weights @ weights) / m, (gradient + lam * weights) / m
    ### END SOLUTION


# %% check="reduce_step" points=3 chapter=18 section="The gradient as a sum over shards"
@check
def _():
    reports, w = [(9.0, np.array([9.0, 18]), 9), (5.0, np.array([1.0, -8]), 1)], np.array([3.0, 2])
    slips = {
        "This averages the shards' means, so a small shard counts as much as a large.": (
            3,
            [1, -3],
        ),
        "Divide by the number of frames, not of shards.": (7, [5, 5]),
    }
    example(call(reduce_step, reports, w, 0.0), (1.4, [1, 1]), slips)
    slips = {
        "The penalty is added once, not once for each shard.": (3.4, [1, 3]),
        "The bias, w[0], has no penalty.": (4.65, [2.5, 2]),
        "The penalty is divided by the number of frames too.": (11.4, [1, 11]),
    }
    example(call(reduce_step, reports, w, 5.0), (2.4, [1, 2]), slips)
    ### BEGIN HIDDEN TESTS
    rng = np.random.default_rng(102)
    losses, slopes, w = rng.random(40), rng.normal(size=(40, 3)), rng.normal(size=3)
    shards = np.split(np.arange(40), [1, 1, 9])
    reports = [None, *[(losses[s].sum(), slopes[s].sum(axis=0), len(s)) for s in shards], None]
    want = losses.mean() + w[1:] @ w[1:] / 40, slopes.mean(axis=0) + w * [0, 0.05, 0.05]
    got = call(reduce_step, reports, w, 2.0, when="a report is None or has no frames")
    expect(got, want, when="some reports are missing or empty")
    ### END HIDDEN TESTS


# %% [markdown]
# ## 3. One scale for the whole city
#
# The inputs must be standardized, by the same mean and variance everywhere. Each district sends its
# own. The variance of two groups together is more than the average of their variances, because
# each group's mean also lies some way from the joint mean.
#
# It is tempting to use "the mean of the squares minus the square of the mean". On a column of large
# numbers that barely vary, such as a time stamp, that subtraction loses every digit.


# %% answer="merge_moments"
def merge_moments(a: Moments, b: Moments) -> Moments:
    """The (count, means, variances) of two shards' rows together. Variances have ddof=0.

    A shard with no rows has a count of 0, and its other entries may be NaN: return the other
    shard's moments. The result must stay accurate for means of 1e9 and variances of 1.
    """
    ### BEGIN SOLUTION
    if a[0] == 0 or b[0] == 0:
        return a if a[0] else b
    count = a[0] + b[0]
    mean = (a[0] * a[1] + b[0] * b[1]) / count
    variance = sum(n * (var + (centre - mean) ** 2) for n, centre, var in (a, b)) / count
    return count, mean, variance
    ### END SOLUTION


# %% check="merge_moments" points=2 chapter=18 section="The gradient as a sum over shards"
@check
def _():
    a, b = (3, np.array([0.0]), np.array([2.0])), (1, np.array([4.0]), np.array([0.0]))
    total, mean, variance = parts(call(merge_moments, a, b), 3)
    example((total, mean), (4, [1]), {"Weight each shard's mean by its count.": (4, [2])})
    example(variance, [4.5], {"The distance between the shards' means adds variance too.": [1.5]})

    ### BEGIN HIDDEN TESTS
    def moments(rows):
        return len(rows), rows.mean(axis=0), rows.var(axis=0)

    x = np.random.default_rng(103).normal(size=(30, 3)) + np.arange(30)[:, None] / 9
    for rows, when in [
        (x, "there are several columns"),
        (x + 1e9, "the means are near 1e9"),
    ]:
        got = call(merge_moments, moments(rows[:7]), moments(rows[7:]))
        expect(got, moments(rows), when=when)
    empty = 0, np.full(3, np.nan), np.full(3, np.nan)
    for pair in [(empty, moments(x)), (moments(x), empty)]:
        got = parts(call(merge_moments, *pair, when="a shard is empty"), 3)
        require(not np.isnan(got[1]).any(), "An empty shard's NaN spreads: 0 times NaN is NaN.")
        expect(got, moments(x), when="a shard is empty")
    ### END HIDDEN TESTS


# %% [markdown]
# ## 4. When the line goes dead
#
# A map step changes nothing in the district, so it is safe to ask again. But ask only those who
# failed, give up in the end, and do not mistake a bug for bad weather.


# %% answer="gather"
def gather(
    ask: Callable[[str, np.ndarray], Report], districts: list[str], w: np.ndarray, tries: int
) -> list[Report | None]:
    """Each district's report on the same `w`, in the order of `districts`.

    `ask(district, w)` returns a report or raises ConnectionError. Ask a district until it answers,
    at most `tries` times in all. If it never does, its entry is None. Let any other error through.
    """

    ### BEGIN SOLUTION
    def report(district):
        for _ in range(tries):
            try:
                return ask(district, w)
            except ConnectionError:
                continue
        return None

    return [report(district) for district in districts]
    ### END SOLUTION


# %% check="gather" points=2 chapter=18 section="Running on a Dask cluster"
@check
def _():
    def gathered(failures, tries):
        asked = dict.fromkeys(failures, 0)

        def ask(district, w):
            asked[district] += 1
            if asked[district] <= failures[district]:
                raise ConnectionError(district)
            return 1.0, 2 * w, len(district)

        got = call(gather, ask, list(failures), np.array([3.0]), tries, when="a line is dead")
        return got, list(asked.values())

    got, asked = gathered({"marsh": 1, "lighthouse": 99, "park": 0}, 3)
    slips = {
        "`tries` counts the first attempt too.": [2, 4, 1],
        "A district that has answered must not be asked again.": [3, 3, 3],
        "Ask again after a ConnectionError.": [1, 1, 1],
    }
    example(asked, [2, 3, 1], slips)
    marsh, park = (1, [6], 5), (1, [6], 4)
    slips = {"A district that never answers keeps its place, with None.": [marsh, park]}
    example(got, [marsh, None, park], slips)
    ### BEGIN HIDDEN TESTS
    want = [None, (1, [6], 2), (1, [6], 3), (1, [6], 4)], [5, 5, 1, 4]
    got = gathered({"z": 5, "yy": 4, "xxx": 0, "wwww": 3}, 5)
    expect(got, want, when="several districts fail, and one answers at its last try")

    def lets_a_bug_through():
        try:
            gather(lambda district, w: 1 // 0, ["park"], np.zeros(1), 2)
        except ZeroDivisionError:
            return True

    require(call(lets_a_bug_through), "Catch ConnectionError alone: other errors are bugs.")
    ### END HIDDEN TESTS


# %% [markdown]
# ## 5. How many machines?
#
# The council relents, and lets frames move. At once a salesman offers it 64 computers. Amdahl's law
# says that only part of a step is shared out, and in practice each worker also adds some time for
# messages. With $n$ workers, a step takes
#
# $$T(n) = \text{serial} + \frac{\text{parallel}}{n} + \text{talk} \cdot n.$$
#
# This is linear in its three unknowns, so a few timings and `np.linalg.lstsq` will find them.


# %% answer="best_cluster"
def best_cluster(workers: np.ndarray, seconds: np.ndarray, most: int) -> tuple[int, float]:
    """(the whole n from 1 to `most` with the lowest T, its speed-up T(1) / T(n)).

    Fit T by least squares to the timings, which cover three or more different numbers of workers.
    Both times in the speed-up come from the fitted curve.
    """

    ### BEGIN SOLUTION
    def terms(n):
        return np.column_stack([np.ones(len(n)), 1 / n, n])

    fitted = np.linalg.lstsq(terms(workers), seconds)[0]
    times = terms(np.arange(1, most + 1)) @ fitted
    return int(times.argmin()) + 1, times[0] / times.min()
    ### END SOLUTION


# %% check="best_cluster" points=3 chapter=18 section="Amdahl's law"
@check
def _():
    got = parts(call(best_cluster, np.array([1, 2, 4]), np.array([67.0, 36.0, 22.0]), 64), 2)
    slips = {
        "The best number may be one that was never timed.": 4,
        "Messages take time too, so more workers are not always faster.": 64,
        "Workers are counted from 1, and positions in an array from 0.": 7,
    }
    example(got[0], 8, slips)
    example(got[1], 67 / 18, {"A speed-up is the old time divided by the new.": 18 / 67})
    ### BEGIN HIDDEN TESTS
    n, seconds = np.array([6, 2, 3, 2, 12]), np.array([9.4, 22.5, 15.1, 21.0, 6.9])
    design = n[:, None] ** np.array([0.0, -1, 1])
    a, b, c = np.linalg.solve(design.T @ design, design.T @ seconds)
    for most, when in [
        (40, "the timings are noisy, and none is for one worker"),
        (5, "the best number is `most` itself"),
    ]:
        time, best = min((a + b / k + c * k, k) for k in range(1, most + 1))
        expect(call(best_cluster, n, seconds, most), (best, (a + b + c) / time), when=when)
    ### END HIDDEN TESTS


# %% [markdown]
# ## 6. Decision: what should the council buy?
#
# Training is too slow, and there is money for one thing. Other towns have the same trouble, and
# each has timed a step on some of the machines that it owns.
#
# | Choice | Buys |
# |---|---|
# | `"machines"` | four times as many machines as it has now |
# | `"line"` | a telephone line on which messages take a tenth of the time |
# | `"town hall"` | a computer at the town hall that does the serial part in half the time |
# | `"nothing"` | nothing |
#
# Choose what makes a step quickest. Nobody has to use every machine that they own, before or after.
# A purchase that does not save a quarter of the time is not worth the paperwork.


# %% answer="decision"
def choose_purchase(workers: np.ndarray, seconds: np.ndarray, owned: int) -> str:
    """One of the four choices in the table. The timings are as in task 5."""
    ### BEGIN SOLUTION
    terms = np.column_stack([np.ones(len(workers)), 1 / workers, workers])
    serial, parallel, talk = np.linalg.lstsq(terms, seconds)[0]

    def quickest(serial, talk, most):
        n = np.arange(1, most + 1)
        return np.min(serial + parallel / n + talk * n)

    times = {
        "machines": quickest(serial, talk, 4 * owned),
        "line": quickest(serial, talk / 10, owned),
        "town hall": quickest(serial / 2, talk, owned),
        "nothing": 0.75 * quickest(serial, talk, owned),
    }
    return min(times, key=times.get)
    ### END SOLUTION


# %% check="decision" points=5 chapter=18 section="Amdahl's law"
def _():
    seed = 0
    ### BEGIN HIDDEN TESTS
    seed = 318_490_362_961_552
    ### END HIDDEN TESTS
    return decide(choose_purchase, cases(seed), points=5, enough=0.95)


partial(_)

# %% [markdown]
# ## The city trains
#
# The districts are simulated in this one process, and chapter 18 shows how to hand the same map
# step to a real cluster. Three runs start from the same weights: one with every frame in one place,
# yours, and a shortcut that gives each district's mean gradient an equal say.

# %% tags=["show-only"]
from functools import reduce

import matplotlib.pyplot as plt

from mlstrategy.city import CAMERAS, FOG, NIGHT

dice = np.random.default_rng(0)
holdings = {
    "centre": CAMERAS.sample(3000, dice),
    "park": NIGHT.sample(700, dice),
    "harbour": FOG.sample(400, dice),
    "marsh": FOG.sample(150, dice),
    "lighthouse": NIGHT.sample(12, dice),
}
pixels = {name: frames.x.astype(float) for name, frames in holdings.items()}
_, centre, spread = reduce(merge_moments, [(len(x), x.mean(0), x.var(0)) for x in pixels.values()])
shards = {
    name: (
        np.c_[np.ones(len(x)), (x - centre) / np.sqrt(spread)],
        np.where(dice.random(len(x)) < 0.1, -1, holdings[name].y),
    )
    for name, x in pixels.items()
}
pooled = [np.concatenate(column) for column in zip(*shards.values(), strict=True)]


def telephone(district, w):
    if district == "marsh" and dice.random() < 0.3:
        raise ConnectionError("It is raining.")
    return map_step(w, *shards[district])


collectors = {
    "all in one place": lambda w: [map_step(w, *pooled)],
    "your map-reduce": lambda w: gather(telephone, list(shards), w, tries=20),
    "mean of the means": lambda w: [
        (1000 * loss / m, 1000 * slope / m, 1000)
        for loss, slope, m in gather(telephone, list(shards), w, tries=20)
    ],
}
plt.style.use("seaborn-v0_8-colorblind")
fig, ax = plt.subplots(layout="constrained")
ends = {}
for (name, collect), style in zip(collectors.items(), ["-", "--", "-"], strict=True):
    theta, history = np.zeros(257), []
    for _step in range(100):
        history.append(reduce_step([map_step(theta, *pooled)], theta, 10.0)[0])
        theta = theta - 0.05 * np.array(reduce_step(collect(theta), theta, 10.0)[1])
    ends[name] = theta
    print(f"{name:18} weights differ by {abs(theta - ends['all in one place']).max():.0e}")
    ax.plot(history, style, linewidth=5 if len(ends) == 1 else 2, label=name)
ax.set(xlabel="Step", ylabel="Cost on the whole city")
ax.legend()
plt.show()

# The salesman's timings are invented for the story.
machines, gain = best_cluster(np.array([1, 2, 4, 8]), np.array([41.0, 22.5, 13.4, 10.1]), 64)
print(f"Of the 64 computers, buy {machines}, for a speed-up of {gain:.1f}.")

# %% [markdown]
# Three questions, which are not marked.
#
# - Your weights differ from the pooled run's by a tiny amount, and perhaps not by zero. Why?
# - In the shortcut, how many of the centre's frames does one from the lighthouse outweigh? Is there
#   a goal for which the council might want that?
# - Set `tries=1` in your run. Which cost is being minimized on a rainy step, and does it matter
#   that the district which drops out is always a foggy one?
