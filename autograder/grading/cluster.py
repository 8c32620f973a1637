"""Runs submissions on Dask workers, which need this package but no course directory."""

import threading
import time
import uuid
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from distributed import Client, WorkerPlugin, get_worker

from autograder.engine.plan import Plan
from autograder.engine.processes.launchers import create_launcher
from autograder.engine.runner import Runner
from autograder.errors import EngineError

SLOT_COUNT_CACHE_SECONDS = 0.5


class RunnerPlugin(WorkerPlugin):
    """Sends the plan to each worker, including any that joins or restarts during the run."""

    def __init__(self, plan: Plan, secret_paths: list[str], sandbox: bool) -> None:
        self.plan, self.secret_paths, self.sandbox = plan, secret_paths, sandbox

    def setup(self, worker: Any) -> None:
        self.lock = threading.Lock()
        self.runner: Runner | None = None

    def get_runner(self) -> Runner:
        with self.lock:
            if self.runner is None:
                secret_paths = [*self.secret_paths, str(Path.home()), str(Path.cwd())]
                self.runner = Runner(self.plan, create_launcher(self.sandbox), secret_paths)
            return self.runner

    def teardown(self, worker: Any) -> None:
        if self.runner:
            self.runner.close()
            self.runner.launcher.close()


class ClusterWorkers:
    def __init__(self, address: str, sandbox: bool) -> None:
        self.sandbox = sandbox
        self.plugin_name = ""
        try:
            self.client = Client(address, timeout=15, set_as_default=False)
            self.client.wait_for_workers(1, timeout=60)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            cause = str(error).splitlines()[0] if str(error) else type(error).__name__
            raise EngineError(
                f"No Dask worker is reachable at {address} ({cause}). Start `dask scheduler` and "
                "`dask worker`, as docs/cluster.md shows."
            ) from error
        self.executor = self.client.get_executor(pure=False, retries=2)
        self.thread_count, self.counted_at = 1, float("-inf")

    @property
    def slot_count(self) -> int:
        """The total thread count, which changes as workers join or leave."""
        if time.monotonic() - self.counted_at > SLOT_COUNT_CACHE_SECONDS:
            self.thread_count = max(1, sum(self.client.nthreads().values()))
            self.counted_at = time.monotonic()
        return self.thread_count

    def open(self, plan: Plan, secret_paths: list[str]) -> None:
        self._close_runners()
        self.plugin_name = f"autograder-{uuid.uuid4()}"
        self.client.register_plugin(
            RunnerPlugin(plan, secret_paths, self.sandbox), name=self.plugin_name
        )

    def submit[Result](self, task: Callable[..., Result], *args: Any) -> Future[Result]:
        return self.executor.submit(_OpaqueTask(self.plugin_name, task, args))

    def close(self) -> None:
        self.executor.shutdown(wait=False)
        self._close_runners()
        self.client.close()

    def _close_runners(self) -> None:
        if self.plugin_name:
            self.client.unregister_worker_plugin(self.plugin_name)


class _OpaqueTask:
    """Keeps Dask from searching a student's files for its own keys and collections."""

    def __init__(self, plugin_name: str, task: Callable[..., Any], args: tuple[Any, ...]) -> None:
        self.plugin_name, self.task, self.args = plugin_name, task, args

    def __call__(self) -> Any:
        runner_plugin: Any = get_worker().plugins[self.plugin_name]
        return self.task(runner_plugin.get_runner(), *self.args)
