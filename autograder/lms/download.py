"""Reads a download, zipped or not, into a list of files.

Contents are copied to a staging directory under their digests, so no name in a download is used
as a path before it has been validated.
"""

import errno
import hashlib
import lzma
import os
import re
import stat
import time
import unicodedata
import zipfile
import zlib
from compression.zstd import ZstdError
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from autograder.errors import FileSystemError, InputError

MAX_DEPTH = 4
MAX_PATH_BYTES = 700

_IGNORED_NAMES = {
    *("__macosx", ".ds_store", "icon\r", "thumbs.db", "desktop.ini"),
    *(".ipynb_checkpoints", "__pycache__", ".git", ".venv"),
}
_ZIP_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    ZstdError,
    EOFError,
    RuntimeError,
    ValueError,
)


class _Quota(NamedTuple):
    byte_count: int
    file_count: int


DOWNLOAD_QUOTA = _Quota(10 * 2**30, 200_000)
STUDENT_QUOTA = _Quota(500 * 2**20, 5_000)


class _RejectedArchiveError(Exception):
    """The message is a predicate, to follow the archive's name."""


class _DataArchiveError(Exception):
    """A zip without a notebook is data, which a notebook may open by name. It is not extracted."""


@dataclass(frozen=True)
class DownloadedFile:
    path: PurePosixPath
    """Relative to the download. A nested zip appears as a directory."""
    staged_path: Path
    modified_at: float

    @property
    def digest(self) -> str:
        return self.staged_path.name


class Download:
    def __init__(self, staging_directory: Path) -> None:
        self.files: list[DownloadedFile] = []
        self.warnings: list[str] = []
        self._staging_directory = staging_directory
        self._usage, self._limit = _Quota(0, 0), DOWNLOAD_QUOTA

    def read(self, source: Path) -> None:
        try:
            if source.is_dir():
                self._read_directory(source)
            elif source.suffix.lower() == ".ipynb":
                self._read_file(source, PurePosixPath(_sanitize_name(source.name)))
            else:
                self._read_zip(source, PurePosixPath(), depth=1)
        except _RejectedArchiveError as error:
            raise InputError(f"{source} {error}. Nothing was imported.") from error
        except OSError as error:
            raise FileSystemError(
                f"Cannot read {error.filename or source}: {error.strerror}. Nothing was imported."
            ) from error

    def _read_directory(self, root: Path) -> None:
        def raise_error(error: OSError) -> None:
            raise error

        for directory, subdirectories, filenames in os.walk(root, onerror=raise_error):
            subdirectories[:] = sorted(name for name in subdirectories if not _is_ignored(name))
            for name in [*subdirectories, *sorted(n for n in filenames if not _is_ignored(n))]:
                source = Path(directory, name)
                path = PurePosixPath(*map(_sanitize_name, source.relative_to(root).parts))
                mode = source.lstat().st_mode
                if stat.S_ISREG(mode):
                    self._read_file(source, path)
                elif not stat.S_ISDIR(mode):
                    self.warnings.append(f"{path} is a link or a device, and was not followed.")

    def _read_file(self, source: Path, path: PurePosixPath) -> None:
        status = source.stat()
        self._reserve_quota(status.st_size, 1)
        with source.open("rb") as stream:
            self._add_file(
                DownloadedFile(path, self._stage_content(stream), status.st_mtime), depth=0
            )

    def _read_zip(self, source: Path, prefix: PurePosixPath, depth: int) -> None:
        try:
            with zipfile.ZipFile(source) as archive:
                self._extract_entries(archive, prefix, depth)
        except (*_ZIP_ERRORS, OSError) as error:
            if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
                raise
            raise _RejectedArchiveError("is not a zip, or is damaged or has a password") from error

    def _extract_entries(self, archive: zipfile.ZipFile, prefix: PurePosixPath, depth: int) -> None:
        entries = _list_valid_entries(archive, prefix)
        if prefix.parts and not any(_may_contain_notebook(path) for _, path in entries):
            raise _DataArchiveError
        if depth > MAX_DEPTH:
            raise _RejectedArchiveError(f"is nested more than {MAX_DEPTH} zips deep")
        self._reserve_quota(sum(entry.file_size for entry, _ in entries), len(entries))
        for entry, path in entries:
            if stat.S_ISLNK(entry.external_attr >> 16):
                self.warnings.append(f"{path} is a link, and was not followed.")
                continue
            with archive.open(entry) as stream:
                staged_path = self._stage_content(stream)
            modified_at = time.mktime((*entry.date_time, 0, 0, -1))
            self._add_file(DownloadedFile(path, staged_path, modified_at), depth)

    def _add_file(self, file: DownloadedFile, depth: int) -> None:
        if file.path.suffix.lower() == ".zip":
            previous_count, previous_limit = len(self.files), self._limit
            # The zips inside a student's zip share its quota.
            self._limit = _Quota(
                min(previous_limit.byte_count, self._usage.byte_count + STUDENT_QUOTA.byte_count),
                min(previous_limit.file_count, self._usage.file_count + STUDENT_QUOTA.file_count),
            )
            try:
                return self._read_zip(file.staged_path, file.path, depth + 1)
            except _DataArchiveError:
                pass
            except _RejectedArchiveError as error:
                # One student's invalid zip must not abort the import.
                del self.files[previous_count:]
                self.warnings.append(f"{file.path} {error}, and was not extracted.")
            finally:
                self._limit = previous_limit
        self.files.append(file)

    def _reserve_quota(self, byte_count: int, file_count: int) -> None:
        usage = _Quota(self._usage.byte_count + byte_count, self._usage.file_count + file_count)
        if usage.byte_count > self._limit.byte_count or usage.file_count > self._limit.file_count:
            quota = DOWNLOAD_QUOTA if self._limit == DOWNLOAD_QUOTA else STUDENT_QUOTA
            raise _RejectedArchiveError(
                f"unpacks to more than {quota.byte_count >> 20:,} MB or {quota.file_count:,} files"
            )
        self._usage = usage

    def _stage_content(self, stream: IO[bytes]) -> Path:
        digest, partial = hashlib.sha256(), self._staging_directory / "partial"
        with partial.open("wb") as copy:
            while block := stream.read(2**20):
                digest.update(block)
                copy.write(block)
        staged_path = self._staging_directory / digest.hexdigest()
        return staged_path if staged_path.exists() else partial.rename(staged_path)


Entries = list[tuple[zipfile.ZipInfo, PurePosixPath]]


def _list_valid_entries(archive: zipfile.ZipFile, prefix: PurePosixPath) -> Entries:
    entries = []
    for entry in archive.infolist():
        name = _decode_entry_name(entry).replace("\\", "/")
        parts = PurePosixPath(name).parts
        if ".." in parts or re.match("/|[A-Za-z]:/", name):
            raise _RejectedArchiveError(f"has a path that leaves its directory, {name!r}")
        if name.endswith("/") or not parts or any(map(_is_ignored, parts)):
            continue
        path = prefix.joinpath(*map(_sanitize_name, parts))
        if len(str(path).encode()) > MAX_PATH_BYTES:
            raise _RejectedArchiveError(f"has a path of more than {MAX_PATH_BYTES} bytes")
        entries.append((entry, path))
    return entries


def _may_contain_notebook(path: PurePosixPath) -> bool:
    return path.suffix.lower() in (".ipynb", ".zip")


def _decode_entry_name(entry: zipfile.ZipInfo) -> str:
    # macOS writes names in UTF-8 without setting the flag that says so.
    if not entry.flag_bits & 0x800:
        with suppress(UnicodeError):
            return entry.filename.encode("cp437").decode()
    return entry.filename


def _is_ignored(name: str) -> bool:
    return name.lower() in _IGNORED_NAMES or name.startswith("._")


def _sanitize_name(name: str) -> str:
    """Return a name that every file system accepts, and that is safe to print."""
    printable = re.sub(r'[\x00-\x1f\x7f-\x9f<>:"|?*\\\ud800-\udfff]', "_", name)
    encoded = unicodedata.normalize("NFC", printable).encode()
    if len(encoded) > 250:
        encoded = encoded[:150] + encoded[-100:]
    return encoded.decode(errors="ignore")
