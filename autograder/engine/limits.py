"""Resource limits for a submission and for each of its notebooks."""

from enum import StrEnum
from typing import NamedTuple

MB = 2**20

MAX_CELL_TEXT_LENGTH = 100_000
MAX_NOTEBOOK_OUTPUT_LENGTH = 20 * MB
MAX_SCRATCH_FILE_COUNT = 20_000


class Limits(NamedTuple):
    seconds: float | None = 30
    """The timeout of each cell: CPU time plus sleep time, excluding time waiting for a core."""
    memory_mb: int = 2048
    disk_mb: int = 1024
    processes: int = 64
    threads: int = 512


class StopReason(StrEnum):
    """Why a cell, or a whole notebook, was stopped."""

    CELL_TIMEOUT = "cell timeout"
    INFINITE_LOOP = "infinite loop"
    MEMORY = "memory"
    ALLOCATION = "allocation"
    DISK = "disk"
    PROCESSES = "processes"
    THREADS = "threads"
    STUDENT_DIED = "student died"
    JUDGE_DIED = "judge died"
    BUSY_MACHINE = "busy machine"
    NOTEBOOK_TIMEOUT = "notebook timeout"
    RESTARTS = "restarts"
