"""`autograder check` on a system without Landlock or `os.fork`."""

import json
import os

import pytest

from autograder.notebook.student_version import create_student_version
from tests.support.labs import LABS
from tests.support.notebooks import get_grade_id


@pytest.mark.slow
def test_check_needs_neither_landlock_nor_fork(tmp_path, autograder):
    lab = LABS["metrics"]
    (tmp_path / "sitecustomize.py").write_text("import os\ndel os.fork")
    environment = {"AUTOGRADER_LANDLOCK_ABI": "0", "PYTHONPATH": str(tmp_path)}
    (directory := tmp_path / "student").mkdir()
    notebook = create_student_version(lab.notebook)

    def run_check(f_beta_answer):
        for cell in notebook.cells:
            if task := lab.tasks.get(get_grade_id(cell)):
                cell.source = f_beta_answer if task is lab.tasks["f_beta"] else task.model
        (directory / "copy.ipynb").write_text(json.dumps(notebook))
        return autograder("check", directory / "copy.ipynb", env=environment, check=False)

    assert run_check(lab.tasks["f_beta"].model).returncode == 0
    incorrect_answer = lab.tasks["f_beta"].slips[0]
    process = run_check(incorrect_answer.source)
    assert process.returncode == 1
    assert incorrect_answer.hint in process.stdout and "Reread: Chapter 2" in process.stdout
    assert os.listdir(directory) == ["copy.ipynb"]
