"""Reads directories into memory, and writes single files atomically."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from autograder.errors import FileSystemError, SizeLimitError, get_os_error_advice

MAX_DIRECTORY_DEPTH = 30

Files = dict[str, bytes]
"""File contents by relative POSIX path."""


class DirectoryLimits(NamedTuple):
    max_bytes: int
    max_file_count: int


SUBMISSION_LIMITS = DirectoryLimits(max_bytes=500 * 2**20, max_file_count=2_000)


def read_directory(
    directory: Path, ignore_patterns: Iterable[str], limits: DirectoryLimits | None = None
) -> Files:
    """Return every file under `directory` whose name matches none of `ignore_patterns`.

    Pass `limits` for a student's directory. Its symbolic links are then not followed, since one
    could point at the solutions.
    """
    files: Files = {}
    total_bytes, follow_symlinks = 0, limits is None
    pending = [(str(directory), "")]
    while pending:
        path, prefix = pending.pop()
        with os.scandir(path) as entries:
            for entry in entries:
                if any(fnmatch(entry.name, pattern) for pattern in ignore_patterns):
                    continue
                if entry.is_dir(follow_symlinks=follow_symlinks):
                    pending.append((entry.path, f"{prefix}{entry.name}/"))
                elif entry.is_file(follow_symlinks=follow_symlinks):
                    total_bytes += entry.stat().st_size
                    _check_limits(limits, total_bytes, len(files) + 1)
                    with open(entry.path, "rb") as file:
                        files[prefix + entry.name] = file.read()
        if prefix.count("/") > MAX_DIRECTORY_DEPTH:
            raise SizeLimitError(f"its directories are nested more than {MAX_DIRECTORY_DEPTH} deep")
    return files


def _check_limits(limits: DirectoryLimits | None, total_bytes: int, file_count: int) -> None:
    if limits and (total_bytes > limits.max_bytes or file_count > limits.max_file_count):
        raise SizeLimitError(
            f"it has more than {limits.max_file_count} files or {limits.max_bytes >> 20} MB"
        )


def exclude_conflicting_files(files: Mapping[str, bytes], reserved: Mapping[str, bytes]) -> Files:
    """Return the `files` that can be written to the same directory as the `reserved` files."""
    directories = {str(parent) for path in reserved for parent in Path(path).parents}
    return {
        path: content
        for path, content in files.items()
        if path not in reserved
        and path not in directories
        and not ("/" in path and any(str(parent) in reserved for parent in Path(path).parents))
    }


def read_optional_file(path: Path) -> bytes:
    """Return the content of `path`, or no bytes if it is not a file."""
    return path.read_bytes() if path.is_file() else b""


def has_content(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content


def write_file_atomically(path: Path, content: bytes) -> None:
    """Replace `path` in one rename. A file that already has `content` keeps its timestamp."""
    # The name is fixed so that a repeated command reuses the file that a killed one left.
    temporary_path = path.with_name(f".{path.name[:50]}.partial")
    try:
        if not has_content(path, content):
            path.parent.mkdir(parents=True, exist_ok=True)
            temporary_path.write_bytes(content)
            temporary_path.replace(path)
    except OSError as error:
        with suppress(OSError):
            temporary_path.unlink()
        advice = get_os_error_advice(error)
        raise FileSystemError(f"Cannot write {path}: {error.strerror}. {advice}") from error


def set_permissions(directory: Path, file_mode: int, is_group_shared: bool) -> None:
    """Apply nbgrader's `permissions` and `groupshared` settings to a directory tree."""
    for parent, _, filenames in os.walk(directory):
        for filename in filenames:
            os.chmod(os.path.join(parent, filename), file_mode)
        if is_group_shared:
            os.chmod(parent, 0o2775)
