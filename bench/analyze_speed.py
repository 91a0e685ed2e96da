"""How long `statstore analyze` takes, beside Arrow, DuckDB and Spark."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import duckdb
import pyarrow.dataset

from bench import datasets
from bench.report import print_table
from support import BIN
from support.server import Server
from support.spark import spark_environment


def median_seconds(work: Callable[[], object], runs: int) -> float:
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def peak_mebibytes(server: Server, table: str) -> int:
    command = ["/usr/bin/time", "--format=%M", BIN / "statstore", f"--server={server.uri}"]
    result = subprocess.run(
        [*command, "analyze", "--force", table], check=True, capture_output=True, text=True
    )
    return int(result.stderr.split()[-1]) // 1024


def spark_seconds(folder: Path, scratch: Path) -> list[float]:
    script = Path(__file__).with_name("spark_analyze.py")
    output = subprocess.run(
        [sys.executable, "-P", script, folder],
        env=spark_environment("4.1"),
        cwd=tempfile.mkdtemp(dir=scratch),
        check=True,
        capture_output=True,
    ).stdout
    return [float(seconds) for seconds in json.loads(output.splitlines()[-1])]


def measure(server: Server, table: str, folder: Path, with_spark: bool) -> dict[str, str]:
    """Our times are those of the whole command, publishing included."""
    server.cli("register", table, str(folder))
    source = f"read_parquet('{folder}/**/*.parquet', hive_partitioning = false)"
    figures = ", ".join(
        f"min({name}), max({name}), count({name}), approx_count_distinct({name})"
        for name in duckdb.sql(f"FROM {source}").columns
    )
    files = pyarrow.dataset.dataset(folder)
    arrow = median_seconds(lambda: sum(len(batch) for batch in files.to_batches()), 5)
    duck = median_seconds(lambda: duckdb.sql(f"SELECT {figures} FROM {source}").fetchall(), 5)
    summarize = median_seconds(lambda: duckdb.sql(f"SUMMARIZE FROM {source}").fetchall(), 1)
    basic = median_seconds(lambda: server.cli("analyze", "--force", "--level=basic", table), 5)
    full = median_seconds(lambda: server.cli("analyze", "--force", table), 5)
    results = {
        "Arrow decoding alone": f"{arrow:.2f} s",
        "statstore --level=basic": f"{basic:.2f} s",
        "DuckDB bounds, nulls and NDV": f"{duck:.2f} s ({duck / basic:.1f}×)",
        "statstore, everything": f"{full:.2f} s",
        "DuckDB SUMMARIZE": f"{summarize:.1f} s ({summarize / full:.1f}×)",
        "statstore's peak memory": f"{peak_mebibytes(server, table)} MiB",
    }
    changing = sorted(folder.glob("*=*/*.parquet"))
    if with_spark and not changing:
        plain, histograms = spark_seconds(folder, server.folder)
        results["Spark"] = f"{plain:.1f} s ({plain / basic:.0f}× basic)"
        results["Spark with histograms"] = f"{histograms:.1f} s ({histograms / full:.0f}×)"
    if changing:

        def after_one_change() -> None:
            changing[len(changing) // 2].touch()
            assert server.json("analyze", table)["partitions_scanned"] == 1

        again = median_seconds(after_one_change, 9)
        results["again, one partition changed"] = f"{again:.3f} s ({again / full:.1%})"
    return results


def run(scratch: Path, with_spark: bool) -> None:
    tables = {
        "flights": datasets.flights_repeated(30),
        "lineitem": datasets.tpch(1) / "lineitem",
        "flights_in_1000_partitions": datasets.flights_repeated(30, partitions=1000),
    }
    with Server(scratch) as server:
        results = [measure(server, name, folder, with_spark) for name, folder in tables.items()]
    works = dict.fromkeys(work for result in results for work in result)
    rows = [[work, *(result.get(work, "") for result in results)] for work in works]
    print_table("ANALYZE, with each peer's time as a multiple of ours", [["", *tables], *rows])
