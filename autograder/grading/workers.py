"""Where submissions run. Each local worker is a thread that drives one pair of processes."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Protocol

from autograder.engine.plan import Plan
from autograder.engine.processes.launchers import Launcher, create_launcher
from autograder.engine.runner import Runner


class Workers(Protocol):
    @property
    def slot_count(self) -> int:
        """The number of submissions that can run at once."""

    def open(self, plan: Plan, secret_paths: list[str]) -> None:
        """Prepare to run `plan`. Every task of the previous plan must have finished."""

    def submit[Result](self, task: Callable[..., Result], *args: Any) -> Future[Result]:
        """Schedule `task(runner, *args)`."""

    def close(self) -> None: ...


class LocalWorkers:
    def __init__(self, launcher: Launcher, slot_count: int) -> None:
        self.slot_count, self._launcher = slot_count, launcher
        self._executor = ThreadPoolExecutor(slot_count)
        self._runner: Runner | None = None

    def open(self, plan: Plan, secret_paths: list[str]) -> None:
        if self._runner:
            self._runner.close()
        self._runner = Runner(plan, self._launcher, secret_paths)

    def submit[Result](self, task: Callable[..., Result], *args: Any) -> Future[Result]:
        return self._executor.submit(task, self._runner, *args)

    def close(self) -> None:
        if self._runner:
            self._runner.close()
        self._executor.shutdown(cancel_futures=True)
        self._launcher.close()


def start_workers(
    *, sandbox: bool = True, job_count: int | None = None, scheduler_url: str | None = None
) -> Workers:
    """Return workers on this machine, or those of a Dask scheduler. The caller closes them.

    Call this early: the zygote then starts while the caller is still importing nbgrader.
    """
    if scheduler_url:
        from autograder.grading.cluster import ClusterWorkers

        return ClusterWorkers(scheduler_url, sandbox=sandbox)
    return LocalWorkers(create_launcher(sandbox), job_count or os.process_cpu_count() or 1)
