"""Eight committers append to one table through two servers, and no commit may be lost."""

from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest
from pyiceberg.catalog.hive import HiveCatalog
from pyiceberg.exceptions import CommitFailedException

from support.java import java
from support.relay import relay

COMMITTERS, COMMITS = 8, 5
EXPECTED = sorted(
    f"{committer}-{turn}" for committer in range(COMMITTERS) for turn in range(COMMITS)
)


def commit_concurrently(commit):
    with ThreadPoolExecutor(COMMITTERS) as pool:
        list(pool.map(commit, range(COMMITTERS)))


def test_pyiceberg(two_servers):
    def catalog(number):
        waits = {"lock-check-min-wait-time": "0.01", "lock-check-max-wait-time": "0.1"}
        waits["lock-check-retries"] = "1000"
        return HiveCatalog("test", uri=two_servers[number % 2].uri, **waits)

    catalog(0).create_namespace("lake")
    catalog(0).create_table("lake.t", pa.schema([("tag", pa.string())]))

    def commit(number):
        own = catalog(number)
        pending = [f"{number}-{turn}" for turn in range(COMMITS)]
        for _ in range(1000):
            try:
                own.load_table("lake.t").append(pa.table({"tag": pending[-1:]}))
            except CommitFailedException:
                continue
            pending.pop()
            if not pending:
                return

    commit_concurrently(commit)
    last = catalog(1)
    last.rename_table("lake.t", "lake.u")
    assert last.list_tables("lake") == [("lake", "u")]
    assert sorted(last.load_table("lake.u").scan().to_arrow()["tag"].to_pylist()) == EXPECTED
    assert two_servers[0].json("locks")["locks"] == []


@pytest.mark.parametrize("locks", [True, False])
def test_the_java_catalog(two_servers, tmp_path, locks):
    with (
        relay(two_servers[0]) as first,
        relay(two_servers[1]) as second,
        java("iceberg", tmp_path) as jvm,
    ):
        iceberg = jvm.jvm.org.apache.iceberg
        name = iceberg.catalog.TableIdentifier.parse("default.t")

        def as_map(settings):
            result = jvm.jvm.java.util.HashMap()
            result.update(settings)
            return result

        def catalog(number):
            conf = jvm.find("org.apache.hadoop.conf.Configuration")()
            conf.set("iceberg.engine.hive.lock-enabled", str(locks).lower())
            conf.set("iceberg.hive.lock-check-max-wait-ms", "100")
            result = iceberg.hive.HiveCatalog()
            result.setConf(conf)
            # Catalogs of one name would queue inside the JVM instead of in the metastore.
            result.initialize(f"c{number}", as_map({"uri": (first, second)[number % 2].uri}))
            return result

        schema = iceberg.SchemaParser.fromJson(
            '{"type":"struct","fields":[{"id":1,"name":"a","type":"int","required":false}]}'
        )
        spec = iceberg.PartitionSpec.unpartitioned()
        retries = {"num-retries": "200", "min-wait-ms": "5", "max-wait-ms": "100"}
        properties = as_map({f"commit.retry.{key}": value for key, value in retries.items()})
        catalog(0).createTable(name, schema, spec, properties)

        def commit(number):
            table = catalog(number).loadTable(name)
            for turn in range(COMMITS):
                file = iceberg.DataFiles.builder(spec).withPath(f"/{number}-{turn}.parquet")
                append = table.newFastAppend()
                append.appendFile(file.withFileSizeInBytes(1).withRecordCount(1).build()).commit()

        commit_concurrently(commit)
        tasks = catalog(1).loadTable(name).newScan().planFiles().iterator()
        found = sorted(task.file().location()[1:].removesuffix(".parquet") for task in tasks)
    assert found == EXPECTED
    for recorder in (first, second):
        assert ("lock" in recorder.calls) == locks
