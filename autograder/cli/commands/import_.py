import shlex
from pathlib import Path

import click

import autograder
from autograder.cli.formatting import echo_list, format_count
from autograder.cli.parameters import INPUT_FILE, assignment_argument
from autograder.lms.importer import ImportSummary, UploadOutcome
from autograder.lms.registry import (
    format_download_sources,
    format_gradebook_descriptions,
    get_adapter,
)


@click.command("import", epilog=f"It reads downloads from {format_download_sources()}.")
@assignment_argument
@click.argument("path", required=False, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--roster",
    "roster_path",
    type=INPUT_FILE,
    help=f"A roster in CSV or XLSX, such as the {format_gradebook_descriptions()}.",
)
@click.option("--replace", is_flag=True, help="Take this download's files even if they are older.")
@click.option(
    "--match",
    "matches",
    metavar="SENDER=STUDENT",
    multiple=True,
    help="Say whose an ambiguous number or name in the download is.",
)
@click.option("--undo", is_flag=True, help="Reverse the last import of NAME. Give no PATH.")
def command(
    assignment_id: str,
    path: Path | None,
    roster_path: Path | None,
    replace: bool,
    matches: tuple[str, ...],
    undo: bool,
) -> None:
    """Copy the submissions in PATH to submitted/, as assignment NAME.

    PATH is an LMS download, or a directory with a notebook, directory or zip for each student.
    It may be zipped. Earlier submissions and unmatched files are kept in imported/NAME/.
    """
    if undo == bool(path):
        raise click.UsageError("Give either PATH or --undo.")
    if not all("=" in match for match in matches):
        raise click.UsageError("Write --match as SENDER=STUDENT, such as --match 71=lwei.")
    if path is None:
        _undo_import(assignment_id)
        return
    summary = autograder.import_submissions(
        *(autograder.load_course(), assignment_id, path),
        roster_path=roster_path,
        matches=dict(match.rsplit("=", 1) for match in matches),
        replace_newer=replace,
    )
    _echo_outcomes(assignment_id, summary)
    _echo_problems(assignment_id, summary)
    click.echo(f"Next: autograder grade {assignment_id}")


def _undo_import(assignment_id: str) -> None:
    summary = autograder.undo_import(autograder.load_course(), assignment_id)
    click.echo(f"Undid {summary.source_name}. Its files are in imported/{assignment_id}/undone/.")
    echo_list("With their earlier work again", summary.restored)
    echo_list("With no submission again", summary.without_submission)
    echo_list("No longer enrolled", summary.unenrolled)


def _echo_outcomes(assignment_id: str, summary: ImportSummary) -> None:
    outcomes = summary.outcomes
    total = format_count(sum(map(len, outcomes.values())), "submission")
    source = " and ".join(
        get_adapter(name).download_description for name in sorted(summary.lms_names)
    )
    counts = ", ".join(f"{len(outcomes[o]):,} {o}" for o in UploadOutcome if outcomes[o])
    click.echo(f"Read {total} from {source}: {counts or 'none matched'}.")
    resubmitted, older = outcomes[UploadOutcome.RESUBMITTED], outcomes[UploadOutcome.OLDER]
    echo_list("Resubmitted", resubmitted)
    echo_list("Older than the version already here (--replace takes them)", older)
    echo_list("With files set aside", summary.with_superseded_files)
    if resubmitted or older or summary.with_superseded_files:
        click.echo(f"What is not graded is kept in imported/{assignment_id}/earlier/.")
    echo_list("Set aside, as only the mistaken download had work of theirs", summary.withdrawn)
    echo_list("No longer anonymous", (f"{old} is {new}" for old, new in summary.identified.items()))
    echo_list("Marked late", summary.late)


def _echo_problems(assignment_id: str, summary: ImportSummary) -> None:
    if summary.late and not summary.due_date:
        click.echo(
            f"{assignment_id} has no due date here, so no late penalty applies: autograder due"
        )
    if summary.untimed_count and summary.due_date:
        click.echo(
            f"With no submission time: {summary.untimed_count:,}. A late policy withholds their "
            f"scores until you grade, and run: autograder due {assignment_id} --accept-untimed"
        )
    for submitter, student_ids in summary.ambiguous.items():
        click.echo(
            f"Ambiguous, so not imported: {submitter.label} may be {' or '.join(student_ids)}. "
            f"Import again with, say, --match {shlex.quote(f'{submitter.id}={student_ids[0]}')}"
        )
    echo_list("On the roster, with no submission", summary.without_submission)
    for warning in summary.warnings:
        click.echo(f"Check: {warning}")
    if paths := summary.unmatched_paths:
        files = format_count(len(paths), "file")
        click.echo(f"Matched no student: {files}, kept in imported/{assignment_id}/unmatched/")
        click.echo("\n".join(f"    {path}" for path in paths))
