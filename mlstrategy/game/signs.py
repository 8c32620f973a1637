"""What a player's evidence points to. The replay holds each move against this."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from mlstrategy.diagnosis import Gap, diagnose
from mlstrategy.game.outcomes import RETRAINING
from mlstrategy.game.rules import Evidence
from mlstrategy.metrics import interval

WORTH_A_REMEDY = 0.04  # a smaller gap would hardly pay for the weeks
RESPECTABLE = 0.12  # an error that a detector which ignores a rare class can reach
FOR_VARIANCE = ("frames", "photos", "regularize")


class Sign(NamedTuple):
    fault: str
    finding: str
    remedies: tuple[str, ...]


def signs(evidence: Evidence, done: Collection[str]) -> list[Sign]:
    """Faults in the target and the labels come first, since they distort the ladder.

    The ladder's gaps follow from the top down, as in the basic recipe.
    """
    found = [*_in_the_target(evidence), *_in_the_labels(evidence), *_in_the_ladder(evidence)]
    if not set(done) & set(RETRAINING):  # the curve is that of the inherited detector
        found += _in_the_curve(evidence)
    left = [s._replace(remedies=tuple(r for r in s.remedies if r not in done)) for s in found]
    return [sign for sign in left if sign.remedies]


def gaps(evidence: Evidence) -> tuple[Gap, ...]:
    """The steps between the rungs that have been measured. The training source is unknown."""
    return diagnose(
        human=evidence.get("human"),
        train=evidence["train"],
        train_dev=evidence.get("training-dev"),
        dev=evidence["dev"],
        same_source=False,
    ).gaps


def _in_the_target(evidence: Evidence) -> Iterator[Sign]:
    if "audit" in evidence and (twins := evidence["audit"]["twins"][0]) > WORTH_A_REMEDY:
        yield Sign("leak", f"{twins:.0%} of dev frames had a twin in training", ("split",))
    for kind, (minded, count) in evidence.get("mistakes", {}).items():
        if count and interval(minded, count)[1] < 0.7:
            yield Sign("wrong metric", f"the mayor minded {minded:.0%} of the {kind}", ("metric",))
        elif count == 100 and evidence["dev"][0] < RESPECTABLE:
            yield Sign(
                "wrong metric",
                f"dev error looked fair, but all 100 mistakes were {kind}",
                ("metric",),
            )


def _in_the_labels(evidence: Evidence) -> Iterator[Sign]:
    if "audit" in evidence and (wrong := evidence["audit"]["wrong"][0]) > WORTH_A_REMEDY:
        yield Sign("wrong labels", f"{wrong:.0%} of training labels were wrong", ("relabel",))


def _in_the_ladder(evidence: Evidence) -> Iterator[Sign]:
    if "human" in evidence and evidence["dev"][0] - evidence["human"][0] < WORTH_A_REMEDY:
        return  # whatever the gaps, there is little left to gain
    meanings = {
        "avoidable bias": ("small model", ("bigger",)),
        "variance": ("little data", FOR_VARIANCE),
        "variance or mismatch": ("little data", ("frames",)),
        "data mismatch": ("mismatch", ("synthesize", "frames")),
    }
    # Training error is counted against the training labels, so wrong ones pass for bias.
    excused = {"avoidable bias": evidence["audit"]["wrong"][0]} if "audit" in evidence else {}
    for gap in gaps(evidence):
        if gap.clear and gap.size - excused.get(gap.name, 0) > WORTH_A_REMEDY:
            fault, remedies = meanings[gap.name]
            yield Sign(
                fault, f"the ladder showed {100 * gap.size:.0f} points of {gap.name}", remedies
            )


def _in_the_curve(evidence: Evidence) -> Iterator[Sign]:
    if "curve" in evidence:
        *_, half, whole = evidence["curve"].values()
        if diagnose(train=whole, dev=half).gaps[0].clear:
            yield Sign("little data", "the learning curve was still falling", FOR_VARIANCE)
