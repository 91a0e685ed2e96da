"""Iceberg and Delta tables beside plain Parquet, and tables of very many files."""

import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pyarrow.parquet as pq
from deltalake import DeltaTable, convert_to_deltalake, write_deltalake
from pyiceberg.manifest import DataFile
from pyiceberg.typedef import Record

from bench import datasets
from bench.analyze_speed import median_seconds
from bench.report import format_seconds, print_table
from support import BIN
from support.java import JARS
from support.lakehouse import commit_actions, events, first_action, iceberg_table, local
from support.server import Server
from support.spark import spark_sql

FILES = 100_000
FILES_PER_COMMIT = 1000


def seconds_after(change: Callable[[], object], server: Server, table: str) -> float:
    seconds = []
    for _ in range(5):
        change()
        seconds.append(median_seconds(lambda: server.cli("analyze", table), 1))
    return statistics.median(seconds)


def spark_seconds(server: Server, scratch: Path) -> float:
    """Warm, and with the JVM's usual compiler."""
    settings = {
        "spark.driver.extraJavaOptions": "",
        "spark.driver.memory": "4g",
        "spark.driver.extraClassPath": f"{JARS}/iceberg/*",
        "spark.sql.catalog.iceberg": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.iceberg.type": "hive",
    }
    with spark_sql("4.1", server, scratch, settings=settings) as run:
        call = "CALL iceberg.system.compute_table_stats(table => 'default.iceberg')"
        run(call)
        return median_seconds(lambda: run(call), 3)


def measure_lineitem(server: Server, scratch: Path, times: int, with_spark: bool) -> None:
    """All three tables have the same files."""
    (file,) = (datasets.tpch(1) / "lineitem").iterdir()
    (scratch / "plain").mkdir()
    files = [str(shutil.copy(file, scratch / f"plain/{copy}.parquet")) for copy in range(times)]
    server.cli("register", "plain", str(scratch / "plain"))
    rows = pq.ParquetFile(file)
    iceberg = iceberg_table(server, "default", schema=rows.schema_arrow, name="iceberg")
    iceberg.add_files(files)
    convert_to_deltalake(
        shutil.copytree(scratch / "plain", scratch / "delta", copy_function=os.link)
    )
    server.cli("register", "delta", str(scratch / "delta"))
    names = ["plain", "iceberg", "delta"]
    forced = [partial(server.cli, "analyze", "--force", f"default.{name}") for name in names]
    rounds = [[median_seconds(work, 1) for work in forced] for _ in range(5)]
    full = dict(zip(names, map(statistics.median, zip(*rounds, strict=True)), strict=True))
    spark = spark_seconds(server, scratch) if with_spark else None
    more = pq.read_table(file)[: rows.metadata.num_rows * times // 100]
    appends = {
        "iceberg": lambda: iceberg.refresh().append(more),
        "delta": lambda: write_deltalake(scratch / "delta", more, mode="append"),
    }
    table = [["", "full", "of plain", "Spark's compute_table_stats", "after 1% more"]]
    table.append(["plain", format_seconds(full["plain"]), "", "", ""])
    for name, append in appends.items():
        server.cli("analyze", f"default.{name}")
        again = seconds_after(append, server, f"default.{name}")
        table.append(
            [
                name,
                format_seconds(full[name]),
                f"{full[name] / full['plain']:.2f}×",
                f"{spark:.1f} s ({spark / full[name]:.1f}×)" if spark else "",
                f"{format_seconds(again)} ({again / full[name]:.1%})",
            ]
        )
    print_table(f"ANALYZE of {times} × lineitem", table)


def write_many_iceberg_files(server: Server) -> None:
    """Only their metadata. Each is a copy of one real file's entry, in one of 1,000 partitions."""
    table = iceberg_table(server, "default", name="many_iceberg")
    table.update_spec().add_identity("k").commit()
    table.append(events([1, 5]))
    (task,) = table.scan().plan_files()
    names = "content file_format record_count file_size_in_bytes column_sizes value_counts"
    names += " null_value_counts nan_value_counts lower_bounds upper_bounds"
    copied = {name: getattr(task.file, name) for name in names.split()}
    with table.transaction() as transaction:
        for first in range(1, FILES, FILES_PER_COMMIT):
            with transaction.update_snapshot().fast_append() as append:
                for i in range(first, min(first + FILES_PER_COMMIT, FILES)):
                    path = f"{local(task.file.file_path)}.{i}"
                    entry = DataFile.from_args(file_path=path, partition=Record(i % 1000), **copied)
                    entry.spec_id = table.spec().spec_id
                    append.append_data_file(entry)


def write_many_delta_files(folder: Path) -> None:
    write_deltalake(folder, events([1, 5]), partition_by=["k"])
    added = first_action(folder, "add")
    for first in range(1, FILES, FILES_PER_COMMIT):
        copies = (
            added | {"path": f"{added['path']}.{i}", "partitionValues": {"k": str(i % 1000)}}
            for i in range(first, min(first + FILES_PER_COMMIT, FILES))
        )
        commit_actions(folder, *({"add": copy} for copy in copies))


def noscan(server: Server, table: str) -> list[str]:
    """The whole command's median time, and its peak memory."""
    command = ["/usr/bin/time", "--format=%M", str(BIN / "statstore"), f"--server={server.uri}"]
    command += ["sql", f"ANALYZE TABLE {table} COMPUTE STATISTICS NOSCAN"]
    seconds, kibibytes = [], []
    for _ in range(5):
        start = time.perf_counter()
        result = subprocess.run(command, check=True, capture_output=True, text=True)
        seconds.append(time.perf_counter() - start)
        kibibytes.append(int(result.stderr.split()[-1]))
    assert server.json("describe", table)["rows"] == 2 * FILES
    return [format_seconds(statistics.median(seconds)), f"{max(kibibytes) // 1024} MiB"]


def measure_metadata(server: Server, scratch: Path) -> None:
    write_many_iceberg_files(server)
    table = [["", "time", "peak memory"], ["Iceberg", *noscan(server, "many_iceberg")]]
    write_many_delta_files(scratch / "many")
    server.cli("register", "many_delta", str(scratch / "many"))
    table.append(["Delta, from commits", *noscan(server, "many_delta")])
    DeltaTable(scratch / "many").create_checkpoint()
    table.append(["Delta, from a checkpoint", *noscan(server, "many_delta")])
    print_table(f"NOSCAN of {FILES:,} files", table)


def run(scratch: Path, with_spark: bool) -> None:
    for times in (1, 4):
        with Server(scratch / str(times)) as server:
            measure_lineitem(server, server.folder, times, with_spark and times == 1)
    with Server(scratch) as server:
        measure_metadata(server, scratch)
