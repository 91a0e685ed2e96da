"""statstore status."""

import json

import pytest

from support.objects import longs, partition, set_parameters, statistics, table
from support.warehouses import text_table, write_rows

MANY_ROWS = [(i,) for i in range(10_000)]


def states(server, *arguments, status=0):
    lines = map(
        json.loads, server.cli("--json", "status", *arguments, status=status).stdout.splitlines()
    )
    return {line["table"].partition(".")[2]: line for line in lines}


def test_fresh_stale_and_missing_with_age_and_source(server, client, db):
    directories = {
        name: text_table(client, db, name, "id int", [(1,)])
        for name in ("fresh", "files", "altered")
    }
    server.cli("analyze", db)
    assert states(server, db, "--fail_on=stale,missing,contradictory").keys() == directories.keys()
    text_table(client, db, "never", "id int", [(1,)])
    write_rows(directories["files"], [(2,)], "more")
    set_parameters(client, db, "altered", remove=["COLUMN_STATS_ACCURATE"], comment="written to")
    found = states(server, db)
    assert {name: line["state"] for name, line in found.items()} == {
        "fresh": "fresh",
        "files": "stale",
        "altered": "stale",
        "never": "missing",
    }
    assert found["fresh"]["source"] == "statstore" and found["fresh"]["age_seconds"] >= 0
    assert (found["never"]["source"], found["never"]["age_seconds"]) == (None, None)
    assert states(server, db, "--check_files=false")["files"]["state"] == "fresh"
    assert "2 tables have" in server.cli("status", db, "--fail_on=stale", status=1).stderr
    assert "the files have changed" in server.cli("status", db, "--fail_on=contradictory").stdout
    assert "--fail_on takes" in server.cli("status", db, "--fail_on=old", status=1).stderr


@pytest.mark.parametrize(
    ("rows", "column", "cause"),
    [
        (0, longs(), "zero rows"),
        (5, longs(nulls=6), "nulls"),
        (5, longs(low=9, high=1, distinct=2), "low"),
    ],
)
def test_contradictions(server, client, db, rows, column, cause):
    text_table(client, db, "t", "id int", MANY_ROWS)
    set_parameters(client, db, "t", numRows=rows)
    client.update_table_column_statistics(statistics(db, "t", [column]))
    found = states(server, db, "--fail_on=contradictory", status=1)["t"]
    assert (found["state"], found["source"]) == ("contradictory", "Hive or Trino")
    assert cause in found["cause"]


def test_a_table_that_was_filled_after_it_was_found_empty(server, client, db):
    directory = text_table(client, db, "t", "id int")
    server.cli("analyze", db)
    write_rows(directory, MANY_ROWS)
    assert states(server, db)["t"]["state"] == "contradictory"


def test_a_missing_partition_does_not_hide_a_stale_one(server, client, db):
    directory = text_table(client, db, "t", "id int", {(0,): [(1,)], (1,): [(2,)]}, "p int")
    server.cli("analyze", db)
    write_rows(directory / "p=0", [(3,)], "more")
    client.add_partition(partition(db, "t", 2))
    found = states(server, db, "--fail_on=stale", status=1)["t"]
    assert found["partitions"] == {"fresh": 1, "stale": 1, "missing": 1, "contradictory": 0}


def test_a_view_is_left_out(server, client, db):
    view = table(db, "v")
    view.tableType, view.viewExpandedText = "VIRTUAL_VIEW", "SELECT 1"
    client.create_table(view)
    assert states(server, db, "--fail_on=missing") == {}
