"""Runs a command as a user would, and measures it."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import click
import psutil

from autograder.config import CONFIG_FILENAME
from autograder.course import Course

SECONDS_BETWEEN_SAMPLES = 0.2


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def measure(folder: Path, *command: str, one_core: bool = False, memory: bool = False) -> Cost:
    """Wall time and, if asked, the peak memory of the command and all that it starts."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    pinned = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))] if one_core else []
    peak = 0
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = psutil.Popen(
            [*pinned, *command],
            cwd=folder,
            # An installed package has its bytecode, so a checkout may keep its own.
            env={**os.environ, "PATH": path, "PYTHONDONTWRITEBYTECODE": ""},
            stdout=log,
            stderr=subprocess.STDOUT,
        )
        while memory and process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_full_info().pss for member in family))
            with suppress(psutil.TimeoutExpired):
                process.wait(SECONDS_BETWEEN_SAMPLES)
        failed = process.wait()
        seconds = time.perf_counter() - start
        if failed:
            log.seek(0)
            raise click.ClickException(log.read()[-3000:])
    return Cost(seconds, peak / 2**20)


def make_stock(course: Course, folder: Path) -> None:
    """Without this course's settings, nbgrader in `folder` is as it comes."""
    (folder / CONFIG_FILENAME).write_text(
        f"c.CourseDirectory.course_id = {course.coursedir.course_id!r}\n"
    )
