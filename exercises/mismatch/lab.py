# %% [markdown]
# # Lab: the harbour after dark
#
# The harbour master has borrowed the city's detector, which was trained by day, and says that it is
# useless at night. You have ten working days, plenty of daytime frames, and only a few from the
# harbour. Before you fix anything, you need to know what is broken.
#
# You will tally the mistakes, audit the labels, separate variance from mismatch, try two remedies,
# and decide where ten days should go. Allow 60 to 90 minutes. The lab follows chapters 8 to 10.

# %%
import numpy as np
from labcheck import (
    array,
    call,
    check,
    decide,
    example,
    expect,
    indices,
    number,
    partial,
    parts,
    require,
)
from harbours import cases

# %% [markdown]
# The harbour's frames are darker and grainier, and the birds that fly there at night are herons.
# The frames were labelled at the end of a long shift, and some of the labels are wrong.

# %% tags=["show-only"]
import matplotlib.pyplot as plt

from mlstrategy.city import CAMERAS, NEW_SPECIES
from mlstrategy.network import Network

dice = np.random.default_rng(0)
harbour = NEW_SPECIES.but(noise=0.17, brightness=-0.4)
pool = CAMERAS.sample(12_000, dice) + harbour.sample(2400, dice)
pool_source = np.repeat(["day", "harbour"], [12_000, 2400])
pool_y = pool.y ^ ((pool_source == "harbour") & (dice.random(len(pool)) < 0.04))

fig, axes = plt.subplots(2, 8, figsize=(8, 2.5), layout="constrained")
for ax, row in zip(axes.flat, [*range(8), *range(-8, 0)], strict=True):
    ax.imshow(pool.x[row].reshape(16, 16), cmap="gray", vmin=-1.5, vmax=0.6)
    ax.set_title(pool.sprite[row], size=9)
    ax.set(xticks=[], yticks=[], ylabel="" if row % 8 else pool_source[row])
plt.show()

# %% [markdown]
# ## 1. The tally
#
# You look through a random sample of the dev mistakes, and note the causes of each. A mistake can
# have several, or none that you can see. Curing one cause can at best remove every mistake that has
# it. More cautiously, it removes only those that have no other cause.


# %% answer="ceilings"
def ceilings(notes: list[list[str]], dev_error: float) -> dict[str, tuple[float, float]]:
    """{cause: (cautious, at best)}: how far dev error would fall if that cause were cured.

    `notes` has a list of causes for each sampled mistake. A cause that was noted twice for one
    mistake counts once. The results are in the units of `dev_error`.
    """
    ### BEGIN SOLUTION
    mistakes = [set(note) for note in notes]
    each = dev_error / len(mistakes)
    return {
        cause: (
            each * sum(mistake == {cause} for mistake in mistakes),
            each * sum(cause in mistake for mistake in mistakes),
        )
        for cause in set().union(*mistakes)
    }
    ### END SOLUTION


# %% check="ceilings" points=2 chapter=8 section="Counting mistakes by cause"
@check
def _():
    notes = [["faint"], ["faint", "kite"], ["faint"], ["kite", "faint"], []]
    slips = {
        "These are shares of the mistakes. Scale them by the dev error.": (0.4, 0.8, 0.4),
        "A mistake with no known cause still counts in the total.": (0.05, 0.1, 0.05),
        "Divide by the number of mistakes, not of causes noted.": (1 / 30, 1 / 15, 1 / 30),
    }
    example(
        call(ceilings, notes, 0.1),
        {"faint": (0.04, 0.08), "kite": (0, 0.04)},
        {hint: {"faint": (a, b), "kite": (0, c)} for hint, (a, b, c) in slips.items()},
    )
    ### BEGIN HIDDEN TESTS
    notes = [["a"], ["b", "c"], ["c"], ["a", "b", "c"], [], ["c"], [], ["d"]]
    want = {"a": (2, 4), "b": (0, 4), "c": (4, 8), "d": (2, 2)}
    expect(call(ceilings, notes, 16.0), want, when="the list of notes is longer")
    notes[0], notes[1] = ["a", "a"], ["b", "c", "b"]
    expect(call(ceilings, notes, 16.0), want, when="a cause is noted twice for one mistake")
    ### END HIDDEN TESTS


# %% [markdown]
# ## 2. An audit of the labels
#
# Some of the "mistakes" are the labeller's. It is tempting to recheck only the frames on which the
# model and the label disagree, but that can only flatter the model: where they agree, both may be
# wrong. So you recheck a random sample of each kind, with more effort on the disagreements.


# %% answer="audited_error"
def audited_error(y: np.ndarray, predicted: np.ndarray, audit: dict[int, int]) -> float:
    """An unbiased estimate of the model's error against the true labels, over all the frames.

    `audit` maps each rechecked row to its true label. Among the rows where `predicted` agrees with
    `y`, and among those where it does not, a random sample was rechecked, at different rates.
    Let each sample speak for its own kind of row. A kind that has any rows has some rechecked.
    """
    ### BEGIN SOLUTION
    agree = predicted == y
    total = 0.0
    for kind in set(agree):
        wrong = [predicted[row] != truth for row, truth in audit.items() if agree[row] == kind]
        total += np.mean(agree == kind) * np.mean(wrong)
    return total
    ### END SOLUTION


# %% check="audited_error" points=3 chapter=8 section="Label noise"
@check
def _():
    y, predicted = np.ones(100, int), np.repeat([0, 1], [20, 80])
    audit = {0: 1, 1: 1, 2: 1, 3: 0} | {row: int(row > 20) for row in range(20, 30)}
    slips = {
        "Where the model and the label agree, both can be wrong.": 0.15,
        "The two kinds were sampled at different rates. Weight each by its size.": 4 / 14,
        "This corrects the rechecked rows alone. They speak for the others too.": 0.2,
    }
    example(call(audited_error, y, predicted, audit), 0.23, slips)
    ### BEGIN HIDDEN TESTS
    y = np.arange(60) % 2
    predicted = np.where(np.arange(60) % 5 == 0, 1 - y, y)
    audit = {55: 1, 10: 1, 5: 0, 41: 1, 2: 1, 33: 1, 8: 0, 17: 1, 24: 0}
    when = "both classes occur"
    expect(call(audited_error, y, predicted, audit), 0.2 / 3 + 0.8 / 6, when=when)
    got = call(audited_error, y, y, audit, when="the model agrees with every label")
    expect(got, 3 / 9, when="the model agrees with every label")
    ### END HIDDEN TESTS


# %% [markdown]
# ## 3. A training-dev set
#
# From train to dev two things change: the frames are unseen, and they come from elsewhere. A
# training-dev set changes only the first. To do that job, it must have the same mix of sources as
# the training set, *after* dev has taken its share of the scarce one.


# %% answer="carve"
def carve(
    source: np.ndarray, target: str, dev_size: int, share: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Row numbers of (train, training-dev, dev), which between them hold every row once.

    Dev is `dev_size` rows of the source `target`. Of the rows that remain in each source,
    training-dev takes the given `share`, rounded up or down. Draw both with `rng`.
    """
    ### BEGIN SOLUTION
    train, training_dev = [], []
    for name in np.unique(source):
        rows = rng.permutation(np.flatnonzero(source == name))
        if name == target:
            dev, rows = rows[:dev_size], rows[dev_size:]
        cut = round(share * len(rows))
        training_dev.append(rows[:cut])
        train.append(rows[cut:])
    return np.concatenate(train), np.concatenate(training_dev), dev
    ### END SOLUTION


# %% check="carve" points=3 chapter=9 section="The training-dev set"
@check
def _():
    def checked(source, target, dev_size, share, seed):
        got = call(carve, source, target, dev_size, share, np.random.default_rng(seed))
        train, training_dev, dev = (indices(rows, len(source)) for rows in parts(got, 3))
        every = sorted([*train, *training_dev, *dev]) == list(range(len(source)))
        require(every, "Every row belongs in exactly one set. Nobody trains on training-dev.")
        require(list(source[dev]) == [target] * dev_size, "Dev is dev_size rows of the target.")
        for name in set(source):
            held, kept = np.sum(source[training_dev] == name), np.sum(source[train] == name)
            hint = "Training-dev needs the same share of what dev leaves of every source."
            require(abs(held - share * (held + kept)) < 0.999, hint)
        return set(training_dev), set(dev)

    checked(np.repeat(["day", "harbour"], [200, 100]), "harbour", 60, 0.25, seed=0)
    ### BEGIN HIDDEN TESTS
    source = np.random.default_rng(51).choice(["web", "pier", "day"], 500, p=[0.5, 0.2, 0.3])
    first, second, again = (checked(source, "pier", 33, 0.17, seed) for seed in (1, 2, 1))
    require(first[0] != second[0] and first[1] != second[1], "Draw both held-out sets at random.")
    require(first == again, "Draw with `rng`, so that the same seed gives the same split.")
    checked(source, "pier", int(np.sum(source == "pier")), 0.1, seed=3)
    ### END HIDDEN TESTS


# %% [markdown]
# ## 4. Turning up the harbour
#
# The first remedy is to train again on everything. A few hundred harbour frames are lost among
# twelve thousand others, unless each counts for more in the cost.


# %% answer="source_weights"
def source_weights(source: np.ndarray, influence: dict[str, float]) -> np.ndarray:
    """A weight for each row, equal within a source, with a mean of 1 over all rows.

    The *total* weights of the sources stand in the proportions given by `influence`, which need not
    sum to 1. It lists every source that occurs, and perhaps others, which are ignored.
    """
    ### BEGIN SOLUTION
    weights = np.zeros(len(source))
    for name in np.unique(source):
        weights[source == name] = influence[name] / np.sum(source == name)
    return weights / weights.mean()
    ### END SOLUTION


# %% check="source_weights" points=2 chapter=9 section="Adding out-of-distribution data"
@check
def _():
    source = np.array(["day", "day", "harbour", "day", "day"])
    slips = {
        "`influence` is a source's total weight, not the weight of each row.": [1.0] * 5,
        "The weights must have a mean of 1, not a sum of 1.": [0.125, 0.125, 0.5, 0.125, 0.125],
    }
    got = call(source_weights, source, {"day": 0.5, "harbour": 0.5})
    example(got, [0.625, 0.625, 2.5, 0.625, 0.625], slips)
    ### BEGIN HIDDEN TESTS
    source = np.array(list("abcabaaa"))
    want = np.array([0.4, 3, 0, 0.4, 3, 0.4, 0.4, 0.4])
    for influence, when in [
        ({"c": 0, "b": 3, "a": 1}, "the influences do not sum to 1"),
        ({"c": 0, "b": 3, "a": 1, "d": 5}, "`influence` lists a source that does not occur"),
    ]:
        expect(call(source_weights, source, influence, when="a source is absent"), want, when=when)
    ### END HIDDEN TESTS


# %% [markdown]
# ## 5. A new last layer
#
# The second remedy is cheaper. Freeze the daytime network, treat its last hidden layer as features,
# and fit only the output unit to the harbour's frames. With so few frames, it helps to tie the new
# weights $w$ to the old ones $w_0$, where ordinary L2 would tie them to zero:
#
# $$J(w, b) = \frac{1}{m}\sum_i \left[\log(1 + e^{z_i}) - y_i z_i\right]
#   + \frac{\text{pull}}{2}\,\lVert w - w_0\rVert^2, \qquad z_i = f_i \cdot w + b.$$
#
# The bracket is the usual cross-entropy, and its derivative by $z_i$ is $\sigma(z_i) - y_i$. The
# bias is left free, since the harbour may have more birds or fewer.


# %% answer="fine_tune"
def fine_tune(
    features: np.ndarray, y: np.ndarray, w0: np.ndarray, b0: float, pull: float
) -> tuple[np.ndarray, float]:
    """(w, b) at which J is within 0.001 of its minimum, by any method, in under a second.

    `features` has shape (m, n) and `w0` shape (n,). `pull` is from 0.01 to 1. In the checks the
    features are of order 1, and a few thousand steps of gradient descent at a rate of 0.2 suffice.
    """
    ### BEGIN SOLUTION
    w, b = w0.copy(), b0
    for _ in range(2000):
        dz = (1 + np.tanh((features @ w + b) / 2)) / 2 - y
        w -= 0.2 * (features.T @ dz / len(y) + pull * (w - w0))
        b -= 0.2 * dz.mean()
    return w, b
    ### END SOLUTION


# %% check="fine_tune" points=3 chapter=10 section="Freezing and fine-tuning"
@check
def _():
    def tuned(features, y, w0, b0, pull):
        w, b = parts(call(fine_tune, features, y, w0, b0, pull), 2)
        return array(w, len(w0)), number(b)

    # The second feature never fires at the harbour, so these frames say nothing about its weight.
    features, y = np.array([[1.0, 0], [1, 0], [-1, 0], [-1, 0]]), np.array([1, 1, 1, 0])
    w, b = tuned(features, y, np.array([0.0, 2.0]), 0.0, 0.5)
    require(abs(w[1]) > 0.1, "A weight went to zero. The penalty pulls towards w0 instead.")
    require(abs(w[1] - 2) < 0.1, "The weight of a feature that never fires should stay at w0.")
    require(abs(b - 1.13) < 0.12, "The bias should end near 1.13 in the worked example.")
    require(abs(w[0] - 0.365) < 0.06, "The first weight should end near 0.365 in the example.")
    ### BEGIN HIDDEN TESTS
    rng = np.random.default_rng(52)
    for m, n, pull, strength in [(80, 6, 0.02, "weak"), (25, 8, 0.7, "strong")]:
        features, w0 = np.maximum(rng.normal(size=(m, n)), 0), rng.normal(size=n)
        y = (features @ rng.normal(size=n) + rng.logistic(size=m) > 0).astype(int)
        f, start, tie = np.c_[features, np.ones(m)], np.r_[w0, 0], np.r_[np.full(n, pull), 0]
        best = np.zeros(n + 1)
        for _ in range(25):
            p = 1 / (1 + np.exp(-f @ best))
            curvature = f.T * (p * (1 - p)) @ f / m + np.diag(tie)
            best -= np.linalg.solve(curvature, f.T @ (p - y) / m + tie * (best - start))
        got, lowest = (
            np.mean(np.logaddexp(0, f @ v) - y * (f @ v)) + tie @ (v - start) ** 2 / 2
            for v in (np.append(*tuned(features, y, w0, -1.0, pull)), best)
        )
        require(got < lowest + 0.001, f"J is above its minimum when the pull is {strength}.")
    ### END HIDDEN TESTS


# %% [markdown]
# ## 6. Decision: where do the ten days go?
#
# Harbours all along the coast have borrowed detectors, and all complain. Each has ten days, which
# is enough for one of these.
#
# | Choice | What is done |
# |---|---|
# | `"bigger network"` | train a larger model, for longer |
# | `"regularize"` | add L2 and dropout |
# | `"harbour frames"` | collect frames at the harbour, and add them to the training set |
# | `"relabel"` | correct the labels of the dev set |
#
# The harbour master wants the detector to be right, not just to score well. Choose the remedy with
# the most to gain in its *true* error at the harbour. Only if none could gain 5 points is the
# detector being blamed for its labels, and then the days are best spent relabelling.


# %% answer="decision"
def spend_the_days(
    errors: dict[str, float], y: np.ndarray, predicted: np.ndarray, audit: dict[int, int]
) -> str:
    """One of the four choices in the table.

    `errors` has the keys "human", "train" and "training-dev", all measured by day on sound labels.
    The other arguments describe the harbour's dev set, as in task 2.
    """
    ### BEGIN SOLUTION
    dev = audited_error(y, predicted, audit)
    gains = {
        "bigger network": errors["train"] - errors["human"],
        "regularize": errors["training-dev"] - errors["train"],
        "harbour frames": dev - errors["training-dev"],
    }
    best = max(gains, key=gains.get)
    return best if gains[best] >= 0.05 else "relabel"
    ### END SOLUTION


# %% check="decision" points=5 chapter=9 section="The training-dev set"
def _():
    seed = 0
    ### BEGIN HIDDEN TESTS
    seed = 320_790_945_394_891
    ### END HIDDEN TESTS
    return decide(spend_the_days, cases(seed), points=5, enough=0.95)


partial(_)

# %% [markdown]
# ## Back at the harbour
#
# First the diagnosis of the borrowed detector, then the two remedies. The simulation stands in for
# your eyes when it notes causes and rechecks labels, and its Bayes error stands in for people.

# %% tags=["show-only"]
train_rows, held_rows, dev_rows = map(np.array, carve(pool_source, "harbour", 2000, 0.1, dice))
by_day, by_night = (train_rows[pool_source[train_rows] == name] for name in ("day", "harbour"))
borrowed = Network([256, 96, 1]).fit(pool.x[by_day], pool_y[by_day], 1500, l2=1e-3)
held_by_day = held_rows[pool_source[held_rows] == "day"]
ladder = {"human": CAMERAS.bayes_error(10_000)}
for name, rows in {"train": by_day, "training-dev": held_by_day, "dev": dev_rows}.items():
    ladder[name] = borrowed.error(pool.x[rows], pool_y[rows])
    print(f"{name:13}{ladder[name]:6.1%}")

night, night_y = pool[dev_rows], pool_y[dev_rows]
said = borrowed.predict(night.x)
signs = {
    "wrong label": night.y != night_y,
    "faint": (night.contrast > 0) & (night.contrast < 0.6),
    "plane or kite": np.isin(night.sprite, ["plane", "kite"]),
    "unfamiliar bird": night.sprite == "heron",
}
sampled = dice.choice(np.flatnonzero(said != night_y), 100, replace=False)
jottings = [[cause for cause in signs if signs[cause][row]] for row in sampled]
for cause, (least, most) in sorted(ceilings(jottings, np.mean(said != night_y)).items()):
    print(f"Curing '{cause}' gains {100 * least:.1f} to {100 * most:.1f} points.")
rechecked = [*sampled, *dice.choice(np.flatnonzero(said == night_y), 100, replace=False)]
second_look = {row: night.y[row] for row in rechecked}
estimate = audited_error(night_y, said, second_look)
print(f"Audited dev error {estimate:.1%}; the truth is {np.mean(said != night.y):.1%}.")
del ladder["dev"]
print("You spend the ten days on:", spend_the_days(ladder, night_y, said, second_look))

emphasis = source_weights(pool_source[train_rows], {"day": 4, "harbour": 1})
mixed = Network([256, 96, 1]).fit(
    pool.x[train_rows], pool_y[train_rows], 1500, l2=1e-3, example_weights=emphasis
)
hidden_train, hidden_dev = borrowed.forward(pool.x[by_night])[-2], borrowed.forward(night.x)[-2]
old_w, old_b = borrowed.weights[-1][:, 0].astype(float), float(borrowed.biases[-1][0])
new_w, new_b = fine_tune(hidden_train, pool_y[by_night], old_w, old_b, pull=0.01)
alone = Network([256, 96, 1]).fit(pool.x[by_night], pool_y[by_night], 500, l2=1e-3)
verdicts = {
    "borrowed": said,
    "harbour frames alone": alone.predict(night.x),
    "new last layer": hidden_dev @ new_w + new_b > 0,
    "all frames, weighted": mixed.predict(night.x),
}
fig, ax = plt.subplots(figsize=(6.4, 2.8), layout="constrained")
ax.barh(list(verdicts), [100 * np.mean(verdict != night.y) for verdict in verdicts.values()])
ax.axvline(100 * harbour.bayes_error(10_000), color="black", linestyle="--", label="Bayes")
ax.set(xlabel="Error at the harbour, against the true labels (%)")
ax.legend()
plt.show()

# %% [markdown]
# Three questions for the harbour master, which are not marked.
#
# - Had you seen only train and dev, what would you have tried first?
# - A new last layer can only recombine what the frozen layers already measure. Does the chart
#   suggest that those features are any use for herons?
# - Score both remedies on `held_by_day` too. Which would you install if one detector had to serve
#   by day and by night?
