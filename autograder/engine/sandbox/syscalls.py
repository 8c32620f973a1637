"""The seccomp filter. Any system call that is not listed here fails with ENOSYS."""

import errno
import fcntl
import os
import socket
import tempfile
import termios

import pyseccomp as seccomp
from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg

from autograder.engine.sandbox.landlock import (
    ABI_WITH_SIGNALS,
    ABI_WITH_TRUNCATE,
    ABI_WITH_UNIX_SOCKETS,
    ADD_RULE,
    CREATE_RULESET,
    RESTRICT_SELF,
)

ALLOWED_SYSCALLS = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek sendfile
    creat close close_range dup dup2 dup3 pipe pipe2 flock fsync fdatasync fadvise64
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat umask
    rename renameat renameat2 link linkat symlink symlinkat mknod mknodat ftruncate
    mmap munmap mremap mprotect madvise msync mincore brk membarrier
    fork vfork execve execveat wait4 waitid exit exit_group arch_prctl set_tid_address
    futex futex_waitv set_robust_list rseq sched_yield sched_getaffinity sched_getparam
    sched_getscheduler sched_get_priority_max sched_get_priority_min getpriority getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait
    sigaltstack restart_syscall pause alarm setitimer getitimer nanosleep clock_nanosleep
    timer_create timer_settime timer_gettime timer_delete timerfd_create timerfd_settime
    clock_gettime clock_getres gettimeofday time times getrusage getrlimit setrlimit
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait
    eventfd eventfd2 getrandom uname sysinfo capget
    getpid getppid gettid getpgrp getpgid getsid getuid geteuid getgid getegid getgroups
    getresuid getresgid sendto recvfrom sendmsg recvmsg shutdown getsockname getpeername
    getsockopt setsockopt
""".split()  # noqa: SIM905

# These report success and do nothing. Landlock does not guard a file's mode, owner or times, and
# `shutil.copy` sets them; a process that left its group would outlive the run.
IGNORED_SYSCALLS = """
    chmod fchmod fchmodat chown fchown lchown fchownat utime utimes utimensat futimesat
    setsid setpriority sched_setaffinity
""".split()  # noqa: SIM905

IOCTLS = (termios.FIONREAD, termios.FIONBIO, termios.FIOCLEX, termios.FIONCLEX, termios.TIOCGWINSZ)
FCNTLS = (
    *(fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL),
    *(fcntl.F_SETFL, fcntl.F_GETLK, fcntl.F_SETLK, fcntl.F_SETLKW),
)
PR_SET_NAME, PR_GET_NAME = 15, 16
TEMPLATE_SYSCALLS = ("prctl", "capset", "kill", "tgkill")
LANDLOCK_CALLS = (CREATE_RULESET, ADD_RULE, RESTRICT_SELF)
NEW_NAMESPACE_OR_SIBLING = 0x7E020000 | 0x8000  # every CLONE_NEW*, and CLONE_PARENT


def build_filter(landlock_abi: int, pid: int | None) -> bytes:
    """Return the filter as BPF. `pid` is used only if Landlock is too old to scope signals.

    If `pid` is None, the filter is for a template, which must confine and kill the processes that
    it forks.
    """
    rules = seccomp.SyscallFilter(ERRNO(errno.ENOSYS))

    def add_rule(action: int, name: str, *conditions: Arg) -> None:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
            rules.add_rule(action, name, *conditions)

    for name in ALLOWED_SYSCALLS:
        add_rule(ALLOW, name)
    for name, flags in (("open", 1), ("openat", 2)):
        # An early Landlock lets any file be truncated, unless it is also opened for writing.
        add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        for access in (os.O_WRONLY, os.O_RDWR):
            add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_ACCMODE, access))
    if landlock_abi >= ABI_WITH_TRUNCATE:
        add_rule(ALLOW, "truncate")
    for name in IGNORED_SYSCALLS:
        add_rule(ERRNO(0), name)
    for name in ("getxattr", "lgetxattr", "fgetxattr", "listxattr", "llistxattr", "flistxattr"):
        add_rule(ERRNO(errno.ENOTSUP), name)
    for request in (*IOCTLS, termios.TCGETS):
        add_rule(ALLOW, "ioctl", Arg(1, EQ, request))
    for command in FCNTLS:
        add_rule(ALLOW, "fcntl", Arg(1, EQ, command))
    for option in (PR_SET_NAME, PR_GET_NAME):
        add_rule(ALLOW, "prctl", Arg(0, EQ, option))
    add_rule(ALLOW, "prlimit64", Arg(0, EQ, 0))
    add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, NEW_NAMESPACE_OR_SIBLING, 0))

    unix_stream = Arg(0, EQ, socket.AF_UNIX), Arg(1, MASKED_EQ, 0xF, socket.SOCK_STREAM)
    add_rule(ALLOW, "socketpair", *unix_stream)
    if landlock_abi >= ABI_WITH_UNIX_SOCKETS:
        add_rule(ALLOW, "socket", *unix_stream)
        for name in ("bind", "listen", "accept", "accept4", "connect"):
            add_rule(ALLOW, name)

    add_rule(ALLOW if pid is None else ERRNO(0), "setpgid")
    if pid is None:
        for name in TEMPLATE_SYSCALLS:
            add_rule(ALLOW, name)
        for number in LANDLOCK_CALLS:
            rules.add_rule(ALLOW, number)
    elif landlock_abi >= ABI_WITH_SIGNALS:
        for name in ("kill", "tgkill", "tkill"):
            add_rule(ALLOW, name)
    else:
        add_rule(ALLOW, "kill", Arg(0, EQ, pid))
        add_rule(ALLOW, "tgkill", Arg(0, EQ, pid))

    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()
