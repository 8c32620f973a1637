"""Canvas: "Download Submissions", the gradebook CSV, and "Re-Upload Submissions"."""

import re
from pathlib import PurePosixPath
from typing import override

from autograder.errors import InputError
from autograder.grading.results import AssignmentResults
from autograder.lms.adapter import Files, LmsAdapter
from autograder.lms.download import DownloadedFile
from autograder.lms.feedback_containers import pack_as_notebook, pack_as_zip
from autograder.lms.grade_tables import ExportContext, GradeTable
from autograder.lms.roster import (
    LMS_USER_ID_LABELS,
    RosterEntry,
    find_roster_columns,
    parse_roster_rows,
)
from autograder.lms.tables import Row, Table, list_word_sequences, normalize_label
from autograder.lms.uploads import (
    CourseNames,
    IdKind,
    UploadedFile,
    UploadedSubmission,
    sanitize_filename,
)
from autograder.rendering.scores import format_score
from autograder.storage.import_state import ImportState

_FILENAME = re.compile(
    r"(?:(?P<name>[^\s.]*?)_)??(?P<late>LATE_)?(?P<id>anon_[A-Za-z0-9]+|\d+)_"
    r"(?:(?P<attachment_id>\d+)_(?P<file>.+)|(?P<entry>(?:text|link)\.html))"
)
_HEADER = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
_COLUMN_TITLE = re.compile(r"(.*)[(（]\d+[)）]")
_CATEGORY = r"(?:lab|quiz|assignment|homework|hw)\s*\d*"


class CanvasAdapter(LmsAdapter):
    name = "canvas"
    display_name = "Canvas"
    download_description = "a Canvas download"
    id_kind = IdKind.USER_ID
    has_upload_numbers = True
    renumbers_identical_uploads = True
    has_late_flags = True
    anonymous_id_prefix = "anon_"
    gradebook_description = "Canvas gradebook"
    feedback_instructions = 'In Canvas, open the assignment and choose "Re-Upload Submissions".'

    @override
    def parse_path(self, file: DownloadedFile, names: CourseNames) -> UploadedFile | None:
        for depth, part in enumerate(file.path.parts):
            inner_parts = file.path.parts[depth + 1 :]
            is_file = not inner_parts or part.lower().endswith(".zip")
            if is_file and (match := _FILENAME.fullmatch(part)):
                filename = _restore_filename(match["file"] or match["entry"], names)
                submitter = self.create_submitter(match["id"], match["name"] or "")
                path, order = (
                    PurePosixPath(filename, *inner_parts),
                    int(match["attachment_id"] or 0),
                )
                return UploadedFile(submitter, path, file, order, is_late=bool(match["late"]))
        return None

    @override
    def is_gradebook(self, table: Table) -> bool:
        required = [("student", "lastname"), ("id",), ("section",)]
        return all(table.find_column(*labels) is not None for labels in required)

    @override
    def parse_gradebook(self, table: Table) -> list[RosterEntry | None]:
        columns = find_roster_columns(table)
        columns.lms_user_id = table.find_column(*LMS_USER_ID_LABELS, "id")
        return parse_roster_rows(table, columns)

    @override
    def create_gradebook(self, context: ExportContext) -> GradeTable:
        """Canvas erases a grade whose cell is blank, so incomplete rows go in separate files."""
        context.notes.append(
            "Canvas will offer to create any assignment whose title it does not know; see --fill."
        )
        grades = {each.assignment_id: context.select_grades(each) for each in context.assignments}
        graded = [each for each in context.assignments if grades[each.assignment_id]]
        id_sets = [set(grades[each.assignment_id]) for each in graded]
        complete_ids = set.intersection(*id_sets) if id_sets else set()
        output = GradeTable(_build_rows(graded, complete_ids, grades), context.assignments)
        for results, student_ids in zip(graded, id_sets, strict=True):
            if other_ids := student_ids - complete_ids:
                output.extra_tables[results.assignment_id] = _build_rows(
                    [results], other_ids, grades
                )
        return output

    @override
    def fill_gradebook(self, table: Table, context: ExportContext) -> GradeTable:
        if table.find_column("student", "lastname") != 0:
            raise InputError("Canvas needs Student as the first column. Use an unedited download.")
        student_rows = [
            (row, context.students.find_student_id(entry) or "")
            for row, entry in zip(table.rows, self.parse_gradebook(table), strict=True)
            if entry
        ]
        # Canvas imports the instructor's own columns, such as Notes, which follow Section.
        verbatim_columns = range((table.find_column("section") or 0) + 1, len(table.header))
        output = GradeTable([table.header, *table.rows], [], verbatim_columns)
        indices = [
            _find_grade_column(table, context.column_title or each.assignment_id)
            for each in context.assignments
        ]
        for results, index in zip(context.assignments, indices, strict=True):
            if index is None or indices.count(index) > 1:
                context.notes.append(
                    f"{results.assignment_id}: left out, as no one column has its name. "
                    f"Choose it with --assignment {results.assignment_id} --column TITLE."
                )
                continue
            output.assignments.append(results)
            context.add_list_note(results, "filled the column", [repr(table.header[index])])
            points = context.resolve_points(results, _get_points_possible(table, index))
            _fill_column(context, results, student_rows, index, points)
        if not output.assignments:
            raise _create_missing_column_error(table, context)
        return output

    @override
    def get_feedback_filename(self, submission: UploadedSubmission) -> str:
        """Canvas finds the submission by the two ids, and renames the file as the student's upload.

        Feedback therefore opens only if it has the same file type as that upload.
        """
        for suffix in (".ipynb", ".zip"):
            uploads = [
                upload
                for upload in submission.files.values()
                if upload.submitter.lms == self.name
                and upload.path.parts[0].lower().endswith(suffix)
            ]
            if uploads:
                newest = max(uploads, key=lambda upload: upload.order)
                return f"{newest.submitter.id}_{int(newest.order)}_feedback{suffix}"
        return ""

    @override
    def pack_feedback(self, student_id: str, pages: Files, state: ImportState) -> Files:
        upload = state.uploads.get(student_id)
        if not upload or not (filename := upload.feedback_filename):
            return {}
        return {filename: (pack_as_zip if filename.endswith(".zip") else pack_as_notebook)(pages)}


def _restore_filename(name: str, names: CourseNames) -> str:
    """Canvas renames a second "lab.ipynb" to "lab-1.ipynb", and adds a UUID after many."""
    original = re.sub(r"-(?:[0-9a-f-]{36}|\d+)(\.\w+)$", r"\1", name)
    was_renamed = original in names.filenames or name.lower().endswith((".py", ".zip"))
    return sanitize_filename(original if was_renamed and name not in names.filenames else name)


def _build_rows(
    assignments: list[AssignmentResults], student_ids: set[str], grades: dict[str, dict[str, str]]
) -> list[Row]:
    """Canvas finds a student by ID and then by login, and an assignment by its title."""
    rows = [
        [*_HEADER, *(each.assignment_id for each in assignments)],
        [
            "Points Possible",
            "",
            "",
            "",
            "",
            *(format_score(each.max_score) for each in assignments),
        ],
    ]
    for student_id in sorted(student_ids):
        result = assignments[0].students[student_id]
        name = ", ".join(filter(None, [result.last_name, result.first_name])) or student_id
        cells = [grades[each.assignment_id][student_id] for each in assignments]
        rows.append([name, result.lms_user_id, "", student_id, "", *cells])
    return rows


def _get_points_possible(table: Table, index: int) -> str:
    return next(
        (row[index] for row in table.rows if normalize_label(row[0]) == "pointspossible"), ""
    )


def _fill_column(
    context: ExportContext,
    results: AssignmentResults,
    student_rows: list[tuple[Row, str]],
    index: int,
    points: float,
) -> None:
    def is_excused(row: Row) -> bool:
        return row[index].strip().upper() == "EX"

    rows = [(row, student_id) for row, student_id in student_rows if not is_excused(row)]
    context.fill_column(results, rows, index, points)
    excused_names = [row[0].strip() for row, _ in student_rows if is_excused(row)]
    context.add_list_note(results, "still excused", excused_names)
    context.report_missing_rows(results, {student_id for _, student_id in student_rows})


def _find_grade_column(table: Table, name: str) -> int | None:
    """Return the index of the column "metrics (12)" or, failing that, "Lab 1: Metrics (12)".

    The second form is ambiguous if any other title contains `name`.
    """
    headers = dict(enumerate(table.header))
    titles = {
        i: match[1] for i, cell in headers.items() if (match := _COLUMN_TITLE.fullmatch(cell))
    }
    pattern = rf"(?i)^\s*{_CATEGORY}\b|\b{_CATEGORY}\s*$"
    stems = {index: re.sub(pattern, "", title) for index, title in titles.items()}
    label = normalize_label(name)
    for candidates in (titles, stems, headers):
        if indices := [i for i, text in candidates.items() if normalize_label(text) == label]:
            if candidates is stems:
                indices = [
                    i
                    for i, title in titles.items()
                    if i in indices or label in map(normalize_label, list_word_sequences(title))
                ]
            is_valid = len(indices) == 1 and indices[0] > (table.find_column("section") or 0)
            return indices[0] if is_valid else None
    return None


def _create_missing_column_error(table: Table, context: ExportContext) -> InputError:
    titles = ", ".join(repr(title) for title in table.header if _COLUMN_TITLE.fullmatch(title))
    names = context.column_title or " or ".join(each.assignment_id for each in context.assignments)
    return InputError(
        f"No one column of the gradebook is called {names}. Choose it with "
        f"--assignment NAME --column TITLE, from: {titles or 'none yet'}."
    )
