"""Delta's log as users' input, and what it holds that no engine here writes."""

import json
import math
import struct
import uuid
import zlib

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import write_deltalake
from pyroaring import BitMap64

from statstore_thrift.estimator.ttypes import EstimatorRequest
from support.lakehouse import commit_actions, delta_table, events, first_action, write_ids
from support.objects import set_parameters
from support.server import Server

Z85 = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"


def z85(data):
    words = struct.iter_unpack(">I", data + bytes(-len(data) % 4))
    return "".join(Z85[word // 85**place % 85] for (word,) in words for place in range(4, -1, -1))


def protocol(*features, version=3):
    return {
        "protocol": {
            "minReaderVersion": version,
            "minWriterVersion": 7,
            "readerFeatures": features,
            "writerFeatures": features,
        }
    }


def delete_rows(folder, storage, positions):
    """From the first file, by a deletion vector. Returns the vector's file."""
    bitmap = struct.pack("<I", 1681511377) + BitMap64(positions).serialize()
    name = uuid.uuid4()
    file = folder / "ab" / f"deletion_vector_{name}.bin"
    file.parent.mkdir()
    file.write_bytes(
        b"\1" + struct.pack(">I", len(bitmap)) + bitmap + struct.pack(">I", zlib.crc32(bitmap))
    )
    where = {"i": z85(bitmap), "u": "ab" + z85(name.bytes), "p": file.as_uri()}[storage]
    vector = {
        "storageType": storage,
        "pathOrInlineDv": where,
        "sizeInBytes": len(bitmap),
        "cardinality": len(positions),
    }
    vector |= {"offset": 1} if storage != "i" else {}
    added = first_action(folder, "add")
    commit_actions(
        folder,
        protocol("deletionVectors", "timestampNtz"),
        {"add": added | {"deletionVector": vector}},
        {"remove": {"path": added["path"], "dataChange": True}},
    )
    return file


def bounds(server, db):
    server.cli("analyze", f"{db}.t")
    return server.json("sql", f"SELECT count(*), min(id), max(id) FROM {db}.t")["values"]


@pytest.mark.parametrize("storage", "iup")
def test_each_way_to_store_a_deletion_vector(server, db, tmp_path, storage):
    delta_table(server, db, tmp_path / "a b", range(10))
    assert bounds(server, db) == [10, 0, 9]
    delete_rows(tmp_path / "a b", storage, [0, 1, 9])
    assert bounds(server, db) == [7, 2, 8]


def test_a_damaged_vector_is_named(server, db, tmp_path):
    delta_table(server, db, tmp_path, range(10))
    file = delete_rows(tmp_path, "u", [3])
    file.write_bytes(file.read_bytes()[:-6] + b"\4" + file.read_bytes()[-5:])
    errors = server.cli("analyze", f"{db}.t", status=1).stderr
    assert file.name in errors and "damaged" in errors


@pytest.mark.parametrize(
    ("action", "named"),
    [
        (protocol("catalogManaged"), "catalogManaged"),
        (protocol("timeMachine"), "timeMachine"),
        (protocol(version=4), "reader version '4'"),
        ({"add": {"path": 5}}, "00000000000000000001.json"),
        ({"add": {"path": "gone.parquet", "size": 9, "partitionValues": {}}}, "gone.parquet"),
    ],
)
def test_what_is_not_known_is_refused_by_name_and_promises_end(server, db, tmp_path, action, named):
    delta_table(server, db, tmp_path, range(10))
    server.cli("analyze", f"{db}.t")
    commit_actions(tmp_path, action)
    assert named in server.cli("analyze", f"{db}.t", status=1).stderr
    server.cli("sql", f"SELECT count(*) FROM {db}.t", status=1)


def test_a_checkpoint_in_parts_counts_only_when_it_is_complete(server, db, tmp_path):
    table = delta_table(server, db, tmp_path, range(10), partition_by=["k"])
    table.create_checkpoint()
    write_deltalake(tmp_path, events([50]), mode="append")
    log = tmp_path / "_delta_log"
    (whole,) = log.glob("*.checkpoint.parquet")
    actions = pq.read_table(whole)
    whole.unlink()
    pq.write_table(actions[:3], log / f"{0:020}.checkpoint.{1:010}.{2:010}.parquet")
    assert bounds(server, db) == [11, 0, 50]
    (log / f"{0:020}.json").unlink()
    assert (
        "lacks the Delta commit 0" in server.cli("analyze", "--force", f"{db}.t", status=1).stderr
    )
    pq.write_table(actions[3:], log / f"{0:020}.checkpoint.{2:010}.{2:010}.parquet")
    assert bounds(server, db) == [11, 0, 50]


@pytest.mark.parametrize("ending", ["\r\n", "\n\n"])
def test_line_endings_and_unknown_actions_change_nothing(server, db, tmp_path, ending):
    delta_table(server, db, tmp_path, range(10))
    commit = tmp_path / f"_delta_log/{0:020}.json"
    commit.write_bytes(
        ending.join([*commit.read_text().splitlines(), json.dumps({"gossip": {}}), ""]).encode()
    )
    assert bounds(server, db) == [10, 0, 9]


def test_what_engines_are_served_ends_with_a_commit_that_the_catalog_never_sees(
    server, client, db, tmp_path
):
    def served():
        listed = client.get_table_objects_by_name(db, ["t"])
        return [
            one.parameters.get("spark.sql.statistics.numRows")
            for one in (*listed, client.get_table(db, "t"))
        ]

    delta_table(server, db, tmp_path, range(10))
    server.cli("analyze", f"{db}.t")
    assert served()[1] == "10"
    write_deltalake(tmp_path, events(range(10)), mode="append")
    assert served() == [None, None]
    server.cli("analyze", f"{db}.t")
    assert served()[1] == "20"


def test_another_table_in_the_same_place_is_not_taken_for_the_old(server, client, db, tmp_path):
    delta_table(server, db, tmp_path / "t", range(10))
    assert bounds(server, db) == [10, 0, 9]
    (tmp_path / "t").rename(tmp_path / "old")
    write_deltalake(tmp_path / "t", events([5, 5]))
    assert served_rows(client, db) is None
    assert server.json("status", f"{db}.t")["state"] == "stale"
    assert bounds(server, db) == [2, 5, 5]


def test_the_log_leads_nowhere_outside_the_allowed_roots(tmp_path):
    with Server(tmp_path / "server", f"--allowed_roots={tmp_path}/server") as server:
        folder = tmp_path / "server/t"
        delta_table(server, "default", folder, range(5))
        added = first_action(folder, "add")
        (tmp_path / "secret").write_bytes((folder / added["path"]).read_bytes())
        for path in (f"file:{tmp_path}/secret", "../../secret", "%2E%2E/%2E%2E/secret"):
            commit_actions(folder, {"add": added | {"path": path}})
            assert "allowed" in server.cli("analyze", "default.t", status=1).stderr, path
            commit_actions(folder, {"remove": {"path": path}})


def served_rows(client, db):
    return client.get_table(db, "t").parameters.get("spark.sql.statistics.numRows")


def servers_bound(client, db, condition="true"):
    return client.estimate(
        EstimatorRequest(sql=f"SELECT * FROM {db}.t WHERE {condition}")
    ).upper_bound


def test_nothing_is_promised_while_the_server_cannot_see_the_log(server, client, db, tmp_path):
    delta_table(server, db, tmp_path / "t", range(10))
    server.cli("analyze", db)
    (tmp_path / "t").rename(tmp_path / "away")
    assert (served_rows(client, db), servers_bound(client, db)) == (None, None)
    (tmp_path / "away").rename(tmp_path / "t")
    assert (served_rows(client, db), servers_bound(client, db)) == ("10", 10)


def test_a_client_cannot_end_the_look_at_the_log(server, client, db, tmp_path):
    delta_table(server, db, tmp_path, range(10))
    server.cli("analyze", db)
    set_parameters(client, db, "t", remove=["statstore.snapshot"])
    assert served_rows(client, db) == "10"
    write_deltalake(tmp_path, events([1]), mode="append")
    assert served_rows(client, db) is None


def test_a_row_count_that_the_scan_contradicts_gives_no_bound(server, client, db, tmp_path):
    delta_table(server, db, tmp_path, range(300), partition_by=["ok"])
    commit = tmp_path / f"_delta_log/{0:020}.json"
    commit.write_text(commit.read_text().replace('numRecords\\":100', 'numRecords\\":7'))
    server.cli("analyze", db)
    assert servers_bound(client, db, "ok = true") == 100


def test_a_small_checkpoint_cannot_fill_the_memory(server, db, tmp_path):
    delta_table(server, db, tmp_path, range(3))
    log = tmp_path / "_delta_log"
    (log / "_sidecars").mkdir()
    pq.write_table(
        pa.table({"add": [{"path": "x", "size": 1, "partitionValues": {"k": "x" * 10**6}}]}),
        log / "_sidecars/s.parquet",
    )
    actions = [{kind: first_action(tmp_path, kind)} for kind in ("protocol", "metaData")]
    actions += [{"sidecar": {"path": "s.parquet"}}] * 10_000
    (log / f"{0:020}.checkpoint.{uuid.uuid4()}.json").write_text(
        "\n".join(map(json.dumps, actions))
    )
    assert "more than 64 KiB each" in server.cli("analyze", db, status=1).stderr


def test_a_file_that_is_added_again_with_other_rows_is_read_again(server, db, tmp_path):
    delta_table(server, db, tmp_path, range(3))
    added = first_action(tmp_path, "add")
    for first in (10, 20):
        size = write_ids(tmp_path / added["path"], range(first, first + 3))
        commit_actions(tmp_path, {"add": added | {"size": size, "modificationTime": first}})
        assert bounds(server, db) == [3, first, first + 2]


def analyzed(server, db, folder, columns, **options):
    write_deltalake(folder, pa.table(columns), **options)
    server.cli("register", f"{db}.t", str(folder))
    server.cli("analyze", db)


def test_an_empty_partition_value_leaves_a_doubt(server, db, tmp_path):
    analyzed(server, db, tmp_path, {"p": ["", None, "x"], "i": [1, 2, 3]}, partition_by=["p"])
    assert "empty value" in server.json("describe", f"{db}.t")["doubt"]


def test_an_infinite_partition_value_is_read(server, client, db, tmp_path):
    analyzed(
        server, db, tmp_path, {"p": [math.inf, -math.inf, 1.0], "i": [1, 2, 3]}, partition_by=["p"]
    )
    assert server.json("sql", f"SELECT count(p) FROM {db}.t")["values"] == [3]


def test_a_member_with_a_dot_is_not_taken_for_a_leaf(server, client, db, tmp_path):
    analyzed(server, db, tmp_path, {"s": [{"p.q": 1, "p": {"q": i}} for i in range(100)]})
    assert (servers_bound(client, db, "s.`p.q` = 1"), servers_bound(client, db, "s.p.q = 1")) == (
        100,
        1,
    )
    server.cli("sql", f"SELECT max(s.`p.q`) FROM {db}.t", status=1)
    assert server.json("sql", f"DESCRIBE {db}.t s.p.q")["high"] == "99"
