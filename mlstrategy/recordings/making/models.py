"""The pretrained models, each pinned to one revision, and the three ways in which we run them."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
import transformers
from transformers import AutoModel, AutoModelForSeq2SeqLM, AutoTokenizer

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SMALL, BASE = "google/flan-t5-small", "google/flan-t5-base"
SIZES = {"small": SMALL, "base": BASE}
REVISIONS = {
    ENCODER: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    SMALL: "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab",
    BASE: "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
}
BATCH = 64
ODDS_TOLERANCE = 0.25  # bfloat16 keeps three digits, so log-odds move by about 0.1

torch.set_num_threads(1)  # so that CPU times mean the same on any number of cores
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def credits(*names: str) -> dict[str, str]:
    return {name: REVISIONS[name] for name in names}


class Model:
    """A network with its tokenizer. Training needs float32 weights; bfloat16 runs faster."""

    def __init__(self, name: str, dtype: torch.dtype = torch.bfloat16) -> None:
        kind = AutoModel if name == ENCODER else AutoModelForSeq2SeqLM
        self.tokenizer = AutoTokenizer.from_pretrained(name, revision=REVISIONS[name])
        self.network = kind.from_pretrained(name, revision=REVISIONS[name], dtype=dtype).eval()

    def tokens(self, texts: Sequence[str]) -> Any:
        return self.tokenizer([str(text) for text in texts], padding=True, return_tensors="pt")

    def run(self, function: Callable[..., Any], texts: Any, *arguments: Any) -> np.ndarray:
        """`function(self, batch, *arguments)` for every text, in batches of like length."""
        self.network.eval()
        lengths = [len(ids) for ids in self.tokenizer([str(text) for text in texts]).input_ids]
        order = np.argsort(lengths, kind="stable")
        results = []
        with torch.no_grad(), torch.autocast("cpu", torch.bfloat16):
            for start in range(0, len(order), BATCH):
                batch = [texts[i] for i in order[start : start + BATCH]]
                result = function(self, batch, *arguments)
                results.extend(result.float().numpy() if torch.is_tensor(result) else result)
        return np.array(results)[np.argsort(order)]


def embed(model: Model, texts: list[str]) -> torch.Tensor:
    """Each layer's output, averaged over a text's tokens: (texts, layers, 384)."""
    tokens = model.tokens(texts)
    layers = model.network(**tokens, output_hidden_states=True).hidden_states
    real = tokens.attention_mask[:, None, :, None]  # 0 for padding
    return (torch.stack(layers, dim=1) * real).sum(dim=2) / real.sum(dim=2)


def log_odds(model: Model, prompts: list[str], replies: list[str]) -> torch.Tensor:
    """How much likelier the second reply is than the first, from one forward pass."""
    no, yes = (model.tokenizer(reply).input_ids[0] for reply in replies)
    start = torch.zeros(len(prompts), 1, dtype=torch.long)  # T5's empty reply
    output = model.network(**model.tokens(prompts), decoder_input_ids=start)
    logits = output.logits[:, 0].float()
    return logits[:, yes] - logits[:, no]


def reply(model: Model, prompts: list[str]) -> list[str]:
    """The model's answer in its own words, taking the likeliest token each time."""
    ids = model.network.generate(**model.tokens(prompts), max_new_tokens=12)
    return model.tokenizer.batch_decode(ids, skip_special_tokens=True)
