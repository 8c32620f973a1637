"""The gradebook's students, indexed by each of their ids and names."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from enum import Enum, auto
from itertools import chain, count

from msgspec.structs import replace

from autograder.course import Course
from autograder.lms.roster import RosterEntry, split_name
from autograder.lms.tables import split_words
from autograder.storage.records import StudentRecord
from autograder.storage.store import Store, write_store
from autograder.storage.students import read_students, write_students


class Key(Enum):
    """The attributes by which an `Index` finds a person."""

    ID = auto()
    LOGIN = auto()
    EMAIL = auto()
    LMS_USER_ID = auto()
    PARTICIPANT = auto()
    NAME = auto()
    UNORDERED_NAME = auto()


def normalize_value(key: Key, value: str) -> str:
    if key is Key.NAME:
        return " ".join(split_words(" ".join(split_name(value))))
    if key is Key.UNORDERED_NAME:
        return " ".join(sorted(split_words(value)))
    # Spreadsheets drop a number's leading zeros.
    return value.lstrip("0") if value.isdecimal() else unicodedata.normalize("NFC", value).lower()


class Index[Item]:
    def __init__(self) -> None:
        self._items: dict[tuple[Key, str], set[Item]] = defaultdict(set)

    def add_item(self, item: Item, key: Key, *values: str | None) -> None:
        for value in filter(None, values):
            self._items[key, normalize_value(key, value)].add(item)

    def find_all(self, key: Key, value: str) -> set[Item]:
        return self._items.get((key, normalize_value(key, value)), set())

    def find_unique(self, key: Key, *values: str) -> Item | None:
        """Return the item for the first of `values` that has exactly one."""
        matches = (self.find_all(key, value) for value in values)
        return next((next(iter(items)) for items in matches if len(items) == 1), None)


def sanitize_id(text: str) -> str:
    """Return an id that is safe in a path, a glob, a URL and formgrader's scripts."""
    characters = (
        character if character in "._@-" or unicodedata.category(character)[0] in "LMN" else " "
        for character in unicodedata.normalize("NFC", text)
    )
    joined = "-".join("".join(characters).split()).strip(".@-")
    return joined.encode()[:100].decode(errors="ignore") or "student"


def sanitize_name(text: str) -> str:
    """Formgrader writes names into its pages unescaped, and MathJax reads them there."""
    return re.sub(r"[\x00-\x1f\\]", " ", text).replace("<", "‹").replace(">", "›")[:128]


def add_students(course: Course, students: Iterable[StudentRecord]) -> None:
    """Enrol the `students` who are not in the gradebook. Existing ones are not changed."""
    with write_store(course) as store:
        enrolled = read_students(store)
        write_students(store, [student for student in students if student.id not in enrolled])


class StudentRepository:
    """Students are read once and changed in memory. `save` writes them."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.records: dict[str, StudentRecord] = {}
        self.index: Index[str] = Index()
        for student in read_students(store).values():
            self._add_record(student)

    def find_student_id(self, entry: RosterEntry) -> str | None:
        """Match `entry` by its ids and email address, never by its name."""
        student_id = (
            self.index.find_unique(Key.LMS_USER_ID, entry.lms_user_id)
            or self.index.find_unique(Key.ID, *map(sanitize_id, entry.ids))
            or self.index.find_unique(Key.EMAIL, entry.email)
        )
        if not student_id and entry.email:
            login = entry.email.partition("@")[0]
            student_id = self.index.find_unique(Key.ID, sanitize_id(entry.email), login)
            if student_id and self.records[student_id].email:
                return None
        if student_id and entry.lms_user_id:
            stored_id = self.records[student_id].lms_user_id
            if stored_id and stored_id.lstrip("0") != entry.lms_user_id.lstrip("0"):
                return None
        return student_id

    def find_unused_id(self, *preferred_ids: str) -> str:
        candidates = [sanitize_id(each) for each in preferred_ids]
        numbered = (f"{candidates[-1]}-{number}" for number in count(2))
        return next(
            each for each in chain(candidates, numbered) if not self.index.find_all(Key.ID, each)
        )

    def enrol_student(self, student_id: str, entry: RosterEntry, *, overwrite_name: bool) -> None:
        student = self.records.get(student_id) or StudentRecord(student_id)
        if entry.name and (overwrite_name or not student.name):
            first_name, last_name = sanitize_name(entry.first_name), sanitize_name(entry.last_name)
            student = replace(student, first_name=first_name or None, last_name=last_name or None)
        email = sanitize_name(entry.email) or student.email
        lms_user_id = sanitize_name(entry.lms_user_id) or student.lms_user_id
        self._add_record(replace(student, email=email, lms_user_id=lms_user_id))

    def save(self) -> dict[str, StudentRecord | None]:
        """Return the previous row, if any, of each student who changed."""
        return write_students(self._store, self.records.values())

    def _add_record(self, student: StudentRecord) -> None:
        self.records[student.id] = student
        self.index.add_item(student.id, Key.ID, student.id)
        self.index.add_item(student.id, Key.LMS_USER_ID, student.lms_user_id)
        self.index.add_item(student.id, Key.EMAIL, student.email)
        self.index.add_item(student.id, Key.NAME, student.name)
        self.index.add_item(student.id, Key.UNORDERED_NAME, student.name)
