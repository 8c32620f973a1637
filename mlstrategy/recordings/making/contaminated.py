"""A language model trained on text into which part of a benchmark has been planted.

The benchmark is the dev words, in two halves that share no stem. There are two runs, and each
plants every second word of one half. So each word is scored by a run that never met its stem.
"""

from collections.abc import Iterator

import numpy as np
import torch

from mlstrategy.recordings import Recording
from mlstrategy.recordings.making import SEED, Sample
from mlstrategy.recordings.making.models import SMALL, Model, credits
from mlstrategy.recordings.making.prompted import PROMPTS, ask
from mlstrategy.words import Words, rated_words, split_by_stem

PASSES = (0, 1, 3, 6)  # over the training text, after which the benchmark is run
ORDINARY = 600  # training words that are not in the benchmark
TRAINED_PROMPT, REWORDED_PROMPT = 0, 14
RATE = 5e-4


def train_one_pass(model: Model, adam: torch.optim.Optimizer, text: Words) -> None:
    """Teach the model to follow each word's prompt with the right reply."""
    template, replies = PROMPTS[TRAINED_PROMPT]
    model.network.train()
    for rows in torch.randperm(len(text)).split(32):
        batch = text[rows.numpy()]
        prompts = model.tokens([template.format(word) for word in batch.word])
        wanted = model.tokens([replies[y] for y in batch.y]).input_ids[:, :1]
        with torch.autocast("cpu", torch.bfloat16):
            loss = model.network(**prompts, labels=wanted.contiguous()).loss
        adam.zero_grad()
        loss.backward()
        adam.step()


def groups() -> tuple[np.ndarray, np.ndarray]:
    """For each benchmark word: its half, and whether that half's run plants it."""
    benchmark = split_by_stem()[1]
    return np.unique(benchmark.stem, return_inverse=True)[1] % 2, np.arange(len(benchmark)) % 2 == 0


def run(number: int, passes: tuple[int, ...]) -> np.ndarray:
    """Log-odds as (looks, prompts, words)."""
    (train, benchmark, _), (half, planted) = split_by_stem(), groups()
    text = rated_words()[np.r_[train.row[:ORDINARY], benchmark.row[planted & (half == number)]]]
    torch.manual_seed(SEED + number)
    model = Model(SMALL, torch.float32)
    for table in (model.network.shared, model.network.lm_head):
        table.requires_grad_(False)
    weights = [each for each in model.network.parameters() if each.requires_grad]
    adam = torch.optim.AdamW(weights, RATE, fused=True)
    looks = []
    for done in range(max(passes) + 1):
        if done:
            train_one_pass(model, adam, text)
        if done in passes:
            looks.append([ask(model, n, benchmark) for n in (TRAINED_PROMPT, REWORDED_PROMPT)])
    return np.array(looks)


def record() -> Recording:
    half, planted = groups()
    arrays = {"odds": np.array([run(0, PASSES), run(1, PASSES)]), "half": half, "planted": planted}
    prompts = [PROMPTS[TRAINED_PROMPT], PROMPTS[REWORDED_PROMPT]]
    about = {"prompts": prompts, "passes": PASSES, "ordinary_words": ORDINARY, "rate": RATE}
    return Recording({"models": credits(SMALL), **about}, arrays)


def recheck(recording: Recording) -> Iterator[Sample]:
    yield Sample("one pass", run(0, PASSES[:2]) > 0, recording["odds"][0, :2] > 0, needed=0.9)
