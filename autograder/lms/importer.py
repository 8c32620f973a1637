"""Copies an LMS download to submitted/, and keeps whatever it replaces."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from autograder.course import Course
from autograder.errors import InputError
from autograder.grading.lateness import MAX_UTC_OFFSET_SECONDS, has_lateness_report
from autograder.lms.adapter import ParseContext
from autograder.lms.assignment_check import check_assignment
from autograder.lms.download import Download, DownloadedFile
from autograder.lms.matching import StudentMatcher
from autograder.lms.registry import format_download_sources, get_adapter, parse_download
from autograder.lms.roster import LatenessReport, RosterEntry
from autograder.lms.roster_files import read_roster
from autograder.lms.students import StudentRepository
from autograder.lms.uploads import (
    TIMESTAMP_PATH,
    CourseNames,
    Submitter,
    UploadedFile,
    UploadedSubmission,
    arrange_submission,
    compute_directory_digest,
)
from autograder.storage.assignments import list_assignment_ids, read_assignment
from autograder.storage.grade_archive import copy_detached_grades
from autograder.storage.import_state import append_import, get_import_directory, read_import_state
from autograder.storage.records import ImportRecord, UploadRecord
from autograder.storage.store import Store, write_store
from autograder.storage.students import delete_students, list_students_with_submissions
from autograder.storage.submission_rows import delete_submissions
from autograder.storage.submitted_files import read_timestamp_text, write_timestamp_text
from autograder.timestamps import format_timestamp

ZIP_TIME_RESOLUTION_SECONDS = 2


class UploadOutcome(StrEnum):
    NEW = "new"
    RESUBMITTED = "resubmitted"
    UNCHANGED = "unchanged"
    OLDER = "older"


@dataclass
class ImportSummary:
    """Each list holds student ids, unless it says otherwise."""

    due_date: datetime | None
    lms_names: set[str] = field(default_factory=set)
    outcomes: dict[UploadOutcome, list[str]] = field(default_factory=lambda: defaultdict(list))
    late: list[str] = field(default_factory=list)
    with_superseded_files: list[str] = field(default_factory=list)
    without_submission: list[str] = field(default_factory=list)
    withdrawn: list[str] = field(default_factory=list)
    ambiguous: dict[Submitter, list[str]] = field(default_factory=dict)
    unmatched_paths: list[str] = field(default_factory=list)
    identified: dict[str, str] = field(default_factory=dict)
    """The new student id of each formerly anonymous student."""
    untimed_count: int = 0
    warnings: list[str] = field(default_factory=list)


def import_submissions(
    course: Course,
    assignment_id: str,
    path: Path,
    *,
    roster_path: Path | None = None,
    matches: Mapping[str, str] | None = None,
    replace_newer: bool = False,
) -> ImportSummary:
    """Import the zip or directory at `path`, completely or not at all.

    `matches` maps an ambiguous submitter's id to a student id. `replace_newer` takes the
    download's files even if they are older than the current ones.
    """
    if course.root.resolve().is_relative_to(path.resolve()):
        raise InputError(f"{path} holds the course itself. Name the download's zip or directory.")
    roster = read_roster(roster_path) if roster_path else []
    with write_store(course) as store:
        return _Importer(store, assignment_id, path, replace_newer).run(roster, matches or {})


def find_unused_path(directory: Path) -> Path:
    return next(path for n in count(1) if not (path := directory / f"version-{n}").exists())


class _Importer:
    def __init__(self, store: Store, assignment_id: str, path: Path, replace_newer: bool) -> None:
        self._store, self._course = store, store.course
        self._path, self._replace_newer = path, replace_newer
        self._assignment = read_assignment(store, assignment_id)
        self._directory = get_import_directory(store.course, assignment_id)
        self._state = read_import_state(store, assignment_id)
        self._record = ImportRecord(path.name)
        self._summary = ImportSummary(self._assignment.due_date)

    def run(self, roster: list[RosterEntry], matches: Mapping[str, str]) -> ImportSummary:
        summary, names = self._summary, self._list_course_names()
        (staging_directory := self._store.files.get_staging_path()).mkdir()
        download = Download(staging_directory)
        download.read(self._path)
        students = StudentRepository(self._store)
        matcher = StudentMatcher(students, self._state, roster)
        parsed = parse_download(download.files, ParseContext(names, matcher.is_known_student))
        uploads, unmatched_files = parsed.uploads, parsed.unmatched_files
        if not uploads:
            raise _create_empty_download_error(self._path, download)
        summary.warnings += check_assignment(self._course, names, uploads)
        submitters = {upload.submitter for upload in uploads}
        _check_submitters([each for each in submitters if each.id not in matches], roster)
        renumbered_lms = matcher.find_renumbered_lms(submitters)
        mistaken_ids = self._forget_participants(renumbered_lms) if renumbered_lms else []
        student_ids = matcher.match_submitters(submitters, matches)
        self._record.previous_students = students.save()

        uploads_by_student: dict[str, list[UploadedFile]] = defaultdict(list)
        for upload in uploads:
            if upload.submitter in student_ids:
                uploads_by_student[student_ids[upload.submitter]].append(upload)
            else:
                unmatched_files.append(upload.file)
        for student_id, own_uploads in sorted(uploads_by_student.items()):
            submission = arrange_submission(own_uploads, names)
            self._import_submission(student_id, submission, matcher.entries.get(student_id))
        self._withdraw_submissions(sorted(set(mistaken_ids) - uploads_by_student.keys()))
        self._merge_anonymous_students(uploads_by_student, students)
        self._record_ambiguous_submitters(matcher.ambiguous, submitters)
        self._keep_unmatched_files(unmatched_files)
        append_import(self._store, self._assignment.id, self._record, self._state)

        submitted_ids = self._course.list_student_ids("submitted", self._assignment.id)
        absent_ids = matcher.entries.keys() - {*submitted_ids, *self._state.unmatched}
        summary.without_submission = sorted(absent_ids)
        summary.lms_names = {submitter.lms for submitter in submitters}
        summary.warnings += [*download.warnings, *matcher.warnings]
        return summary

    def _list_course_names(self) -> CourseNames:
        assignment = self._assignment
        released = self._course.get_directory("release", assignment.id).glob("*")
        filenames = {f"{name}.ipynb" for name in assignment.notebook_row_ids}
        others = set(list_assignment_ids(self._store)) - {assignment.id}
        return CourseNames(assignment.id, others, filenames | {path.name for path in released})

    def _forget_participants(self, lms: str) -> list[str]:
        """Delete the participant ids of `lms`. Return the students whose upload came from it."""
        if not self._replace_newer:
            raise InputError(
                f"{self._path.name} is from another {get_adapter(lms).display_name} assignment "
                f"than the last import of {self._assignment.id}: the same people have other "
                "numbers. If that import was the mistake, add --replace."
            )
        for number in self._state.get_student_ids(lms):
            del self._state.student_ids[f"{lms}:{number}"]
        student_ids = [key for key, each in self._state.uploads.items() if each.lms == lms]
        for student_id in student_ids:
            del self._state.uploads[student_id]
        return student_ids

    def _withdraw_submissions(self, student_ids: list[str]) -> None:
        for student_id in student_ids:
            self._archive_directory(student_id)
        if student_ids:
            delete_submissions(self._store, self._assignment, student_ids)
        self._summary.withdrawn = student_ids

    def _merge_anonymous_students(
        self, uploads_by_student: dict[str, list[UploadedFile]], students: StudentRepository
    ) -> None:
        """Replace each anonymous student with the named one who has the same upload number."""
        state, store = self._state, self._store
        owner_ids = {
            (upload.submitter.lms, upload.order): student_id
            for student_id, uploads in uploads_by_student.items()
            for upload in uploads
            if upload.order and not _is_anonymous(upload.submitter.key)
        }
        new_ids = {}
        for key in list(filter(_is_anonymous, state.student_ids)):
            upload = state.uploads.get(old_id := state.student_ids[key])
            if upload and (new_id := owner_ids.get((upload.lms, upload.order), old_id)) != old_id:
                new_ids[old_id] = state.student_ids[key] = new_id
                del state.uploads[old_id]
                self._archive_directory(old_id)
        if not new_ids:
            return
        delete_submissions(store, self._assignment, list(new_ids))
        copy_detached_grades(store, self._assignment.id, new_ids)
        unused_ids = new_ids.keys() - list_students_with_submissions(store)
        self._record.previous_students |= {each: students.records.get(each) for each in unused_ids}
        delete_students(store, unused_ids)
        self._summary.identified = new_ids

    def _record_ambiguous_submitters(
        self, ambiguous: dict[Submitter, list[str]], submitters: set[Submitter]
    ) -> None:
        labels, state = {submitter.label for submitter in submitters}, self._state
        state.unmatched = {key: each for key, each in state.unmatched.items() if each not in labels}
        for submitter, student_ids in ambiguous.items():
            state.unmatched |= dict.fromkeys(student_ids, submitter.label)
        self._summary.ambiguous = ambiguous

    def _import_submission(
        self, student_id: str, submission: UploadedSubmission, entry: RosterEntry | None
    ) -> None:
        directory = self._course.get_directory("submitted", self._assignment.id, student_id)
        newest, current = submission.newest, self._state.uploads.get(student_id)
        offered = UploadRecord(
            submission.digest, newest.submitter.lms, newest.order, newest.is_late
        )
        filename = get_adapter(offered.lms).get_feedback_filename(submission)
        offered = replace(offered, feedback_filename=filename)
        outcome = self._classify_upload(offered, current, directory)
        self._summary.outcomes[outcome].append(student_id)
        self._keep_superseded_files(student_id, submission)
        if outcome is UploadOutcome.OLDER:
            advice = get_adapter(offered.lms).older_upload_advice
            if advice and advice not in self._summary.warnings:
                self._summary.warnings.append(advice)
            if current and offered.digest not in current.earlier_digests:
                self._write_files(submission, self._find_archive_path(student_id))
                digests = (*current.earlier_digests, offered.digest)
                self._state.uploads[student_id] = replace(current, earlier_digests=digests)
            return
        if outcome is not UploadOutcome.UNCHANGED:
            self._archive_directory(student_id)
            self._write_files(submission, directory)
        is_repeated = outcome is UploadOutcome.UNCHANGED
        upload = self._apply_lateness(_merge_uploads(offered, current, is_repeated), current, entry)
        self._state.uploads[student_id] = self._write_timestamp(student_id, upload, submission)

    def _classify_upload(
        self, offered: UploadRecord, current: UploadRecord | None, directory: Path
    ) -> UploadOutcome:
        if not directory.is_dir():
            return UploadOutcome.NEW
        # The record is compared first, so that the instructor's repair of a file is kept.
        if current and offered.digest == current.digest and not self._replace_newer:
            return UploadOutcome.UNCHANGED
        if offered.digest == compute_directory_digest(directory):
            return UploadOutcome.UNCHANGED
        is_older = not self._replace_newer and current and _is_older(offered, current)
        return UploadOutcome.OLDER if is_older else UploadOutcome.RESUBMITTED

    def _apply_lateness(
        self, upload: UploadRecord, current: UploadRecord | None, entry: RosterEntry | None
    ) -> UploadRecord:
        if get_adapter(upload.lms).has_late_flags:
            upload = replace(upload, seconds_late=None if upload.is_late else 0)
        elif entry and entry.lateness:
            upload = _apply_report(upload, entry.lateness, self._assignment.due_date)
        elif (
            current
            and upload.lms == current.lms
            and get_adapter(upload.lms).has_roster_lateness
            and not self._replace_newer
        ):
            upload = replace(upload, is_late=current.is_late)  # What follows late work is late.
        # A repeated report is the same fact, so it keeps the due date that it was made against.
        if current and _get_lateness_report(upload) == _get_lateness_report(current):
            return replace(upload, due_date=current.due_date)
        return replace(upload, due_date=self._assignment.due_date if upload.is_late else None)

    def _write_timestamp(
        self, student_id: str, upload: UploadRecord, submission: UploadedSubmission
    ) -> UploadRecord:
        """Write a time only if it is known. The dates of a download's files are not evidence."""
        text = _get_timestamp_text(upload, submission)
        present = read_timestamp_text(self._course, self._assignment.id, student_id)
        if upload.is_late:
            self._summary.late.append(student_id)
        if status := upload.unknown_status:
            self._summary.warnings.append(
                f"{student_id} has the status {status!r}, so may be late."
            )
        self._summary.untimed_count += not (text or present or has_lateness_report(upload))
        # A timestamp that the instructor has edited or deleted stays that way.
        if present == upload.timestamp_text != text:
            self._record.previous_timestamps[student_id] = present
            write_timestamp_text(self._store, self._assignment.id, student_id, text)
        return replace(upload, timestamp_text=text)

    def _find_archive_path(self, student_id: str) -> Path:
        return find_unused_path(self._directory / "earlier" / student_id)

    def _archive_directory(self, student_id: str) -> None:
        directory = self._course.get_directory("submitted", self._assignment.id, student_id)
        self._record.previous_directories[student_id] = ""
        if directory.exists():
            self._store.files.move(directory, target := self._find_archive_path(student_id))
            relative_path = target.relative_to(self._directory).as_posix()
            self._record.previous_directories[student_id] = relative_path

    def _write_files(self, submission: UploadedSubmission, directory: Path) -> None:
        submission.write_files(staged := self._store.files.get_staging_path())
        self._store.files.move(staged, directory)

    def _keep_superseded_files(self, student_id: str, submission: UploadedSubmission) -> None:
        for upload in submission.superseded:
            directory = (
                self._directory / "earlier" / student_id / f"upload-{upload.file.digest[:8]}"
            )
            self._store.files.write(
                directory / upload.path.name, upload.file.staged_path.read_bytes()
            )
        if submission.superseded:
            self._summary.with_superseded_files.append(student_id)

    def _keep_unmatched_files(self, files: list[DownloadedFile]) -> None:
        for file in files:
            path = self._directory / "unmatched" / f"{file.digest[:8]}-{file.path.name[-60:]}"
            self._store.files.write(path, file.staged_path.read_bytes())
            self._summary.unmatched_paths.append(str(file.path))


def _check_submitters(submitters: list[Submitter], roster: list[RosterEntry]) -> None:
    for lms in {submitter.lms for submitter in submitters}:
        get_adapter(lms).check_submitters([each for each in submitters if each.lms == lms], roster)


def _is_anonymous(submitter_key: str) -> bool:
    lms, _, submitter_id = submitter_key.partition(":")
    prefix = get_adapter(lms).anonymous_id_prefix
    return bool(prefix) and submitter_id.startswith(prefix)


def _is_older(offered: UploadRecord, current: UploadRecord) -> bool:
    is_same_lms = offered.lms == current.lms
    is_numbered = is_same_lms and get_adapter(offered.lms).has_upload_numbers
    if is_numbered and offered.order != current.order:
        return offered.order < current.order
    has_earlier_date = is_same_lms and offered.order < current.order - ZIP_TIME_RESOLUTION_SECONDS
    return has_earlier_date or offered.digest in current.earlier_digests


def _merge_uploads(
    offered: UploadRecord, current: UploadRecord | None, is_repeated: bool
) -> UploadRecord:
    if current is None:
        return offered
    if not (is_repeated and current.digest == offered.digest):
        digests = {*current.earlier_digests, current.digest} - {offered.digest}
        return replace(offered, earlier_digests=tuple(sorted(digests)))
    is_renumbered = get_adapter(offered.lms).renumbers_identical_uploads
    if is_renumbered and offered.lms == current.lms and offered.order >= current.order:
        filename = offered.feedback_filename
        return replace(
            current, order=offered.order, is_late=offered.is_late, feedback_filename=filename
        )
    return current


def _apply_report(
    upload: UploadRecord, report: LatenessReport, due_date: datetime | None
) -> UploadRecord:
    extended_until, lms_due_date = report.extended_until, report.local_due_date
    if extended_until is None and lms_due_date and due_date:
        # A difference that no time zone explains is an override, which acts as an extension.
        is_override = (lms_due_date - due_date).total_seconds() > MAX_UTC_OFFSET_SECONDS
        extended_until = lms_due_date.isoformat() if is_override else None
    return replace(
        upload,
        is_late=bool(report.seconds_late),
        seconds_late=report.seconds_late,
        truncated_seconds=report.truncated_seconds,
        extended_until=extended_until,
        unknown_status=report.unknown_status,
        local_time=report.local_time,
    )


def _get_lateness_report(upload: UploadRecord) -> object:
    return upload.digest, upload.order, upload.is_late, upload.seconds_late, upload.extended_until


def _get_timestamp_text(upload: UploadRecord, submission: UploadedSubmission) -> str:
    if TIMESTAMP_PATH in submission.files:
        return submission.files[TIMESTAMP_PATH].file.staged_path.read_text(errors="replace")
    if submission.newest.submitted_at:
        return format_timestamp(submission.newest.submitted_at)
    if upload.is_late and upload.seconds_late is None:
        return upload.timestamp_text  # A change would cause a regrade.
    if upload.seconds_late and upload.due_date and upload.extended_until is None:
        return format_timestamp(upload.due_date + timedelta(seconds=upload.seconds_late))
    return ""


def _create_empty_download_error(path: Path, download: Download) -> InputError:
    if download.warnings:
        return InputError(f"Nothing was imported: {download.warnings[0]}")
    example = f", such as {str(download.files[0].path)!r}," if download.files else ""
    return InputError(
        f"No file in {path}{example} says whose it is. Give a download from "
        f"{format_download_sources()}, or a directory with STUDENT.ipynb or STUDENT/ for each "
        "student."
    )
