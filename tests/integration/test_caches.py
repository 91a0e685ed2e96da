"""Whatever a server has cached, it answers as one that has cached nothing."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from statstore_thrift.requests import ttypes as r
from support.objects import (
    KEEP_STATS,
    data_of,
    fields,
    longs,
    partition,
    set_parameters,
    statistics,
    table,
)
from support.processes import psql
from support.server import Server

DB = "default"
COLUMNS = "a int; b int"
# Nothing is made or listed there.
NOWHERE = "unreachable://bucket/t"
REFUSALS = (
    r.NoSuchObjectException,
    r.AlreadyExistsException,
    r.InvalidOperationException,
    r.MetaException,
    r.InvalidObjectException,
)


@pytest.fixture
def url(postgres):
    return postgres.new_database()


@pytest.fixture(params=[1 << 30, 200_000], ids=["roomy", "tight"])
def caching(request, url, tmp_path):
    with Server(
        tmp_path, f"--postgres={url}", f"--partition_cache_bytes={request.param}"
    ) as server:
        yield server


@pytest.fixture
def forgetful(url, tmp_path):
    with Server(
        tmp_path, f"--postgres={url}", "--cache_bytes=0", "--partition_cache_bytes=0"
    ) as server:
        yield server.connect()


def counted(number, rows=10):
    return partition(
        DB, "t", number, columns=COLUMNS, parameters={"numRows": str(rows), "totalSize": "9"}
    )


def figures(number, high, columns="ab"):
    return statistics(DB, "t", [longs(name, number, high, 1, 2) for name in columns], f"p={number}")


def fill(client, count):
    client.create_table(table(DB, "t", COLUMNS, "p int", NOWHERE, external=True))
    client.add_partitions([counted(number) for number in range(count)])
    client.set_aggr_stats_for(
        r.SetPartitionsStatsRequest([figures(n, n + 5) for n in range(count)])
    )


def request_for(numbers):
    return r.PartitionsStatsRequest(DB, "t", ["b", "A"], [f"p={number}" for number in numbers])


def random_write(client, chance):
    number, value = chance.randrange(150), chance.randrange(200, 300)

    def change_table(change):
        changed = client.get_table(DB, "t")
        change(changed)
        client.alter_table_with_cascade(DB, "t", changed, True)

    def add_with_statistics():
        client.add_partition(counted(number))
        client.update_partition_column_statistics(figures(number, value))

    def rename_there_and_back():
        for old, new in (("t", "u"), ("u", "t")):
            changed = client.get_table(DB, old)
            changed.tableName = new
            client.alter_table(DB, old, changed)

    spark = {"spark.sql.statistics.numRows": value * 20, "spark.sql.statistics.totalSize": 999}
    common = [
        add_with_statistics,
        lambda: client.drop_partition(DB, "t", [str(number)], False),
        lambda: client.update_partition_column_statistics(
            figures(number, value, chance.choice(["a", "ab"]))
        ),
        lambda: client.alter_partition_with_environment_context(
            DB, "t", counted(number, value), KEEP_STATS
        ),
        lambda: client.rename_partition(DB, "t", [str(number)], counted(chance.randrange(150))),
        lambda: client.update_table_column_statistics(statistics(DB, "t", [longs("a", 0, value)])),
    ]
    rare = [
        lambda: client.delete_partition_column_statistics(DB, "t", f"p={number}", "b", "hive"),
        lambda: set_parameters(client, DB, "t", **spark),
        lambda: set_parameters(client, DB, "t", remove=["spark.sql.statistics"]),
        lambda: change_table(
            lambda t: setattr(t.sd, "cols", fields(f"a int; b {chance.choice(['int', 'bigint'])}"))
        ),
        rename_there_and_back,
    ]
    with suppress(*REFUSALS):
        chance.choice(rare if chance.random() < 0.1 else common)()


def random_read(chance):
    some = chance.choice([range(150), chance.sample(range(150), 9)])
    names = [f"P={number}" for number in some]
    return chance.choice([
        ("get_table", DB, "t"),
        ("get_partitions", DB, "t", chance.choice([-1, 7])),
        ("get_partitions_by_names", DB, "t", names),
        ("get_partitions_by_filter", DB, "t", f"p > {some[0]}", -1),
        ("get_partitions_statistics_req", request_for(some)),
        ("get_aggr_stats_for", request_for(some)),
        ("get_table_statistics_req", r.TableStatsRequest(DB, "t", ["a", "b"])),
    ])  # fmt: skip


@pytest.mark.parametrize("seed", [1, 2])
def test_random_writes_through_either_server_show_in_every_read(caching, forgetful, seed):
    chance = random.Random(seed)
    readers = [caching.connect(), caching.connect(compact=True, framed=True)]
    fill(forgetful, 140)
    for _ in range(120):
        random_write(chance.choice([forgetful, readers[0]]), chance)
        for _ in range(chance.randrange(4)):
            method, *arguments = random_read(chance)
            assert getattr(chance.choice(readers), method)(*arguments) == getattr(
                forgetful, method
            )(*arguments), method


def test_a_server_that_missed_more_versions_than_are_logged_starts_anew(caching, forgetful, url):
    client = caching.connect()
    fill(client, 3)
    client.get_aggr_stats_for(request_for(range(3)))
    forgetful.update_partition_column_statistics(figures(0, 77))
    psql(url, "UPDATE statstore.tables SET version = version + 4095")
    forgetful.update_partition_column_statistics(figures(1, 8))
    assert data_of(client.get_aggr_stats_for(request_for(range(3))).colStats[0]).highValue == 77


def test_a_change_to_one_partition_does_not_read_the_others_again(url, tmp_path):
    with Server(tmp_path, f"--postgres={url}") as server:
        client = server.connect(accelerated=True)
        fill(client, 5000)
        everything = request_for(range(5000))
        assert client.get_aggr_stats_for(everything).partsFound == 5000
        nulls = (
            r"""regexp_replace(figures::text, '(:( "[^,]*)(,[^,]*){4}),[^,]*', '\1,1000', 'g')"""
        )
        psql(url, f"UPDATE statstore.column_figures SET figures = {nulls}::jsonb")
        assert psql(url, "SELECT DISTINCT null_count FROM statstore.column_stats") == [["1000"]]
        client.update_partition_column_statistics(figures(7, 9999))
        merged = data_of(client.get_aggr_stats_for(everything).colStats[0])
        assert merged.highValue == 9999 and merged.numNulls < 5000 + 64 * 1000


def test_a_failed_read_leaves_no_wrong_count_behind(url, tmp_path):
    with Server(tmp_path, f"--postgres={url}") as server:
        client = server.connect(accelerated=True)
        fill(client, 5000)
        client.get_aggr_stats_for(request_for(range(5000)))
        psql(url, "ALTER TABLE statstore.column_figures RENAME TO away")
        with pytest.raises(r.MetaException):
            client.get_aggr_stats_for(request_for(range(9)))
        psql(url, "ALTER TABLE statstore.away RENAME TO column_figures")
        assert client.get_aggr_stats_for(request_for(range(5000))).partsFound == 5000


def test_a_list_too_long_to_keep_is_whole_and_in_order(server, db):
    client = server.connect(accelerated=True)
    client.create_table(table(db, "t", keys="p string", location=NOWHERE, external=True))
    values = [f"{number:05}" for number in range(20_500)]
    client.add_partitions([partition(db, "t", value) for value in values])
    assert [part.values[0] for part in client.get_partitions(db, "t", -1)] == values
    assert len(client.get_partitions_by_filter(db, "t", "p >= '00001'", 20_100)) == 20_100
    assert len(client.get_partitions_by_filter(db, "t", "p like '201%'", -1)) == 100


def test_under_load_a_write_through_one_server_is_read_through_the_other(two_servers):
    """Each writer owns two partitions, and changes both in one call."""
    fill(two_servers[0].connect(), 16)

    def work(writer):
        clients = [server.connect(accelerated=True) for server in two_servers]
        own = [writer, writer + 8]
        for step in range(100, 160):
            sender, reader = clients[step % 2], clients[1 - step % 2]
            sender.set_aggr_stats_for(
                r.SetPartitionsStatsRequest([figures(number, step) for number in own])
            )
            found = reader.get_partitions_statistics_req(request_for(range(16))).partStats
            highs = [data_of(found[f"p={number}"][0]).highValue for number in range(16)]
            assert highs[writer] == step
            assert all(a == b or b < 100 > a for a, b in zip(highs[:8], highs[8:], strict=True))
            assert (
                data_of(reader.get_aggr_stats_for(request_for(own)).colStats[0]).highValue == step
            )
            assert (
                int(reader.get_table(DB, "t").parameters["spark.sql.statistics.colStats.a.max"])
                >= step
            )
            sender.alter_partitions_with_environment_context(
                DB, "t", [counted(number, step) for number in own], KEEP_STATS
            )
            rows = {
                int(part.values[0]): part.parameters["numRows"]
                for part in reader.get_partitions(DB, "t", -1)
            }
            assert rows[writer] == str(step) and all(rows[n] == rows[n + 8] for n in range(8))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))


def test_a_table_made_again_under_its_name_has_none_of_the_old_ones_partitions(caching, forgetful):
    client = caching.connect()
    fill(client, 3)
    assert len(client.get_partitions(DB, "t", -1)) == 3
    forgetful.drop_table(DB, "t", False)
    fill(forgetful, 1)
    assert [part.values for part in client.get_partitions(DB, "t", -1)] == [["0"]]
