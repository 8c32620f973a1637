"""Reconstructs a version that was generated without a snapshot, as stock nbgrader does."""

from collections.abc import Mapping

from traitlets.config import Config

from autograder.errors import AutograderError
from autograder.filesystem import read_directory
from autograder.notebook.cells import Notebook, get_grade_id, has_role, is_solution
from autograder.notebook.leak_detection import SolutionLeakDetector
from autograder.notebook.source_builder import stub_matches_solution
from autograder.notebook.standalone import strip_setup_code
from autograder.storage.assignments import read_source_cell_texts
from autograder.storage.store import Store
from autograder.versions.source import AssignmentSource, parse_source_files, read_source
from autograder.versions.version import Version


def reconstruct_version(store: Store, assignment_id: str) -> Version | None:
    """Combine the wording in release/, the tests in the gradebook and the solutions in source/."""
    course = store.course
    if not (cell_texts := read_source_cell_texts(store, assignment_id)):
        return None
    config, ignore_patterns = course.config, course.coursedir.ignore
    try:
        source = read_source(course.get_directory("source", assignment_id), config, ignore_patterns)
    except AutograderError:
        source = AssignmentSource({}, {})
    directory = course.get_directory("release", assignment_id)
    files = read_directory(directory, ignore_patterns) if directory.is_dir() else {}
    release = parse_source_files(files)
    template = release if release.notebooks else source
    if not template.notebooks:
        return None
    notebooks = {
        name: _restore_cells(notebook, source.notebooks.get(name), cell_texts[name], config)
        if name in cell_texts
        else notebook
        for name, notebook in template.notebooks.items()
    }
    # Only obvious copies of the source are dropped: students have the rest, and tests may need it.
    detector = SolutionLeakDetector({}, config)
    support = {p: c for p, c in template.support_files.items() if not detector.find_leak(p, c)}
    released = {f"{name}.ipynb": files[f"{name}.ipynb"] for name in release.notebooks}
    return Version(
        assignment_id, config, AssignmentSource(notebooks, support), cell_texts, released
    )


def _restore_cells(
    template: Notebook, source: Notebook | None, texts: Mapping[str, str], config: Config
) -> Notebook:
    source_cells = filter(has_role, source["cells"] if source else ())
    solutions = {get_grade_id(cell): cell["source"] for cell in source_cells}
    cells = []
    for cell in template["cells"]:
        if not (grade_id := has_role(cell) and get_grade_id(cell)):
            is_setup_cell = cell["source"] and not strip_setup_code(cell["source"])
            cells += [] if is_setup_cell else [cell]
        elif (text := texts.get(grade_id)) is not None:
            solution = solutions.get(grade_id) if is_solution(cell) else None
            if solution is not None and stub_matches_solution(solution, text, config):
                text = solution
            cells.append({**cell, "source": text})
    return {**template, "cells": cells}
