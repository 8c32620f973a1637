"""What pretrained models really produced, kept so that reading it needs no PyTorch or download.

A recording is NAME.npz, its arrays, and NAME.json, the models, revisions, prompts and seed that
made them. The code that did so is in `making`.
"""

import ast
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Recording:
    about: dict[str, Any]
    arrays: dict[str, np.ndarray]

    def __getitem__(self, name: str) -> np.ndarray:
        return self.arrays[name]

    def save(self, name: str) -> None:
        arrays: dict[str, Any] = self.arrays
        np.savez_compressed(FOLDER / f"{name}.npz", **arrays)
        about = json.dumps(self.about, indent=2) + "\n"
        (FOLDER / f"{name}.json").write_text(about, encoding="utf-8")


class Source(str):
    """Python text, which a notebook displays as a block of code."""

    def _repr_markdown_(self) -> str:
        return f"```python\n{self}\n```"


def names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.npz"))


def load(name: str) -> Recording:
    if name not in names():
        raise ValueError(f"There is no recording {name!r}. There are: {', '.join(names())}.")
    about = json.loads((FOLDER / f"{name}.json").read_text(encoding="utf-8"))
    with np.load(FOLDER / f"{name}.npz") as arrays:
        return Recording(about, dict(arrays))


def source(module: str, function: str) -> Source:
    """The text of a function in `making`, read without importing PyTorch."""
    text = (FOLDER / "making" / f"{module}.py").read_text(encoding="utf-8")
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.FunctionDef) and node.name == function:
            return Source(ast.get_source_segment(text, node))
    raise ValueError(f"making/{module}.py defines no function {function!r}.")
