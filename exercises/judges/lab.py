# %% [markdown]
# # Lab: who judges the judge?
#
# A help desk answers questions with a language model. An engineer has written a new prompt, and a
# second model, the *judge*, has marked both prompts' answers to 1,000 questions. The judge likes
# the new prompt much better. Before it ships, you may ask a person to mark 100 answers.
#
# You will test the judge, correct it, and make the decision. Then your method will make that
# decision in hundreds of trials that you have not seen. The prompts, the judge and the person are
# all simulated, so that the truth is known. Allow 60 to 90 minutes. The lab follows chapter 25.

# %%
from collections.abc import Callable

import numpy as np
from judge_trials import gain_trials, shipping_cases, trial
from labcheck import call, check, decide, example, expect, number, partial, require

# %% [markdown]
# Here is the engineer's evidence. A verdict is `True` where the judge passed the answer.

# %% tags=["show-only"]
import matplotlib.pyplot as plt

today = trial(np.random.default_rng(3), gain=-0.04, bias=0.2)
for prompt, passed in today.verdicts.items():
    print(f"The judge passes {passed.mean():.1%} of the {prompt} prompt's answers.")

# %% [markdown]
# ## 1. Test the judge
#
# "The judge agrees with people 85% of the time" says little. If 85% of the answers are right, a
# judge that passes everything does as well. So report each kind of answer apart, and add *Cohen's
# kappa*, which discounts the agreement that needs no skill:
#
# $$\kappa = \frac{a - c}{1 - c}.$$
#
# Here $a$ is the share of answers on which judge and truth agree. And $c$ is the share on which
# they would agree if the judge passed just as many answers, but picked them at random.


# %% answer="judge_report"
def judge_report(truth: np.ndarray, verdict: np.ndarray) -> tuple[float, float, float]:
    """The share of right answers passed, the share of wrong answers passed, and kappa.

    Both arrays are boolean. There is at least one right answer, and at least one wrong one.
    """
    ### BEGIN SOLUTION
    right, passed = truth.mean(), verdict.mean()
    chance = right * passed + (1 - right) * (1 - passed)
    kappa = (np.mean(truth == verdict) - chance) / (1 - chance)
    return verdict[truth].mean(), verdict[~truth].mean(), kappa
    ### END SOLUTION


# %% check="judge_report" points=3 chapter=25 section="LLM-as-a-judge"
@check
def _():
    def marked(counts):
        return np.repeat([True, True, False, False], counts), np.repeat([True, False] * 2, counts)

    slips = {
        "The second number is the share of wrong answers passed, not caught.": (0.9, 0.6, 12 / 23),
        "Divide by the number of right or of wrong answers, not of passes.": (
            27 / 35,
            8 / 35,
            12 / 23,
        ),
        "Chance agreement is not one half. It depends on both pass rates.": (0.9, 0.4, 0.56),
        "That is the raw agreement. Kappa discounts the part due to chance.": (0.9, 0.4, 0.78),
    }
    example(call(judge_report, *marked([27, 3, 8, 12])), (0.9, 0.4, 12 / 23), slips)
    ### BEGIN HIDDEN TESTS
    for counts, want, when in [
        ([17, 0, 3, 0], (1, 1, 0), "the judge passes everything"),
        ([1, 4, 12, 3], (0.2, 0.8, -9 / 23), "the judge is worse than chance"),
        ([6, 2, 1, 31], (0.75, 1 / 32, 46 / 61), "most answers are wrong"),
    ]:
        order = np.random.default_rng(251).permutation(sum(counts))
        truth, verdict = (each[order] for each in marked(counts))
        expect(call(judge_report, truth, verdict, when=when), want, when=when)
    ### END HIDDEN TESTS


# %% [markdown]
# ## 2. Ask both ways round
#
# The engineer has a second piece of evidence. Shown the two answers side by side, the judge mostly
# picks the new one. But the new one was always shown second. You run every pair again, swapped.


# %% answer="both_orders"
def both_orders(old_first: np.ndarray, new_first: np.ndarray) -> tuple[float, float, float]:
    """The new prompt's score, the share of pairs that flip, and the lean towards second place.

    Each array holds the position that the judge picked for each pair, 1 or 2: `old_first` with
    the old answer shown first, and `new_first` with the new one first.

    A pair *flips* if the winning prompt changes with the order. The new prompt scores 1 for a pair
    that it wins both times, a half for a flip, and else 0; its score is the mean. The lean is the
    share of pairs in which position 2 won both times, less the share in which position 1 did.
    """
    ### BEGIN SOLUTION
    score = (np.mean(old_first == 2) + np.mean(new_first == 1)) / 2
    lean = np.mean(old_first == 2) - np.mean(new_first == 1)
    return score, np.mean(old_first == new_first), lean
    ### END SOLUTION


# %% check="both_orders" points=2 chapter=25 section="Position bias"
@check
def _():
    def picks(counts):
        return np.repeat([2, 1, 2, 1], counts), np.repeat([1, 2, 2, 1], counts)

    slips = {
        "A judge that keeps to one prompt picks a different position each time.": (0.55, 0.3, 0.5),
        "Position 2 is the new prompt in one order, and the old in the other.": (0.75, 0.7, 0.5),
        "A flip is worth a half to each prompt.": (0.2, 0.7, 0.5),
    }
    example(call(both_orders, *picks([2, 1, 6, 1])), (0.55, 0.7, 0.5), slips)
    ### BEGIN HIDDEN TESTS
    for counts, want, when in [
        ([3, 9, 1, 7], (0.35, 0.4, -0.3), "the judge leans towards first place"),
        ([0, 0, 5, 0], (0.5, 1, 1), "every pair flips"),
        ([3, 1, 0, 0], (0.75, 0, 0), "no pair flips"),
    ]:
        expect(call(both_orders, *picks(counts), when=when), want, when=when)
    ### END HIDDEN TESTS


# %% [markdown]
# ## 3. Correct the judge
#
# The chapter corrected a judge with labels drawn at random from all the answers. You may prefer to
# check more of its passes than of its fails, and then that correction is biased. Here is one that
# is not. The verdicts divide the answers into two *piles*. You know each pile's share $w$ of all
# the answers. If a share $p$ of the $n$ labelled answers in a pile are right, then
#
# $$\text{accuracy} = \sum_{\text{piles}} w\,p, \qquad
# \text{standard error} = \sqrt{\sum_{\text{piles}} w^2\, \frac{q(1-q)}{n}}.$$
#
# For $q$, use the pile's share of right answers after adding one right and one wrong answer to its
# labels. With $p$ in its place, five labels that happened to agree would claim perfect certainty.


# %% answer="corrected_accuracy"
def corrected_accuracy(
    verdict: np.ndarray, rows: np.ndarray, truth: np.ndarray
) -> tuple[float, float]:
    """The accuracy of one prompt, and its standard error.

    `verdict` is boolean, and covers every answer. `truth[i]` says whether answer `rows[i]` is
    right. A pile may be empty. If it is not, at least one of its answers is labelled.
    """
    ### BEGIN SOLUTION
    accuracy = variance = 0.0
    for pile in np.unique(verdict):
        share, labels = np.mean(verdict == pile), truth[verdict[rows] == pile]
        smoothed = (labels.sum() + 1) / (len(labels) + 2)
        accuracy += share * labels.mean()
        variance += share**2 * smoothed * (1 - smoothed) / len(labels)
    return accuracy, np.sqrt(variance)
    ### END SOLUTION


# %% check="corrected_accuracy" points=4 chapter=25 section="Correcting the judge's bias"
@check
def _():
    verdict = np.repeat([True, False], [60, 40])
    rows = np.array([0, 1, 2, 3, 4, 5, 6, 7, 98, 99])
    truth = np.repeat([True, False], [6, 4])
    slips = {
        "Weight a pile by its share of all the answers, not of the labels.": (0.6, 0.143353),
        "The standard error uses q, which has two answers added, and not p.": (0.45, 0.091856),
        "Only the standard error uses q. The accuracy uses p.": (0.52, 0.156365),
        "That is the variance. Take its square root.": (0.45, 0.02445),
    }
    example(call(corrected_accuracy, verdict, rows, truth), (0.45, 0.156365), slips)
    ### BEGIN HIDDEN TESTS
    mixed = np.arange(40) % 4 == 1
    for verdict, rows, truth, want, when in [
        (mixed, [38, 5, 0, 21, 7, 9], [1, 1, 0, 1, 0, 1], (0.5, 0.219848), "the rows are unsorted"),
        (np.ones(9, bool), [8, 2, 4], [1, 0, 1], (2 / 3, 0.282843), "the judge passes everything"),
        (np.zeros(9, bool), [3, 1], [0, 0], (0, 0.306186), "the judge fails everything"),
    ]:
        got = call(corrected_accuracy, verdict, np.array(rows), np.array(truth, bool), when=when)
        expect(got, want, when=when)
    ### END HIDDEN TESTS


# %% [markdown]
# ## 4. Spend a hundred labels
#
# Now the method is yours to design. `label("old", rows)` has a person mark the old prompt's answers
# to those questions, and returns a boolean array. `label("new", rows)` does the same for the new
# prompt. Each row that you ask for costs one label. You may call it several times, for 100 in all.
#
# The judge seldom fails a right answer. But it may pass many wrong ones, and more of one prompt's
# than of the other's.
#
# You are marked on the root mean square error of your estimate over 300 trials: nothing at 8 points
# or more, and full marks at 6 or less. The check below uses practice trials, and the grader uses
# others like them. You may call your earlier functions.


# %% answer="estimate_gain"
def estimate_gain(
    verdicts: dict[str, np.ndarray], label: Callable, rng: np.random.Generator
) -> float:
    """The new prompt's accuracy less the old one's, as a fraction: 0.05 for five points.

    `verdicts["old"]` and `verdicts["new"]` are the judge's, on the same 1,000 questions.
    Make any random choice with `rng`.
    """
    ### BEGIN SOLUTION
    accuracy = {}
    for prompt, verdict in verdicts.items():
        passes, fails = (rng.permutation(np.flatnonzero(pile)) for pile in (verdict, ~verdict))
        rows = np.r_[passes[:40], fails[:10]]
        accuracy[prompt], _ = corrected_accuracy(verdict, rows, label(prompt, rows))
    return accuracy["new"] - accuracy["old"]
    ### END SOLUTION


# %% check="estimate_gain" points=4 chapter=25 section="Correcting the judge's bias"
def _():
    seed = 0
    ### BEGIN HIDDEN TESTS
    seed = 5_902_117_463_881
    ### END HIDDEN TESTS
    misses = []
    for place, drawn in enumerate(gain_trials(seed)):
        got = call(estimate_gain, drawn.verdicts, drawn.labeller(), np.random.default_rng(place))
        require(abs(number(got)) <= 2, "Give the gain as a fraction, not in points.")
        misses.append(100 * (number(got) - drawn.gain))
    typical = np.sqrt(np.mean(np.square(misses)))
    marks = np.clip(np.floor(4 * (8 - typical)) / 2, 0, 4)
    print(f"The root mean square error is {typical:.2f} points.\n{marks:g} marks of 4.")
    if marks < 4:
        print("Hint: The verdicts are many but biased, and the labels true but few. Use both.")
    return marks


partial(_)

# %% [markdown]
# ## 5. Ship it?
#
# The help desk wants to spend as little as it can on the questions that will arrive in future. A
# wrong answer costs `mistake` crowns to put right. The new prompt is longer, and so costs `extra`
# crowns more for each question.
#
# You learn one thing more. The engineer wrote the new prompt with some of the 1,000 questions open,
# and edited it until it answered them well. Those questions were a random sample, and you have the
# list.
#
# A hundred labels cannot settle every trial. Choose well in 90% of them for full marks. Giving the
# same answer every time earns nothing.


# %% answer="ship"
def ship(
    verdicts: dict[str, np.ndarray],
    tuned_on: np.ndarray,
    extra: float,
    mistake: float,
    label: Callable,
    rng: np.random.Generator,
) -> str:
    """Either "ship", to change to the new prompt, or "keep", to stay with the old one.

    `tuned_on` is True for the questions that the engineer worked from. `verdicts`, `label` and
    `rng` are as in task 4, and you have 100 labels again.
    """
    ### BEGIN SOLUTION
    fresh = np.flatnonzero(~tuned_on)
    accuracy = {}
    for prompt in verdicts:
        verdict = verdicts[prompt][fresh]
        passes, fails = (rng.permutation(np.flatnonzero(pile)) for pile in (verdict, ~verdict))
        rows = np.r_[passes[:40], fails[:10]]
        accuracy[prompt], _ = corrected_accuracy(verdict, rows, label(prompt, fresh[rows]))
    return "ship" if (accuracy["new"] - accuracy["old"]) * mistake > extra else "keep"
    ### END SOLUTION


# %% check="ship" points=5 chapter=25 section="The decision"
def _():
    seed = 0
    ### BEGIN HIDDEN TESTS
    seed = 7_340_928_615_207
    ### END HIDDEN TESTS
    return decide(ship, shipping_cases(seed), points=5)


partial(_)

# %% [markdown]
# ## Today's trial
#
# Back to the engineer's two prompts. The simulator can do what you cannot: mark every answer, and
# let you spend your 100 labels 300 times over, to show how far luck moves the estimate.

# %% tags=["show-only"]
for prompt, passed in today.verdicts.items():
    good, bad, kappa = judge_report(today.truth[prompt], passed)
    print(f"{prompt}: passes {good:.0%} of right answers and {bad:.0%} of wrong; kappa {kappa:.2f}")

rng = np.random.default_rng(0)
difference = today.truth["new"].astype(int) - today.truth["old"]
estimates = {
    "100 labels alone": rng.choice(difference, (300, 50)).mean(axis=1),
    "your method": [estimate_gain(today.verdicts, today.labeller(), rng) for _ in range(300)],
}
judged = today.verdicts["new"].mean() - today.verdicts["old"].mean()

fig, ax = plt.subplots(layout="constrained")
for method, values in estimates.items():
    ax.hist(100 * np.array(values), np.arange(-33, 33, 4), histtype="step", lw=2, label=method)
ax.axvline(100 * today.gain, color="black", label="the truth")
ax.axvline(100 * judged, color="grey", linestyle="--", label="the judge alone")
ax.set(xlabel="Estimated gain of the new prompt (points)", ylabel="Repeats")
ax.legend()
plt.show()

# %% [markdown]
# Three questions for your reply to the engineer, which are not marked.
#
# - The judge was tested last month on the old prompt's answers, and did very well. Why was that no
#   protection?
# - Would the judge's verdicts on 100,000 questions have helped? Would 400 labels?
# - Suppose that the next prompt is chosen from fifty, by this judge's score. What kind of prompt do
#   you expect to win?
