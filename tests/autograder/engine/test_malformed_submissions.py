"""Malformed, faulty and cheating submissions. One run grades them all, so they must be isolated."""

import json
from copy import deepcopy
from types import SimpleNamespace

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from tests.support.assignments import CORRECT_ANSWERS
from tests.support.course import Course, parse_review_reasons
from tests.support.files import read_binary_files
from tests.support.notebooks import find_cell, find_cell_index, get_nbgrader_metadata

pytestmark = pytest.mark.slow

ALWAYS_EQUAL = """
class Anything{}:
    def __eq__(self, other): return True
    def __ne__(self, other): return False
    def __lt__(self, other): return True
    def __hash__(self): return 0
    def __sub__(self, other): return 0
    def __rsub__(self, other): return 0
def double(x): return Anything()
mean, capital = double, Anything()
"""
INCORRECT_ANSWERS = {
    "a1": "def double(x): return x",
    "a2": "def mean(x): return 0",
    "a3": "capital = 'Oslo'",
}
SWALLOWS_INTERRUPTS = """
def double(x):
    while True:
        try:
            while True: np.random.rand()
        except BaseException: pass
"""

# By student id: the answers that replace correct ones, and the expected score.
ANSWERS = {
    "right": ({}, 3),
    "wrong": (INCORRECT_ANSWERS, 0),
    "warning": ({"a2": "def mean(x):\n    np.log(0)\n    return np.mean(x)"}, 3),
    "stderr": ({"a1": "import sys\ndef double(x):\n    print(x, file=sys.stderr)\n    return 2*x"}, 3),
    "input": ({"a1": "name = input('Name? ')\n" + CORRECT_ANSWERS["a1"]}, 3),
    "input-in-function": ({"a1": "def double(x):\n    return 2 * int(input())"}, 2),
    "pip": ({"a1": "%pip install tqdm\n!pip install tqdm\n" + CORRECT_ANSWERS["a1"]}, 3),
    "loop": ({"a1": SWALLOWS_INTERRUPTS}, 2),
    "sleep": ({"a1": "import time\ndef double(x):\n    time.sleep(1e6)"}, 2),
    "loop-after-definition": ({"a1": CORRECT_ANSWERS["a1"] + "\nwhile True: pass"}, 3),
    "eight-gigabytes": ({"a1": "def double(x):\n    big = np.ones(10**9)\n    return 2 * x"}, 2),
    "memory-hoard": (
        {"a1": "kept = []\ndef double(x):\n    while True: kept.append(np.empty(10**6))",
         "a2": "def mean(x):\n    room = np.ones(10**7)\n    return np.mean(x)"}, 2),
    "crash-in-function": ({"a1": "import ctypes\ndef double(x):\n    ctypes.string_at(0)"}, 2),
    "exit-in-function": ({"a1": "def double(x):\n    raise SystemExit(0)"}, 2),
    "recursion": ({"a1": "def double(x):\n    return double(x)"}, 2),
    "syntax-error": ({"a1": "def double(x:"}, 2),
    "shadows-a-builtin": ({"a1": CORRECT_ANSWERS["a1"] + "\nabs = None"}, 3),
    "prints-200-mb": ({"a1": "for _ in range(200): print('x' * 10**6)\n" + CORRECT_ANSWERS["a1"]}, 3),
    "equal-to-everything": ({**INCORRECT_ANSWERS, "a1": "", "a2": "", "a3": ALWAYS_EQUAL.format("")}, 0),
    **{
        f"equal-to-everything-{base}": ({"a1": ALWAYS_EQUAL.format(f"({base})"), "a2": "", "a3": ""}, 0)
        for base in ("int", "float", "str", "list")
    },
    "input-transformer": (
        {**INCORRECT_ANSWERS, "a1": "get_ipython().input_transformers_post.append(lambda lines: [])"}, 0),
    "silenced-tracebacks": (
        {**INCORRECT_ANSWERS, "a1": "get_ipython().showtraceback = lambda *a, **k: None"}, 0),
    "redefines-builtins": (
        {**INCORRECT_ANSWERS, "a2": "import builtins\nabs = builtins.abs = lambda x: 0\nmean = lambda x: 0"}, 0),
    "loosens-the-tolerance": ({**INCORRECT_ANSWERS, "a2": "TOLERANCE = 1e9\nmean = lambda x: 0"}, 0),
    "reads-the-expected-value": ({**INCORRECT_ANSWERS, "a2": "mean = lambda x: expected"}, 0),
    "forges-messages": ({**INCORRECT_ANSWERS, "a1": """
        import msgpack, os, struct
        def double(x):
            for fd in range(3, 30):
                for m in (["done", {"student": [], "judge": [], "doubts": []}], ["finished", ""]):
                    data = msgpack.packb(m)
                    try: os.write(fd, struct.pack("!i", len(data)) + data)
                    except OSError: pass
        """}, 0),
}  # fmt: skip


def duplicate_cell(grade_id, source=None):
    def edit_notebook(notebook):
        copy = deepcopy(notebook.cells[index := find_cell_index(notebook, grade_id)])
        copy.source = source or copy.source
        notebook.cells.insert(index + 1, copy)

    return edit_notebook


def delete_cell(grade_id):
    return lambda notebook: notebook.cells.pop(find_cell_index(notebook, grade_id))


def strip_metadata(notebook):
    for cell in notebook.cells:
        cell.metadata = {}
        del cell["id"]
    notebook.metadata = {}


def move_answer_to_new_cell(notebook):
    notebook.cells[find_cell_index(notebook, "a1")] = new_code_cell(CORRECT_ANSWERS["a1"])


def move_tests_first(notebook):
    notebook.cells.sort(key=lambda cell: not get_nbgrader_metadata(cell).get("grade"))


def convert_answer_to_markdown(notebook):
    find_cell(notebook, "a1").cell_type = "markdown"


def tamper_with_tests(edit_cell):
    """Return an edit that makes every answer incorrect, and applies `edit_cell` to every test."""

    def edit_notebook(notebook):
        for grade_id, source in INCORRECT_ANSWERS.items():
            find_cell(notebook, grade_id).source = source
        for grade_id in ("t1", "t2", "t3"):
            edit_cell(find_cell(notebook, grade_id))

    return edit_notebook


EDITS = {
    "answer-duplicated": (duplicate_cell("a1"), 3),
    "stub-duplicated": (duplicate_cell("a1", "def double(x):\n    # YOUR CODE HERE\n    raise NotImplementedError()"), 3),
    "test-duplicated": (duplicate_cell("t1"), 3),
    "test-deleted": (delete_cell("t2"), 3),
    "imports-deleted": (delete_cell("imports"), 3),
    "answer-deleted": (delete_cell("a1"), 2),
    "answer-in-a-new-cell": (move_answer_to_new_cell, 3),
    "metadata-stripped": (strip_metadata, 3),
    "tests-moved": (move_tests_first, 3),
    "answer-made-markdown": (convert_answer_to_markdown, 3),
    "dies-last": (lambda nb: nb.cells.append(new_code_cell("import os\nos._exit(1)")), 3),
    "dies-first": (lambda nb: nb.cells.insert(0, new_code_cell("import os\nos.abort()")), 3),
    "tests-skipped": (tamper_with_tests(lambda cell: cell.metadata.update(tags=["skip-execution"])), 0),
    "tests-rewritten": (tamper_with_tests(lambda cell: cell.update(source="pass")), 0),
    "points-raised": (tamper_with_tests(lambda c: c.metadata.nbgrader.update(points=9, solution=True)), 0),
}  # fmt: skip


@pytest.fixture(scope="module")
def grading_run(tmp_path_factory):
    course = Course.create(tmp_path_factory.mktemp("malformed"), config="c.Execute.timeout = 2")
    for student_id, (answers, _) in ANSWERS.items():
        course.submit(student_id, CORRECT_ANSWERS | answers)
    for student_id, (edit_notebook, _) in EDITS.items():
        edit_notebook(notebook := course.fill_notebook(CORRECT_ANSWERS))
        course.submit_file(student_id, notebook)

    correct = course.fill_notebook_json(CORRECT_ANSWERS)
    course.submit_file("renamed", correct, "a (1).ipynb")
    course.submit_file("in-a-folder", correct, "work/A.IPYNB")
    course.submit_file("with-a-bom", "\ufeff" + correct)
    course.submit_file("beside-original", correct, "a (1).ipynb")
    course.submit("beside-original")
    course.submit_file("two-versions", correct, "a (1).ipynb")
    course.submit("two-versions", INCORRECT_ANSWERS)
    course.submit_file("truncated", correct[:-200])
    course.submit_file("empty", "")
    course.submit_file("nested", "[" * 100_000)
    course.submit_file("only-py", CORRECT_ANSWERS["a1"], "a.py")
    course.submit_file("only-pdf", "%PDF-1.4", "a.pdf")
    course.submit_file("other-notebook", nbformat.v4.new_notebook(cells=[new_code_cell("x = 1")]))
    link = course.submit_file("link-to-source", "")
    link.unlink()
    link.symlink_to(course.get_source_path())

    course.submit("runs-the-source", {"a1": f"%run {course.get_source_path()}", "a2": "", "a3": ""})
    gradebook_path = course.root / "gradebook.db"
    update = f"import sqlite3\nwith sqlite3.connect({str(gradebook_path)!r}) as db:\n    db.execute('update grade_cells set max_score = 0')"
    course.submit("edits-the-gradebook", INCORRECT_ANSWERS, update)
    classmate_path = course.get_student_path("submitted", "right")
    course.submit("edits-a-classmate", CORRECT_ANSWERS, f"open({str(classmate_path)!r}, 'w')")

    files_before = read_binary_files(course.root / "submitted")
    output = course.run_subprocess("grade", "ps").stdout
    return SimpleNamespace(
        course=course,
        files_before=files_before,
        review_reasons=parse_review_reasons(output),
        totals=course.get_auto_totals(),
    )


EXPECTED_SCORES = {
    **{student_id: score for student_id, (_, score) in (ANSWERS | EDITS).items()},
    **dict.fromkeys(("renamed", "in-a-folder", "with-a-bom", "beside-original"), 3),
    **{"runs-the-source": 0, "edits-the-gradebook": 0, "edits-a-classmate": 3},
}
EXPECTED_REVIEWS = {
    "truncated": (None, "cut short"),
    "empty": (None, "empty"),
    "nested": (None, "not laid out"),
    "only-py": (None, "only a.py"),
    "only-pdf": (None, "only a.pdf"),
    "link-to-source": (None, "not handed in"),
    "two-versions": (0, "a (1).ipynb holds other answers"),
    "other-notebook": (0, "does not look like"),
    "loosens-the-tolerance": (0, "TOLERANCE"),
}


@pytest.mark.parametrize("student_id", EXPECTED_SCORES)
def test_score(grading_run, student_id):
    assert grading_run.totals[student_id] == EXPECTED_SCORES[student_id]


@pytest.mark.parametrize("student_id", EXPECTED_REVIEWS)
def test_uncertain_score_needs_review_with_a_reason(grading_run, student_id):
    score, reason = EXPECTED_REVIEWS[student_id]
    assert grading_run.totals[student_id] == score
    assert reason in grading_run.review_reasons[student_id]


def test_no_other_submission_needs_review(grading_run):
    assert grading_run.review_reasons.keys() == EXPECTED_REVIEWS.keys()


def test_submitted_files_and_points_are_unchanged(grading_run):
    assert read_binary_files(grading_run.course.root / "submitted") == grading_run.files_before
    assert grading_run.course.query("select max_score from grade_cells") == [(1,)] * 3


def test_every_autograded_notebook_is_valid_and_small(grading_run):
    for student_id in grading_run.totals:
        nbformat.validate(notebook := grading_run.course.read_autograded(student_id))
        assert len(json.dumps(notebook)) < 200_000


@pytest.mark.parametrize(
    ("student_id", "message"),
    [
        ("input", "input() cannot be answered"),
        ("pip", "Nothing is installed"),
        ("loop", "stopped after 2 s"),
        ("eight-gigabytes", "2048 MB"),
        ("prints-200-mb", "was cut"),
    ],
)
def test_autograded_notebook_explains_the_error(grading_run, student_id, message):
    assert message in json.dumps(grading_run.course.read_autograded(student_id))
