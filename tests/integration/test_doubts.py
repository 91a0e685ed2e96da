"""What is not understood in a table leaves estimates and a note, and no promise."""

import gzip
import json
from datetime import datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import orc

from support.objects import DEFAULT_PARTITION, flags, path_of, set_parameters, table
from support.warehouses import stored_as, text_table, write_rows

THREE = pa.table({"a": pa.array([1, 2, 3], pa.int32())})


@pytest.fixture
def doubted(server, client, db):
    """Analyzes t, checks that nothing is promised, and returns the figures of its last column."""

    def check(cause, rows, flagged=False):
        assert cause in server.cli("analyze", db).stderr
        described = server.json("describe", f"{db}.t")
        assert cause in described["doubt"] and described["rows"] == rows
        assert cause in server.cli("sql", f"SELECT count(*) FROM {db}.t", status=1).stderr
        estimate = server.json("estimate", f"SELECT * FROM {db}.t")
        assert estimate["upper_bound"] is None and cause in estimate["warnings"][0]
        keys = server.json("keys", f"{db}.t")
        assert (
            all(key["evidence"] == "likely" for key in keys["keys"]) and cause in keys["notes"][0]
        )
        assert bool(flags(client.get_table(db, "t"))) == flagged
        return described["columns"][-1]

    return check


def spark_table(client, db, columns="a int", provider="parquet", **metadata):
    """`metadata` is that of the last column."""
    made = stored_as(table(db, "t", columns), "parquet")
    if provider != "parquet":
        made.sd.inputFormat = "org.apache.hadoop.mapred.SequenceFileInputFormat"
    names = {"int": "integer"}
    fields = [{"name": one.name, "type": names.get(one.type, one.type)} for one in made.sd.cols]
    fields[-1]["metadata"] = metadata
    made.parameters["spark.sql.sources.provider"] = provider
    made.parameters["spark.sql.sources.schema"] = json.dumps({"type": "struct", "fields": fields})
    client.create_table(made)
    return path_of(client.get_table(db, "t"))


def log_files(directory, batch, *names):
    entries = [json.dumps({"path": (directory / name).as_uri(), "action": "add"}) for name in names]
    (directory / "_spark_metadata").mkdir(exist_ok=True)
    (directory / "_spark_metadata" / batch).write_text("\n".join(["v1", *entries]))


def test_a_streaming_sink_has_the_files_of_its_log(server, client, db, doubted):
    directory = spark_table(client, db)
    for name in ("first file", "second"):
        pq.write_table(THREE, directory / name)
    log_files(directory, "0", "first file")
    doubted("_spark_metadata", rows=3)

    log_files(directory, "8", "compacted away")
    log_files(directory, "9.compact", "first file")
    log_files(directory, "10", "second")
    server.cli("analyze", db)
    assert server.json("sql", f"SELECT count(*) FROM {db}.t")["values"] == [6]


@pytest.mark.parametrize("name", ["backup/old", "old._COPYING_"])
def test_spark_passes_over_files_that_hive_reads(client, db, doubted, name):
    directory = spark_table(client, db)
    (directory / "backup").mkdir()
    for file in ("data", name):
        pq.write_table(THREE, directory / file)
    doubted(name, rows=3)


def test_hive_reads_subdirectories_and_keeps_its_flag(client, db, doubted):
    write_rows(text_table(client, db, "t", "a int", [(1,)]) / "HIVE_UNION_SUBDIR_1", [(2,)])
    doubted("subdirectories", rows=2, flagged=True)


def test_a_suffix_in_capitals(client, db, doubted):
    lines = "".join(f"{i}\n" for i in range(1000))
    (text_table(client, db, "t", "a int") / "data.GZ").write_bytes(gzip.compress(lines.encode()))
    doubted("data.GZ", rows=1000)


@pytest.mark.parametrize(
    ("kind", "default", "low"),
    [("int", "7", "7"), ("date", "DATE '2024-01-31'", "2024-01-31"), ("int", "1 + 1", None)],
)
def test_a_default_fills_the_files_that_lack_the_column(client, db, doubted, kind, default, low):
    pq.write_table(
        THREE, spark_table(client, db, f"a int; d {kind}", EXISTS_DEFAULT=default) / "old"
    )
    figures = doubted("default", rows=3)
    assert (figures["low"], figures["nulls"]) == (low, 0 if low else 3)


def test_a_default_that_no_file_needs_costs_nothing(server, client, db):
    pq.write_table(THREE, spark_table(client, db, EXISTS_DEFAULT="7", comment="any") / "data")
    server.cli("analyze", db)
    assert server.json("sql", f"SELECT max(a) FROM {db}.t")["values"] == [3]


@pytest.mark.parametrize(("key", "cause"), [("__COLLATIONS", "collation"), ("masked", "masked")])
def test_a_collation_or_another_unknown_attribute(client, db, doubted, key, cause):
    directory = spark_table(client, db, "s string", **{key: {"s": "spark.UTF8_LCASE"}})
    pq.write_table(pa.table({"s": ["ann", "ANN", "bob"]}), directory / "data")
    doubted(cause, rows=3, flagged=True)


def test_sparks_char_is_known_by_its_attribute(server, client, db):
    made = table(db, "t", "col array<string>")
    field = {"name": "c", "type": "string", "metadata": {"__CHAR_VARCHAR_TYPE_STRING": "char(3)"}}
    made.parameters["spark.sql.sources.schema"] = json.dumps({"fields": [field]})
    client.create_table(made)
    assert server.json("describe", f"{db}.t")["columns"][0]["type"] == "char(3)"


def test_spark_matches_json_keys_in_their_case(server, client, db):
    (spark_table(client, db, provider="json") / "data").write_text('{"a": 1}\n{"A": 2}\n')
    server.cli("analyze", db)
    assert server.json("sql", f"SELECT count(a), max(a) FROM {db}.t")["values"] == [1, 1]


@pytest.mark.parametrize(
    ("kind", "columns", "values", "cause"),
    [
        ("orc", "renamed int", THREE["a"], "another name or place"),
        ("orc", "a string", THREE["a"], "another type"),
        ("orc", "a double", pa.array([0.1] * 3, pa.float32()), "another type"),
        ("parquet", "a tinyint", pa.array([1, 2, 300], pa.int32()), "does not fit"),
        ("parquet", "a decimal(5,1)", pa.array([Decimal("1.25")] * 3), "more digits"),
        ("parquet", "a varchar(2)", pa.array(["abc", "abd", "x"]), "longer than its type"),
        ("parquet", "a timestamp", pa.array([1, 2, 3], pa.timestamp("ns")), "finer"),
    ],
)
def test_values_that_engines_convert_differently(client, db, doubted, kind, columns, values, cause):
    client.create_table(stored_as(table(db, "t", columns), kind))
    write = orc.write_table if kind == "orc" else pq.write_table
    write(pa.table({"a": values}), path_of(client.get_table(db, "t")) / "data")
    doubted(cause, rows=3, flagged=cause in ("longer than its type", "finer"))


def test_hive_reads_no_timestamp_without_seconds(client, db, doubted):
    rows = [("2024-01-31",), ("2024-01-31 10:00",), (datetime(2024, 1, 31, 10),)]
    text_table(client, db, "t", "a timestamp", rows)
    assert doubted("read differently", rows=3)["nulls"] == 2


def test_text_that_is_not_utf8(client, db, doubted):
    (text_table(client, db, "t", "a string") / "data").write_bytes(b"\xe9\n\xe8\n")
    doubted("not UTF-8", rows=2)


def test_an_unknown_property_until_its_owner_vouches_for_it(server, client, db, doubted):
    text_table(client, db, "t", "a int", [(1,), (2,)], parameters={"team.Name": "sales"})
    doubted("team.Name", rows=2)
    set_parameters(client, db, "t", **{"statstore.harmless": "cost_center, team.*"})
    server.cli("analyze", db)
    assert server.json("sql", f"SELECT count(*) FROM {db}.t")["values"] == [2]
    assert flags(client.get_table(db, "t"))


def test_a_column_that_was_added_without_cascade(server, client, db, doubted):
    directory = text_table(client, db, "t", "a int", {(1,): [(1,)]}, "p int")
    changed = client.get_table(db, "t")
    changed.sd.cols = table(db, "t", "a int; b int").sd.cols
    client.alter_table(db, "t", changed)
    server.cli("analyze", db)
    assert server.json("sql", f"SELECT count(b) FROM {db}.t")["values"] == [0]
    write_rows(directory / "p=1", [(2, 2)], "later")
    doubted("partition that lacks it", rows=2)


@pytest.mark.parametrize(
    ("kind", "value", "condition"),
    [("decimal(5,1)", "1.25", "p = 1.3"), ("int", "3000000000", "p IS NULL")],
)
def test_partition_values_are_cast_to_the_keys_type(server, client, db, kind, value, condition):
    text_table(client, db, "t", "a int", {(value,): [(1,)], ("7",): [(2,), (3,)]}, f"p {kind}")
    server.cli("analyze", db)
    assert server.json("sql", f"SELECT count(*) FROM {db}.t WHERE {condition}")["values"] == [1]


def test_a_partition_value_that_is_not_of_its_type(client, db, doubted):
    text_table(client, db, "t", "a int", {("1.5",): [(1,)]}, "p int")
    doubted("'1.5'", rows=1)


def test_a_registered_table_whose_options_for_hive_were_changed(
    server, client, db, doubted, tmp_path
):
    (tmp_path / "a.csv").write_text("a\n1\n2\n")
    server.cli("register", f"{db}.t", tmp_path)
    set_parameters(client, db, "t", **{"skip.footer.line.count": 1})
    doubted("other options for Hive", rows=2)


def test_a_doubt_holds_for_a_query_that_reads_no_partition(server, client, db):
    log_files(text_table(client, db, "t", "a int", {(1,): [(1,)]}, "p int"), "0", "p=2/data")
    server.cli("analyze", db)
    query = f"SELECT count(*) FROM {db}.t WHERE p = 2"
    assert "_spark_metadata" in server.cli("sql", query, status=1).stderr


def test_spark_reads_the_null_partition_of_hive_text_as_a_string(server, client, db):
    text_table(client, db, "t", "a int", {(DEFAULT_PARTITION,): [(1,)], ("x",): [(2,)]}, "p string")
    server.cli("analyze", db)
    query = f"SELECT count(*) FROM {db}.t WHERE p IS NOT NULL"
    assert "default partition" in server.cli("sql", query, status=1).stderr
