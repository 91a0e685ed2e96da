"""Runs: tasks publish partial statistics, and a commit merges them."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest
from pyarrow import orc

import statstore
from statstore_thrift.analysis import ttypes as a
from statstore_thrift.requests import ttypes as r
from statstore_thrift.runs import ttypes as runs
from support.exact import arrow_table, assert_described_alike
from support.objects import flags, partition, path_of, set_parameters, table, table_stats
from support.processes import holding_lock, psql, wait_until
from support.server import Server
from support.warehouses import COLLECTOR, analyze_in_tasks, mixed_rows, text_table, write_rows


def part(rows, low, high, name=""):
    column = a.AnalyzedColumn("id", "int", str(low), str(high), 0, rows, answerable=True)
    return a.AnalysisResult(
        name, a.AnalysisOutcome.SCANNED, a.AnalysisDigests(), 1, rows, rows, rows, [column]
    )


class RawRun:
    """With Thrift alone, over a table whose every row is said to take a byte."""

    def __init__(self, client, db, name="t", **options):
        client.create_table(table(db, name))
        self.client, self.plan = client, client.plan_analysis(a.AnalysisPlanRequest(db, name))
        self.id = client.open_run(runs.OpenRunRequest(db, name, **options))

    def publish(self, task, *parts, client=None):
        (client or self.client).publish_task(runs.PublishTaskRequest(self.id, task, list(parts)))

    def commit(self, tasks, size):
        listed = a.AnalysisResult(
            "", a.AnalysisOutcome.SCANNED, a.AnalysisDigests(b"files"), 2, size
        )
        return runs.RunCommit(self.id, self.plan.table_id, self.plan.table_version, tasks, [listed])


def test_a_retried_task_counts_once_and_nothing_shows_before_the_commit(server, client, db):
    run = RawRun(client, db)
    run.publish("a", part(999, 1, 999))
    with ThreadPoolExecutor(8) as twins:
        list(
            twins.map(
                lambda _: run.publish("a", part(10, 1, 10), client=server.connect()), range(32)
            )
        )
    run.publish("b", part(5, 11, 15))
    assert client.describe_run(run.id).tasks == ["a", "b"]
    assert table_stats(client, db, "t", "id") == {}
    (outcome,) = client.commit_runs([run.commit(["a", "b"], 15)])
    found = table_stats(client, db, "t", "id")["id"]
    assert (outcome.rows, found.lowValue, found.highValue, found.numDVs) == (15, 1, 15, 15)
    for late in (lambda: run.publish("c"), lambda: client.commit_runs([run.commit([], 15)])):
        with pytest.raises(r.NoSuchObjectException, match="no run"):
            late()


def test_a_missing_task_fails_a_reliable_commit_whole(client, db):
    whole, lacking = RawRun(client, db, "whole"), RawRun(client, db, reliable=True)
    whole.publish("a", part(10, 1, 10))
    lacking.publish("a", part(10, 1, 10))
    commits = [whole.commit(["a"], 10), lacking.commit(["a", "b"], 15)]
    with pytest.raises(r.InvalidInputException, match="lacks the task 'b'"):
        client.commit_runs(commits)
    assert table_stats(client, db, "whole", "id") == {}
    lacking.publish("b", part(5, 11, 15))
    assert [outcome.rows for outcome in client.commit_runs(commits)] == [10, 15]


def test_otherwise_a_target_that_lacks_a_task_is_left_out(client, db):
    run = RawRun(client, db)
    run.publish("a", part(10, 1, 10))
    (outcome,) = client.commit_runs([run.commit(["a", "b"], 15)])
    assert (outcome.missing_tasks, outcome.incomplete) == (["b"], [""])
    assert table_stats(client, db, "t", "id") == {}


def test_a_contradictory_part_is_refused_at_once(client, db):
    with pytest.raises(r.InvalidInputException, match="statistics of id"):
        RawRun(client, db).publish("a", part(10, 9, 1))


def test_aborted_and_abandoned_runs_leave_nothing(postgres, tmp_path):
    url = postgres.new_database()
    with Server(tmp_path, f"--postgres={url}") as server:
        client = server.connect()
        aborted, dropped = (RawRun(client, "default", name) for name in ("aborted", "dropped"))
        for run in (aborted, dropped, RawRun(client, "default", expiry_seconds=2)):
            run.publish("a", part(10, 1, 10))
        client.abort_run(aborted.id)
        client.drop_table("default", "dropped", True)
        wait_until(
            lambda: psql(url, "SELECT count(*) FROM statstore.run_parts") == [["0"]], "expiry"
        )
        with pytest.raises(r.NoSuchObjectException, match="expired"):
            run.publish("b")


def test_a_late_attempt_does_not_wait_for_the_commit(postgres, tmp_path):
    url = postgres.new_database()
    with Server(tmp_path, f"--postgres={url}") as server:
        run = RawRun(server.connect(), "default")
        run.publish("a", part(10, 1, 10))
        with holding_lock(url, "tables", "SHARE") as wait_for_call:
            run.client.send_commit_runs([run.commit(["a"], 10)])
            wait_for_call()
            with pytest.raises(r.NoSuchObjectException, match="commit has begun"):
                run.publish("a", part(10, 1, 10), client=server.connect())
        assert run.client.recv_commit_runs()[0].rows == 10


def proved(server, name):
    return [
        key["columns"] for key in server.json("keys", name)["keys"] if key["evidence"] == "proved"
    ]


@pytest.mark.parametrize("kind", ["parquet", "csv", "orc"])
def test_one_large_file_in_many_tasks_gives_what_one_scan_does(server, db, tmp_path, kind):
    file = tmp_path / f"data.{kind}"
    if kind == "orc":
        orc.write_table(arrow_table(mixed_rows(300_000)), file, stripe_size=1 << 20)
    else:
        options = " (ROW_GROUP_SIZE 20000)" if kind == "parquet" else ""
        duckdb.sql(f"COPY ({mixed_rows(300_000)}) TO '{file}'{options}")
    for name in ("local", "split"):
        server.cli("register", f"{db}.{name}", file)
    server.cli("analyze", f"{db}.local")
    assert analyze_in_tasks(server, f"{db}.split", "--tasks=4") >= 3
    assert_described_alike(
        server.json("describe", f"{db}.split"), server.json("describe", f"{db}.local")
    )
    # Disjoint ranges prove `id`. The tasks keep `scattered` whole, so their merge can check it.
    for name in ("local", "split"):
        assert proved(server, f"{db}.{name}") == [["id"], ["scattered"]]
    assert server.json("analyze", f"{db}.split")["partitions_skipped"] == 1


def test_a_value_in_two_tasks_is_no_key(server, client, db):
    rows = [(i,) for i in range(400_000)] + [(0,)]
    text_table(client, db, "t", "id int", rows)
    assert analyze_in_tasks(server, f"{db}.t", "--tasks=2") == 2
    assert proved(server, f"{db}.t") == []


def test_files_that_change_during_the_run_lose_the_accuracy_flag(server, client, db):
    directory = text_table(client, db, "t", "id int", [(1,)])
    analyze_in_tasks(server, f"{db}.t", between=lambda: write_rows(directory, [(2,)], "late"))
    assert flags(client.get_table(db, "t")) == {} and proved(server, f"{db}.t") == []


@pytest.fixture
def writing(server, client, db, tmp_path):
    """A run whose two tasks have each written a file for each of two partitions."""
    client.create_table(table(db, "t", keys="p int"))
    with statstore.Client(server.uri) as driver:
        run = driver.open_run(f"{db}.t", collector=COLLECTOR)
    for task in (0, 1):
        written = {
            f"p={p}": [
                write_rows(
                    tmp_path / f"p={p}", [(100 * p + 10 * task + i,) for i in range(10)], f"{task}"
                )
            ]
            for p in (0, 1)
        }
        pickle.loads(pickle.dumps(run)).collect(f"task {task}", written, share=0.5)
    client.add_partitions([partition(db, "t", p, location=tmp_path / f"p={p}") for p in (0, 1)])
    return run


def test_a_job_gathers_statistics_while_it_writes(server, db, writing):
    assert writing.commit(["task 0", "task 1"]).rows_scanned == 40
    with statstore.Client(server.uri) as reader:
        column = reader.describe(f"{db}.t").columns["id"]
        assert (column.low, column.high, column.distinct) == ("0", "119", 40)
        assert reader.keys("t", db)[0].evidence == "proved"
        assert reader.estimate("SELECT * FROM t WHERE p = 1", db).rows == 20
        with pytest.raises(statstore.NotFoundError, match="missing"):
            reader.describe(f"{db}.missing")
    assert server.json("analyze", f"{db}.t")["partitions_skipped"] == 2


def test_a_partition_with_other_files_or_another_format_is_left_out(client, db, writing):
    write_rows(path_of(client.get_partition(db, "t", ["0"])), [(5,)], "unreported")
    other = client.get_partition(db, "t", ["1"])
    other.sd.serdeInfo.parameters["field.delim"] = "0"
    client.alter_partition(db, "t", other)
    assert writing.commit().incomplete == ["p=0", "p=1"]


def test_samples_that_were_forbidden_meanwhile_are_not_stored(client, db, writing):
    set_parameters(client, db, "t", **{"statstore.sample": "false"})
    with pytest.raises(statstore.Error, match="have changed since the run was opened"):
        writing.commit()
    writing.abort()


def test_a_text_is_not_taken_for_a_list(writing):
    with pytest.raises(statstore.InvalidInputError, match="files must be a list"):
        writing.collect("task", {"p=0": "file"})
    with pytest.raises(statstore.InvalidInputError, match="tasks must be a list"):
        writing.commit("task")
