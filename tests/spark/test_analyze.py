"""analyze on the tables that Spark writes, and Spark on the tables that register makes."""

import re

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import orc

from support.exact import SPARK, assert_exact
from support.spark import VERSIONS, spark_sql

VALUES = {
    "flag boolean": "id % 3 = 0",
    "tiny tinyint": "id % 256 - 128",
    "whole int": "hash(id % 100)",
    "big bigint": "xxhash64(id)",
    "single float": "id / 7",
    "wider double": "IF(id = 1, double('NaN'), (id - 90) / 3)",
    "narrow decimal(7,2)": "id * 0.25 - 9",
    "wide decimal(38,10)": "(id - 9) * 100000000000000000001.5",
    "word string": "concat(repeat('é', id % 5), '\", \\\\', id % 70)",
    "born date": "IF(id = 1, DATE '0001-01-01', date_from_unix_date(int(id) * 40 - 4000))",
    "seen timestamp": "IF(id = 1, TIMESTAMP '9999-12-31 23:59:59', timestamp_millis(id * 987654321))",
}
COLUMNS = "; ".join(VALUES)
FORMATS = {
    "parquet": "USING parquet",
    "orc": "USING orc",
    "csv": "USING csv OPTIONS (header true, sep ';', nullValue 'NA', compression 'gzip')",
    "json": "USING json",
    "hive_parquet": "STORED AS PARQUET",
    "hive_orc": "STORED AS ORC",
    "hive_text": "ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' ESCAPED BY '\\\\'",
}


@pytest.fixture(scope="module", params=VERSIONS)
def spark(request, server, tmp_path_factory):
    with spark_sql(
        request.param, server, tmp_path_factory.mktemp("spark"), interpreted=True
    ) as run:
        run("SET spark.sql.parquet.datetimeRebaseModeInWrite=CORRECTED")
        yield run


@pytest.fixture
def compare(server, client, spark, db):
    def run(name, columns):
        server.cli("analyze", f"{db}.{name}")
        assert_exact(client, db, name, columns, f"{db}.{name}", lambda sql: spark(sql)[0], SPARK)

    return run


@pytest.mark.parametrize("name", FORMATS)
def test_every_type_as_spark_writes_it(spark, compare, db, name):
    selected = ", ".join(
        f"CAST(IF(id % {11 + place} = 0, NULL, {sql}) AS {column.split()[1]}) {column.split()[0]}"
        for place, (column, sql) in enumerate(VALUES.items())
    )
    spark(f"CREATE TABLE {db}.{name} {FORMATS[name]} AS SELECT {selected} FROM range(300)")
    compare(name, COLUMNS)


@pytest.mark.parametrize("zone", ["America/Los_Angeles", "Asia/Kolkata", "GMT+08:00", "GMT-03:30"])
def test_orc_written_in_another_time_zone(spark, compare, db, zone):
    times = ["1969-12-31 20:00:00.5", "1969-12-31 10:00:00.5", "1970-01-01 02:00:00.5"]
    times += ["2024-03-10 01:59:59", "2024-03-10 03:00:00", "2024-07-01 12:00:00.000001"]
    selected = ", ".join(f"TIMESTAMP '{time}' t{place}" for place, time in enumerate(times))
    spark(f"SET TIME ZONE '{zone}'")
    try:
        spark(f"CREATE TABLE {db}.t USING orc AS SELECT {selected}")
    finally:
        spark("SET TIME ZONE 'UTC'")
    compare("t", "; ".join(f"t{place} timestamp" for place in range(len(times))))


def test_parquet_in_the_julian_calendar(spark, compare, db):
    for kind in ("datetime", "int96"):
        spark(f"SET spark.sql.parquet.{kind}RebaseModeInWrite=LEGACY")
    values = "DATE '1000-03-01' + int(id) born, TIMESTAMP '1500-01-01 12:00:00' seen FROM range(9)"
    spark(f"CREATE TABLE {db}.t USING parquet AS SELECT {values}")
    for kind in ("datetime", "int96"):
        spark(f"SET spark.sql.parquet.{kind}RebaseModeInWrite=CORRECTED")
    compare("t", "born date; seen timestamp")


UNTIDY_CSV = (
    '1,plain,2024-01-02\n\n  \n2,"a,b",2024\n3,"a""b",x\n4,"a\\"b\\\\",2024-1-2T03:04:05+01:00\n'
    '5,"",\n6.5, padded ,2024-01-02 03:04\n+7,"open\n8,"a"bcdefghijkl,2024-01-02,extra\n 9\n'
)
UNTIDY = {
    "csv": ("USING csv", UNTIDY_CSV),
    "opencsv": (
        "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'",
        UNTIDY_CSV.replace('+7,"open\n', ""),
    ),
    "text": ("ROW FORMAT DELIMITED FIELDS TERMINATED BY ','", "1.9,\\N\r\n\n x,,soon\n+3,a,b,c"),
    "json": (
        "USING json",
        '{"id": 1, "name": 2, "seen": 86400}\n\n{"id": "2", "name": "é"}\nnonsense\n'
        '{"id": 3, "na\n{"id": 4.5, "name": [1,2], "seen": "2024-01-02T03:04:05Z"}\n',
    ),
}


@pytest.mark.parametrize("name", UNTIDY)
def test_untidy_lines_as_spark_reads_them(spark, compare, db, tmp_path, name):
    clause, content = UNTIDY[name]
    (tmp_path / "part").write_text(content)
    columns = "id int; name string; seen timestamp"
    if name == "opencsv":
        columns = "id string; name string; seen string"
    spark(f"CREATE TABLE {db}.t ({columns.replace(';', ',')}) {clause} LOCATION '{tmp_path}'")
    compare("t", columns)


def test_spark_queries_registered_tables(server, spark, compare, db, tmp_path):
    rows = pa.table({"Id": [1, 2, None], "Name": ["a", None, 'b,"c"'], "tags": [[1], [], None]})
    writers = {
        "parquet": lambda path: pq.write_table(rows, path),
        "orc": lambda path: orc.write_table(rows, path),
        "plain": lambda path: path.write_text("Id,Name\n1,a\nNA,\n"),
        "quoted": lambda path: path.write_text('\ufeffId;Name\r\n1;"a;""b""\r\nc"\r\n\r\n2;\r\n'),
    }
    for name, write in writers.items():
        for directory in ("day=2024-01-02/city=a%2Fb", "day=__HIVE_DEFAULT_PARTITION__/city=c d"):
            (tmp_path / name / directory).mkdir(parents=True)
            write(tmp_path / name / directory / "part")
        server.cli("register", f"{db}.{name}", tmp_path / name)
        server.cli("analyze", f"{db}.{name}")
        counts = spark(f"SELECT day, city, count(*) FROM {db}.{name} GROUP BY 1, 2 ORDER BY 2")
        each = str(server.json("describe", f"{db}.{name}")["rows"] // 2)
        assert counts == [["2024-01-02", "a/b", each], ["None", "c d", each]], name

        server.cli("register", f"{db}.one_{name}", tmp_path / name / directory / "part")
        compare(f"one_{name}", "id bigint; name string")


def test_spark_plans_with_what_analyze_published(server, spark, db):
    """Three quarters of the values lie in the first hundredth of the range."""
    spark(
        f"CREATE TABLE {db}.t USING parquet PARTITIONED BY (part) AS "
        "SELECT IF(id < 3000, id, id * 100) Id, id % 8 kind, id % 2 part FROM range(4000)"
    )
    server.cli("analyze", f"{db}.t")
    spark(f"REFRESH TABLE {db}.t")
    for condition, true_rows in (("id < 2000", 2000), ("kind = 3", 500)):
        ((plan,),) = spark(f"EXPLAIN COST SELECT * FROM {db}.t WHERE {condition}")
        rows = float(re.search(r"Filter .*rowCount=([\d.E+]+)", plan)[1])
        assert rows == pytest.approx(true_rows, rel=0.1), plan
