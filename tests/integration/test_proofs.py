"""What analyze guarantees: proved keys, upper bounds and exact answers, and their withdrawal."""

import pytest

from statstore_thrift.objects import ttypes as o
from statstore_thrift.requests import ttypes as r
from support.objects import DEFAULT_PARTITION, partition, set_parameters
from support.warehouses import parquet_table, text_table, write_rows


@pytest.fixture
def keys(server, db):
    def found(subject, *flags):
        answer = server.json(f"--database={db}", "keys", subject, *flags)
        return {
            ",".join(key["columns"]) + "?" * key["nullable"]: key["evidence"]
            for key in answer["keys"]
        }

    return found


@pytest.fixture
def people(server, client, db):
    rows = [(i, i if i % 9 else None, min(i, 498), i // 20, i % 20, None) for i in range(500)]
    directory = text_table(
        client, db, "t", "id int; badge int; almost int; a int; b int; none int", rows
    )
    server.cli("analyze", db, "--groups=a,b;id,a;almost,a")
    return directory


def test_columns_and_groups_are_proved_or_refuted(keys, people):
    assert keys("t") == dict.fromkeys(["id", "badge?", "a,b", "id,a"], "proved")
    assert keys("SELECT x.id AS k FROM t x JOIN t y ON x.a = y.id") == {"k": "proved"}


def test_groups_are_remembered_and_a_duplicate_ends_a_key(server, db, keys, people):
    write_rows(people, [(3, None, 0, 99, 99, None)], "more")
    server.cli("analyze", db)
    assert keys("t") == dict.fromkeys(["badge?", "a,b", "id,a"], "proved")


def test_groups_come_from_constraints_and_workloads(server, client, db, keys, tmp_path):
    text_table(client, db, "t", "a int; b int; c int", [(i // 3, i % 3, i % 4) for i in range(90)])
    declared = [
        o.SQLUniqueConstraint("hive", db, "t", name, seq, "u") for seq, name in ((1, "a"), (2, "b"))
    ]
    client.add_unique_constraint(r.AddUniqueConstraintRequest(declared))
    (tmp_path / "q.sql").write_bytes(
        b"\xef\xbb\xbf-- joins\r\nSELECT 1 FROM t x JOIN t y USING (c, a);\r\n"
    )
    server.cli("analyze", f"--database={db}", db, f"--workload={tmp_path}/q.sql")
    assert keys("t") == {"a,b": "proved", "a,c": "proved"}


@pytest.mark.parametrize("change", ["file", "catalog"])
def test_a_change_withdraws_proofs_bounds_and_answers(server, client, db, keys, people, change):
    assert server.json("estimate", f"{db}.t")["upper_bound"] == 500
    write_rows(people, [(3, 3, 0, 0, 0, None)], "more")
    if change == "catalog":
        set_parameters(client, db, "t", o.EnvironmentContext({}))
    check = f"--check_files={change == 'file'}"
    assert "proved" not in keys("t", check).values()
    assert server.json("estimate", f"{db}.t", check)["upper_bound"] is None
    assert "stale" in server.cli("sql", f"SELECT count(*) FROM {db}.t", status=1).stderr
    assert "nothing was declared" in server.cli("keys", "--declare", f"{db}.t", status=1).stderr


def test_estimates_need_no_data_files(server, db, people):
    query = f"SELECT * FROM {db}.t x JOIN {db}.t y ON x.a = y.b WHERE x.id < 100"
    people.rename(people.with_name("elsewhere"))
    answer = server.json("estimate", query)
    assert answer["rows"] == pytest.approx(2500) and answer["upper_bound"] >= 2500
    assert "cannot be listed" in answer["warnings"][-1]


def test_across_partitions_a_key_is_proved_only_if_that_follows(server, db, keys, tmp_path):
    query = """SELECT i AS ranged, i * 7919 % 200003 AS whole, whole || repeat('x', 99) AS mixed,
        i % 50000 AS within, i // 50000 AS p FROM range(200000) t(i)"""
    parquet_table(server, db, "t", tmp_path, query, "p")
    server.cli("analyze", db, "--groups=within,p")
    assert keys("t") == {
        "ranged": "proved",
        "whole": "proved",
        "mixed": "likely",
        "mixed,p": "proved",
        "within,p": "proved",
    }
    assert keys("SELECT mixed FROM t WHERE p = 2") == {"mixed": "proved"}


def test_a_column_of_daily_snapshots_is_a_key_with_the_day(server, client, db, keys):
    text_table(client, db, "t", "id int", {(day,): [(1,), (2,)] for day in (1, 2)}, "day int")
    server.cli("analyze", db)
    assert keys("t") == {"id,day": "proved"}
    assert keys("SELECT id FROM t WHERE day = 2") == {"id": "proved"}


def test_nulls_against_a_constraint_still_count(server, client, db, keys):
    text_table(client, db, "t", "x int", [(None,)] * 10 + [(1,)])
    client.add_primary_key(r.AddPrimaryKeyRequest([o.SQLPrimaryKey(db, "t", "x", 1, "pk")]))
    server.cli("analyze", db)
    assert keys("t") == {"x?": "proved"}
    assert (
        server.json("estimate", f"SELECT * FROM {db}.t a JOIN {db}.t b ON a.x <=> b.x")[
            "upper_bound"
        ]
        >= 101
    )


def test_integers_that_equal_one_double_keep_no_key_of_its_side(server, client, db, keys):
    text_table(client, db, "t", "n bigint; d double", [(2**53, 2**53), (2**53 + 1, 0)])
    server.cli("analyze", db)
    assert keys("SELECT b.n FROM t a JOIN t b ON a.n = b.d") == {}


def test_a_change_counts_even_if_other_files_cannot_be_listed(server, client, db, tmp_path):
    directory = text_table(client, db, "t", "id int", {(1,): [(1,)]}, "p int")
    client.add_partition(partition(db, "t", 2, location=tmp_path / "outside"))
    server.cli("analyze", db)
    (tmp_path / "outside").rmdir()
    write_rows(directory / "p=1", [(2,)], "more")
    assert server.json("estimate", f"{db}.t")["upper_bound"] is None


def test_keys_are_declared_only_on_request(server, client, db, people):
    def declared():
        found = client.get_unique_constraints(r.UniqueConstraintsRequest("hive", db, "t"))
        return sorted((row.uk_name, row.column_name) for row in found.uniqueConstraints)

    server.cli("keys", f"{db}.t")
    assert declared() == []
    assert "table" in server.cli("keys", "--declare", f"SELECT id FROM {db}.t", status=1).stderr
    assert len(server.json("keys", "--declare", f"{db}.t")["declared"]) == 4
    assert declared()[:3] == [("t_a_b_key", "a"), ("t_a_b_key", "b"), ("t_badge_key", "badge")]
    assert server.json("keys", "--declare", f"{db}.t")["declared"] == []
    write_rows(people, [(3, None, 0, 99, 99, None)], "more")
    server.cli("analyze", db)
    assert (
        "t(id) is declared unique, but analyze found a duplicate"
        in server.json("keys", f"{db}.t")["notes"]
    )


@pytest.fixture
def days(server, client, db):
    rows = {
        ("2024-01-01",): [
            (2**63 - 1, "b", "1.50", "2020-01-01 00:00:00.25"),
            (None, "a", None, None),
        ],
        ("2024-01-02",): [(-5, "z" * 100, "-0.25", "2019-01-01 10:00:00")],
        (DEFAULT_PARTITION,): [(None, None, None, None)],
    }
    text_table(
        client, db, "t", "n bigint; s string; d decimal(5,2); at timestamp", rows, "day date"
    )
    server.cli("analyze", db)


@pytest.mark.parametrize(
    ("select", "values"),
    [
        ("count(*), count(n), min(n), MAX(n) AS top FROM t", [4, 2, -5, 2**63 - 1]),
        (
            "min(d), max(at), max(day), count(day) FROM t",
            [-0.25, "2020-01-01 00:00:00.25", "2024-01-02", 3],
        ),
        ("count(1), min(s), max(s) FROM t WHERE day < '2024-01-02'", [2, "a", "b"]),
        ("count(*), min(n) FROM t WHERE day IS NULL", [1, None]),
        ("count(*), max(n) FROM t x WHERE year(x.day) = 1999;", [0, None]),
    ],
)
def test_exact_answers(server, db, days, select, values):
    assert server.json(f"--database={db}", "sql", f"SELECT {select}")["values"] == values


@pytest.mark.parametrize(
    ("select", "why"),
    [
        ("count(*) FROM t WHERE n > 0", "whole partitions"),
        ("count(DISTINCT n) FROM t", "DISTINCT"),
        ("sum(n) FROM t", "needs the rows"),
        ("max(s) FROM t", "too long"),
        ("count(*) FROM t GROUP BY day", "grouping"),
        ("count(*) FROM t HAVING count(*) > 9", "only count"),
        ("count(*) FROM t WHERE day < current_date", "whole partitions"),
    ],
)
def test_other_questions_are_refused_with_the_reason(server, db, days, select, why):
    assert why in server.cli(f"--database={db}", "sql", f"SELECT {select}", status=1).stderr


def test_a_new_partition_voids_only_the_answers_that_read_it(server, client, db, days):
    client.add_partition(partition(db, "t", "2024-01-03"))
    assert "1 of 4 partitions" in server.cli("sql", f"SELECT count(*) FROM {db}.t", status=1).stderr
    older = f"FROM {db}.t WHERE day <= '2024-01-02'"
    assert server.json("sql", f"SELECT count(*) {older}")["values"] == [3]
    assert server.json("estimate", f"SELECT * {older}")["upper_bound"] == 3
    assert server.json("estimate", f"{db}.t")["upper_bound"] is None
