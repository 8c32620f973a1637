"""Gradescope: "Export Submissions", a directory for each submission and one metadata file."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import Any, override

import yaml

from autograder.errors import InputError
from autograder.lms.adapter import LmsAdapter, ParseContext, ParsedDownload
from autograder.lms.download import DownloadedFile
from autograder.lms.roster import split_name
from autograder.lms.uploads import IdKind, UploadedFile, is_notebook

METADATA_FILENAME = "submission_metadata.yml"
_SUBMISSION_METADATA_FILENAME = "metadata.yml"
_DIRECTORY = re.compile(r"submission_(\d+)")
# Only these keys are parsed. A submission's results and history can be megabytes of autograder
# output, which is not always valid YAML.
_REQUIRED_LINES = re.compile(
    r"^(?:submission_\d+: *\n|  :created_at:.*\n|  :submitters:.*\n(?:  [- ].*\n)*)", re.MULTILINE
)
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
"""It leaves every value a string, so the id 007 keeps its zeros."""

RelativePaths = dict[DownloadedFile, PurePosixPath]


class GradescopeAdapter(LmsAdapter):
    name = "gradescope"
    display_name = "Gradescope"
    download_description = "a Gradescope export"
    id_kind = IdKind.STUDENT_ID
    has_upload_numbers = True
    older_upload_advice = (
        "Gradescope exports the active submission, and a student may activate an earlier one. "
        "If this is the latest export, import it with --replace."
    )

    @override
    def parse_download(
        self, files: list[DownloadedFile], context: ParseContext
    ) -> ParsedDownload | None:
        metadata_file = _find_metadata_file(files)
        if not metadata_file or not (groups := _group_files(files, metadata_file.path.parent)):
            return None
        try:
            metadata = _read_metadata(metadata_file)
            uploads = [
                upload
                for directory, paths in groups.items()
                if directory in metadata
                for upload in self._create_uploads(directory, metadata[directory], paths)
            ]
        except (yaml.YAMLError, TypeError, ValueError, AttributeError, RecursionError) as error:
            raise InputError(
                f"{metadata_file.path} cannot be read, so nothing was imported. In Gradescope, "
                "choose Review Grades > Export Submissions again."
            ) from error
        matched = {upload.file for upload in uploads}
        ignored_names = (METADATA_FILENAME, _SUBMISSION_METADATA_FILENAME)
        unmatched = [f for f in files if f not in matched and f.path.name not in ignored_names]
        return ParsedDownload(uploads, unmatched)

    def _create_uploads(
        self, directory: str, metadata: dict[str, Any], paths: RelativePaths
    ) -> Iterator[UploadedFile]:
        """Yield each file once for each member of the submission's group."""
        number, created_at = int(directory.rpartition("_")[2]), metadata.get(":created_at")
        submitted_at = _parse_utc_time(created_at) if created_at else None
        for member in metadata.get(":submitters") or ():
            student_id, email = (member.get(key, "").strip() for key in (":sid", ":email"))
            if student_id or email:
                name = " ".join(split_name(member.get(":name", ""))).strip()
                submitter = self.create_submitter((student_id or email).lower(), name, email)
                for file, path in paths.items():
                    yield UploadedFile(submitter, path, file, number, submitted_at=submitted_at)


def _find_metadata_file(files: list[DownloadedFile]) -> DownloadedFile | None:
    notebooks = [file.path for file in files if is_notebook(file.path)]
    # A student may submit a file of the same name, inside their own directory.
    candidates = (file for file in files if file.path.name == METADATA_FILENAME)
    outermost = min(candidates, key=lambda file: len(file.path.parts), default=None)
    if outermost and all(outermost.path.parent in path.parents for path in notebooks):
        return outermost
    if notebooks and all(any(map(_DIRECTORY.fullmatch, path.parts)) for path in notebooks):
        raise InputError(
            f"This looks like Gradescope's export without its {METADATA_FILENAME}, which names "
            "each directory's submitters. Give the whole export."
        )
    return None


def _group_files(files: list[DownloadedFile], root: PurePosixPath) -> dict[str, RelativePaths]:
    """Return the files of each submission directory, by its name."""
    groups: dict[str, RelativePaths] = defaultdict(dict)
    for file in (each for each in files if root in each.path.parents):
        directory, *parts = file.path.relative_to(root).parts
        if parts and _DIRECTORY.fullmatch(directory) and parts != [_SUBMISSION_METADATA_FILENAME]:
            groups[directory][file] = PurePosixPath(*parts)
    return groups


def _read_metadata(file: DownloadedFile) -> dict[str, Any]:
    text = file.staged_path.read_text(encoding="utf-8-sig", errors="replace") + "\n"
    return yaml.load("".join(_REQUIRED_LINES.findall(text)), Loader=_LOADER)


def _parse_utc_time(text: str) -> datetime:
    """Parse "2026-04-26 17:34:00.861687000 Z", or the same with an offset."""
    time = datetime.fromisoformat(re.sub(r" (?=[Z+-])", "", text))
    return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
