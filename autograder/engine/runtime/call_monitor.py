"""Records a test's calls to functions whose result depends on the calling process."""

import sys
from collections.abc import Callable
from functools import reduce, wraps
from typing import Any

# Function names by module. A dotted name is a method of a class.
PROCESS_MEASURING_FUNCTIONS = {
    "time": "process_time process_time_ns thread_time thread_time_ns clock_gettime",
    "os": "times",
    "sys": "getsizeof getrefcount settrace setprofile setrecursionlimit",
    "gc": "get_objects get_referrers",
    "resource": "getrusage",
    "tracemalloc": "start",
    "cProfile": "Profile.enable",
    "psutil": "Process.cpu_times Process.memory_info Process.memory_full_info",
}
CLOCK_FUNCTIONS = {
    "time": "time time_ns perf_counter perf_counter_ns monotonic monotonic_ns",
    "timeit": "Timer.timeit",
}
SEED_FUNCTIONS = {"random": "seed", "numpy.random": "seed"}


class CallMonitor:
    def __init__(self, functions: dict[str, str]) -> None:
        self.unpatched = dict(functions)
        self.called_modules: set[str] = set()
        """The modules of the functions that were called."""

    def patch_imported_modules(self) -> None:
        """Wrap the monitored functions of each module that is now imported."""
        for module in [module for module in self.unpatched if module in sys.modules]:
            for name in self.unpatched.pop(module).split():
                *path, attribute = name.split(".")
                owner = reduce(getattr, path, sys.modules[module])
                if function := getattr(owner, attribute, None):
                    setattr(owner, attribute, self._wrap_function(module, function))

    def _wrap_function(self, module: str, function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            self.called_modules.add(module)
            return function(*args, **kwargs)

        return wrapper
