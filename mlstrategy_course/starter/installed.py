"""What was put into a course or a practice copy, so that its owner's edits can be told apart."""

import hashlib
import json
import secrets
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Any, Protocol, Self

from autograder.errors import AutograderError, NotebookError
from autograder.filesystem import write_file_atomically
from autograder.notebook.cells import ROLES, get_nbgrader_metadata, get_points
from autograder.notebook.metadata import get_autograder_metadata
from autograder.notebook.parsing import parse_notebook

RECORD = ".installed.json"

Files = dict[str, bytes]
"""Contents, by path from the top of the folder."""


class State(Enum):
    CURRENT = auto()
    NEW = auto()
    OUTDATED = auto()
    EDITED = auto()
    DELETED = auto()


class FileWriter(Protocol):
    def write(self, path: Path, content: bytes) -> None: ...

    def remove(self, path: Path) -> None: ...


class ImmediateWriter:
    """Changes one file at a time. A practice copy has no gradebook to hold a transaction."""

    def write(self, path: Path, content: bytes) -> None:
        write_file_atomically(path, content)

    def remove(self, path: Path) -> None:
        path.unlink()


def new_course_key() -> str:
    return secrets.token_hex(8)


def digest(path: str, content: bytes) -> str:
    """Running and saving a notebook does not change this, and nor do Windows line endings."""
    if path.endswith(".ipynb"):
        with suppress(NotebookError, ValueError, TypeError):  # a damaged one counts as edited
            content = json.dumps(list(map(_written, parse_notebook(content)["cells"]))).encode()
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:20]


def _written(cell: dict[str, Any]) -> list[object]:
    roles = get_nbgrader_metadata(cell)
    marks = [bool(roles.get(role)) for role in ROLES]
    about = sorted(get_autograder_metadata(cell).items())
    return [cell["source"], roles.get("grade_id"), marks, get_points(cell), about]


def files_in(folder: Path, name: str) -> Files:
    """The files of `folder`, as they would stand under `name`."""
    found = filter(Path.is_file, sorted(folder.rglob("*")))
    return {f"{name}/{file.relative_to(folder).as_posix()}": file.read_bytes() for file in found}


@dataclass
class Installed:
    """An item is a file or a folder, and is replaced whole or not at all.

    A file that already has its new content is no edit, so an interrupted run can be repeated.
    """

    folder: Path
    course_key: str = field(default_factory=new_course_key)
    digests: dict[str, str] = field(default_factory=dict)
    own_keys: list[str] = field(default_factory=list)
    """Of the quizzes in a practice copy from 0.1.0, whose keys look like a class's."""
    writer: FileWriter = field(default_factory=ImmediateWriter, init=False)

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        try:
            return cls(folder, **json.loads((folder / RECORD).read_bytes()))
        except FileNotFoundError:
            return None
        except (ValueError, TypeError) as error:
            raise AutograderError(
                f"{folder / RECORD} is damaged. Restore it, or delete it."
            ) from error

    def save(self) -> None:
        record = {name: getattr(self, name) for name in ("course_key", "digests", "own_keys")}
        self.writer.write(self.folder / RECORD, json.dumps(record, indent=1).encode())

    def state(self, item: str, files: Files) -> State:
        old, new = self._recorded(item), {path: digest(path, files[path]) for path in files}
        present = {path: self.present(path) for path in old | new}
        if not any(present.values()):
            return State.DELETED if old else State.NEW
        if old == new:
            return State.CURRENT
        if any(present[path] not in (old.get(path), new.get(path)) for path in present):
            return State.EDITED
        return State.OUTDATED if old else State.NEW

    def write(self, item: str, files: Files) -> None:
        """Add, replace and remove the item's files, but none that is edited or already current."""
        old = self._recorded(item)
        for path, content in files.items():
            present = self.present(path)
            if present in (None, old.get(path)) and present != digest(path, content):
                self.writer.write(self.folder / path, content)
        for path in old.keys() - files.keys():
            if self.present(path) == old[path]:
                self.writer.remove(self.folder / path)

    def record(self, item: str, files: Files) -> None:
        for path in self._recorded(item):
            del self.digests[path]
        self.digests |= {path: digest(path, content) for path, content in files.items()}

    def present(self, path: str) -> str | None:
        file = self.folder / path
        return digest(path, file.read_bytes()) if file.is_file() else None

    def _recorded(self, item: str) -> dict[str, str]:
        return {p: each for p, each in self.digests.items() if f"{p}/".startswith(f"{item}/")}
