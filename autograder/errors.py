"""The exception tree. The command line prints any `AutograderError` without a traceback."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

_DISK_FULL_ADVICE = "Free some disk space, and run the command again."
_PERMISSION_ADVICE = "Run the command where you may write, or on a copy of the course."
_ADVICE_BY_ERRNO = {
    errno.ENOSPC: _DISK_FULL_ADVICE,
    errno.EDQUOT: _DISK_FULL_ADVICE,
    errno.EFBIG: _DISK_FULL_ADVICE,
    errno.EROFS: _PERMISSION_ADVICE,
    errno.EACCES: _PERMISSION_ADVICE,
    errno.EPERM: _PERMISSION_ADVICE,
    errno.ENAMETOOLONG: "Choose a shorter name.",
}


class AutograderError(Exception):
    """Base class of the errors that a user can fix. The message is one line, and says how."""


class ConfigurationError(AutograderError):
    """A setting or a command-line option is invalid."""


class InputError(AutograderError):
    """A file that the user supplied is missing or invalid."""


class NotebookError(InputError):
    """A notebook cannot be parsed, or its cells or metadata are invalid."""


class SizeLimitError(InputError):
    """An input exceeds a limit on its size or its number of files."""


class FileSystemError(AutograderError):
    """The operating system refused a file operation."""


class NotFoundError(AutograderError):
    """The course has no such assignment, student, question or directory."""


class PreconditionError(AutograderError):
    """Another command must be run first."""


class ReleaseError(AutograderError):
    """An assignment is not fit to be released."""


class DecisionRequiredError(ReleaseError):
    """A question's wording and its test have both changed. `labels` names each such change."""

    def __init__(self, message: str, labels: list[str]) -> None:
        super().__init__(message)
        self.labels = labels


class StorageError(AutograderError):
    """The gradebook or a version snapshot cannot be read or written."""


class MigrationError(StorageError):
    """The stored state cannot be converted to the current schema. Nothing was changed."""


class EngineError(AutograderError):
    """The processes that run submissions cannot be started, or were stopped."""


class SandboxError(EngineError):
    """The sandbox is unavailable or cannot be set up."""


def get_os_error_advice(error: OSError) -> str:
    return _ADVICE_BY_ERRNO.get(error.errno or 0, "Put that right, and run the command again.")


def is_out_of_space(error: BaseException | None) -> bool:
    return isinstance(error, OSError) and get_os_error_advice(error) == _DISK_FULL_ADVICE


@contextmanager
def translate_os_errors() -> Iterator[None]:
    """Re-raise an `OSError` as a `FileSystemError` that names the path and the fix."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        path_suffix = f": {error.filename}" if error.filename else ""
        raise FileSystemError(
            f"{error.strerror or error}{path_suffix}. {get_os_error_advice(error)}"
        ) from error
