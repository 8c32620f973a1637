"""`jupyter-book build .` on the sample book, as its author and as an instructor."""

import os
import re
import shutil
import subprocess
import sys
import zipfile

import nbformat
import pytest

from mlstrategy_course import sources
from mlstrategy_course.chapters.execution import LIBRARY, execute
from mlstrategy_course.site.outputs import STRICT_VARIABLE
from tests.site.support import PAGES, build, copy_sample

pytestmark = pytest.mark.slow

PAGE = "_build/html/book/everything.html"


@pytest.fixture
def folder(sample, tmp_path):
    """The sample's sources, with its chapter already executed."""
    shutil.copytree(sample.parent / "executed", tmp_path / "_build" / "executed")
    return copy_sample(tmp_path)


def edit(path, old, new):
    assert old in path.read_text(encoding="utf-8")
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


def test_a_change_in_the_library_runs_a_chapter_again_but_one_in_prose_does_not(folder):
    library = shutil.copytree(LIBRARY, folder / ".library" / "mlstrategy")
    edit(folder / "book/everything.md", "The well is deep.", "The well is dry.")
    assert "executed book/" not in build(folder, PYTHONPATH=str(library.parent)).stdout
    assert "The well is dry." in (folder / PAGE).read_text(encoding="utf-8")

    edit(library / "challenge.py", "Not yet.", "Keep going.")
    build(folder, PYTHONPATH=str(library.parent))
    assert "Keep going." in (folder / PAGE).read_text(encoding="utf-8")


def test_a_false_claim_fails_a_plain_build(folder):
    edit(folder / "book/everything.md", "SEED >= 0", "SEED > 0")
    done = build(folder, check=False)
    assert done.returncode != 0 and "build succeeded" not in done.stdout
    assert "book/everything.md" in done.stdout and "AssertionError: a claim" in done.stdout


def test_a_deprecation_warning_fails_only_a_strict_build_even_from_the_cache(folder):
    with (folder / "book/everything.md").open("a", encoding="utf-8") as page:
        page.write(
            "\n```{code-cell} ipython3\nimport warnings\n"
            "warnings.warn('renamed'.upper(), FutureWarning)\n```\n"
        )
    assert "FutureWarning: RENAMED" in build(folder, **{STRICT_VARIABLE: "0"}).stdout
    assert "RENAMED" not in (folder / PAGE).read_text(encoding="utf-8")

    strict = build(folder, "-W", "--keep-going", check=False, **{STRICT_VARIABLE: "1"})
    assert strict.returncode != 0 and "executed book/" not in strict.stdout
    assert "WARNING: book/everything.md uses a deprecated API" in strict.stdout


def test_deprecations_are_recorded_apart_from_other_warnings(tmp_path):
    source = """
import warnings, numpy
warnings.warn("first", DeprecationWarning)
warnings.warn("second", numpy.exceptions.VisibleDeprecationWarning)
exec("warnings.warn('third', DeprecationWarning)", vars() | {"__name__": "mlstrategy.metrics"})
warnings.warn("overflow", RuntimeWarning)
"""
    run = execute([source], tmp_path)
    messages = re.findall(r"Warning: (\w+)", "".join(run.deprecations))
    assert sorted(messages) == ["first", "second", "third"]
    (warning,) = run.warnings
    assert "RuntimeWarning: overflow" in warning


def test_without_npm_the_book_builds_and_says_what_it_lacks(folder):
    edit(folder / "package.json", "mlstrategy-site", "never-fetched")
    said = build(folder, PATH=os.path.dirname(sys.executable)).stdout
    assert said.count("npm is missing") == 1
    page = (folder / PAGE).read_text(encoding="utf-8")
    assert "mathjax" in page and "total 1" in page and ">Run<" not in page


def test_a_fetch_that_fails_stops_the_build_with_its_cause(folder):
    edit(folder / "package.json", "mlstrategy-site", "never-fetched")
    (npm := folder / "npm").write_text("#!/bin/sh\necho 'no space left' >&2; exit 1")
    npm.chmod(0o755)
    done = build(folder, check=False, PATH=f"{folder}{os.pathsep}{os.environ['PATH']}")
    assert done.returncode != 0 and "no space left" in done.stdout


def test_a_figure_outlives_its_names_but_a_change_to_its_data_is_reported(tmp_path):
    draws = """
from mlstrategy.figures import figure
from mlstrategy.widgets import explore, slider
sizes = [1, 2]
def size(at):
    return sizes[at]
@explore(caption="", alt="", hint="", at=slider("Size", [0, 1]))
def draw(at):
    return figure(title=str(size(at)))[0]
"""
    run = execute([draws, "sizes = None"], tmp_path)
    assert run.tracebacks + run.warnings == []
    (warning,) = execute([draws, "sizes[1] = 3"], tmp_path).warnings
    assert "'Size' draws another picture" in warning


def test_a_course_publishes_its_own_lab_and_nothing_secret_until_told_not_to(autograder, folder):
    course = folder / "course"
    autograder("init", course)
    assert all((course / f"{page.docname}.md").exists() for page in PAGES)
    shutil.copytree(folder / "_build", course / "_build")
    copy_sample(course)
    with (course / "book/other.md").open("a") as page:
        page.write("\n```{assignments}\nlab: goal\n```\n")
    source = course / "source/metrics/metrics.ipynb"
    lab = nbformat.read(source, as_version=4)
    lab.cells[0].source += "\n\nDue on Friday."
    nbformat.write(lab, source)
    for secret in ["submitted/ada/metrics/metrics.ipynb", "release/goal/goal.ipynb", "notes.md"]:
        (course / secret).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, course / secret)

    build(course)
    site = course / "_build" / "html"
    assert {path.name for path in site.rglob("*.html")} == {
        "index.html",
        "everything.html",
        "other.html",
        "search.html",
        "01-everything.html",
        "02-other.html",
    }
    assert {path.relative_to(site).as_posix() for path in site.rglob("*.ipynb")} == {
        f"_downloads/notebooks/{name}.ipynb" for name in ("00-index", "01-everything", "02-other")
    }
    assert [path.name for path in site.glob("_downloads/labs/*")] == ["metrics.zip"]
    with zipfile.ZipFile(site / "_downloads/labs/metrics.zip") as archive:
        student = archive.read("metrics/metrics.ipynb").decode()
    assert "Due on Friday." in student and "YOUR CODE HERE" in student
    assert "BEGIN SOLUTION" not in student and "HIDDEN TESTS" not in student

    edit(course / "_config.yml", "book_lab_downloads: true", "book_lab_downloads: false")
    build(course)
    assert not list(site.glob("_downloads/labs/*"))
    assert "metrics.zip" not in (course / PAGE).read_text(encoding="utf-8")


def test_copying_the_sources_keeps_an_instructors_edits(tmp_path):
    (tmp_path / "_config.yml").write_text("title: Ours")
    sources.copy_to(tmp_path)
    assert (tmp_path / "_config.yml").read_text() == "title: Ours"
    assert (tmp_path / f"{PAGES[1].docname}.md").exists() and not list(tmp_path.rglob("*.py"))


def test_running_a_chapter_reports_a_solution_that_misses_its_challenge(folder):
    edit(folder / "book/everything.md", 'with: "size = 4"', 'with: "size = 5"')
    command = [sys.executable, "-m", "mlstrategy_course.run", "book/everything.md", "--seed", "1"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 1 and "solution does not meet its challenge" in done.stdout
