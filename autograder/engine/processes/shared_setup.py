"""Runs an assignment's setup cells once per core rather than once per submission.

An attempt that runs the setup cells leaves a template: a fork of its process and a snapshot of its
files, from before any student code. Later attempts fork the template, with a fresh copy of the
files at the same path. A setup is shared only if two separate runs have equal fingerprints.
"""

import os
import socket
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from autograder.engine.limits import MB
from autograder.engine.processes import scratch
from autograder.engine.processes.fork_server import ForkClient
from autograder.engine.steps import StepResult
from autograder.engine.workspace import Workspace
from autograder.errors import EngineError

MAX_IDLE_BYTES = 1024 * MB
"""The memory that idle templates of other setups may hold when a new template is created."""
REQUEST_TIMEOUT_SECONDS = 120


@dataclass(eq=False)
class Template:
    setup_key: Hashable
    workspace: Workspace
    client: ForkClient | None = None
    results: list[StepResult] = field(default_factory=list)
    """The results of the setup steps. Empty until all of them have run."""
    private_bytes: int = 0
    in_use: bool = True

    def create_server_socket(self) -> socket.socket:
        """Create a socket pair, keep the client in `self.client`, and return the server socket."""
        self.client, server_socket = ForkClient.connect(REQUEST_TIMEOUT_SECONDS)
        return server_socket

    def call(self, method: str) -> str | int | None:
        """Call `method` on the template process. Return None if it was not forked or has exited."""
        with suppress(EngineError):
            return self.client.call(method) if self.client else None
        return None


class TemplatePool:
    def __init__(self) -> None:
        self.templates: list[Template] = []
        self.is_shareable: dict[Hashable, bool] = {}
        self.condition = threading.Condition()

    @contextmanager
    def acquire(
        self, setup_key: Hashable, create_workspace: Callable[[], Workspace]
    ) -> Iterator[Template | None]:
        """Yield a ready template to fork, an empty one to fill, or None to run without one."""
        with self.condition:
            template = self._select_template(setup_key, create_workspace) if setup_key else None
        try:
            yield template
        finally:
            if template:
                self._release(template)

    def mark_ready(self, template: Template | None, results: list[StepResult]) -> None:
        if template and (private_bytes := template.call("get_private_bytes")):
            with self.condition:
                template.results, template.private_bytes = results, int(private_bytes)
                self.condition.notify_all()

    def close(self) -> None:
        with self.condition:
            for template in list(self.templates):
                self._discard(template)

    def _select_template(
        self, setup_key: Hashable, create_workspace: Callable[[], Workspace]
    ) -> Template | None:
        self.condition.wait_for(lambda: not self._is_comparison_pending(setup_key))
        if setup_key not in self.is_shareable and len(ready := self._list_ready(setup_key)) > 1:
            first, second = (template.call("compute_fingerprint") for template in ready[:2])
            self.is_shareable[setup_key] = first is not None and first == second
        idle = [template for template in self._list_ready(setup_key) if not template.in_use]
        if self.is_shareable.get(setup_key) is False:
            for template in idle:
                self._discard(template)
            return None
        if self.is_shareable.get(setup_key) and idle:
            idle[0].in_use = True
            return idle[0]
        self._evict_idle(setup_key)
        self.templates.append(template := Template(setup_key, create_workspace()))
        return template

    def _list_ready(self, setup_key: Hashable) -> list[Template]:
        return [t for t in self.templates if t.setup_key == setup_key and t.results]

    def _is_comparison_pending(self, setup_key: Hashable) -> bool:
        """Return whether one run of the setup has finished and a second is in progress."""
        if setup_key in self.is_shareable or len(self._list_ready(setup_key)) != 1:
            return False
        return any(t.setup_key == setup_key and not t.results for t in self.templates)

    def _evict_idle(self, setup_key: Hashable) -> None:
        others = [t for t in self.templates if not t.in_use and t.setup_key != setup_key]
        while sum(template.private_bytes for template in others) > MAX_IDLE_BYTES:
            self._discard(others.pop())

    def _release(self, template: Template) -> None:
        with self.condition:
            template.in_use = False
            if not template.results:
                self.is_shareable.setdefault(template.setup_key, False)
            is_clean = not os.path.lexists(template.workspace.scratch_directory)
            if not (template.results and template.client and template.client.is_alive and is_clean):
                self._discard(template)
            self.condition.notify_all()

    def _discard(self, template: Template) -> None:
        if template in self.templates:
            self.templates.remove(template)
        if template.client:
            template.client.close()
        if not template.in_use:
            scratch.remove_directory(Path(template.workspace.scratch_directory).parent)
