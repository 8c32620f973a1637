"""Verifies the image and grades a submission, in the directories that Gradescope specifies."""

import json
from pathlib import Path

import click

from autograder.engine.processes.launchers import create_container_launcher
from autograder.errors import EngineError
from autograder.integrations.gradescope.grading import (
    STUDENT_ID,
    create_temporary_course,
    grade_submission,
    score_solution,
)
from autograder.integrations.gradescope.results import build_results_json
from autograder.integrations.gradescope.visible_tests import run_visible_tests


def verify_solution(root: Path, assignment_id: str, expected_scores: dict[str, float]) -> None:
    scores = score_solution(root / "source", assignment_id, create_container_launcher)
    if mismatches := [
        test for test in expected_scores if scores.get(test) != expected_scores[test]
    ]:
        raise EngineError(
            f"The solution's scores on {', '.join(mismatches)} differ from those in the zip. "
            f"If a package is missing, run: autograder gradescope {assignment_id} "
            "--package PACKAGE. If it ran out of time or memory, raise the container's limits."
        )
    click.echo("The model solution scores the same here as where the zip was made.")


def write_results(root: Path, assignment_id: str) -> None:
    """Write results.json. On failure no file exists, so Gradescope reports an error, not a 0."""
    results_path = root / "results" / "results.json"
    results_path.unlink(missing_ok=True)
    with create_temporary_course(root / "source", assignment_id, root / "submission") as course:
        # This run comes first, so that it cannot print files that the hidden tests leave.
        visible_run = run_visible_tests(course, assignment_id, create_container_launcher())
        results = grade_submission(course, assignment_id, create_container_launcher())
        result = results.students[STUDENT_ID]
        review_reasons = [*map(str, result.reasons), *_check_identity(root, visible_run.identity)]
        if result.max_score != results.max_score:
            review_reasons.append(
                "It is an earlier version, which lacks some of today's questions."
            )
        if visible_run.is_unknown_version:
            review_reasons.append(
                "Its version is not in this autograder. Write and upload the zip again."
            )
        content = build_results_json(course, results, visible_run, review_reasons)
    for reason in review_reasons:
        click.echo(f"Needs review: {reason}")
    results_path.parent.mkdir(exist_ok=True)
    results_path.write_text(json.dumps(content, indent=1), encoding="utf-8")


def _check_identity(root: Path, identity: str) -> list[str]:
    """Return a review reason if `identity` matches none of the submitting users."""
    path = root / "submission_metadata.json"
    users = json.loads(path.read_bytes()).get("users", ()) if identity and path.exists() else ()
    emails = [str(user.get("email")) for user in users]
    ids = [*emails, *(e.partition("@")[0] for e in emails), *(str(u.get("sid")) for u in users)]
    if not users or identity.casefold() in map(str.casefold, ids):
        return []
    return [f"The id {identity[:80]!r} is not the submitter's id, address or login in Gradescope."]
