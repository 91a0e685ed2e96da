import random

import pytest

from statstore_thrift.requests import ttypes as r
from support.objects import (
    DEFAULT_PARTITION,
    descriptor,
    fields,
    flags,
    longs,
    partition,
    partition_stats,
    path_of,
    statistics,
    table,
    write_file,
)
from support.server import Server


@pytest.fixture
def add(client, db):
    """Creates the table t, partitioned by a string s and an integer n."""
    client.create_table(table(db, "t", keys="S string; n int"))
    return lambda *rows: client.add_partitions([partition(db, "t", *row) for row in rows])


def test_names_are_escaped_and_values_are_not(client, db, add):
    add(("a/b c=%:é", "007"), ("", 1), ("nul\0", 2), ("..", 3))
    names = ["s=../n=3", f"s={DEFAULT_PARTITION}/n=1", "s=a%2Fb c%3D%25%3Aé/n=007", "s=nul%00/n=2"]
    assert client.get_partition_names(db, "t", -1) == names
    found = client.get_partition_by_name(db, "t", "S=a%2Fb c%3D%25%3Aé/n=007")
    assert found.values == ["a/b c=%:é", "007"]
    assert path_of(found) == path_of(client.get_table(db, "t")) / names[2]
    assert path_of(found).is_dir()
    by_names = client.get_partitions_by_names(db, "t", [names[3], "s=x/n=9", names[0], names[0]])
    assert [part.values[0] for part in by_names] == ["..", "nul\0"]
    assert [len(client.get_partitions(db, "t", limit)) for limit in (0, 2, -1)] == [0, 2, 4]


def test_a_batch_is_added_whole_or_not_at_all(client, db, add):
    add(("a", 1))
    directory = path_of(client.get_table(db, "t"))
    with pytest.raises(r.AlreadyExistsException, match=r"Partition\(values:\[a, 1\]"):
        add(("b", 1), ("a", 1))
    with pytest.raises(r.MetaException, match="Duplicate"):
        add(("b", 1), ("b", 1))
    with pytest.raises(r.MetaException, match="2 partition keys"):
        add(("b", 1), ("b",))
    write_file(directory / "s=a", "n=9")
    with pytest.raises(r.MetaException, match="not a directory"):
        add(("a", 8), ("a", 9))
    assert client.get_partition_names(db, "t", -1) == ["s=a/n=1"]
    assert not (directory / "s=a/n=8").exists()

    parts = [partition(db, "t", "a", n) for n in (1, 2)]
    added = client.add_partitions_req(r.AddPartitionsRequest(db, "t", parts, True)).partitions
    assert [part.values for part in added] == [["a", "2"]]


def test_errors_for_what_is_missing(client, db, add):
    with pytest.raises(r.NoSuchObjectException, match=r"partition values=\[a, 1\]"):
        client.get_partition(db, "t", ["a", "1"])
    with pytest.raises(r.NoSuchObjectException, match=r"partition values=\[a, 1\]"):
        client.drop_partition(db, "t", ["a", "1"], True)
    with pytest.raises(r.NoSuchObjectException, match=f"{db}.none table not found"):
        client.get_partitions(db, "none", -1)
    with pytest.raises(r.InvalidObjectException):
        client.add_partition(partition(db, "none", "a", 1))
    add(("a", 1))
    changed = [partition(db, "t", "a", n, parameters={"k": "v"}) for n in (1, 2)]
    with pytest.raises(r.InvalidOperationException):
        client.alter_partitions(db, "t", changed)
    assert "k" not in client.get_partition(db, "t", ["a", "1"]).parameters


def test_sparks_claim_of_an_empty_partition_loses_its_flag(client, db, add, tmp_path):
    write_file(tmp_path)
    claim = {"numRows": "0", "numFiles": "1", "totalSize": "4"}
    claim["COLUMN_STATS_ACCURATE"] = '{"BASIC_STATS":"true"}'
    added = client.add_partition(partition(db, "t", "a", 1, location=tmp_path, parameters=claim))
    assert flags(added) == {}


def test_rename_moves_the_directory_and_the_statistics(client, db, add):
    add(("a", 1), ("b", 1))
    columns = [longs("id", 1, 4, 0, 4)]
    client.update_partition_column_statistics(statistics(db, "t", columns, "s=a/n=1"))
    old = client.get_partition(db, "t", ["a", "1"])
    write_file(path_of(old))
    with pytest.raises(r.InvalidOperationException, match="already exists"):
        client.rename_partition(db, "t", ["a", "1"], partition(db, "t", "b", 1))
    old.values = ["c", "2"]
    client.rename_partition(db, "t", ["a", "1"], old)
    (found,) = client.get_partitions_by_filter(db, "t", "n = 2", -1)
    assert (path_of(found) / "data").exists() and not path_of(old).exists()
    assert partition_stats(client, db, "t", "s=c/n=2", "id")["id"].numDVs == 4


def test_drop_removes_emptied_parents_but_not_empty_siblings(client, db, add):
    add(("a", 1), ("a", 2))
    directory = path_of(client.get_table(db, "t"))
    client.drop_partition(db, "t", ["a", "1"], True)
    assert [child.name for child in (directory / "s=a").iterdir()] == ["n=2"]
    client.drop_partition_by_name(db, "t", "s=a/n=2", True)
    assert list(directory.iterdir()) == []


def test_partial_values_match_exactly(client, db, add):
    add(("a.c", 1), ("abc", 1), ("a.c", "01"), ("a.cd", 2))
    names = lambda *values: client.get_partition_names_ps(db, "t", list(values), -1)  # noqa: E731
    assert names("a.c") == ["s=a.c/n=01", "s=a.c/n=1"]
    assert names("", "1") == ["s=a.c/n=1", "s=abc/n=1"]
    with pytest.raises(r.MetaException, match="number of partition values"):
        names("a", "1", "x")


def test_filters_agree_with_a_model(client, db):
    client.create_table(table(db, "t", keys="s string; n int; d date"))
    rng = random.Random(1)
    domains = {
        "s": ["A", "a", "ab", "é", "x" * 150 + "a", "x" * 150 + "b"],
        "n": [-10, -2, 0, 2, 10, 100],
        "d": ["2023-12-31", "2024-01-02", "2024-01-10"],
    }
    rows = {tuple(rng.choice([*values, None]) for values in domains.values()) for _ in range(80)}
    stored = lambda row: [DEFAULT_PARTITION if v is None else str(v) for v in row]  # noqa: E731
    client.add_partitions([partition(db, "t", *stored(row)) for row in rows])
    tests = {"=": "__eq__", "!=": "__ne__", "<": "__lt__", "<=": "__le__", ">=": "__ge__"}

    def condition(depth):
        """A filter's text, and the rows that it holds for."""
        if depth > 0 and rng.random() < 0.8:
            (a, in_a), (b, in_b) = condition(depth - 1), condition(depth - 1)
            return rng.choice([(f"({a} or {b})", in_a | in_b), (f"{a} AND {b}", in_a & in_b)])
        position, (key, values) = rng.choice(list(enumerate(domains.items())))
        symbol, literal = rng.choice(list(tests)), rng.choice(values)
        null = DEFAULT_PARTITION if key == "s" else None
        cells = {row: null if row[position] is None else row[position] for row in rows}
        return f"{key} {symbol} {literal!r}", {
            row for row, v in cells.items() if v is not None and getattr(v, tests[symbol])(literal)
        }

    for _ in range(300):
        text, expected = condition(3)
        found = client.get_partitions_by_filter(db, "t", text, -1)
        assert sorted(part.values for part in found) == sorted(map(stored, expected)), text


def test_a_chain_of_a_thousand_ors(client, db, add):
    add(*(("a", n) for n in range(0, 3000, 2)))
    flat = " or ".join(f"n = {n}" for n in range(1000))
    nested = "(" * 999 + "n = 0" + "".join(f" or n = {n})" for n in range(1, 1000))
    for text in (flat, nested):
        assert client.get_num_partitions_by_filter(db, "t", text) == 500
    with pytest.raises(r.MetaException, match="nest at most"):
        client.get_num_partitions_by_filter(db, "t", "(" * 100_000)


def test_filters_follow_a_key_that_changes_type(client, db, add):
    add(("10", 1), ("9", 1))
    changed = client.get_table(db, "t")
    changed.partitionKeys = fields("s int; n int")
    client.alter_table(db, "t", changed)
    assert [p.values[0] for p in client.get_partitions_by_filter(db, "t", "s > 9", -1)] == ["10"]


def test_partition_specs_and_projections(client, db, add, tmp_path):
    bare = r.PartitionWithoutSD(["a", "1"], 0, 0, "/one", {"keep_me": "1", "other": "2"})
    shared = r.PartitionSpecWithSharedSD([bare], descriptor(location=tmp_path))
    assert client.add_partitions_pspec([r.PartitionSpec(db, "t", str(tmp_path), shared)]) == 1
    (spec,) = client.get_part_specs_by_filter(db, "t", "n = 1", -1)
    assert path_of(spec.partitionList.partitions[0]) == tmp_path / "one"
    request = r.PartitionsRequest(None, db, "t", -1, True, includeParamKeyPattern="keep%")
    (slim,) = client.get_partitions_req(request).partitions
    assert (slim.sd.cols, slim.parameters) == ([], {"keep_me": "1"})


def test_names_in_a_chosen_order(client, db, add):
    add(("a", 10), ("a", 9), ("b", 9))
    request = r.PartitionsByExprRequest(db, "t", b"\xff", order="1,0:+-", maxParts=2)
    assert client.get_partition_names_req(request) == ["s=b/n=9", "s=a/n=9"]


def test_a_reply_past_the_partition_limit_is_refused(tmp_path):
    with Server(tmp_path, "--max_partitions=2") as server:
        client = server.connect()
        client.create_table(table("default", "t", keys="p int"))
        client.add_partitions([partition("default", "t", p) for p in range(3)])
        with pytest.raises(r.MetaException, match="--max_partitions"):
            client.get_partitions("default", "t", -1)
        assert len(client.get_partitions_by_filter("default", "t", "p > 0", -1)) == 2
        assert len(client.get_partition_names("default", "t", -1)) == 3
