"""Assigns a role to each column: as the user specifies, or by a conventional name."""

import re
from collections.abc import Collection, Iterable, Mapping
from itertools import product

from mlstrategy.audit.errors import AuditError, format_list, shorten_text
from mlstrategy.audit.table import Column, Table

_PREDICTION = """prediction predictions predicted pred preds ypred yhat predictedlabel predlabel
    predictedclass predclass"""
_SCORE = "score scores probability prob proba probs p yscore yprob yproba predproba predprob risk"
_PASSED = "passed pass passfail correct iscorrect success verdict result grade"
_RATING = "rating stars reward judgescore judgerating"
_UNITS = """group patient user subject speaker session customer cluster burst author writer person
    participant account conversation"""


def _add_suffixes(names: str, *suffixes: str) -> set[str]:
    return {name + suffix for name, suffix in product(names.split(), suffixes)}


TASK_ID_NAMES = _add_suffixes("question task problem", "id")
ID_NAMES = {"id", "sampleid", "exampleid", "rowid", "uid", "uuid"}
NAMES = {
    "label": _add_suffixes(
        """label labels y ytrue true truth target actual gold goldlabel groundtruth truelabel
        trueclass actuallabel class expected outcome""",
        "",
    ),
    "prediction": _add_suffixes(_PREDICTION, "", "a")
    | {"prediction1", "pred1", "modela", "model1"},
    "score": _add_suffixes(_SCORE, "", "a") | {"predictedprobability"},
    "confidence": {"confidence", "conf"},
    "passed": _add_suffixes(_PASSED, "", "a", "1"),
    "rating": _add_suffixes(_RATING, "", "a", "1"),
    "second": _add_suffixes(f"{_PREDICTION} {_SCORE} {_PASSED} {_RATING} model", "b", "2")
    | {"second", "secondmodel", "baseline", "challenger"},
    "split": {"split", "set", "subset", "partition", "datasplit"},
    "group": _add_suffixes(_UNITS, "", "id")
    | _add_suffixes("question item task document doc problem", "id"),
    "trial": _add_suffixes("trial attempt epoch repeat", "", "id", "index", "number"),
    "time": {"time", "date", "timestamp", "datetime", "createdat"},
    "human": _add_suffixes("human rater annotator expert", "", "label", "labels", "prediction"),
}
ROW_NAMES = ID_NAMES | {"index", "idx", "row", "unnamed0", "indexlevel0"}
_CLASS_PREFIXES = ("p", "prob", "proba", "probability", "score")


def normalize_name(name: str) -> str:
    """Remove case, whitespace and punctuation."""
    return re.sub(r"[\W_]", "", name).casefold()


def is_known_name(name: str, specified_keys: Collection[str]) -> bool:
    key = normalize_name(name)
    return key in specified_keys or any(key in names for names in NAMES.values())


def resolve_name(table: Table, name: str) -> str:
    """Return the column name that matches `name` exactly, or else after normalization."""
    if name in table:
        return name
    matches = [each for each in table if normalize_name(each) == normalize_name(name)]
    if len(matches) != 1:
        raise AuditError(
            f"No one column is called '{shorten_text(name)}'. There are {format_list(table, 30)}."
        )
    return matches[0]


def find_class_columns(names: Iterable[str], classes: list[str]) -> list[str]:
    """Find columns such as p_cat and p_dog, in the order of `classes`, if each class has one."""
    names_by_key = {normalize_name(name): name for name in names}
    for prefix in _CLASS_PREFIXES:
        matches = [names_by_key.get(prefix + normalize_name(name), "") for name in classes]
        if all(matches) and len(set(matches)) == len(classes) > 1:
            return matches
    return []


def find_score_columns(names: Iterable[str], classes: list[str]) -> dict[str, int]:
    """Map columns such as p_spam to the index of the class that they name."""
    indices = {
        prefix + normalize_name(name): index
        for prefix in _CLASS_PREFIXES
        for index, name in enumerate(classes)
    }
    return {name: indices[key] for name in names if (key := normalize_name(name)) in indices}


class Roles:
    """Assigns each column to at most one role, and records the assignments."""

    def __init__(self, table: Table, specified: Mapping[str, str], reserved: Iterable[str]) -> None:
        self.table = table
        self.specified = {role: resolve_name(table, name) for role, name in specified.items()}
        taken = {*self.specified.values(), *(resolve_name(table, name) for name in reserved)}
        self.unassigned = [name for name in table if name not in taken]
        self.assigned: dict[str, list[str]] = {}

    def find_candidates(self, role: str) -> list[str]:
        if role in self.specified:
            return [self.specified[role]]
        matches = [name for name in self.unassigned if normalize_name(name) in NAMES[role]]
        return [name for name in matches if normalize_name(name) == role] or matches

    def peek_column(self, role: str) -> Column | None:
        """Return the first candidate for `role`, without assigning it."""
        return next((self.table[name] for name in self.find_candidates(role)), None)

    def take_column(self, role: str, candidates: list[str] | None = None) -> Column | None:
        candidates = self.find_candidates(role) if candidates is None else candidates
        if len(candidates) > 1:
            raise AuditError(
                f"Any of {format_list(candidates)} could be the {role}. Choose with --{role}."
            )
        if not candidates:
            return None
        self.assign_columns(role, candidates)
        return self.table[candidates[0]]

    def assign_columns(self, role: str, names: list[str]) -> None:
        self.assigned[role] = names
        self.unassigned = [name for name in self.unassigned if name not in names]
