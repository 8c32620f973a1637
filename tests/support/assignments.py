"""Sample assignments, independent of this project's own course."""

from random import Random

from nbformat.v4 import new_markdown_cell

from tests.support.notebooks import (
    create_essay_cell,
    create_locked_cell,
    create_solution_cell,
    create_task_cell,
    create_test_cell,
    hide_tests,
)

DOUBLE_SOLUTION = "def double(x):\n    ### BEGIN SOLUTION\n    return {}\n    ### END SOLUTION"
MEAN_SOLUTION = "def mean(x):\n    ### BEGIN SOLUTION\n    return np.mean(x)\n    ### END SOLUTION"
HALVE_SOLUTION = "def halve(x):\n    ### BEGIN SOLUTION\n    return x / 2\n    ### END SOLUTION"


def create_doubling_question(index, operand, expected=None, points=1, word="What", tests=None):
    """Return a prompt, the solution cell `aN`, and tests that compare `xN` with `expected`.

    The correct answer is `2 * operand`, so any other `expected` makes the tests incorrect.
    `tests` maps grade ids to points, and defaults to one test, `tN`.
    """
    expected = 2 * operand if expected is None else expected
    test_source = hide_tests(f"assert x{index} == {expected}, 'SECRET'")
    return [
        new_markdown_cell(f"## Part {index}\n\n{word} is {operand} doubled? Put it in `x{index}`."),
        create_solution_cell(f"a{index}", f"x{index} = {expected}  # MODEL"),
        *(
            create_test_cell(grade_id, test_source, test_points)
            for grade_id, test_points in (tests or {f"t{index}": points}).items()
        ),
    ]


def create_three_questions():
    """Return three autograded questions of one point each. `CORRECT_ANSWERS` solves them."""
    mean_test = "expected = 3.25\nassert abs(mean([1.5, 5]) - expected) < TOLERANCE"
    double_test = "assert double(1) == 2\n" + hide_tests("assert double(4321) == 8642")
    return [
        new_markdown_cell("# Three questions"),
        create_locked_cell("imports", "import numpy as np\nTOLERANCE = 1e-9"),
        create_solution_cell("a1", DOUBLE_SOLUTION.format("2 * x")),
        create_test_cell("t1", double_test),
        create_solution_cell("a2", MEAN_SOLUTION),
        create_test_cell("t2", hide_tests(mean_test)),
        create_solution_cell("a3", "capital = 'Ulaanbaatar'"),
        create_test_cell("t3", hide_tests("assert capital == 'Ulaanbaatar'")),
    ]


CORRECT_ANSWERS = {
    "a1": "def double(x):\n    return x + x",
    "a2": "def mean(x):\n    return np.sum(x) / len(x)",
    "a3": "capital = 'Ulaanbaatar'",
}

DOUBLE_TEST = """assert double(1) == 2
### BEGIN HIDDEN TESTS
secret_expected = 8282
assert double(4141) == secret_expected, f"wanted {secret_expected}"
### END HIDDEN TESTS"""
HALVE_TEST = """assert halve(2) == 1
### BEGIN HIDDEN TESTS
assert halve(9393) != 4696, "Hint: This rounds down, but $\\\\frac{1}{2}$ is not 0.\\nUse `/`."
### END HIDDEN TESTS"""
ARITHMETIC_ANSWERS = {
    "double": "def double(x):\n    return 2 * x",
    "halve": "def halve(x):\n    return x * 0.5",
    "why": "Because a < b, and $x<y$ while c<b and d>a. It costs \\$5 or \\$6.",
}
# Strings from the arithmetic assignment that no student may see.
ARITHMETIC_SECRETS = [
    "4141",
    "8282",
    "9393",
    "secret_expected",
    "RUBRIC",
    "MODEL ANSWER",
    "x + x",
    "HIDDEN",
]


def create_arithmetic_cells():
    """Return 7 autograded and 3 manually graded points. `ARITHMETIC_ANSWERS` solves them."""
    halve_test = create_test_cell("check_halve", HALVE_TEST, 3)
    halve_test.metadata.autograder = {
        "title": "Halving",
        "reread": "book/numbers",
        "reread_title": "Chapter 2, Numbers",
        "section": "True division",
    }
    mark_scheme = "Be tidy.\n\n=== BEGIN MARK SCHEME ===\nRUBRIC\n=== END MARK SCHEME ==="
    return [
        new_markdown_cell("# Arithmetic\n\nWrite $f(x) = 2x$, so that $$\\sum_i f(x_i) = 2S$$"),
        create_solution_cell("double", DOUBLE_SOLUTION.format("x + x")),
        create_test_cell("check_double", DOUBLE_TEST, 4),
        create_solution_cell("halve", HALVE_SOLUTION),
        halve_test,
        create_essay_cell("why", 2, "=== BEGIN SOLUTION ===\nMODEL ANSWER\n=== END SOLUTION ==="),
        create_task_cell("tidy", 1, mark_scheme),
    ]


def find_secrets(text):
    return [secret for secret in ARITHMETIC_SECRETS if secret in text]


ADDITIVE_RUBRIC = """=== BEGIN SOLUTION ===
MODEL ANSWER

- [+2] Cause: names the
  cause.
- [+1] Remedy: says what to do.
- [+1] Figures: gives $n$.
- [-1] Length: rambles.
=== END SOLUTION ==="""
DEDUCTIVE_RUBRIC = """## Tidy

Plot it.

=== BEGIN MARK SCHEME ===
- [-1] Axes: has no labels.
- [-2] Missing: has no plot.
=== END MARK SCHEME ==="""


def create_essay_cells():
    """Return three manually graded questions: two with a rubric, and `free` without one."""
    return [
        new_markdown_cell("# Reasons\n\n## Why\n\nWhy does it overfit?"),
        create_essay_cell("why", 4, ADDITIVE_RUBRIC),
        create_task_cell("tidy", 2, DEDUCTIVE_RUBRIC),
        new_markdown_cell("## Opinion"),
        create_essay_cell("free", 10, "Any."),
    ]


def submit_random_answers(course, student_count):
    """Submit seeded subsets of `CORRECT_ANSWERS` that take 0.15 s. Return the expected totals."""
    rng, totals = Random(0), {}
    for student_id in (f"s{index:02}" for index in range(student_count)):
        grade_ids = rng.sample(sorted(CORRECT_ANSWERS), rng.randint(0, 3))
        answers = {grade_id: CORRECT_ANSWERS[grade_id] for grade_id in grade_ids}
        course.submit(student_id, answers, "import time\ntime.sleep(0.15)")
        totals[student_id] = len(grade_ids)
    return totals
