"""Someone who knows nothing of the subject learns nothing from the form of the options.

A rule is a way to guess. If form says nothing, every key is as likely as any other, so trying them
all gives the exact distribution of the rule's total score. That is a binomial test in which each
question has its own chance. A rule fails in either tail, since a poor rule can be turned round.
"""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, reduce
from itertools import combinations
from statistics import mean

import numpy as np
import pytest
import yaml

from mlstrategy.quiz.question import Question
from mlstrategy_course.assignments.catalog import assignments
from mlstrategy_course.assignments.quizzes import Quiz
from mlstrategy_course.chapters.contents import chapters
from mlstrategy_course.chapters.directives import directives

# Each tail of a two-sided test at 5%. The questions are fixed, so a failure repeats until mended.
TAIL = 0.025
# Few questions make that lenient, so a rule that always applies must also be this near to chance,
# as a share of the most that it could score.
MARGIN = 0.12
COURSE_KEYS = [f"course-{number}" for number in range(4)]

REASON = re.compile(r"\b(because|since|so that)\b|, (as|so|for) ", re.I)
ABSOLUTE = re.compile(
    r"\b(always|never|only|all|every\w*|none|nothing|no|any|must|cannot|exactly|alone)\b", re.I
)
HEDGE = re.compile(r"\b(may|might|could|likely|probably|tends?|often|usually|some)\b", re.I)


@cache
def questions(source):
    """For each question that has options, its versions."""
    if source == "book":
        asked = [
            [Question.from_dict(yaml.safe_load(found.body))]
            for chapter in chapters()
            for found in directives(chapter.text, "self-check", "decision")
        ]
    else:
        asked = [
            [version for drawn in draws for version in drawn.versions]
            for quiz in assignments().values()
            if isinstance(quiz, Quiz)
            for draws in zip(*map(quiz.questions, COURSE_KEYS), strict=True)
        ]
    return [versions for versions in asked if versions[0].options]


@dataclass(frozen=True)
class Rule:
    """`score(texts, key)` is a whole number, and a key is the set of the right options' places."""

    name: str
    score: Callable
    kinds: tuple[str, ...]
    always_applies: bool = False
    guesses_how_many: bool = False


def by_place(name, place, kind):
    return Rule(name, lambda texts, key: place % len(texts) in key, (kind,), kind == "one")


def by_length(name, rank, kind):
    def score(texts, key):
        return sorted(range(len(texts)), key=lambda place: len(texts[place]))[rank] in key

    return Rule(name, score, (kind,), kind == "one")


def by_word(name, pattern, *kinds):
    return Rule(name, lambda texts, key: sum(bool(pattern.search(texts[i])) for i in key), kinds)


def by_count(name, count):
    def score(texts, key):
        return len(key) == (count or len(texts))

    return Rule(name, score, ("several",), guesses_how_many=True)


def by_key(places):
    name = " and ".join("ABCD"[place] for place in places)
    return Rule(name, lambda _, key: key == set(places), ("several",), guesses_how_many=True)


def longer_of_each_pair(texts, key):
    wrong = [text for place, text in enumerate(texts) if place not in key]
    return sum(len(texts[place]) > len(text) for place in key for text in wrong)


PLACES = {"first": 0, "second": 1, "third": 2, "last": -1}
LENGTHS = {"shortest": 0, "second shortest": 1, "second longest": -2, "longest": -1}
WORDS = {"a reason": REASON, "an absolute word": ABSOLUTE, "a hedge": HEDGE}
COUNTS = {"one right": 1, "two right": 2, "three right": 3, "four right": 4, "all right": None}
KINDS = ("one", "several")
RULES = [
    *(by_place(name, place, kind) for name, place in PLACES.items() for kind in KINDS),
    *(by_length(name, rank, kind) for name, rank in LENGTHS.items() for kind in KINDS),
    *(by_word(name, pattern, kind) for name, pattern in WORDS.items() for kind in KINDS),
    *(by_word(name, pattern, *KINDS) for name, pattern in WORDS.items()),
    *(by_count(name, count) for name, count in COUNTS.items()),
    *(by_key(places) for places in combinations(range(4), 2)),
    Rule("the longer of each pair", longer_of_each_pair, ("several",), always_applies=True),
]


def texts_and_key(question):
    right = frozenset(place for place, option in enumerate(question.options) if option.correct)
    return tuple(option.text for option in question.options), right


def scores_by_chance(rule, texts, key):
    sizes = range(1, len(texts) + 1) if rule.guesses_how_many else [len(key)]
    keys = [set(places) for size in sizes for places in combinations(range(len(texts)), size)]
    return [int(rule.score(texts, other)) for other in keys]


def outcome(rule, versions):
    """The rule's mean score on one question, and the chance of each score from 0 up."""
    forms = Counter(map(texts_and_key, versions))
    scores = [int(rule.score(*form)) for form in forms.elements()]
    counts = np.bincount([score for form in forms for score in scores_by_chance(rule, *form)])
    return mean(scores), counts / counts.sum()


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: f"{rule.name} ({', '.join(rule.kinds)})")
@pytest.mark.parametrize("source", ["quizzes", "book"])
def test_no_rule_on_form_does_much_better_or_worse_than_chance(source, rule):
    asked = [versions for versions in questions(source) if versions[0].kind in rule.kinds]
    scores, chances = zip(*(outcome(rule, versions) for versions in asked), strict=True)
    total, chance = sum(scores), reduce(np.convolve, chances)
    expected = chance @ np.arange(len(chance))
    at_most, at_least = chance[: round(total) + 1].sum(), chance[round(total) :].sum()

    report = f"scores {total:.1f} on {len(asked)} questions, against {expected:.1f} by chance"
    assert min(at_most, at_least) > TAIL, report
    if rule.always_applies:
        assert abs(total - expected) < MARGIN * (len(chance) - 1), report
