"""Iceberg's metadata as users' input, and what it holds that no engine here writes."""

import gzip
import random

import pyarrow as pa
import pytest
from pyiceberg import transforms
from pyiceberg.io.pyarrow import schema_to_pyarrow
from pyiceberg.manifest import POSITIONAL_DELETE_SCHEMA

from statstore_thrift.objects import ttypes as o
from support.lakehouse import (
    commit_deletes,
    described,
    editing_metadata,
    events,
    iceberg_table,
    local,
    write_ids,
)
from support.objects import set_parameters
from support.server import Server


def add_field(metadata, **field):
    metadata["schemas"][-1]["fields"].append({"id": 99, "name": "new", "required": False} | field)


UNKNOWN = {
    "format version '4'": lambda metadata: metadata.update({"format-version": 4}),
    "encryption": lambda metadata: metadata["properties"].update({"encryption.key-id": "k"}),
    "type 'tensor'": lambda metadata: add_field(metadata, type="tensor"),
    "default 'soon'": lambda metadata: add_field(
        metadata, type="date", **{"initial-default": "soon"}
    ),
    "current snapshot 7": lambda metadata: metadata.update({"current-snapshot-id": 7}),
}


@pytest.mark.parametrize("named", UNKNOWN)
def test_what_is_not_known_is_refused_by_name(server, client, db, named):
    with editing_metadata(iceberg_table(server, db, range(5))) as metadata:
        UNKNOWN[named](metadata)
    assert named in server.cli("analyze", f"{db}.t", status=1).stderr
    assert "COLUMN_STATS_ACCURATE" not in client.get_table(db, "t").parameters


@pytest.mark.parametrize(
    ("kind", "default", "value"),
    [
        ("long", 7, 7),
        ("string", "é", "é"),
        ("decimal(5, 2)", "1.50", 1.5),
        ("date", "2024-02-29", "2024-02-29"),
    ],
)
def test_old_files_have_a_new_columns_initial_default(server, db, kind, default, value):
    with editing_metadata(iceberg_table(server, db, range(5))) as metadata:
        metadata["format-version"] = 3
        add_field(metadata, type=kind, **{"initial-default": default})
    server.cli("analyze", f"{db}.t")
    assert server.json("sql", f"SELECT count(new), min(new) FROM {db}.t")["values"] == [5, value]


def test_metadata_may_be_gzipped_but_not_without_end(server, db):
    file = local(iceberg_table(server, db, range(5)).metadata_location)
    file.write_bytes(gzip.compress(file.read_bytes()))
    assert server.json("analyze", f"{db}.t")["rows_scanned"] == 5
    file.write_bytes(gzip.compress(b" " * 2**20) * 2000)
    assert "more than 128 MiB" in server.cli("analyze", f"{db}.t", status=1).stderr


def test_a_table_without_a_snapshot_is_empty(server, db):
    iceberg_table(server, db)
    server.cli("analyze", f"{db}.t")
    assert server.json("sql", f"SELECT count(*) FROM {db}.t")["values"] == [0]


def test_position_deletes_may_overlap(server, db):
    table = iceberg_table(server, db, range(10))
    (task,) = table.scan().plan_files()
    for positions in ([0, 1, 9], [1, 2]):
        rows = [{"file_path": task.file.file_path, "pos": position} for position in positions]
        commit_deletes(
            table, pa.Table.from_pylist(rows, schema_to_pyarrow(POSITIONAL_DELETE_SCHEMA))
        )
    server.cli("analyze", f"{db}.t")
    assert server.json("sql", f"SELECT count(*), min(id), max(id) FROM {db}.t")["values"] == [
        6,
        3,
        8,
    ]


@pytest.mark.parametrize("pattern", ["00001-*.json", "snap-*.avro", "*-m0.avro", "*.parquet"])
def test_a_file_that_is_missing_or_cut_short_is_named(server, db, pattern):
    (file,) = local(iceberg_table(server, db, range(5)).location()).rglob(pattern)
    file.write_bytes(file.read_bytes()[:-20])
    assert file.name in server.cli("analyze", f"{db}.t", status=1).stderr
    file.unlink()
    assert file.name in server.cli("analyze", f"{db}.t", status=1).stderr


def test_damaged_manifests_crash_nothing(server, db):
    table = iceberg_table(server, db, range(5), **{"write.avro.compression-codec": "null"})
    rng, failures = random.Random(1), 0
    for file in local(table.location()).rglob("*.avro"):
        sound = file.read_bytes()
        for _ in range(25):
            damaged = bytearray(sound)
            damaged[-rng.randrange(1, 400)] = rng.randrange(256)
            file.write_bytes(damaged)
            failures += server.cli(
                "sql",
                f"ANALYZE TABLE {db}.t COMPUTE STATISTICS NOSCAN",
                status=None,
                errors="replace",
            ).returncode
        file.write_bytes(sound)
    assert failures > 5


def test_metadata_leads_nowhere_outside_the_allowed_roots(tmp_path):
    outside = tmp_path / "outside"
    with Server(tmp_path / "server", f"--allowed_roots={tmp_path}/server") as server:
        client = server.connect()
        client.create_database(o.Database("d"))
        iceberg_table(server, "d", range(5), name="data", **{"write.data.path": str(outside)})
        iceberg_table(
            server, "d", range(5), name="metadata", **{"write.metadata.path": str(outside)}
        )
        linked = iceberg_table(server, "d", range(5), name="linked")
        file = local(linked.current_snapshot().manifest_list)
        file.symlink_to(file.rename(outside / "list.avro"))
        iceberg_table(server, "d", name="dots")
        set_parameters(
            client, "d", "dots", metadata_location=f"{tmp_path}/server/../outside/x.json"
        )
        for name in ("data", "metadata", "linked", "dots"):
            assert "allowed" in server.cli("analyze", f"d.{name}", status=1).stderr, name


@pytest.fixture(scope="module")
def hidden(server):
    """More rows than a synopsis holds, so that only partitions can give a close bound."""
    server.connect().create_database(o.Database("hidden"))
    table = iceberg_table(server, "hidden")
    with table.update_spec() as change:
        change.add_field("at", transforms.YearTransform())
        change.add_field("name", transforms.TruncateTransform(3))
        change.add_field("price", transforms.BucketTransform(4))
    table.append(events(range(80_000)))
    server.cli("sql", "ANALYZE TABLE hidden.t COMPUTE STATISTICS")
    return table


@pytest.mark.parametrize(
    "condition",
    [
        "at >= '2026-01-01T00:00:00' AND at < '2027-01-01T00:00:00'",
        "at < '2024-03-01T00:00:00' OR at > '2033-01-01T00:00:00'",
        "name = 'n 31/é'",
        "name IS NULL",
        "price = 1.07",
        "price IN (1.07, -2.63) AND name >= 'n 4'",
        "at < '2000-01-01T00:00:00'",
    ],
)
def test_a_filter_on_a_source_column_prunes_as_in_the_engine(server, hidden, condition):
    scan = hidden.scan(condition)
    planned = sum(task.file.record_count for task in scan.plan_files())
    found = server.json(
        "estimate", "SELECT * FROM hidden.t WHERE " + condition.replace("T00", " 00")
    )
    assert len(scan.to_arrow()) <= found["upper_bound"] <= 1.01 * planned < 40_000
    assert found["rows"] <= max(1.01 * planned, 1)


def test_the_leaves_of_a_struct_can_be_left_out(server, db):
    iceberg_table(server, db, range(5), **{"statstore.leaves": "false"})
    server.cli("analyze", f"{db}.t")
    assert [name for name in described(server, db) if "address" in name] == ["address"]


def test_a_file_that_is_added_again_with_other_rows_is_read_again(server, db, tmp_path):
    table = iceberg_table(server, db)
    for first in (10, 20):
        write_ids(tmp_path / "part.parquet", range(first, first + 3))
        table.add_files([str(tmp_path / "part.parquet")])
        server.cli("analyze", db)
        assert server.json("sql", f"SELECT min(id) FROM {db}.t")["values"] == [first]
        table.delete()
