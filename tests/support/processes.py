"""Running and waiting for subprocesses."""

import os
import subprocess
import time


def run_process(*command, cwd=None, check=True, env=None):
    """Run `command` with captured output. `env` is added to this process's environment."""
    process = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env={**os.environ, **(env or {})},
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
    )
    assert not check or process.returncode == 0, process.stdout + process.stderr
    return process


def wait_until(condition, timeout=120):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline, f"condition still false after {timeout} s"
        time.sleep(0.01)
