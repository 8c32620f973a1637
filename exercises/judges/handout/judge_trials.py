"""Simulated trials of an old prompt against a new one, marked by a simulated judge."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from labcheck import Case, indices, require

QUESTIONS = 1000
BUDGET = 100
PROMPTS = ("old", "new")


class Trial(NamedTuple):
    verdicts: dict[str, np.ndarray]  # for each prompt, whether the judge passed each answer
    truth: dict[str, np.ndarray]  # for each prompt, whether each answer is really right
    tuned_on: np.ndarray  # the questions that the new prompt's author worked from
    gain: float  # the new prompt's accuracy less the old one's, on the other questions

    def labeller(self) -> Callable[[str, np.ndarray], np.ndarray]:
        """A simulated person, who will mark 100 answers and no more."""
        spent = []

        def label(prompt: str, rows: np.ndarray) -> np.ndarray:
            known = isinstance(prompt, str) and prompt in PROMPTS
            require(known, 'The first argument of `label` is "old" or "new".')
            rows = indices(rows, QUESTIONS)
            spent.append(len(rows))
            require(sum(spent) <= BUDGET, "You asked for more than 100 labels in one trial.")
            return self.truth[prompt][rows]

        return label


def trial(rng: np.random.Generator, gain: float, bias: float, tuned: float = 0) -> Trial:
    """`bias` is what the judge adds to the gain, and `tuned` the share of questions tuned on."""
    accuracy = rng.uniform(0.47, 0.55) + np.array([-gain, gain]) / 2
    difficulty = rng.normal(size=QUESTIONS)  # shared, so the prompts often fail together
    tuned_on = rng.random(QUESTIONS) < tuned
    truth, verdicts = {}, {}
    for prompt, right, flattery in zip(PROMPTS, accuracy, (-bias, bias), strict=True):
        struggle = 0.6 * difficulty + rng.normal(size=QUESTIONS)
        truth[prompt] = (struggle < np.quantile(struggle, right)) | (tuned_on & (prompt == "new"))
        passes_wrong = (0.015 + max(flattery, 0)) / (1 - right)
        verdicts[prompt] = rng.random(QUESTIONS) < np.where(truth[prompt], 0.99, passes_wrong)
    fresh = {prompt: right[~tuned_on].mean() for prompt, right in truth.items()}
    return Trial(verdicts, truth, tuned_on, float(fresh["new"] - fresh["old"]))


def gain_trials(seed: int, count: int = 300) -> list[Trial]:
    rng = np.random.default_rng(seed)
    return [trial(rng, rng.uniform(-0.25, 0.25), rng.uniform(-0.22, 0.22)) for _ in range(count)]


def shipping_cases(seed: int, count: int = 240) -> list[Case]:
    """The arguments of `ship`, each with the choice that saves more money."""
    rng = np.random.default_rng(seed)
    cases = []
    for number in rng.permutation(count):
        pays, fooled, tuned, dear = (bool(number >> bit & 1) for bit in range(4))
        mistake = float(rng.choice([2, 5, 10, 20]))
        extra = round(mistake * (rng.uniform(0.14, 0.2) if dear else rng.uniform(0, 0.02)), 2)
        margin = rng.uniform(0.085, 0.105) * (1 if pays else -1)
        drawn = trial(rng, extra / mistake + margin, -2 * margin * fooled, 0.4 if tuned else 0.02)
        traits = {
            "the judge favoured one prompt": fooled,
            "many questions were tuned on": tuned,
            "the new prompt was dear to run": dear,
        }
        when = " and ".join(trait for trait, holds in traits.items() if holds)
        labeller, own_rng = drawn.labeller(), np.random.default_rng(rng.integers(2**32))
        evidence = (drawn.verdicts, drawn.tuned_on, extra, mistake, labeller, own_rng)
        best = "ship" if drawn.gain * mistake > extra else "keep"
        cases.append(Case(evidence, best, when or "the judge was fair and the prompt cheap"))
    return cases
