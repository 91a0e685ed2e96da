"""Figures mean to each reader what it takes them to mean."""

import pytest

from statstore_thrift.objects import ttypes as o
from statstore_thrift.requests import ttypes as r
from support.objects import longs, partition_stats, set_parameters, statistics, table_stats
from support.processes import psql
from support.server import Server
from support.warehouses import text_table


def as_trino(server):
    """For one call, which a Java client numbers 1."""
    client = server.connect()
    client._seqid = 1
    return client


def test_average_length_leaves_out_nulls(server, client, db):
    rows = {(1,): [("x" * 1000,)] + [(None,)] * 99, (2,): [("x" * 10,)]}
    text_table(client, db, "t", "s string", rows, "p int")
    server.cli("analyze", db)
    assert partition_stats(client, db, "t", "p=1", "s")["s"].avgColLen == 1000
    assert server.json("describe", f"{db}.t")["columns"][0]["average_length"] == 505


def test_trino_is_served_null_as_a_distinct_value_unless_it_wrote_the_count(server, client, db):
    text_table(client, db, "t", "id int", [(1,), (2,), (None,)])
    server.cli("analyze", db)
    assert table_stats(client, db, "t", "id")["id"].numDVs == 2
    assert table_stats(as_trino(server), db, "t", "id")["id"].numDVs == 3
    client.update_table_column_statistics(statistics(db, "t", [longs("id", 1, 2, 1, 3)]))
    assert table_stats(as_trino(server), db, "t", "id")["id"].numDVs == 3


def test_trino_finds_the_tables_distinct_count_in_its_largest_partition(server, client, db):
    rows = {(p,): [(10 * p + i % 10, 1000 * p + i) for i in range(50 + p)] for p in range(3)}
    text_table(client, db, "t", "few int; key int", rows, "p int")
    server.cli("analyze", db)
    request = r.PartitionsStatsRequest(db, "t", ["few", "key"], ["p=0", "p=1", "p=2"])
    served = as_trino(server).get_partitions_statistics_req(request).partStats
    counts = [
        [one.statsData.longStats.numDVs for one in served[name]] for name in request.partNames
    ]
    assert counts == [[10, 50], [10, 51], [30, 52]]


def test_a_proved_key_has_as_many_values_as_rows(server, client, db):
    rows = {
        (p,): [(i * 3, f"{i:06}") for i in range(p * 20_000, (p + 1) * 20_000)] for p in range(5)
    }
    text_table(client, db, "t", "id int; code string", rows, "p int")
    server.cli("analyze", db)
    described = server.json("describe", f"{db}.t")["columns"]
    assert [column["distinct"] for column in described[:2]] == [100_000, 100_000]
    served = client.get_table(db, "t").parameters
    assert served["spark.sql.statistics.colStats.id.distinctCount"] == "100000"


def test_the_view_of_tables_sums_the_partitions(postgres, tmp_path):
    url = postgres.new_database()
    with Server(tmp_path, f"--postgres={url}") as server:
        client = server.connect()
        text_table(client, "default", "t", "a int", {(1,): [(1,)], (2,): [(2,), (3,)]}, "p int")
        query = "SELECT num_rows, total_size FROM statstore.table_stats"
        spark = {"spark.sql.statistics.numRows": 9, "spark.sql.statistics.totalSize": 18}
        set_parameters(client, "default", "t", **spark)
        assert psql(url, query) == [["9", "18"]]
        server.cli("analyze", "default")
        assert psql(url, query) == [["3", "6"]]


@pytest.mark.parametrize("scope", ["database", "server"])
def test_sampling_can_be_turned_off_above_the_table(tmp_path, scope):
    with Server(tmp_path, f"--sample={scope != 'server'}") as server:
        client = server.connect()
        private = {"statstore.sample": "false"} if scope == "database" else {}
        client.create_database(o.Database("hr", parameters=private))
        text_table(
            client,
            "hr",
            "t",
            "name string",
            [("secret",)] * 9,
            parameters={"statstore.sample": "true"},
        )
        server.cli("analyze", "hr")
        described = server.json("describe", "hr.t")
        assert (described["rows"], described["sample_rows"]) == (9, 0)
        assert "secret" not in str(described)
