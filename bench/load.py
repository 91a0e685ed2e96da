"""A load generator. Requests are encoded beforehand and replies decoded afterwards, so that a time
is the server's alone: from the request's first byte to the reply's last."""

import selectors
import socket
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from thrift.protocol.TBinaryProtocol import TBinaryProtocolAccelerated
from thrift.transport.TTransport import TMemoryBuffer

from statstore_thrift.service import StatStore

FRAME_HEADER = 4


class Call:
    """A framed request in the binary protocol."""

    def __init__(self, method: str, *arguments: object) -> None:
        self.method = method
        self.arguments = arguments
        buffer = TMemoryBuffer()
        getattr(StatStore.Client(TBinaryProtocolAccelerated(buffer)), f"send_{method}")(*arguments)
        message = buffer.getvalue()
        self.request: bytes = len(message).to_bytes(FRAME_HEADER) + message

    def decode(self, reply: bytes | memoryview) -> Any:
        """Raises what the server answered with."""
        client = StatStore.Client(TBinaryProtocolAccelerated(TMemoryBuffer(bytes(reply))))
        return getattr(client, f"recv_{self.method}")()

    def succeeded(self, reply: memoryview) -> bool:
        """Without decoding: a reply, and not an exception, whose result is in field 0."""
        field = 12 + len(self.method)
        return reply[3] == 2 and (reply[field] == 0 or not any(reply[field + 1 : field + 3]))


class Connection:
    def __init__(self, port: int) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.buffer = memoryview(bytearray(1 << 14))
        self.received = 0

    def send(self, call: Call) -> None:
        self.received = 0
        self.socket.sendall(call.request)

    def receive(self) -> memoryview | None:
        """Reads once. Gives the reply if it is whole; it lasts until the next call."""
        count = self.socket.recv_into(self.buffer[self.received :])
        if count == 0:
            raise ConnectionError("the server closed the connection")
        self.received += count
        if self.received < FRAME_HEADER:
            return None
        size = FRAME_HEADER + int.from_bytes(self.buffer[:FRAME_HEADER])
        if size > len(self.buffer):
            larger = memoryview(bytearray(size + size // 8))
            larger[: self.received] = self.buffer[: self.received]
            self.buffer = larger
        return self.buffer[FRAME_HEADER:size] if self.received == size else None

    def exchange(self, call: Call) -> memoryview:
        self.send(call)
        while (reply := self.receive()) is None:
            pass
        return reply

    def ask(self, method: str, *arguments: object) -> Any:
        call = Call(method, *arguments)
        return call.decode(self.exchange(call))

    def seconds(self, call: Call) -> float:
        start = time.perf_counter()
        reply = self.exchange(call)
        seconds = time.perf_counter() - start
        if not call.succeeded(reply):
            call.decode(reply)
        return seconds


def seconds_with_connecting(port: int, call: Call) -> float:
    start = time.perf_counter()
    connection = Connection(port)
    connection.seconds(call)
    connection.socket.close()
    return time.perf_counter() - start


@dataclass
class LoadResult:
    calls_per_second: float
    p99_seconds: float
    failures: int


def run_load(port: int, scripts: Sequence[Iterator[Call]], seconds: float) -> LoadResult:
    """Each script has a connection, and makes its next call when the last is answered."""
    selector = selectors.DefaultSelector()
    pending: dict[Connection, tuple[Call, float]] = {}

    def begin(connection: Connection, script: Iterator[Call]) -> None:
        pending[connection] = (next(script), time.perf_counter())
        connection.send(pending[connection][0])

    connections = [Connection(port) for _ in scripts]
    start = time.perf_counter()
    for connection, script in zip(connections, scripts, strict=True):
        selector.register(connection.socket, selectors.EVENT_READ, (connection, script))
        begin(connection, script)
    latencies = []
    failures = 0
    while pending:
        for key, _ in selector.select():
            connection, script = key.data
            if (reply := connection.receive()) is None:
                continue
            call, sent = pending.pop(connection)
            now = time.perf_counter()
            latencies.append(now - sent)
            failures += not call.succeeded(reply)
            if now < start + seconds:
                begin(connection, script)
    elapsed = time.perf_counter() - start
    for connection in connections:
        connection.socket.close()
    p99 = sorted(latencies)[len(latencies) * 99 // 100]
    return LoadResult((len(latencies) - failures) / elapsed, p99, failures)
