"""Spark's queries as planned by its defaults, by its cost-based optimizer, and by the extension."""

import json
import re
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import sqlglot

from bench import datasets, tpcds
from bench.estimation_folder import DataSet, data_sets, read_queries
from bench.report import print_table
from statstore_thrift.objects.ttypes import Database
from support.server import Server
from support.spark import extension_settings, spark_environment

OFF = {"spark.statstore.enabled": "false"}
MODES = {
    "default": OFF,
    "CBO": OFF | {"spark.sql.cbo.enabled": "true", "spark.sql.cbo.joinReorder.enabled": "true"},
    "statstore": {},
}
JOINS_OF_A_SET = 15
# No plan counts more joined rows quickly.
MOST_JOINED_ROWS = 10**7
# Runs of one plan differ by about so many seconds of CPU.
NOISE = 0.1

# The README's query. As written, it first pairs all the orders of each product.
SAMPLE = """SELECT count(DISTINCT b.customer_id) FROM orders a
    JOIN orders b ON a.product_id = b.product_id JOIN customers c ON a.customer_id = c.id
    WHERE c.city = 'Leeds' AND c.is_business"""

# By query, then by mode: the medians of `cpu`, `elapsed` and `planning`.
Medians = dict[str, dict[str, dict[str, float]]]


def for_spark(texts: Sequence[str]) -> dict[str, str]:
    return {
        f"q{number}": sqlglot.transpile(text, read="duckdb", write="spark")[0]
        for number, text in enumerate(texts, start=1)
    }


def joins_of(data: DataSet) -> dict[str, str]:
    """The first of its queries that join three tables or more."""
    joins = [
        (query.name, f"SELECT count(*) FROM ({query.sql})")
        for query in read_queries(data.file(""))
        if query.rows <= MOST_JOINED_ROWS
        and len(list(sqlglot.parse_one(query.sql).find_all(sqlglot.exp.Table))) >= 3
    ]
    return dict(joins[:JOINS_OF_A_SET])


def load(server: Server, folder: Path, scratch: Path) -> Iterator[dict[str, str]]:
    """Registers and analyzes each data set, and gives its queries."""
    sets = {
        "tpcds": (sorted((datasets.tpcds() / "data").iterdir()), for_spark(tpcds.texts())),
        "tpch": (sorted(datasets.tpch(1).iterdir()), for_spark(datasets.tpch_queries())),
    }
    sets |= {d.name: (d.tables, joins_of(d)) for d in data_sets(folder) if d.name not in sets}
    for database, (tables, _) in sets.items():
        server.connect().create_database(Database(database))
        for table in tables:
            server.cli("register", f"{database}.{table.name}", str(table))
    server.cli("sample", str(scratch / "sample"))
    for database, (_, queries) in (sets | {"sample": ([], {"readme": SAMPLE})}).items():
        server.cli("analyze", database)
        for name, sql in queries.items():
            yield {"name": f"{database} {name}", "database": database, "sql": sql}


def run_spark(server: Server, job: dict[str, Any], scratch: Path) -> Iterator[dict[str, Any]]:
    settings = extension_settings("4.1") | {
        "spark.hadoop.hive.metastore.uris": server.uri,
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": "8g",
        "spark.ui.enabled": "false",
        "spark.ui.retainedStages": "100000",
        "spark.ui.showConsoleProgress": "false",
    }
    (scratch / "job.json").write_text(json.dumps(job | {"settings": settings, "modes": MODES}))
    command = [sys.executable, "-P", str(Path(__file__).with_name("spark_plans.py")), "job.json"]
    log = scratch / "spark.log"
    with (
        log.open("w") as errors,
        subprocess.Popen(
            command,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
            cwd=scratch,
            env=spark_environment("4.1"),
        ) as process,
    ):
        assert process.stdout
        yield from (json.loads(line) for line in process.stdout if line.startswith("{"))
    if process.returncode != 0:
        raise SystemExit(log.read_text()[-4000:])


def medians_of(runs: Sequence[dict[str, Any]]) -> Medians:
    grouped: dict[str, dict[str, list[dict[str, Any]]]] = defaultdict(lambda: defaultdict(list))
    for one in runs:
        grouped[one["query"]][one["mode"]].append(one)
    for query, modes in grouped.items():
        results = {(one["round"], one["result"]) for some in modes.values() for one in some}
        if len(results) > len(dict(results)):
            raise SystemExit(f"{query} gave different results")
    figures = ("cpu", "elapsed", "planning")
    return {
        query: {
            mode: {name: statistics.median(one[name] for one in some) for name in figures}
            for mode, some in modes.items()
        }
        for query, modes in grouped.items()
    }


def better(modes: dict[str, dict[str, float]], figure: str) -> float:
    return min(modes["default"][figure], modes["CBO"][figure])


def report(medians: Medians) -> None:
    sets: dict[str, list[dict[str, dict[str, float]]]] = defaultdict(list)
    for query, modes in medians.items():
        sets[query.split()[0]].append(modes)
    sets["all"] = list(medians.values())
    for figure, title in (("cpu", "Seconds of task CPU"), ("elapsed", "Seconds elapsed")):
        rows: list[Sequence[object]] = [("queries", "number", *MODES, "the better for each")]
        for name, some in sets.items():
            totals = [sum(modes[mode][figure] for modes in some) for mode in MODES]
            totals.append(sum(better(modes, figure) for modes in some))
            rows.append((name, len(some), *(f"{total:.2f}" for total in totals)))
        print_table(title, rows)

    slow = [
        (query, *(f"{modes[mode]['cpu']:.2f}" for mode in MODES))
        for query, modes in medians.items()
        if modes["statstore"]["cpu"] > 1.5 * better(modes, "cpu") + NOISE
    ]
    print_table(f"Over 1.5 times the better, and {NOISE} s more", [("query", *MODES), *slow])
    added = [m["statstore"]["planning"] - m["default"]["planning"] for m in medians.values()]
    print(
        f"\nAll results are equal. Planning grows by a median of "
        f"{statistics.median(added) * 1000:.0f} ms, and by {max(added) * 1000:.0f} ms at most."
    )


def run(scratch: Path, folder: Path, only: str, rounds: int, details: Path | None) -> None:
    with Server(scratch / "server") as server:
        queries = [q for q in load(server, folder, scratch) if re.search(only, q["name"])]
        if not queries:
            raise SystemExit(f"no query's name, such as 'tpcds q17', matches {only}")
        runs = []
        with (details or scratch / "runs.json").open("w", encoding="utf-8") as lines:
            for one in run_spark(server, {"queries": queries, "rounds": rounds}, scratch):
                runs.append(one)
                print(json.dumps(one), file=lines, flush=True)
    report(medians_of(runs))
    if tied := sorted({one["query"] for one in runs if one["is_tied"]}):
        print(f"Compared without their LIMIT, where rows tie: {', '.join(tied)}")
