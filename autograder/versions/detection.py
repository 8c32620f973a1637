"""Detects which version a submission is based on, from the cells that only some versions have."""

from collections.abc import Mapping
from contextlib import suppress

from autograder.notebook.cells import normalize_whitespace
from autograder.notebook.metadata import find_version_stamp
from autograder.notebook.parsing import NotebookParseError
from autograder.notebook.submitted import (
    SubmittedCell,
    is_notebook_filename,
    looks_like_notebook,
    parse_submitted_cells,
)
from autograder.versions.version import Version

Feature = tuple[str, ...]
"""A grade id, the text of a cell, or a line of an answer cell's stub."""


class VersionDetector:
    def __init__(self, versions: list[Version]) -> None:
        self._versions = versions
        features = {version: _get_version_features(version) for version in versions}
        common = set.intersection(*features.values())
        self._features = {version: each - common for version, each in features.items()}
        self._distinguishing: set[Feature] = set().union(*self._features.values())
        notebooks = (notebook for version in versions for notebook in version.notebooks.values())
        self._released_texts = {"", *(text for notebook in notebooks for text in notebook.texts)}

    def find_candidates(self, files: Mapping[str, bytes]) -> list[Version]:
        """Return the likeliest version first. There are others only if the files are ambiguous."""
        if not (notebooks := self._read_submitted_notebooks(files)):
            return self._versions[-1:]
        stamps = {stamp for stamp, _ in notebooks}
        cells = (cell for _, cells in notebooks for cell in cells)
        found = self._distinguishing & set().union(*map(_get_cell_features, cells))
        newest_first = self._versions[::-1]
        matching = [version for version in newest_first if found <= self._features[version]]
        if not matching:
            mixed = (v for v in newest_first if v.stamp in stamps or found & self._features[v])
            return sorted(mixed, key=lambda version: -len(found & self._features[version]))
        if stamped := [version for version in matching if version.stamp in stamps]:
            return stamped[:1]
        matching = [version for version in matching if version.released_notebooks] or matching
        missing_counts = {version: len(self._features[version] - found) for version in matching}
        fewest = min(missing_counts.values())
        best = [version for version in matching if missing_counts[version] == fewest]
        # Exact matches differ only in support files, and the oldest is graded with both sets.
        return best[-1:] if fewest == 0 else best

    def _read_submitted_notebooks(
        self, files: Mapping[str, bytes]
    ) -> list[tuple[str, list[SubmittedCell]]]:
        """Return each notebook's stamp and cells. An unedited copy counts only if it is alone."""
        notebooks = []
        for filename, content in files.items():
            if looks_like_notebook(filename, content):
                with suppress(NotebookParseError):
                    notebooks.append((find_version_stamp(content), parse_submitted_cells(content)))
        edited = [
            (stamp, cells)
            for stamp, cells in notebooks
            if any(normalize_whitespace(cell.source) not in self._released_texts for cell in cells)
        ]
        return edited or notebooks


def find_stamps(files: Mapping[str, bytes]) -> set[str]:
    notebooks = (content for name, content in files.items() if is_notebook_filename(name))
    return set(map(find_version_stamp, notebooks)) - {""}


def _get_version_features(version: Version) -> set[Feature]:
    features: set[Feature] = set()
    for cell in (cell for notebook in version.plan.notebooks for cell in notebook.cells):
        if cell.grade_id:
            features.add(("id", cell.grade_id))
        if cell.is_solution:
            features |= _get_line_features(cell.grade_id or "", cell.released_text)
        else:
            features.add(("text", normalize_whitespace(cell.released_text)))
    return features - {("text", "")}


def _get_cell_features(cell: SubmittedCell) -> set[Feature]:
    features: set[Feature] = {("id", cell.grade_id), ("text", normalize_whitespace(cell.source))}
    return features | _get_line_features(cell.grade_id, cell.source)


def _get_line_features(grade_id: str, text: str) -> set[Feature]:
    lines = map(normalize_whitespace, text.splitlines())
    return {("line", grade_id, line) for line in lines if line}
