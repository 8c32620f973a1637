import shutil

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.stats import binomtest

from mlstrategy import forms

rng = np.random.default_rng(0)
FRAMES, LABELS = rng.random((200, 256)), rng.integers(2, size=200)
RIVALS = {"Always <bird>": np.ones(200), "Bayes": LABELS}
FORM = forms.label_frames(FRAMES, LABELS, RIVALS, count=40).data


def rows(page):
    return [row.locator("> *").all_inner_texts() for row in page.locator("tbody tr").all()]


def score(mistakes, seen):
    low, high = binomtest(int(mistakes), seen).proportion_ci(method="wilson")
    return f"{mistakes} of {seen} ({low:.0%} to {high:.0%})"


def test_there_is_a_way_back_from_the_results(page):
    page.set_content(FORM)
    for button in ["No bird", "Skip to the results", "Back to the frames"]:
        page.get_by_role("button", name=button).click()
    expect(page.get_by_role("status")).to_contain_text("Frame 2 of 40")


def test_a_reader_labels_by_keyboard_and_is_scored_beside_the_rivals(page):
    page.set_content(FORM)
    page.keyboard.press("Tab")
    page.keyboard.press("b")
    page.keyboard.press("u")
    for index, label in enumerate(LABELS[:40]):
        keys = ["n", "B"] if index % 2 else ["ArrowRight", "ArrowLeft"]
        page.keyboard.press(keys[1 - label if index < 5 else label])

    assert "5 of 40 wrong: an error of 12.5%" in page.get_by_role("status").inner_text()
    assert rows(page) == [
        ["You", score(5, 40), "unknown"],
        ["Always <bird>", score(np.sum(LABELS[:40] == 0), 40), f"{np.mean(LABELS == 0):.1%}"],
        ["Bayes", score(0, 40), "0.0%"],
    ]
    assert page.locator(".mistakes canvas").count() == 5

    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert "Frame 1 of 40" in page.get_by_role("status").inner_text()


def test_a_reader_labels_by_touch_and_may_stop_early(browser):
    with browser.new_context(has_touch=True, viewport={"width": 375, "height": 700}) as phone:
        page = phone.new_page()
        page.set_content(FORM)
        for label in LABELS[:3]:
            page.get_by_role("button", name="Bird" if label else "No bird", exact=True).tap()
        shown = page.locator(".stage canvas").evaluate(
            "canvas => [...canvas.getContext('2d').getImageData(0, 0, 16, 16).data]"
        )
        assert shown[::4] == pytest.approx(255 * FRAMES[3], abs=0.51)

        page.get_by_role("button", name="Skip to the results").tap()
        assert rows(page)[0] == ["You", score(0, 3), "unknown"]
        assert page.evaluate("document.documentElement.scrollWidth") <= 375


@pytest.fixture
def publish(sample, tmp_path):
    """Put a form on a copy of a page of the sample book, and give that page's address."""
    site = shutil.copytree(sample, tmp_path / "site")
    file = site / "book" / "everything.html"
    original = file.read_text(encoding="utf-8")

    def with_form(form):
        file.write_text(original.replace("</main>", f"{form}</main>"), encoding="utf-8")
        return file.as_uri()

    return with_form


def test_answers_survive_a_reload_until_progress_is_cleared(visit, publish):
    page = visit(publish(FORM))
    form = page.locator("labelling-form")
    for label in (LABELS[0], 1 - LABELS[1], LABELS[2]):
        form.get_by_role("button", name="Bird" if label else "No bird", exact=True).click()
    form.get_by_role("button", name="Undo").click()
    page.reload()
    expect(form.get_by_role("status")).to_contain_text("Frame 3 of 40")

    form.get_by_role("button", name="Skip to the results").click()
    page.reload()
    expect(form.get_by_role("status")).to_contain_text("1 of 2 wrong")
    expect(form.get_by_role("status")).not_to_be_focused()

    page.on("dialog", lambda dialog: dialog.accept())
    with page.expect_navigation():
        page.get_by_role("button", name="Clear my progress").click()
    expect(form.get_by_role("status")).to_contain_text("Frame 1 of 40")


def test_saved_answers_are_not_applied_to_other_frames(visit, publish):
    page = visit(publish(FORM))
    form = page.locator("labelling-form")
    form.get_by_role("button", name="No bird").click()
    publish(forms.label_frames(FRAMES[::-1], LABELS, RIVALS, count=40).data)
    page.reload()
    expect(form.get_by_role("status")).to_contain_text("Frame 1 of 40")
    publish(FORM)
    page.reload()
    expect(form.get_by_role("status")).to_contain_text("Frame 2 of 40")


def test_the_published_chapter_scores_its_reader(visit, site):
    form = visit((site / "book/problem/human-level.html").as_uri()).locator("labelling-form")
    form.locator("canvas").click()
    for _ in range(40):
        form.page.keyboard.press("ArrowRight")
    names = [row[0].split()[0] for row in rows(form)]
    assert names == ["You", "Simulated", "Simulated", "Simulated", "Network", "Ideal"]
    assert "of 40 wrong" in form.get_by_role("status").inner_text()
