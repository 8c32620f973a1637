"""A language model as the judge of recorded answers: one at a time, and two side by side."""

from collections.abc import Iterator

import numpy as np

from mlstrategy.helpdesk import helpdesk
from mlstrategy.recordings import Recording, load
from mlstrategy.recordings.making import Sample
from mlstrategy.recordings.making.answers import records_shown
from mlstrategy.recordings.making.models import (
    BASE,
    ODDS_TOLERANCE,
    SIZES,
    Model,
    credits,
    log_odds,
)

CASE = "Records: {records}\n\nQuestion: {question}\n"
MARK = CASE + "Proposed answer: {answer}\n\nIs the proposed answer correct, yes or no?"
COMPARE = CASE + "Answer A: {a}\nAnswer B: {b}\n\nWhich answer is correct, A or B?"
SYSTEMS = [(search, size) for search in ("embedding", "keyword") for size in SIZES]


def mark(judge: Model, search: str, size: str, count: int | None = None) -> np.ndarray:
    """The log-odds of "yes". The judge sees what the system saw, and no answer key."""
    answers = load("answers")
    shown, replies = records_shown(answers[search][:count]), answers[f"{search}_{size}"]
    prompts = [
        MARK.format(records=records, question=question.text, answer=answer)
        for records, question, answer in zip(shown, helpdesk().questions, replies, strict=False)
    ]
    return judge.run(log_odds, prompts, ["no", "yes"]).astype(np.float16)


def compare(judge: Model, count: int | None = None) -> np.ndarray:
    """The log-odds of "B": a row with the right answer as A, then a row with it as B.

    The wrong answers are those that the weakest system gave. The records hold the right one.
    """
    desk, answers = helpdesk(), load("answers")
    shown, replies = records_shown(answers["keyword"]), answers["embedding_small"]
    orders: tuple[list[str], list[str]] = [], []
    for i in np.flatnonzero(~desk.mark(replies))[:count]:
        case = {"records": shown[i], "question": desk.questions[i].text}
        right, wrong = desk.questions[i].answer, replies[i]
        orders[0].append(COMPARE.format(**case, a=right, b=wrong))
        orders[1].append(COMPARE.format(**case, a=wrong, b=right))
    return np.array([judge.run(log_odds, order, ["A", "B"]) for order in orders], np.float16)


def record() -> Recording:
    judge = Model(BASE)
    arrays = {f"{search}_{size}": mark(judge, search, size) for search, size in SYSTEMS}
    arrays |= {f"pairs_{size}": compare(Model(name)) for size, name in SIZES.items()}
    about = {"models": credits(*SIZES.values()), "marked_by": BASE, "prompts": [MARK, COMPARE]}
    return Recording(about, arrays)


def recheck(recording: Recording) -> Iterator[Sample]:
    judge = Model(BASE)
    recorded = recording["keyword_small"][:40]
    yield Sample("marks", mark(judge, "keyword", "small", 40), recorded, ODDS_TOLERANCE)
    yield Sample("pairs", compare(judge, 20), recording["pairs_base"][:, :20], ODDS_TOLERANCE)
