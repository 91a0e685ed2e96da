"""Estimates from synopses, against DuckDB's counts."""

import random

import duckdb
import pytest

from statstore_thrift.estimator.ttypes import EstimatorRequest
from statstore_thrift.objects import ttypes as o
from statstore_thrift.requests.ttypes import InvalidInputException
from support.objects import longs, partition, statistics, table
from support.warehouses import parquet_table, text_table

# A few users place most orders, and they are the ones with a high score.
SHOP = {
    "users": """SELECT i::INT AS id, (20000 // (i + 1))::INT AS score, 'c' || i % 7 AS country,
        DATE '2020-01-01' + (i % 1000)::INT AS joined FROM range(20000) t(i)""",
    "orders": """SELECT i::INT AS id, floor(20000 * pow(hash(i) % 10007 / 10007, 4))::INT AS buyer,
        (i % 300)::INT AS item, (i % 300 // 3)::INT AS price, (i % 20)::INT AS week,
        CASE WHEN i % 4 = 0 THEN 'gift ' || i % 3 END AS note FROM range(80000) t(i)""",
    "items": "SELECT i::INT AS id, 'c' || i % 7 AS country FROM range(400) t(i)",
}
JOINED = "FROM orders o JOIN users u ON o.buyer = u.id"


@pytest.fixture(scope="module")
def engine():
    with duckdb.connect() as connection:
        for name, query in SHOP.items():
            connection.sql(f"CREATE TABLE {name} AS {query}")
        connection.sql("CREATE VIEW keen AS FROM users WHERE score > 20")
        yield connection


@pytest.fixture(scope="module", params=["whole", "by_week"])
def shop(request, server, tmp_path_factory):
    client, db, folder = server.connect(), request.param, tmp_path_factory.mktemp("shop")
    client.create_database(o.Database(db))
    for name, query in SHOP.items():
        parquet_table(
            server,
            db,
            name,
            folder,
            query,
            "week" if (db, name) == ("by_week", "orders") else None,
        )
    view = table(db, "keen", "id int; score int; country string; joined date")
    view.tableType, view.viewExpandedText = "VIRTUAL_VIEW", "SELECT * FROM users WHERE score > 20"
    client.create_table(view)
    server.cli("analyze", db)
    return db


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT * FROM orders WHERE item < 30 AND price < 10",
        "SELECT * FROM orders WHERE note LIKE 'gift%' AND NOT week IN (0, 4)",
        "SELECT * FROM users WHERE joined >= DATE '2022-01-01' - INTERVAL '1' YEAR OR score > 5",
        f"SELECT * {JOINED} WHERE u.score > 100",
        f"SELECT * {JOINED} WHERE u.score = 1 AND o.week BETWEEN 3 AND 9",
        f"SELECT * {JOINED} WHERE u.score > 100 OR o.price < 5",
        f"SELECT * {JOINED} AND o.price < u.score",
        f"SELECT * {JOINED} JOIN items i ON i.id = o.item AND i.country = u.country",
        "SELECT * FROM orders a JOIN orders b ON a.buyer = b.buyer WHERE a.price < 20",
        "SELECT * FROM orders JOIN keen ON buyer = keen.id",
        "SELECT * FROM users u LEFT JOIN orders o ON o.buyer = u.id WHERE o.id IS NULL",
        "SELECT * FROM items i FULL JOIN orders o ON o.item = i.id AND i.id > 150",
        "SELECT * FROM items a JOIN items b ON a.id < b.id AND b.id < 100",
        "SELECT * FROM orders WHERE buyer IN (SELECT id FROM users WHERE score > 100)",
        "SELECT * FROM items i WHERE NOT EXISTS (SELECT 1 FROM orders WHERE item = i.id)",
        "SELECT DISTINCT item, price FROM orders",
        f"WITH j AS (SELECT country, week {JOINED}) SELECT country, week FROM j GROUP BY 1, 2",
        "SELECT id FROM keen UNION ALL (SELECT buyer FROM orders WHERE price = 3 LIMIT 500)",
    ],
)
def test_skew_and_correlation_are_seen(client, engine, shop, sql):
    (truth,) = engine.sql(f"SELECT count(*) FROM ({sql})").fetchall()[0]
    answer = client.estimate(EstimatorRequest(sql, database=shop))
    assert truth / 1.5 <= answer.rows <= truth * 1.5, answer.text
    assert answer.upper_bound >= truth


def test_synopses_and_plain_statistics_mix_in_one_query(server, client, engine, shop):
    client.create_table(
        table(shop, "weeks", "week int", parameters={"numRows": "20", "totalSize": "9"})
    )
    client.update_table_column_statistics(statistics(shop, "weeks", [longs("week", 0, 19, 0, 20)]))
    sql = "SELECT * FROM weeks w JOIN orders o ON o.week = w.week JOIN users u ON o.buyer = u.id WHERE u.score > 100"
    (truth,) = engine.sql(f"SELECT count(*) {JOINED} WHERE u.score > 100").fetchall()[0]
    answer = server.json(f"--database={shop}", "estimate", sql)
    assert answer["rows"] == pytest.approx(truth, rel=0.2)
    assert answer["upper_bound"] is None


def test_an_unknown_predicate_is_a_labelled_guess(server, shop):
    plan = server.json(
        "estimate", f"SELECT * FROM {shop}.orders WHERE my_udf(note) AND price < 50"
    )["plan"]
    assert plan["guess"] and plan["rows"] == pytest.approx(20000, rel=0.05)


def test_a_key_join_cannot_blow_up_and_a_many_to_many_one_is_pointed_out(server, shop):
    safe = server.json(f"--database={shop}", "estimate", f"SELECT * {JOINED}")
    assert safe["upper_bound"] == 80000
    assert [warning.split(" has ")[0] for warning in safe["warnings"]] == [
        "heavy key: orders.buyer = 0"
    ]
    text = server.cli(
        f"--database={shop}", "estimate", "SELECT * FROM users JOIN items USING (country)"
    ).stdout
    assert "warning: many-to-many join on" in text and "at most" in text


def test_the_suggested_order_starts_with_the_smallest_join(server, shop):
    sql = f"SELECT * {JOINED} JOIN items i ON i.id = o.item WHERE "
    for condition, last in [
        ("u.score = 1 AND i.country <> 'c1'", "i"),
        ("u.score > 100 AND i.country = 'c1'", "u"),
    ]:
        assert (
            server.json(f"--database={shop}", "estimate", sql + condition)["join_order"][-1] == last
        )


def test_a_star_of_many_tables_and_a_long_filter_are_estimated(server, client, db, tmp_path):
    columns = ", ".join(f"(hash(i, {n}) % 100)::INT AS k{n}" for n in range(15))
    parquet_table(server, db, "fact", tmp_path, f"SELECT {columns} FROM range(5000) t(i)")
    parquet_table(server, db, "dim", tmp_path, "SELECT i::INT AS id FROM range(100) t(i)")
    server.cli("analyze", db)
    joins = " ".join(f"JOIN dim d{n} ON k{n} = d{n}.id" for n in range(15))
    answer = client.estimate(EstimatorRequest(f"SELECT 1 FROM fact {joins}", database=db))
    assert answer.rows == pytest.approx(5000, rel=0.05) and answer.join_order == []
    guesses = " AND ".join(f"f{n}(k1)" for n in range(130))
    sql = f"SELECT 1 FROM fact JOIN dim ON k0 = id WHERE k2 < 50 AND {guesses}"
    assert client.estimate(EstimatorRequest(sql, database=db)).rows == 1


def test_the_sample_is_not_used_for_a_partition_that_it_has_not_seen(server, client, db):
    text_table(
        client,
        db,
        "t",
        "id int",
        {(p,): [(p * 100 + i,) for i in range(100)] for p in range(9)},
        "p int",
    )
    server.cli("analyze", db)
    client.add_partition(partition(db, "t", 9, parameters={"numRows": "100", "totalSize": "400"}))
    client.update_partition_column_statistics(
        statistics(db, "t", [longs("id", 900, 999, 0, 100)], "p=9")
    )
    assert server.json("estimate", f"SELECT * FROM {db}.t WHERE p = 9 AND id >= 950")[
        "rows"
    ] == pytest.approx(50)


def test_a_database_cannot_name_another_catalog_than_the_request(client):
    with pytest.raises(InvalidInputException, match="catalog"):
        client.estimate(EstimatorRequest("t", database="@spark#default"))


def random_rows(chance, rows):
    """Integers and text that are unique, uniform, skewed or NULL."""
    shapes = [
        "i",
        "hash(i, {0}) % 5",
        "hash(i, {0}) % (i // 2 + 1)",
        "nullif(hash(i, {0}) % 40, 1)",
        "nullif(i, 2)",
    ]
    a, b, c = (chance.choice(shapes).format(chance.random()) for _ in range(3))
    return f"SELECT ({a})::INT a, ({b})::BIGINT b, 's' || ({c}) s, (i % 3)::INT p FROM range({rows}) t(i)"


def random_query(chance, names):
    def condition(alias):
        n = chance.randint(0, 6)
        forms = [
            f"a = {n}",
            f"b < {n}",
            f"s = 's{n}'",
            f"p = {n % 3}",
            "b IS NULL",
            f"a IN ({n}, 2.0)",
        ]
        return f"{alias}.{chance.choice([*forms, f'b <> {n}', f'a % 2 = {n % 2}'])}"

    def source():
        name = chance.choice(names)
        forms = [name] * 5 + [
            f"(SELECT DISTINCT a, b, s, p FROM {name})",
            f"(SELECT * FROM {name} UNION ALL SELECT * FROM {name})",
        ]
        return chance.choice(forms)

    def match(one, other):
        pairs = chance.sample(
            ["a = {}.a", "a = {}.b", "b = {}.b", "s = {}.s", "b IS NOT DISTINCT FROM {}.b"],
            chance.randint(1, 2),
        )
        return " AND ".join(f"{one}.{pair.format(other)}" for pair in pairs)

    sql = f"FROM {source()} t0"
    count = chance.randint(1, 3)
    for i in range(1, count):
        sql += f" {chance.choice(['', '', 'LEFT', 'RIGHT', 'FULL'])} JOIN {source()} t{i} ON {match(f't{i}', f't{chance.randrange(i)}')}"
    where = [condition(f"t{chance.randrange(count)}") for _ in range(chance.randint(0, 2))]
    if chance.random() < 0.25:
        where.append(
            f"{chance.choice(['', 'NOT'])} EXISTS (SELECT 1 FROM {source()} e WHERE {match('e', 't0')})"
        )
    if where:
        sql += " WHERE " + chance.choice([" AND ", " AND ", " OR "]).join(where)
    return f"SELECT {chance.choice(['1', '1', 'DISTINCT t0.a', f'DISTINCT t0.s, t{count - 1}.b'])} {sql}"


@pytest.mark.parametrize(
    ("seed", "sizes"), [(1, [0, 1, 7, 30]), (2, [3, 12, 60, 90]), (3, [40, 9000])]
)
def test_no_upper_bound_is_below_the_truth(server, client, db, tmp_path, seed, sizes):
    chance = random.Random(seed)
    with duckdb.connect() as engine:
        names = [f"r{i}" for i in range(len(sizes))]
        for name, rows in zip(names, sizes, strict=True):
            engine.sql(f"CREATE TABLE {name} AS {random_rows(chance, rows)}")
            parquet_table(
                server,
                db,
                name,
                tmp_path,
                f"FROM {name}",
                "p" if rows and chance.random() < 0.5 else None,
                engine,
            )
        server.cli("analyze", db, "--groups=a,b")
        bounded = 0
        for sql in (random_query(chance, names) for _ in range(300)):
            answer = client.estimate(EstimatorRequest(sql, database=db))
            assert 0 <= answer.rows <= answer.upper_bound, sql
            if max(step.upper_bound for step in answer.steps) < 2e6:
                bounded += 1
                assert (
                    engine.sql(f"SELECT count(*) FROM ({sql})").fetchall()[0][0]
                    <= answer.upper_bound
                ), sql
    assert bounded > 100
