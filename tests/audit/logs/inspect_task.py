"""Writes the Inspect logs in this directory. See README.md."""

import random
from collections.abc import Callable
from typing import Any

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import includes, match


def create_responder(accuracy: float) -> Callable[..., ModelOutput]:
    rng = random.Random(0)

    def respond(messages: list[Any], *_: Any) -> ModelOutput:
        total = sum(map(int, messages[-1].text.split("+")))
        answer = total if rng.random() < accuracy else total + 1
        output = ModelOutput.from_content("mockllm", str(answer))
        output.usage = ModelUsage(input_tokens=3, output_tokens=1, total_tokens=4)
        return output

    return respond


def write_log(name: str, accuracy: float, log_format: Any, operands: list[int]) -> None:
    samples = [
        Sample(f"{n}+3", target=str(n + 3), id=f"sum-{n}", metadata={"carry": n > 6})
        for n in operands
    ]
    task = Task(samples, scorer=[match(), includes()], epochs=3, name=name)
    model = get_model("mockllm/model", custom_outputs=create_responder(accuracy))
    eval(task, model, log_dir="output", log_format=log_format, max_samples=1, display="none")


if __name__ == "__main__":
    write_log("first", 0.5, "eval", [5, 6, 7, 8])
    write_log("second", 0.85, "json", [8, 7, 6, 5])
