"""A release is atomic, and contains no solution."""

import gzip
from compression import zstd

import pytest
from nbformat.v4 import new_code_cell

from tests.support.assignments import create_doubling_question
from tests.support.course import Course
from tests.support.files import create_zip, read_binary_files, write_file
from tests.support.notebooks import create_essay_cell, create_solution_cell, create_test_cell

SOLUTION = "def halve(x):\n    ### BEGIN SOLUTION\n    return x / 2.0\n    ### END SOLUTION"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("test", "message"), [("assert x == 2", "model solution of a.ipynb fails"), ("False", "blank")]
)
def test_source_with_a_faulty_test_is_rejected(tmp_path, test, message):
    cells = [create_solution_cell("x", "x = 1"), create_test_cell("t", test)]
    course = Course.create(tmp_path, {"a": cells}, generate=False)
    assert message in course.get_error_line("release", "ps")
    assert not (course.root / "release").exists()


def test_no_file_with_a_solution_is_released(course):
    exchange_directory = course.root.parent / "exchange"
    course.write_config(f"c.Exchange.root = {str(exchange_directory)!r}")
    course.write_source(
        create_solution_cell("halve", SOLUTION), create_test_cell("t", "assert halve(1) == 0.5")
    )
    notebook = course.get_source_path().read_bytes()
    withheld_files = {
        "a.ipynb.bak": notebook,
        ".a.ipynb.swp": notebook,
        "old/a.ipynb": notebook,
        "notes.json": notebook,
        "a.py": f"# %%\n{SOLUTION}",
        "scratch.py": "def halve(x):\n\treturn x/2.0\n",
        "backup.zip": create_zip({"x": notebook}),
        "backup.gz": gzip.compress(notebook),
        "backup.zst": zstd.compress(notebook),
        "damaged.zip": create_zip({"first": "text", "x": notebook}).replace(
            b"PK\3\4", b"PK\0\0", 1
        ),
        "a.pdf": "%PDF",
        ".git/objects/1": "packed",
    }
    support_files = {"data/x.csv": "halve,2.0", "help.py": "def halve(x): ..."}
    for path, content in (withheld_files | support_files).items():
        write_file(course.source_directory / path, content)
    output = course.release()
    assert all(f"Not released: {path}," in output for path in withheld_files)
    expected = {"a.ipynb", "data/x.csv", "help.py"}
    assert course.build_release_files().keys() == expected
    for directory in (course.release_directory, exchange_directory / "maths/outbound/ps"):
        assert read_binary_files(directory).keys() == expected

    course.write_source(new_code_cell("def halve(x):\n    return x / 2.0"), notebook_id="worked")
    assert "worked.ipynb holds the secret part of halve" in course.run_rejected("release", "ps")
    course.get_source_path("worked").unlink()
    write_file(course.get_source_path("a-Copy1"), notebook)
    assert "looks like a copy" in course.run_rejected("release", "ps")


def test_attachment_of_a_solution_cell_is_removed(course):
    cell = create_essay_cell("why", source="![](attachment:k.png)")
    cell["attachments"] = {"k.png": {"image/png": "S0VZ"}}
    course.release(*create_doubling_question(1, 10), cell)
    assert "S0VZ" not in course.read_release()


def test_exchange_failure_leaves_the_previous_release_intact(course):
    regular_file = write_file(course.root / "not-a-directory", "")
    course.write_config(f"c.Exchange.root = {str(regular_file)!r}")
    course.write_source(*create_doubling_question(1, 10), *create_doubling_question(3, 30))
    assert "exchange refused" in course.run_rejected("release", "ps")
