"""Reads a file into a `Dataset`. The format is detected from the content."""

import re
import tempfile
from collections.abc import Callable
from pathlib import Path

from mlstrategy.audit.errors import AuditError
from mlstrategy.audit.readers import archives, delimited, engine, eval_logs, excel
from mlstrategy.audit.table import Dataset

_JSON_START = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"')


def read_file(
    path: Path, is_known_name: Callable[[str], bool], sheet: str | None, metric: str | None
) -> Dataset:
    """`is_known_name` recognizes a column name, to distinguish the header from a title row."""
    has_json_suffix = path.suffix.lower() in (".jsonl", ".ndjson", ".json")
    with tempfile.TemporaryDirectory() as name:
        temporary_directory = Path(name)
        path = archives.decompress_file(path, temporary_directory)
        with path.open("rb") as file:
            prefix = file.read(1024)
        members = archives.list_members(path) if prefix.startswith(archives.ZIP_MAGIC) else []
        is_workbook = excel.is_workbook(prefix, members)
        if sheet is not None and not is_workbook:
            raise AuditError("--sheet applies to a workbook, and this file is not one.")
        if members and not is_workbook:
            return eval_logs.read_inspect_archive(path, metric)
        if is_json := has_json_suffix or bool(_JSON_START.match(prefix)):
            path = delimited.convert_to_utf8(path, temporary_directory)
            if log := eval_logs.read_json_log(path, metric):
                return log
        if metric is not None:
            raise AuditError(
                "--metric applies to a log of Inspect or lm-evaluation-harness. "
                "For a table, name the column with --passed or --rating."
            )
        if is_workbook:
            return excel.read_workbook(path, temporary_directory, is_known_name, sheet)
        if is_json:
            return Dataset(engine.read_json(path, temporary_directory))
        if prefix.startswith(b"PAR1"):
            return Dataset(engine.read_parquet(path, temporary_directory))
        return Dataset(delimited.read_delimited(path, temporary_directory, is_known_name))
