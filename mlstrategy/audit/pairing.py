"""Joins two runs by sample ID, so that the second becomes the column `second` of the first."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mlstrategy.audit import parsing
from mlstrategy.audit.errors import AuditError, format_list, shorten_text
from mlstrategy.audit.options import Options
from mlstrategy.audit.roles import ID_NAMES, TASK_ID_NAMES, Roles, normalize_name, resolve_name
from mlstrategy.audit.table import Column, Dataset, Table, create_column
from mlstrategy.audit.tasks import compute_outcomes


def pair_runs(
    first: Dataset,
    second: Dataset,
    second_name: str,
    id_name: str | None,
    create_roles: Callable[[Dataset], Roles],
    options: Options,
) -> Dataset:
    """Keep the samples that both runs have, in the order of the first."""
    if first.roles and second.roles and {*first.roles.values()} != {*second.roles.values()}:
        metrics = format_list([*first.roles.values(), *second.roles.values()])
        raise AuditError(f"The runs have different metrics: {metrics}. Choose one with --metric.")
    first_roles, second_roles = create_roles(first), create_roles(second)
    try:
        result = _extract_result(create_roles(second), options)
        second_keys = _find_key_columns(second_roles, id_name)
    except AuditError as error:
        raise AuditError(f"In {second_name}: {error}") from None
    first_keys = _find_key_columns(first_roles, id_name)
    shared_roles = [role for role in first_keys if role in second_keys]
    first_rows, second_rows = _match_rows(
        [first_keys[role] for role in shared_roles],
        [second_keys[role] for role in shared_roles],
        second_name,
    )
    ids = first_keys["id"].take_rows(first_rows)
    labels = first_roles.peek_column("label"), second_roles.peek_column("label")
    if first.fingerprints and second.fingerprints:
        labels = create_column("", first.fingerprints), create_column("", second.fingerprints)
    if labels[0] and labels[1]:
        _check_labels(labels[0].take_rows(first_rows), labels[1].take_rows(second_rows), ids)

    table: Table = {name: column.take_rows(first_rows) for name, column in first.table.items()}
    name = f"{second_name} (second run)" if second_name in table else second_name
    table[name] = replace(result.take_rows(second_rows), name=name)
    roles = dict(first.roles)
    if "passed" in roles and "rating" in second.roles:  # only the second run has partial credit
        roles["rating"] = roles.pop("passed")
    notes = list(dict.fromkeys(first.notes + second.notes))
    unmatched_counts = len(first_keys["id"]) - len(ids), len(second_keys["id"]) - len(ids)
    if any(unmatched_counts):
        notes.append(
            "Excluded {:,} rows that only the first run has, and {:,} that only the second "
            "has.".format(*unmatched_counts)
        )
    return Dataset(table, roles | {"second": name}, notes)


def _extract_result(roles: Roles, options: Options) -> Column:
    """Return a run's verdicts, graded scores or predictions."""
    outcomes = compute_outcomes(roles, options)
    if outcomes.classes and outcomes.prediction is not None:
        return Column("", outcomes.prediction, outcomes.classes)
    role = next(role for role in ("passed", "rating", "prediction") if role in roles.assigned)
    return roles.table[roles.assigned[role][0]]


def _find_key_columns(roles: Roles, id_name: str | None) -> dict[str, Column]:
    """Find the sample ID, and the trial and split within which it may be unique."""
    table = roles.table
    if id_name is None:
        names = [name for name in table if normalize_name(name) in ID_NAMES] or [
            name for name in table if normalize_name(name) in {*TASK_ID_NAMES, "docid", "itemid"}
        ]
        if len(names) != 1:
            raise AuditError(
                f"Two runs are paired by sample ID. Name its column with --id: there are "
                f"{format_list(table, 30)}."
            )
        [id_name] = names
    columns = {role: column for role in ("trial", "split") if (column := roles.peek_column(role))}
    return {"id": table[resolve_name(table, id_name)]} | columns


def _encode_jointly(first: Column, second: Column, ignore_case: bool) -> np.ndarray:
    """Return one code for each row of `first` and then of `second`."""
    indices: dict[str, int] = {}
    parts = []
    for column in (first, second):
        categories = parsing.parse_required_categories(column, ignore_case)
        mapping = np.array([indices.setdefault(key, len(indices)) for key in categories.keys])
        parts.append(mapping[categories.codes])
    return np.concatenate(parts)


def _match_rows(
    first: list[Column], second: list[Column], second_name: str
) -> tuple[np.ndarray, np.ndarray]:
    keys = np.zeros(len(first[0]) + len(second[0]), int)
    for index, columns in enumerate(zip(first, second, strict=True)):
        codes = _encode_jointly(*columns, ignore_case=index > 0)
        keys = np.unique(keys * (codes.max() + 1) + codes, return_inverse=True)[1]
    first_keys, second_keys = np.split(keys, [len(first[0])])
    for ids, run_keys, run in (
        (first[0], first_keys, "the first run"),
        (second[0], second_keys, second_name),
    ):
        if (is_duplicate := np.bincount(run_keys)[run_keys] > 1).any():
            problem = f"is repeated in {run}. Number the repeats in both runs, as --trial."
            ids.reject_rows(is_duplicate, problem)
    second_rows = np.full(keys.max() + 1, -1)
    second_rows[second_keys] = np.arange(len(second_keys))
    if not (first_rows := np.flatnonzero(second_rows[first_keys] >= 0)).size:
        raise AuditError(f"The runs share no value of '{shorten_text(first[0].name)}'.")
    return first_rows, second_rows[first_keys[first_rows]]


def _check_labels(first: Column, second: Column, ids: Column) -> None:
    """Reject IDs that refer to different samples, as after a shuffle or a change of dataset."""
    categories = [parsing.parse_categories(column) for column in (first, second)]
    keys = [
        np.array([*(str(parsing.BOOLEANS.get(k, k)) for k in c.keys), ""], object)
        for c in categories
    ]
    is_different = keys[0][categories[0].codes] != keys[1][categories[1].codes]
    if is_different.any():
        numbers = parsing.coerce_numbers(first), parsing.coerce_numbers(second)
        is_different &= ~np.isclose(*numbers, rtol=1e-6, atol=0)
    if is_different.any():
        problem = "has a different label or document in the second run, so they cannot be paired."
        ids.reject_rows(is_different, problem)
