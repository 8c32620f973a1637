"""The globals of test cells. Lookups fall back to trusted definitions, then the student."""

import builtins
import types
from typing import Any

from autograder.engine.rpc.codec_registry import find_codec
from autograder.engine.rpc.peer import Peer
from autograder.engine.rpc.serializer import PRIMITIVE_TYPES, Serializer
from autograder.engine.steps import NameSets

MISSING = object()


class FallbackBuiltins(dict[str, Any]):
    """Python consults builtins last from every scope, so a miss here resolves student names."""

    def __init__(self, namespace: "Namespace") -> None:
        super().__init__(
            __import__=namespace.import_module, __build_class__=builtins.__build_class__
        )
        self.namespace = namespace

    def __missing__(self, name: str) -> Any:
        return self.namespace.resolve_name(name)


class Namespace(dict[str, Any]):
    def __init__(self, student: Peer, name_sets: NameSets) -> None:
        super().__init__(__name__="__main__", __builtins__=FallbackBuiltins(self))
        self.student = student
        self.solution_names, self.student_identifiers, self.always_shared = map(set, name_sets)
        self.trusted_code: dict[str, list[Any]] = {}
        """By name, the compiled statements of the assignment that define it."""
        self.constants: set[str] = set()
        self.changed_constants: set[str] = set()
        self.trusted_values: dict[str, Any] = {}
        self.fetch_cache: dict[str, tuple[int, Any, Any]] = {}
        self.history: dict[str, list[Any]] = {}
        """For each tracked name, every value that was fetched."""
        self.pending_variables: dict[str, Any] = {}
        self.is_hidden = True
        """Whether the running statement is hidden from students."""

    def add_trusted_definition(self, name: str, code: Any, is_constant: bool) -> None:
        self.trusted_code.setdefault(name, []).append(code)
        self.trusted_values.pop(name, None)
        super().pop(name, None)
        if is_constant:
            self.constants.add(name)

    def before_test(self) -> None:
        self.fetch_cache.clear()
        self.changed_constants.clear()

    def after_student_cell(self) -> None:
        for name in self.solution_names & self.keys():
            super().__delitem__(name)

    def resolve_name(self, name: str) -> Any:
        """Resolve a name that no test has assigned."""
        if name in self.constants:
            return self._resolve_constant(name)
        if (
            name not in self.solution_names
            and (value := self._get_trusted_value(name)) is not MISSING
        ):
            return value
        value = self.fetch_variable(name)
        if value is MISSING:
            return vars(builtins)[name]
        return value

    def _get_trusted_value(self, name: str) -> Any:
        if name not in self.trusted_values:
            self._execute_definitions(name)
        if name not in self.trusted_values and "*" in self.trusted_code:
            self._execute_definitions("*")
            del self.trusted_code["*"]
        return self.trusted_values.get(name, vars(builtins).get(name, MISSING))

    def _execute_definitions(self, name: str) -> None:
        defined: dict[str, Any] = {}
        for code in self.trusted_code.get(name, ()):
            exec(code, self, defined)
        if name == "*":
            self.trusted_values = {
                k: v for k, v in defined.items() if k not in self.trusted_code
            } | self.trusted_values
        elif name in defined:
            self.trusted_values[name] = defined[name]

    def _resolve_constant(self, name: str) -> Any:
        student_value = self.fetch_variable(name)
        if self.student.trusting and student_value is not MISSING:
            return student_value
        trusted_value = self._get_trusted_value(name)
        if self._encode_value(student_value) != self._encode_value(trusted_value):
            self.changed_constants.add(name)
        return trusted_value

    def fetch_variable(self, name: str) -> Any:
        """Fetch a student variable. While its value is unchanged, return the same local object."""
        if self.pending_variables:
            self.student.before_request()
        fetched_at, encoded, value = self.fetch_cache.get(name, (-1, None, MISSING))
        if fetched_at != self.student.mutation_count:
            state, new_value = self.student.call("get", name, value is not MISSING)
            if state == "missing":
                encoded, value = None, MISSING
            elif state == "value" and (response := self.student.last_response) != encoded:
                encoded, value = response, new_value
                self.history.get(name, []).append(value)
            self.fetch_cache[name] = (self.student.mutation_count, encoded, value)
        return value

    def _encode_value(self, value: Any) -> Any:
        return None if value is MISSING else [Serializer(self.student.registry).encode(value)]

    def __setitem__(self, name: str, value: Any) -> None:
        """In nbgrader, student code sees a test's variables. Send only those that are safe."""
        is_public = not self.is_hidden and (
            type(value) in PRIMITIVE_TYPES or find_codec(value) is not None
        )
        is_needed = name in self.student_identifiers and (is_public or self.student.trusting)
        if is_needed or name in self.always_shared:
            self.pending_variables[name] = value
            if self.student.trusting and name in self.solution_names:
                super().pop(name, None)
                return
        super().__setitem__(name, value)

    def __delitem__(self, name: str) -> None:
        is_local = super().pop(name, MISSING) is not MISSING
        if not is_local or name in self.solution_names:
            self.always_shared.add(name)  # so that the test can restore it
            try:
                self.student.call("delete", name)
            except KeyError:
                if not is_local:
                    raise

    def __missing__(self, name: str) -> Any:
        return self.resolve_name(name)

    def __contains__(self, name: Any) -> bool:
        return super().__contains__(name) or self.fetch_variable(name) is not MISSING

    def get(self, name: str, default: Any = None) -> Any:
        is_dunder = name.startswith("__")
        return super().get(name, default) if is_dunder or name not in self else self[name]

    def import_module(self, name: str, *args: Any, **kwargs: Any) -> Any:
        """Import `name`, or return a proxy if it exists only in the student process."""
        try:
            return builtins.__import__(name, *args, **kwargs)
        except ModuleNotFoundError as error:
            if error.name != name.partition(".")[0]:
                raise
        module = self.student.call("module", name)
        has_from_list = len(args) > 2 and args[2]
        return module if has_from_list else self.student.call("module", name.partition(".")[0])


class MainModule(types.ModuleType):
    """The `__main__` module of tests, so that `mock.patch("__main__.f")` works."""

    def __init__(self, namespace: Namespace) -> None:
        super().__init__("__main__")
        vars(self)["_namespace_"] = namespace

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name not in self._namespace_:
            raise AttributeError(name)
        return self._namespace_[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self._namespace_.always_shared.add(name)
        self._namespace_[name] = value

    def __delattr__(self, name: str) -> None:
        del self._namespace_[name]
