"""The folder that the estimation benchmark reads. docs/benchmarks.md gives its format."""

import csv
import shutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import duckdb

from bench import datasets
from bench.queries import Edge, Generator, Query

# Each line is a join: "table.a,b = other.c,d". The other's columns may be left out if they are alike.
JOINS = {
    "flights": """
        flights.carrier = airlines
        flights.tailnum = planes
        flights.dest = airports.faa
        flights.origin = airports.faa
        flights.origin,time_hour = weather
        flights.tailnum,month,day = flights
        flights.tailnum = flights
        weather.origin = airports.faa
    """,
    "lahman": """
        people.playerid = batting
        people.playerid = pitching
        people.playerid = salaries
        people.playerid = halloffame
        people.playerid = collegeplaying
        people.playerid = managers
        batting.playerid = awardsplayers
        batting.playerid,yearid = salaries
        batting.playerid,yearid = battingpost
        batting.playerid,yearid,stint = fielding
        pitching.playerid,yearid = allstarfull
        appearances.playerid,yearid = pitching
        teams.teamid,yearid = batting
        teams.teamid,yearid = salaries
        teams.teamid,yearid = managers
        teams.teamid,yearid = appearances
        fielding.teamid,yearid = pitching
        teams.franchid = teamsfranchises
        collegeplaying.schoolid = schools
    """,
    "tpch": """
        lineitem.l_orderkey = orders.o_orderkey
        lineitem.l_partkey = part.p_partkey
        lineitem.l_suppkey = supplier.s_suppkey
        lineitem.l_partkey,l_suppkey = partsupp.ps_partkey,ps_suppkey
        partsupp.ps_partkey = part.p_partkey
        partsupp.ps_suppkey = supplier.s_suppkey
        orders.o_custkey = customer.c_custkey
        customer.c_nationkey = nation.n_nationkey
        supplier.s_nationkey = nation.n_nationkey
        customer.c_nationkey = supplier.s_nationkey
        nation.n_regionkey = region.r_regionkey
    """,
}


def read_tsv(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def write_tsv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")


def read_queries(path: Path) -> list[Query]:
    return [Query(row["id"], int(row["true_rows"]), row["sql"]) for row in read_tsv(path)]


def write_queries(path: Path, queries: Iterable[Query]) -> None:
    write_tsv(path, [("id", "true_rows", "sql"), *((q.name, q.rows, q.sql) for q in queries)])


@dataclass(frozen=True)
class DataSet:
    root: Path
    name: str

    @property
    def tables(self) -> list[Path]:
        return sorted(path for path in (self.root / "data" / self.name).iterdir() if path.is_dir())

    def file(self, suffix: str) -> Path:
        return self.root / "workloads" / f"{self.name}{suffix}.tsv"

    @cached_property
    def duckdb(self) -> duckdb.DuckDBPyConnection:
        engine = duckdb.connect()
        for table in self.tables:
            engine.execute(
                f"CREATE TABLE {table.name} AS FROM read_parquet(?)", [f"{table}/*.parquet"]
            )
        return engine


def data_sets(root: Path) -> list[DataSet]:
    found = [DataSet(root, path.name) for path in sorted(root.glob("data/*")) if path.is_dir()]
    if not found or not all(one.file("").is_file() for one in found):
        raise SystemExit(f"{root} needs data/SET/TABLE/*.parquet and workloads/SET.tsv")
    return found


def parse_join(line: str) -> Edge:
    (left, ours), (right, *theirs) = (side.strip().split(".") for side in line.split("="))
    return Edge(
        left, right, tuple(zip(ours.split(","), [*theirs, ours][0].split(","), strict=True))
    )


def write_keys(data: DataSet, edges: list[Edge]) -> None:
    rows = [("table", "columns", "verdict")]
    for table in (path.name for path in data.tables):
        groups = {",".join(a for a, _ in edge.columns) for edge in edges if edge.left == table}
        for columns in sorted(groups | set(data.duckdb.table(table).columns)):
            present = " AND ".join(f"{column} IS NOT NULL" for column in columns.split(","))
            figures = f"count(*), count(DISTINCT ({columns})), (SELECT count(*) FROM {table})"
            ((count, distinct, total),) = data.duckdb.sql(
                f"SELECT {figures} FROM {table} WHERE {present}"
            ).fetchall()
            unique = "unique" if count == total else "unique_nullable"
            rows.append((table, columns, unique if 0 < count == distinct else "not_unique"))
    write_tsv(data.file(".keys"), rows)


def default_folder() -> Path:
    sources: dict[str, Callable[[], Path]] = {
        "flights": datasets.flights,
        "lahman": datasets.lahman,
        "tpch": lambda: datasets.tpch(0.05),
    }

    def make(root: Path) -> None:
        for name, source in sources.items():
            shutil.copytree(source(), root / "data" / name)
            data = DataSet(root, name)
            edges = [parse_join(line) for line in JOINS[name].strip().splitlines()]
            write_queries(
                data.file(""), Generator(data.duckdb, edges, "seen").queries("inner", 150)
            )
            write_keys(data, edges + [edge.reversed() for edge in edges])

    return datasets.cached("estimation", make)
