"""Assigns each submitter a student id that is stable from one download to the next."""

from collections import Counter
from collections.abc import Iterable, Mapping

from autograder.errors import InputError, NotFoundError, PreconditionError
from autograder.lms.roster import RosterEntry, split_name
from autograder.lms.roster_index import FREE_TEXT_KEYS, RosterIndex
from autograder.lms.students import Key, StudentRepository, normalize_value, sanitize_id
from autograder.lms.tables import split_words
from autograder.lms.uploads import IdKind, Submitter
from autograder.storage.import_state import ImportState

ANONYMOUS_NAME = "participant"


class StudentMatcher:
    """Matches a download's submitters to the roster's entries and the gradebook's students."""

    def __init__(
        self, students: StudentRepository, state: ImportState, roster: list[RosterEntry]
    ) -> None:
        self._students, self._state, self._roster = students, state, RosterIndex(roster)
        self._name_counts: Counter[str] = Counter()
        self._ignores_name_order = False
        self._assigned_ids: set[tuple[str, str]] = set()
        """Pairs of an LMS and a student id. One assignment has one submitter for each pair."""
        self.entries: dict[str, RosterEntry] = {}
        """The roster, by student id."""
        self.ambiguous: dict[Submitter, list[str]] = {}
        """The candidate student ids of each submitter who was not matched."""
        self.warnings: list[str] = []

    def is_known_student(self, text: str) -> bool:
        is_in_roster = any(self._roster.find_all(key, text) for key in FREE_TEXT_KEYS)
        return is_in_roster or bool(self._students.index.find_unique(Key.ID, sanitize_id(text)))

    def find_renumbered_lms(self, submitters: Iterable[Submitter]) -> str | None:
        """Return the LMS, if earlier imports had the same people under other participant ids."""
        participants = [each for each in submitters if each.id_kind is IdKind.PARTICIPANT_ID]
        if not participants or any(each.key in self._state.student_ids for each in participants):
            return None
        lms = participants[0].lms
        previous_ids = set(self._state.get_student_ids(lms).values())
        repeat_count = 0
        for participant in participants:
            entries = self._roster.find_all(Key.PARTICIPANT, participant.id)
            student_ids = {self._students.find_student_id(entry) for entry in entries}
            student_ids |= self._students.index.find_all(Key.NAME, participant.name)
            repeat_count += not previous_ids.isdisjoint(student_ids)
        return lms if 2 * repeat_count >= len(participants) else None

    def match_submitters(
        self, submitters: Iterable[Submitter], manual_matches: Mapping[str, str]
    ) -> dict[Submitter, str]:
        """Enrol the roster and new students, and return each unambiguous submitter's student id.

        `manual_matches` maps a submitter's id to a student id.
        """
        submitters = sorted(set(submitters), key=lambda submitter: submitter.key)
        self._name_counts.update(normalize_value(Key.NAME, each.name) for each in submitters)
        self._ignores_name_order = self._has_reversed_names(submitters)
        for submitter_id, student_id in manual_matches.items():
            self._apply_manual_match(submitters, submitter_id, student_id)
        known_ids = self._state.student_ids
        self._assigned_ids = {(key.partition(":")[0], each) for key, each in known_ids.items()}
        candidates = {each: self._find_roster_candidates(each) for each in submitters}
        self._require_roster_overlap(candidates)
        entries = {each: self._select_entry(each, candidates[each]) for each in submitters}
        # Computed before any enrolment, or new students with one name would be ambiguous.
        enrolled_candidates = {each: self._find_enrolled_candidates(each) for each in submitters}
        student_ids = {
            each: self._enrol_submitter(each, entries[each], bool(candidates[each]))
            for each in submitters
            if each.key in known_ids
            or entries[each]
            or not (candidates[each] or enrolled_candidates[each])
        }
        for entry in sorted(set(self._roster.entries).difference(entries.values()), key=repr):
            self._enrol_entry(known_ids.get(entry.participant_key) or self._choose_id(entry), entry)
        for submitter in (each for each in submitters if each not in student_ids):
            roster_ids = {
                key for key, each in self.entries.items() if each in candidates[submitter]
            }
            self.ambiguous[submitter] = sorted(roster_ids or enrolled_candidates[submitter])
        return student_ids

    def _apply_manual_match(
        self, submitters: list[Submitter], submitter_id: str, requested_id: str
    ) -> None:
        submitter = next((each for each in submitters if each.id == submitter_id.lower()), None)
        if not submitter:
            raise NotFoundError(f"Nobody in the download has the number or name {submitter_id!r}.")
        entry = self._roster.find_unique(Key.ID, requested_id)
        student_id = self._students.index.find_unique(Key.ID, requested_id)
        if not (student_id := student_id or (self._choose_id(entry) if entry else None)):
            raise NotFoundError(
                f"There is no student {requested_id!r}. Check the id, or enrol them: "
                f"nbgrader db student add {requested_id}"
            )
        previous_id = self._state.student_ids.setdefault(submitter.key, student_id)
        if previous_id != student_id:
            raise PreconditionError(
                f"{submitter_id} was imported as {previous_id}. Reverse that with --undo first."
            )
        if entry:
            self._enrol_entry(student_id, entry)

    def _require_roster_overlap(self, candidates: dict[Submitter, set[RosterEntry]]) -> None:
        if self._roster.entries and candidates and not any(candidates.values()):
            first = next(iter(candidates))
            example = first.id if first.id_kind is IdKind.USER_ID else first.name
            raise InputError(
                f"Nobody in the download, such as {example!r}, is on the roster. Give the LMS's "
                "own gradebook or grading worksheet as --roster, or omit the option."
            )

    def _has_reversed_names(self, submitters: list[Submitter]) -> bool:
        """Return whether most names match only with their words in another order."""
        is_exact = [
            any(index.find_all(Key.NAME, name) for index in (self._roster, self._students.index))
            for name in (each.name for each in submitters if each.id_kind is not IdKind.USER_ID)
            if self._roster.find_all(Key.UNORDERED_NAME, name) or self._find_rostered_ids(name)
        ]
        return 2 * sum(is_exact) < len(is_exact)

    def _is_name_unique(self, name: str) -> bool:
        return self._name_counts[normalize_value(Key.NAME, name)] == 1

    def _find_rostered_ids(self, name: str) -> set[str]:
        """Match `name` in any order, except to students whose id was derived from that name."""
        student_ids = self._students.index.find_all(Key.UNORDERED_NAME, name)
        return {
            each for each in student_ids if not set(split_words(name)) <= set(split_words(each))
        }

    def _find_ids_by_name(self, name: str) -> set[str]:
        exact = self._students.index.find_all(Key.NAME, name)
        return exact | self._find_rostered_ids(name) if self._ignores_name_order else exact

    def _find_roster_candidates(self, submitter: Submitter) -> set[RosterEntry]:
        entries, name = self._roster.find_by_id(submitter), submitter.name
        if entries or self._roster.is_matched_by_id(submitter):
            return entries
        entries = self._roster.find_by_name(name, ignore_order=self._ignores_name_order)
        if entries or submitter.id_kind is not IdKind.FREE_TEXT or self.is_known_student(name):
            return entries
        return self._roster.find_by_substring(name)

    def _select_entry(
        self, submitter: Submitter, candidates: set[RosterEntry]
    ) -> RosterEntry | None:
        """Return the only candidate, if the match is certain."""
        if len(candidates) != 1:
            return None
        keys = [Key.UNORDERED_NAME if self._ignores_name_order else Key.NAME]
        if submitter.id_kind is IdKind.FREE_TEXT:
            keys += [Key.ID, Key.LOGIN]
        elif not self._is_name_unique(submitter.name):
            keys = []
        is_certain = self._roster.is_matched_by_id(submitter) or any(
            candidates == self._roster.find_all(key, submitter.name) for key in keys
        )
        return next(iter(candidates)) if is_certain else None

    def _find_enrolled_candidates(self, submitter: Submitter) -> set[str]:
        """Return the students whom a participant's name may denote, if it is ambiguous."""
        name = submitter.name
        if submitter.id_kind is not IdKind.PARTICIPANT_ID or name.lower() == ANONYMOUS_NAME:
            return set()
        if not (student_ids := self._find_ids_by_name(name)):
            return self._find_rostered_ids(name)
        if len(student_ids) == 1 and self._is_name_unique(name):
            return set()
        return {each for each in student_ids if (submitter.lms, each) not in self._assigned_ids}

    def _enrol_submitter(
        self, submitter: Submitter, entry: RosterEntry | None, is_in_roster: bool
    ) -> str:
        has_user_id = submitter.id_kind is IdKind.USER_ID and submitter.id.isdecimal()
        lms_user_id = submitter.id if has_user_id else ""
        student_id = (
            self._state.student_ids.get(submitter.key)
            or self._students.index.find_unique(Key.LMS_USER_ID, lms_user_id)
            or self._choose_unassigned_id(submitter, entry)
        )
        if entry:
            self._enrol_entry(student_id, entry)
        elif self._roster.entries and not is_in_roster:
            self.warnings.append(
                f"{submitter.name or submitter.id} is not on the roster: imported as {student_id}."
            )
        name = "" if submitter.id_kind is IdKind.FREE_TEXT else submitter.name
        first_name, last_name = split_name(name)
        details = RosterEntry(
            lms_user_id=lms_user_id,
            first_name=first_name,
            last_name=last_name,
            email=submitter.email,
        )
        self._students.enrol_student(student_id, details, overwrite_name=False)
        self._state.student_ids[submitter.key] = student_id
        self._assigned_ids.add((submitter.lms, student_id))
        return student_id

    def _enrol_entry(self, student_id: str, entry: RosterEntry) -> None:
        self._students.enrol_student(student_id, entry, overwrite_name=True)
        self.entries[student_id] = entry
        if aliases := sorted(set(entry.ids) - {student_id, entry.lms_user_id}):
            self._state.aliases[student_id] = aliases
        if entry.participant_key:
            self._state.student_ids[entry.participant_key] = student_id

    def _choose_unassigned_id(self, submitter: Submitter, entry: RosterEntry | None) -> str:
        student_id = self._choose_id(entry) if entry else self._choose_id_without_roster(submitter)
        has_lms_number = submitter.id_kind in (IdKind.USER_ID, IdKind.PARTICIPANT_ID)
        if not has_lms_number or (submitter.lms, student_id) not in self._assigned_ids:
            return student_id
        new_id = self._students.find_unused_id(f"{student_id}-{submitter.id}")
        self.warnings.append(
            f"{student_id} is already here, so {submitter.label} is imported as {new_id}."
        )
        return new_id

    def _choose_id(self, entry: RosterEntry) -> str:
        if student_id := self._students.find_student_id(entry):
            return student_id
        # An earlier import without a roster may have derived their id from their name.
        student_id = self._students.index.find_unique(Key.NAME, entry.name) if entry.name else None
        if (
            student_id
            and self._roster.is_name_unique(entry.name)
            and normalize_value(Key.NAME, student_id) == normalize_value(Key.NAME, entry.name)
        ):
            return student_id
        preferred_ids = [*entry.ids[:1], entry.email, entry.lms_user_id]
        if entry.participant_id:
            name = entry.name.lower()
            preferred_ids += [name, f"{name or ANONYMOUS_NAME} {entry.participant_id}"]
        return self._students.find_unused_id(*filter(None, preferred_ids))

    def _choose_id_without_roster(self, submitter: Submitter) -> str:
        students = self._students
        match submitter.id_kind:
            case IdKind.FREE_TEXT:
                text = sanitize_id(submitter.name)
                return students.index.find_unique(Key.ID, text) or text
            case IdKind.USER_ID:
                student_id = students.index.find_unique(Key.ID, submitter.id)
                if student_id and not students.records[student_id].lms_user_id:
                    return student_id
                return students.find_unused_id(submitter.id)
            case IdKind.STUDENT_ID:
                entry = RosterEntry(ids=(submitter.id,), email=submitter.email)
                return students.find_student_id(entry) or students.find_unused_id(submitter.id)
            case IdKind.PARTICIPANT_ID:
                return self._choose_id_from_name(submitter)

    def _choose_id_from_name(self, submitter: Submitter) -> str:
        name = submitter.name.lower()
        numbered_name = f"{name} {submitter.id}"
        if name == ANONYMOUS_NAME:
            return self._students.find_unused_id(numbered_name)
        student_ids = self._find_ids_by_name(name)
        if len(student_ids) > 1 or not self._is_name_unique(name):
            new_id = self._students.find_unused_id(numbered_name)
            self.warnings.append(
                f"More than one student is called {submitter.name}: this one is imported as "
                f"{new_id}."
            )
            return new_id
        if student_ids:
            return min(student_ids)
        new_id = self._students.find_unused_id(name, numbered_name)
        if similar_ids := self._students.index.find_all(Key.UNORDERED_NAME, name):
            self.warnings.append(
                f"{submitter.name} is imported as {new_id}, apart from {min(similar_ids)}."
            )
        return new_id
