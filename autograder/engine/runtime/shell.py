"""An IPython shell that runs notebook cells without a kernel."""

import ast
import base64
import builtins
import getpass
import io
import json
import re
import subprocess
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from types import CodeType
from typing import Any, NoReturn, Self

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from autograder.engine.runtime.capture import OutputCapture
from autograder.engine.runtime.environment_errors import EnvironmentErrorTracker, PathResolvingOpen

WARM_UP_CELL_COUNT = 20
"""Python specializes bytecode after a few runs, which in a fork would copy its pages."""
INSTALL_COMMAND = re.compile(r"\b(pip3?|conda|mamba|micromamba|apt(-get)?|uv)\b.*\b(install|add)\b")
IPYTHON_SYNTAX = re.compile(r"^\s*[%!,;/]|=\s*[%!]|\?")


class InputUnavailableError(EOFError):
    """Raised by `input()`, since grading has no standard input."""


def _serialize_bundle(data: dict[str, Any], metadata: dict[str, Any] | None) -> str:
    def encode_value(value: Any) -> str:
        return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)

    return json.dumps({"data": data, "metadata": metadata or {}}, default=encode_value)


def _split_imports(statement: ast.stmt) -> list[ast.stmt]:
    if not isinstance(statement, ast.Import):
        return [statement]
    return [ast.copy_location(ast.Import([alias]), statement) for alias in statement.names]


class CapturingDisplayHook(DisplayHook):
    shell: Any

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: dict[str, Any], md_dict: Any = None) -> None:
        self.shell.capture.add_output("result", _serialize_bundle(format_dict, md_dict))

    def finish_displayhook(self) -> None:
        self._is_active = False


class CapturingDisplayPublisher(DisplayPublisher):
    def publish(self, data: Any, metadata: Any = None, *args: Any, **kwargs: Any) -> None:
        self.shell.capture.add_output("display", _serialize_bundle(data, metadata))

    def clear_output(self, wait: bool = False) -> None:
        self.shell.capture.clear()


class FastTransformerManager(TransformerManager):
    def do_token_transforms(self, lines: list[str]) -> list[str]:
        """Skip tokenizing for plain Python: it is slower than running a short cell."""
        return (
            super().do_token_transforms(lines) if any(map(IPYTHON_SYNTAX.search, lines)) else lines
        )


class Shell(InteractiveShell):
    capture: OutputCapture
    environment_errors: EnvironmentErrorTracker
    original_main: object
    on_statement: Callable[[int], None]
    _statement_index = _depth = 0
    _stop_before: int | None = None

    @classmethod
    def create(cls, directory: str) -> Self:
        config = Config()
        config.HistoryManager.enabled = False
        main = sys.modules["__main__"]
        shell = cls.instance(
            config=config,
            ipython_dir=directory,
            displayhook_class=CapturingDisplayHook,
            display_pub_class=CapturingDisplayPublisher,
        )
        shell.original_main = main  # keeps the module's globals alive, now that IPython replaced it
        shell.input_transformer_manager = FastTransformerManager()
        shell.capture = OutputCapture()
        shell.environment_errors = EnvironmentErrorTracker(
            lambda cause: shell.capture.add_output("environment", cause.encode())
        )
        shell.on_statement = lambda _: None
        for name in ("pip", "conda", "mamba", "micromamba", "uv"):
            shell.register_magic_function(shell.reject_install, "line", name)
        for name in ("autosave", "clear"):
            shell.register_magic_function(lambda line: None, "line", name)
        return shell

    def warm_up(self) -> None:
        """Trigger, before forking, the imports and caching of a notebook's first cell."""
        self.run_notebook_cell("len('warm')", None)
        for _ in range(WARM_UP_CELL_COUNT):
            self.run_notebook_cell("pass", None)
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.plot([0, 1])
            self.run_notebook_cell("pass", None)
        self.capture.clear()

    def install_hooks(self) -> None:
        """Redirect output, `input` and `open`. Call it after entering the working directory."""
        self.capture.install_hooks()
        self._disable_input()
        sys.argv = ["ipykernel_launcher.py"]
        self.environment_errors.executed_source = ""
        for namespace in (vars(builtins), vars(io), self.user_ns):
            if "open" in namespace:
                namespace["open"] = PathResolvingOpen(
                    namespace["open"], self.environment_errors, Path.cwd()
                )

    def transform_ast(self, node: Any) -> Any:
        """Split `import a, b` into two statements, so that `b` is imported if `a` is missing."""
        if isinstance(node, ast.Module):
            node.body = [part for statement in node.body for part in _split_imports(statement)]
        return super().transform_ast(node)

    def run_notebook_cell(self, source: str, stop_before: int | None) -> None:
        self._statement_index, self._stop_before = 0, stop_before
        self.environment_errors.executed_source += source
        self.run_cell(source, store_history=False)

    async def run_code(self, code_obj: CodeType, result: Any = None, **kwargs: Any) -> bool:
        """Run one top-level statement, and return whether the cell must stop."""
        if not self._depth:
            if self._statement_index == self._stop_before:
                return True
            self.on_statement(self._statement_index)
            self._statement_index += 1
        self._depth += 1
        try:
            failed = await super().run_code(code_obj, result, **kwargs)
        finally:
            self._depth -= 1
        error = getattr(result, "error_in_exec", None)
        if not failed or error is None:
            return failed
        variables = self.user_ns.keys() - self.user_ns_hidden.keys()
        return not (
            isinstance(error, InputUnavailableError)
            or self.environment_errors.should_skip(code_obj, error, variables)
        )

    def showtraceback(self, exc_tuple: Any = None, *args: Any, **kwargs: Any) -> None:
        # IPython's formatter takes about 0.1 s, which is longer than many whole notebooks.
        error: Any = (exc_tuple or sys.exc_info())[1]
        frames = [
            f for f in traceback.extract_tb(error.__traceback__) if "IPython" not in f.filename
        ]
        lines = [*traceback.format_list(frames[-20:]), *traceback.format_exception_only(error)]
        self.capture.add_error(error, lines)

    def showsyntaxerror(self, *args: Any, **kwargs: Any) -> None:
        self.showtraceback()

    def showindentationerror(self) -> None:
        self.showtraceback()

    def show_usage_error(self, exc: Exception) -> None:
        self.capture.add_error(exc, [str(exc)])

    def _disable_input(self) -> None:
        def reject_input(*args: Any, **kwargs: Any) -> NoReturn:
            self.capture.add_output("event", "input")
            raise InputUnavailableError("input() cannot be answered during grading")

        builtins.input = getpass.getpass = reject_input

    def reject_install(self, line: str) -> None:
        self.capture.add_output("event", "install")
        print("Nothing is installed during grading.")

    def system(self, cmd: str) -> None:
        command = self.var_expand(cmd, depth=1)
        if INSTALL_COMMAND.search(command):
            self.reject_install(command)
        else:
            self.user_ns["_exit_code"] = subprocess.call(command, shell=True)

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        return super().enable_matplotlib("inline")

    def ask_exit(self) -> None:
        pass

    def init_virtualenv(self) -> None:
        pass
