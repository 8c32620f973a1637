"""A command that fails part of the way through leaves the course unchanged."""

import errno
import os
import sqlite3

import pytest
from sqlalchemy.exc import OperationalError

from tests.support.assignments import create_doubling_question


def fail_commit_if_modified(session):
    session.flush()
    if session.connection().connection.driver_connection.in_transaction:
        raise OperationalError("", (), sqlite3.OperationalError("database or disk is full"))


@pytest.mark.parametrize("command", ["release", "import", "export"])
def test_full_disk_at_any_step_changes_nothing(course, monkeypatch, command):
    course.import_files({"x_1_1_a.ipynb": course.fill_notebook_json()})
    course.grade()
    download = course.write_download(
        {f"x_{n}_2_a.ipynb": course.fill_notebook_json({"a1": n}) for n in (1, 2)}
    )
    if command == "release":
        course.write_source(*create_doubling_question(1, 11), *create_doubling_question(3, 30))
    arguments = {
        "release": ["ps", "--replaced", "t1"],
        "import": ["ps", download],
        "export": ["--format", "canvas"],
    }
    real_mkdir = os.mkdir

    for allowed_call_count in range(0, 60, 3):
        allowed_calls = iter(range(allowed_call_count))

        def mkdir(path, *args, allowed_calls=allowed_calls, **kwargs):
            if str(course.root) in str(path) and next(allowed_calls, None) is None:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(path))
            real_mkdir(path, *args, **kwargs)

        with monkeypatch.context() as patch:
            patch.setattr(os, "mkdir", mkdir)
            patch.setattr("sqlalchemy.orm.Session.commit", fail_commit_if_modified)
            line = course.run_rejected(command, *arguments[command])
        assert "Free some disk space" in line
        if "gradebook" in line:
            return
    pytest.fail("The command never reached the gradebook commit.")
