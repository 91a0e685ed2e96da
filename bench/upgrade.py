"""How long a server takes to start on the released schema."""

import time
from pathlib import Path

from bench.report import format_seconds, print_table
from support.dumps import load, multiply_partitions
from support.processes import postgres, psql
from support.server import Server

PARTITIONS = 100_000


def run(scratch: Path) -> None:
    with postgres() as database:
        url = database.new_database()
        load("schema-5", url, scratch)
        multiply_partitions(url, PARTITIONS)
        psql(url, "VACUUM ANALYZE")
        start = time.perf_counter()
        with Server(scratch, f"--postgres={url}"):
            seconds = format_seconds(time.perf_counter() - start)
    print_table("From schema 5", [["Partitions", "Until it serves"], [f"{PARTITIONS:,}", seconds]])
