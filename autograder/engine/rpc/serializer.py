"""Serializes the arguments and the result of one call."""

import sys
from importlib import import_module
from typing import Any, Protocol

from autograder.engine.rpc import codec_registry
from autograder.engine.rpc.codecs import ImmutableCodec, MutableCodec

BULK_THRESHOLD = 16
PRIMITIVE_TYPES = frozenset({type(None), bool, float, str, bytes})


class ReferenceCodec(Protocol):
    """Encodes and decodes the objects that cannot be passed by value."""

    TAGS: frozenset[str]

    def encode_reference(self, obj: Any, serializer: "Serializer") -> Any: ...
    def decode_reference(self, tag: str, parts: list[Any], serializer: "Serializer") -> Any: ...


class Serializer:
    """Both peers index mutable values in the order in which they encode or decode them.

    This preserves identity within a call, and lets in-place changes be copied back to the caller.
    """

    def __init__(self, registry: ReferenceCodec) -> None:
        self.registry = registry
        self.mutables: list[tuple[Any, MutableCodec]] = []
        self.indices: dict[int, int] = {}
        self.received_contents: dict[int, list[Any]] = {}

    def encode(self, value: Any) -> Any:
        value_type = type(value)
        if value_type in PRIMITIVE_TYPES or (value_type is int and -(2**63) <= value < 2**63):
            return value
        if id(value) in self.indices:
            return ["ref", self.indices[id(value)]]
        match = codec_registry.find_codec(value)
        if match is None:
            return self.registry.encode_reference(value, self)
        name, codec = match
        if isinstance(codec, ImmutableCodec):
            return [name, self.encode_all(codec.decompose(value))]
        if name == "array" and (view := self._encode_view(value)):
            return view
        header = self.encode_all(codec.get_header(value))
        self._register_mutable(value, codec)
        return [name, header, self.encode_all(codec.get_contents(value))]

    def decode(self, data: Any) -> Any:
        if type(data) is not list:
            if type(data) not in PRIMITIVE_TYPES and type(data) is not int:
                raise ValueError(f"Cannot decode a value of type {type(data).__name__}.")
            return data
        name, *parts = data
        if name == "ref":
            return self.mutables[parts[0]][0]
        if name == "view":
            from autograder.engine.rpc.numpy_codecs import build_view

            return build_view(self.mutables[parts[0]][0], *self.decode_all(parts[1]))
        if name in self.registry.TAGS:
            return self.registry.decode_reference(name, parts, self)
        codec = codec_registry.get_codec(name)
        if isinstance(codec, ImmutableCodec):
            return codec.build(*self.decode_all(parts[0]))
        value = codec.create(*self.decode_all(parts[0]))
        index = self._register_mutable(value, codec)
        self.received_contents[index] = self.decode_all(parts[1])
        codec.fill(value, self.received_contents[index])
        return value

    def encode_all(self, items: Any) -> list[Any] | bytes:
        """Encode `items`. A long sequence of primitives or of numpy floats is encoded in bulk."""
        if len(items) > BULK_THRESHOLD:
            value_types = set(map(type, items))
            if value_types <= PRIMITIVE_TYPES:
                return list(items)
            if (numpy := sys.modules.get("numpy")) and value_types == {numpy.float64}:
                return numpy.fromiter(items, float).tobytes()
        return [self.encode(item) for item in items]

    def decode_all(self, items: list[Any] | bytes) -> list[Any]:
        if isinstance(items, bytes):
            return list(import_module("numpy").frombuffer(items))
        if len(items) > BULK_THRESHOLD and set(map(type, items)) <= PRIMITIVE_TYPES | {int}:
            return items
        return [self.decode(item) for item in items]

    def collect_changes(self) -> list[Any]:
        """Return the new contents of the received arguments that the callee mutated."""
        changed = []
        for index, before in self.received_contents.items():
            value, codec = self.mutables[index]
            if not codec.is_equal(before, after := codec.get_contents(value)):
                changed.append([index, self.encode_all(after)])
        return changed

    def apply_changes(self, changes: list[Any]) -> None:
        for index, contents in changes:
            value, codec = self.mutables[index]
            codec.fill(value, self.decode_all(contents))

    def _register_mutable(self, value: Any, codec: MutableCodec) -> int:
        self.indices[id(value)] = len(self.mutables)
        self.mutables.append((value, codec))
        return len(self.mutables) - 1

    def _encode_view(self, array: Any) -> list[Any] | None:
        """Encode a view of an argument as a view, since tests may check for shared memory."""
        index = self.indices.get(id(array.base))
        if index is None or index not in self.received_contents:
            return None
        from autograder.engine.rpc.numpy_codecs import describe_view

        layout = describe_view(array, self.mutables[index][0])
        return layout and ["view", index, self.encode_all(layout)]
