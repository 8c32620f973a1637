"""An ordinary nbgrader course that holds the book and its assignments."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from autograder import Course, load_course
from autograder.config import CONFIG_FILENAME
from autograder.errors import AutograderError
from mlstrategy_course.assignments.catalog import assignments
from mlstrategy_course.starter.installed import Installed, new_course_key
from mlstrategy_course.starter.upgrading import CONFIG_TEMPLATE, Upgrade


def create_course(
    folder: Path, names: Iterable[str] | None = None, course_key: str | None = None
) -> Course:
    """Make the course in `folder`, which is new or empty. `names` defaults to every assignment."""
    folder = folder.resolve()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise AutograderError(
                f"{folder} is not empty, so nothing was written. Name a new folder."
            )
    except OSError as error:
        raise AutograderError(f"Cannot make a course in {folder}: {error.strerror}.") from error
    try:
        return _fill(folder, names or assignments(), course_key or new_course_key())
    except BaseException:
        # Half a course would make the next attempt refuse the folder.
        for path in folder.iterdir():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        raise


def _fill(folder: Path, names: Iterable[str], course_key: str) -> Course:
    # Others on a shared machine could otherwise read the solutions and the grades.
    folder.chmod(0o700)
    shutil.copyfile(CONFIG_TEMPLATE, folder / CONFIG_FILENAME)
    (folder / "exchange").mkdir()
    course = load_course(folder)
    installed = Installed(folder, course_key)
    installed.save()  # With this record, `upgrade` completes a killed `init`.
    Upgrade(course, installed).run(names)
    return course
