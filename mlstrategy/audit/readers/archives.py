"""Decompresses gzip, bzip2, xz, Zstandard and zip files, up to a size limit."""

import bz2
import gzip
import lzma
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from mlstrategy.audit.errors import AuditError, format_list

try:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
        from backports.zstd import zipfile
except ImportError:  # Colab lacks the backport, which only Zstandard data needs
    zstd = None  # type: ignore[assignment]

ZIP_MAGIC = b"PK\3\4"
MAX_DECOMPRESSED_BYTES = 4 * 2**30
_CHUNK_BYTES = 2**20
_OPENERS: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda path: _open_zstd(path),
}
# Members that identify a workbook or an Inspect log, which have their own readers.
_CONTAINER_MEMBERS = {"[Content_Types].xml", "mimetype", "header.json", "_journal/start.json"}


@contextmanager
def open_zip(path: Path) -> Iterator[zipfile.ZipFile]:
    with _translate_errors(), zipfile.ZipFile(path) as archive:
        _check_size(sum(member.file_size for member in archive.infolist()))
        yield archive


def list_members(path: Path) -> list[str]:
    """List the files in a zip, without the hidden ones that macOS adds."""
    with open_zip(path) as archive:
        return [
            member.filename
            for member in archive.infolist()
            if not member.is_dir() and not PurePosixPath(member.filename).name.startswith(".")
        ]


def decompress_file(path: Path, output_directory: Path) -> Path:
    """Return a decompressed copy in `output_directory`, or `path` if it is not compressed."""
    with path.open("rb") as file:
        prefix = file.read(8)
    output_path = output_directory / "decompressed"
    for magic, open_stream in _OPENERS.items():
        if prefix.startswith(magic):
            with _translate_errors(), open_stream(path) as stream:
                return _copy_stream(stream, output_path)
    if not prefix.startswith(ZIP_MAGIC) or _CONTAINER_MEMBERS & set(members := list_members(path)):
        return path
    if len(members) != 1:
        raise AuditError(
            f"The zip has {len(members)} files ({format_list(members, 5)}). Extract one to audit."
        )
    with open_zip(path) as archive, archive.open(members[0]) as stream:
        return _copy_stream(stream, output_path)


def _open_zstd(path: Path) -> Any:
    if not zstd:
        raise NotImplementedError("The compression method is not supported")
    return zstd.open(path)


def _copy_stream(stream: Any, output_path: Path) -> Path:
    with output_path.open("wb") as output:
        while chunk := stream.read(_CHUNK_BYTES):
            _check_size(output.tell() + len(chunk))
            output.write(chunk)
    return output_path


def _check_size(byte_count: int) -> None:
    if byte_count > MAX_DECOMPRESSED_BYTES:
        raise AuditError(
            f"The file decompresses to over {MAX_DECOMPRESSED_BYTES / 2**30:.3g} GB. "
            "Decompress it yourself, or save the columns that the audit needs as Parquet."
        )


@contextmanager
def _translate_errors() -> Iterator[None]:
    codec_errors = (
        zlib.error,
        lzma.LZMAError,
        zstd.ZstdError if zstd else EOFError,
        zipfile.BadZipFile,
    )
    try:
        yield
    except (*codec_errors, EOFError, OSError, RuntimeError) as error:  # RuntimeError: encrypted
        needs_zstd = isinstance(error, NotImplementedError) and not zstd
        advice = " For Zstandard, run `pip install backports.zstd`." * needs_zstd
        raise AuditError(f"The file cannot be decompressed: {error}.{advice}") from None
