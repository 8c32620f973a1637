import io
from itertools import combinations
from pathlib import Path
from urllib.request import urlopen

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from PIL import Image
from playwright.sync_api import expect

from mlstrategy.figures import COLOURS
from mlstrategy_course.site.dark import PAGE, darken
from tests.site.support import shown_frame


def title_of_frame(figure):
    # Matplotlib keeps each text as a comment beside its outline.
    with urlopen(shown_frame(figure)) as frame:
        return next(
            part for part in frame.read().decode().split("<!-- ") if " on the " in part
        ).split(" -->")[0]


@pytest.mark.parametrize("scheme", ["http", "file"])
def test_keyboard_moves_each_control_to_its_own_frame(visit, sample, sample_url, scheme):
    root = sample_url if scheme == "http" else f"{sample.as_uri()}/"
    page = visit(f"{root}book/everything.html")
    figure = page.locator("#figure-2")
    assert title_of_frame(figure) == "2 on the left"
    before = figure.locator("img").screenshot()

    page.get_by_role("slider", name="Height").press("ArrowRight")
    assert title_of_frame(figure) == "3 on the left"
    assert figure.locator("img").screenshot() != before
    expect(page.get_by_role("slider")).to_have_attribute("aria-valuetext", "3 m")
    expect(figure.get_by_text("3 m")).to_be_visible()

    page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    assert title_of_frame(figure) == "3 on the right"


def test_touch_moves_a_slider_on_a_phone(visit, sample_url):
    phone = {"viewport": {"width": 375, "height": 700}, "has_touch": True, "is_mobile": True}
    page = visit(f"{sample_url}book/everything.html", **phone)
    page.get_by_role("slider").tap(position={"x": 5, "y": 16})
    page.get_by_label("right").tap()
    assert title_of_frame(page.locator("#figure-2")) == "1 on the right"


def test_other_frames_load_only_when_the_reader_reaches_for_them(everything):
    figure = everything.locator("#figure-2")
    folder = shown_frame(figure).rpartition("/")[0]
    assert [Path(url).name for url in everything.requested if folder in url] == ["2.svg"]
    with everything.expect_request(f"{folder}/5.svg"):
        everything.get_by_role("slider").hover()


def test_dark_theme_relights_the_page_but_not_the_pictures(everything):
    figure = everything.locator("#figure-1")

    def shades():
        shown_frame(figure)
        picture = Image.open(io.BytesIO(figure.locator("img").screenshot())).convert("L")
        spots = {"margin": (0.002, 0.002), "black": (0.25, 0.45), "white": (0.7, 0.35)}
        return {
            k: picture.getpixel((x * picture.width, y * picture.height))
            for k, (x, y) in spots.items()
        }

    assert shades() == {"margin": 255, "black": 0, "white": 255}
    everything.get_by_role("button", name="Dark theme").click()
    everything.reload()
    dark = shades()
    assert dark["margin"] < 40 and (dark["black"], dark["white"]) == (0, 255)


def test_printed_text_and_figures_keep_their_order(everything):
    outputs = everything.locator(".cell_output, #figure-1 figcaption").all_inner_texts()
    assert [text.strip() for text in outputs] == [
        "before the figure",
        "Black and white.",
        "after the figure",
    ]


def test_the_books_colours_stay_distinct_and_visible_in_the_dark():
    relit = [
        np.array(to_rgb(darken(f"<path style='stroke: {colour.lower()}'/>")[-10:-3]))
        for colour in COLOURS.values()
    ]
    pairs = combinations([*relit, np.array(to_rgb(PAGE))], 2)
    assert min(np.linalg.norm(one - other) for one, other in pairs) > 0.25
