"""The public API, which `autograder` re-exports. docs/api.md describes it.

The imports are lazy, so that a command loads only what it calls.
"""

lazy from autograder.course import Course, load_course
lazy from autograder.engine.scoring import ScoredNotebook
lazy from autograder.errors import AutograderError
lazy from autograder.grading.autograde import grade_assignment
lazy from autograder.grading.deadlines import (
    accept_untimed_submissions,
    grant_extension,
    read_due_date,
    set_due_date,
    set_submission_time,
)
lazy from autograder.grading.overview import read_overviews
lazy from autograder.grading.preview import score_files
lazy from autograder.grading.result_builder import read_results
lazy from autograder.grading.results import AssignmentResults, Status, StudentResult
lazy from autograder.grading.reviews import close_reviews
lazy from autograder.grading.workers import start_workers
lazy from autograder.integrations.gradescope.bundle import write_gradescope_bundle
lazy from autograder.lms.exporting import ExportOptions, export_grades
lazy from autograder.lms.importer import import_submissions
lazy from autograder.lms.students import add_students
lazy from autograder.lms.undo import undo_import
lazy from autograder.manual_grading.workflow import ManualGradingOptions, update_manual_grading
lazy from autograder.release.publishing import (
    generate_assignment,
    is_distributed,
    release_assignment,
    snapshot_source,
)
lazy from autograder.release.student_files import build_student_files
lazy from autograder.reports.class_report.page import write_report
lazy from autograder.reports.feedback.writer import write_feedback
lazy from autograder.similarity.report import write_similarity_report
lazy from autograder.storage.records import ChangeDecision, StudentRecord
lazy from autograder.storage.store import lock_course, open_transaction

__all__ = [
    "AssignmentResults",
    "AutograderError",
    "ChangeDecision",
    "Course",
    "ExportOptions",
    "ManualGradingOptions",
    "ScoredNotebook",
    "Status",
    "StudentRecord",
    "StudentResult",
    "accept_untimed_submissions",
    "add_students",
    "build_student_files",
    "close_reviews",
    "export_grades",
    "generate_assignment",
    "grade_assignment",
    "grant_extension",
    "import_submissions",
    "is_distributed",
    "load_course",
    "lock_course",
    "open_transaction",
    "read_due_date",
    "read_overviews",
    "read_results",
    "release_assignment",
    "score_files",
    "set_due_date",
    "set_submission_time",
    "snapshot_source",
    "start_workers",
    "undo_import",
    "update_manual_grading",
    "write_feedback",
    "write_gradescope_bundle",
    "write_report",
    "write_similarity_report",
]
