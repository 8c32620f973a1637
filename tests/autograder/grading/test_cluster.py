"""Grading on a real Dask scheduler and two workers on loopback, over TLS."""

import json
import os
import subprocess
from contextlib import closing
from types import SimpleNamespace

import pytest
from distributed import LocalCluster

from autograder.grading.cluster import ClusterWorkers
from tests.support.assignments import CORRECT_ANSWERS, submit_random_answers
from tests.support.course import Course
from tests.support.processes import wait_until

pytestmark = pytest.mark.slow


@pytest.fixture
def cluster(tmp_path):
    key, certificate, scheduler_file = (
        tmp_path / name for name in ("key.pem", "cert.pem", "scheduler.json")
    )
    openssl_command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=grading"
    subprocess.run([*openssl_command.split(), "-keyout", key, "-out", certificate], check=True)
    environment = os.environ | {"DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION": "True"}
    environment["DASK_DISTRIBUTED__COMM__TLS__CA_FILE"] = str(certificate)
    for role in ("CLIENT", "SCHEDULER", "WORKER"):
        environment[f"DASK_DISTRIBUTED__COMM__TLS__{role}__CERT"] = str(certificate)
        environment[f"DASK_DISTRIBUTED__COMM__TLS__{role}__KEY"] = str(key)
    processes = []

    def start_dask(arguments):
        (directory := tmp_path / f"machine{len(processes)}").mkdir()
        options = "--host 127.0.0.1 --protocol tls --no-dashboard --dashboard-address 127.0.0.1:0"
        command = ["dask", *arguments.split(), *options.split()]
        processes.append(subprocess.Popen(command, cwd=directory, env=environment))
        return processes[-1]

    try:
        start_dask(f"scheduler --port 0 --scheduler-file {scheduler_file}")
        wait_until(lambda: scheduler_file.exists() and scheduler_file.read_text().endswith("}"))
        address = json.loads(scheduler_file.read_text())["address"]
        workers = [start_dask(f"worker {address} --nthreads 1 --no-nanny") for _ in range(2)]
        yield SimpleNamespace(address=address, workers=workers, environment=environment)
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_workers_that_join_later_add_slots():
    with (
        LocalCluster(
            n_workers=1,
            threads_per_worker=2,
            processes=False,
            protocol="tcp",
            host="127.0.0.1",
            dashboard_address=None,
        ) as local_cluster,
        closing(ClusterWorkers(local_cluster.scheduler_address, sandbox=True)) as workers,
    ):
        assert workers.slot_count == 2
        local_cluster.scale(3)
        wait_until(lambda: workers.slot_count == 6)


def test_killing_a_worker_changes_no_score(cluster, tmp_path):
    course = Course.create(tmp_path / "course", files={"data.txt": "7"})
    expected_totals = submit_random_answers(course, 24)
    reads_data = "open('data.txt')\n" + CORRECT_ANSWERS["a3"]
    course.submit("reads-data", CORRECT_ANSWERS | {"a3": reads_data})
    course.submit("cheat", {"a1": f"%run {course.get_source_path()}", "a2": "", "a3": ""})
    local_course = course.copy_to(tmp_path / "local")

    grader = course.start_grading("--scheduler", cluster.address, env=cluster.environment)
    wait_until(
        lambda: len(list(course.root.glob("autograded/*/ps"))) >= 8 or grader.poll() is not None
    )
    assert grader.poll() is None
    cluster.workers[0].kill()
    assert "26 graded" in grader.communicate()[0]

    assert course.get_auto_totals() == expected_totals | {"reads-data": 3, "cheat": 0}
    local_course.grade()
    assert local_course.get_auto_scores() == course.get_auto_scores()
