"""Detects tests that check whether an object aliases a container that the test holds.

Containers are passed by value, so in the judge every solution would pass such a test.
"""

import inspect
from typing import Any

from autograder.engine.rpc.codecs import MutableCodec
from autograder.engine.rpc.serializer import Serializer


class AliasDetector:
    def __init__(self) -> None:
        self.snapshots: list[tuple[Any, MutableCodec, list[Any]]] = []

    def record_containers(self, target: Any, serializer: Serializer) -> None:
        """Snapshot the containers passed to `target`, unless it is a function and has no state."""
        self.snapshots = [
            (value, codec, codec.get_contents(value)) for value, codec, _ in self.snapshots
        ]
        if not isinstance(target, str | dict) and not inspect.isfunction(target):
            self.snapshots += [
                (value, codec, codec.get_contents(value))
                for value, codec in serializer.mutables
                if type(value).__name__ != "Generator"
            ]

    def check_unchanged(self) -> None:
        if not all(
            codec.is_equal(snapshot, codec.get_contents(value))
            for value, codec, snapshot in self.snapshots
        ):
            raise RuntimeError("The test changed a container that the solution may share.")
