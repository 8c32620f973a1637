"""The files that students uploaded, and their arrangement into nbgrader's submission layout."""

import hashlib
import shutil
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto
from pathlib import Path, PurePosixPath

from autograder.lms.download import DownloadedFile
from autograder.storage.submitted_files import NBGRADER_FILENAMES, TIMESTAMP_FILENAME

TIMESTAMP_PATH = PurePosixPath(TIMESTAMP_FILENAME)


class IdKind(Enum):
    """What a download's ids mean, which determines how they are matched to students."""

    USER_ID = auto()
    """The LMS's permanent number for a user, stored as nbgrader's `lms_user_id`."""
    PARTICIPANT_ID = auto()
    """A number that is valid in one assignment. Without its roster, only the name can match."""
    STUDENT_ID = auto()
    """The institution's id or email address."""
    FREE_TEXT = auto()
    """A name that someone chose for a file or directory."""


@dataclass(frozen=True)
class Submitter:
    """A person as a download identifies them."""

    lms: str
    id_kind: IdKind
    id: str
    name: str = field(default="", compare=False)
    email: str = field(default="", compare=False)

    @property
    def label(self) -> str:
        return self.name if self.id_kind is IdKind.FREE_TEXT else f"{self.name} ({self.id})".strip()

    @property
    def key(self) -> str:
        return f"{self.lms}:{self.id}"


@dataclass(frozen=True)
class UploadedFile:
    submitter: Submitter
    path: PurePosixPath
    """As the student named it."""
    file: DownloadedFile
    order: float
    """Greater for a later upload. Comparable only within one LMS."""
    is_late: bool = False
    submitted_at: datetime | None = None
    may_be_from_nbgrader_collect: bool = False
    """Whether `nbgrader collect`, and not the student, may have written the file."""


@dataclass(frozen=True)
class CourseNames:
    """The course's own names, which distinguish them from students' names in a path."""

    assignment_id: str
    other_assignment_ids: set[str]
    filenames: set[str]

    @property
    def notebook_ids(self) -> set[str]:
        return {name.removesuffix(".ipynb") for name in self.filenames if name.endswith(".ipynb")}


@dataclass
class UploadedSubmission:
    files: dict[PurePosixPath, UploadedFile] = field(default_factory=dict)
    superseded: list[UploadedFile] = field(default_factory=list)

    @property
    def newest(self) -> UploadedFile:
        return max([*self.files.values(), *self.superseded], key=lambda upload: upload.order)

    @property
    def digest(self) -> str:
        return _combine_digests({path: upload.file.digest for path, upload in self.files.items()})

    def write_files(self, directory: Path) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        for path, upload in self.files.items():
            (directory / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(upload.file.staged_path, directory / path)


def is_notebook(path: PurePosixPath) -> bool:
    return path.suffix.lower() == ".ipynb"


def sanitize_filename(name: str) -> str:
    """A name without its LMS prefix may be a relative path."""
    return "unnamed" if name in (".", "..") else name


def arrange_submission(uploads: list[UploadedFile], names: CourseNames) -> UploadedSubmission:
    """Move notebooks to the root. Of two files with one path, the later upload is used."""
    uploads_by_zip: dict[PurePosixPath, list[UploadedFile]] = defaultdict(list)
    for upload in uploads:
        zips = [parent for parent in upload.path.parents if parent.suffix.lower() == ".zip"]
        uploads_by_zip[zips[0] if zips else PurePosixPath()].append(upload)
    targets = [
        target
        for root, group in uploads_by_zip.items()
        for target in _assign_target_paths(group, root, names)
    ]
    submission = UploadedSubmission()
    directories = {parent for path, _ in targets for parent in path.parents}
    for path, upload in sorted(targets, key=lambda target: target[1].order, reverse=True):
        newer = submission.files.get(path)
        if newer and newer.file.digest == upload.file.digest:
            continue
        is_forged = (
            str(path).lower() in NBGRADER_FILENAMES and not upload.may_be_from_nbgrader_collect
        )
        if newer or path in directories or is_forged:
            submission.superseded.append(upload)
        else:
            submission.files[path] = upload
    return submission


def _assign_target_paths(
    uploads: list[UploadedFile], root: PurePosixPath, names: CourseNames
) -> list[tuple[PurePosixPath, UploadedFile]]:
    """Return each upload with its path relative to the main notebook, or else to `root`."""
    main_notebook = min(
        (upload.path for upload in uploads if is_notebook(upload.path)),
        key=lambda path: (path.name not in names.filenames, len(path.parts)),
        default=None,
    )
    base = main_notebook.parent if main_notebook else root
    return [
        (upload.path.relative_to(base if base in upload.path.parents else root), upload)
        for upload in uploads
    ]


def compute_directory_digest(directory: Path) -> str:
    """Return the digest that an `UploadedSubmission` of the same files has."""
    return _combine_digests(
        {
            PurePosixPath(*path.relative_to(directory).parts): _compute_sha256(path.read_bytes())
            for path in directory.rglob("*")
            if path.is_file()
        }
    )


def _combine_digests(digests: dict[PurePosixPath, str]) -> str:
    lines = sorted(f"{path}\0{each}" for path, each in digests.items() if path != TIMESTAMP_PATH)
    return _compute_sha256("\n".join(lines).encode(errors="replace"))


def _compute_sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
