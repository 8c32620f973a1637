"""Away from the checkout: everything from a wheel or a git URL, and each part alone."""

import csv
import os
import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

import nbformat
import pytest
import yaml

import autograder
from tests.support.assignments import create_three_questions
from tests.support.notebooks import KERNELSPEC

ROOT = Path(__file__).parents[1]


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


@pytest.fixture(params=["wheel", "git"])
def installed(request, tmp_path):
    """A new environment that borrows the dependencies, but not the checkout, from this one."""
    venv.create(environment := tmp_path / "environment", symlinks=True)
    python = environment / "bin" / "python"
    source = f"git+{ROOT.as_uri()}"
    if request.param == "wheel":
        run("uv", "build", "--out-dir", tmp_path / "dist", ROOT)
        (source,) = (tmp_path / "dist").glob("*.whl")
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", source)
    packages = Path(sysconfig.get_path("purelib", vars={"base": environment}))
    # The .pth files in a folder named by a .pth file are not read, so the editable install is not.
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return environment / "bin"


@pytest.mark.slow
def test_demo_runs_and_its_book_builds(installed, tmp_path):
    course = tmp_path / "course"
    environment = {**os.environ, "PATH": f"{installed}{os.pathsep}{os.environ['PATH']}"}
    options = {"cwd": tmp_path, "env": environment}
    assert str(tmp_path) in run(
        installed / "python", "-c", "import mlstrategy_course as m; print(m)", **options
    )

    output = run(installed / "autograder", "demo", course, "--students", 3, **options)
    assert "3 graded" in output and "Needs review" not in output
    assert len(list(course.glob("feedback/*/*/*.html"))) == 6

    # Every chapter is built and run by `make test`. Here one shows that the build can.
    toc = yaml.safe_load((course / "_toc.yml").read_text())
    assert all((course / f"{c['file']}.md").exists() for p in toc["parts"] for c in p["chapters"])
    toc["parts"] = [{"caption": "One", "chapters": [{"file": "book/training/gradient-checking"}]}]
    (course / "_toc.yml").write_text(yaml.safe_dump(toc))
    build = "from jupyter_book.cli.main import main; main()"
    run(installed / "python", "-c", build, "build", course, **options)
    page = course / "_build" / "html" / "book" / "training" / "gradient-checking.html"
    assert 'type="range"' in page.read_text()
    assert len(list(course.glob("_build/html/_downloads/library/*.whl"))) == 1


def alone(source, tmp_path):
    """The `bin` folder of a new environment with `source` and its dependencies, and their names."""
    venv.create(environment := tmp_path / "environment", symlinks=True)
    python = ["--python", environment / "bin" / "python"]
    run("uv", "pip", "install", *python, "--constraints", ROOT / "constraints.txt", source)
    names = run("uv", "pip", "list", *python, "--format", "freeze").lower()
    return environment / "bin", {line.partition("==")[0] for line in names.split()}


@pytest.mark.slow
def test_the_site_s_wheel_is_the_library_alone_small_and_without_answers(tmp_path):
    (wheel,) = ROOT.glob("_build/html/_downloads/library/*.whl")
    programs, names = alone(wheel, tmp_path)
    assert not names & {"nbgrader", "jupyter-book", "scikit-learn", "pandas", "mlstrategy"}
    files = [file for file in (tmp_path / "environment/lib").rglob("*") if file.is_file()]
    run(programs / "python", "-m", "compileall", "-q", tmp_path / "environment/lib")  # as pip does
    on_disk = (file for file in (tmp_path / "environment/lib").rglob("*") if file.is_file())
    assert sum(file.stat().st_size for file in on_disk) < 250e6
    ours = [file for file in files if "mlstrategy" in file.parts]
    assert ours and not any(b"BEGIN SOLUTION" in file.read_bytes() for file in ours)
    assert not [file for file in files if {"mlstrategy_course", "autograder"} & set(file.parts)]

    rows = "".join(f"{at % 2},{int(at % 2 != (at % 10 == 0))}\n" for at in range(200))
    (tmp_path / "mine.csv").write_text(f"label,prediction\n{rows}")
    assert "10" in run(programs / "mlstrategy", "audit", "mine.csv", cwd=tmp_path)
    assert "10.0%" in (tmp_path / "mine.audit.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_grader_alone_takes_a_course_from_release_to_export(tmp_path):
    programs, names = alone(ROOT / "autograder", tmp_path)
    assert not names & {"jupyter-book", "scikit-learn", "mlstrategy", "mlstrategy-library"}
    notebook = nbformat.v4.new_notebook(
        cells=create_three_questions(), metadata={"kernelspec": KERNELSPEC}
    )
    for folder in ("source/ps", "submitted/ada/ps"):
        (tmp_path / "course" / folder).mkdir(parents=True)
        nbformat.write(notebook, tmp_path / "course" / folder / "a.ipynb")
    options = {"cwd": tmp_path / "course", "env": {**os.environ, "PATH": os.defpath}}
    for command in ("release", "grade", "feedback", "report", "similar"):
        run(programs / "autograder", command, "ps", **options)
    run(programs / "autograder", "export", "--to", "grades.csv", **options)
    (row,) = csv.DictReader((tmp_path / "course/grades.csv").open(encoding="utf-8-sig"))
    assert (row["status"], float(row["score"])) == ("graded", 3)
    assert "practice" not in run(programs / "autograder", "--help", **options)


def test_the_whole_needs_what_its_parts_need_and_no_name_of_ours():
    def project(folder):
        about = tomllib.loads((ROOT / folder / "pyproject.toml").read_text("utf-8"))["project"]
        extras = [line for lines in about["optional-dependencies"].values() for line in lines]
        return about, {*about["dependencies"], *extras}

    (whole, everything), *parts = map(project, [".", "autograder", "mlstrategy"])
    ours = (whole["name"], "autograder", *(about["name"] for about, _ in parts))
    for about, needs in parts:
        assert needs <= set(whole["dependencies"])
        assert about.get("version", autograder.__version__) == whole["version"]
    assert not [line for line in everything if line.startswith(ours)]
