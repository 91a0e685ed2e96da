"""Seeded histories of an Iceberg or Delta table, checked against the engine after each step."""

import datetime
import json
import os
import random
from decimal import Decimal

SEED = os.environ.get("SEED", "1")


def value_of(text, kind):
    """From any engine's way of printing it."""
    text = str(text)
    if kind.startswith("decimal") or kind.endswith("int"):
        return Decimal(text)
    if kind in ("double", "float"):
        return float(text)
    if kind.startswith("timestamp"):
        return datetime.datetime.fromisoformat(text.removesuffix(" UTC")).replace(tzinfo=None)
    return text.lower() if kind == "boolean" else text


def is_nested(column):
    return column["type"].startswith(("struct", "array", "map", "variant"))


def assert_agrees(server, table, read, step=""):
    """`read` takes the names of columns, and gives the engine's rows of them."""
    described = server.json("describe", table)
    columns = [column for column in described["columns"] if not is_nested(column)]
    rows = read([column["name"] for column in columns])
    assert (described["rows"], described["doubt"]) == (len(rows), None), step
    asked = ", ".join("count({0}), min({0}), max({0})".format(one["name"]) for one in columns)
    answer = server.cli("--json", "sql", f"SELECT {asked} FROM {table}").stdout
    answers = iter(json.loads(answer, parse_float=str)["values"])
    unique = []
    for place, column in enumerate(columns):
        name, kind = column["name"], column["type"]
        values = [value_of(row[place], kind) for row in rows if row[place] not in (None, "None")]
        count, *bounds = next(answers), next(answers), next(answers)
        assert (count, column["nulls"]) == (len(values), len(rows) - len(values)), (step, name)
        assert [value_of(bound, kind) for bound in bounds if bound is not None] == (
            [min(values), max(values)] if values else []
        ), (step, name)
        assert kind == "boolean" or column["distinct"] == len(set(values)), (step, name)
        unique += [[name]] if values and len(set(values)) == len(values) else []
    if len(rows) > 1:
        names = ", ".join(f"{one['name']} AS `{one['name']}`" for one in columns)
        keys = server.json("keys", f"SELECT {names} FROM {table}")["keys"]
        proved = [key["columns"] for key in keys if key["evidence"] == "proved"]
        assert sorted(proved) == sorted(unique), step


def run_history(server, table, history, steps):
    """Takes each of `steps`, which name methods of `history`, in a seeded order."""
    rng = random.Random(f"{SEED} {history.label}")
    history.append(rng)
    server.cli("analyze", table)
    for step in rng.sample(steps, len(steps)):
        before = server.json("describe", table)["snapshot"]
        for one in step.split():
            getattr(history, one)(rng)
        if history.snapshot() != before:
            refused = server.cli("sql", f"SELECT count(*) FROM {table}", status=1)
            assert "stale" in refused.stderr, step
        scanned = server.json("analyze", table)["rows_scanned"]
        if step in ("append", "compact", "append compact"):
            assert scanned == (history.BATCH if "append" in step else 0), step
        assert server.json("describe", table)["snapshot"] == history.snapshot(), step
        assert_agrees(server, table, history.read, step)


class History:
    BATCH = 120

    def __init__(self, label):
        self.label = label
        self.next_id = 0

    def new_ids(self):
        self.next_id += self.BATCH
        return range(self.next_id - self.BATCH, self.next_id)
