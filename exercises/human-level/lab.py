# %% [markdown]
# # Lab: how good is good?
#
# The council's detector errs on about one frame in nine. One councillor calls that a scandal and
# another a triumph. A third wants to buy a hundred thousand more labelled frames. Nobody knows what
# error is possible, so you hire five wardens to label some frames, and find out.
#
# You will turn their answers into an estimate of Bayes error, put error bars on the gaps, say
# what more data would buy, and decide what to do next. The wardens are simulated, so at the end you
# can compare your estimate with the truth. Allow 60 to 90 minutes. The lab follows chapters 6
# and 7.

# %%
import numpy as np
from labcheck import array, call, check, decide, example, expect, partial, require
from districts import cases

# %% [markdown]
# Each warden answers 1 for a bird and 0 for no bird. Wardens also take tea breaks, and a frame that
# one of them skipped is recorded as -1.

# %% tags=["show-only"]
import matplotlib.pyplot as plt

from mlstrategy.city import CAMERAS
from mlstrategy.network import Network

dice = np.random.default_rng(0)
dev_set, archive = CAMERAS.sample(3000, dice), CAMERAS.sample(8000, dice)
eyesight = {"warden 1": 0.13, "warden 2": 0.14, "warden 3": 0.15, "warden 4": 0.2, "warden 5": 0.3}
sheets = {
    name: np.where(dice.random(3000) < 0.15, -1, CAMERAS.label(dev_set.x, blur, dice))
    for name, blur in eyesight.items()
}
for name, sheet in {**sheets, "the truth": dev_set.y}.items():
    print(f"{name:10}", *(f"{answer:2}" for answer in sheet[:24]))

# %% [markdown]
# ## 1. The panel's verdict
#
# A team can do better than its best member, because different people slip on different frames. Let
# the wardens vote, and let a trusted warden's vote count for more.


# %% answer="panel_vote"
def panel_vote(votes: np.ndarray, trust: np.ndarray) -> np.ndarray:
    """The panel's answer for each frame: 1, 0 or -1.

    `votes` has a row for each frame and a column for each warden, whose vote has the whole-number
    weight `trust[column]`. The side with more weight wins. A skip (-1) counts for neither side.
    The answer is -1 if the sides are level, as they are when everyone skipped.
    """
    ### BEGIN SOLUTION
    lead = (votes == 1) @ trust - (votes == 0) @ trust
    return np.where(lead == 0, -1, lead > 0)
    ### END SOLUTION


# %% check="panel_vote" points=2 chapter=6 section="Choosing a human baseline"
@check
def _():
    votes = np.array([[1, 0, 0, 0], [-1, 1, -1, -1], [0, 1, 1, -1], [-1, 1, 0, -1]])
    slips = {
        "A skip is not a vote for 'no bird'.": [1, 0, 0, 0],
        "When the sides are level, the answer is -1.": [1, 1, 0, 0],
        "The weights in `trust` have no effect on your result.": [0, 1, 1, -1],
    }
    example(call(panel_vote, votes, np.array([4, 1, 1, 1])), [1, 1, 0, -1], slips)
    ### BEGIN HIDDEN TESTS
    votes = np.random.default_rng(41).integers(-1, 2, (60, 5))
    votes[7] = -1
    trust = np.array([2, 0, 1, 3, 2])
    want = np.array([-1, 1, 0])[np.sign(np.array([-1, 1, 0])[votes] @ trust)]
    got = call(panel_vote, votes, trust, when="everyone skips a frame")
    expect(got, want, when="the panel is larger, and everyone skips one frame")
    ### END HIDDEN TESTS


# %% [markdown]
# ## 2. A proxy for Bayes error
#
# Nobody can beat Bayes error on average, so the best labeller's error is the tightest bound that
# you have. But the lowest of several *measured* errors owes something to luck, most of all if that
# labeller answered only a few frames. So choose on some frames, and measure on the others.


# %% answer="bayes_proxy"
def bayes_proxy(
    answers: dict[str, np.ndarray], y: np.ndarray, choosing: np.ndarray, min_answers: int
) -> tuple[str, float]:
    """(the best labeller on the frames where `choosing` is True, their error on the other frames).

    A labeller's error is the share of wrong answers among the frames that they did not skip (-1).
    Consider only those who answered at least `min_answers` >= 1 of the choosing frames. One of
    these is strictly the best, and answered some of the other frames.
    """

    ### BEGIN SOLUTION
    def mistakes(name, rows):
        return (answers[name] != y)[rows & (answers[name] != -1)]

    eligible = [name for name in answers if len(mistakes(name, choosing)) >= min_answers]
    best = min(eligible, key=lambda name: mistakes(name, choosing).mean())
    return best, mistakes(best, ~choosing).mean()
    ### END SOLUTION


# %% check="bayes_proxy" points=3 chapter=6 section="Where the rule breaks"
@check
def _():
    y = np.array([1, 0, 1, 0, 1, 0, 1, 0, 1])
    answers = {
        "lucky": np.array([1, -1, -1, -1, 1, 0, 1, 0, 1]),
        "hasty": np.array([0, 1, 1, 0, 1, 0, 1, 0, 1]),
        "steady": np.array([1, 0, 1, 1, 0, 1, 1, 0, -1]),
    }
    slips = {
        "This labeller answered too few of the choosing frames.": ("lucky", 0.0),
        "This error comes from the frames that chose the labeller.": ("steady", 0.25),
        "Measure on the other frames alone, not on all of them.": ("steady", 0.375),
        "A skipped frame is not a mistake.": ("steady", 0.6),
        "A skipped frame is not a right answer.": ("steady", 0.4),
        "Choose on the choosing frames alone.": ("hasty", 0.0),
    }
    example(call(bayes_proxy, answers, y, np.arange(9) < 4, 3), ("steady", 0.5), slips)
    ### BEGIN HIDDEN TESTS
    y, choosing = np.arange(40) // 2 % 2, np.arange(40) % 2 == 1
    answers = {"a": y.copy(), "b": y.copy(), "c": y.copy(), "d": np.full(40, -1)}
    for name, wrong, skipped in [
        ("a", [1, 3, 5, 0], [2]),
        ("b", [1, 3, 0, 2, 4], [4, 5, 7, 9, 11]),
        ("c", [1, 0, 2, 4, 6], list(range(11, 40, 2))),
    ]:
        answers[name][wrong] ^= 1
        answers[name][skipped] = -1
    for least, want, when in [
        (2, ("b", 2 / 19), "labellers skip different numbers of frames"),
        (16, ("b", 2 / 19), "a labeller has exactly min_answers answers"),
        (17, ("a", 1 / 19), "a labeller is one answer short on the choosing frames"),
    ]:
        got = call(bayes_proxy, answers, y, choosing, least, when="a labeller skips every frame")
        expect(got, want, when=when)
    ### END HIDDEN TESTS


# %% [markdown]
# ## 3. Errors without the truth
#
# Outside a simulation there is often no answer key. You can still see how often two wardens
# disagree. If they err *independently*, at rates $e_i$ and $e_j$, then their rate of disagreement
# $d_{ij}$ satisfies
#
# $$1 - 2 d_{ij} = (1 - 2 e_i)(1 - 2 e_j).$$
#
# Three wardens give three such equations in three unknowns. Solve them on paper first.


# %% answer="errors_from_disagreement"
def errors_from_disagreement(votes: np.ndarray) -> np.ndarray:
    """The three wardens' error rates, from `votes` of shape (frames, 3).

    Measure each pair's disagreement on all the frames that both of them answered (not -1). Every
    pair disagrees on under half of those, and every warden is better than a coin. Noise can make
    an estimate negative: report it as 0.
    """

    ### BEGIN SOLUTION
    def agreement(i, j):
        both = (votes[:, i] != -1) & (votes[:, j] != -1)
        return 1 - 2 * np.mean(votes[both, i] != votes[both, j])

    others = np.array([agreement(1, 2), agreement(0, 2), agreement(0, 1)])
    skill = np.sqrt(others.prod()) / others
    return np.maximum((1 - skill) / 2, 0)
    ### END SOLUTION


# %% check="errors_from_disagreement" points=2 chapter=6 section="Choosing a human baseline"
@check
def _():
    # The first warden is always right. The second errs on 10% of frames, and the third on 20%.
    votes = np.repeat([[1, 1, 1], [1, 0, 1], [1, 1, 0], [1, 0, 0]], [72, 8, 18, 2], axis=0)
    slips = {
        "Disagreeing with the majority is not the same as being wrong.": [0.02, 0.08, 0.18],
        "A square root is missing.": [0, 0.18, 0.32],
        "These are the values of 1 - 2e. One step remains.": [1, 0.8, 0.6],
    }
    example(call(errors_from_disagreement, votes), [0, 0.1, 0.2], slips)
    ### BEGIN HIDDEN TESTS
    pairs = [[0, 0, -1], [0, 1, -1], [1, -1, 1], [0, -1, 1], [-1, 1, 1], [-1, 1, 0], [-1, -1, 1]]
    votes = np.repeat(pairs, [58 * 2, 42 * 2, 66, 34, 62, 38, 9], axis=0)
    votes = np.r_[votes, np.repeat([[1, 1, 1], [1, 0, 1], [0, 1, 1]], [30, 4, 3], axis=0)]
    a, b, c = 1 - 2 * 91 / 237, 1 - 2 * 37 / 137, 1 - 2 * 42 / 137
    want = (1 - np.sqrt([a * b / c, a * c / b, b * c / a])) / 2
    when = "wardens skip different frames"
    expect(call(errors_from_disagreement, votes), want, when=when)
    votes = np.repeat([[0, 0, 0], [1, 0, 0], [0, 0, 1]], [80, 10, 10], axis=0)
    side = (1 - np.sqrt(0.6)) / 2
    expect(
        call(errors_from_disagreement, votes),
        [side, 0, side],
        when="an estimate comes out negative",
    )
    ### END HIDDEN TESTS


# %% [markdown]
# ## 4. A gap, with its noise
#
# Avoidable bias and variance are gaps between two measured errors. The *bootstrap* gives a gap an
# interval: redraw each set's frames with replacement, work out the gap again, repeat, and keep the
# middle of the results. When both errors were measured on the same frames, one redraw must serve
# both, because a hard frame is hard for everyone.


# %% answer="gap_interval"
def gap_interval(
    before: np.ndarray, after: np.ndarray, paired: bool, level: float, rng: np.random.Generator
) -> tuple[float, float]:
    """(low, high): the central share `level` of 2,000 bootstrap values of the gap.

    The arrays are True for each mistake, and the gap is mean(after) - mean(before). If `paired`,
    they describe the same frames in the same order. If not, their lengths may differ.
    """
    ### BEGIN SOLUTION
    rows_before = rng.integers(len(before), size=(2000, len(before)))
    rows_after = rows_before if paired else rng.integers(len(after), size=(2000, len(after)))
    gaps = after[rows_after].mean(axis=1) - before[rows_before].mean(axis=1)
    low, high = np.quantile(gaps, [(1 - level) / 2, (1 + level) / 2])
    return low, high
    ### END SOLUTION


# %% check="gap_interval" points=3 chapter=5 section="Comparing two models with a paired test"
@check
def _():
    def checked(before, after, paired, level, want, when):
        got = array(call(gap_interval, before, after, paired, level, np.random.default_rng(0)), 2)
        near, mirrored = (abs(g - want).max() < 0.15 * np.ptp(want) for g in (got, -got[::-1]))
        require(not mirrored, "The gap is after minus before, and not the reverse.")
        require(got[1] > got[0], "The second end of the interval is not above the first.")
        require(near, f"The interval is wrong when {when}.")

    before, after = np.arange(400) < 100, np.arange(400) < 140
    checked(before, after, False, 0.95, (0.037, 0.163), "the errors are not paired")
    checked(before, after, True, 0.95, (0.072, 0.130), "the errors are paired")
    ### BEGIN HIDDEN TESTS
    few, many = np.arange(151) < 30, np.arange(701) < 280
    for before, after, level, z, when in [
        (few, many, 0.9, 1.645, "the two sets differ in size"),
        (~many, ~few, 0.9, 1.645, "the two sets differ in size"),
        (few, many, 0.5, 0.674, "the level is far from 0.95"),
    ]:
        noise = np.sqrt(before.var() / len(before) + after.var() / len(after))
        want = after.mean() - before.mean() + z * noise * np.array([-1, 1])
        checked(before, after, False, level, want, when)
    ### END HIDDEN TESTS


# %% [markdown]
# ## 5. What would more data buy?
#
# Over a wide range, dev error often falls towards a floor as a power of the number of examples $m$:
#
# $$\text{error} - \text{floor} = a\, m^{-b}.$$
#
# Take logarithms, and this is a straight line, which you can fit and extend.


# %% answer="examples_needed"
def examples_needed(sizes: np.ndarray, errors: np.ndarray, floor: float, target: float) -> float:
    """The m, not rounded, at which the fitted curve reaches the error `target`.

    Fit log(error - floor) against log(size) by least squares, leaving out any point whose error is
    at or below the floor. At least two points remain. Return `np.inf` if the target is at or below
    the floor, or if the fitted line does not fall.
    """
    ### BEGIN SOLUTION
    kept = errors > floor
    slope, intercept = np.polyfit(np.log(sizes[kept]), np.log(errors[kept] - floor), 1)
    if target <= floor or slope >= 0:
        return np.inf
    return np.exp((np.log(target - floor) - intercept) / slope)
    ### END SOLUTION


# %% check="examples_needed" points=3 chapter=7 section="Learning curves"
@check
def _():
    sizes, errors = np.array([100, 400, 1600]), np.array([0.18, 0.10, 0.06])
    slips = {"The floor must be subtracted from the target too.": 2844.444}
    example(call(examples_needed, sizes, errors, 0.02, 0.03), 25_600, slips)
    ### BEGIN HIDDEN TESTS
    sizes, errors = np.array([50, 100, 400, 800, 3000]), np.array([0.4, 0.22, 0.2, 0.11, 0.04])
    u, v = np.log(sizes[:4]), np.log(errors[:4] - 0.05)
    inverse_slope = u.var() / np.cov(u, v, ddof=0)[0, 1]
    want, sooner = np.exp(u.mean() + (np.log([0.02, 0.1]) - v.mean()) * inverse_slope)
    for m, e, target, answer, when in [
        (sizes[:4], errors[:4], 0.07, want, "the points are not on one line"),
        (sizes[:4], errors[:4], 0.15, sooner, "some points are below the target"),
        (sizes, np.r_[errors[:4], 0.05], 0.07, want, "a point is exactly at the floor"),
        (sizes, errors, 0.07, want, "a point is below the floor"),
        (sizes, errors, 0.04, np.inf, "the target is below the floor"),
        (sizes, errors[::-1], 0.07, np.inf, "the curve rises"),
    ]:
        got = call(examples_needed, m, e, 0.05, target, when="an error may be below the floor")
        expect(got, answer, when=when)
    ### END HIDDEN TESTS


# %% [markdown]
# ## 6. Decision: frames, a bigger network, or nothing?
#
# Every district now wants your advice. Each sends its detector's errors, and the answers of five
# wardens on its dev set. It can afford one thing: `"more frames"` or a `"bigger network"`. Name the
# one that has more to gain. If neither could gain even 3 points, save their money and say `"stop"`.
#
# Two districts with the very same errors can need different advice. Wardens vary, too. Some are
# careless, and some went home after a few frames.


# %% answer="decision"
def next_step(votes: np.ndarray, y: np.ndarray, train_error: float, dev_error: float) -> str:
    """One of "more frames", "bigger network" and "stop".

    `votes` is as in task 1, and `y` holds the true labels of those frames. Errors are shares.
    """
    ### BEGIN SOLUTION
    answers = {f"warden {k}": column for k, column in enumerate(votes.T)}
    answers["panel"] = np.array(panel_vote(votes, np.ones(votes.shape[1], int)))
    _, human = bayes_proxy(answers, y, np.arange(len(y)) % 2 == 0, min_answers=200)
    bias, variance = train_error - human, dev_error - train_error
    if max(bias, variance) < 0.03:
        return "stop"
    return "bigger network" if bias > variance else "more frames"
    ### END SOLUTION


# %% check="decision" points=5 chapter=6 section="Avoidable bias"
def _():
    seed = 0
    ### BEGIN HIDDEN TESTS
    seed = 151_939_555_196_627
    ### END HIDDEN TESTS
    return decide(next_step, cases(seed), points=5, enough=0.95)


partial(_)

# %% [markdown]
# ## Your report to the council
#
# The council's detector is the last point on the curve.

# %% tags=["show-only"]
table = np.column_stack(list(sheets.values()))
labellers = {**sheets, "the panel": np.array(panel_vote(table, np.array([3, 3, 3, 2, 1])))}
best_labeller, proxy = bayes_proxy(labellers, dev_set.y, np.arange(3000) < 1500, 500)
true_bayes = CAMERAS.bayes_error(20_000)
print(f"Proxy: {best_labeller}, at {proxy:.1%}. True Bayes error: {true_bayes:.1%}.")
guessed = errors_from_disagreement(table[:, :3])
for guess, name in zip(guessed, sheets, strict=False):
    actual = np.mean((sheets[name] != dev_set.y)[sheets[name] != -1])
    print(f"{name}: {guess:.1%} from disagreements, {actual:.1%} against the truth")

steps = [500, 1000, 2000, 4000]
curves = [], []
for size in steps:
    seen = archive[:size]
    detector = Network([256, 48, 1]).fit(seen.x, seen.y, 1000, l2=1e-3)
    curves[0].append(detector.error(seen.x, seen.y))
    curves[1].append(detector.error(dev_set.x, dev_set.y))
answered = labellers[best_labeller] != -1
human_wrong = (labellers[best_labeller] != dev_set.y)[answered]
model_wrong = (detector.predict(dev_set.x) != dev_set.y)[answered]
low, high = gap_interval(human_wrong, model_wrong, True, 0.95, dice)
print(f"On dev, the detector trails {best_labeller} by {100 * low:.1f} to {100 * high:.1f} points.")
for goal in (0.08, 0.05, 0.02):
    needed = examples_needed(np.array(steps), np.array(curves[1]), proxy, goal)
    forecast = f"would take about {needed:,.0f} frames" if needed < np.inf else "is out of reach"
    print(f"By this fit, a dev error of {goal:.0%} {forecast}.")
print("Your advice:", next_step(table, dev_set.y, curves[0][-1], curves[1][-1]))

fig, ax = plt.subplots(layout="constrained")
ax.semilogx(steps, 100 * np.transpose(curves), "o-", label=["train", "dev"])
ax.axhline(100 * proxy, color="C4", linestyle=":", label="your proxy")
ax.axhline(100 * true_bayes, color="black", linestyle="--", label="Bayes")
ax.set_xticks(steps, steps)
ax.minorticks_off()
ax.set(xlabel="Training frames", ylabel="Error (%)")
ax.legend()
plt.show()

# %% [markdown]
# Three questions that the council will ask, which are not marked.
#
# - Frames cost money, and a bigger network costs little. How would prices change your advice?
# - The errors estimated from disagreements are all too low. Which assumption fails, and on which
#   frames?
# - Your forecast extends a line far beyond four points, for a network of fixed size. In which
#   direction do you expect it to be wrong? Add 8,000 to `steps` in a copy of the cell, and see.
