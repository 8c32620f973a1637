"""Runs a script to completion, restarting it with any stopped cell truncated."""

import compileall
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from py_compile import PycInvalidationMode

from autograder.engine.limits import StopReason
from autograder.engine.plan import Plan
from autograder.engine.processes import scratch
from autograder.engine.processes.child_process import ProcessPair
from autograder.engine.processes.launchers import Launcher
from autograder.engine.processes.shared_setup import Template, TemplatePool
from autograder.engine.processes.watchdog import AttemptMonitor, Watchdog
from autograder.engine.rpc import transport
from autograder.engine.steps import Job, RunCell, SkipTest, Step, StepResult
from autograder.engine.submission.script import Script
from autograder.engine.workspace import NBGRADER_FILES, Workspace
from autograder.errors import EngineError, SandboxError

MAX_RESTART_COUNT = 60
EXTRA_CELL_COUNT = 10
"""A notebook's timeout is the cell timeout times its source's code cell count plus this."""
NOT_STARTED = -1


@dataclass
class Transcript:
    """The outcome of a script. Every key is a cell index."""

    steps: dict[int, Step]
    """The steps of the last attempt, in which stopped steps are truncated."""
    results: dict[int, StepResult] = field(default_factory=dict)
    stop_reasons: dict[int, StopReason] = field(default_factory=dict)
    slowed_by_judge: set[int] = field(default_factory=set)
    """The tests that timed out after the judge used a significant share of their time."""
    identities: list[str] = field(default_factory=list)
    abort_reason: StopReason | None = None


@dataclass
class Attempt:
    """One pass through the steps, which ends at the first step that is stopped."""

    results: list[StepResult] = field(default_factory=list)
    identities: list[str] = field(default_factory=list)
    stop_reason: StopReason | None = None
    step_index: int = NOT_STARTED
    """The current step, and finally the step that was stopped."""
    last_statements: dict[int, int] = field(default_factory=dict)
    """By step index, the index of the last statement that started."""
    seconds: float = 0
    slowed_by_judge: bool = False


class Runner:
    """Runs scripts for one plan. Thread-safe: each call has its own processes and directory."""

    def __init__(self, plan: Plan, launcher: Launcher, secret_paths: list[str]) -> None:
        self.plan, self.launcher = plan, launcher
        launcher.prepare(plan.find_preloadable_modules(), secret_paths)
        self.support_directory = Path(launcher.allocate_directory())
        scratch.write_files(self.support_directory, plan.support_files)
        invalidation_mode = PycInvalidationMode.CHECKED_HASH
        compileall.compile_dir(self.support_directory, quiet=2, invalidation_mode=invalidation_mode)
        self.bytecode = {
            path.relative_to(self.support_directory).as_posix(): path.read_bytes()
            for path in self.support_directory.rglob("*.pyc")
        }
        self.template_pool = TemplatePool()
        self.watchdog = Watchdog()

    def close(self) -> None:
        self.watchdog.close()
        self.template_pool.close()

    def run_script(self, script: Script, files: dict[str, bytes]) -> Transcript:
        transcript = Transcript(dict(script.steps))
        cell_indices = list(script.steps)
        cell_timeout = self.plan.limits.seconds or float("inf")
        remaining_seconds = cell_timeout * (script.code_cell_count + EXTRA_CELL_COUNT)
        retried_steps: set[int] = set()
        for _ in range(MAX_RESTART_COUNT):
            job = Job(list(transcript.steps.values()), script.name_sets, script.id_variable)
            attempt = self._run_attempt(job, script.setup_step_count, files, remaining_seconds)
            transcript.results = dict(zip(cell_indices, attempt.results, strict=False))
            transcript.identities = attempt.identities
            remaining_seconds -= attempt.seconds

            if attempt.stop_reason is None or attempt.step_index == len(cell_indices):
                return transcript
            if attempt.stop_reason in (StopReason.BUSY_MACHINE, StopReason.NOTEBOOK_TIMEOUT):
                transcript.abort_reason = attempt.stop_reason
                return transcript
            died = attempt.stop_reason in (StopReason.STUDENT_DIED, StopReason.JUDGE_DIED)
            is_retryable = died or attempt.step_index == NOT_STARTED
            if is_retryable and attempt.step_index not in retried_steps:
                # The kernel's OOM killer may have ended the process, so retry the step once.
                retried_steps.add(attempt.step_index)
            elif attempt.step_index == NOT_STARTED:
                raise EngineError("The process for student code does not start. Report this.")
            else:
                _truncate_step(
                    transcript, cell_indices[attempt.step_index], attempt, attempt.stop_reason
                )
        transcript.abort_reason = StopReason.RESTARTS
        return transcript

    def _run_attempt(
        self, job: Job, setup_step_count: int, files: dict[str, bytes], remaining_seconds: float
    ) -> Attempt:
        if self.watchdog.closed.is_set():
            raise EngineError("Grading was interrupted. Run the command again to finish.")
        # Any other submitted file could change the result of the setup cells.
        can_share = self.launcher.supports_templates and files.keys() <= set(NBGRADER_FILES)
        setup = tuple(step[:2] for step in job.steps[:setup_step_count]) if can_share else ()
        with ExitStack() as cleanup:
            template = cleanup.enter_context(
                self.template_pool.acquire(setup, self._create_workspace)
            )
            workspace = template.workspace if template else self._create_workspace()
            setup_results = template.results if template else []
            if template and setup_results:
                pair = self._start_from_template(template, files)
                job = job._replace(steps=job.steps[setup_step_count:])
            else:
                pair = self._start_from_zygote(workspace, files, template)
                job = job._replace(setup_step_count=setup_step_count if template else 0)
            directory = Path(workspace.scratch_directory)
            cleanup.callback(scratch.remove_directory, directory if template else directory.parent)
            cleanup.callback(self.launcher.terminate, pair)
            monitor = cleanup.enter_context(
                self.watchdog.monitor_attempt(pair, workspace, remaining_seconds)
            )
            after_setup = partial(self.template_pool.mark_ready, template)
            attempt = _run_job(pair, monitor, job, setup_results, after_setup)
        if monitor.violation and attempt.stop_reason:
            attempt.step_index, attempt.stop_reason, attempt.slowed_by_judge = monitor.violation
        attempt.seconds = monitor.seconds
        return attempt

    def _start_from_template(self, template: Template, files: dict[str, bytes]) -> ProcessPair:
        workspace = template.workspace
        scratch.copy_directory(workspace.snapshot_directory, workspace.scratch_directory)
        scratch.write_files(Path(workspace.work_directory), files)
        return self.launcher.start(workspace, parent=template.client)

    def _start_from_zygote(
        self, workspace: Workspace, files: dict[str, bytes], empty_template: Template | None
    ) -> ProcessPair:
        all_files = files | self.plan.support_files | self.bytecode
        scratch.write_files(Path(workspace.work_directory), all_files)
        Path(workspace.temp_directory).mkdir()
        server_socket = empty_template.create_server_socket() if empty_template else None
        return self.launcher.start(workspace, template_socket=server_socket)

    def _create_workspace(self) -> Workspace:
        directory = Path(self.launcher.allocate_directory(), "scratch")
        return Workspace(str(directory), str(self.support_directory), self.plan.limits)


def _run_job(
    pair: ProcessPair,
    monitor: AttemptMonitor,
    job: Job,
    setup_results: list[StepResult],
    after_setup: Callable[[list[StepResult]], None],
) -> Attempt:
    """Send `job` to the judge, and read its messages until it finishes or disconnects."""
    attempt = Attempt(list(setup_results), stop_reason=StopReason.JUDGE_DIED)
    with suppress(EOFError, OSError):
        transport.send(pair.connection, *job.pack())
        while attempt.stop_reason is StopReason.JUDGE_DIED:
            match transport.receive(pair.connection):
                case ["sandbox_error", message]:
                    raise SandboxError(
                        f"The sandbox cannot be set up. {message} See docs/confinement.md."
                    )
                case ["ready"]:
                    attempt.step_index = monitor.step_index = len(setup_results)
                case ["statement", statement_index]:
                    attempt.last_statements[attempt.step_index] = statement_index
                case ["done", *fields]:
                    attempt.results.append(result := StepResult(*fields))
                    if "memory" in result.get_texts("event"):
                        # The memory that it did allocate may still be held, and starve later
                        # questions.
                        attempt.stop_reason = StopReason.ALLOCATION
                        break
                    attempt.step_index = monitor.step_index = len(attempt.results)
                    if attempt.step_index == job.setup_step_count:
                        after_setup(list(attempt.results))
                case ["infinite_loop"]:
                    attempt.stop_reason = StopReason.INFINITE_LOOP
                case ["lost"]:
                    attempt.stop_reason = StopReason.STUDENT_DIED
                case ["finished", identities]:
                    attempt.stop_reason, attempt.identities = None, identities
    return attempt


def _truncate_step(
    transcript: Transcript, cell_index: int, attempt: Attempt, stop_reason: StopReason
) -> None:
    """Truncate the stopped step as an interrupt would: its earlier statements still run."""
    step = transcript.steps[cell_index]
    transcript.stop_reasons[cell_index] = stop_reason
    if isinstance(step, RunCell):
        transcript.steps[cell_index] = step._replace(
            stop_before=attempt.last_statements.get(attempt.step_index, 0)
        )
    else:
        transcript.steps[cell_index] = SkipTest(step.trusted_definitions)
        if attempt.slowed_by_judge:
            transcript.slowed_by_judge.add(cell_index)
