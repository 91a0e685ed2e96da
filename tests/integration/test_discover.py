"""statstore discover, on a shop that declares nothing."""

import pytest

from statstore_thrift.objects import ttypes as o
from statstore_thrift.requests.ttypes import AllTableConstraintsRequest
from support.objects import table
from support.warehouses import parquet_table

# The first two are too large to be kept whole, so that their keys need a scan.
SHOP = {
    "orders": """SELECT i * 7919 % 500009 AS id, (hash(i) % 3000)::INT AS customer_id,
        (i % 4)::INT AS quarter, (1 + i % 9)::INT AS items FROM range(450000) t(i)""",
    # One duplicate, which no sample shows, keeps (order_id, serial) from being a key.
    "lines": """SELECT i // 2 * 7919 % 500009 AS order_id, (i % 2)::INT AS line,
        greatest(i, 1) AS serial, 'sku' || hash(i) % 210 AS article FROM range(900000) t(i)""",
    "returns": """SELECT i * 9 * 7919 % 500009 AS order_id, (i % 2)::INT AS line
        FROM range(20000) t(i), range(2)""",
    "customers": """SELECT i::INT AS id, CASE WHEN i % 5 > 0 THEN 'u' || i END AS login,
        CASE WHEN i > 0 THEN i // 10 END::INT AS parent_id FROM range(2900) t(i)""",
    "products": "SELECT 'sku' || i AS sku, (i % 7)::INT AS size FROM range(300) t(i)",
}


@pytest.fixture(scope="module")
def shop(server, tmp_path_factory):
    client, folder = server.connect(), tmp_path_factory.mktemp("discover")
    client.create_database(o.Database("undeclared"))
    for name, query in SHOP.items():
        parquet_table(
            server, "undeclared", name, folder, query, "quarter" if name == "orders" else None
        )
    view = table("undeclared", "ids", "id bigint")
    view.tableType, view.viewExpandedText = "VIRTUAL_VIEW", "SELECT id FROM orders"
    client.create_table(view)
    return server.json("discover", "undeclared")


def constraints(client, name):
    request = AllTableConstraintsRequest("undeclared", name, "hive")
    found = client.get_all_table_constraints(request).allTableConstraints
    return {key.uk_name: key.rely_cstr for key in found.uniqueConstraints or []} | {
        key.fk_name: key.rely_cstr for key in found.foreignKeys or []
    }


def test_minimal_keys_are_proved_by_a_scan(shop):
    keys = {(key["table"], *key["columns"]): key for key in shop["keys"]}
    assert set(keys) == {
        ("customers", "id"),
        ("customers", "login"),
        ("lines", "order_id", "line"),
        ("lines", "line", "serial"),
        ("lines", "serial", "article"),
        ("orders", "id"),
        ("products", "sku"),
    }
    assert {key["evidence"] for key in keys.values()} == {"proved"}
    assert [name for name, key in keys.items() if key["nullable"]] == [("customers", "login")]


def test_foreign_keys_come_with_their_orphans(shop):
    found = {
        (key["table"], *key["columns"], key["referenced_table"], *key["referenced_columns"]): (
            key["evidence"],
            round(key["orphan_share"], 2),
        )
        for key in shop["foreign_keys"]
    }
    assert found == {
        ("customers", "parent_id", "customers", "id"): ("proved", 0),
        ("lines", "article", "products", "sku"): ("proved", 0),
        ("lines", "order_id", "orders", "id"): ("likely", 0),
        ("orders", "customer_id", "customers", "id"): ("likely", 0.03),
        ("returns", "order_id", "orders", "id"): ("likely", 0),
        ("returns", "order_id", "line", "lines", "order_id", "line"): ("likely", 0),
    }


@pytest.mark.usefixtures("shop")
def test_what_it_finds_feeds_the_estimator_and_declares_nothing(server, client):
    sql = "SELECT * FROM returns JOIN lines USING (order_id, line)"
    found = server.json("--database=undeclared", "estimate", sql)
    assert found["upper_bound"] == 40000 and found["rows"] == pytest.approx(40000, rel=0.1)
    assert not any(constraints(client, name) for name in SHOP)


@pytest.mark.usefixtures("shop")
def test_a_choice_is_declared_and_dropped_again(server, client):
    chosen = "orders_customer_id_fkey,lines_article_fkey"
    refused = server.cli("discover", "undeclared", f"--declare={chosen},nope", status=1)
    assert "nope" in refused.stderr and not constraints(client, "orders")

    declared = server.json("discover", "undeclared", f"--declare={chosen}")["declared"]
    assert declared == ["customers_id_key", "products_sku_key", *chosen.split(",")]
    assert constraints(client, "orders") == {"orders_customer_id_fkey": False}
    assert constraints(client, "lines") == {"lines_article_fkey": True}
    assert server.json("discover", "undeclared", f"--declare={chosen}")["declared"] == []

    server.cli("discover", "undeclared", f"--undeclare=products_sku_key,{chosen}")
    assert server.json("keys", "undeclared.customers", "--undeclare=customers_id_key")["dropped"]
    assert not any(constraints(client, name) for name in SHOP)


@pytest.mark.usefixtures("shop")
def test_the_schema_is_drawn_in_mermaid(server):
    lines = server.cli("discover", "undeclared", "--format=mermaid").stdout.splitlines()
    assert lines[0] == "erDiagram"
    assert '    "lines" |o--o{ "returns" : "order_id, line"' in lines
    assert '    "customers" |o..o{ "orders" : "customer_id"' in lines
    assert "        column order_id PK, FK" in lines


def test_a_table_that_is_not_sampled_or_cannot_be_read_gets_a_note(server, client, db, tmp_path):
    for name in ("private", "broken"):
        folder = parquet_table(server, db, name, tmp_path, "SELECT i AS id FROM range(50) t(i)")
    server.cli("analyze", db)
    (folder / "more.parquet").write_text("not Parquet")
    private = client.get_table(db, "private")
    private.parameters["statstore.sample"] = "false"
    client.alter_table(db, "private", private)
    found = server.json("discover", db)
    assert [(key["table"], key["columns"]) for key in found["keys"]] == [("private", ["id"])]
    notes = "\n".join(found["notes"])
    assert "private is not sampled" in notes and "more.parquet" in notes
    assert "no database" in server.cli("discover", "nowhere", status=1).stderr


def test_a_declared_key_that_breaks_or_takes_foreign_keys_along_is_reported(server, db, tmp_path):
    folder = parquet_table(server, db, "shops", tmp_path, "SELECT i AS id FROM range(50) t(i)")
    parquet_table(server, db, "sales", tmp_path, "SELECT i % 50 AS shop_id FROM range(500) t(i)")
    server.cli("discover", db, "--declare")
    (folder / "again.parquet").write_bytes(next(folder.glob("*.parquet")).read_bytes())
    found = server.json("discover", db, "--undeclare=shops_id_key")
    assert "shops(id) is declared unique, but has a duplicate" in found["notes"]
    assert found["dropped"] == ["shops_id_key", "sales_shop_id_fkey"]
