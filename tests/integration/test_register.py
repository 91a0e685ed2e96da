"""`statstore register` and `statstore sample`."""

import gzip
import json
from datetime import time

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import orc

from support.exact import arrow_table, assert_like_duckdb
from support.mock_s3 import mock_s3, server_on_s3
from support.objects import DEFAULT_PARTITION

SHOPS = (
    "Id,Name,Price,Opened,Seen,Open,Zip\n"
    '1,"Tea, ""green""",1.5,2024-01-31,2024-01-31 10:00:00,true,01234\n'
    "2,Café,-2,2023-12-01,2024-02-01T00:00:00.5,FALSE,99999\n"
    "3,,,,,,\n"
)
SHOP_COLUMNS = (
    "id bigint; name string; price double; opened date; seen timestamp; open boolean; zip string"
)


def spelled(columns):
    return "; ".join(f"{column['name']} {column['type']}" for column in columns)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, dict):
        (orc if path.suffix == ".orc" else pq).write_table(pa.table(content), path)
    else:
        path.write_bytes(content.encode() if isinstance(content, str) else content)


@pytest.mark.parametrize("suffix", ["parquet", "orc"])
def test_the_columns_of_all_files_are_united(server, client, db, tmp_path, suffix):
    write(tmp_path / f"a.{suffix}", {"ID": pa.array([1], pa.int32()), "tags": [[{"k": 1.5}]]})
    write(tmp_path / f"b.{suffix}", {"name": ["x"], "id": [2**40]})
    write(tmp_path / "_SUCCESS", "not data")
    made = server.json("register", f"{db}.t", tmp_path)
    assert spelled(made["columns"]) == "id bigint; tags array<struct<k:double>>; name string"
    assert (made["format"], made["files"]) == (suffix, 2)
    assert client.get_table(db, "t").tableType == "EXTERNAL_TABLE"
    server.cli("analyze", f"{db}.t")
    rows = pa.table({"id": [1, 2**40], "name": [None, "x"]})
    assert_like_duckdb(client, db, "t", "id bigint; name string", rows)


def test_a_type_that_hive_lacks_is_left_out_with_a_note(server, db, tmp_path):
    write(tmp_path / "a", {"n": pa.array([1], pa.uint32()), "at": [time(1)]})
    result = server.cli("register", f"{db}.t", tmp_path)
    assert "bigint" in result.stdout and "Column at is left out" in result.stdout


def test_partitions_are_found_and_their_keys_typed(server, client, db, tmp_path):
    for directory in (
        "Day=2024-01-02/n=1/hour=07/city=a%2Fb c",
        f"Day=2024-01-03/n={DEFAULT_PARTITION}/hour=11/city=é",
    ):
        write(tmp_path / directory / "part", {"id": [1, 2], "n": [1, 1]})
    made = server.json("register", f"{db}.t", tmp_path)
    assert spelled(made["columns"]) == "id bigint"
    assert spelled(made["partition_keys"]) == "day date; n int; hour string; city string"
    assert [part.values for part in client.get_partitions(db, "t", -1)] == [
        ["2024-01-02", "1", "07", "a/b c"],
        ["2024-01-03", DEFAULT_PARTITION, "11", "é"],
    ]
    assert server.json("analyze", f"{db}.t")["partitions_scanned"] == 2
    assert server.json("describe", f"{db}.t")["rows"] == 4


def with_delimiter(delimiter):
    return SHOPS.replace(",", delimiter).replace(f"Tea{delimiter}", "Tea,")


SAVED_AS = {
    "plain.csv": SHOPS,
    "windows.csv": "\ufeff" + SHOPS.replace("\n", "\r\n"),
    "semicolons.csv": with_delimiter(";"),
    "tabs.tsv": with_delimiter("\t"),
    "padded.csv": with_delimiter(", "),
    "blank lines.csv": "\n" + SHOPS.replace("\n", "\n\n"),
    "empty last column.csv": SHOPS.replace("\n", ",\n"),
    "backslashes.csv": SHOPS.replace('""green""', '\\"green\\"'),
    "missing as NA.csv": SHOPS.replace("3,,,,", "3,,NA,NA,"),
    "packed.csv.gz": gzip.compress(SHOPS.encode()),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_one_csv_file_however_it_was_saved(server, client, db, tmp_path, name):
    write(tmp_path / "reference", SHOPS)
    write(tmp_path / name, SAVED_AS[name])
    made = json.loads(server.cli("--json", "register", f"{db}.t", name, cwd=tmp_path).stdout)
    assert spelled(made["columns"]) == SHOP_COLUMNS
    server.cli("analyze", f"{db}.t")
    source = f"read_csv('{tmp_path}/reference', types={{'Seen': 'TIMESTAMP'}})"
    assert_like_duckdb(client, db, "t", SHOP_COLUMNS, source)


def test_a_quoted_field_may_span_lines(server, client, db, tmp_path):
    write(tmp_path / "a.csv", 'id,note\n1,"one\n\ntwo"\n2,x\n')
    server.cli("register", f"{db}.t", tmp_path)
    server.cli("analyze", f"{db}.t")
    assert_like_duckdb(client, db, "t", "id bigint; note string", f"'{tmp_path}/a.csv'")


def test_figures_that_depend_on_the_country_stay_text(server, db, tmp_path):
    write(tmp_path / "a.csv", "day;price\n01/02/2024;1,5\n")
    made = server.json("register", f"{db}.t", tmp_path)
    assert spelled(made["columns"]) == "day string; price string"
    assert "'01/02/2024'" in made["notes"][0] and "'1,5'" in made["notes"][1]


def test_hive_is_offered_only_the_csv_that_it_reads_right(server, client, db, tmp_path):
    for name, content in {"plain": "a,b\n1,x\n", "quoted": 'a,b\n1,"x,y"\n'}.items():
        write(tmp_path / name / "a.csv", content)
        server.cli("register", f"{db}.{name}", tmp_path / name)
    assert client.get_table(db, "plain").sd.inputFormat.endswith(".TextInputFormat")
    assert not client.get_table(db, "quoted").sd.inputFormat.endswith(".TextInputFormat")


REFUSED = {
    "holds no data": {"empty.csv": ""},
    "one format": {"a.parquet": {"id": [1]}, "README": "hello"},
    "column id is string here but bigint": {"a": {"id": [1]}, "b": {"id": ["x"]}},
    "not of the form key=value": {"2024/a": {"id": [1]}},
    "has the partition keys": {"x=1/a": {"id": [1]}, "y=1/a": {"id": [1]}},
    "Duplicate partitions": {"x=%41/a": {"id": [1]}, "x=A/a": {"id": [1]}},
    "Delta": {"a": {"id": [1]}, "_delta_log/0.json": "{}"},
    "above the header": {"a.csv": "Sales\nid;n\n1;2\n"},
    "add a header": {"a.csv": "1,x\n2,y\n"},
    "line 3: 3 fields": {"a.csv": "a,b\n1,x\n2,y,z\n"},
    "line 2: a quoted field is not closed": {"a.csv": 'a,b\n1,"x\n2,y\n'},
    "two columns are named": {"a.csv": "a,A\n1,2\n"},
    "column 1 is 'b'": {"a.csv": "a,b\n1,2\n", "b.csv": "b,a\n1,2\n"},
    "could be ',' or ';'": {"a.csv": "a,b;c\n1,2;3\n"},
    "UTF-8": {"a.csv": "a,b\n1,é\n".encode("utf-16")},
    "JSON": {"a.json": '{"a": 1, "b": 2}\n'},
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_failure_names_its_cause_and_leaves_nothing(server, client, tmp_path, cause):
    for name, content in REFUSED[cause].items():
        write(tmp_path / name, content)
    assert cause in server.cli("register", "never_made.t", tmp_path, status=1).stderr
    assert "never_made" not in client.get_all_databases()


def test_the_database_is_created_and_a_table_is_never_replaced(server, client, tmp_path):
    write(tmp_path / "a.csv", "a\n1\n")
    assert server.json("register", "made_by_register.t", tmp_path)["created_database"]
    again = server.cli("register", "made_by_register.t", tmp_path, status=1)
    assert "already exists" in again.stderr
    assert client.get_all_tables("made_by_register") == ["t"]


def test_files_on_s3(tmp_path):
    rows = arrow_table("SELECT i AS id, 'n' || i % 7 AS name FROM range(500) t(i)")
    write(tmp_path / "a.parquet", rows.to_pydict())
    write(tmp_path / "a.orc", rows.to_pydict())
    lines = "".join(f"{row['id']},{row['name']}\n" for row in rows.to_pylist())
    write(tmp_path / "a.gz", gzip.compress(f"id,name\n{lines}".encode()))
    with mock_s3(tmp_path) as (bucket, endpoint), server_on_s3(tmp_path, endpoint) as server:
        for name, scheme in (("parquet", "s3"), ("orc", "s3a"), ("gz", "s3a")):
            bucket.upload_file(tmp_path / f"a.{name}", f"{name} files/a.{name}")
            server.cli("register", name, f"{scheme}://lake/{name} files")
            server.cli("analyze", f"default.{name}")
            assert_like_duckdb(server.connect(), "default", name, "id bigint; name string", rows)
        for day in ("1", "a%2Fb"):
            bucket.upload_file(tmp_path / "a.parquet", f"days/day={day}/a")
        server.cli("register", "days", "s3a://lake/days/")
        server.cli("analyze", "default.days")
        assert server.json("describe", "days")["rows"] == 1000


def test_the_sample_leads_to_a_join_estimate(server, client, tmp_path):
    write(tmp_path / "taken" / "mine", "kept")
    assert "already exists" in server.cli("sample", tmp_path / "taken", status=1).stderr
    query = server.cli("sample", cwd=tmp_path).stdout.split('"')[1]
    assert "already exists" in server.cli("sample", tmp_path / "again", status=1).stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["sample-warehouse", "taken"]

    server.cli("analyze", "sample")
    files = query
    for name in client.get_all_tables("sample"):
        files = files.replace(
            f"sample.{name}", f"'{tmp_path}/sample-warehouse/{name}/**/*.parquet'"
        )
    assert server.json("estimate", query)["rows"] == pytest.approx(
        len(arrow_table(files)), rel=0.25
    )


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        ("48213E5000 48213E5001", "string"),
        ("12E3 45E6", "string"),
        ("1e999 1e-999", "string"),
        ("1.5E3 2e9", "double"),
        ("19.99 5 -0.5", "decimal(18,2)"),
        ("1.2500 3.1416", "decimal(18,4)"),
        ("12345678901234567890.5 1", "decimal(38,1)"),
        ("0.333 0.5", "double"),
    ],
)
def test_no_type_changes_a_value(server, db, tmp_path, values, kind):
    write(tmp_path / "a.csv", "id,v\n" + "".join(f"1,{value}\n" for value in values.split()))
    assert server.json("register", f"{db}.t", tmp_path)["columns"][1]["type"] == kind


def test_a_header_above_strings_is_taken_with_a_note(server, db, tmp_path):
    write(tmp_path / "a.csv", "ann,paris\nbob,rome\n")
    (note,) = server.json("register", f"{db}.t", tmp_path)["notes"]
    assert "'ann'" in note and "--no_header" in note


@pytest.mark.parametrize(
    ("text", "options", "columns"),
    [
        ("1,a\n2,b\n", ["--no_header"], "_c0 bigint; _c1 string"),
        (
            "1\ta\n2\tb\n",
            ["--no_header", r"--delimiter=\t", "--columns=id int, s"],
            "id int; s string",
        ),
        (
            "x~y\n1~2.5\n2~3\n",
            ["--delimiter=~", "--columns=id,m decimal(9,2)"],
            "id bigint; m decimal(9,2)",
        ),
        ("a;b,c\n1;2,3\n4;5,6\n", ["--delimiter=;", "--columns=a:string,b"], "a string; b string"),
    ],
)
def test_what_a_csv_file_does_not_tell_can_be_given(server, db, tmp_path, text, options, columns):
    write(tmp_path / "a.csv", text)
    assert spelled(server.json("register", f"{db}.t", tmp_path, *options)["columns"]) == columns
    server.cli("analyze", db)
    assert server.json("sql", f"SELECT count(*) FROM {db}.t")["values"] == [2]


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--columns=a", "2 fields, but --columns names 1"),
        ("--columns=a,a", "two columns are named a"),
        ("--columns=a tinyint,b", "column a cannot be tinyint"),
        ("--columns=a float,b", "column a cannot be float"),
        ("--delimiter=tab", "'tab' does not occur"),
        ("--columns=a,b date", "such as 'x'"),
        ("--columns=a money,b", "cannot read --columns at 'a money,b'"),
        ('--delimiter="', "cannot hold a quote"),
    ],
)
def test_hints_that_do_not_fit_the_file_are_refused(server, db, tmp_path, option, message):
    write(tmp_path / "a.csv", "id,s\n30000001,x\n")
    assert message in server.cli("register", f"{db}.t", tmp_path, option, status=1).stderr


@pytest.mark.parametrize(
    ("folder", "text", "note"),
    [("plain", "id;n\n1;1.234\n2;980\n", "thousands"), ("x [1]", "id\n1\n", "'['")],
)
def test_what_may_be_misread_gets_a_note(server, db, tmp_path, folder, text, note):
    write(tmp_path / folder / "a.csv", text)
    assert note in server.json("register", f"{db}.t", tmp_path / folder)["notes"][0]
