"""Converts each `imported/NAME/ledger.json` to a log of imports."""

import json
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from autograder.errors import MigrationError
from autograder.storage.import_state import IMPORT_DIRECTORY, format_import_key
from autograder.storage.records import ImportRecord, StudentRecord, UploadRecord
from autograder.storage.schema import IMPORTS
from autograder.storage.store import Store

LEDGER_PARTS = ("students", "versions", "aliases", "unplaced")
UNMATCHED_PREFIX = "The unmatched work of "

Json = dict[str, Any]


def migrate_ledgers(store: Store) -> None:
    for path in sorted((store.course.root / IMPORT_DIRECTORY).glob("*/ledger.json")):
        try:
            records = _convert_ledger(json.loads(path.read_bytes()))
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise MigrationError(
                f"{path} is damaged, so the course was not upgraded. Restore it from a backup, "
                "or delete it and import again."
            ) from error
        documents = {format_import_key(index): record for index, record in enumerate(records)}
        IMPORTS.write(store.session, path.parent.name, documents)
        store.files.remove(path)


def _convert_ledger(ledger: Json) -> list[ImportRecord]:
    """A ledger has the final state, and the values that each import overwrote."""
    state = {part: dict(ledger.get(part, {})) for part in LEDGER_PARTS}
    records = []
    for entry in reversed(ledger.get("imports", [])):
        overwritten = entry["ledger"]
        changes = {part: {k: state[part].get(k) for k in overwritten[part]} for part in state}
        record = _create_record(entry["source"], changes)
        record.previous_directories, record.previous_timestamps = entry["folders"], entry["stamps"]
        record.previous_students = _map_values(lambda row: StudentRecord(**row), entry["students"])
        records.append(record)
        state = {part: state[part] | overwritten[part] for part in state}
    # What remains is from 0.1.0, which kept nothing for an undo.
    initial = _create_record("", state)
    initial.is_reversible = False
    return [initial, *reversed(records)]


def _create_record(source_name: str, parts: dict[str, Json]) -> ImportRecord:
    return ImportRecord(
        source_name,
        student_ids=parts["students"],
        uploads=_map_values(_convert_upload, parts["versions"]),
        aliases=parts["aliases"],
        unmatched=_map_values(lambda text: text.removeprefix(UNMATCHED_PREFIX), parts["unplaced"]),
    )


def _map_values[Value](convert: Callable[[Any], Value], values: Json) -> dict[str, Value | None]:
    return {key: None if value is None else convert(value) for key, value in values.items()}


def _convert_upload(upload: Json) -> UploadRecord:
    is_flagged_on_time = upload["system"] == "canvas" and not upload["late"]
    return UploadRecord(
        digest=upload["digest"],
        lms=upload["system"],
        order=upload["order"],
        is_late=upload["late"],
        seconds_late=0 if is_flagged_on_time else upload["seconds_late"],
        due_date=_find_due_date(upload),
        extended_until=upload.get("extended_until"),
        timestamp_text=upload["stamp"],
        feedback_filename=upload["canvas_name"],
        earlier_digests=tuple(upload["earlier"]),
    )


def _find_due_date(upload: Json) -> datetime | None:
    """0.1.0 stored no due date, but wrote a late upload's timestamp relative to it."""
    if due_date := upload.get("due"):
        return datetime.fromisoformat(due_date)
    if not (upload["late"] and upload["stamp"].endswith(" UTC")):
        return None
    timestamp = datetime.fromisoformat(upload["stamp"].removesuffix(" UTC"))
    return timestamp - timedelta(seconds=upload["seconds_late"] or 1)
