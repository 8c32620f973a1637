"""Sends and receives msgpack messages. Unlike pickle, decoding never executes code."""

from multiprocessing.connection import Connection
from typing import Any

import msgpack

MAX_MESSAGE_BYTES = 512 * 2**20


def send(connection: Connection, *message: Any) -> None:
    connection.send_bytes(msgpack.packb(message, unicode_errors="surrogatepass"))


def receive(connection: Connection) -> list[Any]:
    return msgpack.unpackb(connection.recv_bytes(MAX_MESSAGE_BYTES), unicode_errors="surrogatepass")
