"""Finds the jar of the Spark extension."""

from pathlib import Path

from statstore.errors import NotFoundError

EXTENSION = "statstore.spark.StatstoreExtension"


def extension_jar(spark_version: str | None = None) -> str:
    """The path for `spark.jars`. The version, such as "4.1.2", is by default PySpark's."""
    if spark_version is None:
        import pyspark

        spark_version = str(pyspark.__version__)
    release = ".".join(spark_version.split(".")[:2])
    jar = Path(__file__).with_name("jars") / f"statstore-spark-{release}.jar"
    if not jar.is_file():
        raise NotFoundError(
            f"this package has no extension for Spark {release}. The wheel that "
            "`./dev package spark wheel` makes has those for 3.5, 4.0 and 4.1"
        )
    return str(jar)
