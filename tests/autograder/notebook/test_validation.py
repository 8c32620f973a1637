"""Validation of a source notebook's delimiters and grade ids."""

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from tests.support.assignments import create_doubling_question
from tests.support.notebooks import create_solution_cell, create_test_cell


@pytest.mark.parametrize(
    "begin, end",
    [
        ("### BEGIN HIDDEN TEST", "### END HIDDEN TESTS"),
        ("### BEGIN HIDDEN TEST", "### END HIDDEN TEST"),
        ("### begin hidden tests", "### end hidden tests"),
        ("### BEGIN HIDEN TESTS", "### END HIDEN TESTS"),
        ("### BEGIN  HIDDEN_TESTS", "### END  HIDDEN_TESTS"),
        ("# START HIDDEN TESTS", "# END OF THEM"),
        ("### BEGIN HIDDEN", "### END HIDDEN"),
        ("### BEGIN HIDDEN TESTS", "### END HIDDEN TEST"),
        ("### END HIDDEN TESTS", "### BEGIN HIDDEN TESTS"),
    ],
)
def test_mistyped_delimiter_is_rejected_with_its_line(course, begin, end):
    test = f"assert x1\n{begin}\nassert x1 == 2\n{end}"
    course.write_source(create_solution_cell("a1", "x1 = 2"), create_test_cell("t1", test))
    line = course.run_rejected("release", "ps")
    assert "(t1)" in line and f"line 2, {begin!r}" in line


def test_headings_and_comments_are_not_delimiters(course):
    prose = "## Solution\n\n# Begin here\n\n# End of part 1\n\n- find a solution\n\n# Hidden tests"
    cells = [new_markdown_cell(prose), new_code_cell("# BEGIN YOUR SOLUTION")]
    course.release(*cells, *create_doubling_question(1, 10))


def test_duplicate_grade_id_is_rejected(course):
    course.write_source(*create_doubling_question(1, 10), create_doubling_question(1, 10)[-1])
    assert "both have the id 't1'" in course.run_rejected("release", "ps")
