"""The simulated submissions of the `essay_course` fixture."""

from nbformat.v4 import new_code_cell, new_markdown_cell

from tests.support import xss

STUDENT_IDS = ["s1001", "s1002", "s1003", "s1004"]


def submit_essay(course, student_id, essay="Too few examples."):
    """The essay names its author. The last student's notebook also has the XSS payloads."""
    full_name = " Simulated One" * (student_id == "s1001")
    signed_essay = f"{essay} Number {student_id[-1]}, by {student_id}.{full_name}"
    notebook = course.fill_notebook({"why": signed_essay, "free": "I like it."})
    notebook.cells.insert(3, new_code_cell("print('plot', 6 * 7)"))
    if student_id == STUDENT_IDS[-1]:
        script_end = new_markdown_cell(f"</script><script>{xss.SCRIPT}</script><!--<script>")
        notebook.cells[4:4] = [script_end, *xss.create_cells()]
    course.submit_file(student_id, notebook)
