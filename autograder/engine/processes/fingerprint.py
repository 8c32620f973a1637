"""Hashes the state that the setup cells leave, to detect a nondeterministic setup."""

import copyreg
import hashlib
import os
import pickle
import sys
import types
from contextlib import suppress
from pathlib import Path
from typing import Any

from autograder.engine.runtime.shell import Shell
from autograder.engine.workspace import Workspace

STATE_METHODS = {"random": ("getstate", "setstate"), "numpy.random": ("get_state", "set_state")}
DISPLAY_LIBRARIES = ("matplotlib", "seaborn", "ipywidgets", "IPython")
"""Their objects contain addresses and ids that vary by run, and only display other data."""


class RandomStateTracker:
    """Tracks the global random generators. Forks continue those that the setup used."""

    def __init__(self) -> None:
        self.initial_states = _get_generator_states()
        self.used: dict[str, Any] = {}

    def record_used_states(self) -> None:
        self.used = {
            module: state
            for module, state in _get_generator_states().items()
            if pickle.dumps(state) != pickle.dumps(self.initial_states.get(module))
        }

    def restore_after_fork(self) -> None:
        for module in STATE_METHODS.keys() & sys.modules.keys():
            if module in self.used:
                getattr(sys.modules[module], STATE_METHODS[module][1])(self.used[module])
            else:
                sys.modules[module].seed()


def _get_generator_states() -> dict[str, Any]:
    return {
        module: getattr(sys.modules[module], getter)()
        for module, (getter, _) in STATE_METHODS.items()
        if module in sys.modules
    }


class _HashingPickler(pickle.Pickler):
    """Hashes a pickle stream, with the name of the run's directory removed."""

    def __init__(self, directory: str) -> None:
        self.directory, self.hash = directory, hashlib.sha256()
        self.directory_name = Path(directory).parent.name.encode()
        super().__init__(self, pickle.HIGHEST_PROTOCOL)

    def write(self, data: Any) -> None:
        self.hash.update(
            pickle.PickleBuffer(data).raw().tobytes().replace(self.directory_name, b"")
        )

    def reducer_override(self, obj: Any) -> Any:
        """Reduce modules, classes and functions to their names and any data attached to them."""
        if isinstance(obj, types.ModuleType):
            return (
                str,
                (obj.__name__,),
                _get_variables(obj) if self.is_assignment_module(obj) else None,
            )
        if isinstance(obj, type) and self.is_assignment_module(sys.modules.get(obj.__module__)):
            return str, (obj.__qualname__,), _get_variables(obj)
        if isinstance(obj, types.FunctionType) and (
            "<" in obj.__qualname__ or self.is_assignment_module(sys.modules.get(obj.__module__))
        ):
            captured = [cell.cell_contents for cell in obj.__closure__ or ()]
            data = [captured, obj.__defaults__, obj.__kwdefaults__, vars(obj)]
            return str, (obj.__qualname__,), data
        object_type = type(obj)
        if isinstance(obj, type | types.FunctionType) or object_type in copyreg.dispatch_table:
            return NotImplemented
        if object_type.__module__.partition(".")[0] not in DISPLAY_LIBRARIES:
            # An unpicklable object, such as a closed file, is reduced to its type name.
            with suppress(TypeError):
                return obj.__reduce_ex__(pickle.HIGHEST_PROTOCOL)
        return str, (object_type.__name__,)

    def is_assignment_module(self, module: Any) -> bool:
        """Return whether `module` is the notebook or one of the assignment's support modules."""
        attributes = getattr(module, "__dict__", {})
        is_in_directory = str(attributes.get("__file__")).startswith(self.directory)
        return is_in_directory or attributes.get("__name__") == "__main__"


def _get_variables(owner: Any) -> dict[str, Any]:
    return {k: v for k, v in vars(owner).items() if not k.startswith(("__", "_abc_"))}


def compute_fingerprint(
    shell: Shell, workspace: Workspace, random_state: RandomStateTracker
) -> str | None:
    """Hash the variables, modules, environment and files. Return None if pickling fails."""
    digest = _HashingPickler(workspace.scratch_directory)
    hidden = shell.user_ns_hidden
    variables = {k: v for k, v in _get_variables(shell.user_module).items() if k not in hidden}
    modules = [
        m
        for name, m in sys.modules.items()
        if name != "__main__" and digest.is_assignment_module(m)
    ]
    try:
        digest.dump([variables, modules, random_state.used, dict(os.environ)])
        for path in sorted(Path(workspace.snapshot_directory).rglob("*")):
            digest.write(os.fsencode(path.relative_to(workspace.snapshot_directory)))
            digest.write(path.read_bytes() if path.is_file() else b"")
    except Exception:
        return None
    return digest.hash.hexdigest()
