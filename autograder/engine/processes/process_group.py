"""Lists and kills a process together with its descendants."""

import os
import signal
from collections.abc import Iterator
from contextlib import suppress

import psutil


def iterate_members(*leaders: int) -> Iterator[int]:
    """Yield the pids in the process groups of `leaders`. Sandboxed processes cannot leave them."""
    if os.name == "posix":
        for pid in psutil.pids():
            with suppress(OSError):
                if pid in leaders or os.getpgid(pid) in leaders:
                    yield pid
    else:
        for leader in leaders:
            with suppress(psutil.Error):
                yield from [child.pid for child in psutil.Process(leader).children(recursive=True)]
                yield leader


def kill_all(*leaders: int) -> None:
    if os.name == "posix":
        for leader in leaders:
            for send in (os.killpg, os.kill):
                with suppress(OSError):
                    send(leader, signal.SIGKILL)
    else:
        for pid in list(iterate_members(*leaders)):
            with suppress(psutil.Error):
                psutil.Process(pid).kill()
