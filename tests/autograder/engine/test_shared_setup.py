"""An assignment's set-up cells run once for many students, with no observable difference."""

# ruff: noqa: E501

import pytest
from nbformat.v4 import new_code_cell

from tests.support.course import Course
from tests.support.notebooks import (
    create_locked_cell,
    create_solution_cell,
    create_test_cell,
    hide_tests,
)

pytestmark = pytest.mark.slow

# Only the printed process id differs between executions of the set-up, so they can be counted.
PRINT_PID = "import os, random, numpy as np\nprint('run', os.getpid())\n"
SHAREABLE = """
import helper
from pathlib import Path
random.seed(1); np.random.seed(2)
table = np.arange(5)
log = Path('log.txt').resolve()
log.write_text('start')
with open('data.txt') as closed: pass
key = lambda row: row[0]
class Box: size = 3
"""
MUTATE_STATE = """
seen = (table.sum(), log.read_text(), open('data.txt').read(), helper.calls[:], sorted(os.listdir()))
draws = random.random(), np.random.rand()
table[:] = 0
helper.calls.append(1)
for name in ('log.txt', 'data.txt', 'new.txt'): Path(name).write_text('spoilt')
"""
ASSERT_INITIAL_STATE = """
assert seen == (10, 'start', '41', [], ['__pycache__', 'data.txt', 'helper.py', 'log.txt'])
assert draws == (0.13436424411240122, 0.43599490214200376)
"""
FIT_MODEL = """
from sklearn.tree import DecisionTreeClassifier
model = DecisionTreeClassifier(random_state=0).fit([[0], [1]], [0, 1])
"""
STUDENT_IDS = [f"s{number}" for number in range(6)]
SUPPORT_FILES = {"data.txt": "41", "helper.py": "calls = []"}

# By notebook id: the set-up, an answer that requires a private copy of it, and whether it is shared.
SETUPS = {
    "plain": (SHAREABLE, MUTATE_STATE, True),
    "plot": ("import matplotlib.pyplot as plt\nfigure, axes = plt.subplots()", "figure.savefig('f.png')", True),
    "fitted": (FIT_MODEL, "assert model.predict([[3]]) == 1\nmodel.fit([[0], [1]], [5, 6])", True),
    "unused_generator": ("", "print('draw', random.random(), np.random.rand())", True),
    "unseeded": ("secret = np.random.default_rng().random()", "", False),
    "unseeded_global": ("random.random()", "", False),
    "unseeded_file": ("with open('id', 'wb') as f: f.write(os.urandom(8))", "", False),
    "clock": ("import time\nstart = time.time()", "", False),
    "open_file": ("data = open('data.txt', 'rb', 0)", "assert data.read() == b'41'", False),
    "database": ("import sqlite3\ndb = sqlite3.connect('d.db')\ndb.execute('create table t (x)')", "db.execute('create table u (x)')", False),
    "thread": ("from concurrent.futures import ThreadPoolExecutor\npool = ThreadPoolExecutor(1)\npool.submit(abs, 1)", "pool.submit(abs, 2).result()", False),
    "shared_memory": ("import mmap\nkept = [mmap.mmap(-1, 1)]", "assert kept[0][0] == 0\nkept[0][0] = 1", False),
}  # fmt: skip


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    notebooks = {
        name: [
            new_code_cell("NAME = ''"),
            create_locked_cell("setup", PRINT_PID + setup),
            create_solution_cell(f"{name}_answer", f"{code}\ndone = NAME is not None"),
            create_test_cell(
                name, hide_tests("assert done\n" + ASSERT_INITIAL_STATE * (name == "plain"))
            ),
        ]
        for name, (setup, code, _) in SETUPS.items()
    }
    course = Course.create(tmp_path_factory.mktemp("shared"), notebooks, files=SUPPORT_FILES)
    for student_id in [*STUDENT_IDS, "with-a-module"]:
        for name, (_, code, _) in SETUPS.items():
            answers = {f"{name}_answer": f"{code}\ndone = NAME == {student_id!r}"}
            notebook = course.fill_notebook(answers, notebook_id=name)
            notebook.cells[0].source = f"NAME = {student_id!r}"
            course.submit_file(student_id, notebook, f"{name}.ipynb")
    course.submit_file("with-a-module", "", "mine.py")
    course.run_subprocess("grade", "ps", "--jobs", "2")
    return course


def get_stdout(course, student_id, notebook_id, cell_index):
    return course.read_autograded(student_id, notebook_id).cells[cell_index].outputs[0].text


@pytest.mark.parametrize("name", SETUPS)
def test_each_student_gets_a_private_copy(course, name):
    assert {course.get_auto_scores()[student_id][name] for student_id in STUDENT_IDS} == {1}


@pytest.mark.parametrize("name", SETUPS)
def test_only_deterministic_setup_is_shared(course, name):
    executions = {get_stdout(course, student_id, name, 1) for student_id in STUDENT_IDS}
    assert len(executions) in ((1, 2, 3) if SETUPS[name][2] else (len(STUDENT_IDS),))


def test_random_generator_unused_by_the_setup_is_reseeded(course):
    outputs = [get_stdout(course, student_id, "unused_generator", 2) for student_id in STUDENT_IDS]
    samples = {sample for output in outputs for sample in output.split()[1:]}
    assert len(samples) == 2 * len(STUDENT_IDS)


def test_submission_with_extra_files_reruns_the_setup(course):
    shared = {get_stdout(course, student_id, "plain", 1) for student_id in STUDENT_IDS}
    assert get_stdout(course, "with-a-module", "plain", 1) not in shared
