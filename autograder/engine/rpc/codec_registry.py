"""The codecs of standard types, and the lookup of a codec by value or by name."""

import sys
from collections import Counter, OrderedDict, UserString, defaultdict, deque
from collections.abc import Mapping, Set
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from autograder.engine.rpc.codecs import ImmutableCodec, MutableCodec

# Each is imported only when its library is, since a process without numpy forks faster.
CODEC_MODULES = {"numpy": "numpy_codecs", "pandas": "pandas_codecs", "scipy": "scipy_codecs"}


def _create_text_codec(value_type: Any) -> ImmutableCodec:
    return ImmutableCodec(lambda x: [str(x)], getattr(value_type, "fromisoformat", value_type))


def _flatten_items(mapping: Any) -> list[Any]:
    return [part for item in mapping.items() for part in item]


def _fill_mapping(mapping: Any, parts: list[Any]) -> None:
    mapping.clear()
    for key, value in zip(parts[::2], parts[1::2], strict=True):
        mapping[key] = value


def _fill_sequence(sequence: Any, parts: list[Any]) -> None:
    sequence.clear()
    sequence.extend(parts)


def _fill_set(members: Any, parts: list[Any]) -> None:
    members.clear()
    members.update(parts)


def _get_no_parts(_: Any) -> tuple[()]:
    return ()


CODECS_BY_TYPE: dict[type, ImmutableCodec | MutableCodec] = {
    int: ImmutableCodec(lambda x: [hex(x)], lambda text: int(text, 16)),
    complex: ImmutableCodec(lambda x: [x.real, x.imag], complex),
    tuple: ImmutableCodec(lambda x: x, lambda *items: items),
    frozenset: ImmutableCodec(lambda x: x, lambda *items: frozenset(items)),
    range: ImmutableCodec(lambda x: [x.start, x.stop, x.step], range),
    slice: ImmutableCodec(lambda x: [x.start, x.stop, x.step], slice),
    type(...): ImmutableCodec(_get_no_parts, lambda: ...),
    timedelta: ImmutableCodec(lambda x: [x.days, x.seconds, x.microseconds], timedelta),
    **{
        value_type: _create_text_codec(value_type)
        for value_type in (Fraction, Decimal, date, datetime, time, type(Path()))
    },
    list: MutableCodec(_get_no_parts, list, list, _fill_sequence),
    bytearray: MutableCodec(_get_no_parts, bytearray, list, _fill_sequence),
    deque: MutableCodec(lambda x: [(), x.maxlen], deque, list, _fill_sequence),
    set: MutableCodec(_get_no_parts, set, list, _fill_set),
    defaultdict: MutableCodec(
        lambda x: [x.default_factory], defaultdict, _flatten_items, _fill_mapping
    ),
    **{
        k: MutableCodec(_get_no_parts, k, _flatten_items, _fill_mapping)
        for k in (dict, OrderedDict, Counter)
    },
}
CODECS_BY_NAME = {value_type.__name__: codec for value_type, codec in CODECS_BY_TYPE.items()}


def find_codec(value: Any) -> tuple[str, ImmutableCodec | MutableCodec] | None:
    value_type = type(value)
    if value_type in CODECS_BY_TYPE:
        return value_type.__name__, CODECS_BY_TYPE[value_type]
    library = str(value_type.__module__).partition(".")[0]
    if library in CODEC_MODULES and (name := load_codec_module(library).find_codec_name(value)):
        return name, get_codec(name)
    return None


def get_codec(name: str) -> ImmutableCodec | MutableCodec:
    return (
        CODECS_BY_NAME.get(name)
        or load_codec_module(name.rpartition(".")[0] or "numpy").CODECS_BY_NAME[name]
    )


@cache
def load_codec_module(library: str) -> Any:
    return import_module(f"autograder.engine.rpc.{CODEC_MODULES[library]}")


def to_builtin_value(obj: Any) -> Any:
    """Return the builtin or array equivalent of `obj`, such as a named tuple's tuple, or None."""
    if isinstance(obj, UserString):
        return obj.data
    if isinstance(obj, str):
        return "".join(obj)
    value_type: Any
    for value_type in (int, float, complex, bytes, tuple, list):
        if isinstance(obj, value_type):
            return value_type(obj)
    if isinstance(obj, Mapping):
        return dict(obj)
    if isinstance(obj, Set):
        return set(obj)
    if hasattr(type(obj), "__array__"):
        return sys.modules["numpy"].asarray(obj)
    with suppress(TypeError):  # A symbolic expression has the method, but no value.
        return float(obj) if hasattr(type(obj), "__float__") else None
    return None
