"""Renders similar submissions side by side, as a page or as a section of the class report."""

from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from markupsafe import Markup

from autograder.course import Course
from autograder.errors import PreconditionError
from autograder.filesystem import write_file_atomically
from autograder.rendering.pages import render_page
from autograder.similarity.comparison import Document, Passage, SimilarityIndex, SimilarPair
from autograder.similarity.documents import read_documents, read_submissions
from autograder.storage.import_state import ImportState, read_import_state
from autograder.storage.store import Store, read_store
from autograder.storage.versions import list_release_directories

MAX_PAIRS_ON_PAGE = 50
MAX_PAIRS_IN_CLASS_REPORT = 10


@dataclass
class SimilarityReport:
    assignment_id: str
    index: SimilarityIndex
    pairs: list[SimilarPair]

    def align_passages(self, pair: SimilarPair) -> list[tuple[Passage | None, Passage | None]]:
        """Pair each passage of the first student with the other's that shares most n-grams."""
        first_id, second_id = pair.student_ids
        unmatched = self.index.find_passages(second_id, first_id)
        rows: list[tuple[Passage | None, Passage | None]] = []
        for passage in self.index.find_passages(first_id, second_id):
            best = max(unmatched, key=lambda each: len(each.ngrams & passage.ngrams), default=None)
            if best and best.ngrams & passage.ngrams:
                unmatched.remove(best)
            else:
                best = None
            rows.append((passage, best))
        return rows + list(zip_longest([], unmatched))


@dataclass
class SimilaritySummary:
    path: Path
    submission_count: int
    pairs: list[SimilarPair]


def write_similarity_report(
    course: Course, assignment_id: str, path: Path | None = None
) -> SimilaritySummary:
    """Write the unusually similar pairs to `path`, or to reports/NAME-similar.html."""
    if not course.get_directory("release", assignment_id).is_dir():
        raise PreconditionError(
            f"{assignment_id} is not released. "
            f"Check the name, or run: autograder release {assignment_id}"
        )
    if not course.list_student_ids("submitted", assignment_id):
        raise PreconditionError(
            f"{assignment_id} has no submissions. Run: autograder import {assignment_id} PATH"
        )
    path = path or course.root / "reports" / f"{assignment_id}-similar.html"
    with read_store(course) as store:
        report = _build_report(store, assignment_id)
    page = render_page(
        "similar.html", report=report, max_pair_count=MAX_PAIRS_ON_PAGE, is_section=False
    )
    write_file_atomically(path, page)
    return SimilaritySummary(path, len(report.index.submissions), report.pairs)


def render_similarity_section(store: Store, assignment_id: str) -> Markup:
    report = _build_report(store, assignment_id)
    section = render_page(
        "pairs.html", report=report, max_pair_count=MAX_PAIRS_IN_CLASS_REPORT, is_section=True
    )
    return Markup(section.decode())


def _build_report(store: Store, assignment_id: str) -> SimilarityReport:
    course = store.course
    directories = list_release_directories(course, assignment_id)
    released = {document for directory in directories for document in read_documents(directory)}
    solution = read_documents(course.get_directory("source", assignment_id))
    submissions = read_submissions(course, assignment_id, released)
    submissions = _deduplicate_groups(submissions, read_import_state(store, assignment_id))
    index = SimilarityIndex(submissions, released, solution)
    return SimilarityReport(assignment_id, index, index.find_pairs())


def _deduplicate_groups(
    submissions: dict[str, list[Document]], imports: ImportState
) -> dict[str, list[Document]]:
    """Keep one member of each Gradescope group. Its members share a submission number."""
    numbers = {key: each.order for key, each in imports.uploads.items() if each.lms == "gradescope"}
    representatives = {numbers.get(key, key): key for key in sorted(submissions, reverse=True)}
    return {student_id: submissions[student_id] for student_id in sorted(representatives.values())}
