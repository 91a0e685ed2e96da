import pytest

from statstore_thrift.objects import ttypes as o
from statstore_thrift.requests import ttypes as r
from support.objects import fields, table

RELY = {"enable_cstr": False, "validate_cstr": False, "rely_cstr": True}


def primary_key(db, name, *columns):
    return [o.SQLPrimaryKey(db, name, c, n, None, **RELY) for n, c in enumerate(columns, 1)]


def foreign_key(db, *pairs):
    return [
        o.SQLForeignKey(db, "parent", to, db, "child", column, n, 0, 0, "FK", None, **RELY)
        for n, (column, to) in enumerate(pairs, 1)
    ]


def constraints(client, db, name):
    request = r.AllTableConstraintsRequest(db, name, "hive")
    return client.get_all_table_constraints(request).allTableConstraints


@pytest.fixture
def family(client, db):
    """child(x, y) refers to parent(a, b)."""
    parent = table(db, "parent", "a int; b int; c int", parameters={"numRows": "100"})
    client.create_table_req(r.CreateTableRequest(parent, None, primary_key(db, "parent", "A", "b")))
    client.create_table(table(db, "child", "x int; y int", parameters={"numRows": "5000"}))
    client.add_foreign_key(r.AddForeignKeyRequest(foreign_key(db, ("x", "a"), ("y", "b"))))


def test_declared_keys_feed_the_estimator(server, db, family):
    (key,) = server.json("keys", f"{db}.parent")["keys"]
    assert (key["columns"], key["evidence"], key["nullable"]) == (["a", "b"], "declared", False)
    join = "SELECT * FROM child JOIN parent ON x = a AND y = b"
    assert server.json(f"--database={db}", "estimate", join)["rows"] == 5000


def test_constraints_follow_renames(client, db, family):
    changed = client.get_table(db, "parent")
    changed.tableName, changed.sd.cols = "elder", fields("a int; renamed int; c int")
    client.alter_table(db, "parent", changed)
    rows = client.get_foreign_keys(r.ForeignKeysRequest(db, "elder")).foreignKeys
    assert [(k.fk_name, k.pktable_name, k.pkcolumn_name, k.key_seq) for k in rows] == [
        ("fk", "elder", "a", 1),
        ("fk", "elder", "renamed", 2),
    ]
    assert rows[0].pk_name == constraints(client, db, "elder").primaryKeys[0].pk_name


@pytest.mark.parametrize("dropped", ["key", "column", "table"])
def test_a_foreign_key_goes_with_what_it_refers_to(client, db, family, dropped):
    if dropped == "key":
        name = constraints(client, db, "parent").primaryKeys[0].pk_name
        client.drop_constraint(r.DropConstraintRequest(db, "parent", name))
    elif dropped == "column":
        changed = client.get_table(db, "parent")
        changed.sd.cols = fields("a int")
        client.alter_table(db, "parent", changed)
    else:
        client.drop_table(db, "parent", True)
    assert constraints(client, db, "child").foreignKeys == []


def test_bad_constraints_are_refused_and_create_no_table(server, client, db, family):
    with pytest.raises(r.MetaException, match="Primary key already exists"):
        client.add_primary_key(r.AddPrimaryKeyRequest(primary_key(db, "parent", "c")))
    with pytest.raises(r.NoSuchObjectException):
        client.drop_constraint(r.DropConstraintRequest(db, "child", "nonesuch"))
    client.drop_constraint(r.DropConstraintRequest(db, "child", "Fk"))
    with pytest.raises(r.MetaException, match="no corresponding primary key"):
        client.add_foreign_key(r.AddForeignKeyRequest(foreign_key(db, ("x", "c"))))
    with pytest.raises(r.InvalidObjectException, match="nonesuch"):
        client.create_table_req(
            r.CreateTableRequest(table(db, "t"), None, primary_key(db, "t", "nonesuch"))
        )
    assert client.get_all_tables(db) == ["child", "parent"]
    assert not (server.warehouse / f"{db}.db/t").exists()


def test_a_key_is_never_split_into_false_ones(server, client, db):
    client.create_table(table(db, "t", "a int; b int", parameters={"numRows": "9"}))

    def declare(*pairs):
        rows = [o.SQLUniqueConstraint("hive", db, "t", *pair, None, **RELY) for pair in pairs]
        client.add_unique_constraint(r.AddUniqueConstraintRequest(rows))

    with pytest.raises(r.MetaException, match="in order"):
        declare(("b", 2), ("a", 1))
    declare(("a", 0), ("b", 1))
    assert [key["columns"] for key in server.json("keys", f"{db}.t")["keys"]] == [["a", "b"]]


def test_a_key_does_not_move_to_a_column_added_elsewhere(client, db, family):
    changed = client.get_table(db, "parent")
    changed.sd.cols = fields("b int; c int; z int")
    client.alter_table(db, "parent", changed)
    assert constraints(client, db, "parent").primaryKeys == []


def test_a_foreign_key_has_one_parent_and_its_types(client, db, family):
    client.drop_constraint(r.DropConstraintRequest(db, "child", "fk"))
    rows = foreign_key(db, ("x", "a"), ("y", "b"))
    changed = client.get_table(db, "child")
    changed.sd.cols = fields("x int; y string")
    client.alter_table(db, "child", changed)
    with pytest.raises(r.MetaException, match="types differ"):
        client.add_foreign_key(r.AddForeignKeyRequest(rows))
    rows[0].pktable_name = "other"
    with pytest.raises(r.MetaException, match="refers to both"):
        client.add_foreign_key(r.AddForeignKeyRequest(rows))
