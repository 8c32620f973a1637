"""Kills an attempt that exceeds a limit. Time spent waiting for a core is not counted."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import psutil

from autograder.engine.limits import MB, StopReason
from autograder.engine.processes import process_group
from autograder.engine.processes.child_process import ProcessPair
from autograder.engine.processes.scratch import measure_disk_usage
from autograder.engine.workspace import Workspace

POLL_INTERVAL_SECONDS = 0.05
MAX_WALL_TIME_FACTOR = 60
"""A cell whose wall time exceeds its timeout by this factor aborts the notebook for review."""
BUSY_STATUSES = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
IDLE_SECONDS = 1.0
"""Except on Linux, a process counts as sleeping after using no CPU time for this long."""
JUDGE_TIME_FRACTION = 0.2


class LimitViolation(NamedTuple):
    step_index: int
    stop_reason: StopReason
    slowed_by_judge: bool


@dataclass
class Usage:
    cpu: float = 0
    judge_cpu: float = 0
    memory: int = 0
    threads: int = 0
    is_busy: bool = False
    is_student_alive: bool = False


class AttemptMonitor:
    """Monitors one attempt. The reader of the judge's messages must update `step_index`."""

    def __init__(self, pair: ProcessPair, workspace: Workspace, remaining_seconds: float) -> None:
        self.pair, self.workspace, self.remaining_seconds = pair, workspace, remaining_seconds
        self.step_index = -1
        self.violation: LimitViolation | None = None
        self.seconds = 0.0
        self._timed_step_index = -1
        self._step_seconds = self._step_wall = self._cpu = self._next_disk_check = 0.0
        self._judge_cpu = self._judge_seconds = 0.0
        self._last_poll = self._last_progress = time.monotonic()

    def poll(self) -> None:
        elapsed = time.monotonic() - self._last_poll
        if elapsed < POLL_INTERVAL_SECONDS or self.violation:
            return
        self._last_poll += elapsed
        step_index = self.step_index
        if stop_reason := self._find_exceeded_limit(
            step_index, min(elapsed, 4 * POLL_INTERVAL_SECONDS)
        ):
            slowed_by_judge = (
                stop_reason is StopReason.CELL_TIMEOUT
                and self._judge_seconds > JUDGE_TIME_FRACTION * self._step_seconds
            )
            self.violation = LimitViolation(step_index, stop_reason, slowed_by_judge)
            process_group.kill_all(self.pair.student_pid, self.pair.judge_pid)

    def _find_exceeded_limit(self, step_index: int, elapsed: float) -> StopReason | None:
        limits = self.workspace.limits
        pids = list(
            islice(
                process_group.iterate_members(self.pair.student_pid, self.pair.judge_pid),
                limits.processes + 2,
            )
        )
        if len(pids) > limits.processes + 1:
            return StopReason.PROCESSES
        usage = self._measure_usage(pids)
        if not usage.is_student_alive:
            # Its children may hold the connection to the judge open.
            process_group.kill_all(self.pair.student_pid)
        self._relay_signals(pids)

        self._accumulate_time(step_index, elapsed, usage)

        if limits.seconds and step_index >= 0 and self._step_seconds > limits.seconds:
            return StopReason.CELL_TIMEOUT
        if self.seconds > self.remaining_seconds:
            return StopReason.NOTEBOOK_TIMEOUT
        if limits.seconds and self._step_wall > MAX_WALL_TIME_FACTOR * max(limits.seconds, 5):
            return StopReason.BUSY_MACHINE
        if usage.threads > limits.threads:
            return StopReason.THREADS
        if (
            usage.memory > limits.memory_mb * MB
            and _measure_proportional_memory(pids) > limits.memory_mb * MB
        ):
            return StopReason.MEMORY
        return StopReason.DISK if self._is_disk_limit_exceeded(pids) else None

    def _accumulate_time(self, step_index: int, elapsed: float, usage: Usage) -> None:
        if step_index != self._timed_step_index:
            self._timed_step_index = step_index
            self._step_seconds = self._step_wall = self._judge_seconds = 0
        if usage.cpu > self._cpu:
            self._last_progress = self._last_poll
        recently_ran = self._last_poll - self._last_progress < IDLE_SECONDS
        is_asleep = not (usage.is_busy if sys.platform == "linux" else recently_ran)
        used = max(usage.cpu - self._cpu, elapsed if is_asleep else 0)
        self.seconds += used
        self._step_seconds += used
        self._step_wall += elapsed
        self._judge_seconds += usage.judge_cpu - self._judge_cpu
        self._cpu, self._judge_cpu = usage.cpu, usage.judge_cpu

    def _measure_usage(self, pids: list[int]) -> Usage:
        usage = Usage()
        for pid in pids:
            with suppress(psutil.Error), (process := psutil.Process(pid)).oneshot():
                usage.cpu += (cpu := sum(process.cpu_times()[:4]))
                usage.judge_cpu += cpu * (pid == self.pair.judge_pid)
                usage.memory += process.memory_info().rss
                usage.threads += (threads := process.num_threads())
                status = process.status()
                usage.is_busy = (
                    usage.is_busy
                    or status in BUSY_STATUSES
                    or (threads > 1 and _has_busy_thread(pid))
                )
                usage.is_student_alive |= (
                    pid == self.pair.student_pid and status != psutil.STATUS_ZOMBIE
                )
        return usage

    def _is_disk_limit_exceeded(self, pids: list[int]) -> bool:
        started = time.monotonic()
        if started < self._next_disk_check:
            return False
        used = measure_disk_usage(self.workspace.scratch_directory) + _measure_deleted_files(pids)
        self._next_disk_check = started + min(1, 20 * (time.monotonic() - started))
        return used > self.workspace.limits.disk_mb * MB

    def _relay_signals(self, pids: list[int]) -> None:
        if self.pair.signal_pipe is None:
            return
        with suppress(BlockingIOError):
            for request in os.read(self.pair.signal_pipe, 2**16).splitlines():
                with suppress(ValueError, OSError, OverflowError):
                    pid, signal_number = map(int, request.split())
                    if pid in pids and os.getpgid(pid) == self.pair.student_pid:
                        os.kill(pid, signal_number)


def _has_busy_thread(pid: int) -> bool:
    if sys.platform == "linux":
        with suppress(OSError):
            for thread in os.listdir(f"/proc/{pid}/task"):
                with open(f"/proc/{pid}/task/{thread}/stat", "rb") as stat:
                    if stat.read().rpartition(b")")[2].split()[0] in b"RD":
                        return True
    return False


def _measure_proportional_memory(pids: list[int]) -> int:
    """Sum proportional set sizes. Slower than RSS, but pages shared after a fork count once."""
    total = 0
    for pid in pids:
        with suppress(psutil.Error):
            memory = psutil.Process(pid).memory_full_info()
            total += getattr(memory, "pss", memory.uss)
    return total


def _measure_deleted_files(pids: list[int]) -> int:
    sizes = {}
    for pid in pids if sys.platform == "linux" else ():
        with suppress(OSError), os.scandir(f"/proc/{pid}/fd") as descriptors:
            for descriptor in descriptors:
                if (stat := descriptor.stat()).st_nlink == 0:
                    sizes[stat.st_ino] = stat.st_size
    return sum(sizes.values())


class Watchdog:
    def __init__(self) -> None:
        self.monitors: set[AttemptMonitor] = set()
        self.lock = threading.Lock()
        self.closed = threading.Event()
        threading.Thread(target=self._poll_until_closed, daemon=True).start()

    @contextmanager
    def monitor_attempt(
        self, pair: ProcessPair, workspace: Workspace, remaining_seconds: float
    ) -> Iterator[AttemptMonitor]:
        monitor = AttemptMonitor(pair, workspace, remaining_seconds)
        with self.lock:
            self.monitors.add(monitor)
        try:
            yield monitor
        finally:
            with self.lock:
                self.monitors.discard(monitor)

    def close(self) -> None:
        with self.lock:
            self.closed.set()
            for monitor in self.monitors:
                process_group.kill_all(monitor.pair.student_pid, monitor.pair.judge_pid)

    def _poll_until_closed(self) -> None:
        while not self.closed.wait(POLL_INTERVAL_SECONDS):
            with self.lock:
                for monitor in self.monitors:
                    monitor.poll()
