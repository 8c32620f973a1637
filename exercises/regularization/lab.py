# %% [markdown]
# # Lab: the village with 1,500 frames
#
# A village outside Peacetopia wants a detector of its own, and can afford to label 1,500 frames.
# Its network has learned every one of them by heart, and is wrong about a fifth of all others.
# There is no money for more labels.
#
# You will write five remedies, decide by experiment when one of them is safe, and see which earns
# its keep. Allow 60 to 90 minutes. The lab follows chapters 11 and 12.
# As in the book, examples are rows, and a layer computes `x @ W + b`.

# %%
import numpy as np
from labcheck import array, call, check, decide, example, expect, matches, partial, parts, require
from villages import cases, fit

# %% [markdown]
# ## 1. L2, layer by layer
#
# Nearly all of this network's weights are in its first layer, so it may need a firmer hand than the
# last. Give each weight matrix its own $\lambda$. With $m$ training examples, the cost gains
#
# $$\sum_l \frac{\lambda_l}{2m} \sum_{i,j} \left(W^{[l]}_{ij}\right)^2,$$
#
# and the gradient must gain the derivative of exactly that.


# %% answer="add_l2"
def add_l2(
    cost: float,
    gradients: dict[str, np.ndarray],
    parameters: dict[str, np.ndarray],
    lambdas: dict[str, float],
    m: int,
) -> tuple[float, dict[str, np.ndarray]]:
    """The cost and all its gradients, with the penalty added.

    `gradients` and `parameters` have the same keys, such as "W1" and "b1". Only the arrays that are
    named in `lambdas` are penalized. The other gradients are returned as they are.
    """
    ### BEGIN SOLUTION
    total = dict(gradients)
    for name, strength in lambdas.items():
        cost = cost + strength / (2 * m) * np.sum(parameters[name] ** 2)
        total[name] = gradients[name] + strength / m * parameters[name]
    return cost, total
    ### END SOLUTION


# %% check="add_l2" points=3 chapter=11 section="L2 regularization and weight decay"
@check
def _():
    parameters = {"W1": np.array([[3.0, -1.0]]), "b1": np.array([5.0, 5.0])}
    gradients = {"W1": np.array([[1.0, 1.0]]), "b1": np.array([0.5, 0.5])}
    cost, total = parts(call(add_l2, 2.0, gradients, parameters, {"W1": 4.0}, 10), 2)
    slips = {
        "The penalty is lambda / (2m) times the squares: the 2 is missing.": 6.0,
        "The penalty must be divided by m.": 22.0,
        "Square each weight, and then add them up.": 2.8,
        "Only the arrays named in `lambdas` are penalized, and not the biases.": 14.0,
    }
    example(cost, 4.0, slips)
    slips = {
        "The cost has its penalty, but the gradient does not.": gradients,
        "Differentiating the square cancels the 2.": {"W1": [[1.6, 0.8]], "b1": [0.5, 0.5]},
    }
    example(total, {"W1": np.array([[2.2, 0.6]]), "b1": np.array([0.5, 0.5])}, slips)
    ### BEGIN HIDDEN TESTS
    rng = np.random.default_rng(61)
    shapes = {"W1": (4, 3), "b1": (3,), "W2": (3, 3), "W3": (3, 1)}
    p, g = ({k: rng.normal(size=shape) for k, shape in shapes.items()} for _ in range(2))
    want = 0.4 + (7 * np.vdot(p["W1"], p["W1"]) + 0.5 * np.vdot(p["W3"], p["W3"])) / 50
    moved = g | {"W1": g["W1"] + 0.28 * p["W1"], "W3": g["W3"] + 0.02 * p["W3"]}
    got = call(add_l2, 0.4, g, p, {"W3": 0.5, "W1": 7.0}, 25, when="a matrix has no lambda")
    expect(got, (want, moved), when="several arrays have their own lambdas")
    expect(call(add_l2, 0.4, g, p, {}, 25), (0.4, g), when="`lambdas` is empty")
    ### END HIDDEN TESTS


# %% [markdown]
# ## 2. Dropout by teams
#
# During training, inverted dropout silences each unit at random and turns up the survivors, so that
# the next layer receives the same amount on average. At test time it does nothing at all.
#
# Silencing a unit achieves little if its twin carries the same news. So here the units are in
# *teams*, and a team is kept or dropped as one. Teams of one unit give the dropout of chapter 12.


# %% answer="dropout"
def dropout(
    a: np.ndarray, team: np.ndarray, keep_prob: np.ndarray, training: bool, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """(output, mask), both with the shape of `a`, which is (examples, units).

    Unit j is in team number `team[j]`, counting from 0. In training, team k is kept whole with the
    chance `keep_prob[k]` > 0, by a fresh draw for every example and team, and the output's expected
    value is `a`. The mask is True where an entry was kept, even if that entry is 0. Outside
    training, everything is kept.
    """
    ### BEGIN SOLUTION
    if not training:
        return a, np.ones(a.shape, bool)
    kept = rng.random((len(a), len(keep_prob))) < keep_prob
    return a * kept[:, team] / keep_prob[team], kept[:, team]
    ### END SOLUTION


# %% check="dropout" points=3 chapter=12 section="Dropout"
@check
def _():
    def dropped(a, team, keep, training, seed=0):
        got = parts(call(dropout, a, team, keep, training, np.random.default_rng(seed)), 2)
        return array(got[0], *a.shape), array(got[1], *a.shape)

    a, team, keep = np.full((4000, 3), 8.0), np.array([0, 1, 1]), np.array([0.8, 0.25])
    out, mask = dropped(a, team, keep, True)
    require(set(mask.flat) <= {0, 1}, "The mask holds only True and False.")
    require(mask.std(axis=0).all(), "Every example needs a mask of its own.")
    require(matches(mask[:, 1], mask[:, 2]), "The units of a team are kept or dropped together.")
    share = mask.mean(axis=0)[:2]
    require(abs(share - (1 - keep)).max() > 0.04, "keep_prob is the chance of keeping a unit.")
    require(abs(share - keep).max() < 0.04, "Team k must be kept with the chance keep_prob[k].")
    require(matches(out != 0, mask), "The output must be zero just where this mask drops a unit.")
    slips = {"The kept units were not rescaled.": [8, 8, 8]}
    example(out.max(axis=0), [10, 32, 32], slips)
    out, mask = dropped(a, team, keep, False)
    require(matches(out, a) and mask.all(), "At test time nothing is dropped or scaled.")
    ### BEGIN HIDDEN TESTS
    a = np.random.default_rng(62).integers(-2, 3, (3000, 6)) * 0.7
    team, keep = np.array([3, 1, 0, 2, 3, 0]), np.array([0.1, 0.5, 1.0, 0.5])
    out, mask = dropped(a, team, keep, True, seed=1)
    expect(out, a * mask / keep[team], when="there are several teams, in no order")
    hint = "The mask keeps the wrong share of entries when some entries of `a` are 0."
    require(abs(mask.mean(axis=0) - keep[team]).max() < 0.05, hint)
    require(matches(mask[:, [0, 2]], mask[:, 4:]), "The units of a team need not be neighbours.")
    together = np.mean(mask[:, 0] == mask[:, 1])
    require(abs(together - 0.5) < 0.05, "Teams must be kept independently of each other.")
    same, other = (dropped(a, team, keep, True, seed)[1] for seed in (1, 2))
    require(matches(same, mask) and not matches(other, mask), "Draw the mask with `rng`.")
    ### END HIDDEN TESTS


# %% [markdown]
# ## 3. L1, with real zeros
#
# The village's camera has a slow processor, which could skip any weight that is exactly zero. L1's
# gradient only makes small weights hop back and forth across zero. A *proximal* step lets them
# land: take the ordinary step, then move each weight towards zero, and stop it if it gets there.
#
# Birds appear near the middle of a frame, so the village wants to press harder on the weights of
# the outer pixels. Each input, which is a row of `W`, gets its own strength. Better still
# would be a whole row of zeros, for then that pixel need not be read at all. A second penalty, on
# the *length* of each row, does for rows what L1 does for single weights.


# %% answer="proximal_step"
def proximal_step(
    W: np.ndarray, dW: np.ndarray, rate: float, strength: np.ndarray, row_strength: np.ndarray
) -> np.ndarray:
    """W after one proximal step, where `dW` is the gradient of the cost without its penalties.

    First take the gradient step. Then each weight in row i moves towards zero by
    rate * strength[i], without crossing it. Last, row i keeps its direction while its length,
    the root of the sum of its squares, falls by rate * row_strength[i], but not below zero.
    """
    ### BEGIN SOLUTION
    stepped = W - rate * dW
    shrunk = np.sign(stepped) * np.maximum(np.abs(stepped) - rate * strength[:, None], 0)
    length = np.linalg.norm(shrunk, axis=1, keepdims=True)
    shorter = np.maximum(length - rate * row_strength[:, None], 0)
    return shrunk * shorter / np.where(length > 0, length, 1)
    ### END SOLUTION


# %% check="proximal_step" points=3 chapter=11 section="L1 regularization and sparsity"
@check
def _():
    W, dW = np.array([[1.0, -1.0, 0.3]]), np.array([[1.0, 1.0, 2.0]])
    slips = {
        "A weight crossed zero. Step first, then shrink, and stop at zero.": [[0.7, -0.9, -0.1]],
        "The pull towards zero is rate * strength, not strength.": [[0, 0, 0]],
        "Large weights move towards zero too, not just small ones.": [[0.9, -1.1, 0]],
    }
    got = call(proximal_step, W, dW, 0.1, np.array([2.0]), np.zeros(1))
    example(got, [[0.7, -0.9, 0]], slips)
    W = np.array([[3.0, -4.0], [0.3, 0.4]])
    slips = {
        "row_strength has no effect on your result.": W,
        "A row shrinks as a whole, and keeps its direction.": [[2, -3], [0, 0]],
        "A short row stops at zero: it does not turn round.": [[2.4, -3.2], [-0.3, -0.4]],
    }
    got = call(proximal_step, W, 0 * W, 0.5, np.zeros(2), np.array([2.0, 2.0]))
    example(got, [[2.4, -3.2], [0, 0]], slips)
    ### BEGIN HIDDEN TESTS
    W, dW = np.random.default_rng(64).normal(size=(2, 4, 4))
    W[0, 0] = 0
    strength = np.array([0.1, 0.0, 3.0, 1.0])
    free, pull = W - 0.4 * dW, 0.4 * strength
    got = call(proximal_step, W, dW, 0.4, strength, np.zeros(4))
    want = free - free.T.clip(-pull, pull).T
    slips = {"Each strength belongs to a row of W, not a column.": free - free.clip(-pull, pull)}
    expect(got, want, when="a weight starts at zero or changes sign", slips=slips)
    require(matches(np.asarray(got) == 0, want == 0), "The zeros must be exact.")
    W = np.array([[6.0, -13.0, 0.5], [0.5, -1.0, 0.0], [0.0, 3.0, 0.0]])
    got = call(
        proximal_step, W, 0 * W, 1.0, np.ones(3), np.array([6.5, 1, 0.5]), when="a row is all zeros"
    )
    want = np.array([[2.5, -6, 0], [0, 0, 0], [0, 1.5, 0]])
    expect(got, want, when="both penalties act, and differ from row to row")
    got = call(proximal_step, np.array([[0.3, -0.4]]), np.zeros((1, 2)), 0.1, *np.eye(2)[:, 1:])
    expect(got, [[0.24, -0.32]], when="a short row survives")
    ### END HIDDEN TESTS


# %% [markdown]
# ## 4. When to stop
#
# Dev cost wobbles, so stopping at its first rise is too hasty, and a tiny improvement is no reason
# to carry on. The rule below must decide as training goes, without looking ahead.


# %% answer="early_stop"
def early_stop(dev_costs: list[float], patience: int, min_gain: float) -> tuple[int, int]:
    """(the epoch whose weights are kept, the last epoch that is run), counting from 0.

    Epoch 0 sets the record. A later epoch sets a new record only if its cost is more than
    `min_gain` below the record. Training ends after `patience` >= 1 epochs in a row without a new
    record, or when the list does. The weights of the last record are kept.
    """
    ### BEGIN SOLUTION
    record = 0
    for epoch, cost in enumerate(dev_costs):
        if cost < dev_costs[record] - min_gain:
            record = epoch
        if epoch - record >= patience:
            break
    return record, epoch
    ### END SOLUTION


# %% check="early_stop" points=2 chapter=12 section="Early stopping"
@check
def _():
    slips = {
        "Training should have ended before the low cost at epoch 7.": (7, 7),
        "Training went on for one epoch too long.": (3, 6),
        "Keep the weights of the record, not those of the last epoch.": (5, 5),
        "Training stopped too soon after the record at epoch 3.": (3, 4),
    }
    example(call(early_stop, [9.0, 7.0, 8.0, 5.0, 6.0, 5.5, 6.0, 1.0], 2, 0.0), (3, 5), slips)
    ### BEGIN HIDDEN TESTS
    for costs, patience, gain, want, when in [
        ([9, 8.75, 8.9, 2], 2, 0.5, (0, 2), "a gain is smaller than min_gain"),
        (
            [9, 8.75, 8.5, 8.25, 8, 8],
            3,
            0.6,
            (3, 5),
            "small gains add up over several epochs",
        ),
        ([4, 4, 4, 4], 2, 0.0, (0, 2), "a cost equals the record"),
        ([5, 4, 3], 5, 0.0, (2, 2), "patience never runs out"),
        ([5], 1, 0.0, (0, 0), "patience never runs out"),
    ]:
        expect(
            call(early_stop, costs, patience, gain, when="patience may not run out"),
            want,
            when=when,
        )
    ### END HIDDEN TESTS


# %% [markdown]
# ## 5. Frames for nothing
#
# A bird in a mirror is still a bird, and so is one that has moved a pixel. Take care at the edges:
# clouds that leave on the right do not come back on the left, and a strip of zeros is a mark that
# no real frame has.


# %% answer="augment"
def augment(frames: np.ndarray, mirror: np.ndarray, right: np.ndarray) -> np.ndarray:
    """New frames, with the shape of `frames`, which is (m, height, width).

    Frame i is first flipped left to right if `mirror[i]`, then moved `right[i]` pixels to the right
    (to the left if negative). The gap that opens is filled by repeating the nearest column.
    """
    ### BEGIN SOLUTION
    width = frames.shape[2]
    flipped = np.where(mirror[:, None, None], frames[:, :, ::-1], frames)
    columns = np.clip(np.arange(width) - right[:, None], 0, width - 1)
    return np.take_along_axis(flipped, columns[:, None, :], axis=2)
    ### END SOLUTION


# %% check="augment" points=2 chapter=12 section="Data augmentation"
@check
def _():
    frames = np.array([[[1.0, 2, 3, 4]]])
    slips = {
        "Pixels wrap round to the other side. Repeat the nearest column instead.": [[[1, 4, 3, 2]]],
        "The gap is filled with zeros. Repeat the nearest column instead.": [[[0, 4, 3, 2]]],
        "The frame moved the wrong way, or moved before it was flipped.": [[[3, 2, 1, 1]]],
        "The frame was not flipped left to right.": [[[1, 1, 2, 3]]],
    }
    example(call(augment, frames, np.array([True]), np.array([1])), [[[4, 4, 3, 2]]], slips)
    ### BEGIN HIDDEN TESTS
    frames = np.random.default_rng(66).normal(size=(6, 3, 5))
    mirror, right = np.arange(6) % 2 == 0, np.array([0, 0, -2, 2, 3, -1])
    want = [
        np.pad(np.fliplr(f) if flip else f, [(0, 0), (3, 3)], "edge")[:, 3 - r : 8 - r]
        for f, flip, r in zip(frames, mirror, right, strict=True)
    ]
    got = call(augment, frames, mirror, right, when="a move is zero or negative")
    expect(got, np.array(want), when="frames have different flips, and moves of either sign")
    ### END HIDDEN TESTS


# %% [markdown]
# ## 6. Decision: which copies are safe?
#
# A bird in a mirror is still a bird. But a bird flying east, in a mirror, is flying west. Other
# villages label their frames for purposes of their own, and the labels reach you as bare numbers.
# Each has only 24 training frames, so augmentation would help a great deal, if it keeps labels
# true.
#
# | Choice | Copies that join the training frames |
# |---|---|
# | `"mirror"` | flipped left to right |
# | `"shift"` | moved one pixel left, and one pixel right |
# | `"both"` | all of those, and flipped copies that are also moved |
# | `"neither"` | none |
#
# Choose the one that gives the lowest error on new frames. Nothing in the arguments states the
# answer, so you must measure it. The villages' learner is `predict = fit(frames, y)`, and
# `predict(new_frames)` gives labels.


# %% answer="decision"
def choose_copies(train: tuple[np.ndarray, np.ndarray], dev: tuple[np.ndarray, np.ndarray]) -> str:
    """One of the four choices in the table. Each argument is (frames, y), as in task 5."""
    ### BEGIN SOLUTION
    (frames, y), (dev_frames, dev_y) = train, dev

    def error(flips, moves):
        copies = [
            augment(frames, np.full(len(y), flip), np.full(len(y), move))
            for flip in flips
            for move in moves
        ]
        predict = fit(np.concatenate(copies), np.tile(y, len(copies)))
        return np.mean(predict(dev_frames) != dev_y)

    errors = {
        "neither": error([False], [0]),
        "mirror": error([False, True], [0]),
        "shift": error([False], [0, -1, 1]),
        "both": error([False, True], [0, -1, 1]),
    }
    return min(errors, key=errors.get)
    ### END SOLUTION


# %% check="decision" points=5 chapter=12 section="Data augmentation"
def _():
    seed = 0
    ### BEGIN HIDDEN TESTS
    seed = 132_994_067_096_372
    ### END HIDDEN TESTS
    return decide(choose_copies, cases(seed), points=5)


partial(_)

# %% [markdown]
# ## The village's network
#
# One hidden layer, plain mini-batch descent, and your five functions. Birds are centred on column 7
# of 16, so a mirrored frame is moved one pixel left to put them back.

# %% tags=["show-only"]
import matplotlib.pyplot as plt

from mlstrategy.city import CAMERAS
from mlstrategy.network import sigmoid

village, dev_set = CAMERAS.sample(1500, seed=1), CAMERAS.sample(3000, seed=2)
outer = np.ones((16, 16))
outer[4:11, 3:12] = 0.1


def train_village(lam=0.0, keep=1.0, team_size=1, l1=0.0, mirrors=False, rate=0.3, epochs=60):
    dice, team = np.random.default_rng(0), np.arange(48) // team_size
    keep, pressure = np.full(team[-1] + 1, keep), l1 * outer.ravel()
    p = {"W1": dice.normal(0, 0.09, (256, 48)), "b1": np.zeros(48), "b2": np.zeros(1)}
    p["W2"] = dice.normal(0, 0.2, (48, 1))
    errors, costs = [], []
    for _epoch in range(epochs):
        flip = mirrors & (dice.random(1500) < 0.5)
        frames = np.reshape(augment(village.x.reshape(-1, 16, 16), flip, -1 * flip), (-1, 256))
        for rows in dice.permutation(1500).reshape(-1, 75):
            z = frames[rows] @ p["W1"] + p["b1"]
            out, mask = map(np.asarray, dropout(np.maximum(z, 0), team, keep, True, dice))
            d_logit = (sigmoid(out @ p["W2"] + p["b2"]) - village.y[rows, None]) / 75
            # The backward pass uses the forward pass's mask, and its scaling.
            dz = d_logit @ p["W2"].T * mask / keep[team] * (z > 0)
            dW, db = frames[rows].T @ dz, dz.sum(axis=0)
            g = {"W1": dW, "b1": db, "W2": out.T @ d_logit, "b2": d_logit.sum(axis=0)}
            _, g = add_l2(0.0, g, p, {"W1": lam, "W2": lam / 10}, 1500)
            first = np.asarray(proximal_step(p["W1"], g["W1"], rate, pressure, 15 * pressure))
            p = {name: p[name] - rate * g[name] for name in p} | {"W1": first}
        logit = (np.maximum(dev_set.x @ p["W1"] + p["b1"], 0) @ p["W2"] + p["b2"])[:, 0]
        errors.append(np.mean((logit > 0) != dev_set.y))
        costs.append(np.mean(np.logaddexp(0, logit) - dev_set.y * logit))
    return np.array(errors), costs, p["W1"] == 0


remedies = {
    "none": {},
    "L2": {"lam": 15},
    "dropout": {"keep": 0.5},
    "mirrors": {"mirrors": True},
    "L1": {"l1": 0.002},
}
plt.style.use("seaborn-v0_8-colorblind")
fig, ax = plt.subplots(layout="constrained")
for remedy, settings in remedies.items():
    dev_errors, dev_costs, zeros = train_village(**settings)
    kept, _ = early_stop(dev_costs, patience=8, min_gain=0.002)
    ax.plot(100 * dev_errors, "o-" if settings else "ko-", markevery=[kept], label=remedy)
    print(
        f"{remedy:8} dev error {dev_errors[-1]:.1%}, or {dev_errors[kept]:.1%} with early stopping."
        f" Zero: {zeros.mean():.0%} of W1, {zeros.all(axis=1).sum()} rows."
    )
ax.set(xlabel="Epoch (a dot marks the weights that early stopping keeps)", ylabel="Dev error (%)")
ax.legend()
plt.show()

# %% [markdown]
# Four things to try, which are not marked.
#
# - L1 had help that L2 did not: it was told where the birds are. Set `outer[:] = 1`, and call
#   `train_village` again. How much of its lead was that knowledge?
# - Give dropout a `team_size` of 4, then 24. Is it still a remedy?
# - Combine the two best remedies. Do their gains add up?
# - Early stopping watched the dev *cost*. Did it lower the dev *error*? Why might the two disagree?
