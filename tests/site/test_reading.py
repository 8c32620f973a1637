"""Every page of the real book, as a reader meets it."""

import gzip
import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.site.support import PAGES, assert_accessible, each, shown_frame

PHONE = {"width": 375, "height": 700}
UNFOLD = ".outcome, .why { display: block !important }"
CUT_OFF = """[...document.querySelectorAll(".prose table, .cell_output pre")]
  .filter((box) => box.scrollWidth > box.clientWidth + 1)
  .map((box) => box.innerText.slice(0, 60))"""
BROKEN_NUMBERS = """[...document.querySelectorAll(".highlight :is(.mi, .mf)")]
  .filter((number) => number.getClientRects().length > 1).map((number) => number.textContent)"""


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


@pytest.mark.parametrize(**each(PAGES))
def test_a_page_is_light_accessible_fits_a_phone_and_responds(visit, site, site_url, entry):
    # Pages take turns with the themes, which halves the time that axe needs.
    scheme = ["light", "dark"][PAGES.index(entry) % 2]
    page = visit(f"{site_url}{entry.docname}.html", viewport=PHONE, color_scheme=scheme)
    files = [site / urlsplit(url.removeprefix(site_url)).path for url in page.requested]
    assert sum(len(gzip.compress(file.read_bytes())) for file in files) < 500_000
    page.add_style_tag(content=UNFOLD)
    for figure in page.locator(".exhibit").all():
        first = shown_frame(figure)
        for slider in figure.get_by_role("slider").all()[:1]:
            slider.press("Home" if slider.input_value() != "0" else "End")
            assert shown_frame(figure) != first
    assert not scrolls_sideways(page)
    assert page.evaluate(CUT_OFF) == []
    assert page.evaluate(BROKEN_NUMBERS) == []
    page.set_viewport_size({"width": 800, "height": 700})  # where code wraps
    assert page.evaluate(BROKEN_NUMBERS) == []
    page.set_viewport_size(PHONE)
    assert_accessible(page)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_wide_layout_and_search_are_accessible(visit, sample_url, scheme):
    wide = {"width": 1400, "height": 900}
    page = visit(f"{sample_url}book/everything.html", viewport=wide, color_scheme=scheme)
    page.add_style_tag(content=UNFOLD)
    expect(page.get_by_label("Python code")).to_be_visible()
    assert_accessible(page)
    page.goto(f"{sample_url}search.html?q=weevil")
    expect(page.locator("ul.search .context")).to_contain_text("weevil")
    assert_accessible(page)


def test_every_page_opens_from_a_file(visit, site):
    page = visit((site / "index.html").as_uri())
    page.wait_for_url("**/book/index.html")
    for entry in PAGES:
        page.goto((site / f"{entry.docname}.html").as_uri())
        expect(page.locator("#contents .progress")).to_contain_text("0 of")


def test_without_javascript_the_text_maths_figures_and_answers_remain(visit, sample_url):
    page = visit(f"{sample_url}book/everything.html", java_script_enabled=False, viewport=PHONE)
    for kept in [".admonition .katex", "#figure-2 img", ".outcome", ".try-it .source pre"]:
        expect(page.locator(kept)).to_be_visible()
    expect(page.locator("input[type=range]:visible, .actions:visible")).to_have_count(0)
    assert [url for url in page.requested if url.endswith("/2.svg")]
    page.get_by_label("Three").check()
    expect(page.get_by_text("Three leaves one over.")).to_be_visible()
    page.get_by_role("button", name="Contents").click()
    page.get_by_role("navigation", name="Contents").get_by_text("The other chapter").click()
    expect(page.locator("h1")).to_contain_text("The other chapter")


def test_print_is_light_and_whole_with_no_controls(visit, sample_url):
    page = visit(f"{sample_url}book/everything.html", color_scheme="dark")
    page.emulate_media(media="print")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    expect(page.locator("nav:visible, button:visible")).to_have_count(0)
    expect(page.get_by_text("The well is deep.")).to_be_visible()
    assert shown_frame(page.locator("#figure-2")).endswith("/2.svg")


def test_the_keyboard_alone_skips_to_the_text_and_opens_the_contents(visit, sample_url):
    page = visit(f"{sample_url}book/everything.html", viewport=PHONE)
    for key in ["Tab", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("main")).to_be_focused()
    page.get_by_role("button", name="Contents").focus()
    for key in ["Enter", "Tab", "Tab", "Tab", "Enter"]:
        page.keyboard.press(key)
    expect(page).to_have_url(re.compile("other.html"))
