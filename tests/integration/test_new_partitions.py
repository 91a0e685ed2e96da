"""Partition directories that appear without a call to the catalog."""

from support.objects import partition
from support.processes import wait_until
from support.warehouses import text_table, watching, write_rows


def test_status_mentions_them_and_analyze_adds_them_when_asked(server, client, db):
    directory = text_table(client, db, "t", "id int", {("a", 1): [(1,)]}, "k string; h int")
    for name in ("k=a/h=2", "k=x%2Fy/h=1", "_temporary/k=z/h=1", "k=a/.h=3", "other"):
        write_rows(directory / name, [(2,)])
    (directory / "k=empty/h=1").mkdir(parents=True)
    write_rows(directory / "k=moved/h=1", [(3,)])
    client.add_partition(partition(db, "t", "b", 9, location=directory / "k=moved/h=1"))

    assert server.json("analyze", db)["partitions_added"] == 0
    assert server.json("status", db)["unregistered_partitions"] == 2
    assert f"analyze --add_partitions {db}.t" in server.cli("status", db).stderr
    added = server.json("analyze", "--add_partitions", db)
    assert (added["partitions_added"], added["rows_scanned"]) == (2, 2)
    assert client.get_partition(db, "t", ["x/y", "1"]).parameters["numRows"] == "1"
    assert server.json("status", db)["unregistered_partitions"] == 0


def test_a_directory_that_is_no_value_of_the_key_does_not_stop_the_others(server, client, db):
    directory = text_table(client, db, "t", "id int", {(1,): [(1,)]}, "p int")
    for name in ("p=backup", "p=02"):
        write_rows(directory / name, [(2,)])
    assert "p=backup is not added" in server.cli("analyze", "--add_partitions", db).stderr
    assert client.get_partition_names(db, "t", -1) == ["p=02", "p=1"]


def test_the_watcher_adds_them_when_it_lists(server, client, db, tmp_path):
    directory = text_table(client, db, "t", "id int", {(1,): [(1,)]}, "p int")
    flags = ["--add_partitions", "--settle_seconds=0.1", "--listing_seconds=1"]
    with watching(server, tmp_path / "log", db, *flags) as lines:
        wait_until(lines, "the first run")
        write_rows(directory / "p=2", [(2,), (3,)])
        wait_until(lambda: sum(line["rows_scanned"] for line in lines()) == 3, "the new partition")
    assert sum(line["partitions_added"] for line in lines()) == 1
