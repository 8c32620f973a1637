"""Import of Gradescope's submission export."""

from random import Random

import pytest
from nbformat.v4 import new_code_cell

from benchmarks import copying

METADATA = """\
---
submission_101:
  :submitters:
  - :name: Simulated One
    :sid: '007'
    :email: one@example.org
  :created_at: 2026-03-01 04:30:00.861687000 -08:00
  :results:
    output: |-
      \x1b[31m submission_999:
      :submitters: [unclosed
  :history:
  - :submitters:
    - :sid: wrong
    :created_at: 2020-01-01 00:00:00.000000000 Z
...
submission_102:
  :created_at: 2026-03-01 11:00:00.000000000 Z
  :submitters:
  - :name: Simulated Two
    :sid:
    :email: two@example.org
  - :name: Simulated Three
    :sid: 3
    :email: three@example.org
"""


@pytest.fixture
def course(arithmetic_course):
    return arithmetic_course


def create_export(metadata=METADATA, **notebooks):
    """Return the files of an export. `notebooks` maps a submission's directory to its text."""
    files = {f"assignment_5_export/{name}/sums.ipynb": text for name, text in notebooks.items()}
    if metadata:
        files["assignment_5_export/submission_metadata.yml"] = metadata
    return files


def read_submitted_notebooks(course):
    return {p.parts[-3]: p.read_text() for p in course.root.glob("submitted/*/ps1/sums.ipynb")}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_students_groups_and_timestamps_come_from_the_metadata(course, newline):
    with course.open_gradebook() as gradebook:
        gradebook.add_student("enrolled", email="Two@example.org")
    notebooks = {"submission_101": "a", "submission_102": "b", "submission_103": "c"}
    output = course.import_files(create_export(METADATA.replace("\n", newline), **notebooks))
    assert read_submitted_notebooks(course) == {"007": "a", "enrolled": "b", "3": "b"}
    assert "Gradescope" in output and "Matched no student: 1 file" in output
    timestamp = course.get_student_path("submitted", "007", "timestamp.txt").read_text()
    assert timestamp.startswith("2026-03-01 12:30:00")
    with course.open_gradebook() as gradebook:
        assert gradebook.find_student("007").email == "one@example.org"
        assert len(gradebook.students) == 3


def test_older_submission_does_not_replace_a_newer_one(course):
    later_metadata = METADATA.replace("submission_101", "submission_201")
    course.import_files(create_export(later_metadata, submission_201="new"))
    assert "Older" in course.import_files(create_export(submission_101="old"))
    assert read_submitted_notebooks(course) == {"007": "new"}
    assert "may activate an earlier one" in course.last_output
    course.import_files(create_export(submission_101="old"), "--replace")
    assert read_submitted_notebooks(course) == {"007": "old"}


def test_missing_or_invalid_metadata_enrols_no_student(course):
    for metadata, message in (
        ("", "without its"),
        ("submission_101:\n  :submitters: [\n", "be read"),
    ):
        files = create_export(metadata, submission_101="a")
        assert message in course.import_files(files, succeeds=False)
    assert course.get_students() == {}


def test_group_members_are_not_reported_as_similar(course):
    texts = copying.honest(Random(0), copying.LONG, False)
    notebook = course.fill_notebook_json({}, *(new_code_cell(text.source) for text in texts))
    course.import_files(create_export(submission_101="{}", submission_102=notebook))
    assert "0 pairs" in course.run("similar", "ps1")
    course.import_files(create_export(submission_101=notebook, submission_102=notebook))
    assert "1 pair," in course.run("similar", "ps1")
