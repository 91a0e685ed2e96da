"""Unchanged Spark, in a process of its own, with a server as its metastore."""

import json
import subprocess
import sys
from contextlib import contextmanager

from support import DEPS, ROOT
from support.processes import clean_environment, java_home

VERSIONS = ["4.1", "3.5"]

SETTINGS = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.shuffle.partitions": "1",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.cbo.enabled": "true",
    "spark.sql.cbo.planStats.enabled": "true",
    "spark.hadoop.hive.exec.dynamic.partition.mode": "nonstrict",
}


def spark_environment(version):
    home = DEPS / f"spark-{version}"
    return clean_environment(
        PYTHONPATH=f"{home}:{DEPS.parent}/tests",
        SPARK_HOME=f"{home}/pyspark",
        JAVA_HOME=str(java_home()),
        SPARK_LOCAL_IP="127.0.0.1",
    )


def extension_settings(version):
    return {
        "spark.jars": str(ROOT / f"build/packages/statstore-spark-{version}.jar"),
        "spark.sql.extensions": "statstore.spark.StatstoreExtension",
    }


class SparkError(AssertionError):
    """Spark refused a statement."""


@contextmanager
def spark_sql(version, server, folder, interpreted=False, settings=None):
    """Yields a function that runs one statement and returns its rows, as lists of strings.

    A statement that starts with "spark." is a Python expression that gives a DataFrame.
    `interpreted` suits wide queries over few rows, which take longer to compile than to run.
    """
    log = folder / f"spark-{version}.log"
    own = {
        "spark.hadoop.hive.metastore.uris": server.uri,
        "spark.sql.warehouse.dir": str(server.warehouse),
    }
    with (
        log.open("w") as errors,
        subprocess.Popen(
            [sys.executable, "-m", "support.spark", json.dumps(own | (settings or {}))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
            cwd=folder,
            env=spark_environment(version),
        ) as process,
    ):

        def run(statement):
            print(json.dumps(statement), file=process.stdin, flush=True)
            line = next((line for line in process.stdout if line.startswith("{")), None)
            assert line, log.read_text()[-4000:]
            answer = json.loads(line)
            if "error" in answer:
                raise SparkError(answer["error"])
            return answer["rows"]

        if interpreted:
            run("SET spark.sql.codegen.wholeStage=false")
            run("SET spark.sql.codegen.factoryMode=NO_CODEGEN")
        yield run


def serve_statements(settings):
    from pyspark.sql import SparkSession

    builder = SparkSession.builder.master("local[1]").config(map=SETTINGS | settings)
    spark = builder.enableHiveSupport().getOrCreate()
    zones = spark._jvm.java.util.TimeZone
    for line in sys.stdin:
        statement = json.loads(line)
        if statement.startswith("SET TIME ZONE"):
            # ORC's writer takes its zone from the JVM, not from the session.
            zones.setDefault(zones.getTimeZone(statement.split("'")[1]))
        try:
            rows = (
                eval(statement) if statement.startswith("spark.") else spark.sql(statement)
            ).collect()
            answer = {"rows": [[str(cell) for cell in row] for row in rows]}
        except Exception as error:
            answer = {"error": str(error)[:3000]}
        print(json.dumps(answer), flush=True)
    spark.stop()


if __name__ == "__main__":
    serve_statements(json.loads(sys.argv[1]))
