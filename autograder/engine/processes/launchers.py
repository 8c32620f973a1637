"""Launchers start a student process and a judge: by forking on Linux, or else by spawning."""

import ctypes
import itertools
import multiprocessing
import os
import socket
import subprocess
import sys
import tempfile
import threading
from abc import ABC, abstractmethod
from contextlib import nullcontext
from importlib.util import find_spec
from multiprocessing.connection import Connection
from pathlib import Path

from autograder.engine.processes import process_group
from autograder.engine.processes.child_process import (
    ProcessPair,
    build_clean_environment,
    initialize_child_process,
)
from autograder.engine.processes.fork_server import ForkClient
from autograder.engine.processes.scratch import remove_directory
from autograder.engine.sandbox import landlock, users
from autograder.engine.workspace import Workspace
from autograder.errors import SandboxError

NO_LANDLOCK_MESSAGE = (
    "This system cannot confine student code: that needs Linux 5.13 or later, with Landlock "
    "enabled. A container has its host's kernel, so grade on a newer machine, in a virtual machine "
    "or in WSL2."
)
NO_SECCOMP_MESSAGE = "Confining student code needs libseccomp: install it (on Debian, libseccomp2)."


class Launcher(ABC):
    supports_templates = False

    def __init__(self) -> None:
        self.root = Path(tempfile.mkdtemp(prefix="autograder-")).resolve()
        self.directory_counter = itertools.count()

    def allocate_directory(self) -> str:
        """Return an unused path. All have equal length, so that fingerprints are comparable."""
        return str(self.root / f"dir-{next(self.directory_counter):07}")

    @abstractmethod
    def prepare(self, modules: list[str], secret_paths: list[str]) -> None: ...

    @abstractmethod
    def start(
        self,
        workspace: Workspace,
        parent: ForkClient | None = None,
        template_socket: socket.socket | None = None,
    ) -> ProcessPair:
        """Start both processes.

        The student process is forked from the template `parent` if given. With `template_socket`,
        it forks a template that listens on that socket after the setup cells.
        """

    def terminate(self, pair: ProcessPair) -> None:
        process_group.kill_all(pair.student_pid, pair.judge_pid)
        pair.connection.close()

    @abstractmethod
    def close(self) -> None: ...


def is_sandbox_available() -> bool:
    return bool(landlock.get_abi_version()) and _has_seccomp()


def _has_seccomp() -> bool:
    try:
        ctypes.CDLL("libseccomp.so.2")
    except OSError:
        return False
    return find_spec("pyseccomp") is not None


def create_launcher(confined: bool) -> Launcher:
    if confined and not is_sandbox_available():
        cause = NO_SECCOMP_MESSAGE if landlock.get_abi_version() else NO_LANDLOCK_MESSAGE
        raise SandboxError(
            f"{cause} Or pass --no-sandbox to let submissions run with your own access to files "
            "and the network."
        )
    return (
        ForkLauncher(landlock.get_abi_version() if confined else 0)
        if sys.platform == "linux"
        else SpawnLauncher()
    )


def create_container_launcher() -> Launcher:
    """Create a launcher for a single-use container: with Landlock, or else with Unix users."""
    if landlock.get_abi_version() or sys.platform != "linux" or os.geteuid():
        return create_launcher(confined=True)
    if not _has_seccomp():
        raise SandboxError(NO_SECCOMP_MESSAGE)
    return ForkLauncher(0, use_unix_users=True)


class ForkLauncher(Launcher):
    def __init__(self, abi: int, use_unix_users: bool = False) -> None:
        """`abi` is the Landlock ABI version to enforce, or 0 for none."""
        super().__init__()
        self.abi, self.use_unix_users = abi, use_unix_users
        self.supports_templates = not use_unix_users
        self.zygote, server_socket = ForkClient.connect()
        module = "autograder.engine.processes.zygote"
        with server_socket:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", module, str(server_socket.fileno()), self.root],
                env={**build_clean_environment(), "HOME": str(Path.home())},
                cwd=self.root,
                pass_fds=[server_socket.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                start_new_session=True,
            )

    def prepare(self, modules: list[str], secret_paths: list[str]) -> None:
        self.zygote.notify("prepare", modules, secret_paths, self.abi, self.use_unix_users)

    def start(
        self,
        workspace: Workspace,
        parent: ForkClient | None = None,
        template_socket: socket.socket | None = None,
    ) -> ProcessPair:
        if self.use_unix_users:
            self.root.chmod(0o711)
            users.grant_access(os.path.dirname(workspace.scratch_directory), writable=True)
            users.grant_access(workspace.support_directory, writable=False)
        parent = parent or self.zygote
        runner_end, to_runner = socket.socketpair()
        to_judge, to_student = socket.socketpair()
        signal_reader, signal_writer = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        with (
            to_runner,
            to_judge,
            to_student,
            open(signal_writer, "wb"),
            template_socket or nullcontext(),
        ):
            endpoints = [
                to_judge.fileno(),
                signal_writer,
                *([template_socket.fileno()] if template_socket else []),
            ]
            student_pid = parent.call("fork_student", workspace, descriptors=endpoints)
            endpoints = [to_runner.fileno(), to_student.fileno()]
            judge_pid = self.zygote.call("fork_judge", workspace, descriptors=endpoints)
        return ProcessPair(
            student_pid, judge_pid, Connection(runner_end.detach()), signal_reader, parent
        )

    def terminate(self, pair: ProcessPair) -> None:
        super().terminate(pair)
        if pair.signal_pipe is not None:
            os.close(pair.signal_pipe)
        (pair.parent or self.zygote).notify("terminate", [pair.student_pid])
        self.zygote.notify("terminate", [pair.judge_pid])

    def close(self) -> None:
        self.zygote.close()
        self.process.wait()
        if self.root.exists():
            remove_directory(self.root)


class SpawnLauncher(Launcher):
    """Spawns each process without a sandbox. It needs neither fork nor Landlock."""

    def __init__(self) -> None:
        super().__init__()
        self.context = multiprocessing.get_context("spawn")

    def prepare(self, modules: list[str], secret_paths: list[str]) -> None:
        pass

    def start(
        self,
        workspace: Workspace,
        parent: ForkClient | None = None,
        template_socket: socket.socket | None = None,
    ) -> ProcessPair:
        runner_end, to_runner = self.context.Pipe()
        to_judge, to_student = self.context.Pipe()
        pids = []
        for endpoints in ([to_judge], [to_runner, to_student]):
            process = self.context.Process(
                target=_run_spawned_process, args=(workspace, build_clean_environment(), *endpoints)
            )
            process.start()
            pids.append(process.pid or 0)
            for endpoint in endpoints:
                endpoint.close()
        return ProcessPair(pids[0], pids[1], runner_end)

    def close(self) -> None:
        for child in multiprocessing.active_children():
            process_group.kill_all(child.pid or 0)
            child.join()
        remove_directory(self.root)


def _run_spawned_process(
    workspace: Workspace, environment: dict[str, str], *endpoints: Connection
) -> None:
    os.environ.clear()
    os.environ.update(environment)
    initialize_child_process(workspace, is_judge=len(endpoints) == 2)
    multiprocessing.set_start_method(None, force=True)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if len(endpoints) == 2:
        from autograder.engine.runtime import judge

        judge.serve(endpoints[0], endpoints[1], workspace)
    else:
        from autograder.engine.runtime import student
        from autograder.engine.runtime.shell import Shell

        shell = Shell.create(workspace.temp_directory)
        shell.install_hooks()
        student.serve(shell, endpoints[0])


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        process_group.kill_all(os.getpid())
