"""One table of up to a million partitions, and Spark's planning on one of 10,000."""

import statistics
import threading
import time
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace

import pyarrow as pa

from bench import datasets
from bench.load import Call, Connection
from bench.planner_calls import DATABASE, BenchTable
from bench.report import format_seconds, print_table, resident_mebibytes
from statstore_thrift.objects.ttypes import Database
from statstore_thrift.requests.ttypes import MetaException
from support.objects import table_stats
from support.peer import Peer
from support.processes import free_port, postgres
from support.server import Server, connect
from support.spark import spark_sql

SIZES = (1_000, 100_000, 1_000_000)
# Up to this size, every partition has column statistics with sketches.
MOST_WITH_STATISTICS = 100_000
BATCH = 5_000
SPARK_PARTITIONS = 10_000


def hive_sketches(server: Server, folder: Path) -> list[bytes]:
    """Real HyperLogLog bytes, of overlapping ranges of 7,000 values."""
    columns = {f"c{i}": range(i * 3_000, i * 3_000 + 7_000) for i in range(30)}
    datasets.write_table(pa.table({name: list(rows) for name, rows in columns.items()}), folder)
    server.cli("register", "sketches", str(folder))
    server.cli("analyze", "default.sketches")
    found = table_stats(server.connect(), "default", "sketches", *columns, engine="hive")
    return [column.bitVectors for column in found.values()]


def median_of(measure: Callable[[int], float], runs: int = 41) -> str:
    return format_seconds(statistics.median(measure(run) for run in range(runs)))


def while_serving_others(port: int, call: Call, other: Call) -> str:
    """The call's time or its refusal, and the slowest of the other calls made meanwhile."""
    outcome = []

    def work() -> None:
        try:
            outcome.append(format_seconds(Connection(port).seconds(call)))
        except MetaException as error:
            outcome.append("limit error" if "exceeds limit" in error.message else error.message)

    thread = threading.Thread(target=work)
    bystander = Connection(port)
    thread.start()
    slowest = bystander.seconds(other)
    while thread.is_alive():
        slowest = max(slowest, bystander.seconds(other))
        time.sleep(0.005)
    return f"{outcome[0]} (others within {format_seconds(slowest)})"


def measure_size(server: Server, size: int, sketches: list[bytes]) -> dict[str, str]:
    table = BenchTable(f"t{size}", f"unreachable://bench/t{size}", sketches)
    connection = Connection(server.port)
    timed = connection.seconds
    timed(table.create())
    batches = [range(first, min(first + BATCH, size)) for first in range(0, size, BATCH)]
    results = {"add them all": format_seconds(sum(timed(table.add(some)) for some in batches))}
    if size <= MOST_WITH_STATISTICS:
        results["set all their statistics"] = format_seconds(
            sum(timed(table.set_statistics(some)) for some in batches)
        )

    # The calls below should not compete with the merging of those writes into blocks.
    time.sleep(5)

    def number(run: int) -> int:
        return run * 7_919 % size

    def after_a_write(call: Call) -> Callable[[int], float]:
        def measure(run: int) -> float:
            timed(table.update(number(run), run))
            return timed(call)

        return measure

    results["one partition, not cached"] = median_of(
        lambda run: timed(table.partition(number(run)))
    )
    results["filter for 1, by both keys"] = median_of(
        lambda run: timed(table.filtered(f"day = {number(run) // 100} and slot = {run}"))
    )
    results["filter for 100"] = median_of(
        lambda run: timed(table.filtered(f"day = {number(run) // 100}"))
    )
    results["write one partition's statistics"] = median_of(
        lambda run: timed(table.update(number(run), run))
    )
    results["get_table"] = median_of(lambda _: timed(table.get()))
    results["get_table after that write"] = median_of(after_a_write(table.get()))
    if size <= MOST_WITH_STATISTICS:
        aggregate = table.of_partitions("get_aggr_stats_for", range(size))
        results["aggregate of all"] = median_of(lambda _: timed(aggregate), 11)
        results["aggregate of all after that write"] = median_of(after_a_write(aggregate), 11)
    names = Call("get_partition_names", DATABASE, table.name, -1)
    results["all names"] = while_serving_others(server.port, names, table.partition(0))
    results["all partitions"] = while_serving_others(
        server.port, table.partitions(), table.partition(0)
    )
    results["server's peak memory so far"] = (
        f"{resident_mebibytes(server.process.pid, peak=True)} MiB"
    )
    return results


def first_get_table(scratch: Path, size: int) -> float:
    with Server(scratch) as server:
        return Connection(server.port).seconds(BenchTable(f"t{size}").get())


def run_scale(scratch: Path) -> None:
    with Server(scratch) as server:
        server.connect().create_database(Database(DATABASE))
        sketches = hive_sketches(server, scratch / "sketches")
        results = [measure_size(server, size, sketches) for size in SIZES]
    for size, result in zip(SIZES, results, strict=True):
        first = statistics.median(first_get_table(scratch, size) for _ in range(5))
        result["get_table, the first after a start"] = format_seconds(first)
    rows = [[work, *(result.get(work, "") for result in results)] for work in results[0]]
    print_table("One table", [["Partitions", *(f"{size:,}" for size in SIZES)], *rows])


def spark_planning(port: int, folder: Path) -> dict[str, float]:
    table = BenchTable("planned")
    client = connect(port, accelerated=True)
    client.create_database(Database(DATABASE))
    batches = (range(first, first + 50) for first in range(0, SPARK_PARTITIONS, 50))
    for call in (table.create(), *map(table.add, batches)):
        getattr(client, call.method)(*call.arguments)
    seconds = {}
    server = SimpleNamespace(uri=f"thrift://127.0.0.1:{port}", warehouse=folder)
    with spark_sql("4.1", server, folder) as spark:

        def plan(condition: str) -> float:
            start = time.perf_counter()
            spark(
                f"EXPLAIN COST SELECT c1, count(*) FROM {DATABASE}.planned WHERE {condition} GROUP BY 1"
            )
            return time.perf_counter() - start

        for name, condition, runs in [("100", "day = 7", 40), ("all 10,000", "day >= 0", 12)]:
            seconds[name] = statistics.median([plan(condition) for _ in range(runs)][runs // 2 :])
    return seconds


def run_spark(scratch: Path) -> None:
    """Spark cannot use Apache's 4.0.1, which lacks get_table."""
    with postgres() as database:
        with Server(scratch, f"--postgres={database.new_database()}") as server:
            ours = spark_planning(server.port, scratch)
        port = free_port()
        with Peer(database, scratch, "2.3.10").serve(port):
            theirs = spark_planning(port, scratch)
    rows = [[name, format_seconds(ours[name]), format_seconds(theirs[name])] for name in ours]
    print_table("Spark's EXPLAIN COST", [["Partitions read", "statstore", "Apache 2.3.10"], *rows])
