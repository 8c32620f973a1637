"""Moodle: "Download all submissions", the offline grading worksheet, and the feedback zip."""

import re
from collections import Counter
from dataclasses import replace
from datetime import datetime
from pathlib import PurePosixPath
from typing import override

from autograder.errors import ConfigurationError, InputError, PreconditionError
from autograder.grading.results import AssignmentResults
from autograder.lms.adapter import Files, LmsAdapter
from autograder.lms.adapters.moodle_status import parse_lateness_reports
from autograder.lms.download import DownloadedFile
from autograder.lms.grade_tables import ExportContext, GradeTable
from autograder.lms.matching import ANONYMOUS_NAME
from autograder.lms.roster import (
    ID_LABELS,
    RosterColumns,
    RosterEntry,
    find_roster_columns,
    get_cell_text,
    parse_roster_row,
)
from autograder.lms.tables import (
    Row,
    Table,
    count_filled_cells,
    normalize_label,
    parse_number,
    split_words,
)
from autograder.lms.uploads import CourseNames, IdKind, Submitter, UploadedFile, sanitize_filename
from autograder.rendering.scores import format_score
from autograder.storage.import_state import ImportState

_PATH_PART = re.compile(r"(?P<name>.*)_(?P<id>\d+)_assignsubmission_[a-z0-9]+(?:_(?P<file>.*))?")
_PARTICIPANT = re.compile(r"\D+?(\d+)")
_EMAIL_ADDRESS = re.compile(r"\s*[^\s@]+@[^\s@]+\s*")
_HEADER = ["Identifier", "Full name", "Grade", "Maximum Grade", "Last modified (grade)"]
_GROUP_NAME = re.compile(r"(?i)\b(?:team|group|groupe|gruppe|grupo|gruppo|équipe|equipo)(?:\b|\d)")


class MoodleAdapter(LmsAdapter):
    name = "moodle"
    display_name = "Moodle"
    download_description = "a Moodle download"
    id_kind = IdKind.PARTICIPANT_ID
    has_roster_lateness = True
    gradebook_description = "Moodle grading worksheet"
    has_single_assignment_gradebook = True
    header_labels = ("identifier", "participant", "participantid")
    feedback_instructions = (
        'In Moodle, choose "Upload multiple feedback files in a zip", after the grades.'
    )

    @override
    def parse_path(self, file: DownloadedFile, names: CourseNames) -> UploadedFile | None:
        for depth, part in enumerate(file.path.parts):
            if match := _PATH_PART.fullmatch(part):
                filename = sanitize_filename(match["file"] or "")
                path = PurePosixPath(filename, *file.path.parts[depth + 1 :])
                submitter = self.create_submitter(match["id"], match["name"])
                return UploadedFile(submitter, path, file, file.modified_at) if path.parts else None
        return None

    @override
    def check_submitters(self, submitters: list[Submitter], roster: list[RosterEntry]) -> None:
        """A group's directory has the group's id, which may equal some participant's."""
        groups = [each for each in submitters if _GROUP_NAME.search(each.name)]
        if any(entry.group_name for entry in roster) or 2 * len(groups) > len(submitters):
            example = min(each.label for each in groups or submitters)
            raise InputError(
                f"This download has group submissions, such as {example}, which are not "
                "supported: a group's number is not a participant's. Copy each group's files to a "
                "directory named after each member's student id, and import those."
            )
        _check_names({each.id: each.name for each in submitters}, roster)

    @override
    def find_header_index(self, grid: list[Row]) -> int | None:
        """A translated worksheet's header is the row above the first "Participant 123"."""
        indices = [index for index, row in enumerate(grid) if count_filled_cells(row) >= 5]
        if not indices or _PARTICIPANT.fullmatch(grid[indices[0]][0].strip()):
            return None
        return indices[0] if _are_participant_rows([grid[i] for i in indices[1:]]) else None

    @override
    def is_gradebook(self, table: Table) -> bool:
        if table.find_column(*self.header_labels) is not None:
            return True
        # A translation may have the header "ID", like a roster, but it also has a maximum grade.
        has_maximum = any(
            len(values) == 1 and re.fullmatch(r"\d+[.,]\d+", min(values))
            for values in _list_distinct_values(table)
        )
        has_id_column = table.find_column(*ID_LABELS) is not None
        return _are_participant_rows(table.rows) and (has_maximum or not has_id_column)

    @override
    def parse_gradebook(self, table: Table) -> list[RosterEntry | None]:
        participant_index = table.find_column(*self.header_labels)
        is_translated = participant_index is None
        columns = _find_translated_columns(table) if is_translated else find_roster_columns(table)
        group_index = table.find_column("group")
        entries: list[RosterEntry | None] = []
        for row, report in zip(
            table.rows, parse_lateness_reports(table, is_translated), strict=True
        ):
            number = re.search(r"\d+$", row[participant_index or 0].strip())
            entry = replace(
                parse_roster_row(row, columns),
                participant_key=self.create_submitter(number[0]).key if number else "",
                group_name=get_cell_text(row, group_index),
                lateness=report,
            )
            entries.append(entry if entry.primary_key else None)
        return entries

    @override
    def create_gradebook(self, context: ExportContext) -> GradeTable:
        student_ids = self._read_student_ids(context)
        imported = [each for each in context.assignments if student_ids[each.assignment_id]]
        results = _require_single_assignment(imported or context.assignments)
        if not (participants := student_ids[results.assignment_id]):
            raise PreconditionError(
                f"{results.assignment_id} was not imported from Moodle, so its participant numbers "
                "are unknown. Download its grading worksheet, and give it with --fill."
            )
        maximum, grades = format_score(results.max_score), context.select_grades(results)
        rows = [
            [f"Participant {number}", results.students[student_id].name, grade, maximum, "-"]
            for number, student_id in sorted(participants.items(), key=lambda item: int(item[0]))
            if (grade := grades.get(student_id))
        ]
        context.notes.append(
            f"This suits a Moodle in English with a maximum grade of {maximum}; see --fill."
        )
        context.report_missing_rows(results, set(participants.values()))
        return GradeTable([_HEADER, *rows], [results])

    @override
    def fill_gradebook(self, table: Table, context: ExportContext) -> GradeTable:
        if table.find_column("group") is not None:
            raise InputError("This worksheet is for group submissions. Export a plain CSV instead.")
        pairs = zip(table.rows, self.parse_gradebook(table), strict=True)
        entries = [(row, entry) for row, entry in pairs if entry]
        student_ids = self._read_student_ids(context)
        results = _select_assignment(context, student_ids, {e.participant_id for _, e in entries})
        participants = student_ids[results.assignment_id]
        find_student_id = context.students.find_student_id
        rows = [
            (row, participants.get(entry.participant_id) or find_student_id(entry) or "")
            for row, entry in entries
        ]
        for (_, student_id), (_, entry) in zip(rows, entries, strict=True):
            if entry.lateness and (extended_until := entry.lateness.extended_until):
                context.apply_lms_deadline(
                    results, student_id, datetime.fromisoformat(extended_until)
                )
        index = _find_grade_column(table, context.column_title)
        maximum_index = table.find_column("maximumgrade") or index + 1
        maximum = rows[0][0][maximum_index] if maximum_index < len(table.header) else ""
        context.fill_column(results, rows, index, context.resolve_points(results, maximum))
        context.report_missing_rows(results, {student_id for _, student_id in rows})
        comment_index = table.find_column("feedbackcomments")
        verbatim_columns = [] if comment_index is None else [comment_index]
        return GradeTable([table.header, *table.rows], [results], verbatim_columns)

    @override
    def pack_feedback(self, student_id: str, pages: Files, state: ImportState) -> Files:
        numbers = {each: number for number, each in state.get_student_ids(self.name).items()}
        if student_id not in numbers:
            return {}
        prefix = f"Participant_{numbers[student_id]}_assignsubmission_file_"
        return {prefix + filename: page for filename, page in pages.items()}

    def _read_student_ids(self, context: ExportContext) -> dict[str, dict[str, str]]:
        """Return student ids by assignment id and participant id."""
        assignment_ids = (results.assignment_id for results in context.assignments)
        return {
            each: context.read_import_state(each).get_student_ids(self.name)
            for each in assignment_ids
        }


def _check_names(names: dict[str, str], roster: list[RosterEntry]) -> None:
    """Detect groups in any language: `names`, by participant id, then differ from the roster's."""
    counts = Counter(names.values())
    for entry in roster:
        name = names.get(entry.participant_id, "")
        is_anonymous = name.lower() == ANONYMOUS_NAME or counts[name] > 1
        if name and entry.name and not is_anonymous and not _is_similar_name(name, entry.name):
            raise InputError(
                f"Number {entry.participant_id} is {name!r} in the download and {entry.name!r} in "
                "the worksheet. Group submissions are not supported. If this is one person, add "
                f"--match {entry.participant_id}=STUDENT."
            )


def _is_similar_name(first: str, second: str) -> bool:
    has_common_word = not set(split_words(first)).isdisjoint(split_words(second))
    return has_common_word or sorted(normalize_label(first)) == sorted(normalize_label(second))


def _list_distinct_values(table: Table) -> list[set[str]]:
    return [{row[index].strip() for row in table.rows} for index in range(len(table.header))]


def _are_participant_rows(rows: list[Row]) -> bool:
    cells = [row[0].strip() for row in rows]
    prefixes = {normalize_label(cell.rstrip("0123456789")) for cell in cells}
    return len(prefixes) == 1 and all(map(_PARTICIPANT.fullmatch, cells))


def _find_translated_columns(table: Table) -> RosterColumns:
    columns = find_roster_columns(table)
    columns.ids = [index for index in columns.ids if index > 0]
    # With anonymous grading, the second column is the status.
    is_anonymous = len({row[1] for row in table.rows}) < len(table.rows) / 2
    columns.full_name = None if is_anonymous else 1
    values = enumerate(_list_distinct_values(table))
    columns.email = next(
        (i for i, each in values if any(map(_EMAIL_ADDRESS.fullmatch, each))), None
    )
    return columns


def _select_assignment(
    context: ExportContext, student_ids: dict[str, dict[str, str]], participant_ids: set[str]
) -> AssignmentResults:
    """Participant ids identify the assignment, since Moodle issues new ones for each."""
    assignments = context.assignments
    matching = [e for e in assignments if participant_ids & student_ids[e.assignment_id].keys()]
    not_imported = [each for each in assignments if not student_ids[each.assignment_id]]
    return _require_single_assignment(matching or not_imported)


def _require_single_assignment(assignments: list[AssignmentResults]) -> AssignmentResults:
    if not assignments:
        raise InputError(
            "The participants in this worksheet are not those who were imported. "
            "Download the worksheet of the same Moodle assignment as the submissions."
        )
    if len(assignments) > 1:
        names = ", ".join(results.assignment_id for results in assignments)
        raise ConfigurationError(
            f"A Moodle worksheet holds one assignment. Add --assignment, one of: {names}."
        )
    return assignments[0]


def _find_grade_column(table: Table, title: str | None) -> int:
    if table.find_column("scale") is not None:
        raise InputError("This assignment is graded on a scale. In Moodle, set its type to Point.")
    if (index := table.find_column(normalize_label(title or "grade"))) is not None:
        return index
    # In any language, the grade precedes the maximum, which is the same in every row.
    values = _list_distinct_values(table)
    indices = [
        index
        for index in range(2, len(values) - 1)
        if all(not cell or parse_number(cell) is not None for cell in values[index])
        and len(values[index + 1]) == 1
        and parse_number(min(values[index + 1]))
    ]
    if title or len(indices) != 1:
        raise ConfigurationError(
            f"Name the column for the grade with --column: {', '.join(table.header)}."
        )
    return indices[0]
