import re
import subprocess
import sys
from pathlib import Path

import pytest

from support.objects import longs, set_parameters, statistics, table_stats
from support.spark import VERSIONS, spark_environment, spark_sql


@pytest.mark.parametrize("version", VERSIONS)
def test_the_workload_that_passes_on_apaches_metastore(server, tmp_path, version):
    command = [sys.executable, Path(__file__).with_name("workload.py"), server.uri, tmp_path]
    result = subprocess.run(
        command, capture_output=True, text=True, env=spark_environment(version), timeout=900
    )
    assert result.stdout.endswith("194 passed, 0 failed\n"), result.stdout + result.stderr[-3000:]


@pytest.fixture(scope="module", params=VERSIONS)
def spark(request, server, tmp_path_factory):
    with spark_sql(request.param, server, tmp_path_factory.mktemp("spark")) as run:
        yield run


def test_the_cli_finds_the_key_and_the_join_size_from_sparks_analyze(server, spark, db):
    spark(f"USE {db}")
    spark("CREATE TABLE Customers USING csv AS SELECT id AS Id, id % 10 region FROM range(1000)")
    spark(
        "CREATE TABLE orders USING parquet PARTITIONED BY (day) AS "
        "SELECT id, pmod(hash(id), 1000) customer, CAST(id % 4 AS INT) day FROM range(40000)"
    )
    for name in ("customers", "orders"):
        spark(f"ANALYZE TABLE {name} COMPUTE STATISTICS FOR ALL COLUMNS")
    spark("CREATE VIEW northern AS SELECT Id FROM customers WHERE region = 3")

    keys = server.json("keys", f"{db}.customers")["keys"]
    assert [(key["columns"], key["evidence"]) for key in keys] == [(["id"], "likely")]
    join = "FROM orders o JOIN customers c ON o.customer = c.id"
    for rest in (
        join,
        f"{join} WHERE c.region = 3",
        f"{join} WHERE o.day = 1",
        "FROM orders o LEFT JOIN northern n ON o.customer = n.id",
    ):
        ((true_rows,),) = spark(f"SELECT count(*) {rest}")
        estimate = server.json(f"--database={db}", "estimate", f"SELECT * {rest}")["rows"]
        assert estimate == pytest.approx(int(true_rows), rel=0.1), rest


def test_histograms_cross_the_bridge_both_ways(client, spark, db):
    """Three quarters of the values lie in the first hundredth of the range."""
    for name in ("by_spark", "by_hive"):
        spark(
            f"CREATE TABLE {db}.{name} USING parquet AS "
            "SELECT CAST(IF(id < 3000, id, id * 100) AS INT) Id FROM range(4000)"
        )
    spark("SET spark.sql.statistics.histogram.enabled=true")
    spark(f"ANALYZE TABLE {db}.by_spark COMPUTE STATISTICS FOR COLUMNS id")
    spark("SET spark.sql.statistics.histogram.enabled=false")
    kll = table_stats(client, db, "by_spark", "id", engine="hive")["id"].histogram

    set_parameters(client, db, "by_hive", numRows=4000)
    column = longs("id", 0, 399_900, 0, 4000, histogram=kll)
    client.update_table_column_statistics(statistics(db, "by_hive", [column]))
    ((plan,),) = spark(f"EXPLAIN COST SELECT * FROM {db}.by_hive WHERE id < 2000")
    rows = float(re.search(r"Filter .*rowCount=([\d.E+]+)", plan)[1])
    assert rows == pytest.approx(2000, rel=0.1)
