"""Version snapshots in `versions/NAME/N/`, decisions about changes, and what was graded with."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import msgspec

from autograder.course import Course
from autograder.engine.processes.scratch import write_files
from autograder.errors import StorageError
from autograder.filesystem import Files, read_directory
from autograder.storage.records import ChangeDecision, ScoringInputs
from autograder.storage.schema import CHANGE_DECISIONS, SCORING_INPUTS, encode_document
from autograder.storage.store import Store

VERSIONS_DIRECTORY = "versions"
MANIFEST_FILENAME = "version.json"


class VersionManifest(msgspec.Struct):
    is_distributed: bool = msgspec.field(name="handed_out")
    """Whether `autograder release` published the version, and did not only generate it."""
    cell_texts: Mapping[str, Mapping[str, str]] = msgspec.field(name="texts")


@dataclass
class Snapshot:
    manifest: VersionManifest
    source_files: Files
    released_notebooks: Files

    def get_files(self) -> Files:
        """Return the content of the snapshot's directory."""
        manifest = msgspec.json.format(encode_document(self.manifest), indent=1).encode()
        return {
            MANIFEST_FILENAME: manifest,
            **{f"source/{path}": content for path, content in self.source_files.items()},
            **{f"release/{path}": content for path, content in self.released_notebooks.items()},
        }


class ChangeId(NamedTuple):
    """The change to one question that first appeared in one version."""

    grade_id: str
    version_number: int

    def __str__(self) -> str:
        return f"{self.grade_id}@{self.version_number}"


def get_version_directory(course: Course, assignment_id: str, number: int) -> Path:
    return course.root / VERSIONS_DIRECTORY / assignment_id / str(number)


def list_version_numbers(course: Course, assignment_id: str) -> list[int]:
    paths = (course.root / VERSIONS_DIRECTORY / assignment_id).glob(f"*/{MANIFEST_FILENAME}")
    return sorted(int(path.parent.name) for path in paths if path.parent.name.isdecimal())


def list_release_directories(course: Course, assignment_id: str) -> list[Path]:
    """Return the current release's directory, followed by the notebooks of each version."""
    numbers = list_version_numbers(course, assignment_id)
    earlier = (get_version_directory(course, assignment_id, each) / "release" for each in numbers)
    return [course.get_directory("release", assignment_id), *earlier]


def read_snapshot(course: Course, assignment_id: str, number: int) -> Snapshot:
    directory = get_version_directory(course, assignment_id, number)
    try:
        content = (directory / MANIFEST_FILENAME).read_bytes()
        return Snapshot(
            msgspec.json.decode(content, type=VersionManifest),
            read_directory(directory / "source", course.coursedir.ignore),
            {path.name: path.read_bytes() for path in directory.glob("release/*.ipynb")},
        )
    except (msgspec.DecodeError, FileNotFoundError) as error:
        message = f"{directory} is damaged ({error}). Restore it from a backup."
        raise StorageError(message) from error


def write_snapshot(store: Store, assignment_id: str, number: int, snapshot: Snapshot) -> None:
    write_files(staged := store.files.get_staging_path(), snapshot.get_files())
    store.files.replace(staged, get_version_directory(store.course, assignment_id, number))


def read_decisions(store: Store, assignment_id: str) -> dict[ChangeId, ChangeDecision]:
    return {
        parse_change_id(key): decision
        for key, decision in CHANGE_DECISIONS.read(store.session, assignment_id).items()
    }


def parse_change_id(text: str) -> ChangeId:
    grade_id, _, number = text.rpartition("@")
    return ChangeId(grade_id, int(number))


def write_decisions(
    store: Store, assignment_id: str, decisions: Mapping[ChangeId, ChangeDecision]
) -> None:
    documents = {str(change_id): decision for change_id, decision in decisions.items()}
    CHANGE_DECISIONS.write(store.session, assignment_id, documents)


def compute_scoring_inputs_id(inputs: ScoringInputs) -> str:
    return hashlib.sha256(encode_document(inputs).encode()).hexdigest()


def read_scoring_inputs(store: Store, assignment_id: str, inputs_id: str) -> ScoringInputs | None:
    return SCORING_INPUTS.read(store.session, assignment_id, [inputs_id]).get(inputs_id)


def write_scoring_inputs(store: Store, assignment_id: str, inputs: ScoringInputs) -> None:
    SCORING_INPUTS.write(store.session, assignment_id, {compute_scoring_inputs_id(inputs): inputs})
