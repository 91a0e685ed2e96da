"""How close estimates come to the truth, beside those of PostgreSQL and DuckDB."""

import hashlib
import inspect
import statistics
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from bench import datasets, queries, tpcds
from bench.estimation_folder import (
    DataSet,
    data_sets,
    read_queries,
    read_tsv,
    write_queries,
    write_tsv,
)
from bench.planners import Planner, duckdb_planner, postgres_planner
from bench.queries import KINDS, Generator, Query, edges_of
from bench.report import print_table
from statstore_thrift.estimator.ttypes import EstimatorRequest
from statstore_thrift.objects.ttypes import Database
from statstore_thrift.requests.ttypes import InvalidInputException
from support.processes import postgres
from support.server import Server

PERCENTILES = (50, 90, 95, 99)
PARTITIONS = 100


def q_error(estimate: float, truth: float) -> float:
    return max(max(estimate, 1) / max(truth, 1), max(truth, 1) / max(estimate, 1))


def percentiles(errors: Sequence[float]) -> list[str]:
    cuts = statistics.quantiles(errors, n=100, method="inclusive")
    return [
        f"{cuts[p - 1]:.2f}" if cuts[p - 1] < 100 else f"{cuts[p - 1]:,.0f}" for p in PERCENTILES
    ]


def unseen_queries(data: DataSet, seed: str) -> dict[str, list[Query]]:
    """New queries on the joins of the data set's own. They are kept, as counting them is slow."""
    seen = [query.sql for query in read_queries(data.file(""))]
    digest = hashlib.sha256(repr((seen, seed, inspect.getsource(queries))).encode()).hexdigest()

    def make(folder: Path) -> None:
        generator = Generator(data.duckdb, edges_of(seen), seed)
        for kind in KINDS:
            write_queries(folder / kind, generator.queries(kind, 200 if kind == "inner" else 40))

    folder = datasets.cached(f"queries-{data.name}-{digest[:12]}", make)
    return {kind: read_queries(folder / kind) for kind in KINDS}


def scatter(data: DataSet, folder: Path) -> list[Path]:
    """Rows go to partitions at random, so that each key is spread over many."""
    folder.mkdir()
    for table in (path.name for path in data.tables):
        data.duckdb.execute(
            f"COPY (SELECT *, hash(rowid) % {PARTITIONS} AS scattered FROM {table}) "
            f"TO '{folder / table}' (FORMAT parquet, PARTITION_BY scattered)"
        )
    return sorted(folder.iterdir())


class Benchmark:
    def __init__(self, server: Server) -> None:
        self.server = server
        self.client = server.connect(accelerated=True)
        # By group of queries, then by estimator.
        self.errors: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        # The same for the upper bound over the truth.
        self.bounds: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        self.last_bound: float | None = None
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.counts: dict[str, int] = defaultdict(int)
        self.details: list[Sequence[object]] = [("queries", "estimator", "true", "estimate", "sql")]

    def load(self, database: str, tables: list[Path], *flags: str) -> None:
        self.client.create_database(Database(database))
        for table in tables:
            self.server.cli("register", f"{database}.{table.name}", str(table))
        self.server.cli("analyze", database, *flags)

    def statstore(self, database: str, truths: dict[str, int]) -> Planner:
        def rows_of(sql: str) -> float:
            result = self.client.estimate(EstimatorRequest(sql=sql, database=database))
            self.last_bound = result.upper_bound
            self.counts["upper bounds missing"] += result.upper_bound is None
            self.counts["upper bounds below the truth"] += (
                result.upper_bound is not None and result.upper_bound < truths[sql]
            )
            return float(result.rows)

        return rows_of

    def measure(self, group: str, some: list[Query], estimator: str, planner: Planner) -> None:
        for query in some:
            self.last_bound = None
            rows = planner(query.sql)
            if self.last_bound is not None:
                self.bounds[group][estimator].append(q_error(self.last_bound, query.rows))
            self.errors[group][estimator].append(q_error(rows, query.rows))
            self.details.append((group, estimator, query.rows, rows, query.sql))

    def time(self, some: list[Query], estimator: str, planner: Planner) -> None:
        for query in some:
            start = time.perf_counter()
            planner(query.sql)
            self.seconds[estimator].append(time.perf_counter() - start)

    def check_keys(self, data: DataSet) -> None:
        facts = read_tsv(data.file(".keys"))
        for table in sorted({fact["table"] for fact in facts}):
            verdicts = {f["columns"]: f["verdict"] for f in facts if f["table"] == table}
            name = f"{data.name}_plain.{table}"
            self.server.cli(
                "analyze", name, f"--groups={';'.join(c for c in verdicts if ',' in c)}"
            )
            found = {
                frozenset(key["columns"]): key for key in self.server.json("keys", name)["keys"]
            }
            for columns, verdict in verdicts.items():
                key = found.get(frozenset(columns.split(",")))
                if verdict == "not_unique":
                    self.counts["false keys"] += key is not None
                    continue
                expected = ("proved", verdict == "unique_nullable")
                self.counts["true keys"] += 1
                self.counts["keys missed"] += (
                    not key or (key["evidence"], key["nullable"]) != expected
                )

    def add_published(self, data: DataSet) -> dict[str, list[Query]]:
        """The queries of each SET.NAME.tsv that all the methods in SET.NAME.published.tsv cover."""
        groups = {}
        for path in sorted(data.root.glob(f"workloads/{data.name}.*.published.tsv")):
            name = path.name.removesuffix(".published.tsv")
            covered = {row.pop("id"): row for row in read_tsv(path) if all(row.values())}
            for row in covered.values():
                truth = float(row.pop("true_rows"))
                for method, rows in row.items():
                    self.errors[name][f"{method}, as published"].append(q_error(float(rows), truth))
            groups[name] = [
                q for q in read_queries(path.with_name(f"{name}.tsv")) if q.name in covered
            ]
        return groups

    def add(self, data: DataSet, seed: str, postgres_url: str, scratch: Path) -> None:
        seen = read_queries(data.file(""))
        groups = {f"unseen, {kind}": some for kind, some in unseen_queries(data, seed).items()}
        groups |= {"the workload's own": seen} | self.add_published(data)
        truths = {query.sql: query.rows for some in groups.values() for query in some}
        workload = scratch / "workload.sql"
        workload.write_text("".join(f"{query.sql};\n" for query in seen), encoding="utf-8")
        self.load(data.name, data.tables, f"--workload={workload}")
        self.load(f"{data.name}_plain", data.tables)
        self.load(
            f"{data.name}_scattered", scatter(data, scratch / data.name), f"--workload={workload}"
        )
        planners = {
            "statstore": self.statstore(data.name, truths),
            "statstore, no --workload": self.statstore(f"{data.name}_plain", truths),
            f"statstore, {PARTITIONS} partitions": self.statstore(f"{data.name}_scattered", truths),
            "PostgreSQL": postgres_planner(postgres_url, data, scratch),
            "DuckDB": duckdb_planner(data),
        }
        for estimator, planner in planners.items():
            for group, some in groups.items():
                self.measure(group, some, estimator, planner)
            self.time(groups["unseen, inner"], estimator, planner)
        if data.file(".keys").exists():
            self.check_keys(data)

    def add_tpcds(self, postgres_url: str, scratch: Path) -> None:
        data = tpcds.data_set()
        sub_joins = read_queries(data.file(""))
        self.load(data.name, data.tables)
        for text in tpcds.texts():
            try:
                self.client.estimate(EstimatorRequest(sql=text, database=data.name))
                self.counts["TPC-DS queries estimated"] += 1
            except InvalidInputException:
                self.counts["TPC-DS queries refused"] += 1
        ours = self.statstore(data.name, {query.sql: query.rows for query in sub_joins})
        planners = {
            "statstore, no --workload": ours,
            "PostgreSQL": postgres_planner(postgres_url, data, scratch),
            "DuckDB": duckdb_planner(data),
        }
        for estimator, planner in planners.items():
            self.measure("TPC-DS sub-joins", sub_joins, estimator, planner)
            self.time(sub_joins, f"{estimator}, TPC-DS", planner)
        self.time_subjoins(data)
        self.server.cli("discover", data.name)
        self.measure("TPC-DS sub-joins", sub_joins, "statstore, after discover", ours)

    def time_subjoins(self, data: DataSet) -> None:
        """Each connected set of eight tables that is among the sub-joins, or is a whole block."""
        texts = {
            q.sql for q in read_queries(data.file("")) if q.sql.split(" WHERE")[0].count(",") == 7
        }
        for _, block in tpcds.blocks(data):
            if len(block.tables) == 8:
                texts |= {block.sql(aliases) for aliases in block.connected(8)}

        def count(sql: str) -> float:
            return len(self.client.subjoins(EstimatorRequest(sql=sql, database=data.name)).subjoins)

        self.counts["8-table joins"] = len(texts)
        self.counts["their sub-joins"] = int(sum(map(count, texts)))
        self.time(
            [Query("", 0, sql) for sql in texts], "statstore, all sub-joins of 8 tables", count
        )

    def report(self) -> None:
        for title, figures in [("q-error", self.errors), ("Upper bound over truth", self.bounds)]:
            rows = [
                [group, len(errors), estimator, *percentiles(errors)]
                for group, by_estimator in figures.items()
                for estimator, errors in by_estimator.items()
                if len(errors) > 1
            ]
            print_table(
                title, [["Queries", "", "Estimator", *(f"p{p}" for p in PERCENTILES)], *rows]
            )
        times = [
            [name, *percentiles([s * 1000 for s in some])] for name, some in self.seconds.items()
        ]
        print_table(
            "Milliseconds for an estimate, warm", [["", *(f"p{p}" for p in PERCENTILES)], *times]
        )
        print_table("Bounds and keys", [["", "Count"], *self.counts.items()])


def run(folder: Path, seed: str, details: Path | None, scratch: Path) -> None:
    with Server(scratch) as server, postgres() as peer:
        benchmark = Benchmark(server)
        for data in data_sets(folder):
            benchmark.add(data, seed, peer.new_database(), scratch)
        benchmark.add_tpcds(peer.new_database(), scratch)
    benchmark.report()
    if details:
        write_tsv(details, benchmark.details)
