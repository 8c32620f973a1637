"""The course builder: an nbgrader course in a directory, driven through the command line."""

import json
import shutil
import sqlite3
import subprocess
import sys
import warnings
from contextlib import chdir, closing, contextmanager
from functools import cache
from textwrap import dedent
from unittest.mock import patch

import nbformat
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_notebook
from nbgrader import api
from nbgrader.converters import Autograde, GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from sqlalchemy.exc import SAWarning
from traitlets.config.loader import PyFileConfigLoader

from tests.support import internals
from tests.support.assignments import create_three_questions
from tests.support.files import (
    ZIP_DATE,
    create_zip,
    read_csv_rows,
    read_page_text,
    read_text_files,
    write_file,
)
from tests.support.notebooks import KERNELSPEC, find_cell, get_grade_id
from tests.support.processes import run_process

COURSE_ID = "maths"
PLUGIN_CONFIG = "import autograder.plugin\nautograder.plugin.configure(c)"
GRADES_JOIN = """
    grade g join base_cell c on c.id = g.cell_id
    join submitted_notebook n on n.id = g.notebook_id
    join submitted_assignment s on s.id = n.assignment_id"""

# nbgrader starts an `alembic` process for each new gradebook.
_get_alembic_version = cache(api.get_alembic_version)


def parse_review_reasons(output):
    """Return the review reasons that `autograder grade` printed, by student id."""
    lines = output.partition("Needs review")[2].splitlines()[1:]
    return dict(line.strip().split(": ", 1) for line in lines if line.startswith("  "))


class Course:
    """A course directory, with the assignment and notebook that its methods default to.

    The constructor writes nothing. Downloads and exports go in the parent of `root`.
    """

    def __init__(self, root, assignment_id="ps", notebook_id="a"):
        self.root, self.assignment_id, self.notebook_id = root, assignment_id, notebook_id
        self.source_directory = root / "source" / assignment_id
        self.release_directory = root / "release" / assignment_id
        self.last_output = ""

    @classmethod
    def create_empty(cls, root, config="", **ids):
        course = cls(root, **ids)
        course.write_config(config)
        return course

    @classmethod
    def create(
        cls,
        root,
        notebooks=None,
        *,
        config="",
        files=None,
        metadata=None,
        assignment_id="ps",
        generate=True,
    ):
        """Write a course with one assignment and, if `generate`, release it with stock nbgrader.

        `notebooks` maps notebook ids to cells, and `files` maps support files' paths to text.
        """
        notebooks = notebooks or {"a": create_three_questions()}
        ids = {"assignment_id": assignment_id, "notebook_id": next(iter(notebooks))}
        course = cls.create_empty(root, config, **ids)
        for notebook_id, cells in notebooks.items():
            course._write_source_notebook(cells, notebook_id, metadata)
        for path, text in (files or {}).items():
            write_file(course.source_directory / path, dedent(text))
        if generate:
            course.generate_with_stock_nbgrader()
        return course

    def copy_to(self, root):
        return Course(shutil.copytree(self.root, root), self.assignment_id, self.notebook_id)

    def select_assignment(self, assignment_id):
        """Return the same course with another default assignment."""
        return Course(self.root, assignment_id, self.notebook_id)

    # Commands

    def run(self, *arguments, succeeds=True):
        """Run `autograder` in this process, assert its outcome, and return its output."""
        exit_code, self.last_output = internals.invoke_command(self.root, arguments)
        assert (exit_code == 0) == succeeds, self.last_output
        return self.last_output

    def run_rejected(self, *arguments):
        """Assert that the command fails with one line and changes nothing. Return that line."""
        state_before = self.snapshot_state()
        (line,) = self.run(*arguments, succeeds=False).splitlines()
        assert self.snapshot_state() == state_before
        return line

    def run_subprocess(self, *arguments, check=True, env=None):
        """Run the installed `autograder` executable, and return the `CompletedProcess`."""
        return run_process("autograder", *arguments, cwd=self.root, check=check, env=env)

    def get_error_line(self, *arguments, env=None):
        """Assert that the executable exits with status 1 and one line on stderr, and return it."""
        process = self.run_subprocess(*arguments, check=False, env=env)
        assert process.returncode == 1
        (line,) = process.stderr.splitlines()
        return line

    def start_grading(self, *options, **popen_options):
        command = ["autograder", "grade", self.assignment_id, *options]
        return subprocess.Popen(
            command, cwd=self.root, stdout=subprocess.PIPE, text=True, **popen_options
        )

    def run_nbgrader(self, *arguments, fast_start=False):
        """Run stock nbgrader. `fast_start` makes it skip imports that it does not use."""
        fast_program = [sys.executable, "-P", "-c", internals.NBGRADER_FAST_START]
        return run_process(
            *(fast_program if fast_start else ["nbgrader"]), *arguments, cwd=self.root
        )

    def generate_with_stock_nbgrader(self):
        self._run_stock_converter(GenerateAssignment, force=True)

    def grade_with_stock_nbgrader(self):
        with warnings.catch_warnings(action="ignore", category=SAWarning):  # from nbgrader's API
            self._run_stock_converter(Autograde)

    def _run_stock_converter(self, converter_class, **options):
        with chdir(self.root), patch.object(api, "get_alembic_version", _get_alembic_version):
            config = PyFileConfigLoader("nbgrader_config.py", str(self.root)).load_config()
            directory = CourseDirectory(config=config, assignment_id=self.assignment_id)
            converter_class(coursedir=directory, config=config, **options).start()

    def grade(self, *options):
        return self.run("grade", self.assignment_id, *options)

    # Configuration, source and release

    def write_config(self, lines):
        header = f"c = get_config()\nc.CourseDirectory.course_id = {COURSE_ID!r}"
        write_file(self.root / "nbgrader_config.py", f"{header}\n{dedent(lines)}\n")

    def append_config(self, *lines):
        with (self.root / "nbgrader_config.py").open("a") as stream:
            stream.writelines(f"{line}\n" for line in lines)

    def get_source_path(self, notebook_id=None):
        return self.source_directory / f"{notebook_id or self.notebook_id}.ipynb"

    def write_source(self, *cells, notebook_id=None):
        """Replace a source notebook. Cell ids are stable, as when an instructor edits the file."""
        for index, cell in enumerate(cells):
            cell.id = get_grade_id(cell) or f"cell-{index}"
        self._write_source_notebook(cells, notebook_id)

    def _write_source_notebook(self, cells, notebook_id, metadata=None):
        # The cells bypass nbformat's validation, since some tests write invalid notebooks.
        notebook = new_notebook(metadata={"kernelspec": KERNELSPEC, **(metadata or {})})
        write_file(self.get_source_path(notebook_id), json.dumps(notebook | {"cells": cells}))

    def replace_in_source(self, old, new):
        text = self.get_source_path().read_text()
        assert old in text
        self.get_source_path().write_text(text.replace(old, new))

    def release(self, *cells, options=(), notebook_id=None):
        """Write `cells`, if any, as the source notebook, and run `autograder release`."""
        if cells:
            self.write_source(*cells, notebook_id=notebook_id)
        return self.run("release", self.assignment_id, *options)

    def read_release(self, notebook_id=None):
        return (self.release_directory / f"{notebook_id or self.notebook_id}.ipynb").read_text()

    def build_release_files(self):
        return internals.build_release_files(self.source_directory)

    # Submissions

    def fill_notebook(self, answers=None, *extra_cells, notebook_id=None, release_text=None):
        """Return the released notebook, or `release_text`, with `answers` filled in by grade id.

        A string answer is the cell's source, and a number for `aN` is assigned to `xN`.
        `extra_cells` are appended, a string as a code cell.
        """
        notebook = nbformat.reads(release_text or self.read_release(notebook_id), 4)
        for grade_id, answer in (answers or {}).items():
            source = answer if isinstance(answer, str) else f"x{grade_id[1:]} = {answer}"
            find_cell(notebook, grade_id).source = dedent(source).strip()
        notebook.cells += [
            new_code_cell(dedent(cell).strip()) if isinstance(cell, str) else cell
            for cell in extra_cells
        ]
        return notebook

    def fill_notebook_json(self, answers=None, *extra_cells, **options):
        return json.dumps(self.fill_notebook(answers, *extra_cells, **options))

    def get_student_path(self, step, student_id, filename=None):
        """`step` is "submitted", "autograded" or "feedback". The default file is the notebook."""
        filename = filename or f"{self.notebook_id}.{'html' if step == 'feedback' else 'ipynb'}"
        return self.root / step / student_id / self.assignment_id / filename

    def submit_file(self, student_id, content, filename=None):
        """Write text or a notebook to `submitted/`, and return its path."""
        text = content if isinstance(content, str) else json.dumps(content)
        return write_file(self.get_student_path("submitted", student_id, filename), text)

    def submit(self, student_id, answers=None, *extra_cells, release_text=None, timestamp=None):
        """Submit the result of `fill_notebook`."""
        notebook = self.fill_notebook(answers, *extra_cells, release_text=release_text)
        self.submit_file(student_id, notebook)
        if timestamp:
            self.submit_file(student_id, timestamp, "timestamp.txt")

    def write_download(self, files, date=ZIP_DATE):
        return write_file(self.root.parent / "download.zip", create_zip(files, date))

    def write_table(self, content):
        """Write a roster or an LMS gradebook, and return its path."""
        return write_file(self.root.parent / "table.csv", content)

    def import_files(self, files, *options, date=ZIP_DATE, succeeds=True):
        download = self.write_download(files, date)
        return self.run("import", self.assignment_id, download, *options, succeeds=succeeds)

    def read_submitted_files(self):
        """Return the text of each submitted file, by "STUDENT_ID/PATH"."""
        files = read_text_files(self.root / "submitted")
        return {path.replace(f"/{self.assignment_id}/", "/"): text for path, text in files.items()}

    def read_archived_uploads(self):
        """Return the sorted contents of the imported files that are not in `submitted/`."""
        files = read_text_files(self.root / "imported" / self.assignment_id)
        return sorted(files.values())

    # Results

    def export_rows(self, *options):
        """Export to `out.csv` beside the course, and return its rows."""
        path = self.root.parent / "out.csv"
        self.run("export", "--to", path, *options)
        return read_csv_rows(path)

    def export_grades(self, *options):
        """Return each student's final score, such as "3/4", or else their status."""
        return {
            row["student_id"]: f"{row['score']}/{row['max_score']}"
            if row["score"]
            else row["status"]
            for row in self.export_rows(*options)
        }

    def grade_and_export(self):
        self.grade()
        return self.export_grades()

    def read_autograded(self, student_id, notebook_id=None):
        filename = notebook_id and f"{notebook_id}.ipynb"
        return nbformat.read(self.get_student_path("autograded", student_id, filename), 4)

    def read_feedback(self, student_id, notebook_id=None):
        filename = notebook_id and f"{notebook_id}.html"
        return read_page_text(self.get_student_path("feedback", student_id, filename))

    def generate_feedback(self, student_id, notebook_id=None):
        """Run `autograder feedback` for the class, and return the text of one student's page."""
        self.run("feedback", self.assignment_id)
        return self.read_feedback(student_id, notebook_id)

    # The gradebook

    @contextmanager
    def open_gradebook(self):
        """Yield nbgrader's `Gradebook`, and commit on exit."""
        with api.Gradebook(f"sqlite:///{self.root / 'gradebook.db'}", COURSE_ID) as gradebook:
            yield gradebook
            gradebook.db.commit()

    def query(self, sql):
        """Run SQL on nbgrader's own tables."""
        with closing(sqlite3.connect(self.root / "gradebook.db", timeout=60)) as db, db:
            return db.execute(sql).fetchall()

    def set_due_date(self, due_date):
        """Set the due date through nbgrader, as formgrader does."""
        with self.open_gradebook() as gradebook:
            gradebook.update_or_create_assignment(self.assignment_id, duedate=due_date)

    def set_manual_grade(self, student_id, grade_id, score=None, comment=None):
        """Set a score, a comment or both, as formgrader does."""
        key = (grade_id, self.notebook_id, self.assignment_id, student_id)
        with self.open_gradebook() as gradebook:
            if score is not None:
                grade = gradebook.find_grade(*key)
                grade.manual_score, grade.needs_manual_grade = score, False
            if comment is not None:
                gradebook.find_comment(*key).manual_comment = comment

    def set_manual_scores(self, student_id, **scores):
        for grade_id, score in scores.items():
            self.set_manual_grade(student_id, grade_id, score)

    def get_manual_grades(self, grade_id):
        """Return `(score, comment)` by sorted student id. The score is None while it is pending."""
        manual_grades = {}
        with self.open_gradebook() as gradebook:
            for submission in gradebook.assignment_submissions(self.assignment_id):
                key = (grade_id, self.notebook_id, self.assignment_id, submission.student_id)
                grade = gradebook.find_grade(*key)
                score = None if grade.needs_manual_grade else grade.manual_score
                comment = gradebook.find_comment(*key).manual_comment
                manual_grades[submission.student_id] = score, comment
        return dict(sorted(manual_grades.items()))

    def get_manual_scores(self, grade_id):
        return [score for score, _ in self.get_manual_grades(grade_id).values()]

    def get_stored_manual_scores(self):
        """Return each `(student_id, grade_id, score)`, including those of removed questions."""
        current = self.query(f"select s.student_id, c.name, g.manual_score from {GRADES_JOIN}")
        return set(current) | internals.get_archived_scores(self)

    def get_auto_scores(self):
        """Return the automatic scores by student id, then by grade id."""
        scores = {}
        rows = self.query(f"select s.student_id, c.name, g.auto_score from {GRADES_JOIN}")
        for student_id, grade_id, score in rows:
            scores.setdefault(student_id, {})[grade_id] = score
        return scores

    def get_auto_totals(self):
        """Return each student's automatic total, or None if no cell has a score."""
        return {
            student_id: None
            if all(score is None for score in scores.values())
            else sum(filter(None, scores.values()))
            for student_id, scores in self.get_auto_scores().items()
        }

    def get_students(self):
        """Return `(first_name, last_name, email)` by sorted student id."""
        rows = self.query("select id, first_name, last_name, email from student order by id")
        return {row[0]: row[1:] for row in rows}

    def open_review(self, student_id, reason, student_note=None):
        """Store a review with an arbitrary `reason`, as `grade` would."""
        internals.store_review_reason(self, student_id, reason, student_note)

    def get_student_notes(self, student_id):
        return internals.get_student_notes(self, student_id)

    def snapshot_state(self):
        """Return every file and table, except the id of the last transaction."""
        ignored = ("gradebook.db", "gradebook.db-journal", internals.LOCK_FILENAME)
        paths = (path for path in self.root.rglob("*") if path.name not in ignored)
        files = {path: path.is_file() and path.read_bytes() for path in paths}
        if not (self.root / "gradebook.db").exists():
            return files, {}
        tables = self.query("select name from sqlite_master where type = 'table'")
        columns = {"autograder_schema": "version"}
        rows = {t: self.query(f"select {columns.get(t, '*')} from {t}") for (t,) in tables}
        return files, {table: table_rows for table, table_rows in rows.items() if table_rows}

    # Marking sheets

    def get_sheet_path(self, marker):
        return self.root / "marking" / self.assignment_id / f"{marker}.html"

    def read_sheet(self, marker):
        """Return the data that is embedded in a marker's sheet."""
        page = BeautifulSoup(self.get_sheet_path(marker).read_text(), "html.parser")
        return json.loads(page.find(id="data").string)

    def write_marks(self, sheet, marks, saved_at=1, containing=""):
        """Write the file that `sheet` saves, and return its path.

        `marks` maps a grade id to the mark for each answer whose HTML has the text `containing`.
        """
        saved = {key: sheet[key] for key in ("assignment", "marker", "sheet")}
        saved["marks"] = {
            answer["key"]: {
                **{"version": answer["version"], "at": saved_at, "done": True},
                **{"from_full": question["from_full"], "out_of": question["points"]},
                **{"items": [], "extra": 0, "comment": "", **marks[grade_id]},
            }
            for question in sheet["questions"]
            if (grade_id := question["id"].removeprefix(f"{self.notebook_id}/")) in marks
            for answer in question["answers"]
            if containing in answer["html"]
        }
        path = self.root.parent / f"{sheet['marker']}-{saved_at}.json"
        return write_file(path, json.dumps(saved))
