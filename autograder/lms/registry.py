"""The supported LMSs, and the detection of which one a file is from."""

from collections.abc import Iterable

from autograder.lms.adapter import LmsAdapter, ParseContext, ParsedDownload
from autograder.lms.adapters import blackboard, brightspace, canvas, directory, gradescope, moodle
from autograder.lms.download import DownloadedFile
from autograder.lms.tables import Table
from autograder.lms.uploads import CourseNames, UploadedFile, is_notebook

_FALLBACK = directory.DirectoryAdapter()
ADAPTERS: list[LmsAdapter] = [
    gradescope.GradescopeAdapter(),
    blackboard.BlackboardAdapter(),
    moodle.MoodleAdapter(),
    brightspace.BrightspaceAdapter(),
    canvas.CanvasAdapter(),
    _FALLBACK,
]
"""In order of precedence: the first adapter that recognizes a file gets it."""

PLAIN_FORMAT = "csv"
GRADEBOOK_ADAPTERS = [adapter for adapter in ADAPTERS if adapter.gradebook_description]
FEEDBACK_ADAPTERS = [adapter for adapter in ADAPTERS if adapter.feedback_instructions]
EXPORT_FORMATS = [PLAIN_FORMAT, *sorted(adapter.name for adapter in GRADEBOOK_ADAPTERS)]


def get_adapter(name: str) -> LmsAdapter:
    return {adapter.name: adapter for adapter in ADAPTERS}[name]


def format_alternatives(texts: Iterable[str]) -> str:
    """Return "A, B or C", in alphabetical order."""
    *others, last = sorted(texts)
    return f"{', '.join(others)} or {last}" if others else last


def format_download_sources() -> str:
    return format_alternatives(each.display_name for each in ADAPTERS if each is not _FALLBACK)


def format_gradebook_descriptions() -> str:
    return format_alternatives(each.gradebook_description for each in GRADEBOOK_ADAPTERS)


def find_gradebook_adapter(table: Table) -> LmsAdapter | None:
    return next((adapter for adapter in GRADEBOOK_ADAPTERS if adapter.is_gradebook(table)), None)


def parse_download(files: list[DownloadedFile], context: ParseContext) -> ParsedDownload:
    """Attribute each file to its submitter."""
    for adapter in ADAPTERS:
        if parsed := adapter.parse_download(files, context):
            return parsed
    uploads = {file: _parse_path(file, context.names) for file in files}
    notebooks = [upload for file, upload in uploads.items() if is_notebook(file.path)]
    # One notebook that happens to be named "ana_2027_01_lab" does not make an LMS download.
    if not any(uploads.values()) or 2 * sum(map(bool, notebooks)) < len(notebooks):
        uploads = _FALLBACK.attribute_files(files, context)
    unmatched_files = [file for file, upload in uploads.items() if not upload]
    return ParsedDownload([upload for upload in uploads.values() if upload], unmatched_files)


def _parse_path(file: DownloadedFile, names: CourseNames) -> UploadedFile | None:
    return next(filter(None, (adapter.parse_path(file, names) for adapter in ADAPTERS)), None)
