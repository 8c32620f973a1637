"""The engine in a container without Landlock, and with Windows behaviour simulated on Linux."""

import json
import os
import shutil
import stat
import subprocess
import sys
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import msgpack
import psutil
import pytest
from traitlets.config import Config

from autograder.engine.limits import Limits
from autograder.engine.processes import scratch, watchdog
from autograder.engine.processes.launchers import SpawnLauncher, create_launcher
from autograder.engine.runner import Runner
from autograder.engine.scoring import score_submission
from autograder.errors import AutograderError
from autograder.grading.workers import start_workers
from autograder.versions.source import build_plan, read_source
from tests.support.assignments import CORRECT_ANSWERS
from tests.support.course import Course
from tests.support.notebooks import create_solution_cell, create_test_cell
from tests.support.users import expose_python_to_all_users

CONTAINER_SCRIPT = """
import json, sys
from pathlib import Path
from traitlets.config import Config
from autograder.engine.processes.launchers import create_container_launcher
from autograder.engine.runner import Runner
from autograder.engine.scoring import score_submission
from autograder.versions.source import build_plan, read_source

course, launcher = Path(sys.argv[1]), create_container_launcher()
plan = build_plan('ps', read_source(course / 'source/ps', Config(), []), Config(), {})
runner = Runner(plan, launcher, [str(course)])
files = {'a.ipynb': (course / 'submitted/one/ps/a.ipynb').read_bytes()}
scored = score_submission(runner, files, {})['a']
print(json.dumps([scored.scores, scored.notebook['cells'][-1]['outputs']]))
launcher.close()
"""
ACCESS_PROBE = """
import os, socket
open('mine.txt', 'w').write(open('data.txt').read())
for attempt in (lambda: open({source!r}), socket.socket):
    try: attempt()
    except OSError: print('refused')
print(os.getuid() != 0, os.getgroups())
"""


def read_course_plan(course):
    return build_plan("ps", read_source(course.source_directory, Config(), []), Config(), {})


def encode_submission(notebook):
    return {"a.ipynb": json.dumps(notebook).encode()}


@pytest.mark.slow
@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
def test_container_without_landlock_runs_code_as_another_user():
    with tempfile.TemporaryDirectory() as name:
        (directory := Path(name)).chmod(0o755)
        course = Course.create(directory / "course", files={"data.txt": "41"})
        course.submit(
            "one", CORRECT_ANSWERS, ACCESS_PROBE.format(source=str(course.get_source_path()))
        )
        command = [sys.executable, "-c", CONTAINER_SCRIPT, course.root]
        command = expose_python_to_all_users(command, directory)
        environment = os.environ | {"AUTOGRADER_LANDLOCK_ABI": "0"}

        process = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert f"chmod go-rwx {course.root}" in process.stderr
        course.root.chmod(0o700)
        scores, (output,) = json.loads(subprocess.check_output(command, env=environment))
    assert scores == {"t1": 1, "t2": 1, "t3": 1}
    assert output["text"] == "refused\nrefused\nTrue []\n"


def test_package_denied_by_landlock_raises_with_advice(tmp_path):
    course = Course.create(tmp_path)
    denied_paths = [os.path.dirname(msgpack.__file__)]
    with (
        closing(create_launcher(confined=True)) as launcher,
        closing(Runner(read_course_plan(course), launcher, denied_paths)) as runner,
        pytest.raises(AutograderError, match="cannot read .*msgpack.*/mnt/c"),
    ):
        score_submission(runner, encode_submission(course.fill_notebook(CORRECT_ANSWERS)), {})


def test_workers_are_reusable_across_plans(tmp_path):
    solution = "x = open('data.txt').read()"
    with closing(start_workers(job_count=1)) as workers:
        for data in ("1", "2"):
            cells = [
                create_solution_cell("a", solution),
                create_test_cell("t", f"assert x == {data!r}"),
            ]
            course = Course.create(tmp_path / data, {"a": cells}, files={"data.txt": data})
            workers.open(read_course_plan(course), [])
            files = encode_submission(course.fill_notebook({"a": solution}))
            assert workers.submit(score_submission, files, {}).result()["a"].scores == {"t": 1}


@pytest.mark.slow
def test_sleeping_cell_times_out_when_process_status_is_always_running(tmp_path, monkeypatch):
    monkeypatch.setattr(watchdog, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(psutil.Process, "status", lambda _: psutil.STATUS_RUNNING)
    course = Course.create(tmp_path)
    plan = replace(read_course_plan(course), limits=Limits(seconds=2))
    notebook = course.fill_notebook(CORRECT_ANSWERS, "import time\ntime.sleep(1000)")
    with closing(SpawnLauncher()) as launcher, closing(Runner(plan, launcher, [])) as runner:
        scored = score_submission(runner, encode_submission(notebook), {})["a"]
    assert scored.notebook["cells"][-1]["outputs"][0]["ename"] == "CellTimeoutError"
    assert not scored.review_reasons


def test_read_only_files_are_removed_on_windows(tmp_path, monkeypatch):
    unlink = os.unlink

    def unlink_if_writable(path, *, dir_fd=None):
        if not os.stat(path, dir_fd=dir_fd).st_mode & stat.S_IWRITE:
            raise PermissionError(path)
        unlink(path, dir_fd=dir_fd)

    scratch.write_files(directory := tmp_path / "graded", {"data/a.ipynb": b""})
    (directory / "data" / "a.ipynb").chmod(0o444)
    monkeypatch.setattr(os, "unlink", unlink_if_writable)
    monkeypatch.setattr(scratch, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    with pytest.raises(PermissionError):
        shutil.rmtree(directory)
    scratch.remove_directory(directory)
    assert not directory.exists()
