"""Nothing that was true of a table's old data is kept as true of its new data."""

import pytest

from statstore_thrift.importing import ttypes as i
from support.objects import (
    KEEP_STATS,
    NO_CONTEXT,
    flags,
    longs,
    partition,
    path_of,
    set_parameters,
    statistics,
    table,
)
from support.processes import psql
from support.server import Server
from support.warehouses import text_table, write_rows


def test_an_iceberg_commit_ends_the_accuracy_flag(client, db):
    iceberg = {"table_type": "ICEBERG", "metadata_location": "file:/m/1.json"}
    client.create_table(table(db, "t", external=True, parameters=iceberg))
    set_parameters(client, db, "t", numRows=2, COLUMN_STATS_ACCURATE='{"BASIC_STATS":"true"}')
    client.update_table_column_statistics(statistics(db, "t", [longs("id", 1, 2, 0, 2)]))
    set_parameters(client, db, "t", comment="no commit")
    assert flags(client.get_table(db, "t")).keys() == {"BASIC_STATS", "COLUMN_STATS"}
    set_parameters(client, db, "t", metadata_location="file:/m/2.json", numRows=3)
    assert flags(client.get_table(db, "t")) == {}


@pytest.mark.parametrize(("keys", "truncated", "left"), [("", None, 0), ("p int", ["p=1"], 1)])
def test_a_truncate_deletes_the_sampled_rows(postgres, tmp_path, keys, truncated, left):
    url = postgres.new_database()
    with Server(tmp_path, f"--postgres={url}") as server:
        client = server.connect()
        client.create_table(table("default", "t", keys=keys))
        owners = [client.add_partition(partition("default", "t", p)) for p in (1, 2) if keys]
        for owner in owners or [client.get_table("default", "t")]:
            (path_of(owner) / "data").write_text("1\n2\n")
        server.cli("analyze", "default.t")
        synopses = "SELECT 1 FROM statstore.analyses WHERE length(synopsis) > 0"
        assert len(psql(url, synopses)) == left + 1
        client.truncate_table("default", "t", truncated)
        assert len(psql(url, synopses)) == left


FLAGGED = '{"BASIC_STATS":"true","COLUMN_STATS":{"id":"true"}}'


def test_a_column_without_statistics_cannot_be_flagged(client, db):
    claim = {"numRows": "2", "COLUMN_STATS_ACCURATE": FLAGGED}
    client.create_table(table(db, "t"))
    set_parameters(client, db, "t", **claim)
    client.create_table(table(db, "parts", keys="p int"))
    added = client.add_partition(partition(db, "parts", 1, parameters=claim))
    client.alter_partition_with_environment_context(
        db, "parts", partition(db, "parts", 1, parameters=claim), KEEP_STATS
    )
    for owner in (client.get_table(db, "t"), added, client.get_partition(db, "parts", ["1"])):
        assert "COLUMN_STATS" not in flags(owner)

    client.update_table_column_statistics(statistics(db, "t", [longs("id", 1, 2, 0, 2)]))
    set_parameters(client, db, "t", remove=["COLUMN_STATS_ACCURATE"])
    set_parameters(client, db, "t", **claim)
    assert "COLUMN_STATS" in flags(client.get_table(db, "t"))


def move(owner, folder):
    owner.sd.location = str(folder)


def change_delimiter(owner, _folder):
    owner.sd.serdeInfo.parameters["field.delim"] = ","


def change_format(owner, _folder):
    owner.sd.serdeInfo.serializationLib = "org.apache.hadoop.hive.serde2.JsonSerDe"


def swap_columns(owner, _folder):
    owner.sd.cols.reverse()


@pytest.mark.parametrize("edit", [move, change_delimiter, change_format, swap_columns])
def test_flags_end_when_other_values_would_be_read(server, client, db, tmp_path, edit):
    text_table(client, db, "t", "a int; b int", [(1, 2)])
    text_table(client, db, "parts", "a int; b int", {(1,): [(1, 2)]}, "p int")
    server.cli("analyze", db)
    whole, part = client.get_table(db, "t"), client.get_partition(db, "parts", ["1"])
    for owner in (whole, part):
        assert "COLUMN_STATS" in flags(owner)
        edit(owner, tmp_path)
    client.alter_table_with_environment_context(db, "t", whole, KEEP_STATS)
    client.alter_partition_with_environment_context(db, "parts", part, KEEP_STATS)
    for owner in (client.get_table(db, "t"), client.get_partition(db, "parts", ["1"])):
        assert flags(owner).keys() == ({"BASIC_STATS"} if edit is swap_columns else set())


def test_a_tables_reader_option_ends_the_flags_of_its_partitions(server, client, db):
    text_table(client, db, "t", "a int", {(1,): [(1,), (2,)]}, "p int")
    server.cli("analyze", db)
    set_parameters(client, db, "t", comment="no option")
    assert flags(client.get_partition(db, "t", ["1"]))
    set_parameters(client, db, "t", **{"skip.header.line.count": 1})
    assert flags(client.get_partition(db, "t", ["1"])) == {}
    server.cli("analyze", db)
    assert client.get_partition(db, "t", ["1"]).parameters["numRows"] == "1"


def test_only_current_counts_prove_that_a_key_has_no_null(server, client, db):
    def distinct_is_nullable():
        (key,) = server.json("keys", f"SELECT DISTINCT a FROM {db}.t")["keys"]
        assert key["evidence"] == "proved"
        return key["nullable"]

    directory = text_table(client, db, "t", "a int", [(1,), (2,), (2,)])
    server.cli("analyze", db)
    assert not distinct_is_nullable()
    write_rows(directory, [(None,)], "more")
    assert distinct_is_nullable()
    set_parameters(client, db, "t", comment="altered")
    assert distinct_is_nullable()


def test_a_second_import_leaves_stale_partitions_stale(client, db):
    counted = {"spark.sql.statistics.numRows": "2", "spark.sql.statistics.totalSize": "4"}
    source = table(db, "t", keys="p int", location="/nowhere/t", external=True, parameters=counted)
    accurate = {"numRows": "2", "COLUMN_STATS_ACCURATE": '{"BASIC_STATS":"true"}'}
    part = partition(db, "t", 1, location="/nowhere/t/p=1", parameters=accurate)
    client.import_table(i.ImportTableRequest(source))
    client.import_partitions(i.ImportPartitionsRequest(db, "t", partitions=[part]))
    assert flags(client.get_partition(db, "t", ["1"]))
    set_parameters(client, db, "t", NO_CONTEXT, remove=["spark.sql.statistics."])
    assert flags(client.get_partition(db, "t", ["1"])) == {}

    source.parameters["comment"] = "changed at the source"
    assert client.import_table(i.ImportTableRequest(source)).updated == 1
    client.import_partitions(i.ImportPartitionsRequest(db, "t", partitions=[part]))
    assert flags(client.get_partition(db, "t", ["1"])) == {}


@pytest.mark.parametrize("edit", [change_delimiter, swap_columns])
def test_partitions_are_read_by_what_their_table_says_too(server, client, db, edit):
    text_table(client, db, "t", "a int; b int", {(1,): [(1, 2)]}, "p int")
    server.cli("analyze", db)
    edit(changed := client.get_table(db, "t"), None)
    client.alter_table(db, "t", changed)
    assert flags(client.get_partition(db, "t", ["1"])) == {}
