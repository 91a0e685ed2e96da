"""Each jar of the Spark extension is for one Spark."""

import pytest
from py4j.protocol import Py4JJavaError

from support import ROOT
from support.java import CLASSPATHS, SPARK_JARS, java


@pytest.mark.parametrize("version", ["3.5", "4.0"])
def test_the_jar_for_another_spark_is_refused_by_name(tmp_path, monkeypatch, version):
    jar = ROOT / f"build/packages/statstore-spark-{version}.jar"
    monkeypatch.setitem(CLASSPATHS, "misfit", [jar, SPARK_JARS])
    with java("misfit", tmp_path) as jvm:
        hooks = jvm.find("org.apache.spark.sql.SparkSessionExtensions")()
        with pytest.raises(Py4JJavaError, match=f"{jar.name} does not fit Spark 4.1"):
            jvm.find("statstore.spark.StatstoreExtension")().apply(hooks)
