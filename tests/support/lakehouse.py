"""Iceberg tables that PyIceberg writes, and Delta tables that delta-rs writes."""

import datetime
import json
import uuid
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from unittest.mock import patch

import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable, write_deltalake
from pyiceberg.catalog.hive import HiveCatalog
from pyiceberg.io.pyarrow import schema_to_pyarrow
from pyiceberg.manifest import (
    DataFile,
    DataFileContent,
    ManifestContent,
    ManifestWriterV2,
)
from pyiceberg.typedef import Record

START = datetime.datetime(2024, 1, 1)
EVENTS = pa.schema(
    [
        ("id", pa.int64()),
        ("k", pa.int32()),
        ("name", pa.string()),
        ("price", pa.decimal128(9, 2)),
        ("ratio", pa.float32()),
        ("day", pa.date32()),
        ("at", pa.timestamp("us")),
        ("ok", pa.bool_()),
        ("address", pa.struct([("city", pa.string()), ("zip", pa.int32())])),
    ]
)


def events(ids, schema=EVENTS):
    """Columns that `schema` has beyond those of EVENTS are NULL."""
    rows = [
        {
            "id": i,
            "k": None if i % 13 == 0 else i % 4,
            "name": None if i % 7 == 0 else f"n {i % 50}/é",
            "price": Decimal(i * 37 % 1000 - 300) / 100,
            "ratio": i / 8,
            "day": START.date() + datetime.timedelta(days=i % 3),
            "at": START + datetime.timedelta(hours=i, microseconds=i),
            "ok": i % 3 == 0,
            "address": None if i % 5 == 0 else {"city": f"c{i % 9}", "zip": i if i % 2 else None},
        }
        for i in ids
    ]
    return pa.Table.from_pylist(rows, schema)


def read_columns(table, names):
    flat = table.flatten()
    return list(zip(*(flat[name].to_pylist() for name in names), strict=True))


def iceberg_catalog(server):
    waits = {"lock-check-min-wait-time": "0.01", "lock-check-max-wait-time": "0.1"}
    return HiveCatalog("test", uri=server.uri, **waits, **{"lock-check-retries": "1000"})


def local(location):
    return Path(location.removeprefix("file:"))


def commit_deletes(table, rows, partition=(), equality_ids=None):
    """PyIceberg writes no delete files itself. `rows` is an Arrow table that has field ids."""
    file = local(table.location()) / f"{uuid.uuid4()}-deletes.parquet"
    pq.write_table(rows, file)
    entry = DataFile.from_args(
        content=DataFileContent(2 if equality_ids else 1),
        file_path=f"file:{file}",
        file_format="PARQUET",
        partition=Record(*partition),
        record_count=len(rows),
        file_size_in_bytes=file.stat().st_size,
        equality_ids=equality_ids,
    )
    entry.spec_id = table.spec().spec_id
    with (
        patch.object(ManifestWriterV2, "content", lambda _: ManifestContent.DELETES),
        patch("pyiceberg.table.snapshots.SnapshotSummaryCollector.add_file"),
        table.transaction() as transaction,
        transaction.update_snapshot().fast_append() as append,
    ):
        append.append_data_file(entry)
    # It declares those ids as longs, and Java reads only ints. Both are encoded alike.
    for manifest in local(table.location()).glob("metadata/*-m0.avro"):
        declared = b'"element-id": 136, "items": '
        manifest.write_bytes(
            manifest.read_bytes().replace(declared + b'"long"', declared + b' "int"')
        )


def delete_equal(table, rows, partition=()):
    """`rows` are dicts of the columns to compare."""
    schema = table.schema().select(*rows[0])
    deletes = pa.Table.from_pylist(rows, schema_to_pyarrow(schema))
    commit_deletes(table, deletes, partition, [field.field_id for field in schema.fields])


def iceberg_table(server, db, ids=None, schema=EVENTS, name="t", **properties):
    table = iceberg_catalog(server).create_table(f"{db}.{name}", schema, properties=properties)
    if ids:
        table.append(events(ids, schema))
    return table


@contextmanager
def editing_metadata(table):
    """Yields the JSON of the current file, for what PyIceberg would not write."""
    file = local(table.metadata_location)
    metadata = json.loads(file.read_text())
    yield metadata
    file.write_text(json.dumps(metadata))


def delta_table(server, db, folder, ids, **options):
    write_deltalake(folder, events(ids), **options)
    server.cli("register", f"{db}.t", str(folder))
    return DeltaTable(folder)


def commit_actions(folder, *actions):
    version = max(int(file.stem) for file in folder.glob("_delta_log/" + "?" * 20 + ".json")) + 1
    (folder / f"_delta_log/{version:020}.json").write_text("\n".join(map(json.dumps, actions)))


def first_action(folder, kind):
    lines = (folder / f"_delta_log/{0:020}.json").read_text().splitlines()
    return next(action[kind] for action in map(json.loads, lines) if kind in action)


def described(server, db):
    """The columns of the table t, by name."""
    return {column["name"]: column for column in server.json("describe", f"{db}.t")["columns"]}


def write_ids(file, ids):
    """Returns the file's size, which depends only on how many there are."""
    pq.write_table(pa.table({"id": ids}), file, compression="none", use_dictionary=False)
    return file.stat().st_size
