"""Writes small tables into FOLDER/tables, and their files as seeds into FOLDER/corpus."""

import shutil
import struct
import sys
import tempfile
from pathlib import Path

import fastavro
from deltalake import write_deltalake
from pyiceberg import transforms
from pyroaring import BitMap64

from support.lakehouse import delete_equal, events, iceberg_table, local
from support.server import Server


def seed(corpus: Path, parser: str, contents: list[bytes]) -> None:
    (corpus / parser).mkdir(parents=True, exist_ok=True)
    for number, content in enumerate(contents):
        (corpus / parser / f"seed-{number}").write_bytes(content)


def write_iceberg(tables: Path) -> None:
    properties = {"write.avro.compression-codec": "null"}
    with (
        tempfile.TemporaryDirectory() as scratch,
        Server(scratch, f"--warehouse={tables}") as server,
    ):
        table = iceberg_table(server, "default", **properties)
        with table.update_spec() as change:
            change.add_field("at", transforms.DayTransform()).add_identity("ok")
            change.add_field("price", transforms.TruncateTransform(1000))
        table.append(events([1, 2, 3]))
        server.cli("analyze", "--puffin", "default.t")
        delete_equal(table.refresh(), [{"id": 1}], partition=[19723, False, None])
        shutil.copy(local(table.metadata_location), tables / "sound.metadata.json")


def write_avro(file: Path) -> None:
    address = {"type": "record", "name": "a", "fields": [{"name": "city", "type": "string"}]}
    types = {
        "id": "long",
        "name": ["null", "string"],
        "price": {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2},
        "day": {"type": "int", "logicalType": "date"},
        "at": {"type": "long", "logicalType": "timestamp-micros"},
        "address": ["null", address],
        "other": {"type": "map", "values": {"type": "array", "items": "double"}},
    }
    fields = [{"name": name, "type": kind} for name, kind in types.items()]
    rows = [row | {"other": {"k": [1.5]}} for row in events(range(8)).to_pylist()]
    with file.open("wb") as out:
        fastavro.writer(out, {"type": "record", "name": "r", "fields": fields}, rows)


def main(folder: Path) -> None:
    tables = folder / "tables"
    shutil.rmtree(tables, ignore_errors=True)
    (tables / "fuzzed/_delta_log").mkdir(parents=True)
    write_iceberg(tables)
    write_deltalake(tables / "delta", events([1, 2]), partition_by=["day", "name"])
    write_avro(tables / "rows.avro")
    patterns = {
        "metadata": "sound.metadata.json",
        "manifest-list": "snap-*.avro",
        "manifest": "*-m0.avro",
        "puffin": "*.stats",
        "delta-log": "_delta_log/*.json",
        "avro": "rows.avro",
    }
    for parser, pattern in patterns.items():
        seed(folder / "corpus", parser, [file.read_bytes() for file in tables.rglob(pattern)])
    bitmaps = [BitMap64([1, 5, 70_000]), BitMap64(range(200))]
    vectors = [struct.pack("<BI", len(rows), 1681511377) + rows.serialize() for rows in bitmaps]
    seed(folder / "corpus", "vector", vectors)


main(Path(sys.argv[1]))
