"""Restricts file access with Landlock. The constants are from linux/landlock.h."""

import ctypes
import os
import stat
import struct
import sys
from collections.abc import Iterable
from functools import cache

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
EXECUTE, WRITE_FILE, READ_FILE, READ_DIR = 1, 2, 4, 8
MAKE_CHAR, MAKE_BLOCK, REFER, TRUNCATE = 1 << 6, 1 << 11, 1 << 13, 1 << 14
IOCTL_DEV, RESOLVE_UNIX = 1 << 15, 1 << 16
FILE_RIGHTS = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE
READ = EXECUTE | READ_FILE | READ_DIR
WRITE = (IOCTL_DEV - 1) & ~(MAKE_CHAR | MAKE_BLOCK)

ABI_WITH_TRUNCATE = 3
ABI_WITH_SIGNALS = 6
ABI_WITH_UNIX_SOCKETS = 9
ABI_BY_RIGHT = {REFER: 2, TRUNCATE: ABI_WITH_TRUNCATE, RESOLVE_UNIX: ABI_WITH_UNIX_SOCKETS}
UNREADABLE_ADVICE = (
    "Landlock is reported to refuse paths under /mnt/c in WSL2, and on Docker Desktop's bind "
    "mounts. Keep Python's environment and the temporary folder (TMPDIR) on a Linux file system."
)

Rule = tuple[str, int]


@cache
def load_libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def check_result(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def _syscall(*args: int | bytes | None) -> int:
    return load_libc().syscall(*(ctypes.c_long(a) if isinstance(a, int) else a for a in args))


def get_abi_version() -> int:
    """Return the kernel's Landlock ABI version, or 0. `AUTOGRADER_LANDLOCK_ABI` caps it."""
    if sys.platform != "linux":
        return 0
    version = max(0, _syscall(CREATE_RULESET, None, 0, 1))
    return min(version, int(os.environ.get("AUTOGRADER_LANDLOCK_ABI", version)))


def restrict_self(rules: Iterable[Rule], version: int) -> None:
    handled = (REFER - 1) | sum(
        right for right, min_version in ABI_BY_RIGHT.items() if version >= min_version
    )
    scopes = 0b11 if version >= ABI_WITH_SIGNALS else 0  # abstract sockets and signals
    attributes = struct.pack("=QQQ", handled, 0, scopes)
    ruleset = check_result(_syscall(CREATE_RULESET, attributes, len(attributes), 0))
    for path, rights in rules:
        try:
            descriptor = os.open(path, os.O_PATH)
        except OSError:
            continue
        if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
            rights &= FILE_RIGHTS
        if rights := rights & handled:
            check_result(_syscall(ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, descriptor), 0))
        os.close(descriptor)
    check_result(_syscall(RESTRICT_SELF, ruleset, 0))
    os.close(ruleset)
