"""The environment and initialization of the student process and the judge."""

import os
import sys
import tempfile
from multiprocessing.connection import Connection
from typing import NamedTuple

from autograder.engine.limits import MB
from autograder.engine.processes.fork_server import ForkClient
from autograder.engine.workspace import Workspace


class ProcessPair(NamedTuple):
    student_pid: int
    judge_pid: int
    connection: Connection
    signal_pipe: int | None = None
    """The pipe on which the student process asks the watchdog to signal its children."""
    parent: ForkClient | None = None
    """The zygote or template that forked the student process."""


def build_clean_environment() -> dict[str, str]:
    """Return an environment without secrets, in which numerical libraries use one thread."""
    from platformdirs import user_cache_dir

    inherited = (
        "PATH",
        "LANG",
        "LC_ALL",
        "TZ",
        "PYTHONPATH",
        "LD_LIBRARY_PATH",
        "SYSTEMROOT",
        "COMSPEC",
    )
    prefixes = ("OPENBLAS_",)
    return {
        **{k: v for k, v in os.environ.items() if k in inherited or k.startswith(prefixes)},
        **{f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")},
        "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ.get("PATH", "")]),
        # Otherwise malloc unmaps each freed large array, and the next one page-faults again.
        "MALLOC_MMAP_THRESHOLD_": str(32 * MB),
        "MALLOC_TRIM_THRESHOLD_": str(64 * MB),
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "MPLCONFIGDIR": os.path.join(user_cache_dir("autograder"), "matplotlib"),
        "NBGRADER_EXECUTION": "autograde",
        "PIP_NO_INDEX": "1",
        "PYTHONHASHSEED": "0",
    }


def initialize_child_process(workspace: Workspace, *, is_judge: bool) -> None:
    if hasattr(os, "setsid"):
        os.setsid()
    home = workspace.support_directory if is_judge else workspace.temp_directory
    os.environ.update(dict.fromkeys(("HOME", "USERPROFILE"), home), TMPDIR=workspace.temp_directory)
    tempfile.tempdir = workspace.temp_directory
    os.chdir(workspace.support_directory if is_judge else workspace.work_directory)
    sys.path.insert(0, workspace.support_directory if is_judge else "")
    sys.dont_write_bytecode = True
    null_descriptor = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(null_descriptor, descriptor)
    os.close(null_descriptor)
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed()
