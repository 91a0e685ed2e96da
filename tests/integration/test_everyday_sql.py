"""The SQL of dashboards and dbt models, against DuckDB's counts."""

import base64
import datetime
import json

import duckdb
import pytest

from statstore_thrift.estimator.ttypes import EstimatorRequest
from statstore_thrift.objects import ttypes as o
from statstore_thrift.requests.ttypes import InvalidInputException
from support.objects import table
from support.warehouses import parquet_table

TODAY = datetime.datetime.now(datetime.UTC).date()
MONTH = (TODAY - datetime.timedelta(days=400)).replace(day=1)


def shop_of(orders):
    """Three years of orders, up to today."""
    return {
        "orders": f"""SELECT i AS id, (hash(i) % {orders // 8})::INT AS customer,
            DATE '{TODAY}' - (hash(i, 1) % 1095)::INT AS day,
            day + to_seconds((hash(i, 2) % 86400)::INT) AS ts,
            CASE WHEN i % 10 = 0 THEN 'save' || i % 7 END AS coupon,
            ['open', 'paid', 'paid', 'sent'][1 + i % 4] AS status,
            ((hash(i, 3) % 100000) / 100)::DECIMAL(9, 2) AS amount,
            'https://files.example.com/warehouse/invoices/by-customer/2024/' || md5(i::VARCHAR)
                || CASE WHEN i % 60 = 0 THEN '.pdf' ELSE '.html' END AS url
            FROM range({orders}) t(i)""",
        "customers": f"""SELECT i::INT AS id, 'User' || i || '@Mail' || i % 9 || '.example' AS email,
            'c' || i % 12 AS country FROM range({orders // 6}) t(i)""",
        "days": f"""SELECT DATE '{TODAY}' - i::INT AS day, i % 3 = 0 AS is_busy
            FROM range(1500) t(i)""",
    }


@pytest.fixture(scope="module", params=[60_000, 500_000], ids=["small", "sampled"])
def shop(request, server, tmp_path_factory):
    db, folder = f"shop{request.param}", tmp_path_factory.mktemp("shop")
    server.connect().create_database(o.Database(db))
    with duckdb.connect() as engine:
        for name, query in shop_of(request.param).items():
            engine.sql(f"CREATE TABLE {name} AS {query}")
            parquet_table(server, db, name, folder, query)
        server.cli("analyze", db)
        yield (
            lambda sql, *flags: server.json(f"--database={db}", "estimate", sql, *flags),
            engine,
            db,
        )


RANKED = "SELECT *, row_number() OVER (PARTITION BY day ORDER BY ts) AS n FROM orders"
SIZE = "CASE WHEN amount > 950 THEN 'large' ELSE 'small' END"
MONTHLY = "SELECT date_trunc('month', day) AS month, sum(amount) AS total FROM orders GROUP BY 1"
GOLD = "SELECT customer FROM orders WHERE amount > 900"
EARLY = "SELECT id FROM customers WHERE country IN ('c1', 'c2', 'c3')"

# With DuckDB's spelling, where that differs.
QUERIES = [
    f"SELECT * FROM orders WHERE date_trunc('month', day) = DATE '{MONTH}'",
    "SELECT date_trunc('month', day), count(*) FROM orders GROUP BY 1",
    "SELECT * FROM orders WHERE coalesce(coupon, 'none') = 'none'",
    f"SELECT * FROM orders WHERE {SIZE} = 'large'",
    f"SELECT * FROM (SELECT {SIZE} AS size FROM orders) WHERE size = 'large'",
    f"SELECT {SIZE}, count(*) FROM orders GROUP BY 1",
    "SELECT * FROM orders WHERE day >= current_date - INTERVAL 7 DAY",
    f"SELECT * FROM ({RANKED}) WHERE n = 1",
    f"SELECT * FROM ({RANKED}) WHERE n <= 3",
    "SELECT * FROM orders QUALIFY row_number() OVER (PARTITION BY month(day), status ORDER BY ts) = 1",
    "SELECT * FROM orders o JOIN days d ON CAST(o.ts AS DATE) = d.day WHERE d.is_busy",
    "SELECT * FROM orders o JOIN customers c ON CAST(o.customer AS STRING) = CAST(c.id AS STRING)",
    "SELECT * FROM orders WHERE url LIKE '%.pdf'",
    "SELECT * FROM orders WHERE right(url, 4) = '.pdf' AND hour(ts) < 12",
    "SELECT split_part(lower(email), '@', 2) FROM customers GROUP BY ALL",
    "SELECT year(day), upper(status), sum(amount) FROM orders GROUP BY ALL",
    "SELECT floor(amount / 100), count(*) FROM orders GROUP BY 1",
    "SELECT customer FROM orders GROUP BY customer HAVING count(*) > 12",
    "SELECT day FROM orders GROUP BY day HAVING year(day) = year(current_date) - 1",
    f"SELECT * FROM ({MONTHLY}) WHERE month >= DATE '{MONTH}' AND total > 1000",
    f"SELECT * FROM ({MONTHLY}) m JOIN days d ON m.month = d.day WHERE d.is_busy",
    "SELECT status, coupon, count(*) FROM orders GROUP BY ROLLUP (status, coupon)",
    "SELECT status, coupon, grouping(status) FROM orders GROUP BY CUBE (status, coupon)",
    "SELECT count(*) FROM orders GROUP BY status, GROUPING SETS ((day), (coupon), ())",
    f"{GOLD} INTERSECT {EARLY}",
    f"{EARLY} EXCEPT {GOLD}",
    f"SELECT * FROM ({GOLD} UNION ALL {EARLY}) u JOIN customers c ON u.customer = c.id "
    "WHERE c.country = 'c1'",
    "SELECT status FROM orders UNION SELECT country FROM customers UNION SELECT 'paid' FROM days",
    "SELECT * FROM orders o, customers c WHERE (o.customer = c.id AND c.country = 'c1' AND "
    "o.status = 'open') OR (o.customer = c.id AND c.country = 'c2' AND o.amount < 100)",
    (
        "SELECT status, coupon FROM orders GROUP BY status, coupon WITH ROLLUP",
        "SELECT status, coupon FROM orders GROUP BY ROLLUP (status, coupon)",
    ),
    (
        "SELECT date_format(ts, 'yyyy-MM'), customer DIV 1000000 FROM orders GROUP BY 1, 2",
        "SELECT DISTINCT strftime(ts, '%Y-%m') FROM orders",
    ),
    (
        "SELECT * FROM orders WHERE datediff(current_date, day) < 30 AND coupon RLIKE '[12]$'",
        "FROM orders WHERE current_date - day < 30 AND regexp_matches(coupon, '[12]$')",
    ),
    (
        "SELECT * FROM days LATERAL VIEW explode(array(1, 2, 3, 4, 5, 6, 7)) t AS n",
        "FROM days, range(7)",
    ),
    (f"CREATE TABLE gold USING parquet PARTITIONED BY (customer) AS {GOLD}", GOLD),
    (f"INSERT OVERWRITE TABLE gold PARTITION (year = 2024) {GOLD} DISTRIBUTE BY customer", GOLD),
]


def test_estimates_are_within_a_factor_of_two_and_under_their_bounds(shop):
    estimate, engine, _ = shop
    far = []
    for query in QUERIES:
        ours, theirs = (query, query) if isinstance(query, str) else query
        [(true,)] = engine.sql(f"SELECT count(*) FROM ({theirs})").fetchall()
        found = estimate(ours)
        assert found["upper_bound"] is None or found["upper_bound"] >= true, ours
        if not true / 2 <= found["rows"] <= true * 2 or found["guess"]:
            far.append((ours, true, found["rows"], found["guess"]))
    assert not far, "\n".join(map(str, far))


def test_the_first_row_of_each_window_partition_proves_a_key(shop, server):
    for condition, keys in [("n = 1", [["day"]]), ("n < 2", [["day"]]), ("n <= 2", [])]:
        sql = f"SELECT day, status FROM ({RANKED}) WHERE {condition}"
        found = server.json(f"--database={shop[2]}", "keys", sql)["keys"]
        assert [key["columns"] for key in found if key["evidence"] == "proved"] == keys


def test_zero_is_proved_and_the_unknown_is_a_guess(shop):
    estimate = shop[0]
    proved = estimate("SELECT * FROM orders WHERE status = 'lost'")
    assert (proved["rows"], proved["upper_bound"], proved["guess"]) == (0, 0, False)
    assert estimate("SELECT * FROM orders WHERE upper(status) = 'LOST'")["rows"] == 1
    assert estimate("SELECT count(*) FROM orders WHERE is_fraud(url) GROUP BY day")["guess"]
    assert estimate("SELECT * FROM orders LATERAL VIEW explode(split(url, '/')) t AS x")["guess"]


def test_the_dialect_decides_what_double_quotes_and_functions_mean(shop):
    estimate, engine, _ = shop
    sql = """SELECT * FROM orders WHERE "status" = 'open'"""
    (warning,) = estimate(sql)["warnings"]
    assert estimate(sql)["rows"] == 0 and '"status" is read as a string' in warning
    assert not estimate(sql, "--dialect=spark")["warnings"]
    assert not estimate('SELECT * FROM orders WHERE status = "open"')["warnings"]
    assert [(estimate(sql, "--dialect=trino")["rows"],)] == engine.sql(
        f"SELECT count(*) FROM ({sql})"
    ).fetchall()

    halves = "SELECT DISTINCT month(day) / 7 FROM days"
    assert [estimate(halves, f"--dialect={d}")["rows"] for d in ("spark", "trino")] == [12, 2]
    sundays = r"SELECT * FROM days WHERE day_of_week(day) = 7 AND 'a\' <> ''"
    assert estimate(sundays, "--dialect=trino")["rows"] in (214, 215)
    assert estimate(sundays.split(" AND")[0], "--dialect=hive")["guess"]


def test_a_trino_view_is_read_in_trinos_dialect(shop, client):
    estimate, _, db = shop
    definition = {
        "originalSql": 'SELECT "day" FROM "days" WHERE "is_busy"',
        "catalog": "hive",
        "schema": db,
        "columns": [{"name": "busy_day", "type": "date"}],
    }
    view = table(db, "busy", "dummy string")
    view.tableType, view.parameters = "VIRTUAL_VIEW", {"presto_view": "true"}
    view.viewExpandedText = "/* Presto View */"
    encoded = base64.b64encode(json.dumps(definition).encode()).decode()
    view.viewOriginalText = f"/* Presto View: {encoded} */"
    client.create_table(view)
    assert estimate("SELECT busy_day FROM busy")["rows"] == 500


def test_every_connected_subjoin_has_its_rows_and_bound(shop):
    estimate, engine, _ = shop
    tables = {"o": "orders", "c": "customers", "d": "days", "p": "orders"}
    conditions = {
        "oc": "o.customer = c.id",
        "od": "o.day = d.day",
        "cp": "c.id = p.customer",
        "c": "c.country = 'c3' AND c.id < 5000",
        "d": "d.is_busy",
        "p": "p.status = 'open'",
    }

    def join_of(aliases):
        read = [sql for needs, sql in conditions.items() if set(needs) <= set(aliases)]
        sources = ", ".join(f"{tables[alias]} {alias}" for alias in aliases)
        return f"FROM {sources} WHERE {' AND '.join(read) or 'true'}"

    found = estimate(f"SELECT * {join_of(tables)}", "--subjoins")["subjoins"]
    names = sorted("".join(sorted(one["tables"])) for one in found)
    assert names == ["c", "cdo", "cdop", "co", "cop", "cp", "d", "do", "o", "p"]
    for one in found:
        [(true,)] = engine.sql(f"SELECT count(*) {join_of(one['tables'])}").fetchall()
        assert true / 1.5 <= one["rows"] <= true * 1.5 and one["upper_bound"] >= true, one


def test_a_planner_names_its_inputs_and_limits_the_subjoins(shop, client):
    _, engine, database = shop
    inputs = {
        "a": "SELECT o.customer x FROM orders o, days d, days e WHERE o.day = d.day AND d.day = e.day",
        "b": "SELECT id y FROM customers WHERE id < 100",
        "c": "SELECT DISTINCT customer z FROM orders",
    }
    sources = ", ".join(f"({sql}) {alias}" for alias, sql in inputs.items())
    sql = f"SELECT * FROM {sources} WHERE x = y AND y = z"

    def subjoins(**fields):
        request = EstimatorRequest(sql=sql, database=database, join_inputs=list("Abc"), **fields)
        return {"".join(one.tables): one for one in client.subjoins(request).subjoins}

    assert list(subjoins(most_subjoins=6)) == ["a", "b", "c", "ab", "bc", "abc"]
    assert list(subjoins(most_subjoins=1)) == ["a", "b", "c", "ab", "bc"]
    [(true,)] = engine.sql(f"SELECT count(*) FROM ({sql})").fetchall()
    whole = subjoins()["abc"]
    assert true / 2 <= whole.rows <= true * 2 and whole.upper_bound >= true


@pytest.mark.parametrize(
    "sql",
    [
        "INSERT INTO totals SELECT count(*) FROM orders",
        "SELECT count(*) FROM orders GROUP BY GROUPING SETS ((), ())",
        "SELECT count(*) FROM orders QUALIFY row_number() OVER () = 2",
    ],
)
def test_what_only_looks_like_a_count_is_not_answered_from_statistics(shop, client, sql):
    with pytest.raises(InvalidInputException, match="cannot answer"):
        client.answer_query(EstimatorRequest(sql=sql, database=shop[2]))


def test_a_childs_date_that_follows_its_parents_is_noticed(server, db, tmp_path):
    """Two uniform samples of such tables have too few keys in common."""
    tables = {
        "parents": "SELECT i AS id, (hash(i) % 2400)::INT AS day FROM range(3000000) t(i)",
        "children": """SELECT i // 2 AS parent, (hash(i // 2) % 2400 + i % 120)::INT AS day
            FROM range(6000000) t(i)""",
    }
    for name, query in tables.items():
        parquet_table(server, db, name, tmp_path, query)
    server.cli("analyze", db)
    sql = "FROM parents p JOIN children c ON p.id = c.parent WHERE p.day < 1200 AND c.day > 1200"
    [(true,)] = duckdb.sql(
        f"WITH parents AS ({tables['parents']}), children AS ({tables['children']}) "
        f"SELECT count(*) {sql}"
    ).fetchall()
    found = server.json(f"--database={db}", "estimate", f"SELECT * {sql}")
    assert true / 1.5 < found["rows"] < true * 1.5
