"""Hive's Avro tables, from files that fastavro writes."""

import datetime
import json
from decimal import Decimal

import fastavro
import pytest

from support.histories import assert_agrees
from support.objects import path_of, table
from support.warehouses import analyze_in_tasks, stored_as

COLUMNS = "id bigint; mood string; price decimal(7,2); day date; tags array<string>; at struct<city:string>"
FIELDS = [
    {"name": "id", "type": "long"},
    {"name": "mood", "type": {"type": "enum", "name": "mood", "symbols": ["up", "down"]}},
    {
        "name": "price",
        "type": [{"type": "bytes", "logicalType": "decimal", "precision": 7, "scale": 2}, "null"],
    },
    {"name": "day", "type": {"type": "int", "logicalType": "date"}},
    {"name": "tags", "type": {"type": "array", "items": "string"}},
    {
        "name": "at",
        "type": [
            "null",
            {"type": "record", "name": "at", "fields": [{"name": "city", "type": "string"}]},
        ],
    },
]


def record(fields):
    return {"type": "record", "name": "row", "fields": fields}


def row(i):
    return {
        "id": i,
        "mood": "up" if i % 3 else "down",
        "price": Decimal(i % 900 - 450) / 100 if i % 4 else None,
        "day": datetime.date(2024, 1, 1 + i % 28),
        "tags": ["x"] * (i % 3),
        "at": {"city": f"é{i % 7}"} if i % 2 else None,
    }


def avro_table(client, db, count, columns=COLUMNS, parameters=None, **options):
    """Returns its file."""
    client.create_table(stored_as(table(db, "t", columns, parameters=parameters), "avro"))
    file = path_of(client.get_table(db, "t")) / "data"
    with file.open("wb") as out:
        fastavro.writer(out, record(FIELDS), map(row, range(count)), **options)
    return file


def assert_has(server, db, count):
    rows = [one | {"at.city": one["at"] and one["at"]["city"]} for one in map(row, range(count))]
    assert_agrees(server, f"{db}.t", lambda names: [[one[name] for name in names] for one in rows])


@pytest.mark.parametrize("codec", ["null", "deflate", "snappy", "bzip2"])
def test_each_codec(server, client, db, codec):
    avro_table(client, db, 1000, codec=codec, sync_interval=500)
    server.cli("analyze", db)
    assert_has(server, db, 1000)


def test_tasks_share_a_large_file_by_its_blocks(server, client, db):
    avro_table(client, db, 200_000)
    assert analyze_in_tasks(server, f"{db}.t", "--tasks=2") == 2
    assert server.json("sql", f"SELECT count(*), count(price), max(id) FROM {db}.t")["values"] == [
        200_000,
        150_000,
        199_999,
    ]


def test_the_tables_schema_gives_defaults(server, client, db):
    literal = json.dumps(record([{"name": "n", "type": "int", "default": 7}, FIELDS[0]]))
    avro_table(client, db, 10, "n int; id bigint", {"avro.schema.literal": literal})
    server.cli("analyze", db)
    found = server.json("describe", f"{db}.t")
    assert [(one["nulls"], one["high"]) for one in found["columns"]] == [(0, "7"), (0, "9")]
    assert "default" in found["doubt"]


def test_a_schema_elsewhere_leaves_a_doubt(server, client, db):
    avro_table(client, db, 10, parameters={"avro.schema.url": "file:/schemas/row.avsc"})
    server.cli("analyze", db)
    assert "avro.schema.url" in server.json("describe", f"{db}.t")["doubt"]


def test_what_cannot_be_read_is_named(server, client, db):
    file = avro_table(client, db, 10, codec="xz")
    assert "compression 'xz'" in server.cli("analyze", db, status=1).stderr
    file.write_text("1,2\n")
    assert "/data: it is not an Avro file" in server.cli("analyze", db, status=1).stderr
