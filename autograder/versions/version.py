"""One version of an assignment, and its conversion to and from a stored snapshot."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from traitlets.config import Config

from autograder.course import Course
from autograder.engine.plan import Plan, compute_files_digest
from autograder.filesystem import Files
from autograder.notebook.cells import normalize_whitespace
from autograder.notebook.renames import match_renamed_notebooks
from autograder.storage.records import CellId
from autograder.storage.versions import Snapshot, VersionManifest, read_snapshot
from autograder.versions.questions import NotebookQuestions, Question
from autograder.versions.source import AssignmentSource, CellTexts, build_plan, parse_source_files

STAMP_LENGTH = 12


@dataclass(eq=False)
class Version:
    """What students see. A change to a hidden test, a solution or points is not a new version."""

    assignment_id: str
    config: Config
    source: AssignmentSource
    cell_texts: CellTexts
    released_notebooks: Files = field(default_factory=dict)
    """Empty for a source that was graded with but never released."""
    number: int = 0
    is_distributed: bool = False

    @classmethod
    def read(cls, course: Course, assignment_id: str, number: int) -> Self:
        snapshot = read_snapshot(course, assignment_id, number)
        source, manifest = parse_source_files(snapshot.source_files), snapshot.manifest
        return cls(
            *(assignment_id, course.config, source, manifest.cell_texts),
            *(snapshot.released_notebooks, number, manifest.is_distributed),
        )

    def to_snapshot(self) -> Snapshot:
        notebooks = {f"{name}.ipynb": _encode(each) for name, each in self.source.notebooks.items()}
        manifest = VersionManifest(self.is_distributed, self.cell_texts)
        return Snapshot(manifest, self.source.support_files | notebooks, self.released_notebooks)

    @cached_property
    def plan(self) -> Plan:
        return build_plan(self.assignment_id, self.source, self.config, self.cell_texts)

    @cached_property
    def notebooks(self) -> dict[str, NotebookQuestions]:
        return {source.name: NotebookQuestions(source) for source in self.plan.notebooks}

    @cached_property
    def questions(self) -> dict[CellId, Question]:
        return {
            CellId(notebook_id, grade_id): question
            for notebook_id, notebook in self.notebooks.items()
            for grade_id, question in notebook.questions.items()
        }

    @cached_property
    def stamp(self) -> str:
        """A digest of what students see. Released notebooks hold it, so it must not change."""
        visible_content = {
            f"{source.name}.ipynb": _encode(
                [
                    (c.grade_id, c.is_test, c.is_solution, normalize_whitespace(c.released_text))
                    for c in source.cells
                ]
            )
            for source in self.plan.notebooks
        }
        files = visible_content | self.plan.support_files | self.plan.editable_files
        return compute_files_digest(files)[:STAMP_LENGTH]

    def find_notebook(self, notebook_id: str, later: Version) -> NotebookQuestions | None:
        """Return the notebook that is named `notebook_id` in the version `later`."""
        before, after = (
            {source.name: source.grade_ids for source in version.plan.notebooks}
            for version in (self, later)
        )
        return self.notebooks.get(match_renamed_notebooks(before, after).get(notebook_id, ""))


def _encode(value: object) -> bytes:
    return json.dumps(value, indent=1, sort_keys=True).encode()
