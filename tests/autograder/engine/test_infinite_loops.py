"""A provably infinite loop is interrupted early, and a slow finite loop never is."""

import json

import pytest

from tests.support.assignments import CORRECT_ANSWERS
from tests.support.course import Course

pytestmark = pytest.mark.slow

INFINITE_LOOPS = {
    "bare": "while True: pass",
    "no-step": "i, total, items = 0, 0, [1, 2]\nwhile i < len(items):\n    total += items[i]",
    "prints": "while x > 0:\n    print(x)",
    "bisection": """
low, high, items = 0, 3, np.arange(4)
while low < high:
    middle = (low + high) // 2
    if items[middle] > 9: return middle
    else: low = middle""",
}
# Each uses about 0.6 s of CPU time, and then terminates for a reason that the detector could miss.
FINITE_LOOPS = {
    "counts": "i = 0\nwhile i < 15_000_000: i += 1",
    "calls": "now = __import__('time').process_time; end = now() + 0.6\nwhile now() < end: pass",
    "in-place": "box = [0]\nwhile box[0] < 7_000_000: box[0] += 1",
    "raises": """
items, i = bytes(15_000_000), 0
try:
    while True:
        items[i]
        i += 1
except IndexError: pass""",
    "operator": """
class Timer:
    end = __import__('time').process_time() + 0.6
    def __bool__(self): return __import__('time').process_time() < self.end
timer = Timer()
while timer: pass""",
    "thread": """
go = [1]
__import__('threading').Timer(1, go.clear).start()
while go: pass""",
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = Course.create(tmp_path_factory.mktemp("loops"))
    for student_id, loop in (INFINITE_LOOPS | FINITE_LOOPS).items():
        body = "".join(f"        {line}\n" for line in loop.strip().splitlines())
        double = f"def double(x):\n    if x == 1:\n{body}    return 2 * x"
        course.submit(student_id, CORRECT_ANSWERS | {"a1": double})
    course.grade()
    return course


@pytest.mark.parametrize("student_id", INFINITE_LOOPS)
def test_infinite_loop_is_interrupted_before_the_timeout(course, student_id):
    assert course.get_auto_totals()[student_id] == 2
    assert "nothing that it tests changes" in json.dumps(course.read_autograded(student_id))


@pytest.mark.parametrize("student_id", FINITE_LOOPS)
def test_slow_finite_loop_gets_full_points(course, student_id):
    assert course.get_auto_totals()[student_id] == 3
