"""Version 0.1.0 kept no record of what it installed. This works one out for its folders."""

import json
from pathlib import Path
from typing import Any

from autograder.errors import NotebookError
from autograder.notebook.metadata import get_autograder_metadata
from autograder.notebook.parsing import decode_notebook
from mlstrategy_course.assignments.assignment import is_a_class_key, new_own_key
from mlstrategy_course.starter.installed import Installed, digest

# Quizzes have numbers of their own in each folder, so no digest of a whole one can be listed.
DIGESTS = Path(__file__).with_name("first_release.json")
EDITED = "edited"


def course_record(folder: Path) -> Installed:
    known = json.loads(DIGESTS.read_bytes())
    installed = Installed(folder, digests=known["course"])
    for name in known["quizzes"]:
        path = f"source/{name}/{name}.ipynb"
        notebook = _read(folder / path)
        installed.course_key = _key(notebook) or installed.course_key
        untouched = notebook and _is_as_first_written(folder / path, notebook)
        installed.digests[path] = (untouched and installed.present(path)) or EDITED
    return installed


def practice_record(folder: Path) -> Installed:
    known = json.loads(DIGESTS.read_bytes())
    installed = Installed(folder, new_own_key(), known["practice"])
    installed.own_keys = practice_keys(folder)
    for name, blank in known["quizzes"].items():
        path = f"assignments/{name}/{name}.ipynb"
        untouched = editable_digest(_read(folder / path)) == blank
        installed.digests[path] = (untouched and installed.present(path)) or EDITED
    return installed


def practice_keys(folder: Path) -> list[str]:
    """A class has one key for all its quizzes, where a practice copy had one for each."""
    names = json.loads(DIGESTS.read_bytes())["quizzes"]
    keys = {_key(_read(folder / "assignments" / name / f"{name}.ipynb")) for name in names}
    unmarked = sorted(filter(is_a_class_key, keys))
    return unmarked if len(unmarked) > 1 else []


def _key(notebook: dict[str, Any]) -> str:
    return str(get_autograder_metadata(notebook).get("course_key", ""))


def editable_digest(notebook: dict[str, Any]) -> str:
    cells = [c for c in notebook.get("cells", []) if c["metadata"].get("editable", True)]
    return digest("", json.dumps(["".join(cell["source"]) for cell in cells]).encode())


def _is_as_first_written(file: Path, notebook: dict[str, Any]) -> bool:
    """Jupyter saves a cell's text as a list of lines, and any editor leaves a later time."""
    written_next = file.with_name("requirements.txt")
    return (
        all(isinstance(cell["source"], str) for cell in notebook["cells"])
        and written_next.exists()
        and file.stat().st_mtime_ns <= written_next.stat().st_mtime_ns
    )


def _read(file: Path) -> dict[str, Any]:
    try:
        return decode_notebook(file.read_bytes())
    except FileNotFoundError, NotebookError:
        return {}
