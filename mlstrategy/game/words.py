"""What the game calls its moves and faults, and the chapter that teaches each."""

from typing import NamedTuple

from mlstrategy.game.rules import WEEK


class Chapter(NamedTuple):
    number: int
    path: str
    title: str


METRIC = Chapter(3, "goal/satisficing", "Optimizing and satisficing metrics")
SPLITS = Chapter(4, "goal/train-dev-test", "Train, dev and test sets")
NOISE = Chapter(5, "goal/how-big", "Sizing the dev and test sets")
HUMAN = Chapter(6, "problem/human-level", "Human-level performance")
GAPS = Chapter(7, "problem/bias-variance", "Bias and variance")
ERRORS = Chapter(8, "problem/error-analysis", "Error analysis")
MISMATCH = Chapter(9, "problem/data-mismatch", "Data mismatch")
L2 = Chapter(11, "training/l2-l1", "L2 and L1 regularization")


class Entry(NamedTuple):
    title: str
    about: str
    chapter: Chapter


MOVES = {
    "human": Entry("Test an expert", "How often does a simulated expert err?", HUMAN),
    "training-dev": Entry(
        "Cut a training-dev set", "Unseen examples from the training source.", MISMATCH
    ),
    "mistakes": Entry(
        "Read 100 mistakes", "Go through them with the mayor, and see which she minds.", ERRORS
    ),
    "audit": Entry(
        "Audit the data",
        "Check 200 training labels, and see if dev frames have twins in train.",
        ERRORS,
    ),
    "curve": Entry(
        "Plot a learning curve", "Train the inherited detector again on parts of its data.", GAPS
    ),
    "bigger": Entry("Bigger network", "Widen it to 64 hidden units.", GAPS),
    "regularize": Entry("Regularize", "More L2, and mirror images. Kept if dev improves.", L2),
    "frames": Entry("Buy camera frames", "{frames:,} more, through the same labellers.", GAPS),
    "photos": Entry("Collect photos", "{photos:,} from citizens, labelled likewise.", MISMATCH),
    "relabel": Entry("Relabel", "Have every training label put right.", ERRORS),
    "synthesize": Entry("Synthesize", "Add faded, grainy copies of what you inherited.", MISMATCH),
    "split": Entry("New split", "Keep each burst of frames together, and tune again.", SPLITS),
    "metric": Entry(
        "New metric", "Weigh mistakes as the council does. Move the threshold.", METRIC
    ),
}

FAULTS = {
    "small model": Entry(
        "Too small a model", "It had two hidden units, and could not learn the shapes.", GAPS
    ),
    "little data": Entry(
        "Too little data", "It had learned its few training examples by heart.", GAPS
    ),
    "mismatch": Entry(
        "Photos unlike the cameras",
        "It had been trained on citizens' bright photos, and had never seen a camera frame.",
        MISMATCH,
    ),
    "wrong labels": Entry(
        "Wrong labels", "It had faithfully learned from labellers who were often wrong.", ERRORS
    ),
    "leak": Entry(
        "A leaking split",
        "Frames came in bursts, and were split at random. The dev set rewarded memorizing.",
        SPLITS,
    ),
    "wrong metric": Entry(
        "The wrong metric",
        "One kind of mistake cost the council far more, and your dev error counted both alike.",
        METRIC,
    ),
}
NO_FAULT = Entry(
    "Nothing", "The detector was already close to the best that this city allows.", HUMAN
)


def duration(days: int) -> str:
    parts = zip(divmod(days, WEEK), ("week", "day"), strict=True)
    return " ".join(f"{count} {unit}{'s' * (count > 1)}" for count, unit in parts if count)


def points(fraction: float) -> str:
    return f"{100 * fraction:z.1f}".replace("-", "−")
