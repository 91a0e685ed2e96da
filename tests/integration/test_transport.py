import socket
import struct

import pytest
from thrift.Thrift import TApplicationException, TMessageType

from support.objects import table
from support.processes import holding_lock, is_listening, psql, wait_until
from support.server import Server


def call_header(method):
    return struct.pack(">HHi", 0x8001, 1, len(method)) + method.encode() + bytes(4)


def exchange(server, request):
    """Everything that the server sends before it closes the connection."""
    with socket.create_connection(("127.0.0.1", server.port), 20) as connection:
        connection.sendall(request)
        return connection.makefile("rb").read()


@pytest.mark.parametrize("framed", [False, True])
@pytest.mark.parametrize("compact", [False, True])
def test_every_encoding_is_served_on_one_port(server, db, framed, compact):
    client = server.connect(framed=framed, compact=compact)
    client.create_table(table(db, "t", parameters={"large": "x" * 300_000}))
    assert len(client.get_table(db, "t").parameters["large"]) == 300_000
    with pytest.raises(Exception, match="missing table not found") as raised:
        client.get_table(db, "missing")
    assert type(raised.value).__name__ == "NoSuchObjectException"


@pytest.mark.parametrize("compact", [False, True])
def test_unknown_method_leaves_the_connection_usable(server, compact):
    client = server.connect(compact=compact)
    protocol = client._oprot
    protocol.writeMessageBegin("open_txns", TMessageType.CALL, 0)
    table("d", "t").write(protocol)
    protocol.writeMessageEnd()
    protocol.trans.flush()
    with pytest.raises(TApplicationException, match="Invalid method name: 'open_txns'") as raised:
        client.recv_getName()
    assert raised.value.type == TApplicationException.UNKNOWN_METHOD
    assert client.getName() == "statstore"


def test_shutdown_does_not_stop_the_server(server, client):
    client.shutdown()
    assert client.getStatus() == 2
    assert "default" in server.connect().get_all_databases()


def test_pipelined_calls_are_answered_in_order(client):
    client.send_getName()
    client.send_getStatus()
    assert (client.recv_getName(), client.recv_getStatus()) == ("statstore", 2)


def test_a_missing_required_field_is_named_and_the_connection_goes_on(client):
    protocol = client._oprot
    protocol.trans.write(call_header("get_table_req") + b"\x0c\x00\x01\x00\x00")
    protocol.trans.flush()
    with pytest.raises(TApplicationException, match="required field"):
        client.recv_get_table_req()
    assert client.getName() == "statstore"


@pytest.mark.parametrize(
    ("request_bytes", "reason"),
    [
        (call_header("get_table") + struct.pack(">bhi", 11, 1, 101 << 20), b"larger than"),
        (call_header("get_table") + struct.pack(">bhi", 11, 1, -1), b"larger than"),
        (struct.pack(">i", 101 << 20) + call_header("get_table"), b"larger than"),
        (call_header("add_partitions") + struct.pack(">bhbi", 15, 1, 12, 50_000_000), b"elements"),
        (call_header("get_table") + struct.pack(">bh", 12, 9) * 100, b"nested"),
    ],
    ids=["string", "negative", "frame", "list", "depth"],
)
def test_a_message_past_a_limit_is_refused_before_it_arrives(server, request_bytes, reason):
    assert reason in exchange(server, request_bytes)
    assert server.connect().getName() == "statstore"


def test_a_client_that_sends_all_of_an_oversized_message_reads_the_refusal(tmp_path):
    with (
        Server(tmp_path, "--max_message_bytes=100000") as server,
        pytest.raises(TApplicationException, match="max_message_bytes"),
    ):
        server.connect().create_table(table("default", "t", parameters={"k": "v" * 5_000_000}))


def test_another_protocol_is_closed_without_a_reply(server):
    assert exchange(server, b"GET / HTTP/1.1\r\n\r\n") == b""


def test_a_half_sent_request_times_out(tmp_path):
    with Server(tmp_path, "--transfer_timeout=1") as server:
        assert exchange(server, call_header("get_table")) == b""


def test_sigterm_lets_a_running_call_finish(postgres, tmp_path):
    url = postgres.new_database()
    with Server(tmp_path, f"--postgres={url}") as server:
        client, idle = server.connect(), server.connect()
        assert idle.getStatus() == 2
        with holding_lock(url, "tables") as wait_for_call:
            client.send_create_table(table("default", "t"))
            wait_for_call()
            server.process.terminate()
            wait_until(lambda: not is_listening(server.port), "the port to close")
            client.send_getName()  # Never read by the server, and must not cost the first reply.
        client.recv_create_table()
        client._oprot.trans.close()
        assert server.process.wait(20) == 0
    assert psql(url, "SELECT table_name FROM statstore.table_stats") == [["t"]]
