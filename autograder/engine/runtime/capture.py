"""Captures the output of student code, up to the size limits."""

import io
import json
import os
import sys
import tempfile
import warnings
from typing import Any

from autograder.engine.limits import MAX_CELL_TEXT_LENGTH, MAX_NOTEBOOK_OUTPUT_LENGTH

TEXT_KINDS = ("stdout", "stderr", "warning")
INTERNAL_KINDS = ("event", "environment")


class OutputCapture:
    def __init__(self) -> None:
        self.outputs: list[tuple[str, list[str]]] = []
        self.remaining_cell_length = MAX_CELL_TEXT_LENGTH
        self.remaining_total_length = MAX_NOTEBOOK_OUTPUT_LENGTH
        self._descriptor_file: io.FileIO | None = None
        self.owner_pid = os.getpid()

    def install_hooks(self) -> None:
        """Redirect Python's streams and warnings, and the output of C code and subprocesses."""
        self.redirect_descriptors()
        sys.stdout, sys.stderr = (
            CapturedStream(self, "stdout", 1),
            CapturedStream(self, "stderr", 2),
        )
        warnings.showwarning = lambda message, category, filename, lineno, *_: self.add_output(
            "warning", warnings.formatwarning(message, category, filename, lineno)
        )

    def redirect_descriptors(self) -> None:
        self.owner_pid = os.getpid()
        self._descriptor_file = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115
        for descriptor in (1, 2):
            os.dup2(self._descriptor_file.fileno(), descriptor)

    def add_output(self, kind: str, text: str) -> None:
        if kind in TEXT_KINDS:
            if self.remaining_cell_length < 0:
                return
            is_truncated = len(text) > self.remaining_cell_length
            text = (
                text[: self.remaining_cell_length]
                + "\n[The rest of this output was cut.]\n" * is_truncated
            )
            self.remaining_cell_length -= len(text)
        if kind not in ("error", *INTERNAL_KINDS) and len(text) > self.remaining_total_length:
            return
        self.remaining_total_length -= len(text)
        if kind in TEXT_KINDS and self.outputs and self.outputs[-1][0] == kind:
            self.outputs[-1][1].append(text)
        else:
            self.outputs.append((kind, [text]))

    def add_error(self, error: BaseException, traceback: list[str]) -> None:
        details = {
            "ename": type(error).__name__,
            "evalue": str(error)[:2000],
            "traceback": [line[:2000].rstrip("\n") for line in traceback],
        }
        if isinstance(error, MemoryError):
            self.add_output("event", "memory")
        self.add_output("error", json.dumps(details))

    def clear(self) -> None:
        self.outputs = [output for output in self.outputs if output[0] in INTERNAL_KINDS]
        self.remaining_cell_length = MAX_CELL_TEXT_LENGTH

    def drain(self) -> list[tuple[str, str]]:
        if self._descriptor_file and os.fstat(self._descriptor_file.fileno()).st_size:
            self._descriptor_file.seek(0)
            self.add_output(
                "stdout",
                self._descriptor_file.read(MAX_CELL_TEXT_LENGTH + 1).decode(errors="replace"),
            )
            self._descriptor_file.truncate(0)
        outputs, self.outputs = self.outputs, []
        return [(kind, "".join(parts)) for kind, parts in outputs]


class CapturedStream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, capture: OutputCapture, kind: str, descriptor: int) -> None:
        self.capture, self.kind, self.descriptor = capture, kind, descriptor

    def write(self, text: Any) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        if os.getpid() == self.capture.owner_pid:
            self.capture.add_output(self.kind, text)
        else:
            os.write(self.descriptor, text.encode(errors="replace"))
        return len(text)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self.descriptor
