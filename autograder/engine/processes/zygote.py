"""A Python process with libraries preloaded, which forks student processes and judges.

It never reads a course file, so no fork inherits a test or another student's work.
"""

import gc
import os
import signal
import socket
import sys
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TYPE_CHECKING, Any

from autograder.engine.processes.child_process import initialize_child_process
from autograder.engine.processes.fork_server import ForkServer
from autograder.engine.processes.scratch import remove_directory
from autograder.engine.processes.template import SetupMonitor
from autograder.engine.rpc import codec_registry, transport
from autograder.engine.runtime import judge, student
from autograder.engine.runtime.shell import Shell
from autograder.engine.workspace import Workspace

if TYPE_CHECKING:
    from autograder.engine.sandbox.confinement import Sandbox


class Zygote(ForkServer):
    def __init__(self, control_socket: socket.socket, root: Path) -> None:
        super().__init__(control_socket)
        self.root = root
        self.shell = Shell.create(str(root))
        self.sandbox: Sandbox | None = None

    def prepare(
        self, modules: list[str], secret_paths: list[str], abi: int, use_unix_users: bool
    ) -> None:
        for module in modules:
            with suppress(Exception):
                import_module(module)
        for library in {"numpy", "pandas"} & sys.modules.keys():
            codec_registry.load_codec_module(library)
        self.shell.warm_up()
        if (abi or use_unix_users) and not self.sandbox:
            from autograder.engine.sandbox.confinement import Sandbox

            self.sandbox = Sandbox(self.root / "packages", secret_paths, abi, use_unix_users)
        gc.freeze()
        gc.enable()

    def fork_student(
        self, fields: list[Any], to_judge: int, signal_pipe: int, template_socket: int = -1
    ) -> int:
        """Fork a student process. With a `template_socket`, it forks a template that uses it."""
        workspace = Workspace.unpack(*fields)

        def enter_sandbox(signal_pipe: int) -> None:
            if self.sandbox:
                self.sandbox.enter_as_student(workspace)
                if not self.sandbox.can_scope_signals:
                    student.relay_signals_through(signal_pipe)

        def student_main(to_judge: int, signal_pipe: int) -> None:
            enter_sandbox(signal_pipe)
            student.serve(self.shell, Connection(to_judge))

        def target() -> None:
            initialize_child_process(workspace, is_judge=False)
            self.shell.install_hooks()
            if template_socket < 0:
                return student_main(to_judge, signal_pipe)
            if self.sandbox:
                self.sandbox.enter_for_setup(workspace)
            setup = SetupMonitor(self.shell, workspace, template_socket, [to_judge, signal_pipe])

            def end_setup() -> None:
                try:
                    setup.fork_template(student_main)
                    enter_sandbox(signal_pipe)
                except BaseException:
                    os._exit(0)

            student.serve(self.shell, Connection(to_judge), end_setup)

        return self.fork(target)

    def fork_judge(self, fields: list[Any], to_runner: int, to_student: int) -> int:
        workspace = Workspace.unpack(*fields)

        def target() -> None:
            runner = Connection(to_runner)
            initialize_child_process(workspace, is_judge=True)
            try:
                if self.sandbox:
                    self.sandbox.enter_as_judge(workspace)
            except OSError as error:
                transport.receive(runner)
                transport.send(runner, "sandbox_error", f"{str(error).rstrip('.')}.")
                raise
            judge.serve(runner, Connection(to_student), workspace)

        return self.fork(target)


def main() -> None:
    gc.disable()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    root = Path(sys.argv[2])
    try:
        Zygote(socket.socket(fileno=int(sys.argv[1])), root).serve()
    finally:
        remove_directory(root)
    os._exit(0)


if __name__ == "__main__":
    main()
