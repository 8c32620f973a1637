"""The encoder fine-tuned on more and more labels, with its rate and its stop chosen on dev."""

import time
from collections.abc import Iterator

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from mlstrategy.recordings import Recording
from mlstrategy.recordings.making import SEED, Sample
from mlstrategy.recordings.making.models import ENCODER, Model, credits, embed
from mlstrategy.words import DRAWS, Words, draw, split_by_stem

STEPS = {30: 40, 100: 60, 300: 80, 1000: 160, 4000: 400}  # by number of labels
RATES = (3e-5, 1e-4, 3e-4)
LOOKS = 4  # at the dev set, in one run


def fine_tune(train: Words, rate: float, steps: int) -> Iterator[tuple]:
    """Train every layer and a new output unit, and pause four times to be scored."""
    model, head = Model(ENCODER, torch.float32), torch.nn.Linear(384, 1)
    model.network.embeddings.requires_grad_(False)  # the table of tokens stays
    weights = [*model.network.encoder.parameters(), *head.parameters()]
    adam = torch.optim.AdamW(weights, rate, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(adam, rate, steps, pct_start=0.1)

    def score(model: Model, words: list[str]) -> torch.Tensor:
        return head(embed(model, words)[:, -1])[:, 0].float()

    for step in range(1, steps + 1):
        model.network.train()
        batch = train[torch.randperm(len(train))[:32].numpy()]
        with torch.autocast("cpu", torch.bfloat16):
            odds = score(model, batch.word.tolist())
        adam.zero_grad()
        binary_cross_entropy_with_logits(odds, torch.tensor(batch.y).float()).backward()
        adam.step()
        schedule.step()
        if step % (steps // LOOKS) == 0:
            yield model, score


def run(labels: int, number: int, rate: float) -> tuple[list[float], np.ndarray]:
    """The dev error at each look, and the test log-odds at the best of them."""
    train, dev, test = split_by_stem()
    torch.manual_seed(SEED + number)
    errors: list[float] = []
    for model, score in fine_tune(draw(train, labels, number), rate, STEPS[labels]):
        errors.append(round(float(np.mean((model.run(score, dev.word) > 0) != dev.y)), 4))
        if errors[-1] == min(errors):
            odds = model.run(score, test.word).astype(np.float16)
    return errors, odds


def record() -> Recording:
    """The rate is chosen on the first sample of each size, and kept for the other two."""
    odds, runs = [], []
    for labels in STEPS:
        start = time.process_time()
        tried = {rate: run(labels, 0, rate) for rate in RATES}
        seconds = round(time.process_time() - start)
        rate = min(RATES, key=lambda rate: min(tried[rate][0]))
        odds.append([tried[rate][1], *(run(labels, n, rate)[1] for n in range(1, DRAWS))])
        errors = {str(rate): tried[rate][0] for rate in RATES}
        runs.append({"labels": labels, "rate": rate, "dev_errors": errors, "cpu_seconds": seconds})
        print(runs[-1], flush=True)
    about = {"models": credits(ENCODER), "steps": list(STEPS.values()), "runs": runs}
    return Recording(about, {"test": np.array(odds)})


def recheck(recording: Recording) -> Iterator[Sample]:
    second = recording.about["runs"][1]
    _, odds = run(second["labels"], 0, second["rate"])
    yield Sample("100 labels", odds > 0, recording["test"][1, 0] > 0, needed=0.9)
