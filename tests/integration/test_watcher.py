"""analyze --watch, and the claims by which watchers share tables."""

import os

import pytest

from statstore_thrift.runs.ttypes import ClaimRequest, ClaimUpdate
from support.objects import flags, partition, path_of, set_parameters, table
from support.processes import free_port, wait_until
from support.server import Server
from support.warehouses import text_table, watching, write_rows

QUICK = "--settle_seconds=0.1"


def wait_for_rows(client, db, name, rows):
    def counted():
        return client.get_table(db, name).parameters.get("spark.sql.statistics.numRows") == str(
            rows
        )

    wait_until(counted, f"{rows} rows in {name}")


def test_partitions_that_are_added_or_altered_are_read_without_a_listing(
    server, client, db, tmp_path
):
    directory = text_table(client, db, "t", "id int", {(0,): [(1,)]}, "p int")
    with watching(server, tmp_path / "log", db, QUICK) as lines:
        wait_for_rows(client, db, "t", 1)
        write_rows(directory / "p=1", [(2,), (3,)])
        client.add_partition(partition(db, "t", 1))
        wait_for_rows(client, db, "t", 3)
        write_rows(directory / "p=0", [(4,)], "more")
        client.alter_partition(db, "t", partition(db, "t", 0, location=directory / "p=0"))
        wait_for_rows(client, db, "t", 4)
    assert [line["rows_scanned"] for line in lines()] == [1, 2, 2]


def test_a_listing_finds_changed_files_and_a_table_can_opt_out(server, client, db, tmp_path):
    text_table(client, db, "left", "id int", [(1,)], parameters={"statstore.autogather": "FALSE"})
    directory = text_table(client, db, "t", "id int", {(0,): [(1,)]}, "p int")
    with watching(server, tmp_path / "log", db, QUICK, "--listing_seconds=1") as lines:
        wait_for_rows(client, db, "t", 1)
        write_rows(directory / "p=0", [(2,)], "more")
        wait_for_rows(client, db, "t", 2)
        assert {line["table"] for line in lines()} == {f"{db}.t"}
        set_parameters(client, db, "left", remove=["statstore.autogather"])
        wait_for_rows(client, db, "left", 1)


def test_a_new_table_is_not_called_empty_and_its_first_files_are_found(
    server, client, db, tmp_path
):
    client.create_table(table(db, "new"))
    text_table(client, db, "later", "id int", [(1,)])
    with watching(server, tmp_path / "log", db, QUICK):
        wait_for_rows(client, db, "later", 1)
        assert server.json("status", f"{db}.new")["state"] == "missing"
        write_rows(path_of(client.get_table(db, "new")), [(1,), (2,)])
        wait_for_rows(client, db, "new", 2)


def test_files_that_are_being_written_clear_the_flag_and_wait(server, client, db, tmp_path):
    directory = text_table(client, db, "t", "id int", {(0,): [(1,)]}, "p int")
    server.cli("analyze", db)
    growing = write_rows(directory / "p=0", [(2,)], "more")
    with watching(server, tmp_path / "log", db, "--settle_seconds=2") as lines:
        wait_until(
            lambda: os.utime(growing) or not flags(client.get_partition(db, "t", ["0"])),
            "the flag to go",
        )
        assert lines() == []
        wait_for_rows(client, db, "t", 2)


def test_two_watchers_read_each_table_once(server, client, db, tmp_path):
    for number in range(20):
        text_table(client, db, f"t{number}", "id int", [(i,) for i in range(5000)])
    with (
        watching(server, tmp_path / "first", db, "--settle_seconds=1") as first,
        watching(server, tmp_path / "second", db, "--settle_seconds=1") as second,
    ):
        wait_until(lambda: len(first() + second()) >= 20, "all tables")
    assert sorted(line["table"] for line in first() + second()) == sorted(
        f"{db}.t{n}" for n in range(20)
    )


def test_the_watcher_outlives_a_restart_of_the_server(tmp_path):
    port = f"--port={free_port()}"
    with Server(tmp_path, port) as first, watching(first, tmp_path / "log", QUICK):
        first.__exit__(None)
        with Server(tmp_path, port) as second:
            text_table(second.connect(), "default", "t", "id int", [(1,)])
            wait_for_rows(second.connect(), "default", "t", 1)
            assert "answers again" in (tmp_path / "log").read_text()


@pytest.fixture
def claim(client, db):
    def next_claim(holder, overdue=600, lease=600):
        return client.claim_table(ClaimRequest(None, [db], holder, 0, overdue, 600, lease)).claim

    return next_claim


def test_the_stalest_table_comes_first_and_a_dead_watchers_claim_lapses(client, db, claim):
    for name in ("a", "b", "c"):
        client.create_table(table(db, name))
    for held in [claim("w") for _ in range(3)]:
        assert client.release_claim(ClaimUpdate("w", held, 0, False))
    assert claim("w") is None
    for name in ("c", "a"):
        set_parameters(client, db, name, comment="changed")
        assert client.claim_table(ClaimRequest(None, [db], "w", 600, 600, 600, 600)).claim is None
    lapsing = claim("dead", lease=1)
    assert (lapsing.table, claim("w").table) == ("c", "a")
    assert wait_until(lambda: claim("w"), "the lease to end").table == "c"
    assert not client.renew_claim(ClaimUpdate("dead", lapsing, 1))


def test_a_table_that_never_settles_does_not_starve_the_others(client, db, claim):
    for name in ("busy", "quiet"):
        client.create_table(table(db, name))
    busy = claim("w", overdue=0)
    assert (busy.table, busy.overdue) == ("busy", True)
    client.release_claim(ClaimUpdate("w", busy, 0, True))
    assert claim("w", overdue=0).table == "quiet"
