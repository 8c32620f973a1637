"""D2L Brightspace: an assignment's download, in English. Its gradebook is a plain roster."""

import re
from datetime import datetime
from pathlib import PurePosixPath
from typing import override

from autograder.lms.adapter import LmsAdapter
from autograder.lms.download import DownloadedFile
from autograder.lms.uploads import CourseNames, IdKind, UploadedFile, sanitize_filename

_PATH_PART = re.compile(
    r"(?P<id>\d+-\d+) - (?P<name>.+?) ?- (?P<date>[A-Z][a-z]{2} \d\d?, \d{4}) "
    r"(?P<time>\d{3,4} [AP]M)(?: - (?P<file>.+))?"
)


class BrightspaceAdapter(LmsAdapter):
    name = "brightspace"
    display_name = "Brightspace"
    download_description = "a Brightspace download"
    id_kind = IdKind.PARTICIPANT_ID
    has_upload_numbers = True

    @override
    def parse_path(self, file: DownloadedFile, names: CourseNames) -> UploadedFile | None:
        for depth, part in enumerate(file.path.parts):
            if (match := _PATH_PART.fullmatch(part)) and (order := _parse_order(match)):
                filename = sanitize_filename(match["file"] or "")
                path = PurePosixPath(filename, *file.path.parts[depth + 1 :])
                submitter = self.create_submitter(match["id"], match["name"])
                return UploadedFile(submitter, path, file, order) if path.parts else None
        return None


def _parse_order(match: re.Match[str]) -> int | None:
    """The time has no zone, so it only orders the attempts."""
    try:
        time = datetime.strptime(f"{match['date']} {match['time']:0>7}", "%b %d, %Y %I%M %p")
    except ValueError:
        return None
    return int(f"{time:%Y%m%d%H%M}")
