"""A manual grading session in the real formgrader, on a submission with XSS payloads."""

import json
import os
import subprocess
import time

import pytest
from nbformat.v4 import new_markdown_cell
from playwright.sync_api import expect

from tests.support import xss
from tests.support.assignments import ARITHMETIC_ANSWERS, find_secrets
from tests.support.course import PLUGIN_CONFIG

pytestmark = [pytest.mark.browser, pytest.mark.slow]


@pytest.fixture
def course(arithmetic_course):
    return arithmetic_course


@pytest.fixture
def formgrader_url(course, page, tmp_path):
    """Start a Jupyter server for the course, and log `page` in."""
    course.append_config(f"c.Exchange.root = {str(tmp_path)!r}", PLUGIN_CONFIG)
    runtime_directory, log = tmp_path / "runtime", tmp_path / "server.log"
    options = ["--allow-root", "--no-browser", "--ip=127.0.0.1", "--port=0"]
    environment = os.environ | {
        "JUPYTER_RUNTIME_DIR": str(runtime_directory),
        "JUPYTER_CONFIG_DIR": str(tmp_path / "config"),
    }
    with log.open("w") as stream:
        server = subprocess.Popen(
            ["jupyter-server", *options], cwd=course.root, env=environment, stderr=stream
        )
    try:
        deadline = time.monotonic() + 180
        while "Control-C" not in log.read_text():
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        server_info = json.loads(next(runtime_directory.glob("jpserver-*.json")).read_text())
        url = f"{server_info['url']}formgrader"
        # Formgrader requests MathJax from a public host.
        page.route("https://**", lambda route: route.abort())
        page.goto(f"{url}/manage_assignments?token={server_info['token']}")
        yield url
    finally:
        server.kill()
        server.wait()


def test_manual_grading_session(course, page, formgrader_url):
    assert_inert = xss.watch_page(page)
    name = f'<img src=x onerror={xss.SCRIPT}> ";{xss.SCRIPT};"'
    answers = ARITHMETIC_ANSWERS | {"why": f"{ARITHMETIC_ANSWERS['why']}\n\n{xss.HTML}"}
    heading = new_markdown_cell("# tidy\n\nA heading whose id would equal that of a score input.")
    notebook = course.fill_notebook_json(answers, heading, *xss.create_cells())
    files = {
        f"Participant_7_assignsubmission_file/{xss.IMG_TAG}.ipynb": notebook,
        "Participant_7_assignsubmission_file/marker.html": xss.HTML,
        f"{name}_8_assignsubmission_file/{xss.IMG_TAG}.pdf": "",
    }
    quoted = name.replace('"', '""')
    roster = f'identifier,username,first name,last name\n7,"{quoted}","{quoted}","{quoted}"\n'
    course.import_files(files, "--roster", course.write_table(roster))
    (student_id,) = (path.parts[-3] for path in course.root.glob("submitted/*/ps1/*.ipynb"))

    def click_button(icon):
        page.goto(f"{formgrader_url}/manage_submissions/ps1")
        row = page.locator("tr", has=page.get_by_text(student_id, exact=True))
        row.locator(f".glyphicon-{icon}").click()
        expect(page.locator(".modal-title")).to_have_text("Success", timeout=120_000)
        assert_inert()

    # Stock nbgrader would not find this renamed notebook, and would store no note.
    click_button("flash")
    assert "was graded as sums.ipynb" in " ".join(course.get_student_notes(student_id))
    with course.open_gradebook() as gradebook:
        submission = gradebook.find_submission_notebook("sums", "ps1", student_id)
        assert submission.score == 7
        submission_url = f"{formgrader_url}/submissions/{submission.id}/"

    for path in ("manage_students", f"manage_students/{student_id}", "gradebook/ps1/sums"):
        page.goto(f"{formgrader_url}/{path}")
        expect(page.locator("tbody")).not_to_contain_text("Loading", timeout=60_000)
        assert_inert()
    page.goto(submission_url)
    expect(page.locator("#check_double")).to_have_attribute("placeholder", "4", timeout=60_000)
    assert_inert()
    assert page.locator("[id=tidy], [id=why]").count() == 2
    text = page.inner_text("#notebook")
    assert "Because a < b, and $x<y$ while c<b and d>a." in text and "kept text" in text

    for selector, value in (("#why", "1.5"), ("#tidy", "1"), ("#why-comment", "Nearly there.")):
        with page.expect_response(lambda response: response.request.method == "PUT") as saved:
            page.fill(selector, value)
            page.locator(selector).blur()
        assert saved.value.ok
    course.grade("--force")
    course.run("due", "ps1", "--accept-untimed")
    page.goto(submission_url)
    expect(page.locator("#why")).to_have_value("1.5", timeout=60_000)
    expect(page.locator("#why-comment")).to_have_value("Nearly there.", timeout=60_000)

    click_button("comment")
    course.run("report", "ps1")
    page.goto((course.root / "reports/ps1.html").as_uri())
    assert_inert()
    assert ".pdf" in page.inner_text("main")
    page.goto(course.get_student_path("feedback", student_id).as_uri())
    assert_inert()
    assert "Nearly there." in page.inner_text("main") and "9.5 out of 10" in page.inner_text("main")
    assert find_secrets(page.text_content("main")) == []

    scores = {row["status"]: row["score"] for row in course.export_rows()}
    assert scores == {"graded": "9.5", "needs review": ""}
