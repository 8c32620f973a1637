"""The book's two forms. Each is one HTML output with its own script, so it needs no kernel and
behaves the same on the static site and in JupyterLab."""

import html
import json
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

import numpy as np
from IPython.display import HTML

from mlstrategy import diagnosis, remedies
from mlstrategy.quiz.answers import MULTIPLES, SPELLINGS

TYPED_NUMBERS = {"spellings": SPELLINGS, "multiples": MULTIPLES}


def what_next() -> HTML:
    """A form that runs `mlstrategy.diagnosis.diagnose` on the reader's own numbers."""
    settings = {
        "rungs": remedies.RUNGS,
        "headlines": remedies.HEADLINES,
        "remedies": remedies.REMEDIES,
        "cautions": remedies.CAUTIONS,
        "tuningLuck": diagnosis.TUNING_LUCK,
        "rounding": diagnosis.ROUNDING,
        "numbers": TYPED_NUMBERS,
    }
    return _form("what-next-form", settings, ["typed-numbers.js", "diagnosis.js", "what-next.js"])


def label_frames(
    frames: np.ndarray,
    labels: np.ndarray,
    rivals: Mapping[str, np.ndarray],
    count: int = 40,
    shades: tuple[float, float] = (0.0, 1.0),
) -> HTML:
    """Have the reader label the first `count` square frames, and compare them with `rivals`.

    Each rival has a prediction for every frame, so its long-run error can be shown too.
    `shades` are the pixel values drawn as black and as white.
    """
    black, white = shades
    grey = np.clip((frames[:count].reshape(count, -1) - black) / (white - black), 0, 1)
    settings = {
        "frames": [bytes(frame).hex() for frame in np.round(255 * grey).astype(np.uint8)],
        "labels": labels[:count].astype(int).tolist(),
        "total": len(labels),
        "rivals": [
            {
                "name": name,
                "mistakes": int(np.sum(predicted[:count] != labels[:count])),
                "longRun": float(np.mean(predicted != labels)),
            }
            for name, predicted in rivals.items()
        ],
    }
    return _form("labelling-form", settings, ["labelling.js"])


def read(name: str) -> str:
    """One of the scripts or styles beside this file."""
    return files(__name__).joinpath(name).read_text(encoding="utf-8")


def _form(tag: str, settings: dict[str, Any], scripts: list[str]) -> HTML:
    code = "\n".join(read(name) for name in ["shared.js", *scripts])
    # Without the first attribute, JupyterLab takes the reader's key presses as its own shortcuts.
    return HTML(
        f"<style>{read('forms.css')}</style>"
        f'<{tag} data-lm-suppress-shortcuts="true" class="book-form" '
        f'data-settings="{html.escape(json.dumps(settings))}">'
        f"This form needs JavaScript. In JupyterLab, run the cell again.</{tag}>"
        f'<script>if (!customElements.get("{tag}")) (() => {{\n"use strict";\n{code}}})();</script>'
    )
