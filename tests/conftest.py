import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from functools import partial
from pathlib import Path

import pytest
from filelock import FileLock
from playwright.sync_api import sync_playwright

from mlstrategy_course.chromium import launch_chromium
from tests.support.internals import close_shared_launchers
from tests.support.processes import run_process

ROOT = Path(__file__).parents[1]
RELEASE = "df7ba52"  # 0.1.0

# nbgrader calls `alembic` by name, and the tests call `nbgrader` and `jupyter`.
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_sessionfinish():
    close_shared_launchers()


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        context.set_default_timeout(60_000)
        yield context.new_page()


@pytest.fixture(scope="session")
def once(tmp_path_factory):
    """`once(name, fill)` is a folder that `fill(folder)` has filled for all of pytest's workers."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def filled(name, fill):
        folder, done = shared / name, shared / f"{name}.done"
        with FileLock(f"{folder}.lock"):
            if not done.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                fill(folder)
                done.touch()
        return folder

    return filled


@pytest.fixture(scope="session")
def autograder():
    return partial(run_process, "autograder")


@pytest.fixture(scope="session")
def released(once):
    """Like `autograder`, for the last release. Its Python is `released.python`."""

    def install(folder):
        venv.create(folder, symlinks=True)
        packages = Path(sysconfig.get_path("purelib", vars={"base": folder}))
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", packages], input=archive, check=True)
        (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    python = once("released", install) / "bin" / "python"
    run = partial(run_process, python, "-P", "-m", "autograder")
    run.python = python
    return run
