"""Codecs for numpy types."""

from operator import eq
from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds
from numpy.lib.format import descr_to_dtype, dtype_to_descr

from autograder.engine.rpc.codecs import ImmutableCodec, MutableCodec

BIT_GENERATORS = {
    name: getattr(np.random, name) for name in ("PCG64", "PCG64DXSM", "MT19937", "Philox", "SFC64")
}


def _fill_bytes(array: np.ndarray, parts: list[Any]) -> None:
    shape, data = parts
    if not array.flags.writeable:
        raise ValueError("assignment destination is read-only")
    if array.nbytes:
        contents = np.frombuffer(data, array.dtype).reshape(shape)
        if array.shape != shape and array.size == contents.size:
            array.resize(shape)
        array[...] = contents


def _fill_objects(array: np.ndarray, parts: list[Any]) -> None:
    for index, part in zip(np.ndindex(array.shape), parts, strict=True):
        array[index] = part


def _set_state(generator: np.random.Generator, parts: list[Any]) -> None:
    generator.bit_generator.state = parts[0]


def _build_scalar(dtype: Any, data: bytes) -> Any:
    return np.frombuffer(data, descr_to_dtype(dtype))[0]


CODECS_BY_NAME: dict[str, ImmutableCodec | MutableCodec] = {
    "dtype": ImmutableCodec(lambda x: [dtype_to_descr(x)], descr_to_dtype),
    "text": ImmutableCodec(lambda x: [str(x)], np.str_),
    "scalar": ImmutableCodec(lambda x: [dtype_to_descr(x.dtype), x.tobytes()], _build_scalar),
    "array": MutableCodec(
        lambda x: [x.shape, dtype_to_descr(x.dtype)],
        lambda shape, dtype: np.empty(shape, descr_to_dtype(dtype)),
        lambda x: [x.shape, x.tobytes()],
        _fill_bytes,
        eq,
    ),
    "objects": MutableCodec(
        lambda x: [x.shape],
        lambda shape: np.empty(shape, object),
        lambda x: [*x.flat],
        _fill_objects,
    ),
    "generator": MutableCodec(
        lambda x: [type(x.bit_generator).__name__],
        lambda name: np.random.Generator(BIT_GENERATORS[name](0)),
        lambda x: [x.bit_generator.state],
        _set_state,
        lambda a, b: False,
    ),
}


def find_codec_name(value: Any) -> str | None:
    kind = type(value)
    if kind is np.ndarray:
        return "objects" if value.dtype.hasobject else "array"
    if kind is np.str_:
        return "text"
    if kind is np.random.Generator:
        return "generator"
    if issubclass(kind, np.generic) and value.itemsize and not value.dtype.hasobject:
        return "scalar"
    return "dtype" if issubclass(kind, np.dtype) else None


def describe_view(view: np.ndarray, array: np.ndarray) -> list[Any] | None:
    """Return the shape, dtype, offset and strides of `view` within its base `array`."""
    if not view.size or not array.flags.c_contiguous:
        return None
    offset = view.__array_interface__["data"][0] - byte_bounds(array)[0]
    return [view.shape, dtype_to_descr(view.dtype), offset, view.strides]


def build_view(array: np.ndarray, shape: Any, dtype: Any, offset: int, strides: Any) -> np.ndarray:
    kind = descr_to_dtype(dtype)
    if kind.hasobject or array.dtype.hasobject:
        raise ValueError("A view and its base array must not have an object dtype.")
    return np.ndarray(shape, kind, np.ascontiguousarray(array), offset, strides)
