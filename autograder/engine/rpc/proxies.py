"""Proxies for objects that live in the other process."""

import math
import operator
import os
import sys
import types
from collections.abc import Callable
from typing import Any, Protocol

# Special methods that reveal no more to the other process than an ordinary call's arguments.
SPECIAL_METHODS: dict[str, Callable[..., Any]] = {
    "__call__": operator.call,
    "__len__": len,
    "__iter__": iter,
    "__next__": next,
    "__reversed__": reversed,
    "__bool__": bool,
    "__hash__": hash,
    "__repr__": repr,
    "__str__": str,
    "__format__": format,
    "__fspath__": os.fspath,
    "__dir__": dir,
    "__int__": int,
    "__float__": float,
    "__complex__": complex,
    "__round__": round,
    "__floor__": math.floor,
    "__ceil__": math.ceil,
    "__enter__": lambda obj: obj.__enter__(),
    "__exit__": lambda obj, *error: obj.__exit__(*error),
    **{
        f"__{name}__": getattr(operator, name)
        for name in ("getitem", "setitem", "delitem", "index", "neg", "pos", "abs", "invert")
    },
}
COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")
ARITHMETIC = (
    *("add", "sub", "mul", "matmul", "truediv", "floordiv", "mod", "pow"),
    *("and", "or", "xor", "lshift", "rshift"),
)
OPERATORS = {n: getattr(operator, f"__{n}__") for n in (*COMPARISONS, *ARITHMETIC, "contains")}

# Other dunders are not forwarded: numpy would dereference the pointer in `__array_interface__`.
READABLE_DUNDERS = frozenset(
    f"__{name}__"
    for name in (
        *("name", "qualname", "module", "doc", "dict", "annotations", "wrapped", "version"),
        *("code", "defaults", "kwdefaults", "closure", "self", "func", "slots", "init"),
        "dataclass_fields",
    )
)
INTERNAL_TYPES = {t.__name__: t for t in vars(types).values() if isinstance(t, type)}


class Endpoint(Protocol):
    """The connection to the process that owns a proxy's object."""

    restricted: bool
    trusting: bool

    def call(self, method: str, *args: Any) -> Any: ...


def find_local_class(module: str, name: str) -> type | None:
    """Return this process's class `module.name`, if that module is already imported."""
    if module == "__main__" or module not in sys.modules:
        return None
    result = vars(sys.modules[module]).get(name)
    if result is None and module == "builtins":
        result = INTERNAL_TYPES.get(name)
    return result if isinstance(result, type) else None


def _get_remote_attribute(proxy: Any, peer: Endpoint, name: str) -> Any:
    if name.startswith("__") and name.endswith("__") and name not in READABLE_DUNDERS:
        raise AttributeError(name)
    return peer.call("getattr", proxy, name)


class ProxyClass(type):
    """The metaclass of proxies. It proxies the remote class, so `isinstance` and `type` work."""

    _peer_: Endpoint
    _object_id_: int
    _origin_: tuple[str, str]
    """The module and qualified name of the remote class."""
    _hash_: int

    def __eq__(cls, other: object) -> bool:
        return other is cls or (other is not None and other is find_local_class(*cls._origin_))

    def __hash__(cls) -> int:
        return cls._hash_

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        return cls._peer_.call("special", cls, "__call__", args, kwargs)

    def __getattr__(cls, name: str) -> Any:
        return _get_remote_attribute(cls, cls._peer_, name)


class Proxy:
    _peer_: Endpoint

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """The first class in the remote object's MRO that also exists in this process."""
        local_classes = (
            find_local_class(*k._origin_) for k in type(self).__mro__ if isinstance(k, ProxyClass)
        )
        return next(filter(None, local_classes), type(self))

    def __getattr__(self, name: str) -> Any:
        return _get_remote_attribute(self, self._peer_, name)

    def __setattr__(self, name: str, value: Any) -> None:
        self._peer_.call("setattr", self, name, value)

    def __delattr__(self, name: str) -> None:
        self._peer_.call("delattr", self, name)

    def __copy__(self) -> Any:
        return self._peer_.call("copy", self)

    def __deepcopy__(self, memo: Any) -> Any:
        return self._peer_.call("deepcopy", self)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        import numpy as np

        builtin_value = _fetch_builtin_value(self)
        if builtin_value is None and hasattr(type(self), "__getitem__"):
            builtin_value = list(self)
        if builtin_value is None:
            return np.fromiter([self], object, 1).reshape(())
        return np.asarray(builtin_value, dtype)

    def __contains__(self, item: Any) -> bool:
        result = _apply_operator("contains", self, item)
        return item in iter(self) if result is NotImplemented else result


def _is_proxy(obj: Any) -> bool:
    return issubclass(type(obj), Proxy)


def _fetch_builtin_value(proxy: Proxy) -> Any:
    builtin_value = proxy._peer_.call("to_builtin", proxy)
    return None if _is_proxy(builtin_value) else builtin_value


def _apply_operator(name: str, left: Any, right: Any) -> Any:
    """Apply an operator without revealing the expected value to the student's object."""
    proxy = left if _is_proxy(left) else right
    peer = proxy._peer_
    if peer.trusting or (_is_proxy(left) and _is_proxy(right)):
        if name in ("eq", "ne") and equals_anything(proxy):
            return NotImplemented
        return peer.call("operator", proxy, name, left, right)
    builtin_value = _fetch_builtin_value(proxy)
    if builtin_value is not None:
        return OPERATORS[name](
            *((builtin_value, right) if proxy is left else (left, builtin_value))
        )
    return NotImplemented


def equals_anything(proxy: Proxy) -> bool:
    try:
        return proxy._peer_.call("operator", proxy, "eq", proxy, "\0nothing equals this") is True
    except Exception:  # A correct `__eq__` may assume an operand of its own type.
        return False


def create_special_method(name: str) -> Callable[..., Any]:
    return lambda self, *args, **kwargs: self._peer_.call("special", self, name, args, kwargs)


def create_remote_property(name: str) -> property:
    return property(lambda self: self._peer_.call("getattr", self, name))


def _create_operator_method(name: str, reflected: bool) -> Callable[..., Any]:
    if reflected:
        return lambda self, other: _apply_operator(name, other, self)
    return lambda self, other: _apply_operator(name, self, other)


for _name in (*COMPARISONS, *ARITHMETIC):
    setattr(Proxy, f"__{_name}__", _create_operator_method(_name, reflected=False))
for _name in ARITHMETIC:
    setattr(Proxy, f"__i{_name}__", _create_operator_method(_name, reflected=False))
    setattr(Proxy, f"__r{_name}__", _create_operator_method(_name, reflected=True))
