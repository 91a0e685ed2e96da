"""Small tables with files, to analyze."""

import json
import random
from contextlib import contextmanager

import duckdb
from thrift import TSerialization

from statstore.runs import output_of
from statstore_thrift.tasks.ttypes import ScanJob
from support import BIN
from support.objects import partition, path_of, table
from support.processes import running

COLLECTOR = str(BIN / "statstore")
HIVE = "org.apache.hadoop.hive."
TEXT_INPUT = "org.apache.hadoop.mapred.TextInputFormat"
CLASSES = {
    "parquet": (
        HIVE + "ql.io.parquet.MapredParquetInputFormat",
        HIVE + "ql.io.parquet.serde.ParquetHiveSerDe",
    ),
    "orc": (HIVE + "ql.io.orc.OrcInputFormat", HIVE + "ql.io.orc.OrcSerde"),
    "text": (TEXT_INPUT, HIVE + "serde2.lazy.LazySimpleSerDe"),
    "opencsv": (TEXT_INPUT, HIVE + "serde2.OpenCSVSerde"),
    "json": (TEXT_INPUT, HIVE + "serde2.JsonSerDe"),
    "hcatalog": (TEXT_INPUT, "org.apache.hive.hcatalog.data.JsonSerDe"),
    "openx": (TEXT_INPUT, "org.openx.data.jsonserde.JsonSerDe"),
    "avro": (HIVE + "ql.io.avro.AvroContainerInputFormat", HIVE + "serde2.avro.AvroSerDe"),
}


def stored_as(owner, kind):
    """Gives a table or partition one of the formats of CLASSES."""
    owner.sd.inputFormat, owner.sd.serdeInfo.serializationLib = CLASSES[kind]
    return owner


def write_rows(directory, rows, name="data"):
    """As Hive text. None is NULL."""
    directory.mkdir(parents=True, exist_ok=True)
    lines = ("\1".join(r"\N" if value is None else str(value) for value in row) for row in rows)
    (directory / name).write_text("".join(line + "\n" for line in lines))
    return directory / name


def text_table(client, db, name, columns, rows=(), keys="", parameters=None):
    """With keys, `rows` maps each partition's values to its rows. Returns the table's directory."""
    client.create_table(table(db, name, columns, keys, parameters=parameters))
    directory = path_of(client.get_table(db, name))
    if not keys:
        write_rows(directory, rows)
    for values, own in dict(rows if keys else {}).items():
        added = client.add_partition(partition(db, name, *values, columns=columns))
        write_rows(path_of(added), own)
    return directory


def parquet_table(server, db, name, folder, query, partition_by=None, engine=duckdb):
    options = f", PARTITION_BY ({partition_by})" if partition_by else ", PER_THREAD_OUTPUT"
    engine.sql(f"COPY ({query}) TO '{folder / name}' (FORMAT parquet{options})")
    server.cli("register", f"{db}.{name}", str(folder / name))
    return folder / name


def mixed_rows(count):
    """`id` and `scattered` are unique, but only `id` is in order."""
    return (
        "SELECT i id, (i * 7919 % 1000003)::bigint scattered, i % 3 = 0 flag, "
        "CASE WHEN i % 11 > 0 THEN 'name ' || hash(i % 50000) END AS name, (i % 977 / 8)::decimal(9,3) price, "
        f"DATE '2020-01-01' + (i % 400)::int AS day, i // {count * 3 // 4} p FROM range({count}) r (i)"
    )


@contextmanager
def watching(server, log, *arguments):
    """Yields a function that gives the watcher's lines so far."""
    command = [BIN / "statstore", f"--server={server.uri}", "--json", "analyze", "--watch"]
    with running([*command, *arguments], log, lambda: "watching" in log.read_text()) as process:
        yield lambda: [
            json.loads(line) for line in log.read_text().split("\n")[:-1] if line[0] == "{"
        ]
    assert process.returncode == 0, log.read_text()


def analyze_in_tasks(server, name, *split_flags, between=lambda: None):
    """As a scheduler would. Returns the number of tasks."""
    printed = output_of(COLLECTOR, server.uri, ["split", name, *split_flags])
    job = TSerialization.deserialize(ScanJob(), printed)
    setup = TSerialization.serialize(job.setup)
    for task in random.Random(1).sample(job.tasks, len(job.tasks)):
        output_of(COLLECTOR, server.uri, ["collect"], setup + TSerialization.serialize(task))
    between()
    output_of(COLLECTOR, server.uri, ["commit"], setup + TSerialization.serialize(job.commit))
    return len(job.tasks)
