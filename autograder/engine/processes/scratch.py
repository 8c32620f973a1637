"""Creates, measures and removes the directories in which submissions run."""

import os
import shutil
import stat
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from autograder.engine.limits import MAX_SCRATCH_FILE_COUNT


def write_files(directory: Path, files: Mapping[str, bytes]) -> None:
    for parent in {os.path.dirname(name) for name in files} | {""}:
        os.makedirs(os.path.join(directory, parent), exist_ok=True)
    for name, content in files.items():
        with open(os.path.join(directory, name), "wb") as file:
            file.write(content)


def copy_directory(source: str, directory: str) -> None:
    shutil.copytree(source, directory, symlinks=True)


def remove_directory(directory: Path) -> None:
    try:
        shutil.rmtree(directory)
    except (OSError, RecursionError):
        # Student code can leave unreadable directories, or nest them past the recursion limit.
        if os.name == "posix":
            for command in (["chmod", "-R", "u+rwX"], ["rm", "-rf"]):
                subprocess.run([*command, directory], stderr=subprocess.DEVNULL)
        else:
            _remove_read_only(directory)


def _remove_read_only(directory: Path) -> None:
    """Windows refuses to delete a read-only file, as graded files are."""
    for parent, _, names in os.walk(directory):
        for path in (os.path.join(parent, name) for name in names):
            with suppress(OSError):
                if not os.path.islink(path):
                    os.chmod(path, stat.S_IWRITE)
    shutil.rmtree(directory, ignore_errors=True)


def measure_disk_usage(directory: str) -> float:
    """Return the bytes in `directory`, or infinity if it is unreadable or has too many files."""
    total, count, pending = 0, 0, [directory]
    while pending:
        try:
            with os.scandir(pending.pop()) as entries:
                for entry in entries:
                    count += 1
                    if count > MAX_SCRATCH_FILE_COUNT:
                        return float("inf")
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
                    else:
                        total += entry.stat(follow_symlinks=False).st_size
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return float("inf")
    return total
