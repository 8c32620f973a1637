"""Runs a command in a forked process, and kills it just before its Nth write."""

import itertools
import os
import signal
import sys
import traceback
import warnings

from sqlalchemy import Engine, event

from tests.support import internals

WRITE_EVENTS = {"os.rename", "os.mkdir", "os.remove", "os.rmdir", "os.truncate", "os.chmod"}
WRITE_FLAGS = os.O_WRONLY | os.O_RDWR


def run_until_write(course, arguments, write_index):
    """Return whether the process was killed, as opposed to finishing with fewer writes.

    A write is a file operation in the course's parent directory, or a database commit. The moment
    after a commit counts as one too.
    """
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        process_id = os.fork()
    if process_id == 0:
        exit_code = 1
        try:
            _install_kill_switch(str(course.root.parent), write_index)
            exit_code, output = internals.invoke_command(course.root, arguments)
            print(output if exit_code else "", end="", file=sys.__stderr__)
        except BaseException:
            traceback.print_exc(file=sys.__stderr__)
        finally:
            os._exit(exit_code)
    exit_code = os.waitstatus_to_exitcode(os.waitpid(process_id, 0)[1])
    assert exit_code in (0, -signal.SIGKILL)
    return exit_code != 0


def _install_kill_switch(directory, write_index):
    counter, process_id = itertools.count(), os.getpid()

    def count_write(*_):
        if os.getpid() == process_id and next(counter) == write_index:
            os.kill(process_id, signal.SIGKILL)

    def on_audit_event(name, arguments):
        is_write = name in WRITE_EVENTS or (name == "open" and arguments[2] & WRITE_FLAGS)
        if is_write and not isinstance(arguments[0], int):
            path = os.fsdecode(arguments[0])
            # A relative path is either in the course, or an entry that `rmtree` is deleting.
            if path.startswith(directory) or not os.path.isabs(path):
                count_write()

    event.listen(Engine, "commit", count_write)
    event.listen(Engine, "reset", count_write)
    sys.addaudithook(on_audit_event)
