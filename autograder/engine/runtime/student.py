"""The student process: runs the student's cells and serves the judge's requests."""

import os
import random
import sys
import traceback
import types
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any

from autograder.engine.limits import MAX_CELL_TEXT_LENGTH
from autograder.engine.rpc.peer import Peer
from autograder.engine.runtime.infinite_loops import install_infinite_loop_detector
from autograder.engine.runtime.shell import Shell

LARGE_ARRAY_BYTES = 2**16


class StudentPeer(Peer):
    def __init__(self, shell: Shell, connection: Connection, end_setup: Callable[[], None]) -> None:
        super().__init__(connection, restricted=False)
        self.shell = shell
        self.pid = os.getpid()
        self.sent_arrays: dict[str, Any] = {}
        shell.on_statement = self.report_statement
        self.handlers.update(
            ready=lambda: True,
            run=self.run_cell,
            end_setup=end_setup,
            get=self.get_variable,
            update=self.update_namespace,
            seterr=self.set_float_errors,
            delete=shell.user_ns.__delitem__,
            names=lambda: list(shell.user_ns),
            module=import_module,
        )

    def run_cell(self, source: str, stop_before: int | None) -> None:
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            with suppress(Exception):  # One of the figures may be the judge's.
                pyplot.close("all")
        self.shell.capture.remaining_cell_length = MAX_CELL_TEXT_LENGTH
        self.shell.run_notebook_cell(source, stop_before)

    def get_variable(self, name: str, has_copy: bool) -> tuple[str, Any]:
        if name not in self.shell.user_ns:
            if cause := self.shell.environment_errors.unbound_names.get(name):
                self.shell.environment_errors.report(cause)
            return "missing", None
        value = self.shell.user_ns[name]
        if sys.version_info >= (3, 15) and isinstance(value, types.LazyImportType):
            value = self.shell.user_ns[name] = value.resolve()
        is_large = type(value).__name__ == "ndarray" and value.nbytes > LARGE_ARRAY_BYTES
        if is_large and has_copy and self.sent_arrays.get(name) is value:
            return "same", None
        self.sent_arrays[name] = value if is_large else None
        return "value", value

    def update_namespace(
        self, variables: dict[str, Any], definitions: list[str], seeds: dict[str, Any]
    ) -> None:
        for statement in definitions:
            with suppress(Exception):
                exec(statement, self.shell.user_ns)
        self.shell.user_ns.update(variables)
        if "random" in seeds:
            random.setstate(seeds["random"])
        if "numpy.random" in seeds:
            import_module("numpy.random").set_state(seeds["numpy.random"])

    def set_float_errors(self, handling: dict[str, str]) -> None:
        import_module("numpy").seterr(**handling)

    def report_statement(self, index: int) -> None:
        self._exit_if_forked()
        if index:
            self.notify("statement", str(index))

    def before_response(self, error: BaseException | None) -> None:
        self._exit_if_forked()
        for kind, text in self.shell.capture.drain():
            self.notify(kind, text)
        if error is not None:
            frames = traceback.extract_tb(error.__traceback__)
            student_frames = [
                frame for frame in frames if frame.filename.startswith("<ipython-input")
            ]
            self.notify("line", (student_frames[-1].line or "") if student_frames else "")
            if cause := self.shell.environment_errors.find_cause(error):
                self.notify("environment", cause.encode())
            if isinstance(error, MemoryError):
                self.notify("event", "memory")

    def _exit_if_forked(self) -> None:
        if os.getpid() != self.pid:
            os._exit(0)


def relay_signals_through(pipe: int) -> None:
    """Route `os.kill` through the watchdog, for kernels whose Landlock cannot scope signals."""
    original_kill = os.kill

    def kill(pid: int, signal_number: int) -> None:
        if pid == os.getpid():
            with suppress(OSError):
                return original_kill(pid, signal_number)
        if os.getpgid(pid) != os.getpgrp():
            raise PermissionError(1, os.strerror(1))
        os.write(pipe, b"%d %d\n" % (pid, signal_number))

    os.kill = kill


def serve(
    shell: Shell, connection: Connection, end_setup: Callable[[], None] = lambda: None
) -> None:
    student = StudentPeer(shell, connection, end_setup)
    install_infinite_loop_detector(lambda: student.notify("infinite_loop", ""))
    with suppress(EOFError):
        student.serve()
