"""Clients that hold on to connections, memory or workers do not starve the others."""

import resource
import socket
import struct
import time
from contextlib import ExitStack

import pytest
from thrift.Thrift import TApplicationException
from thrift.transport.TTransport import TTransportException

import statstore
from statstore_thrift.requests import ttypes as r
from support.objects import table
from support.processes import holding_lock, wait_until
from support.server import Server

MEBIBYTE = 1 << 20


def start_of_call(argument_bytes):
    """A get_database call, up to where its argument's bytes begin."""
    header = struct.pack(">HHi", 0x8001, 1, 12) + b"get_database" + bytes(4)
    return header + struct.pack(">bhi", 11, 1, argument_bytes)


def test_ten_thousand_idle_and_half_sent_connections(tmp_path):
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with Server(tmp_path, "--workers=2") as server, ExitStack() as held:
        for number in range(10_000):
            last = held.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            if number % 2:
                last.sendall(start_of_call(7) + b"def")
        wait_until(lambda: server.metrics()["connections"] == 10_000, "all to be accepted")
        client = server.connect()
        client.create_table(table("default", "t"))
        assert client.get_all_tables("default") == ["t"]
        last.sendall(b"ault\0")
        assert b"default" in last.recv(1000)


def test_clients_that_never_read_hold_no_worker_and_bounded_memory(tmp_path):
    with Server(tmp_path, "--workers=2", f"--max_buffered_bytes={50 * MEBIBYTE}") as server:
        client = statstore.Client(server.uri).thrift
        client.create_table(table("default", "t", parameters={"large": "x" * 20 * MEBIBYTE}))
        deaf = [server.connect() for _ in range(6)]
        for one in deaf:
            one.send_get_table("default", "t")
        evicted = 'refusals_total{reason="stalled"}'
        wait_until(lambda: server.metrics().get(evicted, 0) >= 4, "replies to be dropped")
        assert server.metrics()["reply_bytes"] <= 50 * MEBIBYTE
        assert len(client.get_table("default", "t").parameters["large"]) == 20 * MEBIBYTE
        for one in deaf:
            one._oprot.trans.close()


def test_stalled_large_requests_give_way(tmp_path):
    with Server(tmp_path, f"--max_buffered_bytes={8 * MEBIBYTE}") as server, ExitStack() as held:
        for _ in range(7):
            stalled = held.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            stalled.sendall(start_of_call(2 * MEBIBYTE) + bytes(MEBIBYTE))
        assert server.connect().get_all_tables("default") == []

        def large_call_is_served():
            try:
                server.connect().create_table(
                    table("default", "t", parameters={"x": "x" * 3 * MEBIBYTE})
                )
            except TApplicationException as error:
                assert "--max_buffered_bytes" in error.message
                return False
            return True

        wait_until(large_call_is_served, "room to be made")


def test_calls_past_the_queue_are_refused_while_the_others_wait(postgres, tmp_path):
    url = postgres.new_database()
    with Server(tmp_path, f"--postgres={url}", "--workers=1", "--max_pending_calls=3") as server:
        waiting, refused = [server.connect() for _ in range(3)], server.connect()
        with holding_lock(url, "tables") as wait_for_call:
            for client in waiting:
                client.send_get_all_tables("default")
            wait_for_call()
            wait_until(lambda: server.metrics()["calls_queued"] == 2, "the queue to fill")
            with pytest.raises(TApplicationException, match="overloaded"):
                refused.get_all_tables("default")
        assert [client.recv_get_all_tables() for client in waiting] == [[]] * 3
        wait_until(lambda: server.metrics()["calls_running"] == 0, "the queue to empty")
        assert refused.get_all_tables("default") == []


def test_a_write_that_outlasts_the_call_timeout_commits_nothing(postgres, tmp_path):
    url = postgres.new_database()
    with Server(tmp_path, f"--postgres={url}", "--call_timeout=1") as server:
        client = server.connect()
        client.create_table(table("default", "t"))
        changed = client.get_table("default", "t")
        changed.parameters["late"] = "yes"
        with holding_lock(url, "tables") as wait_for_call:
            client.send_alter_table("default", "t", changed)
            wait_for_call()
            time.sleep(1)
        with pytest.raises(r.MetaException, match="--call_timeout"):
            client.recv_alter_table()
        assert "late" not in client.get_table("default", "t").parameters


def test_connections_past_the_limit_are_closed(tmp_path):
    with Server(tmp_path, "--max_connections=1") as server:
        first = server.connect()
        assert first.getStatus() == 2
        with pytest.raises(TTransportException):
            server.connect().getStatus()
        assert server.metrics()['refusals_total{reason="connections"}'] == 1


def test_connections_leave_some_descriptors_for_the_rest(tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (400, 400))

    flags = ["--workers=2", f"--audit_log={tmp_path}/audit"]
    with Server(tmp_path, *flags, preexec_fn=limit) as server, ExitStack() as held:
        client = server.connect()
        for _ in range(400):
            held.enter_context(socket.create_connection(("127.0.0.1", server.port)))
        wait_until(
            lambda: server.metrics().get('refusals_total{reason="connections"}'), "a refusal"
        )
        client.create_table(table("default", "t"))
        assert "create_table" in (tmp_path / "audit").read_text()
