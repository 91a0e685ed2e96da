"""Hive 4's own compiler and DDL tasks, with statstore as their metastore."""

import re

import pytest

from support.java import JavaError, java
from support.objects import longs, statistics
from support.relay import relay

QL = "org.apache.hadoop.hive.ql."


class Hive:
    def __init__(self, jvm, recorder, folder):
        self.jvm, self.calls = jvm, recorder.calls
        self.conf = jvm.find("org.apache.hadoop.hive.conf.HiveConf")()
        for key, value in {
            "hive.metastore.uris": recorder.uri,
            "hive.execution.engine": "mr",
            "mapreduce.framework.name": "local",
            "hive.exec.submit.local.task.via.child": "false",
            "hive.exec.scratchdir": f"{folder}/scratch",
            "hive.exec.local.scratchdir": f"{folder}/local",
            "hive.downloaded.resources.dir": f"{folder}/resources",
            "hadoop.tmp.dir": f"{folder}/hadoop",
            "mapreduce.jobtracker.staging.root.dir": f"{folder}/staging",
            "hive.stats.kll.enable": "true",
        }.items():
            self.conf.set(key, value)
        jvm.find(QL + "session.SessionState").start(self.conf)

    def __call__(self, statement):
        """The statement's output as text. `calls` then holds the calls that it made."""
        self.calls.clear()
        driver = self.jvm.wrap(self.jvm.find(QL + "DriverFactory").newDriver(self.conf))
        lines = self.jvm.to_java([])
        try:
            driver.run(statement)
            while driver.getResults(lines):
                pass
        finally:
            driver.close()
        return "\n".join(lines)


@pytest.fixture(scope="module")
def session(server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("hive")
    with relay(server) as recorder, java("4.0.1", folder) as jvm:
        yield Hive(jvm, recorder, folder)


@pytest.fixture
def hive(session, db):
    session(f"USE {db}")
    return session


@pytest.fixture
def partitions(hive):
    """Makes the table p, and returns a function that lists what is left of its partitions."""
    hive("CREATE TABLE p (id INT) PARTITIONED BY (ds STRING, hr INT, d DATE)")
    rows = [("a", 9, "01"), ("a", 10, "02"), ("b", 9, "03"), ("é", 11, "04")]
    specs = [f"PARTITION (ds='{ds}', hr={hr}, d='2024-01-{day}')" for ds, hr, day in rows]
    hive(f"ALTER TABLE p ADD {' '.join(specs)}")
    return lambda clause="": re.findall(r"d=2024-01-(\d+)", hive(f"SHOW PARTITIONS p {clause}"))


def test_ddl(server, hive, db):
    hive("CREATE TABLE t (id INT, name STRING NOT NULL DISABLE, PRIMARY KEY (id) DISABLE RELY)")
    hive("CREATE TABLE c (t INT, FOREIGN KEY (t) REFERENCES t (id) DISABLE RELY)")
    hive("ALTER TABLE t ADD COLUMNS (extra DOUBLE)")
    hive("ALTER TABLE t CHANGE id key BIGINT")
    hive("ALTER TABLE t RENAME TO u")
    hive("CREATE VIEW v AS SELECT key FROM u")
    described = hive("DESCRIBE FORMATTED u")
    assert re.search(r"Column Name:\s+key", described) and f"{db}.db/u" in described
    assert re.search(rf"Parent Column Name:\s*{db}.u.key", hive("DESCRIBE FORMATTED c"))
    assert hive("SHOW TABLES").split() == ["c", "u", "v"] and hive("SHOW VIEWS") == "v"
    assert server.json("keys", f"{db}.v")["keys"][0]["evidence"] == "declared"
    hive("TRUNCATE TABLE u")
    with pytest.raises(JavaError, match="transactional"):
        hive("CREATE TABLE acid (id INT) STORED AS ORC TBLPROPERTIES ('transactional'='true')")
    hive("USE default")
    hive(f"DROP DATABASE {db} CASCADE")
    assert not (server.warehouse / f"{db}.db").exists()


@pytest.mark.parametrize(
    ("predicate", "days", "by_server"),
    [
        ("ds = 'a'", ["01", "02"], True),
        ("hr < 10", ["01", "03"], True),
        ("ds = 'é' OR (hr >= 10 AND ds <> 'é')", ["02", "04"], True),
        ("d > DATE '2024-01-03'", ["04"], True),
        ("hr IN (10, 11)", ["02", "04"], True),
        ("hr BETWEEN 10 AND 12", ["02", "04"], True),
        ("hr BETWEEN 10 AND 10", ["02"], False),  # Hive sends 10 BETWEEN hr AND hr.
        ("hr NOT BETWEEN 9 AND 10", ["04"], True),
        ("upper(ds) = 'B'", ["03"], False),
    ],
)
def test_explain_prunes_partitions(hive, partitions, predicate, days, by_server):
    plan = hive(f"EXPLAIN DEPENDENCY SELECT * FROM p WHERE {predicate}")
    assert sorted(re.findall(r"d=2024-01-(\d+)", plan)) == days
    fell_back = "get_partitions_by_names_req" in hive.calls
    assert "get_partitions_spec_by_expr" in hive.calls and by_server != fell_back
    assert "Stage" in hive(f"EXPLAIN SELECT count(id) FROM p WHERE {predicate}")


@pytest.mark.parametrize(
    ("spec", "left"),
    [
        ("ds='a'", ["03", "04"]),
        ("ds='a', hr=9, d='2024-01-01'", ["02", "03", "04"]),
        ("hr<10", ["02", "04"]),
        ("ds<'b'", ["03", "04"]),
        ("d<'2024-01-03'", ["03", "04"]),
        ("ds!='é', hr>=10", ["01", "03", "04"]),
        ("ds='é'), PARTITION (hr<=9", ["02"]),
    ],
)
def test_drop_partition(hive, partitions, spec, left):
    hive(f"ALTER TABLE p DROP PARTITION ({spec})")
    assert sorted(partitions()) == left


@pytest.mark.parametrize(
    ("key_type", "low", "high"),
    [
        ("TIMESTAMP", "'2024-01-03 01:00:00'", "'2024-01-03 01:02:04.5'"),
        ("TIMESTAMP", "'2024-01-03 01:02:00'", "'2024-01-03 01:02:04'"),
        ("DECIMAL(38,2)", "9.5", "123456789012345678901234567890123456.25"),
        ("CHAR(3)", "'a'", "'ab'"),
        ("VARCHAR(3)", "'a'", "'😀'"),
        ("BOOLEAN", "false", "true"),
        ("TINYINT", "9", "100"),
        ("SMALLINT", "9", "258"),
        ("BIGINT", "9", "9000000000000000000"),
    ],
)
def test_drop_partition_by_each_type_of_key(hive, key_type, low, high):
    hive(f"CREATE TABLE k (id INT) PARTITIONED BY (v {key_type})")
    hive(f"ALTER TABLE k ADD PARTITION (v={high})")
    only_high = hive("SHOW PARTITIONS k")
    for spec in (f"v={low}", f"v<{high}"):
        hive(f"ALTER TABLE k ADD PARTITION (v={low})")
        hive(f"ALTER TABLE k DROP PARTITION ({spec})")
        assert hive("SHOW PARTITIONS k") == only_high


def test_a_drop_that_cannot_be_decoded_drops_nothing(hive):
    hive("CREATE TABLE k (id INT) PARTITIONED BY (v DOUBLE)")
    hive("ALTER TABLE k ADD PARTITION (v=1.5) PARTITION (v=2.5)")
    with pytest.raises(JavaError, match="cannot decode"):
        hive("ALTER TABLE k DROP PARTITION (v=1.5)")
    assert hive("SHOW PARTITIONS k").split() == ["v=1.5", "v=2.5"]


def test_show_partitions_with_a_condition_and_an_order(partitions):
    assert partitions("WHERE hr > 9 ORDER BY hr DESC") == ["04", "02"]
    assert partitions("WHERE ds = 'a' AND d > '2024-01-01'") == ["02"]


def test_msck_finds_and_forgets_directories(server, hive, partitions, db):
    directory = server.warehouse / f"{db}.db/p"
    (directory / "ds=b/hr=9/d=2024-01-03").rename(directory / "ds=b/hr=9/d=2024-01-05")
    hive("MSCK REPAIR TABLE p SYNC PARTITIONS")
    assert sorted(partitions()) == ["01", "02", "04", "05"]


def test_describe_formatted_shows_a_column_that_an_older_client_wrote(client, hive, db):
    hive("CREATE TABLE t (id INT, ts TIMESTAMP)")
    columns = [longs("id", 1, 90, 2, 80), longs("ts", 0, 86400, 0, 2, "timestamp")]
    client.update_table_column_statistics(statistics(db, "t", columns))
    assert re.search(r"max\s+90\s+num_nulls\s+2\s+distinct_count\s+80", hive("DESC FORMATTED t id"))
    assert re.search(r"max\s+1970-01-02", hive("DESCRIBE FORMATTED t ts"))
