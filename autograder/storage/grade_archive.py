"""Keeps the manual scores and comments that nbgrader's one row for each cell cannot hold."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from autograder.storage.records import ArchivedGrade, CellId, GradeArchive
from autograder.storage.schema import GRADE_ARCHIVES
from autograder.storage.store import Store
from autograder.storage.submissions import StoredSubmission, StoredSubmissions


def read_detached_grades(store: Store, assignment_id: str) -> dict[str, list[ArchivedGrade]]:
    """Return, by student id, the grades whose cell or submission was removed."""
    archives = GRADE_ARCHIVES.read(store.session, assignment_id)
    return {student_id: archive.detached for student_id, archive in archives.items()}


def detach_grades(
    store: Store,
    submissions: StoredSubmissions,
    graded_cell_ids: Collection[CellId],
    commented_cell_ids: Collection[CellId],
) -> dict[str, list[ArchivedGrade]]:
    """Archive the manual grades of rows that are about to be deleted. Return them by student id."""
    assignment = submissions.assignment
    archives = GRADE_ARCHIVES.read(store.session, assignment.id, submissions)
    detached = {}
    for student_id, submission in submissions.items():
        removed = replace(
            submission,
            grades={k: row for k, row in submission.grades.items() if k in graded_cell_ids},
            comments={k: row for k, row in submission.comments.items() if k in commented_cell_ids},
        )
        grades = _copy_grades(removed, assignment.points)
        if manual_grades := [grade for grade in grades if _has_manual_content(grade)]:
            detached[student_id] = manual_grades
            archives.setdefault(student_id, GradeArchive()).detached += manual_grades
    GRADE_ARCHIVES.write(store.session, assignment.id, archives)
    return detached


def copy_detached_grades(store: Store, assignment_id: str, new_ids: Mapping[str, str]) -> None:
    """Give each student's detached grades to their id in `new_ids` too."""
    archives = GRADE_ARCHIVES.read(store.session, assignment_id)
    for old_id, new_id in new_ids.items():
        if old_id in archives:
            archives.setdefault(new_id, GradeArchive()).detached += archives[old_id].detached
    GRADE_ARCHIVES.write(store.session, assignment_id, archives)


def restore_detached_grades(store: Store, submissions: StoredSubmissions) -> None:
    """Put archived grades in newly created rows, where each awaits confirmation."""
    archives = GRADE_ARCHIVES.read(store.session, submissions.assignment.id, submissions)
    for student_id, archive in archives.items():
        submission = submissions[student_id]
        for archived in archive.detached:
            grade = submission.grades.get(archived.cell_id)
            if grade and (archived.manual_score is not None or archived.extra_credit):
                grade.manual_score = archived.manual_score
                grade.extra_credit = archived.extra_credit
                archived.manual_score = archived.extra_credit = None
            if archived.comment and (comment := submission.comments.get(archived.cell_id)):
                comment.manual_comment, archived.comment = archived.comment, None
        archive.detached = list(filter(_has_manual_content, archive.detached))
    GRADE_ARCHIVES.write(store.session, submissions.assignment.id, archives)
    if archives:
        submissions.save()


def switch_manual_grades(
    store: Store, submissions: StoredSubmissions, new_work_digests: Mapping[str, str]
) -> None:
    """Prepare the rows of students whose work has changed. The caller saves `submissions`.

    The replaced work's grades are archived under its digest. Work that was graded before gets its
    own grades back. New work inherits its predecessor's, which then await confirmation.
    """
    if not new_work_digests:
        return
    assignment = submissions.assignment
    archives = GRADE_ARCHIVES.read(store.session, assignment.id, new_work_digests)
    for student_id, work_digest in new_work_digests.items():
        submission = submissions[student_id]
        snapshots = archives.setdefault(student_id, GradeArchive()).by_work_digest
        if previous_digest := submission.record.work_digest:
            snapshots[previous_digest] = _copy_grades(submission, assignment.points)
        for grade in submission.grades.values():
            grade.needs_manual_grade = True
        _restore_snapshot(submission, snapshots.pop(work_digest, ()), assignment.points)
    GRADE_ARCHIVES.write(store.session, assignment.id, archives)


def rename_archived_notebook(store: Store, assignment_id: str, old_id: str, new_id: str) -> None:
    archives = GRADE_ARCHIVES.read(store.session, assignment_id)
    for archive in archives.values():
        for grades in (archive.detached, *archive.by_work_digest.values()):
            for grade in grades:
                grade.cell_id = grade.cell_id.rename_notebook(old_id, new_id)
    GRADE_ARCHIVES.write(store.session, assignment_id, archives)


def _copy_grades(
    submission: StoredSubmission, points: Mapping[CellId, float]
) -> list[ArchivedGrade]:
    cell_ids = submission.grades.keys() | submission.comments.keys()
    return [_copy_grade(submission, cell_id, points) for cell_id in sorted(cell_ids)]


def _copy_grade(
    submission: StoredSubmission, cell_id: CellId, points: Mapping[CellId, float]
) -> ArchivedGrade:
    archived = ArchivedGrade(cell_id)
    if grade := submission.grades.get(cell_id):
        archived.manual_score, archived.extra_credit = grade.manual_score, grade.extra_credit
        archived.confirmed_points = None if grade.needs_manual_grade else points[cell_id]
    if comment := submission.comments.get(cell_id):
        archived.comment = comment.manual_comment
    return archived


def _restore_snapshot(
    submission: StoredSubmission, snapshot: Iterable[ArchivedGrade], points: Mapping[CellId, float]
) -> None:
    for archived in snapshot:
        if grade := submission.grades.get(archived.cell_id):
            grade.manual_score, grade.extra_credit = archived.manual_score, archived.extra_credit
            grade.needs_manual_grade = archived.confirmed_points != points[archived.cell_id]
        if comment := submission.comments.get(archived.cell_id):
            comment.manual_comment = archived.comment


def _has_manual_content(grade: ArchivedGrade) -> bool:
    return grade.manual_score is not None or bool(grade.extra_credit or grade.comment)
