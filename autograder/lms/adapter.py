"""The interface that each LMS implements. The defaults describe an LMS without the feature."""

from collections.abc import Callable
from dataclasses import dataclass

from autograder.lms.download import DownloadedFile
from autograder.lms.grade_tables import ExportContext, GradeTable
from autograder.lms.roster import RosterEntry
from autograder.lms.tables import Row, Table
from autograder.lms.uploads import (
    CourseNames,
    IdKind,
    Submitter,
    UploadedFile,
    UploadedSubmission,
)
from autograder.storage.import_state import ImportState

Files = dict[str, bytes]
"""Contents by filename."""


@dataclass
class ParsedDownload:
    uploads: list[UploadedFile]
    unmatched_files: list[DownloadedFile]


@dataclass(frozen=True)
class ParseContext:
    names: CourseNames
    is_known_student: Callable[[str], bool]
    """Whether a string is the id or name of someone in the roster or the gradebook."""


class LmsAdapter:
    name: str
    """Stored with each upload, and accepted by `--format`. It must never change."""
    display_name: str
    download_description: str
    id_kind: IdKind

    has_upload_numbers = False
    """Whether `UploadedFile.order` is a sequence number. Otherwise it is a file's date."""
    renumbers_identical_uploads = False
    """Whether the same files, submitted again, get a new number and a new late flag."""
    older_upload_advice = ""
    """Why a later download may have an earlier upload, if it may."""
    has_late_flags = False
    """Whether a download marks every late upload, so that an unmarked one is on time."""
    anonymous_id_prefix = ""
    """Starts the ids that the LMS replaces, keeping the upload numbers, once names are revealed."""
    has_roster_lateness = False
    """Whether lateness comes from the roster, and so outlasts an import without one."""

    gradebook_description = ""
    """Names the file that `--fill` takes. Empty if grades cannot be exported to this LMS."""
    has_single_assignment_gradebook = False
    header_labels: tuple[str, ...] = ()
    """The normalized headers of id columns that only this LMS has."""

    feedback_instructions = ""
    """How to upload a feedback archive. Empty if this LMS accepts none."""

    def create_submitter(self, submitter_id: str, name: str = "", email: str = "") -> Submitter:
        return Submitter(self.name, self.id_kind, submitter_id, name, email)

    # Downloads: implement one of these two.

    def parse_download(
        self, files: list[DownloadedFile], context: ParseContext
    ) -> ParsedDownload | None:
        """Attribute all `files` at once, or return None if the download is not from this LMS."""
        return None

    def parse_path(self, file: DownloadedFile, names: CourseNames) -> UploadedFile | None:
        """Attribute `file` by its path, or return None if the path is not in this LMS's format."""
        return None

    def check_submitters(self, submitters: list[Submitter], roster: list[RosterEntry]) -> None:
        """Raise `InputError` if this LMS's `submitters` cannot be matched to people."""

    # Rosters and gradebooks

    def find_header_index(self, grid: list[Row]) -> int | None:
        """Locate the header of a gradebook that has no known label, such as a translated one."""
        return None

    def is_gradebook(self, table: Table) -> bool:
        return False

    def parse_gradebook(self, table: Table) -> list[RosterEntry | None]:
        """Return an entry for each row, or None for a row that is not a student's."""
        raise NotImplementedError

    def create_gradebook(self, context: ExportContext) -> GradeTable:
        raise NotImplementedError

    def fill_gradebook(self, table: Table, context: ExportContext) -> GradeTable:
        raise NotImplementedError

    # Feedback

    def get_feedback_filename(self, submission: UploadedSubmission) -> str:
        """Return the name to store as `UploadRecord.feedback_filename`."""
        return ""

    def pack_feedback(self, student_id: str, pages: Files, state: ImportState) -> Files:
        """Return the student's entries in the archive, or none if the LMS would accept none."""
        return {}
