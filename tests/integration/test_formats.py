"""What analyze reads from each format, against DuckDB's exact answers."""

import base64
import bz2
import gzip
import json
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import orc

from support.exact import arrow_table, assert_like_duckdb
from support.objects import table, table_stats
from support.warehouses import stored_as

EVERY_TYPE = {
    "flag boolean": "i % 3 = 0",
    "tiny tinyint": "(i % 256 - 128)::TINYINT",
    "small smallint": "(i * 7 % 3000 - 1500)::SMALLINT",
    "whole int": "(i * i % 100003 - 50000)::INT",
    "big bigint": "9223372036854775807 - i * 3",
    "single float": "(i % 500 / 7)::FLOAT",
    "wider double": "CASE i % 50 WHEN 1 THEN 'NaN'::DOUBLE ELSE (i - 900) / 3 END",
    "narrow decimal(7,2)": "((i % 999 - 400) * 0.25)::DECIMAL(7,2)",
    "middle decimal(18,4)": "(i * 1234567.8901)::DECIMAL(18,4)",
    "wide decimal(38,10)": "((i - 99)::HUGEINT * 100000000000000000001)::DECIMAL(38,10)",
    "word string": "repeat('é', i % 5) || (i % 700)",
    "raw binary": "encode('b' || (i % 90))",
    "born date": "DATE '1960-01-01' + (i % 9000)::INT",
    "seen timestamp": "TIMESTAMP '1969-12-20 00:00:00' + to_microseconds(i * 987654321)",
}
COLUMNS = "; ".join(EVERY_TYPE)
PAIR = "id int; name string"


@pytest.fixture(scope="module")
def data():
    """More rows than a batch holds, with NULLs in every column."""
    selected = (
        f"CASE WHEN i % {11 + place} > 0 THEN {sql} END AS {column.split()[0]}"
        for place, (column, sql) in enumerate(EVERY_TYPE.items())
    )
    return arrow_table(f"SELECT {', '.join(selected)} FROM range(1, 17000) t(i)")


@pytest.fixture
def analyze(server, client, db, tmp_path):
    """Makes the table `t` over tmp_path, and analyzes it."""

    def run(kind, columns, options=None, parameters=None, status=0):
        made = table(db, "t", columns, location=tmp_path, external=True, parameters=parameters)
        made.sd.serdeInfo.parameters = options or {}
        client.create_table(stored_as(made, kind))
        return server.cli("analyze", f"{db}.t", status=status)

    return run


@pytest.fixture
def expect(client, db):
    return lambda columns, source: assert_like_duckdb(client, db, "t", columns, source)


def pairs(*rows):
    ids, names = zip(*rows, strict=True)
    return pa.table({"id": pa.array(ids, pa.int32()), "name": pa.array(names, pa.string())})


def as_text(value):
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return "NaN" if value != value else str(value)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"use_dictionary": False, "row_group_size": 3000, "compression": "zstd"},
        {"dictionary_pagesize_limit": 2000, "data_page_size": 1000, "data_page_version": "2.0"},
        {"use_deprecated_int96_timestamps": True, "store_decimal_as_integer": True},
    ],
    ids=["dictionary", "plain", "dictionary then plain", "int96"],
)
def test_parquet(analyze, expect, data, tmp_path, options):
    pq.write_table(data, tmp_path / "part", **options)
    analyze("parquet", COLUMNS)
    expect(COLUMNS, f"read_parquet('{tmp_path}/part')")


def test_orc(analyze, expect, data, tmp_path):
    orc.write_table(data, tmp_path / "part", stripe_size=100_000, compression="zlib")
    assert orc.ORCFile(tmp_path / "part").nstripes > 1
    analyze("orc", COLUMNS)
    expect(COLUMNS, data)


@pytest.mark.parametrize("kind", ["parquet", "orc"])
def test_columns_match_by_name_in_any_case_and_may_be_missing_or_nested(
    analyze, expect, client, db, tmp_path, kind
):
    write = pq.write_table if kind == "parquet" else orc.write_table
    nested = [{"id": 50, "tags": ["x"]}, None]
    write(pa.table({"Extra": nested, "ID": pa.array([1, 2], pa.int16())}), tmp_path / "old")
    write(pa.table({"Name": ["a", "bcd"], "extra": nested, "id": [3, 2**40]}), tmp_path / "new")
    write(pa.table({"other": [1]}), tmp_path / "unrelated")
    write(pairs((1, "a")).slice(0, 0), tmp_path / "rowless")
    columns = "id int; extra struct<id:bigint,tags:array<string>>; name string; list array<int>"
    assert "list" in analyze(kind, columns).stderr
    leaf = table_stats(client, db, "t", "extra.id")["extra.id"]
    assert (leaf.highValue, leaf.numNulls) == (50, 3)
    expect(PAIR, pairs((1, None), (2, None), (3, "a"), (None, "bcd"), (None, None)))


@pytest.mark.parametrize("kind", ["int96", "orc"])
def test_timestamps_beyond_the_range_of_nanoseconds(analyze, expect, tmp_path, kind):
    times = [datetime(1, 1, 1), None, datetime(2024, 2, 29, 1), datetime(9999, 12, 31, 23, 59, 59)]
    rows = pa.table({"seen": pa.array(times, pa.timestamp("us")), "id": [1, 2, 3, 4]})
    if kind == "orc":
        orc.write_table(rows, tmp_path / "part")
    else:
        pq.write_table(rows, tmp_path / "part", use_deprecated_int96_timestamps=True)
    analyze("orc" if kind == "orc" else "parquet", "seen timestamp; id bigint")
    expect("seen timestamp; id bigint", rows)


@pytest.mark.parametrize("version", ["0.11", "0.12"])
@pytest.mark.parametrize("compression", ["uncompressed", "zlib", "snappy", "lz4", "zstd"])
def test_orc_timestamps_in_every_encoding(analyze, expect, tmp_path, version, compression):
    """Each column draws another kind of run from the writer, over several chunks and stripes."""
    micros = {
        "steady": "i * 60000000",
        "falling": "-(i * i) * 1000000",
        "repeated": "i // 5 % 3 * 86400000000 + 250000",
        "scattered": "(hash(i) % 300000000000000000)::BIGINT - 60000000000000000",
        "spiky": "(hash(i) % 100 + IF(i % 97 = 0, 90000000000, 0))::BIGINT * 1000000",
        "gappy": "IF(i % 3 = 0 OR i // 1000 = 7, NULL, i * 1001)",
    }
    selected = (f"make_timestamp({sql}) AS {name}" for name, sql in micros.items())
    rows = arrow_table(f"SELECT {', '.join(selected)} FROM range(1, 30000) t(i)")
    options = {"file_version": version, "compression": compression, "stripe_size": 200_000}
    orc.write_table(rows, tmp_path / "part", **options)
    columns = "; ".join(f"{name} timestamp" for name in micros)
    analyze("orc", columns)
    expect(columns, rows)


def test_orc_without_column_names_is_read_by_position(analyze, expect, tmp_path):
    rows = pairs((1, "a"), (2, "bc"))
    orc.write_table(rows.rename_columns(["_col0", "_col1"]), tmp_path / "part")
    analyze("orc", PAIR)
    expect(PAIR, rows)


@pytest.mark.parametrize("kind", ["text", "opencsv"])
def test_delimited_text(analyze, expect, data, tmp_path, kind):
    def line(row):
        if kind == "text":
            return "\1".join("\\N" if v is None else as_text(v) for v in row.values())
        return ",".join('""' if v is None else f'"{as_text(v)}"' for v in row.values())

    if kind == "opencsv":
        data = data.drop_null()
    (tmp_path / "part").write_text("".join(line(row) + "\n" for row in data.to_pylist()))
    analyze(kind, COLUMNS)
    expect(COLUMNS, data)


@pytest.mark.parametrize("kind", ["json", "hcatalog", "openx"])
def test_json_lines(analyze, expect, data, tmp_path, kind):
    def literal(value):
        return str(value) if isinstance(value, Decimal) else json.dumps(value, default=as_text)

    lines = (
        ", ".join(f'"{key.title()}": {literal(v)}' for key, v in row.items() if v is not None)
        for row in data.to_pylist()
    )
    (tmp_path / "part").write_text("".join(f'{{"x": [{{"big": 1}}], {x}}}\n' for x in lines))
    analyze(kind, COLUMNS)
    expect(COLUMNS, data)


COMMA = {"field.delim": ","}
TWO = [(1, "a"), (2, "bc")]
LINES = {
    "crlf": ("text", COMMA, b"1,a\r\n2,bc\r\n", TWO),
    "cr": ("text", COMMA, b"1,a\r2,bc\r", TWO),
    "no final newline": ("text", COMMA, b"1,a\n2,bc", TWO),
    "byte order mark": ("text", COMMA, b"\xef\xbb\xbf1,a\n2,bc\n", TWO),
    "delimiter by number": ("text", {"serialization.format": "9"}, b"1\ta\n2\tbc\n", TWO),
    "delimiter beyond ascii": ("text", {"field.delim": "þ"}, b"1\xfea\n2\xfebc\n", TWO),
    "malformed and missing": (
        "text",
        COMMA,
        b"x,\n 1,\\N\n2147483648\n\n-7.9,a,extra\n",
        [(None, ""), (None, None), (None, None), (None, None), (-7, "a")],
    ),
    "null format": (
        "text",
        COMMA | {"serialization.null.format": ""},
        b"1,\n2,\\N\n",
        [(1, None), (2, "\\N")],
    ),
    "escapes": (
        "text",
        COMMA | {"escape.delim": "\\"},
        b"1,a\\,b\\\\\\n,c\n2,\\N\n",
        [(1, "a,b\\\n"), (2, None)],
    ),
    "last column takes the rest": (
        "text",
        COMMA | {"serialization.last.column.takes.rest": "true"},
        b"1,a,b\n",
        [(1, "a,b")],
    ),
    "header and footer": (
        "text",
        COMMA | {"skip.header.line.count": "2", "skip.footer.line.count": "2"},
        b"7,title\nid,name\n1,a\n2,bc\n\n9,total\n",
        TWO,
    ),
    "encoding": (
        "text",
        COMMA | {"serialization.encoding": "windows-1252"},
        "1,5 €\n".encode("cp1252"),
        [(1, "5 €")],
    ),
    "quotes": (
        "opencsv",
        {},
        b'1,"a,b"\n2,"say ""x"""\n3,"\\"y"\n4,\n5\n',
        [(1, "a,b"), (2, 'say "x"'), (3, '"y'), (4, ""), (5, None)],
    ),
    "other quotes": ("opencsv", {"separatorChar": ";", "quoteChar": "'"}, b"1;'a;b'", [(1, "a;b")]),
    "json values": (
        "json",
        {},
        b'{"id": "1", "name": "\\u00e9"}\n{"id": null, "name": {"a": [1, 2]}}\n{"name": 1.50}\n{}',
        [(1, "é"), (None, '{"a":[1,2]}'), (None, "1.50"), (None, None)],
    ),
    "openx options": (
        "openx",
        {"mapping.name": "Full Name", "ignore.malformed.json": "true"},
        b'{"id": 1, "full name": "a"}\n{"id": 2, "na\n',
        [(1, "a"), (None, None)],
    ),
}


@pytest.mark.parametrize("case", LINES)
def test_lines_are_read_as_hive_reads_them(analyze, expect, tmp_path, case):
    kind, options, content, rows = LINES[case]
    (tmp_path / "part").write_bytes(content)
    analyze(kind, PAIR, options)
    expect(PAIR, pairs(*rows))


def test_text_is_rounded_and_cut_to_its_type(analyze, expect, tmp_path):
    (tmp_path / "part").write_text("1.005,ééééé,2024-2-3\n-1e2,a,2023-02-29\n1000,b,soon\n")
    columns = "price decimal(5,2); code varchar(3); born date"
    analyze("text", columns, COMMA)
    prices = [Decimal("1.01"), Decimal("-100.00"), None]
    days = [date(2024, 2, 3), None, None]
    expect(columns, pa.table({"price": prices, "code": ["ééé", "a", "b"], "born": days}))


def test_compressed_files_of_several_members(analyze, expect, client, db, tmp_path):
    packers = {"gz": gzip.compress, "bz2": bz2.compress}
    packers["zst"] = lambda content: pa.compress(content, "zstd", asbytes=True)
    for suffix, pack in packers.items():
        (tmp_path / f"part.{suffix}").write_bytes(pack(b"id,name\n1,a\r") + pack(b"\n2,bc\n"))
    (tmp_path / "empty.gz").touch()
    analyze("text", PAIR, COMMA, {"skip.header.line.count": "1"})
    expect(PAIR, pairs(*TWO * 3))
    assert client.get_table(db, "t").parameters["rawDataSize"] == "21"


def test_each_line_of_a_large_file_is_read_once(analyze, client, db, tmp_path):
    """The lines' length is odd, so the ends of blocks and splits fall at many places in them."""
    line, count = b"12345," + b"x" * 53 + b"\r\n", 2_300_000
    with (tmp_path / "part").open("wb") as file:
        file.writelines([b"id,name\n", *[line * 1000] * (count // 1000)])
    analyze("text", "id int", COMMA, {"skip.header.line.count": "1"})
    (tmp_path / "part").unlink()
    parameters = client.get_table(db, "t").parameters
    assert (parameters["numRows"], parameters["rawDataSize"]) == (str(count), str(count * 59))


UNREADABLE = {
    "cut.gz": ("text", lambda: gzip.compress(b"1\n" * 1000)[:-12], "runcated"),
    "long.gz": ("text", lambda: gzip.compress(b"x" * 17_000_000, 1), "longer than 16 MB"),
    "part.snappy": ("text", lambda: b"1", "compressed as .snappy"),
    "pretty.json": ("json", lambda: b'{\n"id": 1\n}', "one JSON object on each line"),
    "text.orc": ("orc", lambda: b"1,a\n", "ORC"),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_an_unreadable_file_is_named_with_the_cause(analyze, tmp_path, name):
    kind, content, cause = UNREADABLE[name]
    (tmp_path / name).write_bytes(content())
    message = analyze(kind, PAIR, status=1).stderr
    assert name in message and cause in message


SPARK_SOURCE = "spark.sql.sources.provider"


@pytest.mark.parametrize(
    ("kind", "options", "parameters", "named"),
    [
        ("text", {"timestamp.formats": "millis"}, {}, "timestamp.formats"),
        ("text", {"serialization.encoding": "UTF-16"}, {}, "serialization.encoding"),
        ("text", {"timestampFormat": "dd.MM.yy"}, {SPARK_SOURCE: "csv"}, "dd.MM.yy"),
        ("text", {}, {SPARK_SOURCE: "jdbc"}, "jdbc"),
        ("text", {}, {"storage_handler": "HBaseStorageHandler"}, "HBaseStorageHandler"),
        ("parquet", {}, {"table_type": "ICEBERG"}, "Iceberg"),
        ("parquet", {}, {SPARK_SOURCE: "delta"}, "Delta"),
        ("parquet", {}, {SPARK_SOURCE: "hudi"}, "Hudi"),
    ],
)
def test_what_would_be_misread_is_refused(analyze, tmp_path, kind, options, parameters, named):
    (tmp_path / "part").write_text("1\n")
    assert named in analyze(kind, "seen timestamp", options, parameters, status=1).stderr
