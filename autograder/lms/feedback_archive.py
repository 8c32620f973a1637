"""Writes the zip of feedback pages that an LMS returns to its students."""

import io
import zipfile
from pathlib import Path

from autograder.errors import PreconditionError
from autograder.filesystem import write_file_atomically
from autograder.lms.adapter import LmsAdapter
from autograder.lms.registry import FEEDBACK_ADAPTERS, format_alternatives
from autograder.storage.import_state import ImportState


def select_feedback_adapter(assignment_id: str, state: ImportState) -> LmsAdapter:
    """Return the adapter of the LMS that the submissions came from."""
    lms_names = {upload.lms for upload in state.uploads.values()}
    for adapter in FEEDBACK_ADAPTERS:
        if adapter.name in lms_names:
            return adapter
    supported = format_alternatives(adapter.display_name for adapter in FEEDBACK_ADAPTERS)
    raise PreconditionError(
        f"No zip was written, as {assignment_id} was not imported from {supported}."
    )


def write_feedback_archive(
    path: Path, adapter: LmsAdapter, state: ImportState, page_paths: dict[str, list[Path]]
) -> list[str]:
    """Zip each student's pages, and return the students for whom the LMS would accept no file."""
    omitted_ids, buffer = [], io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for student_id, paths in page_paths.items():
            pages = {f"feedback-{each.name}": each.read_bytes() for each in paths}
            if not (entries := adapter.pack_feedback(student_id, pages, state)):
                omitted_ids.append(student_id)
            for name, content in entries.items():
                archive.writestr(name, content)
    if len(omitted_ids) == len(page_paths):
        raise PreconditionError(
            f"No finished page can be returned through the LMS, so {path} was not written."
        )
    write_file_atomically(path, buffer.getvalue())
    return omitted_ids
