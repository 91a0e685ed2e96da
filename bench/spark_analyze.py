"""Times Spark's ANALYZE on a Parquet folder, without and with histograms. Prints JSON."""

import json
import sys
import time

from pyspark.sql import SparkSession


def main(folder: str) -> None:
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": "4g",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    spark = SparkSession.builder.master("local[*]").config(map=settings).getOrCreate()
    spark.catalog.createTable("t", path=folder, source="parquet")
    spark.table("t").limit(200_000).write.saveAsTable("warm_up")
    seconds = []
    for table, histograms in (("warm_up", True), ("t", False), ("t", True)):
        spark.conf.set("spark.sql.statistics.histogram.enabled", histograms)
        start = time.perf_counter()
        spark.sql(f"ANALYZE TABLE {table} COMPUTE STATISTICS FOR ALL COLUMNS")
        seconds.append(time.perf_counter() - start)
    spark.stop()
    print(json.dumps(seconds[1:]))


if __name__ == "__main__":
    main(sys.argv[1])
