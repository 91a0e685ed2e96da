"""A real primary and standby, of which the server must use the one that takes writes."""

import signal

import pytest

from statstore_thrift.requests import ttypes as r
from support import processes
from support.objects import partition, set_parameters, table
from support.processes import psql, wait_until
from support.server import Server


@pytest.fixture
def primary():
    with processes.postgres() as running:
        yield running


def test_no_cache_serves_a_write_that_a_failover_lost(primary, tmp_path):
    flag = f"--postgres={primary.with_standby(primary.new_database())}"

    def write(client, value):
        set_parameters(client, "default", "t", comment=value)
        client.add_partition(partition("default", "t", value))

    def read(client):
        found = client.get_partitions_by_filter("default", "t", 'p != ""', -1)
        return client.get_table("default", "t").parameters["comment"], [p.values for p in found]

    with Server(tmp_path, flag) as cached, Server(tmp_path, flag) as other:
        client = cached.connect()
        client.create_table(table("default", "t", keys="p string"))
        standby = primary.start_standby()
        standby.stop()
        write(client, "lost")
        assert [read(client) for _ in range(3)] == [("lost", [["lost"]])] * 3
        primary.stop()
        standby.start()
        primary.fail_over_to(standby)
        write(other.connect(), "kept")
        assert read(client) == ("kept", [["kept"]])


def test_a_standby_is_never_used(primary, tmp_path):
    url = primary.with_standby(primary.new_database())
    standby = primary.start_standby()
    with Server(tmp_path, f"--postgres={url}") as server:
        client = server.connect()
        client.create_table(table("default", "t"))
        primary.stop()
        assert server.get("/readyz")[0] == 503
        with pytest.raises(r.MetaException, match="read-only"):
            client.get_table("default", "t")
        primary.fail_over_to(standby)
        assert server.get("/readyz")[0] == 200
        client.drop_table("default", "t", True)


def test_a_primary_that_hangs_is_left_for_the_promoted_standby(primary, tmp_path):
    url = primary.with_standby(primary.new_database())
    with Server(tmp_path, f"--postgres={url}", "--postgres_timeout=2") as server:
        client = server.connect()
        standby = primary.start_standby()
        primary.signal_all(signal.SIGSTOP)
        try:
            psql(standby.url(), "SELECT pg_promote()")
            client.create_table(table("default", "t"))
        finally:
            primary.signal_all(signal.SIGCONT)
            standby.stop()


def test_a_database_that_is_made_read_only_is_not_ready(primary, tmp_path):
    with Server(tmp_path, f"--postgres={primary.new_database()}") as server:
        for setting, status in (("on", 503), ("off", 200)):
            psql(primary.url(), f"ALTER SYSTEM SET default_transaction_read_only = {setting}")
            psql(primary.url(), "SELECT pg_reload_conf()")
            wait_until(lambda status=status: server.get("/readyz")[0] == status, "readiness")
