# %% [markdown]
# # Capstone: your own project
#
# Take a classifier that you care about, find out what is holding it back, try one remedy, and write
# the page that tells someone else what to do next. It may come from your research, your job,
# another course or a public data set. It may be a language model that passes or fails a set of
# questions.
#
# You need at least 500 labelled examples that the model has not learned from, and something to
# slice them by. A simple model will do. **No marks go to a high score, or to a remedy that works.**
# They go to honest measurement and to a decision that follows from it. Allow eight to ten hours.
#
# | Part | Marks | Marked by |
# |---|---|---|
# | 1, 2. A split by groups, and a choice of slice | 2 and 3 | checks |
# | 3. The question | 4 | your instructor |
# | 4. The audit | 8 | your instructor |
# | 5. One experiment | 5 | your instructor |
# | 6. The one-page plan | 8 | your instructor |

# %% [markdown]
# **How this capstone works.** In tasks 1 and 2, replace `raise NotImplementedError()` with your
# code, and run the check cell below it. The grader adds hidden checks. For the rest, add as many
# cells as you like. Train your model elsewhere, and save its predictions as `predictions.csv`
# beside this notebook: the grader runs every cell again, with a time limit and no network. Hand in
# that file too, with nothing in it that is private. Replace names by numbers, and leave out the
# inputs themselves. If even that may not be shared, paste the audit's summary into a text cell.
# Restart the kernel and run every cell before you hand in.

# %%
from pathlib import Path

import numpy as np
import pandas as pd
from labcheck import Case, call, check, decide, expect, partial, parts

from mlstrategy.audit import audit

# %% [markdown]
# ## 1. A split that respects groups and time
#
# Real groups are untidy: a patient returns, and a conversation runs past midnight. To split by time
# and still keep every group whole, place each group by the moment at which it first appears.


# %% answer="assign_sets"
def assign_sets(group: np.ndarray, time: np.ndarray, dev_from: float, test_from: float) -> list:
    """For each row, in the order given, one of "train", "dev", "test" and "drop".

    A group that first appears before `dev_from` is train. One that first appears at `test_from` or
    later is test, and the rest are dev. A train row at `dev_from` or later, or a dev row at
    `test_from` or later, would show a model the future, and is "drop". Rows come in any order.
    """
    ### BEGIN SOLUTION
    period = np.searchsorted([dev_from, test_from], time, side="right")
    first = pd.Series(period).groupby(group).transform("min").to_numpy()
    return np.where(period == first, np.array(["train", "dev", "test"])[period], "drop").tolist()
    ### END SOLUTION


# %% check="assign_sets" points=2 chapter=26 section="Checking the split for leakage"
@check
def _():
    def sets(group, time, *cuts):
        return parts(call(assign_sets, np.array(group), np.array(time), *cuts), len(group))

    slips = {"A group has rows in two sets.": ["train", "dev", "dev", "test"]}
    got = sets(["a", "a", "b", "c"], [1, 6, 7, 12], 5, 10)
    expect(got, ["train", "drop", "dev", "test"], slips=slips, when="a group returns later")
    ### BEGIN HIDDEN TESTS
    got = sets([7, 3, 7, 3, 9, 9], [30, 25, 2, 12, 3, 4], 10, 20)
    want = ["drop", "drop", "train", "dev", "train", "train"]
    expect(got, want, when="the rows are not in order of time")
    got = sets(list("ppqqrr"), [0.5, 1, 1, 2, 2, 3], 1, 2)
    want = ["train", "drop", "dev", "drop", "test", "test"]
    expect(got, want, when="a time is exactly `dev_from` or `test_from`")
    ### END HIDDEN TESTS


# %% [markdown]
# ## 2. Where would you work?
#
# Each of these simulated teams has a dev set, with a row for each example: whether the model
# `passed`, its `site`, and the `user` who sent it. A team can bring one site up to the standard of
# the others. Name the site where that would truly remove most mistakes, or say "none" if the sites
# differ only by luck. You may use `audit`. Marks go by how often you are right: 95% earns them
# all, and one fixed answer earns none.


# %%
def teams(seed: int) -> list[Case]:
    rng, cases = np.random.default_rng(seed), []
    kinds = {
        "no site was worse, and a user's examples were unrelated": (0, 0.0, 0.0),
        "no site was worse, and a user's examples were alike": (1, 0.0, 0.0),
        "one large site was worse": (0, 0.2, 0.0),
        "a small site was much worse, and a large one somewhat": (0, 0.2, 0.45),
    }
    for when in rng.permutation(10 * list(kinds)).tolist():
        alike, large, small = kinds[when]
        names = rng.permutation(list("ABCDEFGHIJ"))
        site = np.repeat(np.arange(10), [70, 8, *[20] * 8])  # one for each user
        usual = rng.uniform(0.08, 0.25)
        rate = rng.beta(usual, 1 - usual, len(site)) if alike else np.full(len(site), usual)
        rate += large * (site == 0) + small * (site == 1)
        user = rng.permutation(np.arange(len(site)).repeat(12))
        columns = {"passed": rng.random(len(user)) > rate[user], "site": names[site[user]]}
        dev = pd.DataFrame(columns | {"user": rng.permutation(len(site))[user]})
        cases.append(Case((dev,), str(names[0]) if large else "none", when))
    return cases


# %% answer="where_to_work"
def where_to_work(dev: pd.DataFrame) -> str:
    """The name of a site, or "none"."""
    ### BEGIN SOLUTION
    clear = [each for each in audit(dev, group="user").slices if each.clear]
    return max(clear, key=lambda each: each.excess).value if clear else "none"
    ### END SOLUTION


# %% check="where_to_work" points=3 chapter=26 section="Slices and multiple comparisons"
def _():
    seed = 0
    ### BEGIN HIDDEN TESTS
    seed = 2_871_640_953_317
    ### END HIDDEN TESTS
    return decide(where_to_work, teams(seed), points=3, enough=0.95)


partial(_)

# %% [markdown]
# ## 3. The question
#
# In at most 200 words: who will act on the model's output, and when? What does each kind of mistake
# cost, and so what is your one number, with any limits? Where did the data and its labels come
# from? What will be new when the model is used, and how does your split imitate that?

# %% [markdown] answer="question" points=4 chapter=26 section="A file of predictions"
# ### BEGIN SOLUTION
# Any real decision will do, however small. Rough costs are fine if they are argued. A random split
# earns its mark only with a reason to think that the rows are independent and do not drift.
#
# - [+1] Use: says who acts on the output, and what is known at that moment.
# - [+1] Metric: derives one number from what the mistakes cost.
# - [+1] Data: gives the source of the examples and of their labels.
# - [+1] Split: names what will be new in use, and splits by it.
# ### END SOLUTION

# %% [markdown] task="audit" points=8 chapter=26 section="Effective sample size"
# ## 4. The audit
#
# Your file needs a `split` that says train, dev or test, and either a `label` with a `score` or a
# `prediction`, or one column `passed`. Add a `group` and a `time` if you have them. Any other
# column is a way to slice. Audit your train and dev rows, and leave the test rows shut. Check the
# summary's first line, which says how each column was read. Then add cells below that:
#
# - deal with any leak, and say of each input whether it is known at the moment of use;
# - set the error, with its interval, beside a baseline: people, a rule or the present system;
# - read 30 dev mistakes, or all if there are fewer, and tally their causes with a ceiling for each;
# - say what the slices do and do not show, and the calibration too if you have scores.
#
# === BEGIN MARK SCHEME ===
#
# The outputs shown are those of the graded run. If they are of the stand-in table, predictions.csv
# did not arrive: mark from a pasted summary, or ask for the file. An audit of the stand-in alone
# earns nothing. Finding no clear slice is a result, if the student says so.
#
# - [+2] Leaks: checks groups across the split, and when each input becomes known.
# - [+2] Ladder: compares the error with a baseline, using intervals that count the right unit.
# - [+2] Mistakes: reads 30 (or all that there are), and tallies their causes with ceilings.
# - [+2] Reading: says what the slices and any calibration show, and claims nothing from noise.
# - [-1] Unexplained: an output that matters is left with no comment.
#
# === END MARK SCHEME ===

# %% scratch=true
if Path("predictions.csv").exists():
    mine = pd.read_csv("predictions.csv").rename(columns=str.lower)
else:
    print("There is no predictions.csv yet, so this is a simulated stand-in.\n")
    mine = teams(1)[0].evidence[0].assign(split=lambda rows: np.where(rows.user % 4, "dev", "test"))

mine = mine.assign(split=mine["split"].str.strip().str.lower()).query("split != 'drop'")
if unknown := set(mine["split"]) - {"train", "dev", "test"}:
    raise ValueError(f"Make `split` say train, dev or test, and not {unknown}.")

# Name any columns that it does not find: label="...", score="...", group="...". See help(audit).
found = audit(mine[mine["split"] != "test"])
print(found)
# found.save("audit.html")  # the same with plots, to open in a browser

# %% [markdown] task="experiment" points=5 chapter=26 section="Models, thresholds and baselines"
# ## 5. One experiment
#
# Choose the remedy that your audit supports best. **Before you run it**, write down the gain that
# you expect, and the most that it could be. Then make that one change, add its predictions to your
# file as `score_b` (or `prediction_b`, or `passed_b`), and compare the two on dev. Choose one, and
# only then score it on the test rows, once: `found = audit(mine, on="test")`. The ladder describes
# the first model, so if you chose the second, swap the two columns' names before you do that.
#
# === BEGIN MARK SCHEME ===
#
# A remedy that fails earns as much as one that works. Look for a forecast that was plainly written
# first, and for equal data and tuning on both sides.
#
# - [+1] Motive: the remedy follows from the audit.
# - [+1] Forecast: gives an expected gain and a ceiling, and compares them with the result.
# - [+2] Comparison: changes one thing, and reports a paired difference with its interval.
# - [+1] Test: scores the test set once, after the choice.
#
# === END MARK SCHEME ===

# %% scratch=true
# Your experiment.

# %% [markdown]
# ## 6. The one-page plan
#
# Write to whoever would pay for the next fortnight, in at most 400 words. Use the eight headings of
# Chapter 26's plan: **Decision, Metric, Result, Ruled out, Next step, Cost, Stop if, Risk.** Every
# figure should come from a cell above, or be called a guess. "Do not ship" is a decision too.
# Your rule for stopping needs a number and a date, and must not use the test set.

# %% [markdown] answer="plan" points=8 chapter=26 section="The one-page plan"
# ### BEGIN SOLUTION
# Chapter 26's plan is a full answer. Check two of the student's figures against their cells. A rule
# for stopping needs a number and a date, and must not use the test set.
#
# - [+2] Decision: says what to do now, with the test result, its interval and a baseline.
# - [+2] Next step: follows from the evidence, with its ceiling and what was ruled out.
# - [+2] Price: gives a cost, and a rule for stopping that someone else could apply.
# - [+2] Risk: names something that the audit could not see, and how to watch for it.
# - [-1] Unbacked: a figure has no cell behind it, and is not called a guess.
# - [-1] Length: runs well past 400 words.
# ### END SOLUTION

# %% [markdown]
# ## The picture for your plan
#
# Here is the ladder from your latest audit, `found`. Would its reader reach your decision?

# %% tags=["show-only"]
import matplotlib.pyplot as plt

fig, ax = plt.subplots(layout="constrained")
for rung in found.diagnosis.rungs:
    ax.plot(2 * [rung.name], [100 * rung.low, 100 * rung.high], color="C0")
    ax.plot(rung.name, 100 * rung.error, "o", color="C0")
ax.set(xlabel="Set", ylabel="Error (%), with its 95% interval", ylim=0)
plt.show()
