"""Codecs for pandas types. Imported only if pandas is."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from autograder.engine.rpc.codecs import ImmutableCodec, MutableCodec


def _get_values(column: Any) -> Any:
    return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array


def _build_series(values: Any, index: Any = None, name: Any = None) -> Any:
    return pd.Series(values, index, values.dtype, name, copy=True)


def _build_frame(index: Any, columns: Any, *values: Any) -> Any:
    frame = pd.DataFrame(
        dict(enumerate(map(_build_series, values))), index=pd.RangeIndex(len(index))
    )
    frame.index, frame.columns = index, columns
    return frame


def _build_index(values: Any, name: Any, frequency: str | None) -> Any:
    index = pd.Index(values, values.dtype, name=name, tupleize_cols=False)
    return type(index)(index, freq=frequency) if frequency else index


def _build_timestamp(text: str, unit: str, zone: str | None) -> Any:
    timestamp = pd.Timestamp(text).as_unit(unit)
    return timestamp.tz_convert(zone) if zone else timestamp


def _is_same(first: Any, second: Any) -> bool:
    if isinstance(first, np.ndarray) and isinstance(second, np.ndarray):
        return first.dtype == second.dtype and first.tobytes() == second.tobytes()
    is_labels_or_column = isinstance(first, pd.Index | pd.api.extensions.ExtensionArray)
    return first is second or (
        is_labels_or_column and type(first) is type(second) and _has_equal_values(first, second)
    )


def _has_equal_values(first: Any, second: Any) -> bool:
    return first.identical(second) if isinstance(first, pd.Index) else first.equals(second)


def _list_items(array: Any) -> list[Any]:
    """Convert `array` to a list. For strings, numpy is many times faster than iteration."""
    return np.asarray(array).tolist() if isinstance(array.dtype, pd.StringDtype) else list(array)


def _create_table_codec(
    value_type: type, parts: Callable[[Any], list[Any]], build: Callable[..., Any]
) -> MutableCodec:
    def fill(table: Any, contents: list[Any]) -> None:
        table.__init__(build(*contents))

    def is_equal(before: list[Any], after: list[Any]) -> bool:
        return len(before) == len(after) and all(map(_is_same, before, after))

    return MutableCodec(lambda _: (), value_type, parts, fill, is_equal)


CODECS_BY_TYPE: dict[type, ImmutableCodec | MutableCodec] = {
    pd.Series: _create_table_codec(
        pd.Series, lambda x: [_get_values(x), x.index, x.name], _build_series
    ),
    pd.DataFrame: _create_table_codec(
        pd.DataFrame,
        lambda x: [x.index, x.columns, *(_get_values(column) for _, column in x.items())],
        _build_frame,
    ),
    pd.RangeIndex: ImmutableCodec(
        lambda x: [x.start, x.stop, x.step, x.name],
        lambda start, stop, step, name: pd.RangeIndex(start, stop, step, name=name),
    ),
    pd.MultiIndex: ImmutableCodec(
        lambda x: [tuple(x.levels), tuple(x.codes), tuple(x.names)],
        lambda levels, codes, names: pd.MultiIndex(levels, codes, names=names),
    ),
    pd.Index: ImmutableCodec(
        lambda x: [_get_values(x), x.name, x.freqstr if x.dtype.kind in "mM" else None],
        _build_index,
    ),
    pd.Categorical: ImmutableCodec(
        lambda x: [x.codes, x.dtype],
        lambda codes, dtype: pd.Categorical.from_codes(codes, dtype=dtype),
    ),
    pd.api.extensions.ExtensionArray: ImmutableCodec(lambda x: [_list_items(x), x.dtype], pd.array),
    pd.CategoricalDtype: ImmutableCodec(lambda x: [x.categories, x.ordered], pd.CategoricalDtype),
    pd.api.extensions.ExtensionDtype: ImmutableCodec(lambda x: [str(x)], pd.api.types.pandas_dtype),
    pd.Timestamp: ImmutableCodec(
        lambda x: [x.isoformat(), x.unit, getattr(x.tz, "key", None)], _build_timestamp
    ),
    pd.Timedelta: ImmutableCodec(lambda x: [x.to_timedelta64()], pd.Timedelta),
    pd.Period: ImmutableCodec(lambda x: [x.start_time, x.freqstr], pd.Period),
    pd.Interval: ImmutableCodec(lambda x: [x.left, x.right, x.closed], pd.Interval),
    type(pd.NA): ImmutableCodec(lambda _: (), lambda: pd.NA),
    type(pd.NaT): ImmutableCodec(lambda _: (), lambda: pd.NaT),
}
CODECS_BY_NAME = {
    f"pandas.{value_type.__name__}": codec for value_type, codec in CODECS_BY_TYPE.items()
}


def find_codec_name(value: Any) -> str | None:
    known = (value_type for value_type in type(value).__mro__ if value_type in CODECS_BY_TYPE)
    return next((f"pandas.{value_type.__name__}" for value_type in known), None)
