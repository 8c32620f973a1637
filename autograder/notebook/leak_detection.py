"""Finds the files beside an assignment's notebooks that would reveal a solution."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from compression import zstd
from contextlib import suppress
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any

from traitlets.config import Config

from autograder.notebook.cells import Cell, Notebook, get_grade_id, is_solution
from autograder.notebook.regions import REGION_KINDS, find_region_lines, get_delimiters

MAX_UNPACKED_BYTES = 100 * 2**20
MAX_ARCHIVE_DEPTH = 3
# Shorter texts occur in unrelated files by chance.
MIN_PASSAGE_LENGTH, MIN_CELL_LENGTH, MIN_LINE_LENGTH = 60, 18, 6

_HISTORY_DIRECTORIES = {".git", ".hg", ".svn", ".jj", ".virtual_documents"}
_MODULES_BY_MAGIC: dict[bytes, Any] = {
    b"\x1f\x8b": gzip,
    b"BZh": bz2,
    b"\xfd7zXZ": lzma,
    b"\x28\xb5\x2f\xfd": zstd,
}
_ARCHIVE_ERRORS = (
    OSError,
    EOFError,
    RuntimeError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    zstd.ZstdError,
)


class SolutionLeakDetector:
    """Searches for the solutions, hidden tests and mark schemes of `notebooks` (by notebook id)."""

    def __init__(self, notebooks: Mapping[str, Notebook], config: Config) -> None:
        self._notebook_ids = tuple(notebook_id.casefold() for notebook_id in notebooks)
        self._delimiters = [
            (begin.encode(), end.encode())
            for begin, end in (get_delimiters(config, kind) for kind in REGION_KINDS)
        ]
        self._passages = [
            (get_grade_id(cell), lines)
            for notebook in notebooks.values()
            for cell in notebook["cells"]
            if (lines := _find_secret_lines(cell, config))
        ]

    def find_leak(self, path: str, content: bytes) -> str:
        """Return why students must not receive the file, or an empty string if they may."""
        name = PurePosixPath(path.casefold())
        if ".ipynb" in name.name:
            return "it is a copy of a notebook"
        if _HISTORY_DIRECTORIES.intersection(name.parts):
            return "it is part of an editor's or a repository's history"
        if name.suffix == ".pdf" and name.stem.startswith(self._notebook_ids):
            return "it may be a print of the source; if not, give it another name"
        for text in _unpack_recursively(content):
            for begin, end in self._delimiters:
                if begin in text and end in text:
                    return f"it holds {begin.decode()!r}"
            if grade_id := self.find_quoted_cell(text):
                return f"it holds the secret part of {grade_id}"
        return ""

    def find_quoted_cell(self, text: bytes) -> str:
        """Return the grade id of a cell whose secret lines all occur in `text`, if any."""
        normalized = _normalize(text)
        passages = self._passages
        return next((key for key, lines in passages if all(x in normalized for x in lines)), "")


def _find_secret_lines(cell: Cell, config: Config) -> list[bytes]:
    """Return lines that together identify the cell's secret part, if it is long enough."""
    hidden_lines = find_region_lines(cell["source"], config, *REGION_KINDS)
    lines = {
        number: normalized
        for number, line in enumerate(cell["source"].split("\n"), 1)
        if len(normalized := _normalize(line.encode(errors="replace"))) >= MIN_LINE_LENGTH
        and not normalized.startswith((b"#", b"==="))
    }
    is_all_secret = is_solution(cell) and not hidden_lines
    secret = [line for number, line in lines.items() if is_all_secret or number in hidden_lines]
    if sum(map(len, secret)) >= MIN_PASSAGE_LENGTH:
        return secret
    is_long_enough = secret and sum(map(len, lines.values())) >= MIN_CELL_LENGTH
    return list(lines.values()) if is_long_enough else []


def _normalize(text: bytes) -> bytes:
    """Remove what indentation, UTF-16 or JSON escaping would change."""
    return text.translate(None, b" \t\r\n\\\0")


def _unpack_recursively(content: bytes, depth: int = 0) -> Iterator[bytes]:
    yield content
    if depth == MAX_ARCHIVE_DEPTH:
        return
    for open_member in _list_members(content):
        # A damaged member must not hide the ones after it.
        with suppress(*_ARCHIVE_ERRORS):
            with open_member() as stream:
                member = stream.read(MAX_UNPACKED_BYTES)
            yield from _unpack_recursively(member, depth + 1)


def _list_members(content: bytes) -> Iterator[Callable[[], IO[bytes]]]:
    """Yield a function that opens each member of an archive or compressed file."""
    for magic, module in _MODULES_BY_MAGIC.items():
        if content.startswith(magic):
            yield partial(module.open, io.BytesIO(content))
    if content.startswith(b"PK"):
        with suppress(*_ARCHIVE_ERRORS), zipfile.ZipFile(io.BytesIO(content)) as archive:
            for entry in archive.infolist():
                if not entry.filename.endswith(".npy"):
                    yield partial(archive.open, entry)
