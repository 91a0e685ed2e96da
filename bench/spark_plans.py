"""Runs queries on one Spark in each mode of planning, and prints a line of JSON for each run.

usage: spark_plans.py JOB

JOB is a JSON file with `settings`, `modes` (settings by name), `rounds`, and `queries`, each of
which has a `name`, a `database` and its `sql`.
"""

import hashlib
import json
import re
import sys
import time
from pathlib import Path
from typing import Any

from pyspark.sql import SparkSession


def digest(rows: list[Any]) -> str:
    """Sums of doubles depend on the order of their terms, so only nine digits count."""
    texts = (repr([f"{v:.9g}" if isinstance(v, float) else v for v in row]) for row in rows)
    return hashlib.sha256(repr(sorted(texts)).encode()).hexdigest()


def task_seconds(spark: SparkSession, group: str) -> float:
    context = spark.sparkContext
    context._jsc.sc().listenerBus().waitUntilEmpty()
    tracker, store = context.statusTracker(), context._jsc.sc().statusStore()
    jobs = map(tracker.getJobInfo, tracker.getJobIdsForGroup(group))
    stages = map(store.lastStageAttempt, {stage for job in jobs for stage in job.stageIds})
    return float(sum(s.executorCpuTime() + s.executorDeserializeCpuTime() for s in stages) / 1e9)


def measure(spark: SparkSession, sql: str) -> dict[str, Any]:
    group = str(time.time_ns())
    spark.sparkContext.setJobGroup(group, "")
    query = spark.sql(sql)
    start = time.perf_counter()
    query._jdf.queryExecution().executedPlan()
    planned = time.perf_counter()
    rows = query.collect()
    times = {"planning": planned - start, "elapsed": time.perf_counter() - start}
    return times | {"cpu": task_seconds(spark, group), "rows": len(rows), "result": digest(rows)}


def main(job: dict[str, Any]) -> None:
    builder = SparkSession.builder.master("local[*]").config(map=job["settings"])
    first = builder.enableHiveSupport().getOrCreate()
    sessions = {mode: first.newSession() for mode in job["modes"]}
    for mode, settings in job["modes"].items():
        for key, value in settings.items():
            sessions[mode].conf.set(key, value)
    # Each session reads its tables' definitions once, and the JVM compiles the planner.
    for query in job["queries"]:
        for spark in sessions.values():
            spark.catalog.setCurrentDatabase(query["database"])
            spark.sql(query["sql"])._jdf.queryExecution().executedPlan()
    modes = list(sessions)
    for turn in range(job["rounds"]):
        for place, query in enumerate(job["queries"]):
            shift = (turn + place) % len(modes)
            runs = {}
            for mode in modes[shift:] + modes[:shift]:
                sessions[mode].catalog.setCurrentDatabase(query["database"])
                runs[mode] = measure(sessions[mode], query["sql"])
            # Where rows tie at a LIMIT, any of them is right.
            whole = re.sub(r"LIMIT \d+\s*$", "", query["sql"])
            results, counts = ({run[key] for run in runs.values()} for key in ("result", "rows"))
            is_tied = whole != query["sql"] and len(results) > 1 and len(counts) == 1
            for mode, run in runs.items():
                if is_tied:
                    run["result"] = digest(sessions[mode].sql(whole).collect())
                run |= {"is_tied": is_tied, "round": turn}
                print(json.dumps({"query": query["name"], "mode": mode} | run), flush=True)
    first.stop()


if __name__ == "__main__":
    main(json.loads(Path(sys.argv[1]).read_text(encoding="utf-8")))
