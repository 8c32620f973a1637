"""Cells with nbgrader's roles."""

from textwrap import dedent

from nbformat.v4 import new_code_cell, new_markdown_cell

KERNELSPEC = {"display_name": "Python 3", "language": "python", "name": "python3"}


def create_cell(factory, source, grade_id, **fields):
    """`fields` override the cell's nbgrader metadata, in which every role defaults to False."""
    roles = {"grade": False, "solution": False, "locked": False, "task": False}
    metadata = {**roles, **fields, "grade_id": grade_id, "schema_version": 3}
    return factory(dedent(source).strip(), metadata={"nbgrader": metadata})


def create_locked_cell(grade_id, source):
    return create_cell(new_code_cell, source, grade_id, locked=True)


def create_solution_cell(grade_id, source):
    """All of `source` is the solution, unless it contains solution delimiters."""
    source = dedent(source).strip()
    if "BEGIN SOLUTION" not in source:
        source = f"### BEGIN SOLUTION\n{source}\n### END SOLUTION"
    return create_cell(new_code_cell, source, grade_id, solution=True)


def create_test_cell(grade_id, source, points=1):
    return create_cell(new_code_cell, source, grade_id, grade=True, locked=True, points=points)


def create_essay_cell(grade_id, points=2, source="Because."):
    """Return a manually graded Markdown answer."""
    return create_cell(
        new_markdown_cell, source, grade_id, grade=True, solution=True, points=points
    )


def create_task_cell(grade_id, points, source):
    return create_cell(new_markdown_cell, source, grade_id, task=True, locked=True, points=points)


def hide_tests(source):
    return f"### BEGIN HIDDEN TESTS\n{dedent(source).strip()}\n### END HIDDEN TESTS"


def get_nbgrader_metadata(cell):
    return cell.metadata.get("nbgrader", {})


def get_grade_id(cell):
    return get_nbgrader_metadata(cell).get("grade_id")


def find_cell_index(notebook, grade_id):
    return [get_grade_id(cell) for cell in notebook.cells].index(grade_id)


def find_cell(notebook, grade_id):
    return notebook.cells[find_cell_index(notebook, grade_id)]
