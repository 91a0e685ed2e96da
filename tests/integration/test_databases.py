"""Catalogs, databases, functions and settings."""

import pytest

from statstore_thrift.objects import ttypes as o
from statstore_thrift.requests import ttypes as r
from support.objects import path_of, table, write_file


def function(db, name, class_name="a.B"):
    resources = [o.ResourceUri(o.ResourceType.JAR, "file:/f.jar")]
    return o.Function(name, db, class_name, "me", o.PrincipalType.USER, 0, 1, resources)


def test_a_database_gets_a_directory_and_a_lower_case_name(server, client):
    client.create_database(o.Database("Sales_EU", "é", parameters={"Key": "a\0b"}))
    found = client.get_database("SALES_eu")
    assert (found.name, found.description, found.parameters) == ("sales_eu", "é", {"Key": "a\0b"})
    assert found.locationUri == f"file:{server.warehouse}/sales_eu.db"
    assert path_of(found).is_dir()
    assert client.get_databases("SALES_*|nothing") == ["sales_eu"]
    client.drop_database("sales_eu", True, False)
    assert not path_of(found).exists()


def test_database_errors(client, db):
    with pytest.raises(r.NoSuchObjectException) as raised:
        client.get_database("missing")
    assert raised.value.message == "missing"
    with pytest.raises(r.AlreadyExistsException, match=f"Database {db} already exists"):
        client.create_database(o.Database(db))
    for name in ("a-b", "", "../up", "x" * 300):
        with pytest.raises(r.InvalidObjectException):
            client.create_database(o.Database(name))
    with pytest.raises(r.MetaException, match="default database"):
        client.drop_database("default", True, True)
    with pytest.raises(r.MetaException, match="cannot be renamed"):
        client.alter_database(db, o.Database("other"))
    client.create_table(table(db, "t"))
    with pytest.raises(r.InvalidOperationException) as raised:
        client.drop_database(db, True, False)
    assert raised.value.message == f"Database {db} is not empty. One or more tables exist."


def test_a_new_database_location_applies_to_later_tables(client, db, tmp_path):
    client.create_table(table(db, "before"))
    client.alter_database(db, o.Database(db, locationUri=str(tmp_path), ownerName="new"))
    client.create_table(table(db, "after"))
    assert client.get_database(db).ownerName == "new"
    assert path_of(client.get_table(db, "after")) == tmp_path / "after"
    assert path_of(client.get_table(db, "before")).parent.name == f"{db}.db"


@pytest.mark.parametrize("client_drops_tables", [False, True])
def test_dropping_a_database_keeps_external_files_inside_it(client, db, client_drops_tables):
    client.create_table(table(db, "managed"))
    client.create_table(table(db, "outside", external=True))
    gone, kept = (write_file(path_of(client.get_table(db, t))) for t in ("managed", "outside"))
    for name in ("managed", "outside") if client_drops_tables else ():
        client.drop_table(db, name, True)
    client.drop_database(db, True, True)
    assert kept.exists() and not gone.parent.exists()


def test_catalogs_keep_their_databases_apart(client, tmp_path):
    client.create_catalog(r.CreateCatalogRequest(o.Catalog("Other", "d", str(tmp_path / "c"))))
    assert client.get_catalogs().names == ["hive", "other"]
    client.create_database(o.Database("only_there", catalogName="other"))
    assert client.get_databases("@other#") == ["default", "only_there"]
    assert "only_there" not in client.get_databases("@hive#")
    assert path_of(client.get_database("@other#only_there")) == tmp_path / "c/only_there.db"

    client.create_table(table("@other#only_there", "t"))
    found = client.get_table_req(r.GetTableRequest("only_there", "t", catName="other")).table
    assert (found.catName, found.dbName) == ("other", "only_there")
    with pytest.raises(r.NoSuchObjectException):
        client.get_table("only_there", "t")
    with pytest.raises(r.MetaException, match="@catalog#database"):
        client.get_database("@other")
    with pytest.raises(r.InvalidOperationException, match="only_there"):
        client.drop_catalog(r.DropCatalogRequest("other"))
    assert client.drop_database_req(
        r.DropDatabaseRequest("only_there", "other", False, True, True)
    ).finished
    client.drop_catalog(r.DropCatalogRequest("other"))
    assert client.get_catalogs().names == ["hive"]


def test_functions(client, db):
    client.create_function(function(db, "My_Fn"))
    assert client.get_function(db, "my_fn").resourceUris[0].uri == "file:/f.jar"
    with pytest.raises(r.AlreadyExistsException):
        client.create_function(function(db, "MY_FN"))
    client.alter_function(db, "my_fn", function(db, "renamed", "c.D"))
    assert client.get_functions(db, "*") == ["renamed"]
    assert [f.className for f in client.get_all_functions().functions if f.dbName == db] == ["c.D"]
    with pytest.raises(r.NoSuchObjectException, match=f"Function {db}.my_fn does not exist"):
        client.get_function(db, "my_fn")
    with pytest.raises(r.InvalidOperationException, match="functions exist"):
        client.drop_database(db, True, False)
    client.drop_database(db, True, True)
    assert client.get_functions(db, "*") == []


def test_settings(server, client):
    assert client.set_ugi("ann", ["staff"]) == ["staff", "ann"]
    assert client.get_config_value("hive.unknown", "fallback") == "fallback"
    assert client.get_config_value("hive.metastore.warehouse.dir", "") == f"file:{server.warehouse}"
    with pytest.raises(r.ConfigValSecurityException):
        client.get_config_value("javax.jdo.option.ConnectionPassword", "")
    with pytest.raises(r.MetaException, match="Invalid configuration key"):
        client.setMetaConf("hive.metastore.partition.name.whitelist.pattern", "a")
