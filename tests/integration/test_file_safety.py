"""What is, and above all is not, deleted."""

from contextlib import suppress

import pytest

from statstore_thrift.objects import ttypes as o
from statstore_thrift.requests import ttypes as r
from support.objects import partition, path_of, set_parameters, table, write_file
from support.server import Server


def test_dropping_a_managed_table_deletes_its_partitions_everywhere(client, db, tmp_path):
    client.create_table(table(db, "t", keys="p int"))
    client.add_partitions([partition(db, "t", 1), partition(db, "t", 2, location=tmp_path / "far")])
    files = [write_file(path_of(part)) for part in client.get_partitions(db, "t", -1)]
    client.drop_table(db, "t", True)
    assert not files[0].parents[1].exists() and not files[1].parent.exists() and tmp_path.exists()


@pytest.mark.parametrize(
    ("table_type", "parameters"),
    [
        ("EXTERNAL_TABLE", {"EXTERNAL": "TRUE", "external.table.purge": "true"}),
        ("EXTERNAL_TABLE", {}),
        ("MANAGED_TABLE", {"EXTERNAL": "true"}),
    ],
)
def test_external_data_is_never_deleted(client, db, table_type, parameters):
    sent = table(db, "t", keys="p int", parameters=parameters)
    sent.tableType = table_type
    client.create_table(sent)
    files = [write_file(path_of(client.add_partition(partition(db, "t", p)))) for p in (1, 2)]
    assert client.get_table(db, "t").tableType == "EXTERNAL_TABLE"
    client.drop_partition(db, "t", ["1"], True)
    client.drop_table(db, "t", True)
    assert all(file.exists() for file in files)


def test_a_table_can_be_made_managed_on_purpose(client, db):
    client.create_table(table(db, "t", external=True))
    set_parameters(client, db, "t", EXTERNAL="FALSE")
    assert client.get_table(db, "t").tableType == "MANAGED_TABLE"


def test_files_stay_without_delete_data(client, db):
    client.create_table(table(db, "t"))
    file = write_file(path_of(client.get_table(db, "t")))
    client.drop_table(db, "t", False)
    client.drop_database(db, True, False)
    assert file.exists()


@pytest.mark.parametrize("spelling", ["{dir}", "file://{dir}/inner/", "{link}/inner", "{dir}/x/.."])
def test_a_directory_that_another_table_uses_is_left_alone(client, db, tmp_path, spelling):
    client.create_table(table(db, "t"))
    directory = path_of(client.get_table(db, "t"))
    file = write_file(directory / "inner")
    (tmp_path / "link").symlink_to(directory)
    location = spelling.format(dir=directory, link=tmp_path / "link")
    client.create_table(table(db, "other", location=location, external=True))

    with pytest.raises(r.MetaException, match="another table"):
        client.truncate_table(db, "t", None)
    renamed = client.get_table(db, "t")
    renamed.tableName = "u"
    with pytest.raises(r.InvalidOperationException, match="another table"):
        client.alter_table(db, "t", renamed)
    client.drop_database(db, True, True)
    assert file.exists()


def test_a_neighbour_with_a_longer_name_does_not_count_as_inside(client, db):
    for name in ("t", "t2"):
        client.create_table(table(db, name))
    directory = path_of(client.get_table(db, "t"))
    client.drop_table(db, "t", True)
    assert not directory.exists() and directory.with_name("t2").exists()


def test_links_inside_a_dropped_table_are_not_followed(client, db, tmp_path):
    client.create_table(table(db, "t"))
    directory = path_of(client.get_table(db, "t"))
    file = write_file(tmp_path)
    (directory / "link").symlink_to(tmp_path)
    client.truncate_table(db, "t", None)
    (directory / "link").symlink_to(tmp_path)
    client.drop_table(db, "t", True)
    assert file.exists() and not directory.exists()


@pytest.mark.parametrize(
    "place", ["", "data", "data/warehouse", "data/warehouse/x/..", "data/postgres/data/base"]
)
def test_the_servers_own_directories_are_never_deleted(tmp_path, place):
    with Server(tmp_path) as server:
        client = server.connect()
        file = write_file(server.warehouse)
        client.create_table(table("default", "t", location=f"{tmp_path}/{place}"))
        with pytest.raises(r.MetaException, match="never moved or deleted"):
            client.truncate_table("default", "t", None)
        client.drop_table("default", "t", True)
        assert file.exists() and (tmp_path / "data/postgres/data/base").is_dir()
        assert client.get_all_tables("default") == []


def test_allowed_roots_confine_file_operations(tmp_path):
    allowed, outside = tmp_path / "allowed", tmp_path / "outside"
    allowed.mkdir()
    file = write_file(outside)
    (allowed / "link").symlink_to(outside)
    with Server(tmp_path / "server", f"--allowed_roots={allowed}") as server:
        client = server.connect()
        client.create_table(table("default", "inside", location=allowed / "t"))
        for location in (outside, allowed / "link", f"{allowed}/../outside"):
            with pytest.raises(r.MetaException, match="allowed_roots"):
                client.create_table(table("default", "t", location=location))
        client.create_table(table("default", "t", location=outside, external=True))
        assert "totalSize" not in client.get_table("default", "t").parameters
        set_parameters(client, "default", "t", EXTERNAL="FALSE")
        client.drop_table("default", "t", True)
    assert file.exists()


@pytest.mark.parametrize("way", ["link", "link/../data", "t/../../data/warehouse"])
def test_no_spelling_leads_a_drop_to_the_warehouse_root(tmp_path, way):
    with Server(tmp_path) as server:
        client = server.connect()
        file = write_file(server.warehouse)
        (tmp_path / "elsewhere/t").mkdir(parents=True)
        (tmp_path / "elsewhere/link").symlink_to(tmp_path / "data")
        client.create_table(table("default", "t", location=f"{tmp_path}/elsewhere/{way}"))
        client.drop_table("default", "t", True)
        assert file.exists()


def test_a_link_made_after_the_table_does_not_lead_out_of_the_allowed_roots(tmp_path):
    allowed, file = tmp_path / "allowed", write_file(tmp_path / "outside/t")
    with Server(tmp_path / "server", f"--allowed_roots={allowed}") as server:
        client = server.connect()
        client.create_table(table("default", "t", location=allowed / "parent/t"))
        (allowed / "parent").rename(allowed / "old")
        (allowed / "parent").symlink_to(tmp_path / "outside")
        with pytest.raises(r.MetaException, match="allowed_roots"):
            client.truncate_table("default", "t", None)
        client.drop_table("default", "t", True)
    assert file.exists()


@pytest.mark.parametrize("value", ["..", "../..", "../neighbour", "/"])
def test_a_partitions_value_cannot_name_another_directory(client, db, value):
    client.create_table(table(db, "t", keys="p string"))
    directory = path_of(client.get_table(db, "t"))
    files = [write_file(directory), write_file(directory.parent / "neighbour")]
    assert path_of(client.add_partition(partition(db, "t", value))).parent == directory
    client.drop_partition(db, "t", [value], True)
    assert all(file.exists() for file in files)


def test_an_unreachable_scheme_still_allows_external_tables(client):
    client.create_database(o.Database("far", locationUri="oss://bucket/far"))
    client.create_table(table("far", "t", keys="p int", external=True))
    assert client.add_partition(partition("far", "t", 1)).sd.location == "oss://bucket/far/t/p=1"
    client.alter_partition("far", "t", partition("far", "t", 1, parameters={"totalSize": "7"}))
    assert client.get_partition("far", "t", ["1"]).parameters["totalSize"] == "7"
    with pytest.raises(r.MetaException, match="cannot reach oss://bucket/far/managed"):
        client.create_table(table("far", "managed"))
    client.drop_database("far", True, True)


def test_a_table_created_during_the_drop_of_its_name_starts_empty(two_servers):
    dropper, creator = (server.connect() for server in two_servers)
    creator.create_table(table("default", "t"))
    directory = path_of(creator.get_table("default", "t"))

    def created():
        with suppress(r.AlreadyExistsException):
            creator.create_table(table("default", "t"))
            return True

    for _ in range(20):
        write_file(directory)
        dropper.send_drop_table("default", "t", True)
        while not created():
            pass
        dropper.recv_drop_table()
        assert list(directory.iterdir()) == []


def test_a_managed_partition_inside_an_external_table_keeps_its_files(client, db, tmp_path):
    file = write_file(tmp_path / "day=1")
    client.create_table(table(db, "events", location=tmp_path, external=True))
    client.create_table(table(db, "t", keys="p int"))
    client.add_partition(partition(db, "t", 1, location=file.parent))
    client.drop_table(db, "t", True)
    assert file.exists()


def test_sparks_true_location_of_an_external_table_is_protected(client, db):
    client.create_table(table(db, "t"))
    directory = path_of(client.get_table(db, "t"))
    file = write_file(directory)
    csv = table(db, "csv", location=f"{directory.parent}/csv-__PLACEHOLDER__", external=True)
    csv.sd.serdeInfo.parameters["path"] = f"file:{directory}"
    client.create_table(csv)
    client.drop_table(db, "t", True)
    assert file.exists()


def test_a_disk_that_moved_behind_a_link_is_still_shared(client, db, tmp_path):
    file = write_file(tmp_path / "disk/t")
    for name in ("managed", "outside"):
        client.create_table(table(db, name, location=file.parent, external=name == "outside"))
    (tmp_path / "disk").rename(tmp_path / "bigger")
    (tmp_path / "disk").symlink_to(tmp_path / "bigger")
    client.drop_table(db, "managed", True)
    assert file.exists()


def test_a_partition_that_is_a_link_follows_its_tables_rename(client, db, tmp_path):
    client.create_table(table(db, "t", keys="p int"))
    renamed = client.get_table(db, "t")
    write_file(tmp_path)
    (path_of(renamed) / "p=1").symlink_to(tmp_path)
    client.add_partition(partition(db, "t", 1))
    renamed.tableName = "u"
    client.alter_table(db, "t", renamed)
    assert (path_of(client.get_partition(db, "u", ["1"])) / "data").exists()


def test_a_rename_does_not_take_another_partitions_place(client, db):
    client.create_table(table(db, "t", keys="p int"))
    place = path_of(client.get_table(db, "t")) / "p=3"
    client.add_partitions([partition(db, "t", 1), partition(db, "t", 2, location=place)])
    place.rmdir()
    with pytest.raises(r.InvalidOperationException, match="in use"):
        client.rename_partition(db, "t", ["1"], partition(db, "t", 3))


def test_a_loop_of_links_is_listed_once(client, db, tmp_path):
    write_file(tmp_path)
    for name in "ab":
        (tmp_path / name).symlink_to(".")
    client.create_table(table(db, "t", location=tmp_path, external=True))
    assert client.get_table(db, "t").parameters["numFiles"] == "1"


def rename(client, db, name, new_name):
    renamed = client.get_table(db, name)
    renamed.tableName = new_name
    client.alter_table(db, name, renamed)


def assert_nothing_destroys(client, db, needed):
    """`t` is managed, and `needed` is a path that another object depends on."""
    with pytest.raises(r.MetaException, match="in use"):
        client.truncate_table(db, "t", None)
    with pytest.raises(r.InvalidOperationException, match="in use"):
        rename(client, db, "t", "u")
    again = client.get_table(db, "t")
    client.drop_table(db, "t", True)
    assert needed.exists()
    client.create_table(again)
    client.drop_database(db, True, True)
    assert needed.exists()


@pytest.mark.parametrize("outer", ["table", "partition"])
@pytest.mark.parametrize("name", ["before", "whoever_comes_after"])
def test_a_managed_table_inside_an_external_directory_is_spared(client, db, tmp_path, outer, name):
    client.alter_database(db, o.Database(db, locationUri=f"{tmp_path}/outer/db"))
    client.create_table(table(db, "t"))
    file = write_file(path_of(client.get_table(db, "t")))
    client.alter_database(db, o.Database(db, locationUri=f"{tmp_path}/db"))
    if outer == "table":
        client.create_table(table(db, name, location=tmp_path / "outer", external=True))
    else:
        client.create_table(table(db, name, keys="p int", external=True))
        client.add_partition(partition(db, name, 1, location=tmp_path / "outer"))
    with pytest.raises(r.MetaException, match="in use"):
        client.truncate_table(db, "t", None)
    again = client.get_table(db, "t")
    client.drop_table(db, "t", True)
    client.create_table(again)
    client.drop_database(db, True, True)
    assert file.exists()


@pytest.mark.parametrize("owner", ["table", "partition", "database"])
@pytest.mark.parametrize("way", ["link", "below a link", "from another link"])
def test_a_link_on_the_way_to_another_location_is_spared(client, db, tmp_path, owner, way):
    client.create_table(table(db, "t"))
    link = path_of(client.get_table(db, "t")) / "deep/link"
    link.parent.mkdir()
    link.symlink_to(tmp_path / "far")
    write_file(tmp_path / "far")
    write_file(tmp_path / "far/below")
    (tmp_path / "first").symlink_to(link)
    location = {"link": link, "below a link": link / "below"}.get(way, tmp_path / "first")
    if owner == "table":
        client.create_table(table(db, "e", location=location, external=True))
    elif owner == "partition":
        client.create_table(table(db, "e", keys="p int", location=tmp_path / "e", external=True))
        client.add_partition(partition(db, "e", 1, location=location))
    else:
        client.create_database(o.Database(f"{db}_linked", locationUri=str(location)))
    assert_nothing_destroys(client, db, location / "data")


@pytest.mark.parametrize("keys", ["", "p int"])
def test_a_link_that_was_pointed_elsewhere_since_is_spared(client, db, tmp_path, keys):
    client.create_table(table(db, "t"))
    link = path_of(client.get_table(db, "t")) / "current"
    link.symlink_to(write_file(tmp_path / "v1").parent)
    place = tmp_path / "e" if keys else link
    client.create_table(table(db, "e", keys=keys, location=place, external=True))
    if keys:
        client.add_partition(partition(db, "e", 1, location=link))
    link.unlink()
    link.symlink_to(write_file(tmp_path / "v2").parent)
    assert_nothing_destroys(client, db, link / "data")


def test_a_link_that_nobody_goes_through_does_not_spare_a_directory(client, db, tmp_path):
    file = write_file(tmp_path)
    client.create_table(table(db, "e", location=tmp_path, external=True))
    client.create_table(table(db, "t"))
    directory = path_of(client.get_table(db, "t"))
    (directory / "link").symlink_to(tmp_path)
    client.drop_table(db, "t", True)
    assert file.exists() and not directory.exists()


def test_a_partition_is_not_moved_into_itself(client, db):
    client.create_table(table(db, "t", keys="p int; q int"))
    file = write_file(path_of(client.get_table(db, "t")) / "p=1")
    client.add_partition(partition(db, "t", 2, 2, location=file.parent))
    with pytest.raises(r.InvalidOperationException, match="into itself"):
        client.rename_partition(db, "t", ["2", "2"], partition(db, "t", 1, 1))
    assert list(file.parent.iterdir()) == [file]


def test_a_truncate_of_no_partitions_changes_nothing(client, db):
    client.create_table(table(db, "t", parameters={"numRows": "3"}))
    before = client.get_table(db, "t")
    file = write_file(path_of(before))
    client.truncate_table_req(r.TruncateTableRequest(db, "t", []))
    assert file.exists() and client.get_table(db, "t") == before


@pytest.mark.parametrize("field", ["cols", "serdeInfo"])
def test_an_unset_field_erases_nothing(client, db, field):
    client.create_table(table(db, "t", keys="p int"))
    part = client.add_partition(partition(db, "t", 1))
    sent, before = client.get_table(db, "t"), client.get_table(db, "t")
    setattr(sent.sd, field, None)
    with pytest.raises(r.MetaException, match=f"sd.{field} is not set"):
        client.alter_table(db, "t", sent)
    assert client.get_table(db, "t") == before

    sent = partition(db, "t", 1)
    setattr(sent.sd, field, None)
    client.alter_partition(db, "t", sent)
    assert client.get_partition(db, "t", ["1"]).sd == part.sd


def test_the_serdes_path_follows_a_rename(client, db):
    sent = table(db, "t", keys="p int")
    sent.sd.serdeInfo.parameters["path"] = f"file://{path_of(client.get_database(db))}/t"
    client.create_table(sent)
    client.append_partition(db, "t", ["1"])
    client.get_partitions(db, "t", -1)
    rename(client, db, "t", "u")
    renamed = client.get_table(db, "u")
    for owner in (renamed, *client.get_partitions(db, "u", -1)):
        assert owner.sd.serdeInfo.parameters["path"] == renamed.sd.location


def test_the_serdes_path_stays_with_a_directory_that_does_not_move(client, db, tmp_path):
    sent = table(db, "t", location=tmp_path)
    sent.sd.serdeInfo.parameters["path"] = f"file:{tmp_path}"
    client.create_table(sent)
    sent.tableName = "u"
    sent.sd.serdeInfo.parameters["path"] = f"{client.get_database(db).locationUri}/u"
    client.alter_table(db, "t", sent)
    assert client.get_table(db, "u").sd.serdeInfo.parameters["path"] == f"file:{tmp_path}"


def test_a_partitions_own_serde_path_follows_both_renames(client, db):
    client.create_table(table(db, "t", keys="p int"))
    sent = partition(db, "t", 1)
    sent.sd.serdeInfo.parameters["path"] = f"{client.get_table(db, 't').sd.location}/p=1"
    sent = client.add_partition(sent)
    sent.values = ["2"]
    client.rename_partition(db, "t", ["1"], sent)
    rename(client, db, "t", "u")
    moved = client.get_partition(db, "u", ["2"]).sd
    assert moved.serdeInfo.parameters["path"] == moved.location
