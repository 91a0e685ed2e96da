"""Statistics written in one engine's form and read in the other's, by each engine's habits."""

import pytest

from statstore_thrift.objects import ttypes as o
from statstore_thrift.requests import ttypes as r
from support import java_vector
from support.objects import (
    KEEP_STATS,
    NO_CONTEXT,
    flags,
    longs,
    partition,
    partition_stats,
    path_of,
    set_parameters,
    statistics,
    table,
    table_stats,
    write_file,
)
from support.server import Server

SPARK = "spark.sql.statistics."
SCHEMA = '{"type":"struct","fields":[{"name":"Id","type":"integer"},{"name":"v","type":"integer"}]}'


class Engines:
    """Acts on the table t as Spark and Trino do."""

    def __init__(self, client, db, keys=""):
        self.client, self.db = client, db
        parameters = {"spark.sql.sources.schema": SCHEMA}
        client.create_table(table(db, "t", "id int; v int", keys, parameters=parameters))
        write_file(path_of(self.table()), size=50)

    def table(self):
        return self.client.get_table(self.db, "t")

    def spark_sees(self):
        found = self.table().parameters.items()
        return {k.removeprefix(SPARK): v for k, v in found if k.startswith(SPARK)}

    def spark_writes(self, statistics):
        keys = {SPARK + key: value for key, value in statistics.items()}
        set_parameters(self.client, self.db, "t", NO_CONTEXT, remove=[SPARK], **keys)

    def spark_analyzes(self, rows, name="Id"):
        """Keeps what it read about other columns, but not keys that it does not know."""
        kept = {k: v for k, v in self.spark_sees().items() if k.startswith("colStats.")}
        figures = {"min": 1, "max": rows, "nullCount": 0, "distinctCount": rows, "version": 2}
        column = {f"colStats.{name}.{key}": value for key, value in figures.items()}
        self.spark_writes(kept | {"numRows": rows, "totalSize": 50} | column)

    def spark_inserts(self):
        self.spark_writes({})

    def trino_sees(self, name="id"):
        """The row count and the column's distinct count."""
        stats = table_stats(self.client, self.db, "t", name).get(name)
        return self.table().parameters.get("numRows"), stats and stats.numDVs

    def trino_analyzes(self, rows, **sketches):
        set_parameters(self.client, self.db, "t", KEEP_STATS, numRows=rows)
        columns = [longs("id", 1, rows, 0, rows, **sketches)]
        self.client.update_table_column_statistics(statistics(self.db, "t", columns))

    def trino_drops_stats(self):
        set_parameters(self.client, self.db, "t", KEEP_STATS, remove=["numRows"])
        self.client.delete_table_column_statistics(self.db, "t", "id", None)

    def trino_analyzes_partition(self, key, rows):
        sent = partition(
            self.db, "t", key, columns="id int; v int", parameters={"numRows": str(rows)}
        )
        self.client.add_partitions_req(r.AddPartitionsRequest(self.db, "t", [sent], True))
        self.client.alter_partition(self.db, "t", sent)
        columns = [longs("id", key * 1000, key * 1000 + rows - 1, 0, rows)]
        self.client.update_partition_column_statistics(
            statistics(self.db, "t", columns, f"p={key}")
        )


@pytest.fixture
def t(client, db):
    return Engines(client, db)


@pytest.fixture
def partitioned(client, db):
    return Engines(client, db, "p int")


def test_spark_sees_trinos_statistics_in_the_declared_case_with_the_true_size(t):
    t.trino_analyzes(3, histogram=java_vector("kll", values="1, 2, 3"))
    seen = t.spark_sees()
    assert (seen["numRows"], seen["totalSize"], seen["colStats.Id.max"]) == ("3", "50", "3")
    assert seen["colStats.Id.histogram"].startswith("TFo0QmxvY2s")


def test_trino_sees_sparks_statistics_and_they_are_never_accurate(t):
    t.trino_analyzes(25)
    accurate = '{"BASIC_STATS":"true","COLUMN_STATS":{"id":"true"}}'
    set_parameters(t.client, t.db, "t", COLUMN_STATS_ACCURATE=accurate)
    t.spark_analyzes(1025)
    assert t.trino_sees() == ("1025", 1025)
    set_parameters(t.client, t.db, "t", o.EnvironmentContext({"STATS_GENERATED": "TASK"}))
    assert flags(t.table()) == {}


def test_the_newest_wins_in_both_directions(t):
    for turn, rows in enumerate([10, 20, 30, 20, 10]):
        (t.spark_analyzes if turn % 2 else t.trino_analyzes)(rows)
        assert t.trino_sees() == (str(rows), rows)
        seen = t.spark_sees()
        assert seen["numRows"] == seen["colStats.Id.distinctCount"] == str(rows)


def test_an_echo_is_not_stored(t):
    t.trino_analyzes(10)
    set_parameters(t.client, t.db, "t", NO_CONTEXT, comment="written back")
    t.spark_analyzes(10, "v")
    t.client.delete_table_column_statistics(t.db, "t", "id", None)
    assert "colStats.Id.max" not in t.spark_sees() and "colStats.v.max" in t.spark_sees()

    served = t.client.get_table_column_statistics(t.db, "t", "v")
    t.client.update_table_column_statistics(served)
    assert flags(t.table()) == {}


def test_a_late_echo_does_not_outrank_newer_statistics(t):
    t.trino_analyzes(10)
    held = t.table()
    t.client.update_table_column_statistics(statistics(t.db, "t", [longs("id", 1, 7, 0, 7)]))
    t.client.alter_table_with_environment_context(t.db, "t", held, KEEP_STATS)
    assert t.trino_sees() == ("10", 7) and t.spark_sees()["colStats.Id.max"] == "7"


def test_removing_your_own_statistics_removes_their_translation_and_what_they_outdated(t):
    t.trino_analyzes(5)
    t.spark_analyzes(10)
    t.spark_inserts()
    assert t.trino_sees() == (None, None) and t.spark_sees() == {}

    t.spark_analyzes(20)
    t.trino_analyzes(30)
    t.trino_drops_stats()
    assert t.trino_sees() == (None, None)
    assert not {"numRows", "colStats.Id.max"} & t.spark_sees().keys()


def test_removing_a_translation_makes_the_original_stale(server, t):
    t.trino_analyzes(10)
    t.spark_inserts()
    assert t.spark_sees() == {} and t.trino_sees() == ("10", 10) and flags(t.table()) == {}
    assert server.json("keys", f"{t.db}.t")["keys"] == []
    t.trino_analyzes(10)
    assert t.spark_sees()["colStats.Id.max"] == "10"

    t.spark_analyzes(20)
    t.trino_drops_stats()
    assert t.trino_sees()[0] is None and t.trino_sees()[1] != 20
    assert t.spark_sees()["colStats.Id.max"] == "20"


def test_contradictions_are_not_translated(t):
    set_parameters(t.client, t.db, "t", NO_CONTEXT, numRows=0)
    assert t.spark_sees() == {}
    set_parameters(t.client, t.db, "t", numRows=10)
    both = [longs("id", 9, 1, 0, 5), longs("v", 1, 9, 11, 5)]
    t.client.update_table_column_statistics(statistics(t.db, "t", both))
    assert not any(key.startswith("colStats") for key in t.spark_sees())


def test_spark_gets_totals_only_while_every_partition_has_them(partitioned):
    t = partitioned
    t.trino_analyzes_partition(1, 100)
    t.trino_analyzes_partition(2, 50)
    seen = t.spark_sees()
    assert seen["numRows"] == seen["colStats.Id.distinctCount"] == "150"
    assert t.client.get_partition(t.db, "t", ["2"]).parameters[SPARK + "numRows"] == "50"

    t.client.add_partition(partition(t.db, "t", 3))
    assert t.spark_sees() == {}
    t.client.alter_partition(t.db, "t", partition(t.db, "t", 3, parameters={"numRows": "1"}))
    assert t.spark_sees()["numRows"] == "151" and "colStats.Id.max" not in t.spark_sees()


def test_after_sparks_insert_every_partition_must_be_analyzed_again(partitioned):
    t = partitioned
    for key in (1, 2):
        t.trino_analyzes_partition(key, 100)
    t.spark_inserts()
    t.trino_analyzes_partition(1, 100)
    assert t.spark_sees() == {}
    t.trino_analyzes_partition(2, 120)
    assert t.spark_sees()["numRows"] == "220"


def test_sparks_table_statistics_answer_for_all_partitions_only(server, partitioned):
    t = partitioned
    t.client.add_partitions([partition(t.db, "t", key) for key in (1, 2)])
    t.spark_analyzes(80)

    def aggregate(*names):
        return t.client.get_aggr_stats_for(r.PartitionsStatsRequest(t.db, "t", ["id"], list(names)))

    assert aggregate("p=1", "p=2").colStats[0].statsData.longStats.numDVs == 80
    assert aggregate("p=1").partsFound == 0
    assert server.json("estimate", f"SELECT * FROM {t.db}.t WHERE p = 1")["rows"] == 40

    t.trino_analyzes_partition(1, 60)
    t.trino_analyzes_partition(2, 40)
    assert t.spark_sees()["numRows"] == t.spark_sees()["colStats.Id.distinctCount"] == "100"


def test_with_the_bridge_off_each_engine_sees_its_own_and_the_estimator_the_newest(tmp_path):
    with Server(tmp_path, "--bridge=false") as server:
        t = Engines(server.connect(), "default")
        t.trino_analyzes(10)
        assert t.spark_sees() == {}
        t.spark_analyzes(20)
        assert t.trino_sees() == ("10", 10)
        assert server.json("estimate", "SELECT DISTINCT id FROM t")["rows"] == 20


def test_sparks_insert_clears_the_accuracy_flag_of_every_partition(partitioned):
    t = partitioned
    t.trino_analyzes_partition(1, 10)
    assert flags(t.client.get_partition(t.db, "t", ["1"])) != {}
    t.spark_inserts()
    assert flags(t.client.get_partition(t.db, "t", ["1"])) == {}


def test_sparks_new_count_of_a_partition_clears_its_column_flags(partitioned):
    t = partitioned
    t.trino_analyzes_partition(1, 10)
    changed = t.client.get_partition(t.db, "t", ["1"])
    changed.parameters[SPARK + "numRows"] = "1010"
    t.client.alter_partition(t.db, "t", changed)
    assert flags(t.client.get_partition(t.db, "t", ["1"])) == {}


def test_other_engines_statistics_are_not_sparks_to_remove(t):
    t.client.update_table_column_statistics(statistics(t.db, "t", [longs()], engine="impala"))
    t.spark_analyzes(10)
    t.spark_inserts()
    assert list(table_stats(t.client, t.db, "t", "id", engine="impala")) == ["id"]


def test_analyzing_again_with_the_same_result_ends_staleness(t):
    t.spark_analyzes(10)
    t.trino_drops_stats()
    set_parameters(t.client, t.db, "t", NO_CONTEXT, comment="only written back")
    assert t.trino_sees() == (None, None)
    t.spark_analyzes(10)
    assert t.trino_sees() == ("10", 10)


def test_sparks_table_statistics_do_not_cover_a_later_partition(server, partitioned):
    t = partitioned
    t.client.add_partition(partition(t.db, "t", 1))
    t.spark_analyzes(100)
    t.client.add_partition(partition(t.db, "t", 2))
    request = r.PartitionsStatsRequest(t.db, "t", ["id"], ["p=1", "p=2"])
    assert t.client.get_aggr_stats_for(request).partsFound == 0
    assert server.json("keys", f"{t.db}.t")["keys"] == []


def partition_rows(t):
    return [part.parameters.get("numRows") for part in t.client.get_partitions(t.db, "t", -1)]


def test_trino_sees_sparks_new_total_shared_among_the_partitions(partitioned):
    t = partitioned
    t.trino_analyzes_partition(1, 10)
    t.trino_analyzes_partition(2, 90)
    t.spark_inserts()
    t.spark_analyzes(1000)
    assert partition_rows(t) == ["100", "900"]
    column = partition_stats(t.client, t.db, "t", "p=1", "id")["id"]
    assert (column.highValue, column.numDVs) == (1000, 100)

    t.client.alter_partition(t.db, "t", t.client.get_partition(t.db, "t", ["1"]))
    t.client.update_partition_column_statistics(
        t.client.get_partition_column_statistics(t.db, "t", "p=1", "id")
    )
    t.spark_inserts()
    assert partition_rows(t) == ["10", "90"]


def test_a_truncated_partition_loses_its_share(partitioned):
    t = partitioned
    t.client.add_partitions([partition(t.db, "t", key) for key in (1, 2)])
    t.spark_analyzes(100)
    t.client.truncate_table(t.db, "t", ["p=1"])
    assert partition_rows(t)[0] == "0"
    t.spark_analyzes(50)
    assert partition_rows(t) == ["0", "50"]


def test_exact_counts_are_not_replaced_by_shares(partitioned):
    t = partitioned
    t.trino_analyzes_partition(1, 10)
    t.client.add_partition(partition(t.db, "t", 2))
    t.spark_analyzes(50)
    assert partition_rows(t) == ["10", "40"]


def test_what_may_rest_on_a_share_is_not_flagged_accurate(partitioned):
    t = partitioned
    t.client.add_partitions([partition(t.db, "t", key) for key in (1, 2)])
    t.spark_analyzes(100)
    t.trino_analyzes_partition(1, 50)
    t.trino_analyzes_partition(2, 70)
    assert t.spark_sees()["numRows"] == "120"
    counted = t.client.get_partition(t.db, "t", ["1"])
    assert flags(counted) == {}

    counted.parameters["COLUMN_STATS_ACCURATE"] = '{"BASIC_STATS":"true"}'
    t.client.alter_partition_with_environment_context(t.db, "t", counted, KEEP_STATS)
    t.client.update_partition_column_statistics(
        statistics(t.db, "t", [longs("id", 1, 5, 0, 5)], "p=1")
    )
    assert "id" in flags(t.client.get_partition(t.db, "t", ["1"]))["COLUMN_STATS"]


def test_a_late_echo_of_a_share_is_not_a_count(partitioned):
    t = partitioned
    t.client.add_partitions([partition(t.db, "t", key) for key in (1, 2)])
    t.spark_analyzes(200)
    held = t.client.get_partition(t.db, "t", ["1"])
    t.spark_analyzes(2000)
    t.client.alter_partition(t.db, "t", held)
    assert partition_rows(t) == ["1000", "1000"]


def test_merging_columns_does_not_make_a_share_a_count(partitioned):
    t = partitioned
    t.client.add_partitions([partition(t.db, "t", key) for key in (1, 2)])
    t.spark_analyzes(100)
    added = statistics(t.db, "t", [longs("id", 1, 3, 0, 3)], "p=1")
    t.client.set_aggr_stats_for(r.SetPartitionsStatsRequest([added], needMerge=True))
    t.spark_analyzes(400)
    assert partition_rows(t) == ["200", "200"]


def test_a_flagged_column_of_a_partition_is_not_served_sparks_bounds(partitioned):
    t = partitioned
    t.trino_analyzes_partition(1, 10)
    t.trino_analyzes_partition(2, 90)
    t.spark_analyzes(100)
    assert "id" in flags(t.client.get_partition(t.db, "t", ["1"]))["COLUMN_STATS"]
    column = partition_stats(t.client, t.db, "t", "p=1", "id")["id"]
    assert (column.lowValue, column.highValue) == (1000, 1009)


def test_sparks_insert_is_noticed_although_it_added_a_partition(partitioned):
    t = partitioned
    t.trino_analyzes_partition(1, 10)
    t.client.add_partition(partition(t.db, "t", 2))
    assert flags(t.client.get_partition(t.db, "t", ["1"]))
    t.spark_inserts()
    assert flags(t.client.get_partition(t.db, "t", ["1"])) == {}
