"""Hive's ANALYZE and DESCRIBE statements, through `statstore sql`."""

import pytest

from support.objects import flags, partition_stats, table_stats
from support.warehouses import text_table, write_rows

DAYS = ["2013-03-09", "2013-03-10"]


@pytest.fixture
def sql(server, db):
    return lambda text, status=0: server.cli(f"--database={db}", "sql", text, status=status)


@pytest.fixture
def hours(client, db):
    rows = {(day, hour): [(i, f"v{i % 3}") for i in range(10)] for day in DAYS for hour in (11, 12)}
    return text_table(client, db, "t", "id int; name string", rows, "ds string; hr int")


@pytest.mark.parametrize(
    ("clause", "analyzed"),
    [
        ("PARTITION(ds='2013-03-09', hr=11)", 1),
        ('partition (HR = 12, `ds` = "2013-03-10")', 1),
        ("PARTITION(ds='2013-03-09', hr)", 2),
        ("PARTITION(ds, hr)", 4),
        ("", 4),
    ],
)
def test_a_spec_chooses_partitions(sql, client, db, hours, clause, analyzed):
    lines = sql(f"analyze table T {clause} Compute Statistics;").stdout.splitlines()
    assert [line.split()[0] for line in lines] == ["Partition"] * analyzed + ["Table"]
    counts = [part.parameters.get("numRows") for part in client.get_partitions(db, "t", -1)]
    assert counts.count("10") == analyzed


def test_lines_and_totals_read_as_hives_do(sql, db, hours):
    lines = sql(f"ANALYZE TABLE {db}.t COMPUTE STATISTICS").stdout.splitlines()
    figures = "[numFiles=1, numRows=10, totalSize=50, rawDataSize=40]"
    assert f"Partition {db}.t{{ds=2013-03-09, hr=11}} stats: {figures}" in lines
    totals = "numPartitions=4, numFiles=4, numRows=40, totalSize=200"
    assert lines[-1].startswith(f"Table {db}.t stats: [{totals}")
    assert totals in sql("DESCRIBE EXTENDED t").stdout
    one = sql("describe formatted t partition (ds='2013-03-09', hr=11)").stdout
    assert ["numRows", "10"] in [line.split() for line in one.splitlines()]


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("ANALYZE TABLE t PARTITION(ds='1999-01-01', hr) COMPUTE STATISTICS", "1999-01-01"),
        ("ANALYZE TABLE t PARTITION(day='2013-03-09') COMPUTE STATISTICS", "day"),
        ("ANALYZE TABLE t COMPUTE STATISTICS FOR COLUMNS id, nothing", "nothing"),
        ("ANALYZE TABLE t COMPUTE STATISTICS NOSCAN FOR COLUMNS", "FOR"),
        ("ANALYZE TABLE absent COMPUTE STATISTICS", "absent"),
        ("DESCRIBE FORMATTED t nothing", "nothing"),
    ],
)
def test_a_wrong_statement_names_its_fault_and_stores_nothing(
    sql, client, db, hours, statement, cause
):
    assert cause in sql(statement, status=1).stderr
    assert not any("numRows" in part.parameters for part in client.get_partitions(db, "t", -1))


def test_noscan_opens_no_file(sql, client, db):
    directory = text_table(client, db, "t", "id int", [(1,)])
    (directory / "damaged.gz").write_bytes(b"not gzip")
    assert (
        sql("ANALYZE TABLE t COMPUTE STATISTICS NOSCAN").stdout
        == f"Table {db}.t stats: [numFiles=2, totalSize=10]\n"
    )
    assert "numRows" not in client.get_table(db, "t").parameters
    assert "damaged.gz" in sql("ANALYZE TABLE t COMPUTE STATISTICS", status=1).stderr


def test_for_columns_takes_those_named_and_keeps_the_others(sql, client, db, hours):
    part = "ds=2013-03-09/hr=11"
    sql("ANALYZE TABLE t COMPUTE STATISTICS FOR COLUMNS NAME")
    assert list(partition_stats(client, db, "t", part, "id", "name")) == ["name"]
    sql("ANALYZE TABLE t COMPUTE STATISTICS FOR COLUMNS id")
    assert flags(client.get_partition_by_name(db, "t", part))["COLUMN_STATS"] == {
        "id": "true",
        "name": "true",
    }
    shown = [line.split() for line in sql("DESCRIBE FORMATTED t id").stdout.splitlines()]
    assert ["max", "9"] in shown and ["distinct_count", "10"] in shown


def test_a_statement_for_some_columns_does_not_vouch_for_older_ones(sql, client, db):
    directory = text_table(client, db, "t", "a int; b int", [(1, 1)])
    sql("ANALYZE TABLE t COMPUTE STATISTICS FOR ALL COLUMNS")
    write_rows(directory, [(9, 9)], "more")
    sql("ANALYZE TABLE t COMPUTE STATISTICS FOR COLUMNS a")
    assert table_stats(client, db, "t", "a")["a"].highValue == 9
    assert flags(client.get_table(db, "t"))["COLUMN_STATS"] == {"a": "true"}
    assert "b" in sql("SELECT max(b) FROM t", status=1).stderr
