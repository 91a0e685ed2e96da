"""Locks and the conditional alter, on which Iceberg's commits rest."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from statstore_thrift.objects import ttypes as o
from statstore_thrift.requests import ttypes as r
from support.objects import table
from support.processes import wait_until
from support.server import Server

ACQUIRED, WAITING = o.LockState.ACQUIRED, o.LockState.WAITING
READ, EXCLUSIVE = o.LockType.SHARED_READ, o.LockType.EXCLUSIVE


def lock(client, db, name="t", kind=EXCLUSIVE, part=None, **extra):
    level = o.LockLevel.PARTITION if part else o.LockLevel.TABLE if name else o.LockLevel.DB
    component = o.LockComponent(kind, level, db, name, part)
    return client.lock(o.LockRequest([component], user="ann", hostname="here", **extra))


def state(client, held):
    return client.check_lock(r.CheckLockRequest(held.lockid)).state


def test_locks_are_granted_in_order_across_servers(two_servers):
    a, b = (server.connect() for server in two_servers)
    first, second, third = lock(a, "d"), lock(b, "D", "T"), lock(a, "d")
    assert [held.state for held in (first, second, third)] == [ACQUIRED, WAITING, WAITING]
    b.unlock(r.UnlockRequest(first.lockid))
    assert (state(a, third), state(a, second)) == (WAITING, ACQUIRED)
    with pytest.raises(r.NoSuchLockException):
        state(a, first)


@pytest.mark.parametrize(
    ("held", "wanted", "expected"),
    [
        ({}, {"name": "other"}, ACQUIRED),
        ({"kind": READ}, {"kind": READ}, ACQUIRED),
        ({"kind": READ}, {}, WAITING),
        ({"kind": o.LockType.SHARED_WRITE}, {"kind": o.LockType.EXCL_WRITE}, WAITING),
        ({"name": None}, {"kind": READ}, WAITING),
        ({"name": None, "kind": READ}, {}, ACQUIRED),
        ({"part": "p=1"}, {"part": "p=2"}, ACQUIRED),
        ({"part": "p=1"}, {}, WAITING),
        ({"part": "p=1"}, {"name": None}, WAITING),
        ({}, {"part": "p=1", "kind": READ}, WAITING),
        ({}, {"name": None, "kind": READ}, ACQUIRED),
    ],
)
def test_which_locks_conflict(client, db, held, wanted, expected):
    lock(client, db, **held)
    assert lock(client, db, **wanted).state == expected


def test_a_silent_lock_expires_and_one_with_heartbeats_does_not(tmp_path):
    with Server(tmp_path, "--lock_timeout=2") as server:
        client = server.connect()
        beating, silent, waiting = lock(client, "d", "kept"), lock(client, "d"), lock(client, "d")

        def granted():
            client.heartbeat(r.HeartbeatRequest(beating.lockid, 0))
            return state(client, waiting) == ACQUIRED

        wait_until(granted, "the silent lock to expire")
        assert state(client, beating) == ACQUIRED
        with pytest.raises(r.NoSuchLockException):
            client.heartbeat(r.HeartbeatRequest(silent.lockid, 0))


def test_the_command_line_lists_and_releases_locks(server, client, db):
    first, second = lock(client, db, agentInfo="job-1"), lock(client, db)
    shown = client.show_locks(r.ShowLocksRequest(db, "t")).locks
    assert [part.agentInfo for part in shown] == ["job-1", "Unknown"]
    assert abs(shown[0].lastheartbeat / 1000 - time.time()) < 60
    listed = [item for item in server.json("locks")["locks"] if item["database"] == db]
    assert [item["blocked_by"] for item in listed] == [None, first.lockid]
    assert f"{db}.t" in server.cli("locks").stdout

    server.cli("unlock", str(first.lockid))
    assert state(client, second) == ACQUIRED
    assert "No such lock" in server.cli("unlock", str(first.lockid), status=1).stderr


def test_a_transaction_is_refused(client, db):
    with pytest.raises(r.NoSuchTxnException, match="ACID"):
        lock(client, db, txnid=5)


def test_the_conditional_alter_loses_no_update_across_servers(two_servers):
    key = "metadata_location"
    two_servers[0].connect().create_table(table("default", "t", parameters={key: "0"}))

    def commit_ten_times(number):
        client, refusals = two_servers[number % 2].connect(), []
        done = 0
        while done < 10:
            changed = client.get_table("default", "t")
            old = changed.parameters[key]
            changed.parameters[key] = str(int(old) + 1)
            request = r.AlterTableRequest(None, "default", "t", changed)
            if number < 4:
                request.expectedParameterKey, request.expectedParameterValue = key, old
            else:
                expected = {"expected_parameter_key": key, "expected_parameter_value": old}
                request.environmentContext = o.EnvironmentContext(expected)
            try:
                client.alter_table_req(request)
                done += 1
            except r.MetaException as error:
                refusals.append(error.message)
        return refusals

    with ThreadPoolExecutor(8) as pool:
        refusals = [text for texts in pool.map(commit_ten_times, range(8)) for text in texts]
    assert two_servers[1].connect().get_table("default", "t").parameters[key] == "80"
    words = f"The table has been modified. The parameter value for key '{key}' is"
    assert refusals and all(text.startswith(words) for text in refusals)
