"""What distance costs: a millisecond to PostgreSQL, and twenty to an object store."""

import re
import subprocess
import sys
import time
from functools import partial
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

from bench import datasets
from bench.analyze_speed import median_seconds
from bench.load import Connection
from bench.planner_calls import DATABASE, BenchTable
from bench.report import format_seconds, print_table
from statstore_thrift.objects.ttypes import Database
from support import DEPS
from support.http_relay import serving
from support.processes import clean_environment, postgres
from support.relay import distant
from support.server import Server

SIZES = (100, 1_000, 10_000)
STORE_SECONDS = 0.02
KEYS = {"AWS_ACCESS_KEY_ID": "none", "AWS_SECRET_ACCESS_KEY": "none", "AWS_REGION": "us-east-1"}
Reply = tuple[int, dict[str, str], bytes]


def run_database(scratch: Path) -> None:
    rows: dict[str, list[str]] = {}
    with (
        postgres() as database,
        distant(database, database.new_database()) as link,
        Server(
            scratch, f"--postgres={link.url}", "--cache_bytes=0", "--partition_cache_bytes=0"
        ) as server,
    ):
        connection = Connection(server.port)
        connection.ask("create_database", Database(DATABASE))
        for size in SIZES:
            table, every = BenchTable(f"t{size}", f"unreachable://bench/t{size}"), range(size)
            for call in (table.create(), table.add(every), table.set_statistics(every)):
                connection.seconds(call)
            time.sleep(3)
            methods = ("get_partitions_statistics_req", "get_aggr_stats_for")
            for call in (
                table.get(),
                table.partitions(),
                *(table.of_partitions(m, every) for m in methods),
            ):
                cells = []
                for link.delay in (0, 0.001):
                    trips, seconds = [], []
                    for _ in range(9):
                        before = link.round_trips
                        seconds.append(connection.seconds(call))
                        trips.append(link.round_trips - before)
                    cells.append(format_seconds(sorted(seconds)[4]))
                rows.setdefault(call.method, []).append(f"{min(trips)}: {', '.join(cells)}")
            link.delay = 0
    print_table(
        "Uncached reads: round trips, and the time without and with 1 ms added to each",
        [["Partitions", *(f"{size:,}" for size in SIZES)], *([n, *row] for n, row in rows.items())],
    )


def listing(prefix: str, most_keys: int) -> bytes:
    found = (datasets.CACHE / prefix).glob("**/*.parquet")
    files = sorted(str(file.relative_to(datasets.CACHE)) for file in found)
    objects = "".join(
        f"<Contents><Key>{name}</Key><Size>{(datasets.CACHE / name).stat().st_size}</Size>"
        "<LastModified>2024-01-01T00:00:00.000Z</LastModified><ETag>1</ETag></Contents>"
        for name in files[:most_keys]
    )
    return f"<ListBucketResult>{objects}</ListBucketResult>".encode()


def answer_as_s3(reads: list[str], request: BaseHTTPRequestHandler) -> Reply:
    """The data sets as the bucket "data". It is lighter than moto, which would take both cores."""
    time.sleep(STORE_SECONDS)
    url = urlsplit(request.path)
    if query := parse_qs(url.query):
        return 200, {}, listing(query["prefix"][0], int(query.get("max-keys", [1_000])[0]))
    file = datasets.CACHE / unquote(url.path).removeprefix("/data/")
    if not file.is_file():
        return 404, {}, b""
    size = file.stat().st_size
    headers = {"Last-Modified": "Mon, 01 Jan 2024 00:00:00 GMT", "ETag": "1"}
    if request.command == "HEAD":
        return 200, headers | {"Content-Length": str(size)}, b""
    reads.append(request.path)
    first, last = map(int, re.findall(r"\d+", request.headers.get("Range", f"0-{size - 1}")))
    with file.open("rb") as data:
        data.seek(first)
        return (
            206,
            headers | {"Content-Range": f"bytes {first}-{last}/{size}"},
            data.read(last - first + 1),
        )


def run_store(scratch: Path) -> None:
    folders = {
        "flights": datasets.flights_repeated(30),
        "lineitem": datasets.tpch(1) / "lineitem",
        "flights_in_1000_partitions": datasets.flights_repeated(30, partitions=1000),
    }
    rows = [["", "statstore --level=basic", "DuckDB bounds, nulls and NDV"]]
    reads: list[str] = []
    with (
        serving(partial(answer_as_s3, reads)) as url,
        Server(scratch, f"--s3_endpoint={url}", env=KEYS) as server,
    ):
        env = clean_environment(**KEYS, AWS_ENDPOINT_URL=url)
        for name, folder in folders.items():
            location = f"s3://data/{folder.relative_to(datasets.CACHE)}"
            server.cli("register", name, location, env=env)
            ours = partial(server.cli, "analyze", "--force", "--level=basic", name, env=env)
            script = [sys.executable, "-P", str(Path(__file__).with_name("duckdb_on_s3.py"))]
            reads.clear()
            cells = [f"{median_seconds(ours, 3):.2f} s, {len(reads) // 3:,} GETs"]
            reads.clear()
            seconds = subprocess.check_output(
                [*script, urlsplit(url).netloc, location],
                env=env | {"PYTHONPATH": str(DEPS / "duckdb-httpfs")},
            )
            rows.append([name, *cells, f"{float(seconds):.2f} s, {len(reads):,} GETs"])
    print_table("ANALYZE in a store that takes 20 ms for each request", rows)
