"""Copies a release to nbgrader's exchange, from which students fetch it."""

import logging
from pathlib import Path

from nbgrader.exchange import ExchangeFactory
from nbgrader.utils import capture_log, temp_attrs

from autograder.config import get_config_value
from autograder.course import Course
from autograder.errors import ReleaseError
from autograder.storage.store import Store


def is_configured(course: Course) -> bool:
    config = course.config
    return bool(course.coursedir.course_id and (config.Exchange or config.ExchangeFactory))


def has_release(course: Course, assignment_id: str) -> bool:
    root = get_config_value(course.config, "root", "", "Exchange")
    return bool(root) and _get_outbound_directory(course, root, assignment_id).is_dir()


def copy_release(store: Store, assignment_id: str) -> None:
    """Run nbgrader's own step. If the transaction rolls back, the previous copy is restored."""
    course = store.course
    with temp_attrs(course.coursedir, assignment_id=assignment_id):
        step_class = ExchangeFactory(config=course.config).ReleaseAssignment
        step = step_class(coursedir=course.coursedir, config=course.config, force=True)
        # An exchange that is a network service has no root.
        if root := getattr(step, "root", None):
            store.files.reserve(_get_outbound_directory(course, root, assignment_id))
        step.log = logging.Logger("nbgrader", logging.ERROR)
        result = capture_log(step)
    if not result["success"]:
        message = (result.get("log", "") or result["error"]).strip().splitlines()[-1]
        raise ReleaseError(f"Nothing was released, as the exchange refused: {message}")


def _get_outbound_directory(course: Course, root: str, assignment_id: str) -> Path:
    return Path(root, course.coursedir.course_id, "outbound", assignment_id)
