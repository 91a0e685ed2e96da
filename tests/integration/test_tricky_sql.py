"""SQL that is easy to misread. The true counts are Spark's."""

import pytest

from statstore_thrift.objects import ttypes as o
from support.warehouses import parquet_table

TABLES = {
    "t": """SELECT i::INT AS id, (i % 10)::INT AS k, CASE WHEN i % 3 > 0 THEN (i % 7)::INT END AS n,
        [i, i + 1] AS arr, MAP {1: 1, 2: 1} AS m, 'Zo' || ['ë', 'ey'][1 + i % 2] AS name
        FROM range(1000) t(i)""",
    "u": "SELECT i::INT AS id, (i % 5)::INT AS k, NULL::INT AS n FROM range(100) t(i)",
    "w": 'SELECT i AS id, i % 3 AS "all" FROM range(9) t(i)',
}


@pytest.fixture(scope="module")
def ask(server, tmp_path_factory):
    server.connect().create_database(o.Database("tricky"))
    for name, query in TABLES.items():
        parquet_table(server, "tricky", name, tmp_path_factory.mktemp("tricky"), query)
    server.cli("analyze", "tricky")
    return lambda *arguments: server.json("--database=tricky", *arguments)


@pytest.mark.parametrize(
    ("sql", "true"),
    [
        ("SELECT * FROM t WHERE id IN (SELECT CAST(min(c) AS int) FROM explode(arr) x(c))", 1000),
        ("SELECT (SELECT max(id) FROM u WHERE u.k = t.k), count(*) FROM t GROUP BY ALL", 6),
        ("SELECT k, uuid(), count(*) FROM t GROUP BY ALL", 1000),
        ("SELECT count(*) FROM w GROUP BY ALL", 3),
        ("SELECT explode(array(count(*), 1)) FROM t WHERE k = 99", 2),
        ("SELECT k, explode(collect_list(id)) FROM t GROUP BY k", 1000),
    ],
)
def test_a_bound_is_not_below_the_truth(ask, sql, true):
    found = ask("estimate", sql)
    assert found["rows"] >= 1 and (found["upper_bound"] is None or found["upper_bound"] >= true)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT k, explode(array(1, 1)) c FROM t GROUP BY ALL",
        "SELECT id + k a, k + id b FROM t GROUP BY ROLLUP (id + k, k + id)",
        "SELECT DISTINCT k, stack(2, 1, 2, 1, 3) FROM t",
        "SELECT DISTINCT k, explode(m) FROM t",
    ],
)
def test_a_key_that_may_repeat_is_not_proved(ask, sql):
    assert "proved" not in [key["evidence"] for key in ask("keys", sql)["keys"]]


def test_a_subjoin_has_only_its_own_conditions_and_a_subquery_its_own_name(ask):
    sql = """SELECT * FROM t JOIN u ON t.k = u.k
        JOIN (SELECT id, 3 c FROM u) v ON v.id = u.id AND t.n = v.c"""
    found = {" ".join(one["tables"]): one for one in ask("estimate", "--subjoins", sql)["subjoins"]}
    assert found["t u"]["upper_bound"] >= 10_000 and "u v" in found


@pytest.mark.parametrize(
    ("sql", "true"),
    [
        ("SELECT * FROM t WHERE name LIKE 'Zo_'", 500),
        ("SELECT k FROM t EXCEPT ALL SELECT k FROM u", 900),
        ("SELECT k FROM t INTERSECT ALL SELECT k FROM u", 100),
        ("SELECT id FROM t GROUP BY 1 HAVING id >= 990 QUALIFY rank() OVER (ORDER BY id) < 4", 3),
        ("SELECT lag(n) IGNORE NULLS OVER (ORDER BY id) FROM t", 1000),
    ],
)
def test_an_estimate_is_close(ask, sql, true):
    assert true / 1.2 <= ask("estimate", sql)["rows"] <= true * 1.2


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT * FROM t JOIN u ON t.n <=> u.n",
        "SELECT id, k FROM t EXCEPT SELECT id, k FROM t",
        "SELECT * FROM t QUALIFY row_number() OVER (PARTITION BY n ORDER BY id) > 50",
        "SELECT * FROM (SELECT * FROM t ORDER BY id DESC LIMIT 10) WHERE id > 900",
        "SELECT * FROM (VALUES (3)) v (k) JOIN t USING (k)",
        "SELECT * FROM t WHERE k = (SELECT max(k) FROM u)",
    ],
)
def test_an_assumption_makes_a_guess(ask, sql):
    assert ask("estimate", sql)["guess"]


def test_a_group_of_a_rollup_in_having_costs_no_bound(ask):
    assert ask("estimate", "SELECT k FROM t GROUP BY ROLLUP (k) HAVING k > 3")["upper_bound"]


def test_what_would_grow_without_end_is_refused_or_guessed(ask, server):
    views = "SELECT 1 FROM t " + "LATERAL VIEW " * 9000
    assert "Cannot parse" in server.cli("estimate", views, status=1).stderr
    choice = "k"
    for _ in range(60):
        choice = f"CASE {choice} WHEN 1 THEN 2 WHEN 2 THEN 1 END"
    assert ask("estimate", f"SELECT * FROM t WHERE {choice} = 1")["guess"]
    long = f"regexp_replace('{'a' * 60_000}', 'a', '{'b' * 60_000}')"
    assert ask("estimate", f"SELECT * FROM t WHERE name = {long}")["rows"] == 1
