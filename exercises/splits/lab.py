# %% [markdown]
# # Lab: too good to be true
#
# A contractor has delivered a bird detector with a splendid dev error and a large invoice. On the
# streets it is wrong far more often than the report says. The treasurer asks you to audit
# the report before she pays.
#
# You will write a leak finder, two ways to split data, and two tools for the noise in a score.
# Then you will decide which upgrades to pay for, and audit the contractor's frames. Allow 60 to 90
# minutes. The lab follows chapters 4 and 5.

# %%
import numpy as np
from labcheck import array, call, check, decide, example, expect, indices, partial, parts, require
from upgrades import cases

# %% [markdown]
# Here are the contractor's first frames, in the order in which they were recorded. What do you
# notice?

# %% tags=["show-only"]
import matplotlib.pyplot as plt

from mlstrategy.city import CAMERAS
from mlstrategy.network import Network

delivered = CAMERAS.sample(6000, seed=1, burst=10)
delivered_burst = np.arange(6000) // 10

fig, axes = plt.subplots(3, 10, figsize=(9, 2.9), layout="constrained")
for ax, pixels in zip(axes.flat, delivered.x, strict=False):
    ax.imshow(pixels.reshape(16, 16), cmap="gray", vmin=-1.2, vmax=0.6)
    ax.set_axis_off()
plt.show()

# %% [markdown]
# ## 1. A leak finder
#
# The contractor split the frames at random, and you suspect that dev frames have near twins in the
# training set. An exact comparison will find none. The sensor adds fresh noise to each frame, and
# the camera may change its exposure between two shots, which adds a constant to every pixel.


# %% answer="find_leaks"
def find_leaks(train_x: np.ndarray, dev_x: np.ndarray, radius: float) -> dict[int, int]:
    """{dev row: its nearest training row}, for dev rows whose nearest is `radius` away or less.

    The distance between two frames is the root mean square of their difference, after each frame
    has had its own mean subtracted. There may be thousands of frames, so do not build an array of
    shape (dev rows, training rows, pixels).
    """
    ### BEGIN SOLUTION
    train = train_x - train_x.mean(axis=1, keepdims=True)
    dev = dev_x - dev_x.mean(axis=1, keepdims=True)
    squares = (dev**2).sum(axis=1)[:, None] - 2 * dev @ train.T + (train**2).sum(axis=1)
    nearest, distance = squares.argmin(axis=1), squares.min(axis=1) / dev.shape[1]
    return {int(row): int(nearest[row]) for row in np.flatnonzero(distance <= radius**2)}
    ### END SOLUTION


# %% check="find_leaks" points=3 chapter=4 section="Data leakage: splitting by group"
@check
def _():
    train = np.array([[0.0, 0, 4, 4], [4, 0, 4, 0]])
    dev = np.array([[4.0, 0, 4, 0], [0, 9, 0, 9], [5, 5, 9, 9], [0.4, -0.4, 4.4, 3.6]])
    slips = {
        "A brighter copy is still a twin: subtract each frame's own mean.": {0: 1, 3: 0},
        "Frames that are close, but not the same, were missed.": {0: 1, 2: 0},
        "The keys are dev rows, and the values are training rows.": {1: 0, 0: 3},
        "A dev row with no training row within the radius is no leak.": {0: 1, 1: 0, 2: 0, 3: 0},
    }
    example(call(find_leaks, train, dev, 0.5), {0: 1, 2: 0, 3: 0}, slips)
    ### BEGIN HIDDEN TESTS
    rng = np.random.default_rng(32)
    train = rng.normal(size=(80, 30))
    train[:40] = train[40:] + rng.normal(0, 0.1, (40, 30))
    dev = train[rng.permutation(80)[:50]] + rng.normal(size=(50, 30)) * rng.uniform(0, 0.6, (50, 1))
    dev += rng.normal(size=(50, 1))
    distance = (dev[:, None] - train).std(axis=2)
    for radius in (0.3, 1e-6):
        want, unrooted = (
            {row: d[row].argmin() for row in np.flatnonzero(d.min(axis=1) <= radius)}
            for d in (distance, distance**2)
        )
        slips = {"The distance is left squared.": unrooted}
        got = call(find_leaks, train, dev, radius)
        expect(got, want, when="frames have several neighbours, at many distances", slips=slips)
    got = call(find_leaks, np.zeros((1, 4)), np.array([[1.0, -1, 1, -1]]), 1.0)
    expect(got, {0: 0}, when="a frame is exactly at the radius")
    ### END HIDDEN TESTS


# %% [markdown]
# ## 2. Folds that keep groups whole
#
# The cure is to keep each burst on one side of the split. To make the most of the frames, cut them
# into $k$ *folds*, each of which can take its turn as dev. Groups differ in size, so dealing them
# out like cards can leave one fold far larger than another.


# %% answer="group_folds"
def group_folds(group: np.ndarray, k: int) -> np.ndarray:
    """A fold number from 0 to k - 1 for each row.

    Rows with the same value of `group` share a fold. No fold is empty, and no two folds differ in
    their number of rows by more than the size of the largest group. There are at least k groups,
    and their rows may come in any order. Any such assignment will do.
    """
    ### BEGIN SOLUTION
    fold, sizes = np.empty(len(group), int), np.zeros(k, int)
    for name in np.unique(group):
        smallest = sizes.argmin()
        fold[group == name] = smallest
        sizes[smallest] += np.sum(group == name)
    return fold
    ### END SOLUTION


# %% check="group_folds" points=2 chapter=4 section="Data leakage: splitting by group"
@check
def _():
    def checked(group, k):
        fold = array(call(group_folds, group, k), len(group))
        require(
            set(fold) == set(range(k)), "Use each of the fold numbers 0 to k - 1, and no other."
        )
        whole = all(len(set(fold[group == name])) == 1 for name in set(group))
        require(whole, "A group is shared between two folds.")
        spread = np.ptp(np.bincount(fold.astype(int)))
        require(
            spread <= np.unique(group, return_counts=True)[1].max(),
            "The folds are too unequal in their numbers of rows, when groups differ in size.",
        )

    checked(np.repeat(np.arange(8), [5, 1, 5, 1, 5, 1, 4, 1]), 2)
    ### BEGIN HIDDEN TESTS
    rng = np.random.default_rng(33)
    checked(rng.permutation(np.repeat(np.arange(30) * 5, [12, 1, 2] * 10)), 3)
    checked(rng.permutation(np.repeat(list("abcdefghijkl"), rng.integers(1, 30, 12))), 5)
    checked(np.repeat([3, 1, 2], [20, 1, 1]), 3)
    ### END HIDDEN TESTS


# %% [markdown]
# ## 3. A split in time
#
# The detector will be used on days that have not happened yet, so the strictest rehearsal trains
# on the past and is scored on what came after. Weather lingers, so leave a gap between the two.
# Cameras also break down, and some days have no frames at all.


# %% answer="time_split"
def time_split(day: np.ndarray, dev_days: int, gap_days: int) -> tuple[np.ndarray, np.ndarray]:
    """Row numbers of (train, dev), in any order. `day` is each row's date, as a whole number.

    Dev is the last `dev_days` days of the calendar, ending on the latest day in `day`. The
    `gap_days` days before those are left out, and everything earlier is train. Days without frames
    count like any other. The rows need not be sorted.
    """
    ### BEGIN SOLUTION
    age = day.max() - day
    return np.flatnonzero(age >= dev_days + gap_days), np.flatnonzero(age < dev_days)
    ### END SOLUTION


# %% check="time_split" points=2 chapter=4 section="Temporal leakage: splitting by time"
@check
def _():
    def days(day, dev_days, gap_days):
        got = parts(call(time_split, day, dev_days, gap_days), 2)
        return [sorted(day[indices(rows, len(day))].tolist()) for rows in got]

    slips = {
        "The days of the gap belong to neither set.": [[1, 2, 3, 4], [5, 6, 6]],
        "Dev is one day too long.": [[1, 2, 3], [4, 5, 6, 6]],
    }
    example(days(np.array([1, 2, 3, 4, 5, 6, 6]), 2, 1), [[1, 2, 3], [5, 6, 6]], slips)
    ### BEGIN HIDDEN TESTS
    day = np.array([103, 110, 101, 107, 103, 104, 110, 100, 108])
    when = "the rows are unsorted, and some days have no frames"
    expect(days(day, 3, 4), [[100, 101, 103, 103], [108, 110, 110]], when=when)
    expect(days(day, 5, 0), [[100, 101, 103, 103, 104], [107, 108, 110, 110]], when=when)
    ### END HIDDEN TESTS


# %% [markdown]
# ## 4. An honest error bar
#
# The report's error bar is $\sqrt{r(1-r)/m}$, which treats $m$ frames as $m$ independent trials.
# Ten frames of one bird are nearly one trial. With $G$ bursts, of which burst $g$ has $m_g$ frames
# and $e_g$ mistakes, and an overall error rate $r$, a better standard error is
#
# $$\frac{1}{m}\sqrt{\frac{G}{G-1}\sum_g (e_g - r\,m_g)^2}.$$


# %% answer="burst_error"
def burst_error(wrong: np.ndarray, burst: np.ndarray) -> tuple[float, float]:
    """(error rate over all frames, its standard error by the formula above).

    `wrong` is True for each mistake. `burst` holds integer ids, in any order and with any values.
    There are at least two bursts.
    """
    ### BEGIN SOLUTION
    ids = np.unique(burst)
    mistakes = np.array([wrong[burst == g].sum() for g in ids])
    sizes = np.array([np.sum(burst == g) for g in ids])
    rate, count = wrong.mean(), len(ids)
    return rate, np.sqrt(count / (count - 1) * np.sum((mistakes - rate * sizes) ** 2)) / len(wrong)
    ### END SOLUTION


# %% check="burst_error" points=3 chapter=5 section="Where the rule breaks"
@check
def _():
    wrong, burst = np.arange(8) < 2, np.arange(8) // 2
    slips = {
        "This is the standard error for independent frames.": (0.25, 0.153093),
        "The factor G / (G - 1) is missing.": (0.25, 0.216506),
    }
    example(call(burst_error, wrong, burst), (0.25, 0.25), slips)
    ### BEGIN HIDDEN TESTS
    rng = np.random.default_rng(35)
    which = rng.choice(12, 150, p=np.arange(1, 13) / 78)
    wrong = rng.random(150) < which / 14
    residuals = np.bincount(which, wrong - wrong.mean())
    want = wrong.mean(), np.sqrt(12) * residuals.std(ddof=1) / 150
    when = "bursts differ in length"
    expect(call(burst_error, wrong, which), want, when=when)
    got = call(burst_error, wrong, 40 * which + 7, when="the ids have gaps")
    expect(got, want, when="the ids have gaps")
    ### END HIDDEN TESTS


# %% [markdown]
# ## 5. How large a dev set?
#
# The contractor offers an upgrade, and you will need a new dev set to tell whether it is better.
# Both models will see the same frames, so work with $d_i$, which is $+1$ where only A is wrong,
# $-1$ where only B is, and 0 elsewhere. On $m$ frames, the mean of $d$ has a standard error of
# $\sigma_d / \sqrt{m}$. A small pilot study gives you estimates of that mean and of $\sigma_d$.


# %% answer="frames_needed"
def frames_needed(wrong_a: np.ndarray, wrong_b: np.ndarray, z: float) -> float:
    """The least whole m >= 1 at which the size of the mean of d is at least z standard errors.

    The boolean arrays mark each model's mistakes on the same pilot frames. Use the pilot's mean of
    d, and its standard deviation with ddof=0. Return `np.inf` if the models make equally many.
    """
    ### BEGIN SOLUTION
    d = wrong_a.astype(int) - wrong_b.astype(int)
    if d.sum() == 0:
        return np.inf
    return max(1, np.ceil(z**2 * d.var() / d.mean() ** 2))
    ### END SOLUTION


# %% check="frames_needed" points=3 chapter=5 section="Comparing two models with a paired test"
@check
def _():
    wrong_a = np.repeat([True, True, False, False], [10, 5, 2, 83])
    wrong_b = np.repeat([True, False, True, False], [10, 5, 2, 83])
    slips = {
        "This treats the two scores as independent. Shared mistakes cancel: use d.": 1036,
        "Round up: with fewer frames the difference falls just short.": 307,
        "z must be squared along with everything else.": 154,
    }
    example(call(frames_needed, wrong_a, wrong_b, 2.0), 308, slips)
    ### BEGIN HIDDEN TESTS
    wrong_a = np.repeat([True, True, False, False], [3, 4, 17, 26])
    wrong_b = np.repeat([True, False, True, False], [3, 4, 17, 26])
    for a, b, z, want, when in [
        (wrong_a, wrong_b, 3.0, 47, "A is the better model"),
        (wrong_b, wrong_a, 2.58, 35, "z is not a whole number"),
        (wrong_a, wrong_a[::-1], 2.0, np.inf, "the models make equally many mistakes"),
        (wrong_a, wrong_a, 2.0, np.inf, "the models make the same mistakes"),
        (np.arange(4) < 2, np.zeros(4, bool), 3.0, 9, "the mean is exactly z standard errors"),
        (np.arange(8) < 1, np.zeros(8, bool), 1.5, 16, "the models differ by one mistake"),
        (np.zeros(8, bool), np.arange(8) < 1, 1.5, 16, "the models differ by one mistake"),
        (np.ones(9, bool), np.zeros(9, bool), 2.0, 1, "A is always wrong and B never is"),
    ]:
        expect(call(frames_needed, a, b, z, when="the models may tie"), want, when=when)
    ### END HIDDEN TESTS


# %% [markdown]
# ## 6. Decision: pay for the upgrade?
#
# Contractors keep arriving with upgrades, each with a dev set on which it looks good. The treasurer
# wants one word from you.
#
# | Say | If |
# |---|---|
# | `"buy"` | the evidence shows that the upgrade will err less on frames that it has never met |
# | `"keep"` | it shows that the old detector will |
# | `"unproven"` | the difference could well be luck |
#
# Two standard errors are enough to convince her. But think about which frames are evidence at all,
# and how many trials they amount to. Twins lie within a radius of 0.2, and the formula of task 4
# holds for any number that each frame has, not just for 0 or 1.


# %% answer="decision"
def judge_upgrade(
    old_wrong: np.ndarray,
    new_wrong: np.ndarray,
    burst: np.ndarray,
    train_x: np.ndarray,
    dev_x: np.ndarray,
) -> str:
    """One of "buy", "keep" and "unproven".

    For each frame of `dev_x`, the first two arrays are True where that detector was wrong, and
    `burst` gives the frame's burst. The upgrade was trained on `train_x`.
    """
    ### BEGIN SOLUTION
    fresh = ~np.isin(np.arange(len(dev_x)), list(find_leaks(train_x, dev_x, 0.2)))
    d = old_wrong.astype(int) - new_wrong
    lead, noise = burst_error(d[fresh], burst[fresh])
    if abs(lead) < 2 * noise:
        return "unproven"
    return "buy" if lead > 0 else "keep"
    ### END SOLUTION


# %% check="decision" points=5 chapter=5 section="Comparing two models with a paired test"
def _():
    seed = 0
    ### BEGIN HIDDEN TESTS
    seed = 272_470_792_615_631
    ### END HIDDEN TESTS
    return decide(judge_upgrade, cases(seed), points=5, enough=0.95)


partial(_)

# %% [markdown]
# ## The audit
#
# The same network is trained on the report's split and on your two. A fresh sample from the
# streets, which the contractor never had, shows which dev score to believe.

# %% tags=["show-only"]
folds = np.array(group_folds(delivered_burst, 4))
audits = {
    "random\n(the report)": np.split(np.random.default_rng(0).permutation(6000), [4500]),
    "grouped": (np.flatnonzero(folds != 0), np.flatnonzero(folds == 0)),
    "chronological": time_split(np.arange(6000) // 200, dev_days=7, gap_days=1),
}
street = CAMERAS.sample(5000, seed=2)
dev_scores, street_mistakes = [], []
for method, (train_rows, dev_rows) in audits.items():
    taught, held = delivered[train_rows], delivered[dev_rows]
    model = Network([256, 64, 1]).fit(taught.x, taught.y, 800)
    dev_scores.append(burst_error(model.predict(held.x) != held.y, delivered_burst[dev_rows]))
    street_mistakes.append(model.predict(street.x) != street.y)
    twins = find_leaks(taught.x, held.x, radius=0.215)
    print(
        f"{method.split()[0]:13} {len(twins) / len(held):4.0%} of dev frames have a twin in train"
    )

upgrade = Network([256, 64, 1]).fit(taught.x, taught.y, 800, l2=0.003)
needed = frames_needed(street_mistakes[-1], upgrade.predict(street.x) != street.y, z=2)
print(f"Telling the upgrade from the original takes about {needed:,.0f} independent frames.")

rates, noise = 100 * np.array(dev_scores).T
fig, ax = plt.subplots(layout="constrained")
ax.errorbar(list(audits), rates, 2 * noise, fmt="o", capsize=5, label="dev, with 2 standard errors")
ax.plot(100 * np.mean(street_mistakes, axis=1), "x", markersize=10, label="on the streets")
ax.set(xlabel="Split", ylabel="Error (%)", ylim=0, xlim=(-0.5, 2.5))
ax.legend()
plt.show()

# %% [markdown]
# Three questions for your note to the treasurer, which are not marked.
#
# - The contractor's split was random, and no frame was in it twice. Say in one sentence, without
#   jargon, what was wrong with it.
# - Did splitting by burst make the detector worse, or only the score?
# - The next contract pays for 6,000 frames. Would you order 600 bursts of ten, or 6,000 single
#   frames? Think of the training set and of the error bar.
