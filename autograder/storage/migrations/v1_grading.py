"""Converts the rows of `autograder_record`, and the decisions in each `version.json`."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from nbgrader import api
from sqlalchemy import select

from autograder.errors import AutograderError
from autograder.review_reasons import ReviewCode, ReviewReason
from autograder.storage import versions
from autograder.storage.migrations import v1_digests
from autograder.storage.migrations.v1_reasons import parse_sentence
from autograder.storage.records import CellId, ChangeDecision, GradingRecord
from autograder.storage.schema import GRADING_RECORDS
from autograder.storage.store import Store
from autograder.storage.submitted_files import UNREADABLE_DIGEST
from autograder.storage.versions import ChangeId
from autograder.versions.grading_plan import GradingPlans
from autograder.versions.history import VersionHistory
from autograder.versions.mapping import Relation

DECISIONS_BY_LINK = {
    "corrected": ChangeDecision.CORRECTED,
    "replaced": ChangeDecision.REPLACED,
    # 0.2.0 applied later corrections across a slight rewording, and scores depend on that.
    "reworded": ChangeDecision.CORRECTED,
}
MAX_LISTED_STUDENTS = 5

Json = dict[str, Any]


def migrate_grading_records(store: Store, legacy_records: dict[str, Json]) -> None:
    """`legacy_records` is keyed by the id of nbgrader's submission row."""
    submissions = select(api.Assignment.name, api.SubmittedAssignment.id).join(
        api.SubmittedAssignment, api.SubmittedAssignment.assignment_id == api.Assignment.id
    )
    by_assignment: dict[str, dict[str, Json]] = defaultdict(dict)
    for assignment_id, row_id in store.session.execute(submissions):
        if row_id in legacy_records:
            by_assignment[assignment_id][row_id] = legacy_records[row_id]
    directories = (store.course.root / versions.VERSIONS_DIRECTORY).glob("*")
    for assignment_id in sorted({*by_assignment, *(path.name for path in directories)}):
        links = _read_links(store, assignment_id)
        decisions = {k: DECISIONS_BY_LINK[v] for k, v in links.items() if v in DECISIONS_BY_LINK}
        versions.write_decisions(store, assignment_id, decisions)
        legacy = by_assignment[assignment_id]
        records = {row_id: _convert_record(record) for row_id, record in legacy.items()}
        if any(record.version_number for record in records.values()):
            for plans in _list_possible_plans(store, assignment_id):
                _restore_digests(store, plans, links, legacy, records)
        GRADING_RECORDS.write(store.session, assignment_id, records)


def _read_links(store: Store, assignment_id: str) -> dict[ChangeId, str]:
    links: dict[ChangeId, str] = {}
    for number in versions.list_version_numbers(store.course, assignment_id):
        directory = versions.get_version_directory(store.course, assignment_id, number)
        manifest = json.loads((directory / versions.MANIFEST_FILENAME).read_bytes())
        links |= {ChangeId(key, number): link for key, link in manifest.get("links", {}).items()}
    return links


def _convert_record(legacy: Json) -> GradingRecord:
    """Fields that 0.1.0 did not have are absent from its records."""
    is_unreadable = legacy["files_digest"].startswith("The submission cannot be read")
    return GradingRecord(
        files_digest=UNREADABLE_DIGEST if is_unreadable else legacy["files_digest"],
        work_digest=legacy.get("work_digest", ""),
        scoring_inputs_id="" if legacy.get("version") else None,
        version_number=legacy.get("version", 0),
        missing_questions=[CellId(*cell_id) for cell_id in legacy.get("lacks", ())],
        grading_reasons=list(map(parse_sentence, legacy["causes"])),
        identity_reasons=list(_convert_identity_reasons(legacy)),
        release_reasons=list(map(parse_sentence, legacy.get("notices", ()))),
        notes=legacy["notes"],
        is_unscored=legacy["unscored"],
        typed_id=legacy["identity"],
        score_depends_on_id=legacy.get("id_matters", False),
        accepted_lateness=legacy.get("accepted_lateness"),
    )


def _convert_identity_reasons(legacy: Json) -> Iterator[ReviewReason]:
    if sentence := legacy.get("wrong_id"):
        yield parse_sentence(sentence)
    if others := legacy["shared_with"]:
        suffix = " and more" if len(others) > MAX_LISTED_STUDENTS else ""
        students = ", ".join(others[:MAX_LISTED_STUDENTS]) + suffix
        yield ReviewReason(
            ReviewCode.ID_SHARED, {"typed_id": legacy["identity"], "students": students}
        )


def _list_possible_plans(store: Store, assignment_id: str) -> Iterator[GradingPlans]:
    """Yield the plans with source/ as it is, and then as it was last graded or released."""
    for read_history in (VersionHistory.read_with_source, VersionHistory):
        with suppress(AutograderError):
            history = read_history(store, assignment_id)
            _keep_current_rubrics(store, history)
            yield GradingPlans(history)


def _keep_current_rubrics(store: Store, history: VersionHistory) -> None:
    """0.2.0 graded every version with the current rubric, which is what "corrected" means."""
    for version in history.versions:
        plan = GradingPlans(history).get_plan_for(version)
        for cell_id in plan.undecided_rubrics:
            changes = plan.mappings[cell_id].open_changes
            history.decisions |= dict.fromkeys(changes, ChangeDecision.CORRECTED)
    versions.write_decisions(store, history.assignment_id, history.decisions)


def _restore_digests(
    store: Store,
    plans: GradingPlans,
    links: dict[ChangeId, str],
    legacy_records: dict[str, Json],
    records: dict[str, GradingRecord],
) -> None:
    """Mark each record that 0.2.0 made with one of `plans` as having been made with it."""
    for version in plans.history.versions:
        plan = plans.get_plan_for(version)
        scheme_digests = v1_digests.list_scheme_digests(plan, version, links)
        tests_digest = v1_digests.compute_tests_digest(plan.main_plan)
        # Where 0.2.0 guessed from the wording, the next `grade` runs both tests and asks.
        is_decided = not plan.find_questions(Relation.UNDECIDED)
        for row_id, record in records.items():
            legacy = legacy_records[row_id]
            is_unmatched = record.version_number == version.number and not record.scoring_inputs_id
            if is_unmatched and legacy["scheme_digest"] in scheme_digests:
                record.scoring_inputs_id = plan.scoring_inputs_id
                has_same_questions = record.missing_questions == plan.missing_questions
                if is_decided and has_same_questions and legacy["tests_digest"] == tests_digest:
                    record.plan_digest = plan.digest
        if any(record.scoring_inputs_id == plan.scoring_inputs_id for record in records.values()):
            versions.write_scoring_inputs(store, plan.main_plan.name, plan.scoring_inputs)
