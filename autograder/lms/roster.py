"""The entries of a roster, and their parsing from a table's columns."""

import re
from dataclasses import dataclass
from datetime import datetime

from autograder.errors import InputError
from autograder.lms.tables import Row, Table, normalize_label

ID_LABELS = (
    *("studentid", "username", "login", "loginid", "sisloginid", "netid", "userid", "id"),
    *("studentnumber", "studentno", "idnumber", "sisuserid"),
)
"""In order of preference as the student id."""
LMS_USER_ID_LABELS = ("canvasid", "canvasuserid", "lmsuserid", "lmsid")
EMAIL_LABELS = ("email", "emailaddress", "mail")


@dataclass(frozen=True)
class LatenessReport:
    """What a roster says of one submission's time. `UploadRecord` documents the shared fields."""

    seconds_late: float | None = None
    truncated_seconds: float = 0
    extended_until: str | None = None
    unknown_status: str = ""
    local_time: datetime | None = None
    local_due_date: datetime | None = None
    """This student's due date in the LMS, in an unknown zone."""


@dataclass(frozen=True)
class RosterEntry:
    ids: tuple[str, ...] = ()
    lms_user_id: str = ""
    participant_key: str = ""
    """The `Submitter.key` of this person in one assignment, such as "moodle:123"."""
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    group_name: str = ""
    """Set only if the assignment takes group submissions."""
    lateness: LatenessReport | None = None

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()

    @property
    def participant_id(self) -> str:
        return self.participant_key.partition(":")[2]

    @property
    def primary_key(self) -> str:
        """Empty for a row that identifies nobody."""
        return self.participant_id or next(iter(self.ids), self.lms_user_id or self.email)


@dataclass
class RosterColumns:
    """Column indices. None means that the table has no such column."""

    ids: list[int]
    lms_user_id: int | None
    first_name: int | None
    last_name: int | None
    full_name: int | None
    email: int | None


def find_roster_columns(table: Table) -> RosterColumns:
    return RosterColumns(
        ids=[index for label in ID_LABELS if (index := table.find_column(label)) is not None],
        lms_user_id=table.find_column(*LMS_USER_ID_LABELS),
        first_name=table.find_column("firstname", "givenname", "forename", "first"),
        last_name=table.find_column("lastname", "surname", "familyname", "last"),
        full_name=table.find_column("fullname", "name", "studentname", "student"),
        email=table.find_column(*EMAIL_LABELS),
    )


def get_cell_text(row: Row, index: int | None) -> str:
    return "" if index is None else " ".join(row[index].split())


def parse_roster_row(row: Row, columns: RosterColumns) -> RosterEntry:
    names = get_cell_text(row, columns.first_name), get_cell_text(row, columns.last_name)
    first_name, last_name = (
        names if any(names) else split_name(get_cell_text(row, columns.full_name))
    )
    return RosterEntry(
        ids=tuple(filter(normalize_label, (_parse_id(row[index]) for index in columns.ids))),
        lms_user_id=_parse_id(get_cell_text(row, columns.lms_user_id)),
        first_name=first_name,
        last_name=last_name,
        email=get_cell_text(row, columns.email),
    )


def parse_roster_rows(table: Table, columns: RosterColumns) -> list[RosterEntry | None]:
    """Return an entry for each row, or None for a row that has no id."""
    entries = (parse_roster_row(row, columns) for row in table.rows)
    return [entry if entry.primary_key else None for entry in entries]


def split_name(name: str) -> tuple[str, str]:
    """Return the first and last name of "Ana García" or "García, Ana"."""
    last_name, comma, first_name = name.partition(",")
    if not comma:
        first_name, _, last_name = name.rpartition(" ")
    return first_name.strip(), last_name.strip()


def _parse_id(cell: str) -> str:
    """Remove the formatting that a spreadsheet adds to a number."""
    text = cell.strip().removeprefix("'")
    if quoted := re.fullmatch(r'="(.*)"', text):
        return quoted[1]
    if re.fullmatch(r"\d[.,]\d+E\+\d+", text, re.IGNORECASE):
        raise InputError(
            f"A spreadsheet has rounded the id {text}. Format that column as text, and save again."
        )
    if integer := re.fullmatch(r"(\d{1,3}(?:[,.\s']\d{3})+|\d+)(?:[.,]00?)?", text):
        return re.sub(r"\D", "", integer[1])
    return text


def is_test_student(entry: RosterEntry) -> bool:
    """Detect the account behind an LMS's student view, whose login is a SHA-1 digest.

    It survives the conversion of a gradebook to a plain roster, so every roster is checked.
    """
    has_digest_id = any(re.fullmatch(r"[0-9a-f]{40}", each) for each in entry.ids)
    return has_digest_id and bool(entry.lms_user_id) and entry.name == "Test Student"
