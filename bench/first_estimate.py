"""The first estimate after one partition has changed, as a table is cut into more partitions."""

import statistics
import time
from pathlib import Path

from bench import datasets
from bench.load import Call, Connection
from bench.report import format_seconds, print_table
from statstore_thrift.estimator.ttypes import EstimatorRequest
from support.server import Server

SIZES = (100, 1_000, 10_000, 100_000)
COPIES = 10


def measure(server: Server, size: int) -> list[str]:
    folder, name = datasets.flights_repeated(COPIES, partitions=size), f"flights_{size}"
    server.cli("register", name, str(folder))
    server.cli("analyze", name)
    estimate = Call("estimate", EstimatorRequest(sql=f"SELECT * FROM {name} WHERE dest = 'ORD'"))
    connection = Connection(server.port)
    connection.seconds(estimate)
    first, again = [], []
    for run in range(9):
        # Until the change before has been merged into the blocks.
        time.sleep(3)
        changed = run * 7_919 % size
        next((folder / f"part={changed}").iterdir()).touch()
        server.cli(
            "sql", f"ANALYZE TABLE {name} PARTITION (part={changed}) COMPUTE STATISTICS FOR COLUMNS"
        )
        first.append(connection.seconds(estimate))
        again.append(connection.seconds(estimate))
    return [f"{size:,}", *(format_seconds(statistics.median(times)) for times in (first, again))]


def run(scratch: Path) -> None:
    with Server(scratch) as server:
        rows = [measure(server, size) for size in SIZES]
    print_table("An estimate after a change", [["Partitions", "The first", "The next"], *rows])
