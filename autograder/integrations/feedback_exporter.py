"""The feedback page as an nbconvert exporter, which is what `generate_feedback` calls."""

from typing import Any

from nbconvert.exporters import Exporter
from traitlets import default

from autograder.course import Course
from autograder.grading.result_builder import read_results
from autograder.reports.feedback.directory import prepare_feedback_directory
from autograder.reports.feedback.page import render_feedback_page
from autograder.reports.feedback.reference import ReferenceNotebooks


class FeedbackExporter(Exporter):
    @default("file_extension")
    def _file_extension_default(self) -> str:
        return ".html"

    def from_filename(self, filename: str, resources: Any = None, **_: Any) -> tuple[Any, Any]:
        course = Course(self.parent.coursedir, self.config)  # type: ignore[union-attr]
        ids = resources["nbgrader"]
        assignment_id, student_id = ids["assignment"], ids["student"]
        results = read_results(course, assignment_id, student_id)
        result = results.students[student_id]
        reference = ReferenceNotebooks(course, assignment_id).get_for_student(
            ids["notebook"], result
        )
        page = render_feedback_page(course, results, result, reference)
        prepare_feedback_directory(course, assignment_id, student_id)
        return page.decode(), {**resources, "output_extension": self.file_extension}
