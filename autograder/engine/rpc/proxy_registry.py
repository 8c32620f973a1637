"""Tracks the objects that each peer has exported to the other, and their proxies."""

import types
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any

from autograder.engine.rpc.proxies import (
    SPECIAL_METHODS,
    Endpoint,
    Proxy,
    ProxyClass,
    create_remote_property,
    create_special_method,
    find_local_class,
)
from autograder.engine.rpc.serializer import PRIMITIVE_TYPES, Serializer

SHARED_MODULES = frozenset({"builtins", "collections", "datetime", "decimal", "fractions", "numpy"})
# The proxy of a subclass of one of these types also subclasses it, since C code such as json's
# checks. Each type maps to a function that copies the contents without calling overrides.
BUILTIN_BASES: dict[Any, Callable[[Any], Any]] = {
    dict: lambda obj: dict(dict.items(obj)),
    list: list.copy,
    tuple: lambda obj: tuple(tuple.__iter__(obj)),
    str: str.__str__,
    int: int.__int__,
    float: float.__float__,
}
# Any of these would give a callback access to the tests' variables.
UNEXPORTABLE_TYPES = (types.FrameType, types.CodeType, types.TracebackType)
FUNCTION_TYPES = (types.FunctionType, types.BuiltinFunctionType)


class ProxyRegistry:
    TAGS = frozenset({"returned", "class", "object", "error", "module"})

    def __init__(self, peer: Endpoint) -> None:
        self.peer = peer
        self.exported: list[Any] = []
        self.export_ids: dict[int, int] = {}
        self.imported: dict[int, Any] = {}
        self.import_ids: dict[int, int] = {}
        self.proxy_classes: dict[int, type] = {}
        self.proxied: dict[int, Any] = {}
        """The proxies and exported objects that were passed since this was last cleared.

        Functions are excluded, since a call behaves the same through a proxy.
        """

    def _record_proxied(self, obj: Any) -> Any:
        if not isinstance(obj, FUNCTION_TYPES):
            self.proxied[id(obj)] = obj
        return obj

    def encode_reference(self, obj: Any, serializer: Serializer) -> list[Any]:
        if id(obj) in self.import_ids:
            return ["returned", self.import_ids[id(self._record_proxied(obj))]]
        if type(obj) is ProxyClass and obj._object_id_ >= 0:
            return ["returned", obj._object_id_]
        if self.peer.restricted and isinstance(obj, UNEXPORTABLE_TYPES):
            return serializer.encode(None)
        if self.peer.restricted and isinstance(obj, types.ModuleType):
            return ["module", obj.__name__]
        object_id = self.export_ids.setdefault(id(obj), len(self.exported))
        if is_new := object_id == len(self.exported):
            self.exported.append(obj)
        if isinstance(obj, type):
            return ["class", object_id, *self._encode_class(obj, serializer)]
        object_type = self.encode_reference(type(obj), serializer)
        if isinstance(obj, BaseException):
            fields = {
                k: v for k, v in vars(obj).items() if type(v) in PRIMITIVE_TYPES or type(v) is int
            }
            return [
                "error",
                object_id,
                object_type,
                serializer.encode_all([obj.args, str(obj), fields]),
            ]
        self._record_proxied(obj)
        copy_contents = BUILTIN_BASES.get(_find_builtin_base(type(obj))) if is_new else None
        return [
            "object",
            object_id,
            object_type,
            copy_contents and serializer.encode(copy_contents(obj)),
        ]

    def _encode_class(self, object_type: type, serializer: Serializer) -> list[Any]:
        defined = {name for base in object_type.__mro__ for name in vars(base)}
        return [
            str(object_type.__module__),
            object_type.__qualname__,
            [
                self.encode_reference(base, serializer)
                for base in object_type.__bases__
                if base is not object
            ],
            [name for name in SPECIAL_METHODS if name in defined],
        ]

    def decode_reference(self, tag: str, parts: list[Any], serializer: Serializer) -> Any:
        if tag == "returned":
            return self.exported[parts[0]]
        if tag == "module":
            if self.peer.restricted:
                raise ValueError("A restricted peer does not import modules on request.")
            return import_module(parts[0])
        object_id, *details = parts
        if tag == "class":
            object_type = self.imported.get(object_id) or self._decode_class(object_id, *details)
            return (
                self._record_proxied(object_type)
                if type(object_type) is ProxyClass
                else object_type
            )
        if tag == "error":
            object_type = serializer.decode(details[0])
            return self._register_import(
                object_id, _create_exception(object_type, *serializer.decode_all(details[1]))
            )
        contents = serializer.decode(details[1])
        if object_id not in self.imported:
            self._register_import(
                object_id, _create_proxy(self._get_proxy_class(details[0]), contents)
            )
        return self._record_proxied(self.imported[object_id])

    def _register_import(self, object_id: int, proxy: Any) -> Any:
        self.import_ids.pop(id(self.imported.get(object_id)), None)
        self.imported[object_id] = proxy
        self.import_ids[id(proxy)] = object_id
        return proxy

    def _decode_class(
        self, object_id: int, module: str, name: str, bases: list[Any], *methods: Any
    ) -> type:
        """Return the local class if both processes have it and it is safe, or else a proxy."""
        local_class = find_local_class(module, name)
        is_safe = module in SHARED_MODULES or not self.peer.restricted
        if local_class and (is_safe or issubclass(local_class, BaseException)):
            return local_class
        parents = [self.decode_reference(base[0], base[1:], None) for base in bases]  # type: ignore[arg-type]
        if errors := tuple(parent for parent in parents if issubclass(parent, BaseException)):
            return self._register_import(
                object_id, type(name.split(".")[-1], errors, {"__str__": _get_error_text})
            )
        description = ["class", object_id, module, name, bases, *methods]
        return self._register_import(object_id, self._get_proxy_class(description))

    def _get_proxy_class(self, description: list[Any]) -> type:
        if description[0] != "class":
            return self._get_proxy_class(["class", -1, "", "object", [], ["__repr__"]])
        _, object_id, module, name, bases, special = description
        if object_id not in self.proxy_classes:
            parents = tuple(self._get_proxy_class(base) for base in bases if base[0] == "class")
            local_class: Any = find_local_class(module, name)
            attributes = ["__doc__", "__dict__"]
            if local_class in BUILTIN_BASES:
                parents = (Proxy, local_class)
                attributes += [method for method in dir(local_class) if not method.startswith("_")]
            self.proxy_classes[object_id] = ProxyClass(
                name.split(".")[-1],
                parents or (Proxy,),
                {
                    **{
                        method: create_special_method(method)
                        for method in special
                        if method in SPECIAL_METHODS
                    },
                    **{attribute: create_remote_property(attribute) for attribute in attributes},
                    "_peer_": self.peer,
                    "_object_id_": object_id,
                    "_origin_": (module, name),
                    "_hash_": hash(local_class or object_id),
                },
            )
        return self.proxy_classes[object_id]


def _find_builtin_base(object_type: type) -> Any:
    return next((base for base in BUILTIN_BASES if issubclass(object_type, base)), object)


def _create_proxy(object_type: type, contents: Any) -> Any:
    base = _find_builtin_base(object_type)
    if contents is None:
        return base.__new__(object_type)
    proxy = base.__new__(object_type, contents)
    if isinstance(contents, dict | list):
        base.__init__(proxy, contents)
    return proxy


def _get_error_text(error: BaseException) -> str:
    return vars(error).get("_text_", "")


def _create_exception(
    object_type: type[BaseException], args: tuple[Any, ...], text: str, fields: dict[str, Any]
) -> BaseException:
    if not issubclass(object_type, BaseException):
        raise ValueError(f"Expected an exception class, got {object_type.__name__}.")
    if object_type.__module__ != "builtins" and object_type.__str__ is not _get_error_text:
        # A library's `__str__` may read fields that were not transferred.
        object_type = type(object_type.__name__, (object_type,), {"__str__": _get_error_text})
    error = object_type.__new__(object_type, *args)
    if object_type.__module__ == "builtins":
        with suppress(TypeError):
            object_type.__init__(error, *args)
    error.args = args
    vars(error).update({k: v for k, v in fields.items() if k[:1] != "_"}, _text_=str(text))
    return error
