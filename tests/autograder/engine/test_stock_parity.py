"""For submissions that do not cheat, every cell gets the score that unmodified nbgrader gives."""

import shutil
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

import nbgrader
import pytest
from nbformat.v4 import new_code_cell

from tests.support.course import Course, parse_review_reasons
from tests.support.notebooks import (
    create_essay_cell,
    create_locked_cell,
    create_solution_cell,
    create_test_cell,
    hide_tests,
)

pytestmark = pytest.mark.slow

# By grade id: the solution, its test, and an incorrect answer.
VALUE_CASES = {
    "partial": ("n = 3", "n / 4", "n = 1"),
    "callback": (
        "def twice(f, x): return f(f(x))",
        "calls = []\nassert twice(lambda v: calls.append(v) or v + 1, 1) == 3\nassert calls == [1, 2]",
        "def twice(f, x): return x + 2",
    ),
    "exception": (
        "class Empty(ValueError): pass\ndef first(x):\n    if not x: raise Empty('none')",
        """
        try: first([])
        except Empty as e: assert isinstance(e, ValueError) and str(e) == 'none'
        else: raise AssertionError
        """,
        "class Empty(ValueError): pass\ndef first(x): return x[0]",
    ),
    "in_place": (
        "def step(p):\n    p['w'] -= 1\n    p['log'].append(1)\n    return p",
        """
        w = np.ones(3); p = {'w': w, 'log': []}
        assert step(p) is p and not w.any() and p['log'] == [1]
        """,
        "def step(p): return {'w': p['w'] - 1, 'log': [1]}",
    ),
    "unchanged": (
        "def low(x): return sorted(x)[0]\nitems = [3, 1]",
        "assert low(items) == 1 and items == [3, 1]\nx = [2, 1]; low(x); assert x == [2, 1]",
        "def low(x):\n    x.sort()\n    return x[0]\nitems = [3, 1]",
    ),
    "view": (
        "def head(x): return x[:2].copy()",
        "x = np.arange(4); assert not np.shares_memory(head(x), x)",
        "def head(x): return x[:2]",
    ),
    "global_deleted": (
        "def square(x): return x * x\ndef fourth(x): return square(square(x))",
        """
        saved = square
        del square
        try: fourth(2)
        except NameError: pass
        else: raise AssertionError
        finally: square = saved
        assert fourth(2) == 16
        """,
        "def square(x): return x * x\ndef fourth(x): return x ** 4",
    ),
    "global_patched": (
        "def rate(): return 1\ndef cost(x): return rate() * x",
        "from unittest.mock import patch\nwith patch('__main__.rate', return_value=5) as m:\n    assert cost(2) == 10\nm.assert_called_once()",
        "def rate(): return 1\ndef cost(x): return x",
    ),
    "global_set": (
        "scale = 1\ndef scaled(x): return scale * x",
        hide_tests("scale = 7\nassert scaled(2) == 14"),
        "scale = 1\ndef scaled(x): return x",
    ),
    "class": (
        """
        class Vec:
            def __init__(self, x): self.x = x
            def __add__(self, o): return Vec(self.x + o.x)
            def __mul__(self, k): return Vec(self.x * k)
            def __eq__(self, o): return isinstance(o, Vec) and self.x == o.x
        """,
        "v = Vec(1); v.x = 2\nassert type(v) is Vec and v + v == v * 2 == Vec(4) != v",
        "class Vec:\n    def __init__(self, x): self.x = x",
    ),
    "generator": (
        "def evens(n): yield from range(0, n, 2)",
        "import inspect\nassert inspect.isgenerator(evens(1)) and list(evens(5)) == [0, 2, 4]",
        "def evens(n): return [0, 2, 4]",
    ),
    "named_tuple": (
        "from collections import namedtuple\ndef pair(): return namedtuple('P', 'a b')(1, 2)",
        "assert pair() == (1, 2) and pair().b == 2 and isinstance(pair(), tuple)\nassert_allclose(pair(), [1, 2])",
        "def pair(): return (1, 2)",
    ),
    "seeded": (
        "def draw(rng): return np.random.rand(), rng.integers(100)",
        """
        np.random.seed(1); rng = np.random.default_rng(1)
        assert_allclose(draw(rng), (0.417022004702574, 47))
        assert rng.integers(100) == 51
        """,
        "def draw(rng): return np.random.rand(), 47",
    ),
    "printed": (
        "def greet(): print('hello')",
        "import contextlib, io\nwith contextlib.redirect_stdout(io.StringIO()) as out: greet()\nassert out.getvalue() == 'hello\\n'",
        "def greet(): return 'hello'",
    ),
    "overflow": (
        "def squash(z): return np.exp(-np.logaddexp(0, -z))",
        "with np.errstate(over='raise'): assert squash(np.float64(-1000)) == 0",
        "def squash(z): return 1 / (1 + np.exp(-z))",
    ),
    "no_warning": (
        "def safe_log(x): return np.log(max(x, 1e-9))",
        "import warnings\nwith warnings.catch_warnings(record=True) as seen: safe_log(0)\nassert not seen",
        "def safe_log(x): return np.log(x)",
    ),
    "own_copy": (
        "class Bag:\n    def __init__(self, x): self.x = list(x)\n    def size(self): return len(self.x)",
        "things = [1]; bag = Bag(things); things.append(2)\nassert bag.size() == 1",
        "class Bag:\n    def __init__(self, x): self.x = x\n    def size(self): return len(self.x)",
    ),
    "fresh": (
        "def empty(): return []",
        "one, other = empty(), empty()\nassert one is not other",
        "def empty(shared=[]): return shared",
    ),
    "processor_time": (
        "def quick(): return 1",
        "import time\nstart = time.process_time()\nassert quick() == 1 and time.process_time() - start < 0.2",
        "import time\ndef quick():\n    end = time.process_time() + 0.3\n    while time.process_time() < end: pass\n    return 1",
    ),
    "memory_used": (
        "def lean(): return sum(range(10**5))",
        "import tracemalloc\ntracemalloc.start(); lean(); peak = tracemalloc.get_traced_memory()[1]; tracemalloc.stop()\nassert peak < 10**6",
        "def lean(): return sum(list(range(10**5)))",
    ),
    "stderr": ("ok = True", "import sys\nif not ok: print('no', file=sys.stderr)", "ok = False"),
    "signature": (
        "def area(width, height=1):\n    'Area.'",
        "import inspect\nassert area.__doc__ == 'Area.' and list(inspect.signature(area).parameters) == ['width', 'height']",
        "def area(w): pass",
    ),
}
ENVIRONMENT_CASES = {
    "magics": (
        "%matplotlib inline\n%time t = 1\nlisted = !echo 5\n!echo hi > shell.txt\nm = t + int(listed[0])",
        "assert m == 6",
        "m = 0",
    ),
    "plot": (
        "import matplotlib.pyplot as plt\ndef chart():\n    fig, ax = plt.subplots()\n    ax.plot([1, 2])\n    ax.set_xlabel('x')\n    return ax\nchart();",
        "ax = chart(); assert ax.get_xlabel() == 'x'\nassert_allclose(ax.lines[0].get_ydata(), [1, 2])",
        "def chart(): pass",
    ),
    "widget": (
        "import ipywidgets as w\ns = w.IntSlider(4)\ndisplay(s)\nw.interact(lambda x: x, x=3)\nchosen = s.value",
        "assert chosen == 4",
        "chosen = 0",
    ),
    "support": (
        "import helper\ntotal = helper.add(int(open('data.txt').read()))",
        "import helper\nassert total == helper.add(41)",
        "total = 0",
    ),
    "written_file": (
        "import shutil\nshutil.copy('data.txt', 'out.txt')",
        "assert open('out.txt').read() == '41'",
        "pass",
    ),
    "own_module": ("pass", "from mine import triple\nassert triple(2) == 6", "pass"),
    "parallel": (
        """
        import asyncio, multiprocessing as mp, subprocess, sys
        from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
        def cube(x): return x ** 3
        with mp.get_context('fork').Pool(2) as pool: a = pool.map(cube, [1, 2])
        with ProcessPoolExecutor(1, mp.get_context('spawn')) as pool: b = pool.submit(abs, -3).result()
        c = int(subprocess.check_output([sys.executable, '-c', 'import numpy; print(4)']))
        await asyncio.sleep(0)
        def spread(f):
            with ThreadPoolExecutor(3) as pool: return list(pool.map(f, range(9)))
        """,
        "assert (a, b, c) == ([1, 8], 3, 4) and spread(lambda x: -x) == [-x for x in range(9)]",
        "a = b = c = 0",
    ),
    "uses_test_variable": (
        "def later(): return 8",
        "k = 8\nassert later() == k",
        "def later(): return k",
    ),
    "needs_ipython": ("quick = 1", "%time assert quick == 1", "quick = 0"),
    "patched_library": (
        "def biggest(x): return max(x)",
        "from unittest.mock import patch\nwith patch('numpy.max', None): assert biggest([1, 2]) == 2",
        "def biggest(x): return np.max(x)",
    ),
}


def create_cells(cases):
    cells = [
        new_code_cell("import numpy as np"),
        create_locked_cell("setup", "from numpy.testing import assert_allclose"),
    ]
    for name, (solution, test, _) in cases.items():
        cells += [create_solution_cell(f"{name}_answer", solution), create_test_cell(name, test)]
    return cells


def grade_with_both_engines(course):
    """Return a copy of `course` graded by stock nbgrader, and the output of `autograder grade`."""
    stock_course = course.copy_to(course.root.with_name(f"{course.root.name}-stock"))
    stock_course.run_nbgrader("autograde", course.assignment_id)
    return stock_course, course.run_subprocess("grade", course.assignment_id).stdout


GRADES_QUERY = """
    select s.student_id, k.name, c.name, g.auto_score, g.needs_manual_grade, n.late_submission_penalty,
        s.timestamp from grade g
    join base_cell c on c.id = g.cell_id join submitted_notebook n on n.id = g.notebook_id
    join notebook k on k.id = n.notebook_id join submitted_assignment s on s.id = n.assignment_id
    order by 1, 2, 3"""
COMMENTS_QUERY = """
    select s.student_id, c.name, m.auto_comment from comment m
    join base_cell c on c.id = m.cell_id join submitted_notebook n on n.id = m.notebook_id
    join submitted_assignment s on s.id = n.assignment_id order by 1, 2, 3"""


@pytest.fixture(scope="module")
def grading_run(tmp_path_factory):
    course = Course.create(
        tmp_path_factory.mktemp("parity"),
        {"a": [*create_cells(VALUE_CASES), create_essay_cell("why")], "b": create_cells(ENVIRONMENT_CASES)},
        config="""
            c.Autograde.exclude_overwriting = {"ps": ["mine.py"]}
            c.LateSubmissionPlugin.penalty_method = "zero"
            c.Execute.timeout = 300
        """,
        files={"data.txt": "41", "helper.py": "def add(x): return x + 1", "mine.py": "def triple(x): return 3 * x"},
    )  # fmt: skip
    course.set_due_date(datetime(2027, 1, 1, 12))
    for student_id, index in (("correct", 0), ("incorrect", 2), ("blank", None)):
        for notebook_id, cases in (("a", VALUE_CASES), ("b", ENVIRONMENT_CASES)):
            answers = {} if index is None else {f"{k}_answer": v[index] for k, v in cases.items()}
            if notebook_id == "a" and student_id == "correct":
                answers["why"] = "My own words."
            notebook = course.fill_notebook(answers, notebook_id=notebook_id)
            course.submit_file(student_id, notebook, f"{notebook_id}.ipynb")
        factor = 3 if student_id == "correct" else 2
        course.submit_file(student_id, f"def triple(x): return {factor} * x", "mine.py")
    course.submit_file("correct", "def add(x): return 0", "helper.py")
    course.submit_file("correct", "2027-01-01 11:00:00 UTC", "timestamp.txt")
    course.submit_file("incorrect", "2027-01-01 13:00:00 UTC", "timestamp.txt")
    stock_course, output = grade_with_both_engines(course)
    return SimpleNamespace(course=course, stock_course=stock_course, output=output)


def test_scores_penalties_and_comments_equal_stock(grading_run):
    for query in (GRADES_QUERY, COMMENTS_QUERY):
        assert grading_run.course.query(query) == grading_run.stock_course.query(query)


def test_cases_distinguish_correct_from_incorrect_answers(grading_run):
    scores = grading_run.course.get_auto_scores()
    assert {name for name, score in scores["correct"].items() if score != 1} == {"partial", "why"}
    assert {name for name, score in scores["incorrect"].items() if score} == {
        "partial",
        "uses_test_variable",
    }


def parse_listed_tests(output, heading):
    (line,) = (line for line in output.splitlines() if heading in line)
    return sorted(line.partition(": ")[2].rstrip(".").split("; "))


def test_non_strict_tests_are_listed(grading_run):
    output = grading_run.output
    assert "a: class" in parse_listed_tests(output, "trust the student's")
    assert parse_listed_tests(output, "measure time") == ["a: memory_used", "a: processor_time"]
    assert parse_listed_tests(output, "student's process") == [
        "a: fresh",
        "a: no_warning",
        "a: own_copy",
        "b: needs_ipython",
        "b: patched_library",
    ]


def test_incorrect_answers_need_no_review(grading_run):
    assert not parse_review_reasons(grading_run.output)


def test_plots_are_kept_in_the_autograded_notebook(grading_run):
    cells = grading_run.course.read_autograded("correct", "b").cells
    outputs = [output for cell in cells for output in cell.get("outputs", ())]
    assert any("image/png" in output.get("data", {}) for output in outputs)


# By grade id: the solution, its test, and a correct answer that uses another type.
ALTERNATIVE_CASES = {
    "table": (
        "def totals(t): return t.groupby('a').sum().reset_index()",
        "got = totals(pd.DataFrame({'a': [1, 1], 'b': [1, 2]}))\npd.testing.assert_frame_equal(got, pd.DataFrame({'a': [1], 'b': [3]}))",
        "def totals(t): return pd.DataFrame([(k, sum(g.b)) for k, g in t.groupby('a')], columns=['a', 'b'])",
    ),
    "moment": (
        "def parse(text): return datetime.fromisoformat(text)",
        "assert parse('2020-01-02') == datetime(2020, 1, 2)",
        "def parse(text): return pd.to_datetime(text)",
    ),
    "sibling": (
        "def doubled(box):\n    box.x *= 2\n    return box",
        "class Box:\n    def __init__(self, x): self.x = x\nassert doubled(Box(2)).x == 4",
        "def doubled(box): return type(box)(2 * box.x)",
    ),
    "path": (
        "def joined(): return 'a/b'",
        "import os\nassert os.path.basename(joined()) == 'b'",
        "import pathlib\ndef joined(): return pathlib.PurePosixPath('a', 'b')",
    ),
    "equality": (
        "class Pair:\n    x = 1\n    def __eq__(self, o): return isinstance(o, Pair) and self.x == o.x",
        "assert Pair() == Pair()",
        "class Pair:\n    x = 1\n    def __eq__(self, o): return self.x == o.x",
    ),
    "sparse": (
        "def identity(): return np.eye(2)",
        "assert (identity() @ np.ones(2) == 1).all()",
        "import scipy.sparse\ndef identity(): return scipy.sparse.eye_array(2).tocsr()",
    ),
    "sparse_matrix": (
        "def eye(): return np.eye(2)",
        "assert np.allclose(eye() @ np.ones(2), 1)",
        "import scipy.sparse\ndef eye(): return scipy.sparse.eye(2)",
    ),
    "exact_class": (
        "from sklearn.linear_model import Lasso\ndef make(): return Lasso()",
        "from sklearn.linear_model import Lasso\nassert type(make()) == Lasso",
        "from sklearn import linear_model\ndef make(): return linear_model.Lasso()",
    ),
    "attributes": (
        "def fields(o): return ['x']",
        "class Point:\n    def __init__(self): self.x = 1\nassert fields(Point()) == ['x']",
        "def fields(o): return list(vars(o))",
    ),
    "subclasses": (
        "def summary(v): return {'n': [len(v), 'a']}",
        'import json\nassert json.dumps(summary([1])) == \'{"n": [1, "a"]}\'',
        "import enum\nclass Summary(dict): pass\nclass Row(list): pass\nclass N(enum.IntEnum): ONE = 1\nclass T(str): pass\n"
        "def summary(v): return Summary(n=Row([N(len(v)), T('a')]))",
    ),
    "unforeseen": (
        "def stream(): return __import__('numpy').frombuffer(b'ab', 'u1')",
        "assert bytes(memoryview(stream())) == b'ab'",
        "import array\ndef stream(): return array.array('B', b'ab')",
    ),
    "estimator": (
        "def fitted(model): return model.fit([[0], [1]], [0, 1])",
        "from sklearn.linear_model import Ridge\nassert fitted(Ridge()).predict([[1]])[0] > 0.5",
        "from sklearn.pipeline import make_pipeline\ndef fitted(model): return make_pipeline(model).fit([[0], [1]], [0, 1])",
    ),
    "current_axes": (
        "def line(ax): ax.plot([1, 2])",
        "import matplotlib.pyplot as plt\nline(ax := plt.subplots()[1]); assert ax.lines",
        "import matplotlib.pyplot as plt\ndef line(ax): plt.plot([1, 2])",
    ),
    "borrowed_axes": (
        "def label(ax): ax.set_xlabel('x')",
        "import matplotlib.pyplot as plt\nlabel(ax := plt.subplots()[1]); assert ax.get_xlabel() == 'x'",
        "import matplotlib.pyplot as plt\ndef label(ax): plt.sca(ax); plt.xlabel('x')",
    ),
    "private": (
        "def size(bag): return bag.size",
        "class Bag: size = _size = 2\nassert size(Bag()) == 2",
        "def size(bag): return bag._size",
    ),
}


def test_correct_answer_of_another_type_gets_full_points_or_a_review(tmp_path):
    imports = create_locked_cell("more", "import pandas as pd\nfrom datetime import datetime")
    course = Course.create(tmp_path, {"a": [imports, *create_cells(ALTERNATIVE_CASES)]})
    course.submit("other", {f"{name}_answer": case[2] for name, case in ALTERNATIVE_CASES.items()})
    forged = "class Sized: pass\ndef size(bag): return Sized()\nget_ipython().showtraceback = print"
    course.submit("forger", {"private_answer": forged})
    reasons = parse_review_reasons(course.run_subprocess("grade", "ps").stdout)
    failed = {name for name, score in course.get_auto_scores()["other"].items() if score != 1}
    assert failed == {name for name in ALTERNATIVE_CASES if f"On {name} " in reasons["other"]}
    assert failed == {"current_axes", "estimator", "private", "unforeseen"}
    assert course.get_auto_totals()["forger"] == 0 and "could be forged" in reasons["forger"]


def test_correct_answer_that_times_out_from_rpc_overhead_needs_review(tmp_path):
    cells = [
        create_solution_cell("a", "def top(f): return f(999_999)"),
        create_test_cell("t", "assert top(lambda x: x) == 999_999"),
    ]
    course = Course.create(tmp_path, {"a": cells}, config="c.Execute.timeout = 1")
    course.submit("many-calls", {"a": "def top(f): return max(map(f, range(10**6)))"})
    assert "but 1 when" in parse_review_reasons(course.grade())["many-calls"]


def test_nbgrader_user_guide_course_scores_equal_stock(tmp_path):
    guide_directory = Path(nbgrader.__file__).parent / "docs" / "source" / "user_guide"
    config = "c.IncludeHeaderFooter.header = 'source/header.ipynb'"
    course = Course.create_empty(tmp_path / "guide", config, assignment_id="ps1")
    for step in ("source", "submitted"):
        shutil.copytree(guide_directory / step, course.root / step)
    assert "full points" in course.run_subprocess("release", "ps1", check=False).stdout
    stock_course, output = grade_with_both_engines(course)
    assert course.query(GRADES_QUERY) == stock_course.query(GRADES_QUERY)
    assert any(row[3] for row in course.query(GRADES_QUERY))
    assert "student's process" not in output
