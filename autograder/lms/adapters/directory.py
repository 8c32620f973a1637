"""A plain directory with a notebook, directory or zip for each student, named after them."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import NamedTuple

from autograder.lms.adapter import LmsAdapter, ParseContext
from autograder.lms.download import DownloadedFile
from autograder.lms.tables import list_word_sequences, normalize_label, split_words
from autograder.lms.uploads import CourseNames, IdKind, UploadedFile, is_notebook

_SEPARATOR = r"[\s_.-]+"
_STOP_WORD = re.compile(
    r"v\d+|\d\d?|final|last|latest|new|fixed|revised|updated|copy|done|completed?|solved"
    r"|solutions?|answers?|(re)?submi(ssion|tted|t)|version|(lab|hw|quiz|homework|assignment)\d*"
)
_COPY_SUFFIX = re.compile(r"\s*\((\d+)\)$")


class _ParsedName(NamedTuple):
    """For "ana_lab (2).ipynb": "ana", "lab" and 2."""

    label: str
    notebook_id: str
    copy_number: int


class DirectoryAdapter(LmsAdapter):
    name = "folder"
    display_name = "a plain directory"
    download_description = "a plain directory"
    id_kind = IdKind.FREE_TEXT

    def attribute_files(
        self, files: list[DownloadedFile], context: ParseContext
    ) -> dict[DownloadedFile, UploadedFile | None]:
        """This accepts almost any path, so the registry calls it only if no LMS matches."""
        depth = _count_wrapper_directories([file.path for file in files], context)
        parsed = {file: _parse_name(file.path.parts[depth:], context.names) for file in files}
        labels = {file: _extract_student(name.label, context) for file, name in parsed.items()}
        with_notebook = {labels[file].lower() for file in files if is_notebook(file.path)}
        uploads: dict[DownloadedFile, UploadedFile | None] = dict.fromkeys(files)
        for file, label in labels.items():
            parts = file.path.parts[depth:]
            if not label or (len(parts) > 2 and parts[1] in context.names.other_assignment_ids):
                continue
            if label.lower() in with_notebook or context.is_known_student(label):
                uploads[file] = self._create_upload(file, parts, parsed[file]._replace(label=label))
        return uploads

    def _create_upload(
        self, file: DownloadedFile, parts: tuple[str, ...], name: _ParsedName
    ) -> UploadedFile:
        first, *inner_parts = parts
        if inner_parts:
            path = PurePosixPath(first if first.lower().endswith(".zip") else "", *inner_parts)
        else:
            path = PurePosixPath(f"{name.notebook_id}.ipynb" if name.notebook_id else first)
        # The copy number takes precedence, since copying a directory resets its dates.
        order = name.copy_number * 1e10 + file.modified_at
        submitter = self.create_submitter(name.label.lower(), name.label)
        is_in_zip = ".zip/" in str(path).lower()
        return UploadedFile(
            submitter, path, file, order, may_be_from_nbgrader_collect=not is_in_zip
        )


def _extract_student(label: str, context: ParseContext) -> str:
    """Return "ana" for "ana_lab_final", if the other words only describe the assignment."""
    if not label or context.is_known_student(label):
        return label
    titles = {*context.names.notebook_ids, context.names.assignment_id}
    title_words = {word for title in titles for word in split_words(title)}

    def is_description(text: str) -> bool:
        words = split_words(text)
        is_numeric = all(word.isdecimal() for word in words)
        return not is_numeric and all(w in title_words or _STOP_WORD.fullmatch(w) for w in words)

    known = list(filter(context.is_known_student, list_word_sequences(label)))
    if candidates := [each for each in known if is_description(label.replace(each, " ", 1))]:
        return max(candidates, key=len)
    for title in _sort_longest_first(titles):
        match = re.fullmatch(rf"(?i)(.+?){_SEPARATOR}{re.escape(title)}{_SEPARATOR}(.+)", label)
        if match and (known == [match[1]] or is_description(match[2])):
            return match[1]
    return label


def _count_wrapper_directories(paths: list[PurePosixPath], context: ParseContext) -> int:
    """Return the number of directories that enclose the students' own."""

    def has_label(parts: tuple[str, ...]) -> bool:
        return bool(_parse_name(parts, context.names).label)

    depth = 0
    while len(roots := {path.parts[depth] for path in paths}) == 1:
        remainders = [path.parts[depth + 1 :] for path in paths]
        if not all(remainders) or context.is_known_student(roots.pop()):
            break
        notebooks = [parts for parts in remainders if is_notebook(PurePosixPath(parts[-1]))]
        if not any(
            has_label(each) or (len(each) > 2 and has_label(each[1:])) for each in notebooks
        ):
            break
        depth += 1
    return depth


def _parse_name(parts: tuple[str, ...], names: CourseNames) -> _ParsedName:
    first, notebook_ids = PurePosixPath(parts[0]), names.notebook_ids
    stem = first.stem if len(parts) == 1 or first.suffix.lower() == ".zip" else first.name
    copy_suffix, label = _COPY_SUFFIX.search(stem), _COPY_SUFFIX.sub("", stem)
    notebook_id = next(iter(notebook_ids)) if len(notebook_ids) == 1 else ""
    for title in [*_sort_longest_first(notebook_ids), names.assignment_id]:
        pattern = rf"(?i)(^|{_SEPARATOR}){re.escape(title)}$|^{re.escape(title)}{_SEPARATOR}"
        label, match_count = re.subn(pattern, "", label, count=1)
        if match_count and title in notebook_ids:
            notebook_id = title
    return _ParsedName(
        label.strip() if normalize_label(label) else "",
        notebook_id if is_notebook(first) else "",
        int(copy_suffix[1]) if copy_suffix else 0,
    )


def _sort_longest_first(names: Iterable[str]) -> list[str]:
    return sorted(names, key=lambda name: (-len(name), name))
