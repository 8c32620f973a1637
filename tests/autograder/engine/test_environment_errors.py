"""A notebook that ran on the student's machine gets its score, or a review with the reason."""

# ruff: noqa: E501

from types import SimpleNamespace

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from tests.support.assignments import CORRECT_ANSWERS, create_three_questions
from tests.support.course import Course, parse_review_reasons
from tests.support.notebooks import (
    create_essay_cell,
    create_solution_cell,
    create_test_cell,
    find_cell,
    find_cell_index,
    hide_tests,
)

pytestmark = pytest.mark.slow

COUNT = "total = int({})"
ALL_CORRECT = CORRECT_ANSWERS | {"a4": COUNT.format("open('data/counts.csv').read()")}
INCORRECT_DOUBLE = "def double(x): return x"
POOL = """
import multiprocessing
with multiprocessing.get_context('forkserver').Pool(1) as pool:
    capital = pool.apply(str.title, ['ulaanbaatar'])
"""
DEFAULT_POOL = """
import multiprocessing
def capitalize(name): return name.title()
with multiprocessing.Pool(1) as pool:
    capital = pool.apply(capitalize, ['ulaanbaatar'])
"""
JOBLIB = """
from joblib import Parallel, delayed
[capital] = Parallel(n_jobs=2)([delayed(str.title)('ulaanbaatar')])
"""
MANAGER = "import multiprocessing\ncapital = multiprocessing.Manager().list(['Ulaanbaatar'])[0]"


def prepend_to_a1(code):
    return {"a1": f"{code}\n{CORRECT_ANSWERS['a1']}"}


def read_total_from(path):
    return {"a4": COUNT.format(f"open({path!r}).read()")}


# By student id: the answers, the expected score, and a substring of the review reason, if any.
ANSWERS = {
    "colab": (prepend_to_a1("from google.colab import drive; drive.mount('/content/drive')"), 4, None),
    "unused-import": (prepend_to_a1("import absent_lib as lib\nlib.set_theme()"), 4, None),
    "two-imports": ({"a1": "import absent_lib, math\ndouble = lambda x: math.ldexp(x, 1)"}, 4, None),
    "own-folder": (prepend_to_a1("import os\nos.chdir('/content/drive/MyDrive/hw')"), 4, None),
    "unknown-magic": (prepend_to_a1("%tensorflow_version 2.x"), 4, None),
    "letter-case": (read_total_from("Data/Counts.csv"), 4, None),
    "backslashes": (read_total_from("data\\counts.csv"), 4, None),
    "windows-path": (read_total_from("C:/Users/kim/hw/data/counts.csv"), 4, None),
    "drive-path": (read_total_from("/content/drive/MyDrive/counts.csv"), 4, None),
    "folder-named-book": ({"a1": "from book.sums import double"}, 4, None),
    "pickles-open": (prepend_to_a1("import cloudpickle\ncloudpickle.dumps(lambda: open)"), 4, None),
    "default-pool": ({"a3": DEFAULT_POOL}, 4, None),
    "own-start-method": (prepend_to_a1("import multiprocessing as mp\nmp.set_start_method('spawn')"), 4, None),
    "joblib": ({"a3": JOBLIB}, 4, None),
    "lazy-import": ({"a1": "lazy from book.sums import double"}, 4, None),
    "forkserver": ({"a3": POOL}, 4, None),
    "needed-import": ({"a1": "import absent_lib\ndef double(x): return absent_lib.twice(x)"}, 3, "absent_lib"),
    "import-in-function": ({"a1": "def double(x):\n    import absent_lib\n    return 2 * x"}, 3, "absent_lib"),
    "import-two-steps-back": ({"a3": "import absent_lib\nc = absent_lib.city()\ncapital = c.name"}, 3, "absent_lib"),
    "import-in-a-block": ({"a3": "capital = ''\nif not capital:\n    import absent_lib\n    capital = absent_lib.city"}, 3, "absent_lib"),
    "import-of-everything": ({"a3": "from absent_lib import *\ncapital = city()"}, 3, "absent_lib"),
    "file-not-handed-in": (read_total_from("my_counts.csv"), 3, "my_counts.csv"),
    "path-for-numpy": ({"a4": COUNT.format("np.loadtxt('C:/hw/counts.csv')")}, 3, "C:/hw/counts.csv"),
    "network": ({"a3": "import socket\nsocket.socket()\ncapital = None"}, 3, "network"),
    "manager": ({"a3": MANAGER}, 3, "Manager"),
    "wrong": ({"a1": INCORRECT_DOUBLE}, 3, None),
    "wrong-with-unused-import": ({"a1": f"import absent_lib\n{INCORRECT_DOUBLE}"}, 3, None),
    "wrong-above-an-obstacle": ({"a1": INCORRECT_DOUBLE, "a3": f"open('gone.txt')\n{CORRECT_ANSWERS['a3']}"}, 3, None),
    "ordinary-error-ends-the-cell": (prepend_to_a1("1 / 0"), 3, None),
    "makes-up-no-file": ({"a5": "def size(path): return len(open(path).read())"}, 4, None),
}  # fmt: skip


def append_source(grade_id, text):
    def edit_notebook(notebook):
        find_cell(notebook, grade_id).source += f"\n{text}"

    return edit_notebook


def save_t1_outputs(*outputs):
    return lambda notebook: find_cell(notebook, "t1").update(
        execution_count=3, outputs=list(outputs)
    )


def insert_near_essay(offset, cell):
    return lambda notebook: notebook.cells.insert(find_cell_index(notebook, "why") + offset, cell)


USES_MATH = {"a1": "def double(x): return math.ldexp(x, 1)"}
USES_UNDEFINED_NAME = {"a1": "def double(x): return factor * x"}
ASSERTION_OUTPUT = new_output("error", ename="AssertionError", evalue="", traceback=[])
EDITS = {
    "import-in-locked-cell": (USES_MATH, append_source("imports", "import math"), 4, None),
    "import-in-test-cell": (USES_MATH, append_source("t1", "import math"), 4, None),
    "helper-in-locked-cell": (USES_UNDEFINED_NAME, append_source("imports", "factor = 2"), 4, None),
    "constant-in-locked-cell": ({"a2": "mean = lambda x: 0"}, append_source("imports", "TOLERANCE = 9"), 3, None),
    "passed-with-a-deleted-cell": (USES_UNDEFINED_NAME, save_t1_outputs(), 3, "t1 passing, but here that fails with NameError"),
    "saw-it-fail": (USES_UNDEFINED_NAME, save_t1_outputs(ASSERTION_OUTPUT), 3, None),
    "fails-only-hidden": ({"a1": "def double(x): return 2"}, save_t1_outputs(), 3, None),
}  # fmt: skip
MISPLACED_ESSAYS = {
    "memo-below": insert_near_essay(1, new_markdown_cell("My memo.")),
    "memo-above": insert_near_essay(0, new_markdown_cell("My memo.")),
    "memo-in-a-comment": insert_near_essay(1, new_code_cell("# My memo.")),
    "memo-in-the-question": lambda nb: nb.cells[find_cell_index(nb, "why") - 1].update(
        source="Why? My memo."
    ),
}


@pytest.fixture(scope="module")
def grading_run(tmp_path_factory):
    missing_file_test = (
        "try: size('DATA/counts.csv')\nexcept FileNotFoundError: pass\nelse: assert False"
    )
    cells = [
        *create_three_questions(),
        create_solution_cell("a4", ALL_CORRECT["a4"]),
        create_test_cell("t4", hide_tests("assert total == 41")),
        create_solution_cell("a5", "def size(path): open(path)"),
        create_test_cell("t5", hide_tests(missing_file_test), points=0.5),
        new_markdown_cell("Why?"),
        create_essay_cell("why"),
        new_markdown_cell("The end."),
    ]
    files = {"data/counts.csv": "41", "book/sums.py": "def double(x): return 2 * x"}
    course = Course.create(tmp_path_factory.mktemp("environment"), {"a": cells}, files=files)
    for student_id, (answers, *_) in ANSWERS.items():
        course.submit(student_id, ALL_CORRECT | answers)
    for student_id, (answers, edit_notebook, *_) in EDITS.items():
        edit_notebook(notebook := course.fill_notebook(ALL_CORRECT | answers))
        course.submit_file(student_id, notebook)
    for student_id, edit_notebook in MISPLACED_ESSAYS.items():
        edit_notebook(notebook := course.fill_notebook(ALL_CORRECT))
        course.submit_file(student_id, notebook)
    for student_id, filename in (("script", "a.py"), ("pdf", "Answers.PDF"), ("blank", "out.csv")):
        course.submit(student_id)
        course.submit_file(student_id, CORRECT_ANSWERS["a1"], filename)
    (notebook := course.fill_notebook()).cells.insert(0, new_code_cell("open('/content/key.txt')"))
    course.submit_file("blank-on-colab", notebook)

    output = course.run_subprocess("grade", "ps", env={"AUTOGRADER_LANDLOCK_ABI": "7"}).stdout
    return SimpleNamespace(
        course=course, review_reasons=parse_review_reasons(output), scores=course.get_auto_scores()
    )


EXPECTED = {student_id: case[-2:] for student_id, case in (ANSWERS | EDITS).items()} | {
    "script": (0, "a.py"),
    "pdf": (0, "Answers.PDF"),
    "blank": (0, None),
    "blank-on-colab": (0, None),
}


@pytest.mark.parametrize("student_id", EXPECTED)
def test_score_and_review_reason(grading_run, student_id):
    score, reason = EXPECTED[student_id]
    assert sum(grading_run.scores[student_id][f"t{n}"] for n in range(1, 5)) == score
    if reason:
        assert reason in grading_run.review_reasons[student_id]
    else:
        assert student_id not in grading_run.review_reasons


def test_missing_path_passed_by_a_test_is_not_redirected(grading_run):
    assert grading_run.scores["makes-up-no-file"]["t5"] == 0.5


@pytest.mark.parametrize("student_id", MISPLACED_ESSAYS)
def test_essay_in_an_adjacent_cell_awaits_a_manual_grade(grading_run, student_id):
    assert grading_run.scores[student_id]["why"] is None
    assert "My memo." in find_cell(grading_run.course.read_autograded(student_id), "why").source


def test_blank_essay_scores_zero(grading_run):
    assert grading_run.scores["wrong"]["why"] == grading_run.scores["blank"]["why"] == 0
