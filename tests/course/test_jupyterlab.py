"""A learner and a student, in real JupyterLab."""

import getpass
import re
import shutil
import subprocess
from pathlib import Path

from nbgrader.api import Gradebook
from playwright.sync_api import expect

from tests.course.jupyterlab import (
    TIMEOUT_MS,
    account,
    choose,
    instructor_tools,
    open_notebook,
    retype,
    save,
    serving,
    visit,
)

GUIDE = Path(__file__).parents[2] / "docs" / "exchange.md"


def answer_the_first_question(page, path):
    """Go by the words on the screen, as a student does. The second answer is a known slip."""
    notebook = open_notebook(page, "peacetopia.ipynb")
    retype(notebook, 'STUDENT_ID = ""', 'STUDENT_ID = "ab123"')
    choose(page, "Run", "Run All Cells")
    expect(notebook.get_by_text("There is no answer yet.")).to_have_count(15, timeout=TIMEOUT_MS)
    notebook.locator(".jp-MarkdownCell").first.scroll_into_view_if_needed()
    letter = notebook.locator(".jp-OutputArea p", has_text="Agree on limits").text_content()[0]
    table = notebook.locator(".jp-OutputArea table", has_text="Gannet").text_content()
    most_accurate = max(re.findall(r"\d\d\.\d%", table))

    retype(notebook, 'answer_1 = ""', f'answer_1 = " {letter.upper()}"')
    page.keyboard.press("Shift+Enter")
    page.keyboard.press("Shift+Enter")
    notebook.get_by_text(f"Read as {letter}.").wait_for()
    retype(notebook, 'answer_2 = ""', f'answer_2 = "{most_accurate}"')
    save(page, path, f'answer_2 = \\"{most_accurate}')


def test_a_learner_reads_a_chapter_and_takes_a_quiz(page, autograder, tmp_path):
    with serving(["autograder", "practice", "mine", "--"], tmp_path, tmp_path / "home") as address:
        visit(page, address)
        start = open_notebook(page, "start-here.ipynb")
        assert instructor_tools(page) == []

        start.get_by_role("link", name="Single-number evaluation metrics").click()
        chapter = open_notebook(page, "02-one-number.ipynb")
        choose(page, "Run", "Run All Cells")
        # JupyterLab focuses a cell once it has rendered the last one, seconds after Run All.
        # Until then it can take the focus from a slider, which would lose the key press.
        chapter.locator(".jp-Cell:focus").wait_for(state="attached")
        widget = chapter.locator(".jp-OutputArea:has(.noUi-handle)").first
        picture = widget.locator(".jupyter-widgets img")
        before = picture.get_attribute("src")
        widget.locator(".noUi-handle").first.press("ArrowRight")
        expect(widget.locator(".widget-readout")).to_have_text("0.6", timeout=TIMEOUT_MS)
        expect(picture).not_to_have_attribute("src", before, timeout=TIMEOUT_MS)
        chapter.locator("mjx-container").first.wait_for(state="attached")
        prose = " ".join(chapter.locator(".jp-MarkdownOutput").all_text_contents())
        assert "Self-check" in prose
        assert not re.search(r"```|:::|\{[a-z-]+\}`|correct: true|\$", prose)

        assert chapter.get_by_role("link", name="The metrics lab", include_hidden=True).count()
        expect(widget.locator(".still-figure")).to_be_hidden()
        saved = tmp_path / "mine/chapters/02-one-number.ipynb"
        save(page, saved, "still-figure")
        shutil.copyfile(saved, saved.with_name("reopened.ipynb"))

        page.locator(".lm-TabBar-tab", has_text="start-here.ipynb").click()
        start.get_by_role("link", name="peacetopia", exact=True).click()
        quiz = tmp_path / "mine/assignments/peacetopia/peacetopia.ipynb"
        answer_the_first_question(page, quiz)

        page.goto(f"{page.url.split('/lab')[0]}/lab/tree/chapters/reopened.ipynb?reset")
        reopened = open_notebook(page, "reopened.ipynb")
        expect(reopened.locator(".still-figure img").first).to_be_visible(timeout=TIMEOUT_MS)
        lost = reopened.get_by_text("Error displaying widget").first
        lost.wait_for(state="attached")
        expect(lost).to_be_hidden()

    checked = autograder("check", quiz, check=False)
    assert checked.returncode == 1
    assert "Score: 1 / 15" in checked.stdout
    assert "A model that breaks a limit is out" in checked.stdout


def test_a_quiz_goes_through_the_exchange_into_the_gradebook(page, autograder, course, tmp_path):
    home, desk = tmp_path / "home", tmp_path / "desk"
    desk.mkdir()
    guide = GUIDE.read_text(encoding="utf-8")
    for name, settings in re.findall(r"(?ms)^`(\S+)`\n\n```\w+\n(.*?)```", guide):
        file = Path(account(home)["JUPYTER_CONFIG_DIR"], name)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(settings.replace("/srv/nbgrader", str(course)), encoding="utf-8")
    autograder("release", "peacetopia", cwd=course)

    with serving(["jupyter", "lab", "--allow-root"], desk, home) as address:
        visit(page, address)
        choose(page, "Nbgrader", "Assignment List")
        page.get_by_role("button", name="Fetch", exact=True).click()
        fetched = page.locator("#fetched_assignments_list")
        fetched.get_by_text("peacetopia").first.click()
        fetched.locator(".list_item .list_item a, .panel-collapse a").first.click()
        answer_the_first_question(page, desk / "peacetopia/peacetopia.ipynb")
        assert instructor_tools(page) == []

        page.locator(".lm-TabBar-tab", has_text="Assignments").click()
        fetched.get_by_role("button", name="Validate").click()
        verdict = page.locator(".jp-Dialog")
        expect(verdict.get_by_text("There is no answer yet.")).to_have_count(13, timeout=TIMEOUT_MS)
        verdict.get_by_role("button", name="Ok").click()
        fetched.get_by_role("button", name="Submit").click()
        fetch_feedback = page.get_by_role("button", name="Fetch Feedback")
        fetch_feedback.wait_for()

        for line in re.findall(r"Instructor \| `(.*)`", guide)[1:]:
            command = line.replace("goal", "peacetopia").split()
            done = subprocess.run(command, cwd=course, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr
        fetch_feedback.click()
        page.get_by_text("view feedback").wait_for()

    with Gradebook(f"sqlite:///{course}/gradebook.db", "ml-strategy") as gradebook:
        submission = gradebook.find_submission("peacetopia", getpass.getuser())
        assert (submission.score, submission.max_score) == (1, 15)
    (feedback,) = desk.glob("peacetopia/feedback/*/peacetopia.html")
    page.goto(feedback.as_uri())
    expect(page.locator("body")).to_contain_text("A model that breaks a limit is out")
    assert "test.mark" not in feedback.read_text(encoding="utf-8")
