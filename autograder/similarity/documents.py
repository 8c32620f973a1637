"""Reads submitted and released files as documents to compare."""

import re
from pathlib import Path

from autograder.course import Course
from autograder.notebook.parsing import read_cells
from autograder.notebook.standalone import strip_setup_code
from autograder.similarity.comparison import Document

MAX_FILE_COUNT = 20
MAX_SUBMISSION_LENGTH = 200_000

_EMBEDDED_IMAGE = re.compile(r";base64,[A-Za-z0-9+/=]+")


def read_submissions(
    course: Course, assignment_id: str, released: set[Document]
) -> dict[str, list[Document]]:
    excluded_ids = course.coursedir.student_id_exclude.split(",")
    return {
        student_id: _truncate_submission(
            read_documents(course.get_directory("submitted", assignment_id, student_id)), released
        )
        for student_id in course.list_student_ids("submitted", assignment_id)
        if student_id not in excluded_ids
    }


def read_documents(directory: Path) -> list[Document]:
    """Return the notebook cells and scripts in `directory`. Symbolic links are skipped."""
    paths = [*sorted(directory.glob("*.ipynb")), *sorted(directory.glob("*.py"))]
    documents = []
    for path in [path for path in paths if path.is_file() and not path.is_symlink()][
        :MAX_FILE_COUNT
    ]:
        if path.suffix == ".py":
            with path.open(encoding="utf-8", errors="replace") as script:
                documents.append(Document(script.read(MAX_SUBMISSION_LENGTH).strip(), True))
            continue
        for cell in read_cells(path):
            source = _EMBEDDED_IMAGE.sub("", strip_setup_code(cell["source"])).replace("\r\n", "\n")
            documents.append(Document(source.strip(), cell["cell_type"] == "code"))
    return [document for document in documents if document.source]


def _truncate_submission(documents: list[Document], released: set[Document]) -> list[Document]:
    truncated, remaining_length = [], MAX_SUBMISSION_LENGTH
    for document in documents:
        if document not in released and remaining_length > 0:
            truncated.append(document._replace(source=document.source[:remaining_length]))
            remaining_length -= len(document.source)
    return truncated
