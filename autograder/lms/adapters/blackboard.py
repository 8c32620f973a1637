"""Blackboard Learn: "Assignment File Download". Its gradebook is read as a plain roster."""

import re
from pathlib import PurePosixPath
from typing import override

from autograder.lms.adapter import LmsAdapter, ParseContext, ParsedDownload
from autograder.lms.download import DownloadedFile
from autograder.lms.uploads import IdKind, UploadedFile, is_notebook, sanitize_filename

RECEIPT_FILENAME = "blackboard-receipt.txt"
_FILENAME = re.compile(
    r"(?P<prefix>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"
)
"""The prefix is TITLE_USERNAME. The name without a file is the attempt's receipt."""
_RECEIPT_NAME = re.compile(r"Name: (?P<name>.*) \((?P<username>[^()]+)\)\s*")


class BlackboardAdapter(LmsAdapter):
    name = "blackboard"
    display_name = "Blackboard"
    download_description = "a Blackboard download"
    id_kind = IdKind.STUDENT_ID
    has_upload_numbers = True

    @override
    def parse_download(
        self, files: list[DownloadedFile], context: ParseContext
    ) -> ParsedDownload | None:
        matches = {file: match for file in files if (match := _match_path(file.path))}
        notebooks = [file for file in files if is_notebook(file.path)]
        if not matches or 2 * sum(file in matches for file in notebooks) < len(notebooks):
            return None
        identities = _read_identities(matches)
        parsed = ParsedDownload([], [])
        for file in files:
            if not (match := matches.get(file)) or match["prefix"] not in identities:
                parsed.unmatched_files.append(file)
                continue
            username, name = identities[match["prefix"]]
            inner_parts = file.path.parts[file.path.parts.index(match[0]) + 1 :]
            path = PurePosixPath(sanitize_filename(match["file"] or RECEIPT_FILENAME), *inner_parts)
            # The time has no zone, so it only orders the attempts.
            order = int(match["time"].replace("-", ""))
            submitter = self.create_submitter(username.lower(), name)
            parsed.uploads.append(UploadedFile(submitter, path, file, order))
        return parsed


def _match_path(path: PurePosixPath) -> re.Match[str] | None:
    return next(filter(None, map(_FILENAME.fullmatch, path.parts)), None)


def _read_identities(matches: dict[DownloadedFile, re.Match[str]]) -> dict[str, tuple[str, str]]:
    """Return the username and name by prefix. With several underscores, that needs a receipt."""
    identities: dict[str, tuple[str, str]] = {}
    for file, match in matches.items():
        prefix = match["prefix"]
        if prefix.count("_") == 1:
            identities.setdefault(prefix, (prefix.partition("_")[2], ""))
        if not match["file"]:
            text = file.staged_path.read_text(encoding="utf-8-sig", errors="replace")
            receipt = _RECEIPT_NAME.fullmatch(text.partition("\n")[0])
            if receipt and prefix.endswith(f"_{receipt['username']}"):
                identities[prefix] = receipt["username"], receipt["name"]
    return identities
