"""Serve a built site on loopback, below the host's root, as a static host often does."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

SUB_PATH = "/some/course/"


class _UnderSubPath(SimpleHTTPRequestHandler):
    def translate_path(self, path: str) -> str:
        inside = path.startswith(SUB_PATH)
        return super().translate_path(path.removeprefix(SUB_PATH)) if inside else ""

    def handle(self) -> None:
        with suppress(ConnectionError):  # the browser has left the page
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


@contextmanager
def serve(folder: Path) -> Iterator[str]:
    """The site's address, for as long as the block runs."""
    with _Server(("127.0.0.1", 0), partial(_UnderSubPath, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}{SUB_PATH}"
        finally:
            server.shutdown()
