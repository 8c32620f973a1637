"""Determines which test or rubric applies to each question of an earlier version.

A later test applies if the wording is unchanged. If the wording and the test have both changed,
only the instructor's decision makes one apply.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import pairwise

from autograder.storage.records import CellId, ChangeDecision
from autograder.storage.versions import ChangeId
from autograder.versions.history import VersionHistory
from autograder.versions.questions import Question
from autograder.versions.version import Version

Decisions = Mapping[ChangeId, ChangeDecision]


class Relation(Enum):
    """How the question that a student received relates to the current one."""

    SAME = auto()
    REPLACED = auto()
    UNDECIDED = auto()
    ABSENT = auto()


@dataclass(frozen=True)
class Revision:
    """A question as one version has it."""

    version: Version
    question: Question

    @property
    def change_id(self) -> ChangeId:
        return ChangeId(self.question.grade_id, self.version.number)

    def has_same_environment(self, later: Revision) -> bool:
        """Return whether `later` keeps these support files and this locked code unchanged."""
        files, later_files = self.version.plan.support_files, later.version.plan.support_files
        return self.question.notebook.locked_code <= later.question.notebook.locked_code and all(
            later_files.get(path, content) == content for path, content in files.items()
        )


@dataclass(frozen=True)
class QuestionMapping:
    relation: Relation
    current: Question
    applied: Question
    """The question whose test or rubric gives the score."""
    received: Question | None = None
    applied_version: int = 0
    """The number of the version that has `applied`, unless that is the current one."""
    alternatives: tuple[Question, ...] = ()
    """The later questions whose tests would apply instead, if `open_changes` were corrections."""
    open_changes: tuple[ChangeId, ...] = ()
    environment_change: ChangeId | None = None
    """The first change to support files or locked code that was not declared a correction."""

    @property
    def has_earlier_cell(self) -> bool:
        """Whether `applied` is a cell of the same grade id and kind as the current one."""
        applied, current = self.applied, self.current
        same_kind = applied.is_autograded == current.is_autograded
        return applied.grade_id == current.grade_id and same_kind

    @property
    def uses_earlier_test(self) -> bool:
        is_earlier = self.relation in (Relation.REPLACED, Relation.UNDECIDED)
        return is_earlier and self.current.is_autograded and self.has_earlier_cell


def map_questions(history: VersionHistory, version: Version) -> dict[CellId, QuestionMapping]:
    """Return how each current question is graded for a student who received `version`."""
    mappings = {
        cell_id: _map_question(history, version, cell_id) for cell_id in history.current.questions
    }
    if not needs_earlier_environment(mappings):
        return mappings
    return {cell_id: _use_earlier_environment(each, version) for cell_id, each in mappings.items()}


def needs_earlier_environment(mappings: Mapping[CellId, QuestionMapping]) -> bool:
    """An earlier test needs the support files and the locked code that it was written for."""
    return any(each.uses_earlier_test and each.environment_change for each in mappings.values())


def list_revisions(history: VersionHistory, first: Version, cell_id: CellId) -> list[Revision]:
    """Trace a current question through each version from `first` on that has it."""
    current = history.current.questions[cell_id]
    revisions: list[Revision] = []
    for version in history.versions[history.versions.index(first) :]:
        notebook = version.find_notebook(cell_id.notebook_id, history.current)
        question = notebook and notebook.find_question(current)
        if notebook and not question and revisions:
            question = notebook.find_question(revisions[-1].question)
        if question:
            revisions.append(Revision(version, question))
    return revisions


def drop_unreleased(revisions: list[Revision]) -> list[Revision]:
    """Drop the intermediate versions that no student can have."""
    endpoints = revisions[0], revisions[-1]
    return [each for each in revisions if each.version.released_notebooks or each in endpoints]


def _map_question(history: VersionHistory, version: Version, cell_id: CellId) -> QuestionMapping:
    revisions = list_revisions(history, version, cell_id)
    current = revisions[-1].question
    if revisions[0].version is not version:
        notebook = version.find_notebook(cell_id.notebook_id, history.current)
        tests_existing_answer = (
            notebook
            and current.is_autograded
            and current.solution_ids
            and current.solution_ids <= notebook.source.grade_ids
            and notebook.texts.issuperset(current.texts)
        )
        relation = Relation.SAME if tests_existing_answer else Relation.ABSENT
        return QuestionMapping(relation, current, current)
    mapping = replace(
        _resolve(revisions, history.decisions),
        received=revisions[0].question,
        environment_change=_find_environment_change(revisions, history.decisions),
    )
    if mapping.relation is Relation.REPLACED and not mapping.has_earlier_cell:
        return replace(mapping, relation=Relation.ABSENT)
    return mapping


def _resolve(revisions: list[Revision], decisions: Decisions) -> QuestionMapping:
    """Find the test for the wording of `revisions[0]`."""
    current = revisions[-1].question
    index = _find_last_with_same_wording(revisions, decisions)
    applied, number = revisions[index].question, revisions[index].version.number
    if applied is current:
        return QuestionMapping(Relation.SAME, current, current)
    successor = drop_unreleased(revisions[index:])[1]
    decision = decisions.get(successor.change_id)
    if decision is ChangeDecision.REPLACED:
        return QuestionMapping(Relation.REPLACED, current, applied, applied_version=number)
    later = _resolve(revisions[revisions.index(successor) :], decisions)
    if decision is ChangeDecision.CORRECTED or applied.criteria == later.applied.criteria:
        return later
    return QuestionMapping(
        Relation.UNDECIDED,
        current,
        applied,
        applied_version=number,
        alternatives=(later.applied, *later.alternatives),
        open_changes=(successor.change_id, *later.open_changes),
    )


def _find_last_with_same_wording(revisions: list[Revision], decisions: Decisions) -> int:
    last_index = 0
    for index, revision in enumerate(revisions[1:], 1):
        if revisions[0].question.has_same_wording(revision.question):
            # A question can be replaced without rewording, by changing its data.
            is_replaced = decisions.get(revision.change_id) is ChangeDecision.REPLACED
            if is_replaced and last_index == index - 1:
                break
            last_index = index
    return last_index


def _find_environment_change(revisions: list[Revision], decisions: Decisions) -> ChangeId | None:
    for earlier, later in pairwise(drop_unreleased(revisions)):
        is_corrected = decisions.get(later.change_id) is ChangeDecision.CORRECTED
        if not is_corrected and not earlier.has_same_environment(later):
            return later.change_id
    return None


def _use_earlier_environment(mapping: QuestionMapping, version: Version) -> QuestionMapping:
    """The earlier environment is used, and a test that changed since may need the current one."""
    received, change = mapping.received, mapping.environment_change
    if mapping.relation is not Relation.SAME or not (received and change):
        return mapping
    undecided = replace(
        mapping,
        relation=Relation.UNDECIDED,
        applied=received,
        applied_version=version.number,
        alternatives=(mapping.current,),
        open_changes=(change,),
    )
    has_new_test = undecided.uses_earlier_test and received.criteria != mapping.current.criteria
    return undecided if has_new_test else mapping
