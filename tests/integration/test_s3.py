import sys

import boto3
import pytest

from statstore_thrift.objects import ttypes as o
from support.objects import NO_CONTEXT, partition, set_parameters, table
from support.processes import free_port, holding_lock, is_listening, running, wait_until
from support.server import Server

KEYS = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    """The bucket, and a function that makes a server whose warehouse is in it."""
    folder, port = tmp_path_factory.mktemp("s3"), free_port()
    endpoint = f"http://127.0.0.1:{port}"
    moto = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    env = {name.upper(): value for name, value in KEYS.items()} | {"AWS_REGION": "us-east-1"}
    with running(moto, folder / "moto.log", lambda: is_listening(port)):
        store = boto3.resource("s3", endpoint_url=endpoint, region_name="us-east-1", **KEYS)
        bucket = store.create_bucket(Bucket="lake")
        flags = ["--warehouse=s3a://lake/wh", f"--s3_endpoint={endpoint}"]
        yield bucket, lambda *more: Server(folder, *flags, *more, env=env)


@pytest.fixture(scope="module")
def s3(lake):
    bucket, new_server = lake
    with new_server() as server:
        yield bucket, server.connect()


def files(bucket, prefix):
    return sorted(item.key for item in bucket.objects.filter(Prefix=prefix) if item.size > 0)


def test_a_managed_table_is_measured_moved_and_deleted(s3):
    bucket, client = s3
    client.create_database(o.Database("a"))
    client.create_table(table("a", "t", keys="p string"))
    part = client.add_partition(partition("a", "t", "x y/é"))
    assert part.sd.location == "s3a://lake/wh/a.db/t/p=x y%2Fé"
    for name in ("data", "_SUCCESS"):
        bucket.put_object(Key=f"wh/a.db/t/p=x y%2Fé/{name}", Body=b"12345")
    client.alter_partition("a", "t", part)
    sizes = client.get_partition("a", "t", ["x y/é"]).parameters
    assert (sizes["numFiles"], sizes["totalSize"]) == ("1", "5")

    renamed = client.get_table("a", "t")
    renamed.tableName = "u"
    client.alter_table("a", "t", renamed)
    (moved,) = client.get_partitions("a", "u", -1)
    assert moved.sd.location == "s3a://lake/wh/a.db/u/p=x y%2Fé"
    client.rename_partition("a", "u", ["x y/é"], partition("a", "u", "z"))
    assert files(bucket, "wh/a.db/") == ["wh/a.db/u/p=z/_SUCCESS", "wh/a.db/u/p=z/data"]

    client.drop_database("a", True, True)
    assert list(bucket.objects.filter(Prefix="wh/a.db")) == []


def test_external_files_are_kept_however_the_scheme_is_spelled(s3):
    bucket, client = s3
    client.create_table(table("default", "managed"))
    bucket.put_object(Key="wh/managed/data", Body=b"123")
    client.create_table(table("default", "e", location="s3://lake/wh/managed", external=True))
    set_parameters(client, "default", "e", NO_CONTEXT)
    assert client.get_table("default", "e").parameters["totalSize"] == "3"
    client.drop_table("default", "managed", True)
    client.drop_table("default", "e", True)
    assert files(bucket, "wh/managed") == ["wh/managed/data"]


def test_a_bucket_is_never_emptied(s3):
    bucket, client = s3
    bucket.put_object(Key="precious", Body=b"1")
    client.create_table(table("default", "all", location="s3a://lake"))
    client.drop_table("default", "all", True)
    assert files(bucket, "precious") == ["precious"]


def test_the_copies_of_a_server_that_dies_in_a_rename_are_deleted(lake, postgres):
    (bucket, new_server), url = lake, postgres.new_database()
    with new_server(f"--postgres={url}") as first:
        client = first.connect()
        client.create_table(table("default", "moving", keys="p int"))
        client.add_partition(partition("default", "moving", 1))
        bucket.put_object(Key="wh/moving/p=1/data", Body=b"123")
        with holding_lock(url, "partitions", "SHARE") as wait_for_call:
            client.send_rename_partition(
                "default", "moving", ["1"], partition("default", "moving", 2)
            )
            wait_for_call()
            assert len(files(bucket, "wh/moving/")) == 2
            first.process.kill()
            first.process.wait()
    with new_server(f"--postgres={url}"):
        wait_until(lambda: files(bucket, "wh/moving/") == ["wh/moving/p=1/data"], "the copy to go")
