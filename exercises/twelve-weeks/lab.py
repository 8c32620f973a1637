# %% [markdown]
# # Lab: twelve weeks in the provinces
#
# Word of your twelve weeks in the capital has spread, and every province wants its detector mended.
# You cannot visit them all, so you will send instructions: a function, `play(project)`.
#
# In the capital, measuring was so cheap that you could take every reading first. In the provinces
# an expert or an audit may take a fortnight, and prices differ from town to town. You must now
# decide what is worth *measuring*, as well as what is worth mending.
#
# Allow about two hours. The lab follows chapter 22, so play the game there first.

# %%
import numpy as np
from labcheck import array, call, check, example, expect, partial, require
from provinces import provinces, summary, tour

from mlstrategy.game.outcomes import read
from mlstrategy.game.replay import as_text

# %% [markdown]
# ## 1. A promise that allows for two samples
#
# The council will count your mistakes on a test set. Your dev error differs from the true error by
# chance, and so will the test error. The two samples are independent, so their *variances* add.
# A rate $r$ counted on $m$ frames has the variance $r(1-r)/m$. Use the dev error for $r$ in both.


# %% answer="promise"
def promise(dev: tuple[float, int], test_frames: int, z: float) -> tuple[float, float]:
    """The dev error, less and plus `z` standard deviations of its difference from the test error.

    `dev` is (error, frames). Neither end goes below 0 or above 1.
    """
    ### BEGIN SOLUTION
    rate, dev_frames = dev
    reach = z * np.sqrt(rate * (1 - rate) * (1 / dev_frames + 1 / test_frames))
    return max(0, rate - reach), min(1, rate + reach)
    ### END SOLUTION


# %% check="promise" points=3 chapter=22 section="Predicting the test error"
@check
def _():
    example(
        call(promise, (0.1, 1_000), 1_500, 2),
        (0.075505, 0.124495),
        {
            "The test set is a sample too. Allow for its noise.": (0.081026, 0.118974),
            "Add the variances, and not the standard deviations.": (0.065534, 0.134466),
        },
    )
    ### BEGIN HIDDEN TESTS
    expect(call(promise, (0.3, 8_000), 5_000, 1), (0.291739, 0.308261), when="z is not 2")
    expect(call(promise, (0.01, 200), 400, 3), (0, 0.035851), when="the error is near 0")
    expect(call(promise, (0.99, 400), 200, 3), (0.964149, 1), when="the error is near 1")
    ### END HIDDEN TESTS


# %% [markdown]
# ## 2. Is it worth a look?
#
# You suspect a fault. You could mend it blind, and waste the weeks if it is not there. Or you could
# look first, with a measurement that settles the matter, and then mend only if that pays. A gain is
# the fall in error, less `day_cost` for each day used. Doing nothing gains 0.


# %% answer="expected_gains"
def expected_gains(
    chance: float, fall: float, mend_days: int, look_days: int, day_cost: float
) -> tuple[float, float]:
    """The expected gain from mending blind, and that from looking first.

    The fault is there with probability `chance`. Mending lowers the error by `fall` if it is there,
    and by nothing if not. Either gain may be negative. Suppose that there is time for both moves.
    """
    ### BEGIN SOLUTION
    blind = chance * fall - day_cost * mend_days
    informed = chance * max(0, fall - day_cost * mend_days) - day_cost * look_days
    return blind, informed
    ### END SOLUTION


# %% check="expected_gains" points=3 chapter=22 section="The value of each measurement"
@check
def _():
    example(
        call(expected_gains, 0.2, 0.1, 25, 5, 0.001),
        (-0.005, 0.01),
        {
            "After a look, you pay for the remedy only if the fault is there.": (-0.005, -0.01),
            "You pay for the look whatever it finds.": (-0.005, 0.014),
        },
    )
    ### BEGIN HIDDEN TESTS
    expect(
        call(expected_gains, 0.9, 0.08, 20, 12, 0.0005), (0.062, 0.057), when="a fault is likely"
    )
    expect(
        call(expected_gains, 0.5, 0.01, 30, 4, 0.0008),
        (-0.019, -0.0032),
        slips={"Finding a fault does not oblige you to mend it.": (-0.019, -0.0102)},
        when="the remedy costs more than it brings",
    )
    ### END HIDDEN TESTS


# %% [markdown]
# ## 3. Your instructions
#
# `play` is given a `project`, makes its moves, and returns a promise. The faults are those of the
# chapter: none, one or two in each city. The test set has 5,000 frames.
#
# | Of `project` | Is |
# |---|---|
# | `do(move)` | makes a move; it raises an error if the move is done already, or too dear |
# | `can(move)` | whether `do(move)` is allowed |
# | `evidence` | a dict of what you have measured, brought up to date after each remedy |
# | `prices`, `days_left`, `done` | days for each move, days in hand (60 at first), moves so far |
# | `day_cost` | what a day takes from your gain |
# | `examples`, `frames_on_offer` | the size of the inherited training set, and of `"frames"` |
#
# The remedies are `"bigger"`, `"regularize"`, `"frames"`, `"photos"`, `"relabel"`, `"synthesize"`,
# `"split"` and `"metric"`. A *reading* is a pair: a rate, and the number of examples behind it.
#
# | In `evidence` | Holds |
# |---|---|
# | `"train"`, `"dev"` | a reading of the error; these two are free |
# | `"human"`, `"training-dev"` | a reading of the error |
# | `"audit"` | readings of `"wrong"` training labels, and of dev frames with `"twins"` in train |
# | `"mistakes"` | readings of the share of `"missed birds"` and `"false alarms"` that matter |
# | `"curve"` | the inherited detector's dev reading, by number of training examples |
#
# The two counts in `"mistakes"` add up to 100, and a mistake matters if the mayor minds it.
#
# Start by looking. In this picture of the practice cities, which faults give themselves away
# for nothing? Which hide among the healthy cities?

# %% tags=["show-only"]
import matplotlib.pyplot as plt

from mlstrategy.game.cities import FAULTS

practice = provinces()
free = np.array([[game.evidence([])[name][0] for name in ("train", "dev")] for game in practice])
_, axes = plt.subplots(2, 4, figsize=(11, 5.5), sharex=True, sharey=True, layout="constrained")
for ax, fault in zip(axes.flat, ["no fault", *FAULTS], strict=False):
    has_it = [fault in (game.city.faults or ["no fault"]) for game in practice]
    ax.scatter(*100 * free.T, s=5, color="#CCCCCC")
    ax.scatter(*100 * free[has_it].T, s=9, color="#332288")
    ax.set(title=fault, xlabel="Train error, %", ylabel="Dev error, %")
axes[1, 3].remove()
plt.show()

# %% [markdown]
# Your **regret** in a game is the best plan's gain less your own. The check cell rehearses on the
# practice cities. The grader plays 180 games in other cities, with other networks, and always the
# same 180. It tells `play` nothing but what `project` shows. An error in any game loses the marks.
#
# | Marks | For |
# |---|---|
# | 9 | mean regret: nothing at 6 points, rising evenly to all at 3 |
# | 3 | promises that hold: nothing at 65%, rising evenly to all at 80%. |
#
# Promises earn nothing if their mean width is over 3.5 points. Other cities give somewhat different
# figures, so aim to beat these in practice.


# %% answer="play"
def play(project) -> tuple[float, float]:
    """Make your moves, and return the lowest and highest test error that you promise."""

    ### BEGIN SOLUTION
    def errors():
        seen = project.evidence
        return seen["train"][0], seen["dev"][0]

    def first_of(*moves):
        allowed = [move for move in moves if project.can(move)]
        if allowed:
            project.do(allowed[0])
        return bool(allowed)

    train, dev = errors()
    few_examples = project.examples < 7_000
    if train > dev + 0.04:  # it beats its own labels
        first_of("relabel")
    elif dev < 0.025:  # too good to be true
        first_of("split")
    elif (dev > 0.15 or few_examples) and first_of("audit"):
        for finding, remedy in [("twins", "split"), ("wrong", "relabel")]:
            if project.evidence["audit"][finding][0] > 0.04:
                first_of(remedy)
    if dev < 0.11 and first_of("mistakes"):  # so why is the council unhappy?
        kinds = project.evidence["mistakes"].values()
        if any(count == 100 or (count > 3 and minded < 0.6) for minded, count in kinds):
            first_of("metric")

    data = ["frames", "photos"] if project.frames_on_offer >= 2_000 else ["photos", "frames"]
    for_a_gap = [*data, "regularize"] if few_examples else ["synthesize", "frames"]
    while errors()[1] > 0.11:
        train, dev = errors()
        underfits = train > (0.14 if "metric" in project.done else 0.06)
        if not first_of(*["bigger"] * underfits, *for_a_gap * (dev - train > 0.05)):
            break
    return promise(project.evidence["dev"], 5_000, 1.96)
    ### END SOLUTION


# %% check="play" points=12 chapter=22 section="Diagnosis against fixed plans"
def _():
    table, seed = None, 0
    ### BEGIN HIDDEN TESTS
    table, seed = read("@include outcomes.csv"), 61_803_398_874
    ### END HIDDEN TESTS

    def player(project):
        low, high = array(call(play, project), 2).clip(0, 1).tolist()
        require(low <= high, "Put the lower end of your promise first.")
        return low, high

    games = provinces(table, seed)
    results = tour(player, games)
    regret, held, width = summary(results)
    for_regret = int(18 * np.clip((0.06 - regret) / 0.03, 0, 1)) / 2
    for_promises = int(6 * np.clip((held - 0.65) / 0.15, 0, 1)) / 2 if width <= 0.035 else 0
    print(f"Mean regret {100 * regret:.2f} points: {for_regret:g} marks of 9.")
    print(
        f"{held:.0%} of promises held, {100 * width:.1f} points wide: {for_promises:g} marks of 3."
    )
    if for_regret < 9:
        print(f"Hint: Your mean regret is above 3 points.\n  It is {100 * regret:.2f}.")
    if width > 0.035:
        print("Hint: Your promises are too wide. Let each follow the noise of its dev set.")
    elif for_promises < 3:
        print("Hint: Too many promises broke. When does the dev error mislead?")
    worst = max(range(len(games)), key=lambda i: results[i].regret)
    replay = as_text(games[worst], results[worst]).replace("\n", "\n  ")
    print(f"Hint: Here is the replay of your worst city.\n  {replay}")
    return for_regret + for_promises


partial(_)

# %% [markdown]
# ## Where your regret comes from
#
# Each bar is your mean regret in the practice cities that have a given fault. The longest is the
# place to work next: this is error analysis, applied to your own strategy. To replay a game, print
# `as_text(practice[i], results[i])`.

# %% tags=["show-only"]
practice = provinces()
results = tour(play, practice)
regrets = {}
for game, result in zip(practice, results, strict=True):
    for fault in game.city.faults or ["no fault"]:
        regrets.setdefault(fault, []).append(100 * result.regret)
names = sorted(regrets, key=lambda name: np.mean(regrets[name]))
plt.figure(figsize=(7, 3), layout="constrained")
plt.barh(names, [np.mean(regrets[name]) for name in names], color="#332288")
plt.xlabel("Mean regret, points")
plt.show()
