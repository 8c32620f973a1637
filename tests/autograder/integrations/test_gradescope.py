"""The real setup.sh and run_autograder, in an environment with only the package index settings."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from importlib.metadata import version
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell

from autograder.engine.plan import Plan
from autograder.integrations.gradescope.requirements import build_requirements
from tests.support.assignments import ARITHMETIC_ANSWERS, create_arithmetic_cells, find_secrets
from tests.support.course import Course
from tests.support.files import write_file

pytestmark = pytest.mark.slow

requires_root = pytest.mark.skipif(
    not hasattr(os, "geteuid") or os.geteuid(), reason="Gradescope's container runs as root"
)
INCORRECT_ANSWERS = {
    "double": "def double(x):\n    return x + 2",
    "halve": "def halve(x):\n    return x // 2",
}
PACKAGE_INDEX_PREFIXES = (
    "PIP_",
    "UV_",
    "SSL_",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "http_proxy",
    "https_proxy",
)


class Container:
    def __init__(self, directory):
        self.root = directory / "autograder"
        (directory / "tmp").mkdir()
        self.environment = {
            **{k: v for k, v in os.environ.items() if k.startswith(PACKAGE_INDEX_PREFIXES)},
            # The last entry replaces the download that a system with another Python would need.
            "PATH": f"/usr/sbin:/usr/bin:/sbin:/bin:{sys.base_prefix}/bin",
            "HOME": str(Path.home()),
            "TMPDIR": directory / "tmp",
            "GRADESCOPE_ROOT": self.root,
            "GRADESCOPE_TOOLS": directory / "tools",
        }

    def run(self, *command, **environment):
        environment |= self.environment
        process = subprocess.run(
            command, cwd=self.root, env=environment, capture_output=True, text=True
        )
        assert process.returncode == 0, process.stdout + process.stderr
        return process.stdout

    def submit(self, files, **environment):
        shutil.rmtree(self.root / "submission", ignore_errors=True)
        for name, content in files.items():
            write_file(self.root / "submission" / name, content)
        self.last_output = self.run(self.root / "source/run_autograder", **environment)
        return json.loads((self.root / "results/results.json").read_text())


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = Course.create(
        tmp_path_factory.mktemp("gradescope"),
        {"sums": create_arithmetic_cells()},
        config="c.LateSubmissionPlugin.penalty_method = 'zero'",
        files={"helpers.py": ""},
        assignment_id="ps1",
    )
    course.submit("s424242", INCORRECT_ANSWERS)
    course.grade()
    assert "7 autograder points" in course.run("gradescope", "ps1")
    return course


@pytest.fixture(scope="module")
def container(course):
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)  # Other users must be able to read Python, as in /opt.
        container = Container(Path(name))
        (container.root / "results").mkdir(parents=True)
        with zipfile.ZipFile(course.root / "gradescope/ps1.zip") as archive:
            for entry in archive.infolist():
                path = archive.extract(entry, container.root / "source")
                os.chmod(path, entry.external_attr >> 16)
        assert "scores the same here" in container.run("bash", "source/setup.sh")
        yield container


def filter_tests(results, visibility):
    return [test for test in results["tests"] if test["visibility"] == visibility]


def test_bundle_has_no_student_data_and_requires_none_of_our_packages(course):
    with zipfile.ZipFile(course.root / "gradescope/ps1.zip") as archive:
        content = b"".join(map(archive.read, archive.namelist()))
        pins = archive.read("requirements.txt").decode()
    assert b"s424242" not in content and b"x + 2" not in content
    assert "nbgrader==" in pins and "autograder" not in pins and "mlstrategy" not in pins
    output = course.run("gradescope", "ps1", "--package", "mlstrategy", succeeds=False)
    assert "not installed here from a package index" in output


def test_imported_package_is_pinned_unless_a_support_file_shadows_it():
    def get_pins(**modules):
        files = {f"{name}.py": text.encode() for name, text in modules.items()}
        return build_requirements([Plan("ps1", (), files)], ()).split()

    assert f"statsmodels=={version('statsmodels')}" in get_pins(a="def f(): import statsmodels.api")
    assert get_pins(a="import statsmodels, os", statsmodels="") == get_pins()


@requires_root
def test_scores_equal_a_local_run_and_hidden_results_wait_for_publication(course, container):
    notebook = course.fill_notebook_json(INCORRECT_ANSWERS)
    results = container.submit({"ps1/Copy of sums.ipynb": notebook, "__MACOSX/._x.ipynb": ""})
    with course.open_gradebook() as gradebook:
        local_score = gradebook.find_submission("ps1", "s424242").code_score
    visible, hidden = filter_tests(results, "visible"), filter_tests(results, "after_published")
    assert len(visible) + len(hidden) == len(results["tests"])
    assert results["score"] == local_score == 0
    assert [test["status"] for test in visible] == ["passed", "failed", "passed"]
    assert not any("score" in test for test in visible) and "rounds down" not in str(visible)
    assert [(test["score"], test["max_score"]) for test in hidden] == [(0, 4), (0, 3)]
    assert "rounds down" in hidden[1]["output"]
    assert not find_secrets(json.dumps(results))


@requires_root
@pytest.mark.parametrize("environment", [{}, {"AUTOGRADER_LANDLOCK_ABI": "0"}], ids=str)
def test_student_code_cannot_read_the_tests_or_write_the_results(course, container, environment):
    probe = f"""
import glob, os
paths = glob.glob("{container.root.parent}/tmp/*/course/source/ps1/sums.ipynb")
tries = [(path, "r") for path in [*paths, "{container.root}/source/course/source/ps1/sums.ipynb"]]
opened = []
for path, mode in [*tries, ("{container.root}/results/results.json", "w")]:
    try:
        opened.append(open(path, mode).name)
    except OSError:
        pass
raise ValueError(f"user {{os.getuid()}} opened {{opened}}.")
"""
    notebook = course.fill_notebook(ARITHMETIC_ANSWERS)
    notebook.cells.insert(1, new_code_cell(probe))
    results = container.submit({"sums.ipynb": json.dumps(notebook)}, **environment)
    output = filter_tests(results, "visible")[1]["output"]
    assert "opened []." in output and results["score"] == 7
    assert not environment or "user 0 " not in output


@requires_root
def test_truncated_notebook_is_reported_to_student_and_instructor(course, container):
    results = container.submit({"sums.ipynb": course.fill_notebook_json()[:-20]})
    [test] = filter_tests(results, "visible")
    assert test["status"] == "failed" and "cut short" in test["output"]
    assert "Needs review" in container.last_output and results["extra_data"]["needs_review"]
