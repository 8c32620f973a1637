"""Builds the files that students receive. The release, the exchange and downloads all use this."""

import logging
import re
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from nbgrader import preprocessors
from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from nbgrader.nbgraderformat import MetadataValidator
from traitlets.config import Config
from traitlets.utils.importstring import import_item

from autograder.config import get_config_value
from autograder.course import Course
from autograder.errors import ReleaseError
from autograder.filesystem import Files
from autograder.notebook.cells import Notebook, get_grade_id, has_role, is_solution
from autograder.notebook.leak_detection import SolutionLeakDetector
from autograder.notebook.metadata import set_version_stamp
from autograder.notebook.regions import find_delimiter_error
from autograder.notebook.standalone import embed_support_files
from autograder.notebook.student_version import ClearSolutions
from autograder.versions.source import AssignmentSource, get_editable_paths, read_source
from autograder.versions.version import Version

_COPY_NAME = re.compile(r"(.+?)(?:-Copy\d+| \(\d+\)|[ _-]+(?i:copy|backup|bak|old)(?: \d+)?)")
_SILENT_LOGGER = logging.Logger("nbgrader", logging.CRITICAL)


@dataclass
class StudentFiles:
    files: Files
    withheld_files: dict[str, str]
    """The source files that students do not receive, each with the reason."""
    version: Version


def build_student_files(
    source_directory: Path, course: Course | None = None, assignment_id: str = ""
) -> StudentFiles:
    """Raises `ReleaseError` if a solution, a hidden test or a mark scheme could be revealed."""
    config = course.config if course else Config()
    coursedir = course.coursedir if course else CourseDirectory()
    assignment_id, directory = assignment_id or source_directory.name, source_directory.absolute()
    source = read_source(directory, config, coursedir.ignore)
    _check_source(source, assignment_id, config)
    notebooks, cell_texts = {}, {}
    with chdir(course.root if course else directory):
        for name, notebook in source.notebooks.items():
            resources = {
                "unique_key": name,
                "metadata": {"name": name, "path": str(directory)},
                "nbgrader": {"student": ".", "assignment": assignment_id, "notebook": name},
            }
            notebooks[name], cell_texts[name] = _run_preprocessors(notebook, resources, config)
    version = Version(assignment_id, config, source, cell_texts)
    files = dict(source.support_files)
    for name, notebook in notebooks.items():
        set_version_stamp(notebook, version.stamp)
        files[f"{name}.ipynb"] = f"{nbformat.writes(notebook)}\n".encode()
    files = embed_support_files(files)
    version.released_notebooks = {f"{name}.ipynb": files[f"{name}.ipynb"] for name in notebooks}
    return StudentFiles(files, source.withheld_files, version)


def _check_source(source: AssignmentSource, assignment_id: str, config: Config) -> None:
    advice = f"Move it out of the source of {assignment_id}."
    for name, notebook in source.notebooks.items():
        if (match := _COPY_NAME.fullmatch(name)) and match[1] in source.notebooks:
            raise ReleaseError(f"{name}.ipynb looks like a copy. {advice}")
        _check_cells(name, notebook, config)
        if not any(map(is_solution, notebook["cells"])):
            others = {other: each for other, each in source.notebooks.items() if other != name}
            text = "\n".join(cell["source"] for cell in notebook["cells"]).encode(errors="replace")
            if grade_id := SolutionLeakDetector(others, config).find_quoted_cell(text):
                raise ReleaseError(
                    f"{name}.ipynb holds the secret part of {grade_id}, and students would get it. "
                    f"{advice}"
                )
    for path in get_editable_paths(config, assignment_id):
        if reason := source.withheld_files.get(path):
            raise ReleaseError(f"Students are to edit {path}, but {reason}. Take that out of it.")


def _check_cells(name: str, notebook: Notebook, config: Config) -> None:
    cell_numbers: dict[str, int] = {}
    validator = MetadataValidator()
    for number, cell in enumerate(notebook["cells"], 1):
        grade_id = get_grade_id(cell) if has_role(cell) else None
        location = f"cell {number}{f' ({grade_id})' if grade_id else ''} of {name}.ipynb"
        if problem := find_delimiter_error(cell["source"], config):
            raise ReleaseError(f"Nothing was released. In {location}, {problem}. Correct it.")
        if grade_id and cell_numbers.setdefault(grade_id, number) != number:
            raise ReleaseError(
                f"Nothing was released. Cells {cell_numbers[grade_id]} and {number} of "
                f"{name}.ipynb both have the id {grade_id!r}. Give one of them a new id."
            )
        try:
            validator.validate_cell(nbformat.from_dict(cell))
        except nbformat.ValidationError as error:
            advice = "Run: nbgrader update ." if "schema version" in error.message else ""
            message = error.message.partition("\n")[0]
            raise ReleaseError(
                f"Correct the nbgrader settings of {location}: {message}. {advice}"
            ) from None


def _run_preprocessors(
    source: Notebook, resources: dict[str, Any], config: Config
) -> tuple[nbformat.NotebookNode, dict[str, str]]:
    """Return the student version, and the cell texts that `SaveCells` would have stored."""
    notebook, cell_texts = nbformat.from_dict(source), {}
    defaults = GenerateAssignment.preprocessors.default()
    for step in get_config_value(config, "preprocessors", defaults, "GenerateAssignment"):
        step = import_item(step) if isinstance(step, str) else step
        step = ClearSolutions if step is preprocessors.ClearSolutions else step
        if step is preprocessors.SaveCells:
            cell_texts = {get_grade_id(c): c.source for c in notebook.cells if has_role(c)}
        elif step is not preprocessors.IncludeHeaderFooter:
            try:
                instance = (
                    step(config=config, log=_SILENT_LOGGER) if isinstance(step, type) else step
                )
                notebook, resources = instance(notebook, resources)
            except Exception as error:
                message = " ".join(str(error).split())[:300]
                raise ReleaseError(
                    f"Nothing was released. Correct {resources['unique_key']}.ipynb: {message}"
                ) from error
    _remove_unused_attachments(notebook, source)
    return notebook, cell_texts


def _remove_unused_attachments(notebook: nbformat.NotebookNode, source: Notebook) -> None:
    """nbgrader removes a model answer's text, but not the images that it showed."""
    for cell, original in zip(notebook.cells, source["cells"], strict=False):
        for name in list(cell.get("attachments", {})) if cell.source != original["source"] else ():
            if f"attachment:{name}" not in cell.source.replace("%20", " "):
                del cell.attachments[name]
