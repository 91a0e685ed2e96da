"""Each function loads a data set, and returns what estimates a query's rows on it."""

import json
from collections.abc import Callable
from pathlib import Path

import psycopg

from bench.estimation_folder import DataSet

Planner = Callable[[str], float]
POSTGRES_TYPES = {"DOUBLE": "DOUBLE PRECISION", "TIMESTAMP_NS": "TIMESTAMP", "TINYINT": "SMALLINT"}


def postgres_planner(url: str, data: DataSet, scratch: Path) -> Planner:
    """With PostgreSQL's default settings."""
    connection = psycopg.connect(url, autocommit=True, prepare_threshold=None)
    for table in (path.name for path in data.tables):
        rows = data.duckdb.table(table)
        types = [POSTGRES_TYPES.get(kind, kind) for kind in map(str, rows.types)]
        columns = ", ".join(
            f"{name} {kind}" for name, kind in zip(rows.columns, types, strict=True)
        )
        connection.execute(f"CREATE UNLOGGED TABLE {table} ({columns})")
        rows.write_csv(str(scratch / "rows.csv"), header=False)
        with connection.cursor().copy(f"COPY {table} FROM STDIN (FORMAT csv)") as copy:
            copy.write((scratch / "rows.csv").read_bytes())
    connection.execute("ANALYZE")

    def rows_of(sql: str) -> float:
        (plans,) = connection.execute(f"EXPLAIN (FORMAT JSON) {sql}").fetchone()
        return float(plans[0]["Plan"]["Plan Rows"])

    return rows_of


def duckdb_planner(data: DataSet) -> Planner:
    def rows_of(sql: str) -> float:
        (node,) = json.loads(data.duckdb.sql(f"EXPLAIN (FORMAT JSON) {sql}").fetchall()[0][1])
        while node["children"] and not int(node["extra_info"].get("Estimated Cardinality", 0)):
            node = node["children"][0]
        return float(node["extra_info"].get("Estimated Cardinality", 0))

    return rows_of
