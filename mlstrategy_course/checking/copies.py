"""Which assignment a notebook is, and whether it is a learner's own or belongs to a class."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.errors import AutograderError, NotebookError
from autograder.notebook.metadata import get_autograder_metadata
from autograder.notebook.parsing import read_notebook_leniently
from autograder.notebook.submitted import parse_submitted_cells
from mlstrategy_course.assignments.assignment import Assignment, is_a_class_key
from mlstrategy_course.assignments.catalog import assignments
from mlstrategy_course.assignments.quizzes import Quiz
from mlstrategy_course.sources import EXERCISES
from mlstrategy_course.starter.first_release import practice_keys
from mlstrategy_course.starter.installed import Installed

FIRST_RELEASE = EXERCISES / "earlier" / "0.1.0"


class NotOwnCopy(AutograderError):
    """The notebook is a class's, or is none of the course's assignments."""


@dataclass(frozen=True)
class OwnCopy:
    path: Path
    content: bytes
    assignment: Assignment
    key: str


def own_copy(path: Path) -> OwnCopy:
    content = path.read_bytes()
    try:
        parse_submitted_cells(content, str(path))
    except NotebookError as error:
        raise NotebookError(f"{error} Save it again from JupyterLab.") from None
    about, known = _about(path), assignments()
    names = [about.get("assignment"), path.stem, path.resolve().parent.name]
    name = next((name for name in names if isinstance(name, str) and name in known), None)
    if name is None:
        raise NotOwnCopy(f"{path} is not one of the course's assignments: {', '.join(known)}.")
    assignment, key = known[name], str(about.get("course_key", ""))
    earlier = FIRST_RELEASE / name
    if earlier.is_dir() and is_a_class_key(key) and _made_by_the_first_practice(path, key):
        return OwnCopy(path, content, Quiz(earlier), key)
    keyless_quiz = isinstance(assignment, Quiz) and "course_key" not in about
    if about.get("for_class") or is_a_class_key(key) or keyless_quiz:
        raise NotOwnCopy(
            f"{path} was handed out in a class, so only its instructor can score it.\n"
            "`autograder practice` makes copies of your own. If it made this one, put the notebook "
            f"back in that folder, under assignments/{name}/."
        )
    return OwnCopy(path, content, assignment, key)


def _made_by_the_first_practice(path: Path, key: str) -> bool:
    """In 0.1.0 own keys had no mark, so the practice folder around the quiz must vouch for it."""
    folder = path.resolve().parent.parent.parent
    installed = Installed.load(folder)
    keys = installed.own_keys if installed else practice_keys(folder)
    return key in keys and "version" not in _about(path)


def _about(path: Path) -> dict[str, Any]:
    return get_autograder_metadata(read_notebook_leniently(path))
