"""Writes grades to a plain CSV file or to a file that an LMS imports."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from autograder.course import Course
from autograder.errors import ConfigurationError, InputError, NotFoundError, PreconditionError
from autograder.filesystem import write_file_atomically
from autograder.grading.result_builder import build_results
from autograder.grading.results import AssignmentResults
from autograder.lms.adapter import LmsAdapter
from autograder.lms.grade_tables import ExportContext, GradeTable
from autograder.lms.missing_work import MissingWorkPolicy
from autograder.lms.plain_tables import build_question_table, build_status_table
from autograder.lms.registry import (
    EXPORT_FORMATS,
    PLAIN_FORMAT,
    find_gradebook_adapter,
    format_gradebook_descriptions,
    get_adapter,
)
from autograder.lms.roster_files import read_roster_table
from autograder.lms.students import StudentRepository
from autograder.lms.tables import Table
from autograder.rendering.csv_files import encode_csv
from autograder.storage.assignments import count_submissions, list_assignment_ids
from autograder.storage.export_history import ExportHistory
from autograder.storage.import_state import read_import_state
from autograder.storage.store import Store, read_store, write_store


@dataclass(kw_only=True)
class ExportOptions:
    assignment_ids: Sequence[str] = ()
    """Defaults to every assignment that has submissions."""
    format_name: str | None = None
    """One of `EXPORT_FORMATS`. Defaults to that of `template_path`, or else to plain CSV."""
    template_path: Path | None = None
    """A gradebook that was downloaded from the LMS, to be filled in."""
    column_title: str | None = None
    by_question: bool = False
    """Write a row for each student and question. Only for the plain format."""
    missing_as_zero: bool = False
    overwrite_lms_edits: bool = False
    overwrite_student_ids: Sequence[str] = ()
    """The students whose LMS edits are replaced even without `overwrite_lms_edits`."""


@dataclass
class ExportSummary:
    results: list[AssignmentResults]
    notes: list[str]
    extra_paths: list[Path]
    """Further files to upload, for students who have no grade in some column."""
    status_path: Path | None
    """The plain table that accompanies an LMS file."""


def export_grades(
    course: Course, path: Path, options: ExportOptions | None = None
) -> ExportSummary:
    """Write the final grades to `path`. A score that is not final is left blank."""
    options = options or ExportOptions()
    _check_paths(path, options)
    template = read_roster_table(options.template_path) if options.template_path else None
    adapter = _select_adapter(template, options.format_name)
    if options.by_question and (adapter or options.missing_as_zero):
        raise ConfigurationError(
            "--by-question goes with neither an LMS's format nor --missing-as-zero."
        )
    if adapter is None:
        with read_store(course) as store:
            results = _read_all_results(store, options, adapter)
            missing_work = MissingWorkPolicy(store, results, options.missing_as_zero)
            rows = (
                build_question_table(results)
                if options.by_question
                else build_status_table(results, missing_work)
            )
            write_file_atomically(path, encode_csv(rows))
        return ExportSummary(results, missing_work.describe_exemptions(), [], None)
    with write_store(course) as store:
        context = _create_context(store, options, adapter)
        table = (
            adapter.fill_gradebook(template, context)
            if template
            else adapter.create_gradebook(context)
        )
        context.history.save()
        return _write_lms_files(store, path, table, context)


def _write_lms_files(
    store: Store, path: Path, table: GradeTable, context: ExportContext
) -> ExportSummary:
    store.files.write(path, encode_csv(table.rows, table.verbatim_columns))
    extra_files = {
        path.with_stem(f"{path.stem}-{key}"): rows for key, rows in table.extra_tables.items()
    }
    for extra_path, rows in extra_files.items():
        store.files.write(extra_path, encode_csv(rows))
    # An LMS would read a column of statuses as grades, or show it to students.
    status_path = path.with_name(f"{path.stem}-status.csv")
    status_rows = build_status_table(table.assignments, context.missing_work)
    store.files.write(status_path, encode_csv(status_rows))
    notes = [*context.notes, *context.missing_work.describe_exemptions()]
    return ExportSummary(table.assignments, notes, list(extra_files), status_path)


def _check_paths(path: Path, options: ExportOptions) -> None:
    if path.suffix.lower() != ".csv":
        raise ConfigurationError(f"The export is a CSV file, so name it {path.stem}.csv.")
    if options.template_path and path.exists() and path.samefile(options.template_path):
        raise ConfigurationError("Give --to a name of its own, so that your download is kept.")


def _select_adapter(template: Table | None, format_name: str | None) -> LmsAdapter | None:
    """Return None for the plain format."""
    if format_name not in (None, *EXPORT_FORMATS):
        raise ConfigurationError(f"The format {format_name!r} is not one of {EXPORT_FORMATS}.")
    if template is None:
        return get_adapter(format_name) if format_name and format_name != PLAIN_FORMAT else None
    if not (adapter := find_gradebook_adapter(template)):
        raise InputError(f"--fill takes the {format_gradebook_descriptions()} that you exported.")
    if format_name not in (None, adapter.name):
        raise ConfigurationError(
            f"The file given to --fill is from {adapter.display_name}. Leave out --format."
        )
    return adapter


def _read_all_results(
    store: Store, options: ExportOptions, adapter: LmsAdapter | None
) -> list[AssignmentResults]:
    assignment_ids = list(dict.fromkeys(options.assignment_ids)) or [
        each
        for each in list_assignment_ids(store)
        if count_submissions(store, each) or store.course.list_student_ids("submitted", each)
    ]
    if not assignment_ids:
        raise PreconditionError(
            "No assignment has submissions yet. Run autograder import, and then grade."
        )
    is_single = len(assignment_ids) == 1 or (adapter and adapter.has_single_assignment_gradebook)
    if options.column_title and not (options.template_path and is_single):
        raise ConfigurationError("--column goes with --fill and one --assignment.")
    return [build_results(store, assignment_id) for assignment_id in assignment_ids]


def _create_context(store: Store, options: ExportOptions, adapter: LmsAdapter) -> ExportContext:
    assignments = _read_all_results(store, options, adapter)
    for student_id in options.overwrite_student_ids:
        if not any(student_id in results.students for results in assignments):
            raise NotFoundError(f"--overwrite-student: there is no student {student_id!r}.")
    return ExportContext(
        assignments=assignments,
        students=StudentRepository(store),
        history=ExportHistory(store),
        read_import_state=partial(read_import_state, store),
        column_title=options.column_title,
        missing_work=MissingWorkPolicy(store, assignments, options.missing_as_zero),
        overwrite_lms_edits=options.overwrite_lms_edits,
        overwrite_student_ids=options.overwrite_student_ids,
    )
