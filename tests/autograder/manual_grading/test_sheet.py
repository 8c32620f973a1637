"""The marking sheet, in a browser."""

import json
import re

import pytest

from tests.support import xss
from tests.support.essays import submit_essay

pytestmark = pytest.mark.browser


@pytest.fixture
def course(essay_course):
    return essay_course


@pytest.fixture
def sheet_path(course):
    course.run("marking", "ps1", "--markers", "ana")
    return course.get_sheet_path("ana")


def press_keys(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def save_marks(page, path):
    with page.expect_download() as download:
        press_keys(page, "s")
    download.value.save_as(path)
    return path


def test_keyboard_marks_persist_across_tabs_and_load(course, sheet_path, page, browser, tmp_path):
    page.goto(sheet_path.as_uri())
    press_keys(page, "Enter")
    assert page.inner_text("#count") == "0 of 12 marked"
    press_keys(page, "1 2 c")
    page.keyboard.type("Add a figure.")
    press_keys(page, "Enter a 3 q Enter a Enter 1")
    page.close()

    page = page.context.new_page()
    page.goto(sheet_path.as_uri())
    assert (page.inner_text("#place"), page.inner_text("#score")) == ("Answer 4 of 4", "2 / 4")
    page.get_by_text("rambles").click()
    press_keys(page, "Enter 0 Enter 1 Enter 1 2 Enter 0 Enter")
    press_keys(page, "1 2 Enter")
    assert "from 0 to 10" in page.inner_text("#message")
    press_keys(page, "Backspace 0 Enter 7 , 5 Enter 0 Enter")
    marks_path = save_marks(page, tmp_path / "marks.json")
    assert "11 new marks" in course.run("marking", "ps1", marks_path)
    assert sorted(course.get_manual_scores("why")) == [1, 3, 3, 4]
    assert sorted(course.get_manual_scores("tidy")) == [0, 1, 2, 2]
    assert set(course.get_manual_scores("free")) == {10, 7.5, 0, None}
    comments = [comment for _, comment in course.get_manual_grades("why").values()]
    assert sum(comment.endswith("Add a figure.") for comment in comments) == 2

    submit_essay(course, "s1002", "Second thoughts.")
    course.grade()
    course.run("marking", "ps1")
    page.reload()
    assert "Second thoughts" in page.inner_text("#answer")
    assert "This work has changed" in page.inner_text("#notice")
    press_keys(page, "Enter")
    save_marks(page, marks_path)

    with browser.new_context() as other_context:
        other_page = other_context.new_page()
        other_page.goto(sheet_path.as_uri())
        other_page.set_input_files("#file", marks_path)
        other_page.get_by_text("Loaded 1 newer").wait_for()
        assert other_page.inner_text("#count") == page.inner_text("#count")


def test_two_tabs_keep_each_others_marks(sheet_path, page):
    other_page = page.context.new_page()
    for tab in (page, other_page):
        tab.goto(sheet_path.as_uri())
    press_keys(other_page, "ArrowRight a Enter")
    press_keys(page, "a Enter")
    page.get_by_text("2 of 12 marked").wait_for()


def test_storage_failure_shows_a_warning(sheet_path, page, tmp_path):
    page.add_init_script("Storage.prototype.setItem = () => { throw new Error('full') }")
    page.goto(sheet_path.as_uri())
    press_keys(page, "a Enter")
    assert page.is_visible("#no-storage")
    assert len(json.loads(save_marks(page, tmp_path / "marks.json").read_text())["marks"]) == 1


def test_student_content_is_sanitized(sheet_path, page):
    assert_inert = xss.watch_page(page)
    page.goto(sheet_path.as_uri())
    answer_text = ""
    for _ in range(12):
        assert_inert()
        assert page.locator("#answer :is(script, style, input, [id])").count() == 0
        answer_text += page.inner_text("#answer")
        press_keys(page, "ArrowRight")
    assert "kept text" in answer_text and page.inner_text("#place") == "Answer 4 of 4"


def test_content_security_policy_blocks_unsanitized_content(sheet_path, page):
    payload = json.dumps(xss.HTML).replace("<", "\\u003c")
    text, replacement_count = re.subn(
        r'("label": "\w+", "html": )', lambda m: f'{m[1]}{payload}, "x": ', sheet_path.read_text()
    )
    sheet_path.write_text(text)
    page.add_init_script(
        "window.blocked = new Set();"
        "addEventListener('securitypolicyviolation', (e) => blocked.add(e.effectiveDirective))"
    )
    page.goto(sheet_path.as_uri())
    page.wait_for_function("() => blocked.has('script-src-attr') && blocked.has('img-src')")
    assert replacement_count == 12 and page.evaluate("window.marker") is None
