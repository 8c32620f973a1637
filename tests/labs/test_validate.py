"""JupyterLab's Validate button, for a learner and in a class."""

import subprocess
from random import Random

import pytest
from playwright.sync_api import expect

from mlstrategy_course.assignments.catalog import assignments
from tests.course.jupyterlab import TIMEOUT_MS, open_notebook, serving, visit
from tests.support.labs import write_student_copy

pytestmark = pytest.mark.slow

QUIZ = assignments()["goal"]
STUDENTS_LAB = (
    "import pathlib, sys; from mlstrategy_course.starter.personal_copy import open_jupyterlab; "
    "open_jupyterlab(pathlib.Path(), sys.argv[1:])"
)


def two_thirds_right(folder, key):
    right, wrong = (QUIZ.simulate("kim", key, skill, Random(0)) for skill in (1, 0))
    single = [n for n, q in enumerate(QUIZ.questions(key), 1) if q.versions[0].kind != "several"]
    answers = right | {f"answer_{n}": wrong[f"answer_{n}"] for n in single[:5]}
    return write_student_copy("goal", folder, answers, key)


def validated(page, address, path):
    visit(page, address.replace("?", f"lab/tree/{path}?reset&"))
    open_notebook(page, "goal.ipynb").get_by_role("button", name="Validate").click()
    dialog = page.locator(".jp-Dialog")
    dialog.wait_for()
    expect(dialog.get_by_text("The following cell failed")).to_be_hidden()
    return dialog


def test_a_learner_gets_the_real_score_and_a_class_gets_no_verdict(page, tmp_path):
    two_thirds_right(tmp_path / "mine", "own-1")
    two_thirds_right(tmp_path / "class", "0123abcd")
    with serving(["python", "-c", STUDENTS_LAB], tmp_path, tmp_path / "home") as address:
        dialog = validated(page, address, "mine/goal.ipynb")
        expect(dialog).to_contain_text("Score: 10 / 15", timeout=TIMEOUT_MS)
        expect(dialog.get_by_text("Reread: Chapter")).to_have_count(5)

        dialog = validated(page, address, "class/goal.ipynb")
        expect(dialog).to_contain_text("cannot tell whether your answers are right")
        expect(dialog).not_to_contain_text("Score")


def test_nbgraders_own_validate_claims_no_success_for_a_released_quiz(tmp_path):
    def validate(path):
        command = ["nbgrader", "validate", path.name]
        return subprocess.check_output(command, cwd=path.parent, text=True)

    said = validate(two_thirds_right(tmp_path / "class", "0123abcd"))
    assert "Success" not in said
    assert said.count("cannot tell whether your answers are right") == 1
    QUIZ.write_source(tmp_path / "source", "0123abcd")
    assert "Success" in validate(tmp_path / "source/goal.ipynb")
