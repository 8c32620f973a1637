"""The judge: runs test cells in a process of its own, and drives the student process."""

import io
import json
import linecache
import marshal
import os
import sys
import traceback
import warnings
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from autograder.engine.limits import MAX_CELL_TEXT_LENGTH, MAX_NOTEBOOK_OUTPUT_LENGTH
from autograder.engine.rpc import transport
from autograder.engine.rpc.aliasing import AliasDetector
from autograder.engine.rpc.peer import Peer, PeerLostError
from autograder.engine.rpc.proxies import Proxy, equals_anything
from autograder.engine.rpc.serializer import Serializer
from autograder.engine.runtime.call_monitor import (
    CLOCK_FUNCTIONS,
    PROCESS_MEASURING_FUNCTIONS,
    SEED_FUNCTIONS,
    CallMonitor,
)
from autograder.engine.runtime.namespace import MainModule, Namespace
from autograder.engine.steps import Job, NameSets, RunCell, RunTest, SecondRun, Step, StepResult
from autograder.engine.workspace import Workspace

RANDOM_STATE_GETTERS = {"random": "getstate", "numpy.random": "get_state"}
NUMPY_DEFAULTS = {"divide": "warn", "over": "warn", "under": "ignore", "invalid": "warn"}
MAX_OUTPUT_COUNT = 1000
MAX_PROBED_PROXIES = 5
STUDENT_OUTPUT_KINDS = (
    "stdout",
    "stderr",
    "warning",
    "display",
    "result",
    "error",
    "event",
    "environment",
)


class Judge(Peer):
    def __init__(
        self, runner: Connection, student: Connection, workspace: Workspace, name_sets: NameSets
    ) -> None:
        super().__init__(student, restricted=True)
        self.runner, self.workspace = runner, workspace
        self.namespace = Namespace(self, name_sets)
        self.outputs: list[tuple[str, str]] = []
        self.remaining_output_length = 2 * MAX_NOTEBOOK_OUTPUT_LENGTH
        self.failing_line = ""
        self.definitions: list[str] = []
        self.seed_calls, self.measuring_calls, self.clock_calls = map(
            CallMonitor, (SEED_FUNCTIONS, PROCESS_MEASURING_FUNCTIONS, CLOCK_FUNCTIONS)
        )
        self.float_errors = NUMPY_DEFAULTS
        self.alias_detector: AliasDetector | None = None
        self.stdout, self.stderr = io.StringIO(), io.StringIO()
        self.original_main = sys.modules["__main__"]
        sys.modules["__main__"] = MainModule(self.namespace)
        warnings.showwarning = lambda *_: None

    def run_step(self, step: Step) -> StepResult:
        self.outputs = []
        self.stdout, self.stderr = sys.stdout, sys.stderr = io.StringIO(), io.StringIO()
        for name, code, is_constant in step.trusted_definitions:
            self.namespace.add_trusted_definition(name, marshal.loads(code), is_constant)
        result = StepResult()
        if isinstance(step, RunCell):
            self.call("run", step.source, step.stop_before)
            self.namespace.after_student_cell()
            result = StepResult(self.outputs)
        elif isinstance(step, RunTest):
            result = self._run_test(step)
        if self.is_lost:
            raise PeerLostError
        return result

    def _run_test(self, test: RunTest) -> StepResult:
        self.trusting = test.trusting
        os.chdir(
            self.workspace.work_directory if self.trusting else self.workspace.support_directory
        )
        linecache.cache[test.filename] = (0, None, test.text.splitlines(True), "")
        self.namespace.before_test()
        for recorded in (
            self.registry.proxied,
            self.measuring_calls.called_modules,
            self.clock_calls.called_modules,
        ):
            recorded.clear()
        self.alias_detector = AliasDetector() if test.detect_aliasing else None
        failure = None
        try:
            final_outputs = self._run_statements(test)
        except PeerLostError:
            raise
        except BaseException as error:
            failure, final_outputs = (
                error,
                [("error", json.dumps(self._describe_error(error, test.filename)))],
            )
        self.alias_detector = None
        printed = [("stdout", self.stdout.getvalue()), ("stderr", self.stderr.getvalue())]
        return StepResult(
            list(self.outputs),
            [(kind, text[:MAX_CELL_TEXT_LENGTH]) for kind, text in printed if text] + final_outputs,
            sorted(self.namespace.changed_constants),
            self._decide_second_run(failure),
            is_visible_failure=failure is not None and not self.namespace.is_hidden,
        )

    def _run_statements(self, test: RunTest) -> list[tuple[str, str]]:
        value = None
        for code, is_hidden, definition in test.statements:
            for monitor in (self.seed_calls, self.measuring_calls, self.clock_calls):
                monitor.patch_imported_modules()
            self.namespace.is_hidden = is_hidden
            if definition:
                self.definitions.append(definition)
            value = eval(marshal.loads(code), self.namespace)
        if value is None:
            return []
        return [("result", json.dumps({"data": {"text/plain": repr(value)[:2000]}}))]

    def _decide_second_run(self, failure: BaseException | None) -> SecondRun:
        """Return when to rerun the test, in case the process boundary affected its result."""
        if self.measuring_calls.called_modules:
            return SecondRun.ALWAYS
        proxied = list(self.registry.proxied.values())
        proxies = [obj for obj in proxied if issubclass(type(obj), Proxy)]
        errors = (failure, getattr(failure, "__context__", None))
        is_unimplemented = any(isinstance(error, NotImplementedError) for error in errors)
        if is_unimplemented or (
            failure is not None and any(map(equals_anything, proxies[:MAX_PROBED_PROXIES]))
        ):
            return SecondRun.NEVER
        is_test_result = failure is None or isinstance(failure, AssertionError | NameError)
        is_test_error = not is_test_result and not self._is_student_error(failure)
        if proxied or is_test_error or self.clock_calls.called_modules:
            return SecondRun.IF_POINTS_LOST
        return SecondRun.NEVER

    def _is_student_error(self, error: BaseException | None) -> bool:
        return id(error) in self.registry.import_ids

    def _describe_error(self, error: BaseException, filename: str) -> dict[str, Any]:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == filename]
        name, text = type(error).__name__, str(error)[:2000]
        lines = [line.rstrip("\n") for line in traceback.format_list(frames)]
        return {
            "ename": name,
            "evalue": text,
            "traceback": [*lines, f"{name}: {text}"],
            **({"student_line": self.failing_line} if self._is_student_error(error) else {}),
        }

    def before_request(self) -> None:
        # When a test seeds a global generator, copy its state to the student process.
        seeded = self.seed_calls.called_modules
        if self.namespace.pending_variables or self.definitions or seeded:
            states = {
                name: getattr(sys.modules[name], RANDOM_STATE_GETTERS[name])() for name in seeded
            }
            variables, definitions = self.namespace.pending_variables, self.definitions
            self.namespace.pending_variables, self.definitions = {}, []
            seeded.clear()
            self.call("update", variables, definitions, states)
        if (numpy := sys.modules.get("numpy")) and numpy.geterr() != self.float_errors:
            self.float_errors = numpy.geterr()
            self.call("seterr", self.float_errors)
        if self.alias_detector is not None:
            self.alias_detector.check_unchanged()

    def after_response(self, serializer: Serializer, args: tuple[Any, ...]) -> None:
        if self.alias_detector is not None and args:
            self.alias_detector.record_containers(args[0], serializer)

    def on_notification(self, kind: str, text: str) -> None:
        if type(text) is not str:
            raise ValueError(f"A notification's text must be a str, not {type(text).__name__}.")
        if kind == "statement":
            transport.send(self.runner, "statement", min(abs(int(text)), 10**6))
        elif kind == "infinite_loop":
            transport.send(self.runner, "infinite_loop")
        elif kind == "line":
            self.failing_line = text[:200]
        elif kind == "stdout" and sys.stdout is not self.stdout:
            sys.stdout.write(text)
        elif kind in STUDENT_OUTPUT_KINDS:
            fits = (
                len(text) <= self.remaining_output_length and len(self.outputs) < MAX_OUTPUT_COUNT
            )
            # Always keep one error, since it is what fails a test that runs in the student process.
            if fits or (kind == "error" and all(k != kind for k, _ in self.outputs)):
                self.remaining_output_length -= len(text)
                self.outputs.append((kind, text if fits else text[:100_000]))

    def collect_identities(self, name: str) -> list[str]:
        """Return the values that tests read from `name`, ending with its current one."""
        with suppress(Exception, PeerLostError):
            self.namespace.fetch_variable(name)
        texts = [
            str(value).strip().casefold()[:200] if type(value) in (str, int) else ""
            for value in self.namespace.history[name]
        ]
        return list(reversed(dict.fromkeys(reversed(texts))))


def serve(runner: Connection, student: Connection, workspace: Workspace) -> None:
    job = Job.unpack(*transport.receive(runner))
    judge = Judge(runner, student, workspace, job.name_sets)
    judge.namespace.history = {job.id_variable: []} if job.id_variable else {}
    with suppress(PeerLostError):
        judge.call("ready")
        transport.send(runner, "ready")
        for count, step in enumerate(job.steps, 1):
            result = judge.run_step(step)
            if count == job.setup_step_count:
                judge.call("end_setup")
            transport.send(runner, "done", *result)
        transport.send(
            runner, "finished", judge.collect_identities(job.id_variable) if job.id_variable else []
        )
        return
    transport.send(runner, "lost")
