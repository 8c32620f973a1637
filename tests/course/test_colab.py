"""This course's notebooks run without any other file, as they must on Colab."""

import json
import subprocess
import sys
from random import Random

import nbformat
import pytest
from nbclient import NotebookClient

from mlstrategy_course.assignments.catalog import assignments
from mlstrategy_course.needs import needs_of
from tests.support.course import Course
from tests.support.notebooks import get_grade_id


@pytest.mark.parametrize("name", assignments())
def test_released_notebook_embeds_all_its_files(name, tmp_path):
    course = Course(tmp_path, name)
    assignments()[name].write_source(course.source_directory, course_key="key")
    files = course.build_release_files()
    cells = json.loads(files.pop(f"{name}.ipynb"))["cells"]
    setup_code = "".join(next(cell for cell in cells if cell["cell_type"] == "code")["source"])
    (directory := tmp_path / "empty").mkdir()
    command = [sys.executable, "-"]
    output = subprocess.check_output(command, input=setup_code, cwd=directory, text=True)
    files.pop("requirements.txt", None)
    assert output == "" and all((directory / path).read_bytes() == files[path] for path in files)


@pytest.mark.slow
def test_lab_run_in_an_empty_directory_and_saved_by_colab_gets_the_same_score(tmp_path):
    lab = assignments()["metrics"]
    course = Course.create_empty(
        tmp_path / "course", assignment_id="metrics", notebook_id="metrics"
    )
    lab.write_source(course.source_directory, course_key="")
    course.release()
    notebook = course.fill_notebook()
    answers = lab.simulate("anyone", "", 0.6, Random(1))
    for cell in notebook.cells:
        cell.source = answers.get(get_grade_id(cell), cell.source)
    course.submit_file("local", notebook)

    (directory := tmp_path / "empty").mkdir()
    notebook.cells.append(
        nbformat.v4.new_code_cell("import mlstrategy; print(mlstrategy.__file__)")
    )
    NotebookClient(notebook, allow_errors=True).execute(cwd=directory)
    assert notebook.cells[-1].outputs[0].text.startswith(str(directory.resolve()))
    for cell in notebook.cells:
        cell.metadata = {"id": cell.pop("id")}
    notebook.update(nbformat_minor=0, metadata={"colab": {"provenance": []}})
    course.submit_file("colab", notebook, "Copy_of_metrics.ipynb")

    assert "review" not in course.grade()
    with course.open_gradebook() as gradebook:
        local, colab = (gradebook.find_submission("metrics", id) for id in ("local", "colab"))
        assert 0 < local.score == colab.score < local.max_score
    assert "_set_up_files" not in course.get_student_path("autograded", "colab").read_text()


def test_only_imported_modules_and_packages_are_included():
    needs = needs_of(["%matplotlib inline\nfrom mlstrategy import metrics"])
    assert set(needs.files()) == {"mlstrategy/__init__.py", "mlstrategy/metrics.py"}
    assert "vadersentiment==" in needs_of(["import mlstrategy.words"]).requirements().lower()
    assert "mlstrategy/forms/forms.css" in needs_of(["import mlstrategy.forms"]).files()
