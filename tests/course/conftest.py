import shutil

import pytest

from mlstrategy_course.starter.new_course import create_course


@pytest.fixture(scope="session")
def pristine_course(tmp_path_factory):
    return create_course(tmp_path_factory.mktemp("pristine"), ["goal", "peacetopia"], "key").root


@pytest.fixture
def course(pristine_course, tmp_path):
    """The folder of a course with two quizzes, which the test may change."""
    return shutil.copytree(pristine_course, tmp_path / "course")
