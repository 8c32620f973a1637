"""An assignment's versions in order, and the instructor's decisions about changes between them."""

from contextlib import suppress
from dataclasses import replace
from typing import Self

from autograder.errors import AutograderError
from autograder.storage.store import Store
from autograder.storage.versions import (
    list_version_numbers,
    read_decisions,
    write_decisions,
    write_snapshot,
)
from autograder.versions.reconstruction import reconstruct_version
from autograder.versions.source import read_source
from autograder.versions.version import Version


class VersionHistory:
    """Nothing is written until `save`."""

    def __init__(self, store: Store, assignment_id: str) -> None:
        self._course, self.assignment_id = store.course, assignment_id
        numbers = list_version_numbers(store.course, assignment_id)
        self.versions = [Version.read(store.course, assignment_id, each) for each in numbers]
        self.decisions = read_decisions(store, assignment_id)
        self._saved_states = {version.number: _get_state(version) for version in self.versions}
        self._add_untracked_release(store)

    @classmethod
    def read_with_source(cls, store: Store, assignment_id: str) -> Self:
        """Include source/ as the current version, unless an edit has left it unreadable."""
        history = cls(store, assignment_id)
        with suppress(AutograderError):
            history.add_source()
        return history

    @property
    def current(self) -> Version:
        return self.versions[-1]

    def find_version(self, number: int) -> Version | None:
        return next((version for version in self.versions if version.number == number), None)

    def add_version(self, version: Version) -> None:
        """Append `version`, or update the last version if students see no difference."""
        if self.versions and self.current.stamp == version.stamp:
            self.versions[-1] = replace(
                self.current,
                source=version.source,
                cell_texts=version.cell_texts,
                released_notebooks=version.released_notebooks or self.current.released_notebooks,
                is_distributed=version.is_distributed or self.current.is_distributed,
            )
        else:
            version.number = self.current.number + 1 if self.versions else 1
            self.versions.append(version)

    def add_source(self) -> None:
        """Make source/ the current version, so that a corrected test applies without a release."""
        course = self._course
        directory = course.get_directory("source", self.assignment_id)
        source = read_source(directory, course.config, course.coursedir.ignore)
        last = self.current if self.versions else None
        if last and (source.notebooks, source.support_files) == (
            last.source.notebooks,
            last.source.support_files,
        ):
            return
        version = Version(
            self.assignment_id, course.config, source, last.cell_texts if last else {}
        )
        version.cell_texts = {
            notebook.name: {c.grade_id: c.cell["source"] for c in notebook.cells if c.grade_id}
            for notebook in version.plan.notebooks
        }
        self.add_version(version)

    def save(self, store: Store) -> None:
        for version in self.versions:
            if _get_state(version) != self._saved_states.get(version.number):
                write_snapshot(store, self.assignment_id, version.number, version.to_snapshot())
        write_decisions(store, self.assignment_id, self.decisions)

    def _add_untracked_release(self, store: Store) -> None:
        """Add what stock nbgrader generated, if no snapshot has the notebooks in release/."""
        paths = self._course.get_directory("release", self.assignment_id).glob("*.ipynb")
        released = {path.name: path.read_bytes() for path in paths}
        is_tracked = any(released in ({}, each.released_notebooks) for each in self.versions)
        if is_tracked or not (version := reconstruct_version(store, self.assignment_id)):
            return
        if matches := [each for each in self.versions if each.stamp == version.stamp]:
            matches[-1].released_notebooks = version.released_notebooks
        else:
            self.add_version(version)


def _get_state(version: Version) -> object:
    return version.source, version.cell_texts, version.released_notebooks, version.is_distributed
