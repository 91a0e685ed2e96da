"""How many of a schema's documented foreign keys `statstore discover` finds, with none declared."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

import pyarrow.parquet as pq

from bench import datasets
from bench.report import format_seconds, print_table
from statstore_thrift.objects.ttypes import Database
from support.server import Server

# A table, its columns and the table that they refer to.
ForeignKey = tuple[str, frozenset[str], str]
Schema = dict[str, Sequence[str]]

# TPC-DS names each surrogate key after the dimension that it refers to.
TPCDS_ENDINGS = {
    "date": "date_dim",
    "time": "time_dim",
    "cdemo": "customer_demographics",
    "hdemo": "household_demographics",
    "addr": "customer_address",
    "promo": "promotion",
}


def of_tpcds(schema: Schema) -> set[ForeignKey]:
    endings = TPCDS_ENDINGS | {table: table for table in schema}
    keys = {
        (table, frozenset([column]), parent)
        for table, columns in schema.items()
        for column in columns
        for ending, parent in endings.items()
        if column.endswith(f"_{ending}_sk") and parent != table
    }
    for channel, number in [("store", "ticket"), ("catalog", "order"), ("web", "order")]:
        columns = frozenset([f"{channel[0]}r_item_sk", f"{channel[0]}r_{number}_number"])
        keys.add((f"{channel}_returns", columns, f"{channel}_sales"))
    return keys


def of_lahman(schema: Schema) -> set[ForeignKey]:
    parents = {
        "people": {"playerid"},
        "teams": {"yearid", "teamid"},
        "teamsfranchises": {"franchid"},
        "schools": {"schoolid"},
    }
    return {
        (table, frozenset(key), parent)
        for table, columns in schema.items()
        for parent, key in parents.items()
        if key <= set(columns) and parent != table
    }


def of_flights(_: Schema) -> set[ForeignKey]:
    keys = [
        ("flights", "carrier", "airlines"),
        ("flights", "tailnum", "planes"),
        ("flights", "origin", "airports"),
        ("flights", "dest", "airports"),
        ("flights", "origin time_hour", "weather"),
        ("weather", "origin", "airports"),
    ]
    return {(table, frozenset(columns.split()), parent) for table, columns, parent in keys}


def run(scratch: Path) -> None:
    sets: dict[str, tuple[Path, Callable[[Schema], set[ForeignKey]]]] = {
        "tpcds": (datasets.tpcds() / "data", of_tpcds),
        "lahman": (datasets.lahman(), of_lahman),
        "flights": (datasets.flights(), of_flights),
    }
    rows: list[Sequence[object]] = [["", "Documented", "Found", "Others reported", "Keys", "Time"]]
    differences: list[Sequence[object]] = [["", "Foreign key", "Refers to"]]
    with Server(scratch) as server:
        for name, (folder, document) in sets.items():
            server.connect().create_database(Database(name))
            schema: Schema = {}
            for table in sorted(folder.iterdir()):
                server.cli("register", f"{name}.{table.name}", str(table))
                schema[table.name] = pq.read_schema(next(table.iterdir())).names
            server.cli("analyze", name)
            start = time.perf_counter()
            found = server.json("discover", name)
            seconds = format_seconds(time.perf_counter() - start)
            true = document(schema)
            reported = {
                (key["table"], frozenset(key["columns"]), key["referenced_table"])
                for key in found["foreign_keys"]
            }
            counts = [len(true), len(true & reported), len(reported - true), len(found["keys"])]
            rows.append([name, *counts, seconds])
            differences += sorted(
                [
                    "missed" if key in true else "other",
                    f"{key[0]}({', '.join(sorted(key[1]))})",
                    key[2],
                ]
                for key in true ^ reported
            )
    print_table("Foreign keys", rows)
    print_table("Where they differ", differences)
