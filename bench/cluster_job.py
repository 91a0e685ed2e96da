"""For spark-submit: times statstore's job and Spark's ANALYZE on each table. Prints JSON."""

import json
import sys
import time
from collections.abc import Callable

from pyspark.sql import SparkSession

from statstore.spark import analyze


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main(collector: str, tables: list[str]) -> None:
    spark = SparkSession.builder.enableHiveSupport().getOrCreate()
    spark.conf.set("spark.sql.statistics.histogram.enabled", "true")

    def ours(table: str) -> float:
        return seconds_of(lambda: analyze(spark, table, collector=collector, flags=["--force"]))

    def theirs(table: str) -> float:
        statement = f"ANALYZE TABLE {table} COMPUTE STATISTICS FOR ALL COLUMNS"
        return seconds_of(lambda: spark.sql(statement))

    spark.table(tables[0]).limit(200_000).repartition(2).write.saveAsTable("warm_up")
    theirs("warm_up")
    ours("warm_up")
    seconds = {table: [sorted(ours(table) for _ in range(3))[1], theirs(table)] for table in tables}
    spark.stop()
    print(json.dumps(seconds))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
