"""The Spark job on a standalone cluster."""

import json
import os
import signal

import pytest

from support import BIN, ROOT
from support.cluster import spark_cluster
from support.exact import assert_described_alike
from support.processes import wait_until
from support.warehouses import mixed_rows, parquet_table

JOB = ROOT / "client/python/statstore_analyze.py"
QUICK = {"spark.executor.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}
# One attempt publishes its result, and then hangs until its executor has been killed.
HANGS_ONCE = """#!/bin/sh
"{program}" "$@" || exit
case "$*" in *collect) mkdir "{folder}/hung" 2>/dev/null || exit 0 ;; *) exit 0 ;; esac
pid=$$
until [ "$(ps -o comm= -p $pid)" = java ]; do pid=$(ps -o ppid= -p $pid | tr -d ' '); done
echo $pid >"{folder}/hung/executor"
while [ -d /proc/$pid ]; do sleep 0.1; done
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with spark_cluster(tmp_path_factory.mktemp("cluster")) as running:
        yield running


def test_the_result_is_local_analyzes_though_an_executor_is_killed(cluster, server, db, tmp_path):
    files = parquet_table(server, db, "t", tmp_path, mixed_rows(600_000), "p")
    server.cli("register", f"{db}.local", files)
    server.cli("analyze", f"{db}.local")
    collector = tmp_path / "collector"
    collector.write_text(HANGS_ONCE.format(program=BIN / "statstore", folder=tmp_path))
    collector.chmod(0o755)

    arguments = [f"--collector={collector}", "--task_mb=2", "--reliable", f"{db}.t", f"{db}.t"]
    job = cluster.submit(server, JOB, *arguments, settings=QUICK)
    note = tmp_path / "hung/executor"
    wait_until(
        lambda: job.poll() is not None or (note.exists() and note.read_text()), "a task", 180
    )
    assert job.poll() is None, cluster.log
    victim = int(note.read_text())
    assert len(cluster.executors()) == 2 and victim in cluster.executors()
    assert server.json("status", f"{db}.t")["state"] == "missing"
    os.kill(victim, signal.SIGKILL)

    first, second = map(json.loads, cluster.output_of(job).splitlines())
    assert "Lost task" in cluster.log
    assert (first["partitions_scanned"], first["rows_scanned"]) == (2, 600_000)
    assert (second["partitions_scanned"], second["partitions_skipped"]) == (0, 2)
    assert_described_alike(
        server.json("describe", f"{db}.t"), server.json("describe", f"{db}.local")
    )
    assert server.json("status", f"{db}.t")["state"] == "fresh"


def test_a_damaged_file_fails_the_job_after_the_other_partitions_are_stored(
    cluster, server, db, tmp_path
):
    files = parquet_table(server, db, "t", tmp_path, mixed_rows(1000), "p")
    (files / "p=1/damaged.parquet").write_text("not Parquet")
    job = cluster.submit(server, JOB, f"--collector={BIN}/statstore", f"{db}.t", settings=QUICK)
    cluster.output_of(job, status=1)
    assert "damaged.parquet" in cluster.log.rpartition("statstore: ")[2]
    counts = server.json("status", f"{db}.t")["partitions"]
    assert (counts["fresh"], counts["missing"]) == (1, 1)
