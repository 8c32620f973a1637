"""Irreversibly confines the calling process."""

import ctypes
import os
import resource
import signal
import struct
import sys
from pathlib import Path

import msgpack

from autograder.engine.limits import MB, Limits
from autograder.engine.sandbox import landlock, shims, syscalls, users
from autograder.engine.sandbox.landlock import READ, WRITE, Rule, check_result, load_libc
from autograder.engine.sandbox.readable_paths import build_read_rules, resolve_secret_paths
from autograder.engine.workspace import Workspace

PR_SET_PDEATHSIG, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS = 1, 22, 38
SECCOMP_MODE_FILTER = 2
CAPABILITY_VERSION_3 = 0x20080522


class Sandbox:
    """Created once, in the zygote. With `use_unix_users`, file permissions replace Landlock."""

    def __init__(
        self, link_directory: Path, secret_paths: list[str], abi: int, use_unix_users: bool
    ) -> None:
        self.abi, self.use_unix_users, self.secret_paths = abi, use_unix_users, secret_paths
        link_directory.mkdir()
        link_directory.chmod(0o755)
        (link_directory / "sitecustomize.py").symlink_to(shims.__file__)
        os.environ[shims.ABI_VARIABLE] = str(abi)
        shims.install()
        self.read_rules = build_read_rules(resolve_secret_paths(secret_paths), link_directory)
        self.read_rules.append((os.environ["MPLCONFIGDIR"], READ))
        sys.path.append(str(link_directory))
        os.environ["PYTHONPATH"] = str(link_directory)
        self.cached_filter = syscalls.build_filter(abi, 0) if self.can_scope_signals else None

    @property
    def can_scope_signals(self) -> bool:
        return self.abi >= landlock.ABI_WITH_SIGNALS

    def enter_as_student(self, workspace: Workspace) -> None:
        rules = [(workspace.scratch_directory, WRITE), ("/proc/self", READ)]
        self._enter(rules, workspace.limits, users.STUDENT, self._get_filter())

    def enter_for_setup(self, workspace: Workspace) -> None:
        """Enter a sandbox for the setup cells, which also lets a template confine its forks."""
        rules = [(os.path.dirname(workspace.scratch_directory), WRITE), ("/proc", READ)]
        self._enter(rules, workspace.limits, users.STUDENT, syscalls.build_filter(self.abi, None))

    def enter_as_judge(self, workspace: Workspace) -> None:
        rules = [(workspace.scratch_directory, WRITE), (workspace.support_directory, READ)]
        self._enter(rules, workspace.limits, users.JUDGE, self._get_filter())
        self._verify_access(workspace)

    def _get_filter(self) -> bytes:
        return self.cached_filter or syscalls.build_filter(self.abi, os.getpid())

    def _enter(self, rules: list[Rule], limits: Limits, user: int, program: bytes) -> None:
        for resource_id, limit in (
            (resource.RLIMIT_DATA, limits.memory_mb * MB),
            (resource.RLIMIT_FSIZE, limits.disk_mb * MB),
            (resource.RLIMIT_NOFILE, 1024),
            (resource.RLIMIT_CORE, 0),
        ):
            hard_limit = resource.getrlimit(resource_id)[1]
            limit = limit if hard_limit == resource.RLIM_INFINITY else min(limit, hard_limit)
            resource.setrlimit(resource_id, (limit, limit))
        if self.use_unix_users:
            users.switch_user(user)
        _prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        _prctl(PR_SET_NO_NEW_PRIVS, 1)
        if self.abi:
            landlock.restrict_self([*self.read_rules, *rules], self.abi)
        check_result(load_libc().capset(struct.pack("=Ii", CAPABILITY_VERSION_3, 0), bytes(24)))
        instructions = ctypes.create_string_buffer(program)
        header = struct.pack("HP", len(program) // 8, ctypes.addressof(instructions))
        try:
            _prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, header)
        except OSError:
            if not self.use_unix_users:
                raise

    def _verify_access(self, workspace: Workspace) -> None:
        """Raise `OSError` if libraries are unreadable, which would fail every submission."""
        for path in (os.__file__, msgpack.__file__, workspace.work_directory):
            try:
                os.close(os.open(path, os.O_RDONLY))
            except PermissionError:
                advice = (
                    users.UNREADABLE_ADVICE if self.use_unix_users else landlock.UNREADABLE_ADVICE
                )
                raise OSError(f"Confined code cannot read {path}. {advice}") from None
        for path in self.secret_paths if self.use_unix_users else ():
            if os.access(path, os.R_OK) or os.access(path, os.X_OK):
                raise OSError(f"Other users can reach {path}. Run: chmod go-rwx {path}")


def _prctl(option: int, value: int, pointer: bytes | None = None) -> None:
    zero = ctypes.c_ulong(0)
    check_result(load_libc().prctl(option, ctypes.c_ulong(value), pointer, zero, zero))
