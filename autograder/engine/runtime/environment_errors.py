"""Handles errors caused by differences between the student's machine and the grader."""

import dis
import errno
import os
import pkgutil
import socket
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import update_wrapper
from pathlib import Path, PureWindowsPath
from types import CodeType
from typing import Any

from IPython.core.error import UsageError

from autograder.engine.steps import EnvironmentCause
from autograder.review_reasons import ReviewCode

DENIED_ERRNOS = (errno.ENOSYS, errno.EXDEV, errno.ENETUNREACH)


class EnvironmentErrorTracker:
    """Runs in the student process, so its reports can request a review but never change a score."""

    def __init__(self, report: Callable[[EnvironmentCause], None]) -> None:
        self.report = report
        self.executed_source = ""
        """The source of the cells that have run."""
        self.unbound_names: dict[str, EnvironmentCause] = {}
        """The names that skipped statements would have bound, each with the cause."""

    def should_skip(self, statement: CodeType, error: BaseException, variables: set[str]) -> bool:
        """Return whether `statement` failed with an environment error, so the cell may continue.

        A failed import, or a use of it that accesses none of `variables`, is harmless in itself. It
        is reported only when a name that it should have bound is looked up.
        """
        if not (cause := self.find_cause(error)):
            return False
        operands: dict[str, list[Any]] = defaultdict(list)
        for instruction in dis.get_instructions(statement):
            operands[instruction.opname].append(instruction.argval)
        self.unbound_names |= dict.fromkeys(operands["STORE_NAME"], cause)
        imports_names = operands["IMPORT_NAME"] and ("*",) not in operands["LOAD_CONST"]
        is_missing_name = imports_names or isinstance(error, NameError)
        accessed_names = operands["STORE_NAME"] + operands["LOAD_NAME"]
        if not (is_missing_name and variables.isdisjoint(accessed_names)):
            self.report(cause)
        return True

    def find_cause(self, error: BaseException) -> EnvironmentCause | None:
        return next(filter(None, map(self._classify_error, _walk_exception_chain(error))), None)

    def _classify_error(self, error: BaseException) -> EnvironmentCause | None:
        match error:
            case NameError():
                return self.unbound_names.get(error.name or "")
            case ModuleNotFoundError(name=str(name)):
                return EnvironmentCause(ReviewCode.MODULE_NOT_INSTALLED, name)
            case ImportError():
                return EnvironmentCause(ReviewCode.IMPORT_FAILED, str(error).partition(" (")[0])
            case FileNotFoundError() | PermissionError():
                path = str(error.filename or str(error).removesuffix(" not found."))
                # A notebook that exists but is denied by the sandbox is not a dependency of the
                # submission.
                is_other_notebook = isinstance(error, PermissionError) and path.endswith(".ipynb")
                is_named_in_code = any(
                    len(p) > 1 and p in self.executed_source for p in PureWindowsPath(path).parts
                )
                if is_named_in_code and not is_other_notebook:
                    return EnvironmentCause(ReviewCode.FILE_NOT_FOUND, path)
            case OSError() if isinstance(error, socket.gaierror) or error.errno in DENIED_ERRNOS:
                return EnvironmentCause(ReviewCode.SANDBOX_DENIED)
            case EOFError() if _was_raised_in(error, "multiprocessing/managers.py"):
                return EnvironmentCause(ReviewCode.MULTIPROCESSING_MANAGER_DENIED)
            case UsageError() if "not found" in str(error):
                return EnvironmentCause(ReviewCode.MAGIC_NOT_FOUND, str(error).rstrip("."))
        return None


def _walk_exception_chain(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(10):
        if error is not None:
            yield error
            error = error.__cause__ or error.__context__


def _was_raised_in(error: BaseException, file: str) -> bool:
    frames = traceback.walk_tb(error.__traceback__)
    return any(frame.f_code.co_filename.endswith(file) for frame, _ in frames)


class PathResolvingOpen:
    """An `open` that resolves a path from the student's machine to a working directory file."""

    def __init__(
        self,
        original_open: Callable[..., Any],
        environment_errors: EnvironmentErrorTracker,
        work_directory: Path,
    ) -> None:
        update_wrapper(self, original_open)
        self.original_open, self.environment_errors, self.work_directory = (
            original_open,
            environment_errors,
            work_directory,
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """joblib sends a function's globals to its workers, and IPython puts `open` there."""
        return pkgutil.resolve_name, ("io:open",)

    def __call__(self, file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        try:
            return self.original_open(file, mode, *args, **kwargs)
        except (FileNotFoundError, PermissionError):
            if not set(mode) <= set("rbt") or not (
                resolved := self._resolve_path(os.fsdecode(file))
            ):
                raise
        return self.original_open(resolved, mode, *args, **kwargs)

    def _resolve_path(self, requested_path: str) -> Path | None:
        path = PureWindowsPath(requested_path.removeprefix(f"{self.work_directory}{os.sep}"))
        # Only resolve paths that appear in student code: a test may pass a nonexistent path on
        # purpose.
        if not all(part in self.environment_errors.executed_source for part in path.parts[-2:]):
            return None
        expected_parts = [part.casefold() for part in path.parts]
        candidates = {
            file: [part.casefold() for part in file.relative_to(self.work_directory).parts]
            for file in self.work_directory.rglob("*")
            if file.name.casefold() == path.name.casefold()
        }
        if path.anchor and len(candidates) == 1:
            return candidates.popitem()[0]
        matches = [
            f
            for f, parts in candidates.items()
            if parts == (expected_parts[-len(parts) :] if path.anchor else expected_parts)
        ]
        return matches[0] if len(matches) == 1 else None
