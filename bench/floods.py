"""How long get_table takes while other clients send the slowest calls that they can."""

import socket
import statistics
import threading
import time
from contextlib import closing
from pathlib import Path

from bench.load import Call, Connection
from bench.report import format_seconds, print_table
from statstore_thrift.estimator.ttypes import EstimatorRequest
from support.objects import table
from support.server import Server
from support.warehouses import text_table

CLIENTS = 16
SECONDS = 10
# A planner's calls come one at a time, and not back to back.
PAUSE_SECONDS = 0.002
PATIENCE_SECONDS = 2


def floods() -> dict[str, list[Call]]:
    terms = " AND ".join(f"s NOT LIKE '%o%d%{i}x%'" for i in range(4_900))
    query = EstimatorRequest(sql=f"SELECT * FROM words WHERE {terms}")
    in_store = [table("default", f"t{i}", location=f"s3a://hung/t{i}") for i in range(CLIENTS)]
    return {
        "None": [],
        "Estimates with 4,900 NOT LIKE terms": [Call("estimate", query)] * CLIENTS,
        "Patterns with 2,000 alternatives": [
            Call("get_tables", "default", "|".join([r"\pL{100}"] * 2_000))
        ]
        * CLIENTS,
        "Tables in a store that hangs": [Call("create_table", one) for one in in_store],
    }


def keep_calling(port: int, call: Call, stop: threading.Event) -> None:
    """Hangs up and calls again, as a client with a timeout does."""
    while not stop.is_set():
        with closing(Connection(port).socket) as connection:
            connection.settimeout(PATIENCE_SECONDS)
            connection.sendall(call.request)
            try:
                connection.recv(1)
            except TimeoutError:
                continue


def time_reads(port: int, flood: list[Call]) -> list[float]:
    stop = threading.Event()
    clients = [threading.Thread(target=keep_calling, args=(port, call, stop)) for call in flood]
    for client in clients:
        client.start()
    reader, read = Connection(port), Call("get_table", "default", "words")
    times: list[float] = []
    end = time.monotonic() + SECONDS
    while time.monotonic() < end or len(times) < 2:
        time.sleep(PAUSE_SECONDS)
        times.append(reader.seconds(read))
    stop.set()
    for client in clients:
        client.join()
    return times


def run(scratch: Path) -> None:
    keys = {"AWS_ACCESS_KEY_ID": "none", "AWS_SECRET_ACCESS_KEY": "none", "AWS_REGION": "us-east-1"}
    rows: list[list[object]] = [["Flood", "Reads", "Median", "p99"]]
    # It takes connections, and never answers.
    store = socket.create_server(("127.0.0.1", 0), backlog=1_024)
    endpoint = f"--s3_endpoint=http://127.0.0.1:{store.getsockname()[1]}"
    with Server(scratch, endpoint, "--slow_call_ms=0", env=keys) as server, store:
        words = [(f"{'word ' * 9}{i}",) for i in range(100_000)]
        text_table(server.connect(), "default", "words", "s string", words)
        server.cli("analyze", "default.words")
        for name, flood in floods().items():
            times = time_reads(server.port, flood)
            p99 = statistics.quantiles(times, n=100, method="inclusive")[-1]
            rows.append([name, len(times), *map(format_seconds, (statistics.median(times), p99))])
    print_table(f"get_table beside {CLIENTS} clients", rows)
