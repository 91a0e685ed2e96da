"""ANALYZE on a Spark cluster beside Spark's own, and what a run's tasks ask of the server."""

import json
import time
from pathlib import Path

from thrift import TSerialization
from thrift.protocol.TCompactProtocol import TCompactProtocolFactory

from bench import datasets
from bench.report import format_seconds, print_table, resident_mebibytes
from statstore.runs import output_of
from statstore_thrift.analysis.ttypes import AnalysisPlanRequest, AnalysisResult
from statstore_thrift.runs.ttypes import OpenRunRequest, PublishTaskRequest, RunCommit
from statstore_thrift.tasks.ttypes import ScanJob
from support import BIN
from support.cluster import spark_cluster
from support.objects import partition, table
from support.processes import postgres, psql
from support.server import Server

COLLECTOR = str(BIN / "statstore")
# Those of 100 TB in tasks of 1 GB, of which a sample is run.
TASKS = 100_000
SAMPLED_TASKS = 10_000


def run_cluster(scratch: Path) -> None:
    tables = {"flights": datasets.flights_repeated(30), "lineitem": datasets.tpch(1) / "lineitem"}
    with Server(scratch) as server, spark_cluster(scratch) as cluster:
        for name, folder in tables.items():
            server.cli("register", name, str(folder))
        settings = {
            "spark.driver.extraJavaOptions": "",
            "spark.executor.memory": "3g",
            "spark.sql.shuffle.partitions": 2,
            "spark.sql.warehouse.dir": server.warehouse,
        }
        script = Path(__file__).with_name("cluster_job.py")
        job = cluster.submit(server, script, COLLECTOR, *tables, settings=settings)
        seconds = json.loads(cluster.output_of(job).splitlines()[-1])
    rows = [[name, f"{a:.2f} s", f"{b:.1f} s", f"{b / a:.1f}×"] for name, (a, b) in seconds.items()]
    print_table(
        "ANALYZE on two executors", [["", "statstore", "Spark with histograms", "Ratio"], *rows]
    )


def collect_part(server: Server, url: str) -> AnalysisResult:
    """What a task publishes of lineitem, if that is all its work and one of TASKS."""
    server.cli("register", "lineitem", str(datasets.tpch(1) / "lineitem"))
    job = TSerialization.deserialize(
        ScanJob(), output_of(COLLECTOR, server.uri, ["split", "lineitem"])
    )
    (task,) = job.tasks
    task.parts[0].share = 1 / TASKS
    given = TSerialization.serialize(job.setup) + TSerialization.serialize(task)
    output_of(COLLECTOR, server.uri, ["collect"], given)
    ((stored,),) = psql(url, "SELECT encode(definition, 'hex') FROM statstore.run_parts")
    return TSerialization.deserialize(
        AnalysisResult(), bytes.fromhex(stored), TCompactProtocolFactory()
    )


def measure_run(server: Server, part: AnalysisResult, partitions: int) -> list[str]:
    client, name = server.connect(accelerated=True), f"in_{partitions}"
    columns = "; ".join(f"{column.name} {column.type}" for column in part.columns)
    client.create_table(table("default", name, columns, "p int"))
    client.add_partitions(
        [partition("default", name, p, columns=columns) for p in range(partitions)]
    )
    plan = client.plan_analysis(AnalysisPlanRequest("default", name, without_targets=True))
    run = client.open_run(OpenRunRequest("default", name, reliable=True))
    start = time.perf_counter()
    for task in range(SAMPLED_TASKS):
        part.name = f"p={task % partitions}"
        client.publish_task(PublishTaskRequest(run, str(task), [part]))
    published = time.perf_counter()
    staged = client.describe_run(run).staged_bytes
    size = part.bytes * SAMPLED_TASKS // partitions
    targets = [
        AnalysisResult(f"p={p}", part.outcome, part.digests, 1, size) for p in range(partitions)
    ]
    (outcome,) = client.commit_runs(
        [RunCommit(run, plan.table_id, plan.table_version, [], targets)]
    )
    committed = time.perf_counter()
    assert outcome.rows == part.rows * SAMPLED_TASKS
    return [
        f"{SAMPLED_TASKS // partitions:,}",
        f"{staged / SAMPLED_TASKS / 1000:.0f} KB",
        format_seconds((published - start) / SAMPLED_TASKS),
        format_seconds((committed - published) / SAMPLED_TASKS),
        f"{resident_mebibytes(server.process.pid, peak=True)} MiB",
    ]


def run_tasks(scratch: Path) -> None:
    with postgres() as database:
        url = database.new_database()
        with Server(scratch, f"--postgres={url}") as server:
            part = collect_part(server, url)
            rows = [measure_run(server, part, count) for count in (1, 100, SAMPLED_TASKS)]
    heading = ["Tasks in a partition", "Staged", "Publish", "Commit", "Server's peak memory"]
    print_table(
        f"For each of {SAMPLED_TASKS:,} tasks, with {len(part.columns)} columns", [heading, *rows]
    )
