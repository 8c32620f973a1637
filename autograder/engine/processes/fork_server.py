"""A server that forks processes on request, and its client."""

import json
import os
import signal
import socket
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from autograder.errors import EngineError

MAX_MESSAGE_BYTES = 2**16
MAX_DESCRIPTOR_COUNT = 3


class ForkServer:
    """Dispatches each request to the method that it names. Kills its children on disconnect."""

    def __init__(self, control_socket: socket.socket) -> None:
        self.control_socket = control_socket
        self.running_pids: set[int] = set()
        self.unreaped_pids: set[int] = set()

    def serve(self) -> None:
        try:
            with suppress(ConnectionError):
                while self._handle_request():
                    pass
        finally:
            self.terminate(list(self.running_pids))
            for pid in self.unreaped_pids:
                os.waitpid(pid, 0)

    def _handle_request(self) -> bool:
        message, descriptors, _, _ = socket.recv_fds(
            self.control_socket, MAX_MESSAGE_BYTES, MAX_DESCRIPTOR_COUNT
        )
        if message:
            expects_response, method, *args = json.loads(message)
            response = getattr(self, method)(*args, *descriptors)
            for descriptor in descriptors:
                os.close(descriptor)
            if expects_response:
                self.control_socket.send(json.dumps(response).encode())
        return bool(message)

    def fork(self, target: Callable[[], None]) -> int:
        if pid := os.fork():
            self.running_pids.add(pid)
            return pid
        try:
            self.control_socket.close()
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            target()
        finally:
            os._exit(0)

    def terminate(self, pids: list[int]) -> None:
        """Kill `pids`. They are reaped only here, so no pid is reused while the client holds it."""
        for pid in pids:
            for kill in (os.kill, os.killpg):
                with suppress(ProcessLookupError):
                    kill(pid, signal.SIGKILL)
        self.running_pids -= set(pids)
        self.unreaped_pids = {
            p for p in self.unreaped_pids | set(pids) if not os.waitpid(p, os.WNOHANG)[0]
        }


class ForkClient:
    def __init__(self, control_socket: socket.socket) -> None:
        self.control_socket = control_socket
        self.lock = threading.RLock()
        self.is_alive = True

    @classmethod
    def connect(cls, timeout: float | None = None) -> tuple["ForkClient", socket.socket]:
        """Create a socket pair, and return a client on one socket and the server's socket."""
        client_socket, server_socket = socket.socketpair(type=socket.SOCK_SEQPACKET)
        client_socket.settimeout(timeout)
        return cls(client_socket), server_socket

    def notify(self, *request: Any) -> None:
        with suppress(OSError):
            self.control_socket.send(json.dumps([False, *request]).encode())

    def call(self, *request: Any, descriptors: Sequence[int] = ()) -> Any:
        with self.lock:
            with suppress(OSError, ValueError):
                if self.is_alive:
                    message = json.dumps([True, *request]).encode()
                    socket.send_fds(self.control_socket, [message], descriptors)
                    return json.loads(self.control_socket.recv(MAX_MESSAGE_BYTES))
            self.is_alive = False
        raise EngineError("The process that runs submissions has stopped. Run the command again.")

    def close(self) -> None:
        """Disconnect, and wait until the server has terminated its children and exited."""
        with suppress(OSError), self.control_socket:
            self.control_socket.shutdown(socket.SHUT_WR)
            while self.is_alive and self.control_socket.recv(MAX_MESSAGE_BYTES):
                pass
        self.is_alive = False
