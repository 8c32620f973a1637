"""Detects a download that belongs to another assignment."""

from collections import Counter
from pathlib import Path

from autograder.course import Course
from autograder.errors import InputError
from autograder.lms.uploads import CourseNames, UploadedFile
from autograder.notebook.cells import normalize_whitespace
from autograder.notebook.parsing import parse_cells
from autograder.storage.versions import list_release_directories

MAX_SAMPLE_SIZE = 15
MIN_SHARED_FRACTION = 0.3


def check_assignment(course: Course, names: CourseNames, uploads: list[UploadedFile]) -> list[str]:
    """Raise if most notebooks match another assignment. Return a warning if they match none."""
    assignment_id = names.assignment_id
    paths = [upload.file.staged_path for upload in uploads if upload.path.suffix == ".ipynb"]
    sample = list(filter(None, map(_read_cell_texts, paths[:: len(paths) // MAX_SAMPLE_SIZE + 1])))
    if not sample or not (own_releases := _read_releases(course, assignment_id)):
        return []
    releases = {assignment_id: own_releases}
    releases |= {each: _read_releases(course, each) for each in names.other_assignment_ids}
    votes = Counter(_find_closest_assignment(texts, releases) for texts in sample)
    ((closest_id, vote_count),) = votes.most_common(1)
    if closest_id == assignment_id or 2 * vote_count <= len(sample):
        return []
    if closest_id:
        raise InputError(
            f"These are notebooks of {closest_id}, not of {assignment_id}, so nothing was "
            "imported. Check the download, or the name."
        )
    return [
        f"these notebooks do not look like {assignment_id}. If this is the wrong download: "
        f"autograder import {assignment_id} --undo"
    ]


def _find_closest_assignment(texts: set[str], releases: dict[str, list[set[str]]]) -> str | None:
    fractions = {
        assignment_id: max((len(texts & each) / len(each) for each in notebooks), default=0)
        for assignment_id, notebooks in releases.items()
    }
    closest_id = max(fractions, key=fractions.__getitem__)
    return closest_id if fractions[closest_id] >= MIN_SHARED_FRACTION else None


def _read_releases(course: Course, assignment_id: str) -> list[set[str]]:
    directories = list_release_directories(course, assignment_id)
    paths = (path for directory in directories for path in directory.glob("*.ipynb"))
    return list(filter(None, map(_read_cell_texts, paths)))


def _read_cell_texts(path: Path) -> set[str]:
    return {normalize_whitespace(cell["source"]) for cell in parse_cells(path.read_bytes())} - {""}
