"""The rubrics of the labs' manually graded questions."""

import pytest

from autograder.notebook.rubric import parse_rubric
from autograder.notebook.student_version import create_student_version
from tests.support.labs import LABS
from tests.support.notebooks import get_nbgrader_metadata


@pytest.mark.parametrize("lab", LABS.values(), ids=list(LABS))
def test_each_manual_question_has_an_unreleased_rubric_that_sums_to_its_points(lab):
    source = lab.notebook
    for cell, released in zip(source.cells, create_student_version(source).cells, strict=True):
        metadata, is_code = get_nbgrader_metadata(cell), cell.cell_type == "code"
        if metadata.get("task") or (metadata.get("grade") and metadata.get("solution")):
            items, _ = parse_rubric(cell.source, is_code)
            assert 0 < len(items) <= 9, metadata["grade_id"]
            assert sum(item.points for item in items if item.points > 0) in (0, metadata["points"])
        assert parse_rubric(released.source, is_code)[0] == []
