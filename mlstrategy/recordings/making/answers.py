"""A system that retrieves three records and answers from them, with each stage varied."""

import time
from collections.abc import Iterator

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from mlstrategy.helpdesk import helpdesk
from mlstrategy.recordings import Recording
from mlstrategy.recordings.making import Sample
from mlstrategy.recordings.making.models import ENCODER, SIZES, SMALL, Model, credits, embed, reply

PROMPT = "Answer the question from the records.\n\nRecords: {records}\n\nQuestion: {question}"
SHOWN = 3


def retrieve() -> dict[str, np.ndarray]:
    """The three records that each search puts first, for each question."""
    desk, encoder = helpdesk(), Model(ENCODER)
    texts = desk.records, [question.text for question in desk.questions]
    records, questions = (normalize(encoder.run(embed, each)[:, -1]) for each in texts)
    keywords = TfidfVectorizer().fit(desk.records)
    by_word = keywords.transform(texts[1]) @ keywords.transform(texts[0]).T
    scores = {"embedding": questions @ records.T, "keyword": by_word.toarray()}
    scores["perfect"] = scores["embedding"].copy()
    for row, question in zip(scores["perfect"], desk.questions, strict=True):
        row[question.record] = np.inf
    return {
        search: np.argsort(-score, kind="stable")[:, :SHOWN].astype(np.int16)
        for search, score in scores.items()
    }


def records_shown(found: np.ndarray) -> list[str]:
    return [" ".join(helpdesk().records[i] for i in shown) for shown in found]


def answer(model: Model, found: np.ndarray) -> np.ndarray:
    pairs = zip(records_shown(found), helpdesk().questions, strict=False)
    return model.run(reply, [PROMPT.format(records=r, question=q.text) for r, q in pairs])


def record() -> Recording:
    searches = retrieve()
    arrays, seconds = dict(searches), {}
    for size, name in SIZES.items():
        model, start = Model(name), time.process_time()
        arrays |= {f"{search}_{size}": answer(model, found) for search, found in searches.items()}
        answered = len(searches) * len(helpdesk().questions)
        seconds[size] = round((time.process_time() - start) / answered, 4)
    arrays["first_keyword_small"] = answer(Model(SMALL), searches["keyword"][:, :1])
    about = {"prompt": PROMPT, "cpu_seconds_per_question": seconds}
    return Recording({"models": credits(ENCODER, *SIZES.values()), **about}, arrays)


def recheck(recording: Recording) -> Iterator[Sample]:
    for search, found in retrieve().items():
        yield Sample(f"{search} search", found[:, 0], recording[search][:, 0], needed=0.85)
    for size, name in SIZES.items():
        fresh = answer(Model(name), recording["embedding"][:40])
        yield Sample(f"{size} answers", fresh, recording[f"embedding_{size}"][:40], needed=0.9)
    fresh = answer(Model(SMALL), recording["keyword"][:40, :1])
    yield Sample("one record", fresh, recording["first_keyword_small"][:40], needed=0.9)
