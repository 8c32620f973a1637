"""One end of an RPC connection. Either peer may send requests, so callbacks work."""

import copy
import sys
from collections.abc import Callable
from multiprocessing.connection import Connection
from threading import RLock
from typing import Any

from autograder.engine.rpc import transport
from autograder.engine.rpc.codec_registry import to_builtin_value
from autograder.engine.rpc.proxies import OPERATORS, SPECIAL_METHODS
from autograder.engine.rpc.proxy_registry import ProxyRegistry
from autograder.engine.rpc.serializer import Serializer


class PeerLostError(BaseException):
    """The other process has exited or sent an invalid message."""


OBJECT_HANDLERS: dict[str, Callable[..., Any]] = {
    "getattr": getattr,
    "setattr": setattr,
    "delattr": delattr,
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "to_builtin": to_builtin_value,
    "special": lambda obj, name, args, kwargs: SPECIAL_METHODS[name](obj, *args, **kwargs),
    "operator": lambda _, name, left, right: OPERATORS[name](left, right),
}


class Peer:
    def __init__(self, connection: Connection, *, restricted: bool) -> None:
        """A `restricted` peer (the judge) exposes only the public attributes of its exports."""
        self.connection = connection
        self.restricted = restricted
        self.trusting = not restricted
        self.handlers = dict(OBJECT_HANDLERS)
        self.registry = ProxyRegistry(self)
        self.is_lost = False
        self.mutation_count = 0
        """The number of requests that may have changed the other process's state."""
        self.last_response: Any = None
        """The result of the last request, still encoded."""
        self._lock = RLock()

    def before_request(self) -> None:
        """Hook: send pending state to the other peer."""

    def after_response(self, serializer: Serializer, args: tuple[Any, ...]) -> None:
        """Hook: inspect the values that a request and its response transferred."""

    def before_response(self, error: BaseException | None) -> None:
        """Hook: send the notifications that must precede the response."""

    def on_notification(self, kind: str, text: str) -> None:
        """Hook: handle a notification from the other peer."""

    def notify(self, kind: str, text: str) -> None:
        transport.send(self.connection, "notification", kind, text)

    def call(self, method: str, *args: Any) -> Any:
        with self._lock:
            self.before_request()
            self.mutation_count += method != "get"
            serializer = Serializer(self.registry)
            request = serializer.encode_all(args)
            try:
                if self.is_lost:
                    raise EOFError
                transport.send(self.connection, "request", method, request)
                _, changes, failed, result = self.serve()
            except Exception as error:
                self.is_lost = True
                raise PeerLostError from error
            serializer.apply_changes(changes)
            value, self.last_response = serializer.decode(result), result
            self.after_response(serializer, args)
        if failed:
            raise value
        return value

    def serve(self) -> list[Any]:
        """Handle requests and notifications until a response arrives, and return it."""
        while True:
            message = transport.receive(self.connection)
            if message[0] == "request":
                self._handle_request(*message[1:])
            elif message[0] == "notification":
                self.on_notification(*message[1:])
            else:
                return message

    def _handle_request(self, method: str, request: list[Any]) -> None:
        serializer = Serializer(self.registry)
        error = None
        try:
            args = serializer.decode_all(request)
            if self.restricted:
                self._check_access(method, *args)
            result = self.handlers[method](*args)
            if self.restricted and method == "getattr" and args[1] == "__dict__":
                result = {name: value for name, value in result.items() if _is_public(name)}
        except BaseException as raised:
            result = error = raised
        self.before_response(error)
        try:
            response = [serializer.collect_changes(), error is not None, serializer.encode(result)]
        except (RecursionError, MemoryError) as size_error:
            response = [[], True, Serializer(self.registry).encode(type(size_error)())]
        transport.send(self.connection, "response", *response)

    def _check_access(self, method: str, target: Any, *args: Any) -> None:
        # For example, a file object's class could open the judge's own descriptors.
        is_stdlib_class = isinstance(target, type) and _is_stdlib_module(target.__module__)
        if id(target) not in self.registry.export_ids or is_stdlib_class:
            raise TypeError("the tests did not pass this object")
        is_introspection = method == "getattr" and args[0] in ("__name__", "__doc__", "__dict__")
        if method.endswith("attr") and not (is_introspection or _is_public(args[0])):
            raise AttributeError(args[0])


def _is_public(name: Any) -> bool:
    # `format` reads attributes by name, private ones included.
    return type(name) is str and not name.startswith(("_", "format"))


def _is_stdlib_module(module: str) -> bool:
    return module.partition(".")[0] in sys.stdlib_module_names
