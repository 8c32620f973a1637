# %% [markdown]
# # Project: a detector for Far Island
#
# Peacetopia's detector has made the news, and Far Island wants one. Its birds are found nowhere
# else, and its council lets no picture leave the island. So you cannot send a trained model. You
# must send a *procedure*: a function that is run once on the island's data, and returns a network
# small enough for the chip in a camera.
#
# You can rehearse on Near Island, which has the same cameras, weather and sources of data, but
# other birds, and delivery drones of another make. You have one survey from there, and there will
# be no more. You will build a metric, a split and a diagnosis, use them to develop the procedure,
# promise the council a cost, and defend it all in a memo. Allow four to six hours.
#
# | The council's terms | |
# |---|---|
# | Cost | 4 crowns for a missed bird, 1 for a false alarm. One frame in five holds a bird. |
# | Size | At most 25,000 stored numbers: every weight and bias, zero or not. |
# | Operations | At most 8,000 multiplications a frame. The chip skips weights that are exactly 0. |
# | Training | With numpy and the `mlstrategy` folder beside this notebook. |
# | Time | The grader stops a cell after 30 seconds, scoring included. Aim for a third of that. |

# %% [markdown]
# **How this project works.** In each task, replace `raise NotImplementedError()` with your code,
# then run the check cell below it. The grader adds hidden checks. Tasks 1 to 4 earn their marks
# when all of their checks pass, and tasks 5 and 6 can earn part of theirs. A function must work
# from its arguments alone, and leave them unchanged. Before you hand in, restart the kernel and run
# every cell.

# %%
from collections.abc import Callable

import numpy as np
from labcheck import array, call, check, example, expect, indices, partial, parts, require

from mlstrategy.network import Network

# %% [markdown]
# ## The data
#
# Either island's survey holds 7,000 labelled frames of 16 by 16 raw sensor readings. Both islands
# are simulated.
#
# | `source` | Frames | What they are |
# |---|---|---|
# | `"cameras"` | 3,000 | From the island's own cameras, in bursts of three. |
# | `"citizens"` | 2,600 | Photos of the island's sky that its citizens sent in. |
# | `"archive"` | 1,400 | From the mainland's cameras, a gift from its council. |
#
# Every frame is cropped around the motion that triggered it, and things fly left as often as right.
# `run` is the chip: it applies `a @ W + b` for each layer, with a ReLU between layers. The alarm
# sounds when the last layer's one output is above 0.

# %%
Layers = list[tuple[np.ndarray, np.ndarray]]


def near_survey() -> dict[str, np.ndarray]:
    """The arguments x, y, source and burst of your procedure, with one row for each frame."""
    with np.load("near_island.npz") as stored:
        x = 8 * stored["steps"].astype(np.float32)
        return {"x": x, "y": stored["y"], "source": stored["source"], "burst": stored["burst"]}


def run(layers: list[tuple[np.ndarray, np.ndarray]], x: np.ndarray) -> np.ndarray:
    """The chip's output for each row of x."""
    outputs = []
    for a in np.array_split(np.asarray(x, float), len(x) // 1000 + 1):
        for W, b in layers[:-1]:
            a = np.maximum(a @ W + b, 0)
        outputs.append((a @ layers[-1][0] + layers[-1][1])[:, 0])
    return np.concatenate(outputs)


def checked_for_chip(detector) -> list[tuple[np.ndarray, np.ndarray]]:
    """The detector's layers, provided that they fit the chip."""
    layers, width = [], 256
    for layer in parts(detector):
        W = array(parts(layer, 2)[0], width, None)
        width = W.shape[1]
        layers.append((W, array(layer[1], width)))
    require(width == 1, "The last layer must have one output.")
    size = sum(W.size + b.size for W, b in layers)
    operations = sum(np.count_nonzero(W) for W, _ in layers)
    require(size <= 25_000, "The detector stores more than 25,000 numbers.")
    require(operations <= 8000, "The detector needs more than 8,000 multiplications a frame.")
    print(f"The detector stores {size:,} numbers, and needs {operations:,} multiplications.")
    return layers


# %% tags=["show-only"]
import matplotlib.pyplot as plt

glimpse = near_survey()
fig, axes = plt.subplots(3, 10, figsize=(9, 3.4), layout="constrained")
for panels, origin in zip(axes, ["cameras", "citizens", "archive"], strict=True):
    for ax, row in zip(panels, np.flatnonzero(glimpse["source"] == origin)[:30:3], strict=True):
        ax.imshow(glimpse["x"][row].reshape(16, 16), cmap="gray", vmin=30, vmax=210)
        ax.set(xticks=[], yticks=[], title=f"y = {glimpse['y'][row]}")
    panels[0].set_ylabel(origin)
plt.show()

# %% [markdown]
# ## 1. The metric
#
# Set the target first. You will want to score sets in which birds are commoner than they are on
# the island, such as the citizens' photos, and still read the answer in the council's units.


# %% answer="council_cost"
def council_cost(y: np.ndarray, alarm: np.ndarray, prevalence: float = 0.2) -> float:
    """The crowns to expect per 1,000 frames, where a share `prevalence` of frames hold a bird.

    A miss costs 4 and a false alarm 1. `y` and `alarm` are 0/1 or boolean arrays from a set with
    any mix of birds and others, and at least one of each.
    """
    ### BEGIN SOLUTION
    missed, false = np.mean(alarm[y == 1] == 0), np.mean(alarm[y == 0] == 1)
    return 1000 * (4 * prevalence * missed + (1 - prevalence) * false)
    ### END SOLUTION


# %% check="council_cost" points=2 chapter=3 section="Cost-sensitive thresholds"
@check
def _():
    y, alarm = np.array([1, 1, 1, 1, 0, 0, 0, 0]), np.array([1, 1, 1, 0, 1, 1, 0, 0])
    slips = {
        "This is the cost at this set's own share of birds, not at `prevalence`.": 750,
        "This is the cost per frame, not per 1,000 frames.": 0.55,
        "A miss costs 4 and a false alarm 1, not the other way round.": 1825,
    }
    example(call(council_cost, y, alarm, 0.1), 550, slips)
    ### BEGIN HIDDEN TESTS
    y, alarm = np.repeat([0, 1], [50, 10]), np.repeat([1, 0, 1, 0], [5, 45, 7, 3])
    for prevalence, want in [(0.2, 320), (0.5, 650), (0.01, 111)]:
        got = call(council_cost, y, alarm, prevalence)
        expect(got, want, when="the set is not half birds")
    got = call(council_cost, y == 1, alarm == 1, when="the arrays are boolean")
    expect(got, 320, when="the arrays are boolean")
    ### END HIDDEN TESTS


# %% [markdown]
# ## 2. The split
#
# Dev and test must come from the distribution that matters, and must not share a burst with each
# other or with the training set.


# %% answer="split"
def split(
    source: np.ndarray,
    burst: np.ndarray,
    dev_bursts: int,
    test_bursts: int,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Row numbers of (train, dev, test), which between them hold every row once.

    Dev and test are that many whole bursts from the source "cameras", drawn at random with `rng`.
    `burst` gives each frame's burst an id that no other burst has. Bursts may differ in length,
    and rows may come in any order.
    """
    ### BEGIN SOLUTION
    ids = rng.permutation(np.unique(burst[source == "cameras"]))
    dev = np.isin(burst, ids[:dev_bursts])
    test = np.isin(burst, ids[dev_bursts : dev_bursts + test_bursts])
    return np.flatnonzero(~dev & ~test), np.flatnonzero(dev), np.flatnonzero(test)
    ### END SOLUTION


# %% check="split" points=2 chapter=4 section="Data leakage: splitting by group"
@check
def _():
    def checked(source, burst, sizes, seed):
        got = call(split, source, burst, *sizes, np.random.default_rng(seed))
        sets = [indices(rows, len(burst)) for rows in parts(got, 3)]
        every = sorted(np.concatenate(sets)) == list(range(len(burst)))
        require(every, "Every row belongs in exactly one of the three sets.")
        held = source[np.concatenate(sets[1:])]
        require(np.all(held == "cameras"), "Dev and test must come from the cameras alone.")
        counts = [len(set(burst[rows])) for rows in sets]
        require(sum(counts) == len(set(burst)), "A burst is shared between two sets.")
        require(counts[1:] == sizes, "Dev or test has the wrong number of bursts.")
        return frozenset(sets[1])

    source = np.repeat(["cameras", "citizens"], [30, 60])
    checked(source, np.r_[np.arange(30) // 3, 10:70], [4, 3], seed=0)
    ### BEGIN HIDDEN TESTS
    ids = np.random.default_rng(21).integers(0, 90, 400)
    source = np.array(["archive", "cameras", "citizens"])[ids % 3]
    devs = [checked(source, 7 * ids + 100, [9, 5], seed) for seed in (1, 2, 1)]
    require(devs[0] != devs[1], "The bursts must be drawn at random.")
    require(devs[0] == devs[2], "Draw with `rng`, so that the same seed gives the same split.")
    checked(source, ids, [6, 0], seed=3)
    ### END HIDDEN TESTS


# %% [markdown]
# ## 3. The diagnosis
#
# With so few camera frames, one run can mislead. Repeat a run with several seeds, and name a
# problem only when it stands clear of the noise.
#
# | Gap | From | To |
# |---|---|---|
# | `"bias"` | best | train |
# | `"variance"` | train | training-dev, or dev if there is no training-dev |
# | `"mismatch"` | training-dev, if there is one | dev |


# %% answer="diagnose"
def diagnose(costs: dict[str, np.ndarray]) -> str:
    """The name of the gap that is clearly the largest, or else "unclear".

    `costs` has the keys "best", "train", "dev" and perhaps "training-dev". Each array holds the
    costs in the same n >= 2 runs. A gap keeps its sign. Gap A is clearly larger than gap B if
    d = A - B, taken run by run, has a mean above 2 * std(d, ddof=1) / sqrt(n).
    """
    ### BEGIN SOLUTION
    seen = costs.get("training-dev", costs["dev"])
    gaps = {"bias": costs["train"] - costs["best"], "variance": seen - costs["train"]}
    if "training-dev" in costs:
        gaps["mismatch"] = costs["dev"] - seen
    largest = max(gaps, key=lambda name: gaps[name].mean())
    leads = [gaps[largest] - gaps[name] for name in gaps if name != largest]
    clear = all(d.mean() > 2 * d.std(ddof=1) / np.sqrt(len(d)) for d in leads)
    return largest if clear else "unclear"
    ### END SOLUTION


# %% check="diagnose" points=2 chapter=9 section="The training-dev set"
@check
def _():
    costs = {
        "best": np.array([200.0, 210, 190]),
        "train": np.array([220.0, 225, 215]),
        "training-dev": np.array([250.0, 260, 240]),
        "dev": np.array([350.0, 370, 330]),
    }
    slips = {
        "Bias is the gap from the best possible cost to train, not the training cost.": "bias",
        "With a training-dev set, variance ends there and mismatch begins.": "variance",
    }
    example(call(diagnose, costs), "mismatch", slips)
    ### BEGIN HIDDEN TESTS
    noise = "the largest gap leads another by two standard errors or less"
    for gaps, want, when in [
        ([[5, 6, 7], [30, 32, 31]], "variance", "there is no training-dev"),
        ([[20, 21, 22], [5, 6, 5], [-60, -61, -62]], "bias", "a gap is large and negative"),
        ([[10, 10, 10], [11, 20, 29]], "unclear", noise),
        ([[30, 30, 30], [29, 29, 29], [-40, 20, 60]], "unclear", noise),
        ([[10, 50, 90], [15, 56, 94]], "variance", "two gaps rise and fall together"),
        ([[0, 0, 0], [6, 15, 24]], "variance", "a lead is just over two standard errors"),
        ([[0, 0, 0], [0.1, 0.5, 1.0]], "variance", "the gaps are small"),
        ([[0, 0, 0], [0.1, 0.2, 1.0]], "unclear", noise),
        ([[4, 4, 4], [4, 4, 4]], "unclear", "two gaps are equal"),
    ]:
        names = ["best", "train", "training-dev"][: len(gaps)] + ["dev"]
        levels = np.cumsum([[70.0, 75.0, 80.0], *gaps], axis=0)
        costs = dict(reversed(list(zip(names, levels, strict=True))))
        expect(call(diagnose, costs, when="training-dev may be missing"), want, when=when)
    ### END HIDDEN TESTS


# %% [markdown]
# ## 4. Onto the chip
#
# The chip takes raw readings and compares its output with 0. You will probably want to train on
# chosen pixels, normalized, and to set a threshold of your own. All three can be folded into the
# weights, at no cost in operations.


# %% answer="for_chip"
def for_chip(
    layers: Layers, pixels: np.ndarray, mean: np.ndarray, std: np.ndarray, threshold: float
) -> Layers:
    """Layers of the same depth that take all 256 raw readings.

    `layers` were trained on `(x[:, pixels] - mean) / std`, where `pixels` lists distinct columns
    in any order, and their output is a logit. The new output must be that logit minus the logit
    of `threshold`, so that it is above 0 just when the probability is above `threshold`.
    """
    ### BEGIN SOLUTION
    (W, b), *rest = layers
    wide = np.zeros((256, W.shape[1]))
    wide[pixels] = W / std[:, None]
    *body, (W, b) = [(wide, b - (mean / std) @ W), *rest]
    return [*body, (W, b - np.log(threshold / (1 - threshold)))]
    ### END SOLUTION


# %% check="for_chip" points=2 chapter=13 section="Input normalization"
@check
def _():
    layers = [(np.array([[2.0]]), np.array([1.0]))]
    got = call(for_chip, layers, np.array([7]), np.array([100.0]), np.array([50.0]), 0.2)
    W, b = parts(parts(got, 1)[0], 2)
    example(array(W, 256, 1)[6:9, 0], np.array([0, 0.04, 0]))
    slips = {
        "The output is a logit, so the threshold must become a logit too.": -3.2,
        "The threshold moves the output the wrong way.": -4.3863,
        "The mean has to be divided by std, as the readings are.": -197.6137,
    }
    example(array(b, 1)[0], -1.6137, slips)
    ### BEGIN HIDDEN TESTS
    rng = np.random.default_rng(22)
    x, pixels = rng.normal(150, 30, (40, 256)), rng.permutation(256)[:9]
    mean, std = rng.normal(150, 9, 9), rng.uniform(10, 40, 9)
    for sizes in ([9, 1], [9, 9, 1], [9, 6, 4, 1]):
        shapes = list(zip(sizes[:-1], sizes[1:], strict=True))
        layers = [(rng.normal(size=shape), rng.normal(size=shape[1])) for shape in shapes]
        got = parts(call(for_chip, layers, pixels, mean, std, 0.7), len(shapes))
        shapes[0] = (256, sizes[1])
        got = [
            (array(parts(layer, 2)[0], *shape), array(layer[1], shape[1]))
            for layer, shape in zip(got, shapes, strict=True)
        ]
        want = run(layers, (x[:, pixels] - mean) / std) - np.log(7 / 3)
        hint = "The output is wrong when there are several layers, or pixels are out of order."
        require(np.allclose(run(got, x), want, atol=1e-3), hint)
    ### END HIDDEN TESTS


# %% [markdown]
# ## 5. The detector
#
# The marks depend on your *excess cost*: your crowns per 1,000 fresh camera frames, minus those of
# the Bayes-optimal detector on the same frames. That detector knows the birds exactly, has no
# limits, and pays about 25 on Far Island and 20 on Near Island. Never sounding costs 800.
#
# | Excess cost | 360 or more | 255 | 180 | 127 | 90 or less |
# |---|---|---|---|---|---|
# | Marks, of 24 | 0 | 6 | 12 | 18 | 24 |
#
# A detector that breaks a limit earns nothing. Build a simple one first, diagnose it, change one
# thing, and measure again. Look at the frames that it gets wrong, and at the average frame of each
# class and source. `Network([inputs, hidden, 1], rng).fit(x, y, steps, l2=...)` trains a network,
# and `list(zip(net.weights, net.biases))` gives its layers. `help(Network)` lists the options.
#
# The check cell below tests only that the detector fits the chip. To learn how good it is, you must
# spend some of your own frames on a dev set. The test set is Far Island, where the grader runs your
# procedure, so anything that you assume about the shapes of Near Island's birds and drones will
# count against you. Far Island is also harder: a sound procedure's excess cost can be a quarter
# higher there.


# %% answer="detector"
def train_detector(
    x: np.ndarray, y: np.ndarray, source: np.ndarray, burst: np.ndarray, rng: np.random.Generator
) -> Layers:
    """Layers [(W1, b1), (W2, b2), ...] for the chip, learned from a survey, or some of its rows.

    W1 has 256 rows, the last W has one column, and each b is one-dimensional. Take all randomness
    from `rng`, or from fixed seeds. You may call your other functions.
    """
    ### BEGIN SOLUTION
    # Everything that flies lies in this window, and mirroring the window makes a valid frame.
    window = np.arange(256).reshape(16, 16)[4:11, 3:12]
    local, photo = source == "cameras", source == "citizens"
    sky = x[local][:, :48].mean()
    seen = (x[:, window] - sky) / 100

    # The photos are brighter, bolder and cleaner than camera frames: fade them and add grain.
    photos = np.tile(seen[photo] - (x[photo][:, :48].mean() - sky) / 100, (12, 1, 1))
    fade = rng.uniform(0.22, 1, (len(photos), 1, 1))
    grain = np.sqrt(0.15**2 - (0.12 * fade) ** 2) * rng.normal(size=photos.shape)
    cloud = 0.15 * (1 - fade) * rng.normal(size=fade.shape)
    frames = np.concatenate([seen[local], fade * photos + grain + cloud]).astype(np.float32)
    labels = np.concatenate([y[local], np.tile(y[photo], 12)])
    frames, labels = np.concatenate([frames, frames[:, :, ::-1]]), np.tile(labels, 2)

    net = Network([63, 76, 40, 1], rng).fit(frames.reshape(-1, 63), labels, 8000, l2=2e-4)
    first = np.zeros((256, 76))
    first[window.ravel()] = net.weights[0] / 100
    net.weights[0], net.biases[0] = first, net.biases[0] - sky * first.sum(axis=0)
    # The council's threshold is odds of 1 to 4, at the island's prior odds of 1 to 4.
    net.biases[-1] -= np.log(labels.mean() / (1 - labels.mean()))
    return list(zip(net.weights, net.biases, strict=True))
    ### END SOLUTION


# %% check="detector" points=24 chapter=21 section="Part three: diagnosing the errors" test_set=true
def _():
    data, marks = near_survey(), None
    ### BEGIN HIDDEN TESTS
    from hidden.islands import island, readings, survey

    cameras = island(far=True)
    data = survey(cameras, 52_711)
    ### END HIDDEN TESTS
    layers = checked_for_chip(call(train_detector, *data.values(), np.random.default_rng(0)))
    ### BEGIN HIDDEN TESTS

    def crowns(y, alarm):
        return 1000 * np.mean(4 * (y > alarm) + (y < alarm))

    fresh = cameras.sample(30_000, 52_712)
    seen = readings(fresh)
    output = run(layers, seen)
    cost, best = crowns(fresh.y, output > 0), crowns(fresh.y, cameras.posterior(fresh.x) > 0.2)
    marks = round(48 * np.log(360 / np.clip(cost - best, 90, 360)) / np.log(4)) / 2
    print(f"Cost {cost:.0f}, Bayes {best:.0f}, excess {cost - best:.0f}: {marks:g} marks of 24.")

    said, local = run(layers, data["x"]) > 0, data["source"] == "cameras"
    fitted = crowns(data["y"][local], said[local])
    on_photos = np.mean((said != data["y"])[data["source"] == "citizens"])
    fooled = np.mean(output[np.isin(fresh.sprite, ["plane", "kite"])] > 0)
    cuts = np.quantile(output, np.linspace(0.5, 0.95, 46))
    moved = min(crowns(fresh.y, output > cut) for cut in cuts)
    first = layers[0][0].reshape(16, 16, -1)
    at_the_edges = np.count_nonzero(first) - np.count_nonzero(first[3:12, 2:13])
    in_a_mirror = np.roll(seen[:5000].reshape(-1, 16, 16)[:, :, ::-1], -1, axis=2).reshape(-1, 256)
    two_minds = np.mean((run(layers, in_a_mirror) > 0) != (output[:5000] > 0))
    faint = np.mean(output[(fresh.y == 1) & (fresh.contrast < 0.4)] <= 0)
    symptoms = {
        "Another threshold would cost much less. What does each mistake cost?": moved < 0.8 * cost,
        "It is costly even on the survey's camera frames: look for bias.": fitted > best + 200,
        "It often sounds for planes and kites. Can every label be trusted?": fooled > 0.18,
        "It has learned the survey's camera frames by heart: look for variance.": fitted < 5,
        "It errs on many of the citizens' photos. Could they teach it anything?": on_photos > 0.04,
        "Many multiplications go on pixels where nothing flies.": at_the_edges > 1000,
        "It often changes its mind when a frame is mirrored.": two_minds > 0.045,
        "It misses many faint birds. Which frames could be made to teach it?": faint > 0.3,
        "The excess cost is above the 90 crowns that earn full marks.": True,
    }
    for hint in [hint for hint, present in symptoms.items() if present and marks < 24][:2]:
        print("Hint:", hint)
    ### END HIDDEN TESTS
    return marks


partial(_)

# %% [markdown]
# ## 6. The promise
#
# The council must set a budget before it has seen a single alarm, so it wants a promise: a range in
# which the detector's cost will fall. You will not be on the island, so this too is a procedure.
#
# A promise is *kept* if the true cost lies in the range, and the range is of some use: no wider
# than $20 + 22\sqrt{\text{cost}}$, which is 240 crowns at a cost of 100. Frames that you train on
# cannot vouch for the detector, and frames that you hold back cannot teach it.
#
# The grader asks for nine promises. One is for your own detector on Far Island. Eight are for other
# engineers' procedures, on islands with other weather, where costs are very different.
#
# | Promises kept for the others | 7 or 8 | 6 | 5 | fewer |
# |---|---|---|---|---|
# | Marks | 4 | 2 | 1 | 0 |
#
# Your own earns 2 more, if you have kept at least 5 of those.


# %% answer="promise"
def promise(
    train: Callable[[np.ndarray], Layers],
    x: np.ndarray,
    y: np.ndarray,
    source: np.ndarray,
    burst: np.ndarray,
    rng: np.random.Generator,
) -> tuple[float, float]:
    """(low, high): the crowns per 1,000 fresh camera frames that the installed detector will cost.

    `train(rows)` runs a procedure on those row numbers of the survey, and returns layers for `run`.
    The last detector that it returns is the one installed. That must be trained on at least half of
    the camera frames, and on whole bursts. Your own procedure's time counts against the cell's 30
    seconds at each call.
    """
    ### BEGIN SOLUTION
    rows, held, _ = split(source, burst, 400, 0, rng)
    alarm = run(train(rows), x[held]) > 0
    # Frames of a burst are not independent, so redraw whole bursts.
    bursts = np.array(held)[np.argsort(burst[held])].reshape(-1, 3)
    said = np.zeros(len(y), bool)
    said[held] = alarm
    redrawn = bursts[rng.integers(len(bursts), size=(200, len(bursts)))].reshape(200, -1)
    noise = np.std([council_cost(y[again], said[again]) for again in redrawn])
    cost = council_cost(y[held], alarm)
    return cost - 3 * noise, cost + 3 * noise
    ### END SOLUTION


# %% check="promise" points=6 chapter=5 section="Standard error and confidence intervals"
def _():
    def rival(x, y, width, threshold):
        """Least squares on `width` random features of the middle of the frame."""
        W = np.zeros((16, 16, width))
        W[4:11, 3:12] = np.random.default_rng(0).normal(0, 1 / 200, (7, 9, width))
        W[4:11, 3:12] -= W[4:11, 3:12].mean(axis=(0, 1))
        W, b = W.reshape(256, width), np.linspace(-1, 1, width)
        a = np.maximum(x @ W + b, 0)
        centre = a.mean(axis=0)
        v = np.linalg.solve((a - centre).T @ (a - centre) + np.eye(width), (a - centre).T @ y)
        return [(W, b), (v[:, None], np.array([y.mean() - centre @ v - threshold]))]

    def promised(procedure, data):
        trained = []

        def train(rows):
            rows = indices(rows, len(data["y"]))
            trained.append((rows, procedure({name: data[name][rows] for name in data})))
            return trained[-1][1]

        low, high = array(call(promise, train, *data.values(), np.random.default_rng(0)), 2)
        require(trained, "No detector was trained, so there is nothing to promise.")
        rows, layers = trained[-1]
        taught = np.isin(np.arange(len(data["y"])), rows)
        require(np.mean(taught[data["source"] == "cameras"]) >= 0.5, "Too few frames were used.")
        divided = np.intersect1d(data["burst"][taught], data["burst"][~taught])
        require(divided.size == 0, "A burst is divided between training and the frames held back.")
        require(low <= high, "The low end of the range must come first.")
        return low, high, layers

    marks = None
    low, high, _ = promised(lambda data: rival(data["x"], data["y"], 100, 0.3), near_survey())
    print(f"For a simple detector on Near Island, you promise {low:.0f} to {high:.0f} crowns.")
    ### BEGIN HIDDEN TESTS
    from hidden.islands import island, readings, survey

    def outcome(procedure, cameras, data, seed):
        low, high, layers = promised(procedure, data)
        fresh = cameras.sample(8000, seed)
        alarm = run(layers, readings(fresh)) > 0
        cost = 800 * np.mean(~alarm[fresh.y == 1]) + 800 * np.mean(alarm[fresh.y == 0])
        if high - low > 20 + 22 * cost**0.5:
            return "too wide to be of use", cost
        return "too hopeful" if cost > high else "too gloomy" if cost < low else "kept", cost

    verdicts = []
    for seed, (noise, contrast, width, threshold) in enumerate(
        [
            (0.08, (0.8, 1.2), 300, 0.35),
            (0.3, (0.2, 0.7), 500, 0.3),
            (0.1, (0.6, 1.2), 200, 0.3),
            (0.15, (0.3, 1.2), 60, 0.5),
            (0.09, (0.8, 1.2), 300, 0.4),
            (0.22, (0.3, 1.0), 500, 0.3),
            (0.12, (0.5, 1.2), 300, 0.3),
            (0.3, (0.2, 0.6), 40, 0.3),
        ],
        start=61_400,
    ):
        cameras = island(far=seed % 2 == 0).but(noise=noise, contrast=contrast)

        def procedure(data, width=width, threshold=threshold):
            local = data["source"] == "cameras"
            return rival(data["x"][local], data["y"][local], width, threshold)

        verdicts.append(outcome(procedure, cameras, survey(cameras, seed, 300, 300), seed + 50)[0])
    kept = verdicts.count("kept")
    marks = {8: 4, 7: 4, 6: 2, 5: 1}.get(kept, 0)
    print(f"You kept {kept} of 8 promises for other engineers' detectors.")
    if marks < 4:
        commonest = max(sorted(set(verdicts) - {"kept"}), key=verdicts.count)
        print(f"Hint: Most of the promises that you broke were {commonest}.")
    if marks:
        cameras = island(far=True)

        def own(data):
            return checked_for_chip(train_detector(*data.values(), np.random.default_rng(0)))

        try:
            verdict, cost = outcome(own, cameras, survey(cameras, 52_711), 52_713)
            print(f"Your own detector cost {cost:.0f} crowns, and your promise was {verdict}.")
        except Exception:
            verdict = "not tested, since task 5 gave no detector that fits the chip"
        marks += 2 * (verdict == "kept")
        if verdict != "kept":
            print(f"Hint: The promise for your own detector was {verdict}.")
    ### END HIDDEN TESTS
    return marks


partial(_)

# %% [markdown] task="workbench" points=4 chapter=8 section="Build a simple system first"
# ## 7. The workbench
#
# Keep below the experiments that your memo relies on, as code that your instructor could run again.
# Add as many cells as you like. The grader runs every cell under a time limit, so give each slow
# cell the tag `skip-execution` (under the cogs in JupyterLab's right sidebar). It is then left out,
# and your instructor sees the output that you saved.
#
# === BEGIN MARK SCHEME ===
#
# - [+1] Dev set: choices are made on a dev set of whole camera bursts.
# - [+1] One change: runs are compared by the council's cost, with one thing changed at a time.
# - [+1] Noise: at least one comparison is repeated over seeds, or has a standard error.
# - [+1] Looking: the workbench shows frames, such as mistakes, labels or averages.
#
# === END MARK SCHEME ===

# %% scratch=true
# For a start:
# data = near_survey()
# train, dev, test = split(data["source"], data["burst"], 300, 0, np.random.default_rng(0))

# %% [markdown]
# ## 8. The memo
#
# Write to Far Island's council, in at most 400 words and one table. Say what they should expect to
# pay and how sure you are, what was wrong with your first system and what you did about it, which
# of their sources you used and why, and what could still go wrong. Your instructor marks the memo.

# %% [markdown] answer="memo" points=8 chapter=21 section="Take-away"
# There is no single model memo, and the detector's cost is not marked again here. The archive calls
# planes and kites birds, and is best left out. The citizens' photos help, though they are brighter
# and bolder than camera frames. Real risks include unseen birds, a reused dev set and prevalence.
#
# - [+2] Recommendation: gives the expected cost, its uncertainty and both limits, in plain words.
# - [+2] Diagnosis: names the first system's largest gap, and the remedy that followed from it.
# - [+2] Sources: says which sources helped and which did harm, and why.
# - [+2] Risk: names a real limit of the work, and how to watch for it.
# - [-1] Unbacked: a claim has no figure of the writer's own behind it.
# - [-1] Length: runs well past 400 words.

# %% [markdown]
# ## The last rehearsal
#
# Here is your procedure, trained on most of Near Island's survey and scored on the rest by your own
# metric. The dot is where your detector sounds. The curve is ragged because the frames are few, so
# do not chase its lowest point. But if the dot is far up one side, crowns are going to waste.

# %% tags=["show-only"]
taught, unseen, _ = split(glimpse["source"], glimpse["burst"], 300, 0, np.random.default_rng(7))
chip = train_detector(*(column[taught] for column in glimpse.values()), np.random.default_rng(0))
chip_output, unseen_y = run(chip, glimpse["x"][unseen]), glimpse["y"][unseen]
offsets = np.linspace(-4, 4, 41)

fig, ax = plt.subplots(layout="constrained")
ax.plot(
    offsets, [council_cost(unseen_y, chip_output > at) for at in offsets], label="your detector"
)
ax.plot(0, council_cost(unseen_y, chip_output > 0), "o", color="C0")
ax.axhline(20, color="black", linestyle="--", label="Bayes, roughly")
ax.set(xlabel="Output above which the alarm sounds", ylabel="Crowns per 1,000 frames", ylim=0)
ax.legend()
plt.show()
