"""The two kinds of codec, which pass a type by value."""

from collections.abc import Callable
from operator import is_
from typing import Any, NamedTuple


class ImmutableCodec(NamedTuple):
    decompose: Callable[[Any], Any]
    build: Callable[..., Any]


class MutableCodec(NamedTuple):
    """`create(*get_header(x))` makes an empty container, and `fill` adds `get_contents(x)`."""

    get_header: Callable[[Any], Any]
    create: Callable[..., Any]
    get_contents: Callable[[Any], list[Any]]
    fill: Callable[[Any, list[Any]], Any]
    is_equal: Callable[[list[Any], list[Any]], bool] = lambda a, b: (
        len(a) == len(b) and all(map(is_, a, b))
    )
