"""Runs the student and the judge as separate Unix users, in a container without Landlock."""

import os

# No account needs to exist for these.
STUDENT, JUDGE, GROUP = 61001, 61002, 61001
UNREADABLE_ADVICE = "Install Python and its packages where every user can read them."


def switch_user(user: int) -> None:
    os.setgroups([])
    os.setgid(GROUP)
    os.setuid(user)
    os.umask(0o007)
    os.environ["USER"] = "student"


def grant_access(directory: str, *, writable: bool) -> None:
    """Give both users access to `directory`. Call it before any student code runs there."""
    mode = 0o770 if writable else 0o750
    for parent, _, names in os.walk(directory):
        for path in (parent, *(os.path.join(parent, name) for name in names)):
            os.chown(path, STUDENT if writable else 0, GROUP)
            os.chmod(path, mode if path == parent else mode & 0o660)
