"""Builds a `Dataset` from a path, a DataFrame, a dict of columns, or arrays."""

from collections.abc import Mapping
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from mlstrategy.audit.errors import AuditError
from mlstrategy.audit.roles import is_known_name
from mlstrategy.audit.table import Column, Dataset, Table, create_table


def load_dataset(
    data: Any, specified_keys: set[str], sheet: str | None, metric: str | None
) -> Dataset:
    """`specified_keys` are the normalized column names that the options mention."""
    if data is None:
        return Dataset({})
    if isinstance(data, str | PathLike):
        from mlstrategy.audit.readers import read_file  # in-memory data does not need DuckDB

        is_known = partial(is_known_name, specified_keys=specified_keys)
        return read_file(Path(data), is_known, sheet, metric)
    if not isinstance(data, Mapping) and not hasattr(data, "columns"):
        raise AuditError(
            "Give a file, a DataFrame or a dict, or arrays by name: label=..., and so on."
        )
    return Dataset(create_table({str(name): data[name] for name in getattr(data, "columns", data)}))


def split_class_scores(scores: np.ndarray, label: Column | None) -> Table:
    """Convert the output of `predict_proba` to the columns p_CLASS."""
    if label is None:
        raise AuditError("Scores need a column of true labels. Give it as `label`.")
    classes = np.unique(label.values if label.texts is None else label.texts)
    if classes.dtype.kind in "iuf" and np.isin(classes, np.arange(scores.shape[1])).all():
        classes = np.arange(scores.shape[1])  # a numbered class may be absent from these rows
    if len(classes) != scores.shape[1]:
        raise AuditError(
            f"The scores have {scores.shape[1]} columns, and the labels {len(classes)} classes."
        )
    return create_table({f"p_{name}": each for name, each in zip(classes, scores.T, strict=True)})
