"""A template: a fork of the student process after the setup cells, forked per submission."""

import fcntl
import gc
import os
import shutil
import signal
import socket
import stat
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from autograder.engine.limits import MB
from autograder.engine.processes.fingerprint import RandomStateTracker, compute_fingerprint
from autograder.engine.processes.fork_server import ForkServer
from autograder.engine.runtime.shell import Shell
from autograder.engine.workspace import NBGRADER_FILES, Workspace

BASE_MEMORY_BYTES = 16 * MB
StudentMain = Callable[[int, int], None]
"""Enters the sandbox and serves the judge, given the judge's socket and the signal pipe."""


class SetupMonitor:
    """Tracks the state that the setup cells create, and forks a template if it is fork-safe."""

    def __init__(
        self,
        shell: Shell,
        workspace: Workspace,
        template_socket: int,
        attempt_descriptors: list[int],
    ) -> None:
        self.shell, self.workspace, self.template_socket = shell, workspace, template_socket
        self.attempt_descriptors = attempt_descriptors
        """The descriptors that belong to this attempt, which the template must not keep open."""
        self.descriptors, self.mappings = _list_open_descriptors(), self._list_shared_mappings()
        self.random_state = RandomStateTracker()
        self.directory = workspace.work_directory
        self.initial_bytes = _measure_anonymous_bytes()

    def fork_template(self, student_main: StudentMain) -> None:
        opened = _list_open_descriptors() - self.descriptors
        if _has_concurrent_state(opened):
            # Its threads and children would keep the setup's wider sandbox, where student code
            # could use them. The runner restarts without a template.
            os._exit(0)
        with suppress(OSError):
            if self._is_fork_safe(opened):
                self._start_template_server(opened, student_main)
        os.close(self.template_socket)

    def _is_fork_safe(self, opened: set[int]) -> bool:
        """Forks would share a writable file or mapping, and would not inherit a timer."""
        return (
            all(map(self._is_library_file, opened))
            and self._list_shared_mappings() <= self.mappings
            and not signal.getitimer(signal.ITIMER_REAL)[0]
        )

    def _is_library_file(self, descriptor: int) -> bool:
        is_writable = fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE != os.O_RDONLY
        path = os.readlink(f"/proc/self/fd/{descriptor}")
        return not (is_writable or path.startswith(self.workspace.scratch_directory))

    def _list_shared_mappings(self) -> set[str]:
        lines = Path("/proc/self/maps").read_text(errors="replace").splitlines()
        return {
            line for line in lines if " rw-s " in line or self.workspace.scratch_directory in line
        }

    def _start_template_server(self, opened: set[int], student_main: StudentMain) -> None:
        def list_ignored(directory: str, _: list[str]) -> tuple[str, ...]:
            return NBGRADER_FILES if directory == self.workspace.work_directory else ()

        shutil.copytree(
            self.workspace.scratch_directory, self.workspace.snapshot_directory, True, list_ignored
        )
        self.directory = os.getcwd()
        self.random_state.record_used_states()
        if pid := os.fork():
            os.waitpid(pid, 0)
            return
        try:
            # Leave the student's process group, so that the template outlives this attempt.
            os.setpgid(0, 0)
            opened &= _list_open_descriptors()  # A library may close its files in a fork.
            _reopen_files(opened)
            if not os.fork():
                null_descriptor = os.open(os.devnull, os.O_RDWR)
                for descriptor in self.attempt_descriptors:
                    os.dup2(null_descriptor, descriptor)
                gc.freeze()
                TemplateServer(self, opened, student_main).serve()
        finally:
            os._exit(0)


class TemplateServer(ForkServer):
    def __init__(self, setup: SetupMonitor, opened: set[int], student_main: StudentMain) -> None:
        super().__init__(socket.socket(fileno=setup.template_socket))
        self.setup, self.opened, self.student_main = setup, opened, student_main

    def get_private_bytes(self) -> int:
        """Estimate the memory that this process does not share with the zygote."""
        return BASE_MEMORY_BYTES + max(0, _measure_anonymous_bytes() - self.setup.initial_bytes)

    def compute_fingerprint(self) -> str | None:
        return compute_fingerprint(self.setup.shell, self.setup.workspace, self.setup.random_state)

    def fork_student(self, _: list[object], to_judge: int, signal_pipe: int) -> int:
        def target() -> None:
            os.setpgid(0, 0)
            os.chdir(self.setup.directory)
            _reopen_files(self.opened)
            self.setup.random_state.restore_after_fork()
            self.setup.shell.capture.redirect_descriptors()
            self.student_main(to_judge, signal_pipe)

        return self.fork(target)


def _measure_anonymous_bytes() -> int:
    _, resident, file_backed, *_ = map(int, Path("/proc/self/statm").read_text().split())
    return (resident - file_backed) * os.sysconf("SC_PAGESIZE")


def _list_open_descriptors() -> set[int]:
    listed = os.listdir("/proc/self/fd")
    return {int(name) for name in listed if os.path.lexists(f"/proc/self/fd/{name}")}


def _has_concurrent_state(opened: set[int]) -> bool:
    with suppress(ChildProcessError):
        os.waitpid(-1, os.WNOHANG)
        return True
    has_threads = len(os.listdir("/proc/self/task")) > 1
    return has_threads or not all(
        stat.S_ISREG(os.fstat(descriptor).st_mode) for descriptor in opened
    )


def _reopen_files(descriptors: set[int]) -> None:
    """Give this process its own offset in each open file, such as a font of matplotlib's."""
    for descriptor in descriptors:
        reopened = os.open(f"/proc/self/fd/{descriptor}", os.O_RDONLY)
        os.lseek(reopened, os.lseek(descriptor, 0, os.SEEK_CUR), os.SEEK_SET)
        os.dup2(reopened, descriptor, inheritable=False)
        os.close(reopened)
