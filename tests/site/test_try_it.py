from playwright.sync_api import expect

from mlstrategy_course.chapters import chapter
from tests.site.support import CHAPTERS, notebook_of


def run(page, code=None):
    """Press Shift+Enter, wait for the end, and return the verdict and the output."""
    cell = page.locator(".try-it").first
    expect(cell.locator(".run")).to_be_enabled()
    if code is not None:
        cell.get_by_label("Python code").fill(code)
    cell.get_by_label("Python code").press("Shift+Enter")
    expect(cell.locator(".run")).to_be_enabled(timeout=180_000)
    return cell.get_by_role("status").inner_text(), cell.locator(".printed").inner_text()


def test_every_cell_of_the_book_is_unmet_as_written_and_met_by_its_solution(visit, site_url):
    page = visit(f"{site_url}{CHAPTERS[0].docname}.html")
    for entry in CHAPTERS:
        cells = [cell for cell in notebook_of(entry).cells if chapter.has_tag(cell, "try-it")]
        assert cells, entry.docname
        for cell in cells:
            verdict, output = run(page, cell.source)
            assert verdict == "Not met yet.", f"{entry.docname}: {output}"
            verdict, output = run(page, chapter.solved(cell))
            assert verdict == "Challenge met.", f"{entry.docname}: {output}"


def test_a_reader_runs_errs_loops_stops_and_recovers(everything):
    page = everything
    expect(page.get_by_role("button", name="Run")).to_be_enabled()
    assert not [url for url in page.requested if "pyodide" in url or url.endswith(".zip")]
    original = page.get_by_label("Python code").input_value()
    verdict, output = run(page)
    assert verdict == "Not met yet." and output.startswith("total 1")

    verdict, output = run(page, "print('<b>so far</b>')\nx = 1 / 0")
    assert output.startswith("<b>so far</b>") and "pyodide" not in output
    assert "line 2" in output and "x = 1 / 0" in output and "ZeroDivisionError" in output
    assert "SyntaxError" in run(page, "def f(:")[1]
    assert "NameError" in run(page, "size")[1]
    assert run(page, "6 * 7")[1].strip() == "42"

    page.get_by_label("Python code").fill("while True: print('again')")
    page.get_by_role("button", name="Run").click()
    expect(page.locator(".printed")).to_contain_text("Further output is not shown")
    page.get_by_role("button", name="Stop").click()
    assert run(page, original.replace("size = 2", "size = 4"))[0] == "Challenge met."


def test_edits_survive_a_reload_until_reset(everything):
    editor = everything.get_by_label("Python code")
    original = editor.input_value()
    editor.fill("")
    editor.press_sequentially("if True:\npass")
    everything.reload()
    expect(editor).to_have_value("if True:\n    pass")
    everything.get_by_role("button", name="Reset").click()
    everything.reload()
    expect(editor).to_have_value(original)


def test_the_editor_does_not_trap_the_keyboard(everything):
    editor = everything.get_by_label("Python code")
    editor.press("Tab")
    expect(everything.get_by_role("button", name="Run")).to_be_focused()
    editor.click()
    everything.keyboard.press("Tab")
    expect(editor).to_be_focused()
    everything.keyboard.press("Escape")
    everything.keyboard.press("Tab")
    expect(everything.get_by_role("button", name="Run")).to_be_focused()


def test_the_button_says_why_it_cannot_run_from_a_file(visit, sample):
    page = visit((sample / "book" / "everything.html").as_uri())
    expect(page.get_by_role("button", name="Run needs a web server")).to_be_disabled()
    expect(page.locator(".printed")).to_contain_text("total 1")


def test_a_challenge_is_met_however_much_is_printed_first(everything):
    code = everything.get_by_label("Python code").input_value().replace("size = 2", "size = 4")
    verdict, output = run(everything, f"for line in range(3000): print('line', line)\n{code}")
    assert verdict == "Challenge met." and "line 2999" in output
    everything.locator(".printed").scroll_into_view_if_needed()
    expect(everything.locator(".printed .challenge")).to_be_in_viewport()
