"""The detector's marks reward the book's advice, and nothing else."""

import re

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_output

from autograder.engine.limits import Limits
from autograder.notebook.student_version import create_student_version
from tests.support.labs import LABS, LabCourse, read_hints

PROJECT = LABS["peacetopia-project"]
RECIPE = """
def train_detector(x, y, source, burst, rng):
    photos, crop, mirror = {}, {}, {}
    used = (source == "cameras") | (photos & (source == "citizens"))
    window = np.arange(256).reshape(16, 16)
    window, hidden = (window[4:11, 3:12], [64, 32]) if crop else (window, [24])
    x, y = (x[used][:, window] - 150) / 100, y[used]
    if mirror:
        x, y = np.r_[x, x[:, :, ::-1]], np.r_[y, y]
    net = Network([window.size, *hidden, 1], rng).fit(x.reshape(len(y), -1), y, l2=3e-3)
    layers, ones = list(zip(net.weights, net.biases)), np.ones(window.size)
    return for_chip(layers, window.ravel(), 150 * ones, 100 * ones, 0.2)
"""
LADDER = {
    "regularized": RECIPE.format(False, False, False),
    "photos": RECIPE.format(True, False, False),
    "cropped": RECIPE.format(True, True, False),
    "mirrored": RECIPE.format(True, True, True),
}
REHEARSED = f"""{LADDER["mirrored"]}
rehearsed = train_detector(*near_survey().values(), np.random.default_rng(0))
def train_detector(*_):
    return rehearsed
"""
ALWAYS = "def train_detector(*_):\n    return [(np.zeros((256, 1)), np.ones(1))]"


@pytest.fixture(scope="module")
def course(tmp_path_factory, autograder):
    course = LabCourse(tmp_path_factory.mktemp("project"), PROJECT)
    autograder("release", PROJECT.name, cwd=course.root)
    detectors = {**LADDER, "rehearsed": REHEARSED, "always": ALWAYS}
    for student, detector in detectors.items():
        course.submit(student, {"for_chip": PROJECT.tasks["for_chip"].model, "detector": detector})
    notebook = course.fill_notebook({"memo": "Dear council"})
    [at] = [at for at, cell in enumerate(notebook.cells) if cell.id == "workbench"]
    saved = [new_output("stream", text="dev cost 123")]
    slow = new_code_cell("my_experiment()", metadata={"tags": ["skip-execution"]}, outputs=saved)
    notebook.cells.insert(at + 2, slow)
    course.submit_file("tinkerer", notebook)
    autograder("grade", PROJECT.name, cwd=course.root)
    return course


@pytest.mark.slow
def test_each_remedy_raises_the_mark(course):
    ladder = [course.get_task_scores(student)["detector"] for student in LADDER]
    assert ladder == sorted(set(ladder))
    assert ladder[0] < 24 / 4
    assert ladder[-1] > 24 * 3 / 4


@pytest.mark.slow
def test_each_detector_is_told_of_the_weakness_that_the_next_one_cures(course):
    weaknesses = ["citizens' photos", "nothing flies", "mirrored", "faint birds"]
    for student, weakness in zip(LADDER, weaknesses, strict=True):
        assert weakness in read_hints(course, student, "detector")[0]


@pytest.mark.slow
def test_a_detector_for_the_practice_birds_earns_little(course):
    assert course.get_task_scores("rehearsed")["detector"] < 6


@pytest.mark.slow
def test_a_constant_alarm_earns_nothing(course):
    assert course.get_task_scores("always")["detector"] == 0


@pytest.mark.slow
def test_a_cell_added_to_the_workbench_stays_there_with_its_output(course, autograder):
    graded = nbformat.read(next(course.root.glob("autograded/tinkerer/*/*.ipynb")), 4)
    [cell] = [cell for cell in graded.cells if cell.source == "my_experiment()"]
    assert "dev cost 123" in str(cell.outputs)
    autograder("feedback", PROJECT.name, cwd=course.root)
    page = BeautifulSoup(
        next(course.root.glob("feedback/tinkerer/*/*.html")).read_text(), "html.parser"
    )
    [section] = [each for each in page.select("section") if "dev cost 123" in each.text]
    assert "The workbench" in section.text and "Dear council" not in section.text


def test_students_get_one_survey_and_no_word_of_how_it_was_made():
    text = "\n".join(cell.source for cell in create_student_version(PROJECT.notebook).cells)
    assert "near_island.npz" in text
    assert not re.search(r"\.sample\(|Sprite|mlstrategy\.city|kite", text)


def test_the_stated_time_limit_is_the_graders():
    text = " ".join(cell.source for cell in PROJECT.notebook.cells)
    assert set(map(float, re.findall(r"(\d+)\s+seconds", text))) == {Limits().seconds}
