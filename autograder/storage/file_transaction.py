"""Changes to files that take effect together with a database commit, even if the process is killed.

Every change is a rename, and is appended to a journal before it is made. Whatever is replaced or
removed stays in the transaction's directory. `Store.commit` records the transaction's id in the
database, so the next command knows whether to keep a journal's changes or to reverse them.
"""

import errno
import itertools
import json
import logging
import os
import shutil
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple, Self

from autograder.engine.processes import scratch
from autograder.filesystem import has_content

DIRECTORY_PREFIX = ".autograder-transaction-"
JOURNAL_FILENAME = "journal.jsonl"

logger = logging.getLogger(__name__)


class _Entry(NamedTuple):
    operation: Literal["rename", "mkdir", "create", "temporary"]
    path: Path
    source: Path
    """The path before a rename."""
    offset: int
    """The entry's position in the journal, in bytes."""


class FileTransaction:
    def __init__(self, root: Path, transaction_id: str | None = None) -> None:
        self.id = transaction_id or uuid.uuid4().hex
        self._root = root
        self._directory = root / f"{DIRECTORY_PREFIX}{self.id}"
        self._journal_path = self._directory / JOURNAL_FILENAME
        self._counter = itertools.count()

    @classmethod
    def find_interrupted(cls, root: Path) -> list[Self]:
        """Return the transactions that killed commands left. Call this under the course lock."""
        paths = root.glob(f"{DIRECTORY_PREFIX}*")
        return [cls(root, path.name.removeprefix(DIRECTORY_PREFIX)) for path in paths]

    @property
    def has_changes(self) -> bool:
        return self._journal_path.exists()

    def get_staging_path(self) -> Path:
        """Return an unused path that is deleted when the transaction ends."""
        self._directory.mkdir(exist_ok=True)
        return self._directory / str(next(self._counter))

    def move(self, source: Path, target: Path) -> None:
        """Move a file or a directory. `target` must not exist."""
        self._create_parents(target)
        if not self._try_rename(source, target):
            copy = self._get_temporary_sibling(target)
            shutil.copytree(source, copy, True) if source.is_dir() else shutil.copy2(source, copy)
            self._rename(copy, target)
            self.remove(source)

    def remove(self, path: Path) -> None:
        if os.path.lexists(path) and not self._try_rename(path, self.get_staging_path()):
            self._rename(path, self._get_temporary_sibling(path))

    def replace(self, source: Path, target: Path) -> None:
        self.remove(target)
        self.move(source, target)

    def write(self, path: Path, content: bytes) -> None:
        if not has_content(path, content):
            staged = self.get_staging_path()
            staged.write_bytes(content)
            self.replace(staged, path)

    def reserve(self, path: Path) -> None:
        """Remove `path` so that other code can create it. A rollback deletes what that creates."""
        self.remove(path)
        self._append("create", path)

    def roll_back(self) -> None:
        """Reverse every change. If this is interrupted, calling it again completes it."""
        for entry in reversed(self._read_journal()):
            _reverse_entry(entry)
            os.truncate(self._journal_path, entry.offset)
        _delete(self._directory)

    def finish(self) -> None:
        """Keep every change, and delete what was replaced or removed."""
        for entry in self._read_journal():
            if entry.operation == "temporary":
                _delete(entry.path)
        _delete(self._journal_path)
        _delete(self._directory)

    def _create_parents(self, path: Path) -> None:
        missing = list(itertools.takewhile(lambda parent: not parent.exists(), path.parents))
        for directory in reversed(missing):
            self._append("mkdir", directory)
            directory.mkdir()

    def _rename(self, source: Path, target: Path) -> None:
        self._append("rename", target, source)
        os.rename(source, target)

    def _try_rename(self, source: Path, target: Path) -> bool:
        """Return False if the two paths are on different file systems."""
        try:
            self._rename(source, target)
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            return False
        return True

    def _get_temporary_sibling(self, path: Path) -> Path:
        sibling = path.with_name(f".autograder-{self.id}-{next(self._counter)}")
        self._append("temporary", sibling)
        return sibling

    def _append(self, operation: str, path: Path, source: Path | None = None) -> None:
        logger.debug("%s %s", operation, path)
        # Paths in the course are relative, so that a moved or copied course still recovers.
        paths = [self._make_portable(each) for each in (path, source or path)]
        self._directory.mkdir(exist_ok=True)
        with self._journal_path.open("ab") as journal:
            journal.write(f"{json.dumps([operation, *paths])}\n".encode())

    def _make_portable(self, path: Path) -> str:
        path = path.absolute()
        return str(path.relative_to(self._root) if path.is_relative_to(self._root) else path)

    def _read_journal(self) -> list[_Entry]:
        entries, offset = [], 0
        content = self._journal_path.read_bytes() if self.has_changes else b""
        # An unterminated last line describes a change that was never started.
        for line in content.split(b"\n")[:-1]:
            operation, path, source = json.loads(line)
            entries.append(_Entry(operation, self._root / path, self._root / source, offset))
            offset += len(line) + 1
        return entries


def _reverse_entry(entry: _Entry) -> None:
    """Reverse one change. It may never have been made, or may be reversed already."""
    if entry.operation == "rename":
        if os.path.lexists(entry.path) and not os.path.lexists(entry.source):
            os.rename(entry.path, entry.source)
    elif entry.operation == "mkdir":
        with suppress(OSError):
            entry.path.rmdir()
    else:
        _delete(entry.path)


def _delete(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        scratch.remove_directory(path)
    elif os.path.lexists(path):
        path.unlink()
