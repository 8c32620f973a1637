import shutil

from playwright.sync_api import expect
from scipy.stats import binomtest

from mlstrategy.forms.tagging import tag_mistakes

MISTAKES = {"<b>first</b>": "one", "second": "two", "third": "three", "fourth": "four"}
FORM = tag_mistakes(MISTAKES, error=0.12).data


def rows(page):
    found = page.locator("tagging-form tbody tr").all()
    return [row.locator("> *").all_inner_texts() for row in found]


def tally(name, count, read):
    low, high = binomtest(count, read).proportion_ci(method="wilson")
    return [name, f"{count} of {read} ({low:.0%} to {high:.0%})", f"{12 * count / read:.1f} points"]


def invent(page, name):
    page.get_by_label("A new category").fill(name)
    page.keyboard.press("Enter")


def press(page, name):
    page.locator("tagging-form").get_by_role("button", name=name).click()


def test_a_reader_invents_categories_and_sees_each_ceiling(page):
    page.set_content(FORM)
    expect(page.get_by_role("status")).to_contain_text("<b>first</b>")
    invent(page, "<i>slang")
    invent(page, "a slip of the pen")
    page.get_by_label("a slip of the pen").uncheck()
    press(page, "Next")
    invent(page, " <I>SLANG ")
    page.get_by_label("A new category").fill("rare")
    press(page, "Next")
    press(page, "Next")
    assert rows(page) == [tally("<i>slang", 2, 3), tally("rare", 1, 3), tally("No category", 1, 3)]

    press(page, "Next")
    press(page, "Back")
    page.get_by_label("rare").check()
    assert rows(page) == [tally("<i>slang", 2, 4), tally("rare", 2, 4), tally("No category", 1, 4)]
    expect(page.locator("caption")).to_contain_text("You have read them all")


def test_one_category_too_many_is_refused_with_a_reason(page):
    page.set_content(FORM)
    for number in range(13):
        invent(page, f"kind {number}")
    expect(page.get_by_role("alert")).to_contain_text("room for 12")
    expect(page.get_by_role("checkbox")).to_have_count(12)


def test_tags_survive_a_reload_but_not_a_change_of_mistakes(visit, sample, tmp_path):
    file = shutil.copytree(sample, tmp_path / "site") / "book" / "everything.html"
    original = file.read_text(encoding="utf-8")
    file.write_text(original.replace("</main>", f"{FORM}</main>"), encoding="utf-8")
    page = visit(file.as_uri())
    invent(page, "slang")
    press(page, "Next")
    page.reload()
    expect(page.locator("tagging-form").get_by_role("status")).to_contain_text("Mistake 2 of 4")
    assert rows(page) == [tally("slang", 1, 1), tally("No category", 0, 1)]

    other = tag_mistakes({"fifth": "five"}, error=0.12).data
    file.write_text(original.replace("</main>", f"{other}</main>"), encoding="utf-8")
    page.reload()
    expect(page.locator("tagging-form").get_by_role("status")).to_contain_text("Mistake 1 of 1")
    assert rows(page) == []
