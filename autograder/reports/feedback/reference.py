"""Looks up a question's topic and its released cells in the instructor's notebooks."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from urllib.parse import quote

from autograder.course import Course
from autograder.errors import AutograderError
from autograder.grading.results import StudentResult
from autograder.notebook.cells import Cell, get_grade_id, get_nonblank_lines, is_graded, is_solution
from autograder.notebook.metadata import get_autograder_metadata
from autograder.notebook.parsing import read_cells, read_notebook_leniently
from autograder.notebook.regions import REGION_KINDS, find_region_lines, remove_lines
from autograder.notebook.renames import match_renamed_notebooks
from autograder.notebook.topics import annotate_topics
from autograder.rendering.sanitize.notebook import list_source_forms
from autograder.storage.versions import get_version_directory, list_version_numbers


@dataclass(frozen=True)
class Reading:
    title: str
    section: str = ""
    url: str = ""


@dataclass(frozen=True)
class Topic:
    title: str
    reading: Reading | None = None


class ReferenceNotebook:
    """The source and release of one notebook. Only released text may be shown to a student."""

    def __init__(
        self,
        course: Course,
        assignment_id: str,
        notebook_id: str,
        version_number: int | None = None,
    ) -> None:
        """`version_number` is the version that the student received, or None for the current."""
        self.notebook_id = notebook_id
        self._book_url, self._config = course.settings.book_url, course.config
        filename = f"{notebook_id}.ipynb"
        current_path = course.get_directory("source", assignment_id) / filename
        self._current_cells = _index_by_grade_id(_read_annotated_cells(current_path))
        directory = get_version_directory(course, assignment_id, version_number or 0)
        source_path = _find_source_path(directory, notebook_id, self._current_cells)
        version_cells = _index_by_grade_id(_read_annotated_cells(source_path))
        self._source_cells = self._current_cells | version_cells
        latest_directory = course.get_directory("release", assignment_id)
        self.release_directories = [directory / "release", latest_directory]
        latest = read_cells(latest_directory / filename)
        received = read_cells(directory / "release" / source_path.name) or latest
        self._released_cells = _index_by_grade_id(latest + received)
        for cell in latest + received:
            cell["source"] = self.remove_hidden_regions(cell["source"])
        self.released_lines = {line for cell in received for line in get_nonblank_lines(cell)}
        self._received_cells = received
        self.title = _find_title(received)

    def sort_grade_ids(self, grade_ids: Iterable[str]) -> list[str]:
        """Return `grade_ids` in notebook order, with unknown ones last."""
        indices = {key: i for i, key in enumerate(self._current_cells or self._released_cells)}
        return sorted(grade_ids, key=lambda key: (indices.get(key, len(indices)), key))

    def remove_hidden_regions(self, source: str) -> str:
        return remove_lines(source, find_region_lines(source, self._config, *REGION_KINDS))

    def find_hidden_test_lines(self, cell: Cell) -> set[int]:
        """Return the 1-based numbers of the lines in the cell's hidden test regions."""
        return find_region_lines(cell["source"], self._config, "test")

    def is_unedited(self, cell: Cell) -> bool:
        """Return whether `cell` has the text of a released cell, sanitized or not."""
        return cell["source"].strip() in self._released_sources

    @cached_property
    def _released_sources(self) -> set[str]:
        return {text.strip() for cell in self._received_cells for text in list_source_forms(cell)}

    def is_instructor_cell(self, cell: Cell) -> bool:
        """Return whether grading restores the cell's full source, whatever its metadata claims."""
        grade_id = get_grade_id(cell)
        original = self._source_cells.get(grade_id) or self._released_cells.get(grade_id) or cell
        return bool(grade_id) and not is_solution(original)

    def get_released_cell(self, cell: Cell) -> Cell | None:
        return self._released_cells.get(get_grade_id(cell))

    def was_graded(self, grade_id: str) -> bool:
        return is_graded(self._source_cells.get(grade_id, {}))

    def get_topic(self, grade_id: str, as_received: bool = False) -> Topic:
        """Return the current topic or, if `as_received`, the topic in the student's version."""
        cell = (
            (None if as_received else self._current_cells.get(grade_id))
            or self._source_cells.get(grade_id)
            or self._released_cells.get(grade_id, {"metadata": {}})
        )
        metadata = get_autograder_metadata(cell)
        title, page = metadata.get("title") or grade_id, metadata.get("reread")
        if not (reading_title := metadata.get("reread_title") or page):
            return Topic(title)
        section, url = metadata.get("section", ""), ""
        if self._book_url and page:
            anchor = re.sub(r"[^a-z0-9]+", "-", section.lower()).strip("-")
            url = f"{self._book_url.rstrip('/')}/{quote(page)}.html#{anchor}".rstrip("#")
        return Topic(title, Reading(reading_title, section, url))


class ReferenceNotebooks:
    """Caches the reference notebooks of an assignment by notebook id and version."""

    def __init__(self, course: Course, assignment_id: str) -> None:
        self.get_for_version = cache(partial(ReferenceNotebook, course, assignment_id))
        # A submission that was graded before versions were recorded belongs to the first.
        self._default_version_number = next(iter(list_version_numbers(course, assignment_id)), None)

    def get_for_student(self, notebook_id: str, result: StudentResult) -> ReferenceNotebook:
        version_number = result.version_number or self._default_version_number
        return self.get_for_version(notebook_id, version_number)


def _read_annotated_cells(path: Path) -> list[Cell]:
    notebook = read_notebook_leniently(path)
    with suppress(AutograderError, KeyError):
        annotate_topics(notebook)
    return notebook["cells"]


def _index_by_grade_id(cells: list[Cell]) -> dict[str, Cell]:
    return {grade_id: cell for cell in cells if (grade_id := get_grade_id(cell))}


def _find_title(cells: list[Cell]) -> str:
    source = next((cell["source"] for cell in cells if cell["cell_type"] == "markdown"), "")
    heading = re.match(r"\s*# +(.+)", source)
    return heading[1].strip() if heading else ""


def _find_source_path(version_directory: Path, notebook_id: str, grade_ids: Iterable[str]) -> Path:
    """Return the notebook's path in a snapshot. A renamed notebook is matched by `grade_ids`."""
    path = version_directory / "source" / f"{notebook_id}.ipynb"
    if path.is_file():
        return path
    earlier_grade_ids = {
        each.stem: map(get_grade_id, read_cells(each)) for each in path.parent.glob("*.ipynb")
    }
    renames = match_renamed_notebooks(earlier_grade_ids, {notebook_id: grade_ids})
    return path.with_stem(renames.get(notebook_id, notebook_id))
