"""A course and a practice copy that 0.1.0 made, brought up to date."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import nbformat
import pytest
import yaml
from nbgrader.api import Gradebook

from mlstrategy_course import sources
from mlstrategy_course.assignments.catalog import assignments
from mlstrategy_course.chapters.contents import chapters
from mlstrategy_course.starter import installed
from tests.site.support import build

pytestmark = pytest.mark.slow

EDITED = "book/training/gradient-checking.md"
ROOT_FILES = ("_config.yml", "_toc.yml")
HAND_IN = """
from pathlib import Path
from autograder.course import Course
from autograder.starter.simulation import simulated_notebooks
for name in ("peacetopia", "metrics"):
    for student, notebook in simulated_notebooks(Course.here(), name, 4):
        folder = Path("..", "late" if student == "sim004" else "downloads", name)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{student}.ipynb").write_text(notebook)
"""


def replace_in(path, old, new):
    assert old in (text := path.read_text(encoding="utf-8"))
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def contents(folder, *patterns):
    files = (file for pattern in patterns for file in folder.glob(pattern) if file.is_file())
    return {file.relative_to(folder): file.read_bytes() for file in files}


def listed(said, heading):
    line = next(each for each in said.replace("\n    ", " ").splitlines() if heading in each)
    return set(line.partition("): ")[2].split(", "))


@pytest.fixture(scope="module")
def mid_term(released, tmp_path_factory):
    course = tmp_path_factory.mktemp("term") / "course"
    released("init", course)
    subprocess.run([released.python, "-P", "-c", HAND_IN], cwd=course, check=True)
    for name in ("peacetopia", "metrics"):
        released("import", name, f"../downloads/{name}", cwd=course)
        released("grade", name, cwd=course)
    with Gradebook(f"sqlite:///{course}/gradebook.db", "ml-strategy") as gradebook:
        gradebook.update_or_create_assignment("metrics", duedate="2099-01-01 00:00:00 UTC")
        gradebook.find_submission("metrics", "sim001").notebooks[0].grades[0].manual_score = 0.25
        gradebook.db.commit()
    released("extend", "metrics", "sim002", "--days", 2, cwd=course)
    replace_in(course / EDITED, "\n## Take-away\n", "\n## Take-away\n\nBring a pencil.\n")
    replace_in(course / "_config.yml", "title: Machine", "title: Our Machine")
    replace_in(course / "_toc.yml", "parts:", "# Ours.\nparts:")
    replace_in(course / "source/goal/goal.ipynb", "right=[[", "right=[[1], [")
    replace_in(course / "source/splits/splits.ipynb", '"points": ', '"points": 1')
    shutil.rmtree(course / "source/ocr")
    (offered := course / "_build/html/_downloads/labs").mkdir(parents=True)
    (offered / "mismatch.zip").touch()
    return course


@pytest.fixture
def course(mid_term, tmp_path):
    return shutil.copytree(mid_term.parent, tmp_path / "term") / "course"


def test_an_upgrade_keeps_grades_edits_and_work_in_progress(autograder, released, course):
    def exported(command):
        command("export", "--to", "../grades.csv", cwd=course)
        return (course.parent / "grades.csv").read_text(encoding="utf-8")

    def key(name):
        notebook = json.loads((course / f"source/{name}/{name}.ipynb").read_bytes())
        return notebook["metadata"]["autograder"]["course_key"]

    held = ("peacetopia", "metrics")
    theirs = [EDITED, "imported/**/*", *(f"source/{n}/**/*" for n in ("goal", "splits", *held))]
    theirs += [f"release/{name}/**/*" for name in held]
    kept, grades, old_key = contents(course, *theirs), exported(released), key("training")
    # The migration moves each import's record into the gradebook.
    ledgers = [Path("imported", name, "ledger.json") for name in held]
    assert all(kept.pop(path) for path in ledgers)
    twin = shutil.copytree(course, course.with_name("twin"))

    said = autograder("upgrade", cwd=course).stdout
    assert contents(course, *theirs) == kept and exported(autograder) == grades
    assert listed(said, "as you have edited") == {EDITED, "goal", "splits"}
    assert listed(said, "students may hold") == {"peacetopia", "mismatch"}
    assert listed(said, "drops") == {"metrics"} and listed(said, "deleted") == {"ocr"}
    assert {"training", "streams", "book/training/dropout.md"} <= listed(said, "Updated")
    assert key("training") == key("real") == old_key
    assert {path.name for path in course.glob("release/*")} == set(assignments())
    assert (course / "newer" / EDITED).read_bytes() == (sources.ROOT / EDITED).read_bytes()
    assert (course / "discussion/dropout.md").exists()
    assert [page.docname for page in chapters(course)] == [page.docname for page in chapters()]
    assert "# Ours." in (course / "_toc.yml").read_text()

    everything = contents(course, "**/*")
    assert "Updated" not in autograder("upgrade", cwd=course).stdout
    assert contents(course, "**/*") == everything

    # Asked for, the quiz changes. What students already have is marked as 0.1.0 would mark it.
    assert listed(autograder("upgrade", *held, cwd=course).stdout, "Updated") == {"peacetopia"}
    for command, folder in [(released, twin), (autograder, course)]:
        for name in held:
            command("import", name, f"../late/{name}", cwd=folder)
            command("grade", name, cwd=folder)
        command("export", "--to", "grades.csv", cwd=folder)
    assert (course / "grades.csv").read_text() == (twin / "grades.csv").read_text()


def test_an_interrupted_upgrade_can_be_repeated_and_its_site_builds(autograder, course):
    # Python runs this at its start. It kills the command part of the way through an assignment.
    (course.parent / "sitecustomize.py").write_text(
        "import os, sys\n"
        "sys.addaudithook(lambda event, args: event == 'os.rename'"
        " and str(args[1]).endswith('source/gradients/labcheck.py') and os._exit(9))"
    )
    killed = autograder("upgrade", cwd=course, check=False, env={"PYTHONPATH": str(course.parent)})
    assert killed.returncode == 9
    said = autograder("upgrade", cwd=course).stdout
    assert "gradients" in listed(said, "Updated")
    assert listed(said, "as you have edited") == {EDITED, "goal", "splits"}
    assert listed(said, "with what this version needs added") == set(ROOT_FILES)

    # `make test` has run every other chapter, so only the edited one needs to run again.
    shutil.copytree(sources.ROOT / "_build" / "executed", course / "_build" / "executed")
    toc = yaml.safe_load((course / "_toc.yml").read_bytes())
    assert len(toc["parts"]) == 7
    build(course, check=False).check_returncode()
    page = (course / "_build/html" / EDITED).with_suffix(".html").read_text(encoding="utf-8")
    assert "Bring a pencil." in page and "Our Machine" in page
    assert (course / "_build/html/book/real/evaluating.html").exists()


def test_another_course_is_refused(autograder, tmp_path):
    (tmp_path / "source/ps1").mkdir(parents=True)
    done = autograder("upgrade", cwd=tmp_path, check=False)
    assert done.returncode == 1 and "did not make this course" in done.stderr
    assert not (tmp_path / "book").exists()


def test_practice_refreshes_only_what_a_learner_has_not_changed(autograder, released, tmp_path):
    released("practice", "--no-launch", cwd=tmp_path)
    mine = tmp_path / "practice"
    quiz, chapter = mine / "assignments/goal/goal.ipynb", mine / "chapters/02-one-number.ipynb"
    for number in range(1, 16):
        replace_in(quiz, f'answer_{number} = \\"\\"', f'answer_{number} = \\"b\\"')
    replace_in(chapter, "SEED = 0", "SEED = 7")
    run = nbformat.read(ran := mine / "chapters/12-dropout.ipynb", as_version=4)
    next(cell for cell in run.cells if cell.cell_type == "code").execution_count = 1
    nbformat.write(run, ran)
    (mine / "assignments/metrics/metrics.ipynb").rename(mine / "assignments/metrics/old.ipynb")
    work = ("assignments/goal/**/*", "assignments/metrics/old.ipynb", "chapters/02-*")
    before, score = contents(mine, *work), released("check", quiz, check=False).stdout

    said = autograder("practice", "--no-launch", cwd=tmp_path).stdout
    assert contents(mine, *work) == before
    assert listed(said, "Kept as you changed") == {"02-one-number", "goal"}
    assert {"12-dropout", "training", "streams"} <= listed(said, "Refreshed")
    now = autograder("check", quiz, check=False).stdout
    assert (
        now.partition("Score: ")[2].split()[:3] == score.partition("Score: ")[2].split()[:3] != []
    )
    helpers = {(mine / f"assignments/{n}/labcheck.py").read_bytes() for n in ("metrics", "judges")}
    assert len(helpers) == 1
    assert "(../assignments/regularization/regularization.ipynb)" in ran.read_text("utf-8")
    assert "Refreshed" not in autograder("practice", "--no-launch", cwd=tmp_path).stdout


def test_options_for_jupyterlab_are_not_taken_for_a_folder(autograder, tmp_path):
    autograder("practice", "--no-launch", "--", "--port", 9000, cwd=tmp_path)
    assert os.listdir(tmp_path) == ["practice"]
    assert Path(tmp_path, "practice", installed.RECORD).exists()
