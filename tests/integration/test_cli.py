"""The estimator over stored statistics, through the command line and through Thrift."""

import json

import pytest

from statstore_thrift.estimator import ttypes as e
from statstore_thrift.objects import ttypes as o
from statstore_thrift.requests import ttypes as r
from support.objects import longs, partition, statistics, table
from support.processes import clean_environment, free_port

JOIN = "SELECT * FROM sales s JOIN shops d ON s.shop = d.id"


@pytest.fixture(scope="module")
def run(server):
    """Runs the CLI on 100 shops, and 4 days of 1,000 sales each."""
    client = server.connect()
    client.create_database(o.Database("shop"))
    client.create_table(table("shop", "shops", "id int; city int", parameters={"numRows": "100"}))
    columns = [longs("id", 1, 100, 0, 100), longs("city", 1, 10, 0, 10)]
    client.update_table_column_statistics(statistics("shop", "shops", columns))
    client.create_table(table("shop", "sales", "id int; shop int", "day int"))
    for day in range(4):
        client.add_partition(partition("shop", "sales", day, parameters={"numRows": "1000"}))
        ids = longs("id", day * 1000, day * 1000 + 999, 0, 1000)
        client.update_partition_column_statistics(
            statistics("shop", "sales", [ids, longs("shop", 1, 100, 0, 100)], f"day={day}")
        )
    client.create_table(table("shop", "bare"))
    return lambda *arguments, **options: server.cli("--database=shop", *arguments, **options)


def answer(run, *arguments):
    return json.loads(run(*arguments, "--json").stdout)


def keys(run, *arguments):
    return [(key["columns"], key["evidence"]) for key in answer(run, "keys", *arguments)["keys"]]


def test_keys(run):
    assert keys(run, "shops") == [(["id"], "likely")]
    assert keys(run, "SELECT city, id AS renamed FROM `shop`.shops") == [(["renamed"], "likely")]
    assert keys(run, "sales") == [(["id"], "likely")]
    assert "(id)  likely" in run("keys", "shops").stdout


def test_estimates_follow_pruning_and_the_key_sides_filter(run):
    assert answer(run, "estimate", JOIN)["rows"] == 4000
    assert answer(run, "estimate", f"{JOIN} WHERE day >= 2")["rows"] == 2000
    filtered = answer(run, "estimate", f"{JOIN} WHERE day = 1 AND city = 3")
    assert (filtered["rows"], filtered["upper_bound"]) == (100, None)
    assert "sales" in json.dumps(filtered["plan"])
    assert "shops" in run("estimate", JOIN).stdout


def test_the_hive_model_shrinks_a_left_join_and_the_default_does_not(run):
    query = "SELECT * FROM sales s LEFT JOIN (SELECT id FROM shops WHERE city = 3) d ON shop = d.id"
    assert answer(run, "estimate", query)["rows"] == 4000
    assert answer(run, "--model=hive", "estimate", query)["rows"] == 400


def test_a_file_gets_a_line_for_each_query_even_one_that_fails(run, tmp_path):
    script = tmp_path / "queries.sql"
    script.write_bytes(f"\ufeff-- a;\r\n{JOIN};\r\nSELECT no FROM shops;\r\nTABLE shops".encode())
    result = run("estimate", f"--file={script}", "--json", status=1)
    assert [json.loads(line)["rows"] for line in result.stdout.splitlines()] == [4000, None, 100]
    assert "query 2" in result.stderr

    script.write_bytes("-- a\rSELECT\u00a0id\u00a0FROM shops -- b\rWHERE city = 1;".encode())
    assert answer(run, "estimate", f"--file={script}")["rows"] == 10

    script.write_text(JOIN, encoding="utf-16")
    assert "not UTF-8" in run("estimate", f"--file={script}", status=1).stderr


def test_describe(run):
    found = answer(run, "describe", "shop.sales")
    assert (found["rows"], found["sample_rows"], found["synopsis_bytes"]) == (4000, 0, 0)
    columns = [(c["name"], c["distinct"], c["high"]) for c in found["columns"]]
    assert columns == [("id", 4000, "3999"), ("shop", 100, "100"), ("day", 4, "3")]
    text = run("describe", "sales").stdout
    assert "4,000 rows" in text and " ago" in text
    assert answer(run, "describe", "bare")["rows"] is None


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["estimate", "SELECT * FROM bare"], "ANALYZE"),
        (["estimate", "SELECT nonesuch FROM shops"], "nonesuch"),
        (["estimate", "SELECT DISTINCT ON (id) id FROM shops"], "DISTINCT ON"),
        (["keys", "nonesuch"], "nonesuch"),
        (["describe", "nonesuch"], "shop.nonesuch table not found"),
        (["estimate", "--file=nonesuch.sql"], "No such file"),
        (["estimate", "SELECT", "1"], "in quotes"),
        (["--model=x", "keys", "shops"], "--model"),
        (["explode"], "unknown command"),
    ],
)
def test_errors_name_their_cause(run, arguments, cause):
    result = run(*arguments, status=1)
    assert cause in result.stderr and result.stdout == ""


def test_an_unreachable_server_is_named(run):
    uri = f"thrift://127.0.0.1:{free_port()}"
    assert uri in run(f"--server={uri}", "locks", status=1).stderr


def test_flags_are_read_from_the_environment(server, run):
    env = clean_environment(STATSTORE_DATABASE="shop", STATSTORE_JSON="true")
    assert json.loads(server.cli("describe", "shops", env=env).stdout)["rows"] == 100


def test_a_generated_client_reads_statistics_and_asks_the_estimator(client, run):
    stats = client.get_table_statistics_req(r.TableStatsRequest("shop", "shops", ["id"]))
    assert stats.tableStats[0].statsData.longStats.numDVs == 100
    assert client.estimate(e.EstimatorRequest(sql=JOIN, database="shop")).rows == 4000
    with pytest.raises(r.InvalidInputException):
        client.estimate(e.EstimatorRequest())


def test_a_plan_can_be_given_as_a_structure(client, run):
    nodes = [
        e.PlanNode(e.PlanOperator.SCAN, table="sales"),
        e.PlanNode(e.PlanOperator.SCAN, table="shops"),
        e.PlanNode(e.PlanOperator.FILTER, [1], condition="city = 3"),
        e.PlanNode(e.PlanOperator.JOIN, [0, 2], condition="sales.shop = shops.id"),
        e.PlanNode(e.PlanOperator.PROJECT, [3], expressions=["city", "sales.id AS sale"]),
    ]
    request = e.EstimatorRequest(plan=e.QueryPlan(nodes), database="shop")
    assert client.estimate(request).rows == pytest.approx(400)
    assert [key.columns for key in client.unique_keys(request).keys] == [["sale"]]
    nodes[2].inputs = [4]
    with pytest.raises(r.InvalidInputException):
        client.estimate(request)
