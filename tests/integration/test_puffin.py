"""Distinct counts that are committed to an Iceberg table."""

import json
import struct
from concurrent.futures import ThreadPoolExecutor

import datasketches
import pyarrow as pa
import pytest
from pyiceberg.exceptions import CommitFailedException

from statstore_thrift.objects import ttypes as o
from statstore_thrift.requests import ttypes as r
from support.lakehouse import editing_metadata, events, iceberg_catalog, iceberg_table, local


def blobs(table):
    """Of the current snapshot, by column: what the footer says, and the bytes."""
    (entry,) = (
        one
        for one in table.refresh().metadata.statistics
        if one.snapshot_id == table.current_snapshot().snapshot_id
    )
    data = local(entry.statistics_path).read_bytes()
    (size,) = struct.unpack("<i", data[-12:-8])
    assert (len(data), size + 16) == (entry.file_size_in_bytes, entry.file_footer_size_in_bytes)
    assert data[:4] == data[-4:] == data[-size - 16 : -size - 12] == b"PFA1"
    return {
        table.schema().find_column_name(blob["fields"][0]): (
            blob,
            data[blob["offset"] :][: blob["length"]],
        )
        for blob in json.loads(data[-size - 12 : -12])["blobs"]
    }


def test_it_is_off_until_asked_for(server, db):
    table = iceberg_table(server, db, range(10))
    server.cli("analyze", db)
    assert table.refresh().metadata.statistics == []
    table.transaction().set_properties({"statstore.puffin": "true"}).commit_transaction()
    server.cli("analyze", db)
    assert blobs(table)["k"][0]["properties"] == {"ndv": "4"}
    assert server.json("sql", f"SELECT count(*) FROM {db}.t")["values"] == [10]
    committed = table.metadata_location
    assert server.json("analyze", db)["rows_scanned"] == 0
    assert table.refresh().metadata_location == committed


@pytest.mark.parametrize("count", [1, 1000, 30_000])
def test_sketches_hold_the_hashes_that_datasketches_gives(server, db, count):
    table = iceberg_table(server, db, range(count // 2))
    server.cli("analyze", "--puffin", db)
    table.refresh().append(events(range(count // 2, count)))
    assert server.json("analyze", "--puffin", db)["rows_scanned"] == count - count // 2
    for name in ("id", "name"):
        theirs = datasketches.update_theta_sketch(16)
        for value in events(range(count))[name].drop_null().to_pylist():
            theirs.update(value)
        footer, data = blobs(table)[name]
        ours = datasketches.compact_theta_sketch.deserialize(data)
        assert list(ours) == sorted(theirs)[:4096]
        assert int(footer["properties"]["ndv"]) == round(ours.get_estimate())


def test_the_commit_keeps_what_it_does_not_know(server, db):
    table = iceberg_table(server, db, range(10))
    with editing_metadata(table) as metadata:
        metadata["x-later"] = {"large": 2**63 - 1, "text": 'é\n"'}
    server.cli("analyze", "--puffin", db)
    after = json.loads(local(table.refresh().metadata_location).read_text())
    changed = {key for key in after | metadata if after.get(key) != metadata.get(key)}
    assert changed == {"statistics", "last-updated-ms", "metadata-log"}


def without_locks(server):
    """A catalog that compares and swaps, as with engine.hive.lock-enabled=false."""
    catalog, client = iceberg_catalog(server), server.connect()

    def commit(table, requirements, updates):
        stored = client.get_table(*table.name())
        current = catalog.load_table(table.name())
        if current.metadata_location != stored.parameters["metadata_location"]:
            raise CommitFailedException
        staged = catalog._update_and_stage_table(current, table.name(), requirements, updates)
        catalog._write_metadata(staged.metadata, staged.io, staged.metadata_location)
        stored.parameters["metadata_location"] = staged.metadata_location
        expected = {
            "expected_parameter_key": "metadata_location",
            "expected_parameter_value": current.metadata_location,
        }
        try:
            client.alter_table_with_environment_context(
                *table.name(), stored, o.EnvironmentContext(expected)
            )
        except r.MetaException as conflict:
            raise CommitFailedException from conflict
        return staged

    catalog.commit_table = commit
    return catalog


@pytest.mark.parametrize("new_catalog", [iceberg_catalog, without_locks])
def test_no_data_commit_is_lost_while_eight_writers_race_it(server, db, new_catalog):
    table = iceberg_table(server, db, [-1], pa.schema([("id", pa.int64())]))

    def write(first):
        catalog = new_catalog(server)
        for value in range(first, first + 4):
            while True:
                try:
                    catalog.load_table(f"{db}.t").append(pa.table({"id": [value]}))
                    break
                except CommitFailedException:
                    continue

    with ThreadPoolExecutor(8) as pool:
        writers = [pool.submit(write, first) for first in range(0, 32, 4)]
        while not all(writer.done() for writer in writers):
            server.cli("analyze", "--puffin", db)
    assert [writer.result() for writer in writers] == [None] * 8
    server.cli("analyze", "--puffin", db)
    assert blobs(table)["id"][0]["properties"] == {"ndv": "33"}
    assert len(table.metadata.statistics) > 3
    assert sorted(table.scan().to_arrow()["id"].to_pylist()) == list(range(-1, 32))
