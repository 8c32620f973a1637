"""Diagnose a model from a table of its predictions. See docs/audit.md.

>>> result = audit(label=[1, 1, 0, 0], prediction=[1, 0, 0, 0])
>>> result.diagnosis.rungs[0].error
0.25
"""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from mlstrategy.audit.analysis import Analysis
from mlstrategy.audit.errors import AuditError, shorten_text
from mlstrategy.audit.options import Options
from mlstrategy.audit.pairing import pair_runs
from mlstrategy.audit.result import Audit
from mlstrategy.audit.roles import Roles, normalize_name, resolve_name
from mlstrategy.audit.sources import load_dataset, split_class_scores
from mlstrategy.audit.table import Dataset, check_row_counts, convert_to_array, create_table
from mlstrategy.audit.tasks import compute_outcomes

__all__ = ["Audit", "AuditError", "audit"]

Source = str | ArrayLike | None  # the name of a column, or its values
Sources = str | Sequence[str] | Mapping[str, ArrayLike]  # column names, or values by name


def audit(
    data: Any = None,
    second_run: Any = None,
    *,
    label: Source = None,
    prediction: Source = None,
    score: Source = None,
    confidence: Source = None,
    passed: Source = None,
    rating: Source = None,
    second: Source = None,
    split: Source = None,
    group: Source = None,
    trial: Source = None,
    time: Source = None,
    human: Source = None,
    sample_id: str | None = None,
    slices: Sources | None = None,
    sensitive: Sources = (),
    ignore: str | Sequence[str] = (),
    on: str | None = None,
    task: str | None = None,
    positive: object = None,
    threshold: float | None = None,
    miss_cost: float | None = None,
    false_alarm_cost: float | None = None,
    lower_is_better: bool = False,
    day_first: bool | None = None,
    same_source: bool = True,
    sheet: str | None = None,
    metric: str | None = None,
) -> Audit:
    """Audit a file, a DataFrame, a dict of columns, or arrays alone.

    Give each role a column's name or its values, or leave it to be found by a conventional name.
    `score` may have a column for each class, in sorted order, as `predict_proba` returns them.
    `second_run` is another file or table, which is paired with `data` by `sample_id`.
    Print the result for a summary, or `save` it as a page. Bad input raises `AuditError`.
    """
    sources = {
        "label": label,
        "prediction": prediction,
        "score": score,
        "confidence": confidence,
        "passed": passed,
        "rating": rating,
        "second": second,
        "split": split,
        "group": group,
        "trial": trial,
        "time": time,
        "human": human,
    }
    options = Options(
        slices=None if slices is None else _list_names(slices),
        sensitive=_list_names(sensitive),
        on=on,
        task=task,
        positive=None if positive is None else str(positive).removesuffix(".0"),
        threshold=threshold,
        costs=_combine_costs(miss_cost, false_alarm_cost),
        lower_is_better=lower_is_better,
        day_first=day_first,
        same_source=same_source,
    )
    names = {role: each for role, each in sources.items() if isinstance(each, str)}
    arrays = {r: each for r, each in sources.items() if each is not None and r not in names}
    reserved = [*(options.slices or ()), *options.sensitive, *_list_names(ignore)]
    keys = {normalize_name(name) for name in [*names.values(), *reserved, sample_id or "id"]}

    dataset = load_dataset(data, keys, sheet, metric)
    for columns in (slices, sensitive):
        if isinstance(columns, Mapping):
            dataset.table |= create_table(columns)
    _add_role_arrays(dataset, arrays, names)
    check_row_counts(dataset.table)

    def create_roles(run: Dataset) -> Roles:
        # A second run needs only its IDs and results.
        available = {normalize_name(name) for name in run.table}
        is_first = run is dataset
        specified = {r: n for r, n in names.items() if is_first or normalize_name(n) in available}
        kept = [name for name in reserved if is_first or normalize_name(name) in available]
        overrides = specified.keys() & {"passed", "rating", "label"}
        defaults = {r: n for r, n in run.roles.items() if r == "second" or not overrides}
        return Roles(run.table, defaults | specified, kept)

    if second_run is not None:
        if second is not None:
            raise AuditError("Give a second run or --second, not both.")
        other_name, other = _load_second_run(second_run, keys, sheet, metric)
        dataset = pair_runs(dataset, other, other_name, sample_id, create_roles, options)
    roles = create_roles(dataset)
    if sample_id is not None:
        roles.assign_columns("id", [resolve_name(roles.table, sample_id)])
    outcomes = compute_outcomes(roles, options)
    outcomes.notes[:0] = dataset.notes
    return Audit(**vars(Analysis(roles, outcomes, options).run()))


def _list_names(names: Sources) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _combine_costs(miss: float | None, false_alarm: float | None) -> tuple[float, float] | None:
    if miss is None and false_alarm is None:
        return None
    return (1 if miss is None else miss, 1 if false_alarm is None else false_alarm)


def _add_role_arrays(dataset: Dataset, arrays: dict[str, Any], names: dict[str, str]) -> None:
    """Add each array as a column named after its role, and record that in `names`."""
    arrays = {role: convert_to_array(role, values) for role, values in arrays.items()}
    class_scores = arrays.pop("score") if "score" in arrays and arrays["score"].ndim == 2 else None
    dataset.table |= create_table(arrays)
    names |= {role: role for role in arrays}
    if class_scores is not None:
        label = Roles(dataset.table, names, ()).take_column("label")
        dataset.table |= split_class_scores(class_scores, label)


def _load_second_run(
    data: Any, keys: set[str], sheet: str | None, metric: str | None
) -> tuple[str, Dataset]:
    name = shorten_text(Path(data).name) if isinstance(data, str | PathLike) else "second_run"
    try:
        dataset = load_dataset(data, keys, sheet, metric)
        check_row_counts(dataset.table)
    except AuditError as error:
        raise AuditError(f"In {name}: {error}") from None
    return name, dataset
