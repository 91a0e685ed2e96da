"""ANALYZE on a Spark cluster. Spark schedules and retries, and statstore's collector reads."""

import argparse
import dataclasses
import json
import logging
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from pyspark import SparkFiles, TaskContext, cloudpickle
from pyspark.sql import SparkSession
from thrift import TSerialization
from thrift.protocol.TBinaryProtocol import TBinaryProtocolAcceleratedFactory

from statstore import collector as collector_module
from statstore.answers import Outcome
from statstore.collector import run_collector
from statstore.errors import Error, InvalidInputError
from statstore.runs import Run, output_of, read_outcome
from statstore_thrift.tasks.ttypes import ScanJob

# Executors then need no Python package but Spark's.
cloudpickle.register_pickle_by_value(collector_module)


def analyze(
    spark: SparkSession,
    table: str,
    *,
    server: str | None = None,
    collector: str | None = None,
    reliable: bool = False,
    flags: Sequence[str] = (),
) -> Outcome:
    """Collects the statistics of a table's changed partitions on the executors.

    `server` is by default STATSTORE_SERVER, or else the session's metastore. `collector` is the
    statstore program on every machine, or a collector archive (.tar.gz), which Spark then ships.
    `flags` go to the collector, such as "--force", "--groups=a,b" or "--task_mb=4096".

    If a partition cannot be read, this raises Error: with `reliable` before anything is stored,
    and otherwise after the others are.
    """
    context = spark.sparkContext
    server = server or os.environ.get("STATSTORE_SERVER") or _metastore_of(spark)
    locate = _ship(context, collector or os.environ.get("STATSTORE_COLLECTOR"))
    cores = int(context.getConf().get("spark.task.cpus", "1"))
    flags = [
        f"--tasks={max(context.defaultParallelism // cores, 1)}",
        f"--threads={cores}",
        "--memory_mb=384",
        f"--reliable={str(reliable).lower()}",
        *flags,
    ]
    printed = output_of(locate(), server, [*flags, "--", "split", table])
    job = TSerialization.deserialize(ScanJob(), printed, TBinaryProtocolAcceleratedFactory())
    for note in job.notes:
        logging.getLogger("statstore").warning("%s: %s", table, note)
    setup = TSerialization.serialize(job.setup)
    try:
        failures = job.failures + _collect(context, locate, server, flags, setup, job.tasks)
        if failures and reliable:
            raise Error(f"{table}: {failures[0]}; nothing was stored")
        given = setup + TSerialization.serialize(job.commit)
        outcome = read_outcome(output_of(locate(), server, [*flags, "commit"], given), job.skipped)
    except BaseException:
        with suppress(Error):  # It expires by itself.
            Run(server, job.commit.run, job.commit.table_id, setup).abort()
        raise
    # A late twin of a task that succeeded may have failed, and replaced its result.
    failures = failures or [
        f"the results for '{name}' are incomplete" for name in outcome.incomplete
    ]
    if failures:
        raise Error(
            f"{table}: {failures[0]}; failures: {len(failures)}, "
            f"partitions stored: {outcome.partitions_scanned}"
        )
    return outcome


def _metastore_of(spark: SparkSession) -> str:
    # Unlike the session's own settings, these include hive-site.xml.
    hadoop = spark._jsparkSession.sessionState().newHadoopConf()
    uris: str = hadoop.get("hive.metastore.uris", "")
    if not uris.strip():
        raise InvalidInputError("the session has no hive.metastore.uris; name the server")
    return uris.split(",")[0].strip()


def _ship(context: Any, collector: str | None) -> Callable[[], str | None]:
    """Returns a function that finds the program, on the driver or on an executor."""
    if not collector or not collector.endswith(".tar.gz"):
        return lambda: collector
    name = os.path.basename(collector)
    if not os.path.isdir(SparkFiles.get(name)):
        context.addArchive(collector)
    return lambda: os.path.join(SparkFiles.get(name), "statstore")


def _collect(
    context: Any,
    locate: Callable[[], str | None],
    server: str,
    flags: Sequence[str],
    setup: bytes,
    tasks: Sequence[Any],
) -> list[str]:
    """Returns why tasks have failed for good."""
    if not tasks:
        return []
    is_local = context.master == "local" or (
        context.master.startswith("local[") and "," not in context.master
    )
    attempts = 1 if is_local else int(context.getConf().get("spark.task.maxFailures", "4"))

    def collect(task: bytes) -> list[str]:
        _, failure = run_collector(locate(), server, [*flags, "collect"], setup + task)
        # A last attempt that raised would end the other tasks too.
        if failure and TaskContext.get().attemptNumber() + 1 < attempts:
            raise RuntimeError(failure)
        return [failure] if failure else []

    encoded = [
        TSerialization.serialize(task, TBinaryProtocolAcceleratedFactory()) for task in tasks
    ]
    return list(context.parallelize(encoded, len(encoded)).flatMap(collect).collect())


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="spark-submit statstore_analyze.py",
        description="Collects tables' statistics on a Spark cluster.",
        epilog="Other flags, written as --name=value, go to the collector: see statstore --help.",
        allow_abbrev=False,
    )
    parser.add_argument("tables", nargs="+", metavar="DB.TABLE")
    parser.add_argument("--server", help="by default, the session's metastore")
    parser.add_argument("--collector", help="the statstore program, or a collector archive")
    parser.add_argument("--reliable", action="store_true", help="store all of a table or nothing")
    given, flags = parser.parse_known_args()
    spark = SparkSession.builder.appName("statstore analyze").getOrCreate()
    options = {"server": given.server, "collector": given.collector, "reliable": given.reliable}
    failed = False
    for table in given.tables:
        try:
            outcome = analyze(spark, table, flags=flags, **options)
            print(json.dumps({"table": table} | dataclasses.asdict(outcome)), flush=True)
        except Error as error:
            print(f"statstore: {error}", file=sys.stderr, flush=True)
            failed = True
    spark.stop()
    sys.exit(int(failed))
