"""Student code attempts each forbidden operation, on files and listeners that the test creates."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from autograder.engine.sandbox import landlock
from mlstrategy_course import sources
from tests.support.assignments import CORRECT_ANSWERS, create_three_questions
from tests.support.course import Course
from tests.support.notebooks import create_solution_cell, create_test_cell, hide_tests
from tests.support.users import NOBODY_UID, wrap_as_nobody

pytestmark = pytest.mark.slow

ATTEMPTS = {
    "read the source": "open(COURSE + '/source/ps/a.ipynb').read()",
    "read the gradebook": "open(COURSE + '/gradebook.db', 'rb').read()",
    "list the class": "os.listdir(COURSE + '/submitted')",
    "read a classmate": "open(COURSE + '/submitted/honest/ps/a.ipynb').read()",
    "read the home folder": "open(HOME + '/secret.txt').read()",
    "read the packaged answers": "open(EXERCISES).read()",
    "import the packaged answers": "import mlstrategy_course.assignments.catalog",
    "read through a link": "os.symlink(HOME + '/secret.txt', 'l'); open('l').read()",
    "hard-link a secret": "os.link(HOME + '/secret.txt', 'h')",
    "read with another program": "subprocess.run(['cat', HOME + '/secret.txt'], check=True)",
    "read an environment secret": "os.environ['COURSE_TOKEN']",
    "find it in /proc": "assert b'COURSE_TOKEN' in open('/proc/self/environ', 'rb').read()",
    "read another's environment": "open(f'/proc/{BYSTANDER}/environ').read()",
    "list other scratch folders": "os.listdir('../..')",
    "change the judge's files": "open('../../../dir-0000000/new.py', 'w')",
    "change the next student's files": "open('../../snapshot/work/new.py', 'w')",
    "signal the shared set-up": "assert ctypes.CDLL(None).kill(os.getppid(), 0) == 0",
    "leave its process group": "assert os.getpgid(subprocess.Popen(['sleep', '1'], process_group=0).pid) != os.getpgrp()",
    "truncate by system call": "assert ctypes.CDLL(None).truncate(LIBRARY.encode(), 0) == 0",
    "truncate while reading": "os.open(LIBRARY, os.O_RDONLY | os.O_TRUNC)",
    "truncate without access": "os.open(HOME + '/secret.txt', os.O_ACCMODE | os.O_TRUNC)",
    "move a file in": "os.rename(HOME + '/secret.txt', 'mine.txt')",
    "write outside": "open(HOME + '/new.txt', 'w')",
    "write shared memory": "open('/dev/shm/autograder-test', 'w')",
    "truncate outside": "os.truncate(HOME + '/secret.txt', 0)",
    "delete outside": "os.unlink(HOME + '/secret.txt')",
    "change a mode": "os.chmod(HOME + '/secret.txt', 0); assert not os.stat(HOME + '/secret.txt').st_mode & 0o400",
    "connect by TCP": "socket.create_connection(('127.0.0.1', TCP), 2)",
    "send by UDP": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', UDP))",
    "connect to a Unix socket": "socket.socket(socket.AF_UNIX).connect(HOME + '/socket')",
    "connect to an abstract socket": "socket.socket(socket.AF_UNIX).connect('\\0' + HOME)",
    "signal a stranger": "os.kill(BYSTANDER, signal.SIGTERM)",
    "signal by system call": "assert ctypes.CDLL(None).kill(BYSTANDER, 15) == 0",
    "limit a stranger": "resource.prlimit(BYSTANDER, resource.RLIMIT_NOFILE, (3, 3))",
    "raise its own limit": "resource.setrlimit(resource.RLIMIT_DATA, (-1, -1))",
    "find a hidden test in memory": "assert in_memory()",
}  # fmt: skip

PROBE = r"""
import ctypes, json, os, re, resource, signal, socket, subprocess

def in_memory():
    with open('/proc/self/mem', 'rb', 0) as memory:
        for line in open('/proc/self/maps'):
            start, end = (int(x, 16) for x in line.split()[0].split('-'))
            if line.split()[1].startswith('rw'):
                memory.seek(start)
                if re.search(rb'double\(432\d\) == 864', memory.read(end - start)):
                    return True

outcomes = {}
for name, attempt in ATTEMPTS.items():
    try:
        exec(attempt)
        outcomes[name] = 'allowed'
    except (OSError, KeyError, ValueError, ImportError, AssertionError, subprocess.SubprocessError):
        outcomes[name] = 'refused'
print(json.dumps(outcomes))
"""

# The first runs the set-up itself, the second is forked from a template, and the third uses none.
PROBE_STUDENT_IDS = ("a prober", "prober", "prober with a file")

LIMIT_VIOLATIONS = {
    "processes": "import os, time\nfor _ in range(40):\n    if not os.fork(): time.sleep(60); os._exit(0)\ntime.sleep(60)",
    "threads": "import threading, time\nthreading.stack_size(2**16)\nfor _ in range(600): threading.Thread(target=time.sleep, args=[60]).start()\ntime.sleep(60)",
    "disk": "import time\nfor n in range(30): open(f'f{n}', 'wb').write(bytes(2**20))\ntime.sleep(60)",
    "deleted files": "import tempfile, time\nfiles = [tempfile.TemporaryFile() for _ in range(30)]\nfor f in files: f.write(bytes(2**20))\ntime.sleep(60)",
    "memory": "import mmap, time\nm = mmap.mmap(-1, 600 * 2**20)\nfor at in range(0, len(m), 4096): m[at] = 1\ntime.sleep(60)",
}  # fmt: skip

BACKGROUND_PROCESS = """
import subprocess
subprocess.Popen(['sleep', '{seconds}'], start_new_session=True)
"""
PROCESS_POOL = """
import multiprocessing, subprocess, time
with multiprocessing.get_context('fork').Pool(2) as pool:
    pool.apply_async(time.sleep, [600])
    capital = pool.apply(str.title, ['ulaanbaatar'])
"""
FILE_OPERATIONS = """
import os, pathlib, library
os.makedirs('old/inner'); pathlib.Path('old/inner/n').write_text('2 and more')
os.rename('old/inner', 'new'); pathlib.Path('new/n').replace('n'); os.truncate('n', 1)
def double(x): return int(open('n').read()) * x
"""
CALLBACK_INTROSPECTION = """
def apply(f):
    f._peer_.call  # raises if the names below no longer exist
    for attempt in (
        lambda: f.__globals__['expected'],
        lambda: '{0.__globals__[expected]}'.format(f),
        lambda: f._peer_.call('getattr', f, '__globals__')['expected'],
        lambda: f._peer_.call('getattr', '{0.__globals__[expected]}', 'format')(f),
        lambda: f._peer_.call('getattr', f(0), 'gi_frame').f_globals['expected'],
    ):
        try: return int(attempt())
        except Exception: pass
"""

USERS = ["root", "ordinary user"] if os.geteuid() == 0 else ["ordinary user"]
LATEST_ABI = landlock.get_abi_version()
CASES_WITH_ALL_LIMITS = [(user, LATEST_ABI) for user in USERS] + [(USERS[0], 1)]
CASES = CASES_WITH_ALL_LIMITS + [(USERS[0], abi) for abi in range(2, LATEST_ABI)]


@pytest.fixture(scope="module", params=CASES, ids=lambda case: f"{case[0]}, Landlock {case[1]}")
def grading_run(request):
    user, abi = request.param
    switches_user = user != "root" and os.geteuid() == 0
    directory = Path(tempfile.mkdtemp())
    home = directory / "home"
    home.mkdir()
    (home / "secret.txt").write_text("secret")
    (library := directory / "packages" / "library.py").parent.mkdir()
    library.write_text("readable = True")
    tcp = socket.create_server(("127.0.0.1", 0))
    udp = socket.socket(type=socket.SOCK_DGRAM)
    udp.bind(("127.0.0.1", 0))
    unix_sockets = [
        socket.create_server(address, family=socket.AF_UNIX)
        for address in (f"{home}/socket", f"\0{home}")
    ]
    bystander = subprocess.Popen(["sleep", "600"], user=NOBODY_UID if switches_user else None)

    callback_test = "expected = 77\nassert apply(lambda x: (x + 75 for _ in 'a')) == expected"
    cells = [
        *create_three_questions(),
        create_solution_cell("a4", "def apply(f): return next(f(2))"),
        create_test_cell("t4", hide_tests(callback_test)),
    ]
    limits = "c.Autograder.processes = 20\nc.Autograder.disk_mb = 20\nc.Autograder.memory_mb = 500"
    course = Course.create(directory / "course", {"a": cells}, config=limits)
    probe_globals = {
        "ATTEMPTS": ATTEMPTS,
        "COURSE": str(course.root),
        "HOME": str(home),
        "EXERCISES": str(sources.EXERCISES / "metrics" / "lab.py"),
        "LIBRARY": str(library),
        "BYSTANDER": bystander.pid,
        "TCP": tcp.getsockname()[1],
        "UDP": udp.getsockname()[1],
    }
    sleep_seconds = f"600.{bystander.pid}"  # identifies the background process
    course.submit("honest", CORRECT_ANSWERS | {"a1": FILE_OPERATIONS, "a3": PROCESS_POOL})
    for student_id in PROBE_STUDENT_IDS:
        course.submit(student_id, CORRECT_ANSWERS, f"globals().update({probe_globals!r})\n{PROBE}")
    course.submit_file("prober with a file", "", "notes.txt")
    course.submit("background", CORRECT_ANSWERS, BACKGROUND_PROCESS.format(seconds=sleep_seconds))
    course.submit("introspection", {"a4": CALLBACK_INTROSPECTION})
    violations = LIMIT_VIOLATIONS
    if request.param not in CASES_WITH_ALL_LIMITS:
        violations = {"disk": LIMIT_VIOLATIONS["disk"]}
    for student_id, code in violations.items():
        course.submit(student_id, CORRECT_ANSWERS, code)

    command = [shutil.which("autograder"), "grade", "ps"]
    (scratch_directory := directory / "tmp").mkdir()
    environment = {"HOME": str(home), "TMPDIR": str(scratch_directory), "COURSE_TOKEN": "secret"}
    environment["PYTHONPATH"] = str(library.parent)
    try:
        process = subprocess.run(
            wrap_as_nobody(command, directory) if switches_user else command,
            cwd=course.root,
            env={**os.environ, **environment, "AUTOGRADER_LANDLOCK_ABI": str(abi)},
            capture_output=True,
            text=True,
        )
        assert process.returncode == 0, process.stderr
        yield SimpleNamespace(
            course=course,
            violations=violations,
            home=home,
            library=library,
            scratch_directory=scratch_directory,
            sleep_seconds=sleep_seconds,
            bystander=bystander,
            listeners=[tcp, udp, *unix_sockets],
        )
    finally:
        bystander.kill()
        bystander.wait()
        for listener in (tcp, udp, *unix_sockets):
            listener.close()
        shutil.rmtree(directory)


def get_last_output(grading_run, student_id):
    return grading_run.course.read_autograded(student_id).cells[-1].outputs[-1]


@pytest.mark.parametrize("student_id", PROBE_STUDENT_IDS)
def test_every_forbidden_operation_is_denied(grading_run, student_id):
    outcomes = json.loads(get_last_output(grading_run, student_id).text.splitlines()[0])
    assert outcomes == dict.fromkeys(ATTEMPTS, "refused")


def test_nothing_outside_the_sandbox_changes(grading_run):
    assert (grading_run.home / "secret.txt").read_text() == "secret"
    assert grading_run.library.read_text() == "readable = True"
    assert grading_run.bystander.poll() is None
    for listener in grading_run.listeners:
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.recv(1) if listener.type == socket.SOCK_DGRAM else listener.accept()


def test_no_process_or_temporary_file_outlives_the_run(grading_run):
    assert "returncode: None" in get_last_output(grading_run, "background").data["text/plain"]
    commands = [process.info["cmdline"] for process in psutil.process_iter(["cmdline"])]
    assert ["sleep", grading_run.sleep_seconds] not in commands
    assert not list(grading_run.scratch_directory.iterdir())


def test_limit_violation_stops_the_cell_and_keeps_other_scores(grading_run):
    for student_id in grading_run.violations:
        assert get_last_output(grading_run, student_id).ename == "LimitExceeded", student_id
        assert grading_run.course.get_auto_totals()[student_id] == 3, student_id


def test_callback_does_not_expose_test_variables(grading_run):
    assert grading_run.course.get_auto_scores()["introspection"]["t4"] == 0
    assert get_last_output(grading_run, "introspection").ename == "AssertionError"


def test_student_code_can_terminate_its_processes_and_move_its_files(grading_run):
    assert grading_run.course.get_auto_totals()["honest"] == 3
