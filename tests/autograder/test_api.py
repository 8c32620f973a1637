"""The documented Python API, called from outside the course directory."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

import autograder
from autograder import errors
from tests.support.assignments import create_doubling_question

DOCUMENTATION = (Path(__file__).parents[2] / "docs" / "api.md").read_text()


def test_every_public_name_and_error_is_documented():
    error_names = [name for name in vars(errors) if name.endswith("Error")]
    for name in [*autograder.__all__, *error_names]:
        assert re.search(rf"`{name}\b", DOCUMENTATION), name
    assert all(getattr(autograder, name) for name in autograder.__all__)


def test_assignment_from_release_to_export(course, tmp_path):
    course.write_config("c.LatePolicy.percent_per_day = 10")
    loaded = autograder.load_course(course.root)
    course.submit("ana", {"a1": 20, "a2": 40}, timestamp="2027-02-07 12:00:00 UTC")
    course.write_source(*create_doubling_question(1, 11), *create_doubling_question(2, 20))
    with pytest.raises(errors.DecisionRequiredError) as raised:
        autograder.release_assignment(loaded, "ps")
    decisions = dict.fromkeys(raised.value.labels, autograder.ChangeDecision.REPLACED)
    assert autograder.release_assignment(loaded, "ps", decisions).version_number == 2
    autograder.set_due_date(loaded, "ps", datetime(2027, 2, 5, 17, tzinfo=UTC))
    autograder.grant_extension(loaded, "ps", "ana", timedelta(days=1))
    assert autograder.grade_assignment(loaded, "ps").test_scores == [2]
    result = autograder.read_results(loaded, "ps").students["ana"]
    assert (result.status, result.score) == (autograder.Status.GRADED, 1.8)
    autograder.export_grades(loaded, tmp_path / "grades.csv")
    assert ",graded,1.8,2," in (tmp_path / "grades.csv").read_text()
