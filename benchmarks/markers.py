"""Simulated markers, who work through their sheets by the keys, in a real browser."""

import shutil
import statistics
from pathlib import Path
from random import Random
from typing import NamedTuple

from playwright.sync_api import sync_playwright

# How likely each is to tick an item. The third is harsh, which the report should show.
MARKERS = {"ana": 0.75, "ben": 0.75, "cy": 0.5}
ITEMS = "1234"

_TIME_EACH_MOVE = """() => {
    window.moves = [];
    window.addEventListener("keydown", (event) => {
        if (event.key !== "Enter") return;
        document.body.offsetHeight;  // Lays the next answer out.
        moves.push(performance.now() - event.timeStamp);
    });
    return performance.now();
}"""


class Sitting(NamedTuple):
    marks: Path
    answers: int
    keys: int
    seconds_to_open: float
    seconds_to_move: float
    """The median."""


def mark(sheet: Path, generosity: float, folder: Path) -> Sitting:
    rng, pressed = Random(sheet.stem), 0
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(sheet.as_uri())
        opened = page.evaluate(_TIME_EACH_MOVE)
        answers = int(page.inner_text("#count").split()[2])
        for _ in range(answers):
            ticked = [item for item in ITEMS if rng.random() < generosity]
            by_taking_away = ["a", *(item for item in ITEMS if item not in ticked)]
            for key in [*min(ticked or ["0"], by_taking_away, key=len), "Enter"]:
                page.keyboard.press(key)
                pressed += 1
        with page.expect_download() as download:
            page.keyboard.press("s")
        download.value.save_as(saved := folder / download.value.suggested_filename)
        moved = statistics.median(page.evaluate("moves"))
    return Sitting(saved, answers, pressed, opened / 1000, moved / 1000)
