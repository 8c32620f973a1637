"""Every lab is released, answered in every known way, and graded, as an instructor would."""

import os
import re
import shutil
import subprocess
from random import Random

import pytest

from tests.labs.environment import clean_python
from tests.support.labs import LABS, LabCourse, read_hints
from tests.support.notebooks import get_nbgrader_metadata

SECRET = re.compile(r"BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME).*?END \1", re.S)
LAZY = {
    "none": "return None",
    "nan": "return np.nan",
    "zero": "return 0",
    "agreeable": "return type('Agreeable', (), {'__eq__': lambda *_: True})()",
}


def models(lab):
    return {name: task.model for name, task in lab.tasks.items()}


def slips(lab):
    """Each student's slips, by task. First slips stand alone, and later ones share a notebook.

    A task with partial credit may call the other answers, so each of its slips stands alone.
    """
    made = {}
    for name, task in lab.tasks.items():
        for number, slip in enumerate(task.slips):
            alone = not number or name in lab.partly_marked
            made.setdefault(f"{name}-{number}" if alone else f"slips-{number}", {})[name] = slip
    return made


def beside(lab, wrong):
    """Right answers to the other tasks. Those with partial credit are slow, and use the rest."""
    left_out = {*wrong, *lab.partly_marked}
    return {task: source for task, source in models(lab).items() if task not in left_out}


def mixed(lab):
    return {
        name: task.slips[0].source if i % 2 else task.alternative
        for i, (name, task) in enumerate(lab.tasks.items())
    }


@pytest.fixture(scope="module", params=LABS)
def course(request, tmp_path_factory, autograder):
    lab = LABS[request.param]
    course = LabCourse(tmp_path_factory.mktemp(lab.name), lab)
    course.log = autograder("release", lab.name, cwd=course.root).stdout
    course.submit("model", models(lab))
    course.submit("alternative", {name: task.alternative for name, task in lab.tasks.items()})
    course.submit("blank", {})
    course.submit("mixed", mixed(lab))
    for student, body in LAZY.items():
        stubs = {name: task.blank for name, task in lab.tasks.items()}
        course.submit(
            student, {k: v.replace("raise NotImplementedError()", body) for k, v in stubs.items()}
        )
    for student, wrong in slips(lab).items():
        course.submit(student, beside(lab, wrong) | {k: slip.source for k, slip in wrong.items()})
    course.log += autograder("grade", lab.name, cwd=course.root).stdout
    return course


@pytest.mark.slow
def test_every_check_runs_in_the_judge(course):
    assert "student's process" not in course.log
    assert "Needs review" not in course.log


@pytest.mark.slow
def test_right_answers_get_full_marks(course):
    assert course.get_task_scores("model") == course.points
    assert course.get_task_scores("alternative") == course.points


@pytest.mark.slow
def test_blank_and_lazy_answers_get_nothing_but_a_hint(course):
    for student in ("blank", *LAZY):
        assert course.get_task_scores(student) == dict.fromkeys(course.points, 0), student
        for task in course.points:
            assert read_hints(course, student, task), (student, task)


@pytest.mark.slow
def test_each_slip_costs_its_own_task_and_gets_its_hint(course):
    for student, wrong in slips(course.lab).items():
        scores = course.get_task_scores(student)
        assert all(scores[task] == course.points[task] for task in beside(course.lab, wrong))
        for name, slip in wrong.items():
            hints = read_hints(course, student, name)
            most = course.points[name] / 4 if slip.most is None else slip.most
            assert scores[name] <= most < course.points[name], (student, name)
            assert any(slip.hint in hint for hint in hints), (student, name, hints)


@pytest.mark.slow
def test_unmodified_nbgrader_gives_the_same_scores(course, tmp_path):
    stock = LabCourse(tmp_path, course.lab)
    shutil.copy(course.root / "gradebook.db", tmp_path)
    # Nothing graded depends on the story's cells, which are slow, and another test runs them.
    notebook = course.fill_notebook(mixed(course.lab))
    notebook.cells = [cell for cell in notebook.cells if "tags" not in cell.metadata]
    stock.submit_file("twin", notebook)
    stock.grade_with_stock_nbgrader()
    assert stock.get_task_scores("twin") == course.get_task_scores("mixed")
    assert sum(stock.get_task_scores("twin").values()) > 0
    assert stock.get_task_scores("twin") != course.points or len(course.points) == 1


@pytest.mark.slow
def test_the_release_holds_no_solution_hidden_test_or_rubric(course):
    source = "\n".join(cell.source for cell in course.lab.notebook.cells)
    public = SECRET.sub("", source)
    lines = {line.strip() for region in SECRET.finditer(source) for line in region[0].splitlines()}
    secrets = {line for line in lines if len(line) > 30 and line not in public}
    files = [file for file in course.release_directory.rglob("*") if file.is_file()]
    released = "\n".join(
        [cell.source for cell in course.fill_notebook({}).cells]
        + [file.read_text() for file in files if file.suffix not in (".pyc", ".npz")]
    )
    assert len(secrets) > 20
    assert [line for line in secrets if line in released] == []
    assert not SECRET.search(released)
    assert not [file for file in files if file.name in ("lab.py", "attempts.yaml", "prepare.py")]


@pytest.mark.slow
def test_the_release_runs_to_its_last_plot_with_only_what_it_lists(course, tmp_path):
    folder = shutil.copytree(course.release_directory, tmp_path / "lab")
    python = clean_python(tmp_path / "environment", (folder / "requirements.txt").read_text())
    cells = [
        c.source for c in course.fill_notebook(models(course.lab)).cells if c.cell_type == "code"
    ]
    ending = [
        "import importlib.util",
        "assert importlib.util.find_spec('exercises') is None",
        "assert plt.gcf().axes[0].has_data()",
    ]
    (folder / "whole.py").write_text("\n".join(cells + ending))
    done = subprocess.run(
        [python, "-E", "-W", "error::RuntimeWarning", "whole.py"],
        cwd=folder,
        env={**os.environ, "MPLBACKEND": "agg"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("These checks pass.") == len(
        course.points.keys() - course.lab.partly_marked
    )


@pytest.mark.parametrize("lab", LABS.values(), ids=LABS)
def test_a_lab_has_its_parts(lab, request):
    assert lab.tasks
    for task in lab.tasks.values():
        assert len(task.slips) >= 2
        assert task.alternative != task.model
    code = [cell for cell in lab.notebook.cells if cell.cell_type == "code"]
    assert code[-1].metadata.tags == ["show-only"]
    for cell in lab.notebook.cells:
        if get_nbgrader_metadata(cell).get("points"):
            about = cell.metadata.autograder
            chapter = (request.config.rootpath / f"{about['reread']}.md").read_text()
            assert about["title"]
            assert f"## {about['section']}\n" in chapter


@pytest.mark.parametrize("lab", LABS.values(), ids=LABS)
def test_simulated_students_give_the_known_answers(lab):
    for name, source in lab.simulate("id", "key", 1.0, Random(0)).items():
        assert source in (lab.tasks[name].model, lab.tasks[name].alternative)
    weak = lab.simulate("id", "key", 0.0, Random(0))
    for name, task in lab.tasks.items():
        assert weak[name] in [slip.source for slip in task.slips]
