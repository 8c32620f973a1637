"""Finds the roster entries that a submitter may be."""

from collections import Counter

from autograder.lms.roster import RosterEntry
from autograder.lms.students import Index, Key, normalize_value
from autograder.lms.tables import list_word_sequences
from autograder.lms.uploads import IdKind, Submitter

FREE_TEXT_KEYS = (Key.ID, Key.LOGIN, Key.UNORDERED_NAME)


class RosterIndex(Index[RosterEntry]):
    def __init__(self, entries: list[RosterEntry]) -> None:
        super().__init__()
        self.entries = entries
        for entry in entries:
            self.add_item(entry, Key.ID, *entry.ids, entry.lms_user_id, entry.email)
            self.add_item(entry, Key.LOGIN, entry.email.partition("@")[0])
            self.add_item(entry, Key.LMS_USER_ID, entry.lms_user_id)
            self.add_item(entry, Key.PARTICIPANT, entry.participant_id)
            self.add_item(entry, Key.NAME, entry.name)
            self.add_item(entry, Key.UNORDERED_NAME, entry.name)
        self._name_counts = Counter(normalize_value(Key.NAME, entry.name) for entry in entries)
        self._exact_keys: dict[IdKind, Key] = {}
        if any(entry.lms_user_id for entry in entries):
            self._exact_keys[IdKind.USER_ID] = Key.LMS_USER_ID
        if any(entry.participant_id for entry in entries):
            self._exact_keys[IdKind.PARTICIPANT_ID] = Key.PARTICIPANT

    def is_name_unique(self, name: str) -> bool:
        return self._name_counts[normalize_value(Key.NAME, name)] == 1

    def is_matched_by_id(self, submitter: Submitter) -> bool:
        kind = submitter.id_kind
        return kind in self._exact_keys or kind in (IdKind.USER_ID, IdKind.STUDENT_ID)

    def find_by_id(self, submitter: Submitter) -> set[RosterEntry]:
        if key := self._exact_keys.get(submitter.id_kind):
            return self.find_all(key, submitter.id)
        # A participant id is not a user id, even if the roster has an equal one.
        if submitter.id_kind is IdKind.PARTICIPANT_ID:
            return set()
        entries = self.find_all(Key.ID, submitter.id) or self.find_all(Key.ID, submitter.email)
        if submitter.id_kind is IdKind.FREE_TEXT:
            return entries or self.find_all(Key.LOGIN, submitter.id)
        return entries

    def find_by_name(self, name: str, *, ignore_order: bool) -> set[RosterEntry]:
        exact = set() if ignore_order else self.find_all(Key.NAME, name)
        return exact or self.find_all(Key.UNORDERED_NAME, name)

    def find_by_substring(self, text: str) -> set[RosterEntry]:
        return {
            entry
            for sequence in list_word_sequences(text)
            for key in FREE_TEXT_KEYS
            for entry in self.find_all(key, sequence)
        }
