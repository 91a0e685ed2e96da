"""The calls that a planner makes, on statstore and on Apache's metastore."""

import itertools
import random
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

from bench.load import Call, Connection, LoadResult, run_load, seconds_with_connecting
from bench.planner_calls import DATABASE, BenchTable, essence
from bench.report import draw_ratios, format_seconds, print_table, resident_mebibytes
from statstore_thrift.objects.ttypes import Database
from support.peer import Peer
from support.processes import free_port, postgres
from support.server import Server

PARTITIONS = 1_000
CONNECTIONS = 64
FLAT = BenchTable("flat")
PARTED = BenchTable("parted")
COLD = "statstore, cold"
# Direct SQL and the cache of aggregates are on by default. CachedStore is not used: it serves
# stale data when there are two servers.
PEER_SETTINGS = {
    "hive.metastore.thrift.framed.transport.enabled": "true",
    "datanucleus.connectionPoolingType": "HikariCP",
    "datanucleus.connectionPool.maxPoolSize": CONNECTIONS,
    "hive.metastore.metrics.enabled": "false",
}

# Starts a server, and gives its port and process.
Starter = Callable[[], AbstractContextManager[tuple[int, "subprocess.Popen[bytes]"]]]


@dataclass
class Results:
    seconds: dict[str, float] = field(default_factory=dict)
    replies: dict[str, object] = field(default_factory=dict)
    load: LoadResult | None = None
    mebibytes: int = 0


@cache
def reads() -> dict[str, list[Call]]:
    chance = random.Random(1)
    everything = range(PARTITIONS)
    return {
        "get_table": [FLAT.get()],
        "get_table_statistics_req, 10 columns": [FLAT.table_statistics()],
        "get_partitions, 1,000": [PARTED.partitions()],
        "get_partitions_by_filter, 100 of 1,000": [
            PARTED.filtered(f"day = {day}") for day in range(10)
        ],
        "get_partitions_statistics_req, 1,000 × 10": [
            PARTED.of_partitions("get_partitions_statistics_req", everything)
        ],
        # Too unlike each other for Apache's cache of aggregates.
        "get_aggr_stats_for, a random 500 × 10": [
            PARTED.of_partitions("get_aggr_stats_for", chance.sample(everything, 500))
            for _ in range(1_000)
        ],
        "get_aggr_stats_for, a moving run of 900 × 10": [
            PARTED.of_partitions(
                "get_aggr_stats_for", [(first + i) % PARTITIONS for i in range(900)]
            )
            for first in chance.sample(everything, PARTITIONS)
        ],
        "get_aggr_stats_for, a random 900 × 10": [
            PARTED.of_partitions("get_aggr_stats_for", chance.sample(everything, 900))
            for _ in range(1_000)
        ],
    }


def median_seconds(measure: Callable[[Call], float], calls: Sequence[Call], budget: float) -> float:
    """Warms up for two thirds of the budget, and measures for the rest."""
    turns = itertools.cycle(calls)
    for share in (2 / 3, 1 / 3):
        end = time.monotonic() + budget * share
        seconds: list[float] = []
        while time.monotonic() < end or len(seconds) < 3:
            seconds.append(measure(next(turns)))
    return statistics.median(seconds)


def mixed_script(connection: int) -> Iterator[Call]:
    """A tenth are writes, to the table that most reads are of."""
    chance = random.Random(connection)

    def day() -> range:
        first = chance.randrange(10) * 100
        return range(first, first + 100)

    calls = []
    for _ in range(10):
        calls += [FLAT.get(), FLAT.get(), FLAT.table_statistics(), FLAT.table_statistics()]
        calls += [PARTED.get(), PARTED.filtered(f"day = {chance.randrange(10)}")]
        calls += [PARTED.partition(chance.randrange(PARTITIONS))]
        calls += [PARTED.of_partitions("get_partitions_statistics_req", day())]
        calls += [PARTED.of_partitions("get_aggr_stats_for", day())]
        number = chance.randrange(PARTITIONS)
        calls += [PARTED.update(number, number)]
    chance.shuffle(calls)
    return itertools.cycle(calls)


def measure_bulk_writes(connection: Connection, results: Results) -> None:
    """Each is the median of only three tables, as Apache's server takes tens of seconds."""
    connection.ask("create_database", Database(DATABASE))
    connection.seconds(FLAT.create(keys=""))
    connection.ask("update_table_column_statistics", FLAT.statistics(None, 1))

    def fill(table: BenchTable, count: int) -> tuple[float, float]:
        connection.seconds(table.create())
        adding = connection.seconds(table.add(range(count)))
        return adding, connection.seconds(table.set_statistics(range(count)))

    fill(BenchTable("warm_up"), 300)
    tables = (BenchTable("first"), BenchTable("second"), PARTED)
    adding, setting = zip(*(fill(table, PARTITIONS) for table in tables), strict=True)
    results.seconds["add_partitions, 1,000"] = statistics.median(adding)
    results.seconds["set_aggr_stats_for, 1,000 × 10"] = statistics.median(setting)


def measure_reads(port: int, results: Results, budget: float) -> None:
    connection = Connection(port)
    for name, calls in reads().items():
        # Apache answers later aggregates from its approximate cache.
        if calls[0].method not in results.replies:
            results.replies[calls[0].method] = essence(
                calls[0].decode(connection.exchange(calls[0]))
            )
        results.seconds[name] = median_seconds(connection.seconds, calls, budget)
    results.seconds["connect, get_table, close"] = median_seconds(
        partial(seconds_with_connecting, port), [FLAT.get()], budget
    )


def measure(start: Starter, budget: float) -> Results:
    results = Results()
    with start() as (port, _):
        connection = Connection(port)
        measure_bulk_writes(connection, results)
        measure_reads(port, results, budget)
        updates = [PARTED.update(number, number) for number in range(PARTITIONS)]
        results.seconds["update_partition_column_statistics, 10 columns"] = median_seconds(
            connection.seconds, updates, budget
        )
        scripts = [mixed_script(number) for number in range(CONNECTIONS)]
        run_load(port, scripts, budget)
        results.load = run_load(port, scripts, budget * 2)
    begun = time.perf_counter()
    with start() as (port, process):
        Connection(port).seconds(FLAT.get())
        results.seconds["start to first answer"] = time.perf_counter() - begun
        time.sleep(2)
        results.mebibytes = resident_mebibytes(process.pid)
    return results


@contextmanager
def statstore(folder: Path, *flags: str) -> Iterator[tuple[int, Any]]:
    with Server(folder, *flags) as server:
        yield server.port, server.process


@contextmanager
def apache(peer: Peer) -> Iterator[tuple[int, Any]]:
    port = free_port()
    with peer.serve(port, PEER_SETTINGS) as process:
        yield port, process


def report(results: dict[str, Results], chart: Path | None) -> None:
    ours, cold, *peers = results.values()
    rows: list[list[str]] = [["", *results, "Ratio to the faster peer"]]
    ratios = {}

    def add(name: str, cells: list[str], ratio: float) -> None:
        ratios[name] = ratio
        rows.append([name, *cells, f"{ratio:.1f}×" if peers else ""])

    for name, seconds in ours.seconds.items():
        cells = [
            format_seconds(one.seconds[name]) if name in one.seconds else ""
            for one in results.values()
        ]
        add(name, cells, min((peer.seconds[name] for peer in peers), default=0) / seconds)
    loads = [one.load for one in results.values()]
    our_load, *peer_loads = (load for load in loads if load)
    add(
        f"mixed, {CONNECTIONS} connections",
        [f"{load.calls_per_second:,.0f}/s" if load else "" for load in loads],
        our_load.calls_per_second / max((load.calls_per_second for load in peer_loads), default=1),
    )
    add(
        "its p99",
        [format_seconds(load.p99_seconds) if load else "" for load in loads],
        min((load.p99_seconds for load in peer_loads), default=0) / our_load.p99_seconds,
    )
    rows.append(["its failed calls", *(str(load.failures) if load else "" for load in loads), ""])
    add(
        "resident memory at rest",
        [f"{one.mebibytes} MiB" if one.mebibytes else "" for one in results.values()],
        min((peer.mebibytes for peer in peers), default=0) / ours.mebibytes,
    )
    print_table("Medians", rows)
    if chart:
        draw_ratios(chart, ratios)
    differing = [
        name
        for other in (cold, *peers)
        for name in ours.replies
        if other.replies[name] != ours.replies[name]
    ]
    if differing:
        raise SystemExit(f"the servers' replies differ: {differing}")


def run(scratch: Path, peer_versions: Sequence[str], chart: Path | None) -> None:
    """Each server has a database of its own in one PostgreSQL, with its default durability."""
    with postgres() as database:
        url = f"--postgres={database.new_database()}"
        results = {"statstore": measure(partial(statstore, scratch, url), 1.5), COLD: Results()}
        with statstore(scratch, url, "--cache_bytes=0", "--partition_cache_bytes=0") as (port, _):
            measure_reads(port, results[COLD], 1)
        for version in peer_versions:
            (scratch / version).mkdir()
            peer = Peer(database, scratch / version, version)
            results[f"Apache {version}"] = measure(partial(apache, peer), 9)
    report(results, chart)
