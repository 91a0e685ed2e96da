"""A warehouse in HDFS, Azure and Google Cloud Storage, each as a server on loopback."""

import base64
import json
import sys
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass

import pyarrow.fs
import pytest

from statstore_thrift.objects import ttypes as o
from statstore_thrift.requests import ttypes as r
from support import DEPS
from support.http_relay import HttpRelay, serving
from support.java import JARS, java
from support.objects import flags, partition, table
from support.processes import clean_environment, free_port, is_listening, java_home, running
from support.server import Server


@dataclass
class Store:
    warehouse: str
    environment: dict
    # These take paths within the warehouse.
    write: Callable
    files: Callable
    exists: Callable
    # For the length of its block, the store refuses to say what a table's directory holds.
    hiding: Callable
    # For the length of its block, a file is written as soon as a directory has been listed.
    writing_after_listing: Callable


def relayed_store(warehouse, environment, files, relay):
    """`files` is Arrow's view of it, with the warehouse at lake/wh."""

    def write(path, data):
        with files.open_output_stream(f"lake/wh/{path}") as file:
            file.write(data)

    def listed(path):
        found = files.get_file_info(pyarrow.fs.FileSelector(f"lake/wh/{path}", True, True))
        return sorted(info.path.removeprefix("lake/wh/") for info in found if info.is_file)

    @contextmanager
    def hiding(_):
        allowing, relay.refuses = relay.refuses, lambda request: "prefix=" in request.path
        try:
            yield
        finally:
            relay.refuses = allowing

    def writing_after_listing(directory, path):
        return relay.after_listing(f"wh/{directory}/", lambda: write(path, b"1\n"))

    def exists(path):
        return files.get_file_info(f"lake/wh/{path}").type != pyarrow.fs.FileType.NotFound

    return Store(warehouse, environment, write, listed, exists, hiding, writing_after_listing)


@contextmanager
def gcs(folder):
    port = free_port()
    command = [sys.executable, "-m", "gcp_storage_emulator", "start", "--in-memory", "--quiet"]
    command += ["--host=127.0.0.1", f"--port={port}", "--default-bucket=lake"]
    relay = HttpRelay(port)
    with (
        running(command, folder / "gcs.log", lambda: is_listening(port), cwd=folder),
        serving(relay) as url,
    ):
        files = pyarrow.fs.GcsFileSystem(
            anonymous=True, scheme="http", endpoint_override=f"127.0.0.1:{port}"
        )
        environment = {"CLOUD_STORAGE_EMULATOR_ENDPOINT": url, "GCE_METADATA_ROOT": "127.0.0.1:1"}
        yield relayed_store("gs://lake/wh", environment, files, relay)


@contextmanager
def azure(folder):
    port, key = free_port(), base64.b64encode(b"for this test").decode()
    command = [DEPS / "azurite/node_modules/.bin/azurite-blob", "--inMemoryPersistence", "--silent"]
    command += ["--blobHost=127.0.0.1", f"--blobPort={port}", "--disableTelemetry"]
    command += ["--skipApiVersionCheck"]
    env = clean_environment(AZURITE_ACCOUNTS=f"team:{key}")
    relay = HttpRelay(port)
    with (
        running(command, folder / "azure.log", lambda: is_listening(port), env=env, cwd=folder),
        serving(relay) as url,
    ):
        place = {"scheme": "http", "authority": f"127.0.0.1:{port}"}
        files = pyarrow.fs.AzureFileSystem(
            "team",
            account_key=key,
            **{f"{kind}_storage_{part}": place[part] for kind in ("blob", "dfs") for part in place},
        )
        files.create_dir("lake")
        environment = {"AZURE_STORAGE_KEY": key, "AZURE_STORAGE_SERVICE_ENDPOINT": f"{url}/team"}
        yield relayed_store("abfss://lake@team.dfs.core.windows.net/wh", environment, files, relay)


@contextmanager
def hdfs(folder):
    with java("hdfs", folder) as hadoop:
        settings = hadoop.find("org.apache.hadoop.conf.Configuration")()
        settings.set("hdfs.minidfs.basedir", str(folder / "cluster"))
        # No command of the system is asked about the user below.
        settings.set("hadoop.user.group.static.mapping.overrides", "statstore=statstore")
        cluster = hadoop.find("org.apache.hadoop.hdfs.MiniDFSCluster$Builder")(settings).build()
        files = cluster.getFileSystem()

        def at(path):
            return hadoop.find("org.apache.hadoop.fs.Path")(f"/wh/{path}")

        def allow(path, mode):
            files.setPermission(
                at(path), hadoop.find("org.apache.hadoop.fs.permission.FsPermission")(mode)
            )

        def write(path, data):
            file = files.create(at(path))
            file.write(bytearray(data))
            file.close()

        def listed(path):
            found, names = files.exists(at(path)) and files.listFiles(at(path), True), []
            while found and found.hasNext():
                names.append(found.next().getPath().toUri().getPath().removeprefix("/wh/"))
            return sorted(names)

        @contextmanager
        def hiding(path):
            allow(path, "000")
            try:
                yield
            finally:
                allow(path, "755")

        @contextmanager
        def writing_beforehand(_, path):
            """No relay speaks its protocol."""
            write(path, b"1\n")
            yield

        files.mkdirs(at(""))
        allow("", "777")
        environment = {
            "ARROW_LIBHDFS_DIR": str(DEPS / "libhdfs"),
            "JAVA_HOME": str(java_home()),
            "CLASSPATH": f"{JARS}/hdfs/*",
            "HADOOP_USER_NAME": "statstore",
        }
        yield Store(
            f"hdfs://127.0.0.1:{cluster.getNameNodePort()}/wh",
            environment,
            write,
            listed,
            lambda path: files.exists(at(path)),
            hiding,
            writing_beforehand,
        )


@pytest.fixture(scope="module", params=[hdfs, azure, gcs])
def lake(request, tmp_path_factory):
    """The store, a client, and a function that runs a command."""
    folder = tmp_path_factory.mktemp("store")
    with (
        request.param(folder) as store,
        Server(folder, f"--warehouse={store.warehouse}", env=store.environment) as server,
    ):

        def run(*arguments, **options):
            env = clean_environment(**store.environment)
            return server.cli(*arguments, env=env, timeout=25, **options)

        yield store, server.connect(), run


def test_a_managed_table_is_created_analyzed_renamed_and_dropped(lake):
    store, client, run = lake
    client.create_database(o.Database("a"))
    client.create_table(table("a", "t", keys="p string"))
    client.add_partitions([partition("a", "t", value) for value in ("x y", "empty", "dropped")])
    store.write("a.db/t/p=x y/data", b"1\n2\n3\n")
    store.write("a.db/t/p=dropped/data", b"4\n")
    client.drop_partition("a", "t", ["dropped"], True)
    run("analyze", "a.t")
    assert run("sql", "SELECT count(*), max(id) FROM a.t").stdout.split()[-2:] == ["3", "3"]

    renamed = client.get_table("a", "t")
    renamed.tableName = "u"
    client.alter_table("a", "t", renamed)
    assert client.get_partition("a", "u", ["x y"]).sd.location == f"{store.warehouse}/a.db/u/p=x y"
    assert store.files("a.db") == ["a.db/u/p=x y/data"]
    client.drop_table("a", "u", True)
    assert store.files("a.db") == []


def test_a_directory_is_found_beside_siblings_that_sort_before_its_files(lake):
    store, client, run = lake
    client.create_table(table("default", "cities", keys="p string"))
    for value in ("New", "New York", "New-2", "Old"):
        client.add_partition(partition("default", "cities", value))
        store.write(f"cities/p={value}/data", b"1\n")
    assert json.loads(run("--json", "analyze", "default.cities").stdout)["rows_scanned"] == 4
    client.rename_partition("default", "cities", ["New"], partition("default", "cities", "Newer"))
    assert store.files("cities/p=Newer") == ["cities/p=Newer/data"]

    store.write("cities/p=New/data", b"2\n")
    with pytest.raises(r.InvalidOperationException, match="already exists"):
        client.rename_partition("default", "cities", ["Old"], partition("default", "cities", "New"))


def test_an_emptied_parent_is_never_deleted_with_a_file_that_arrives_in_it(lake):
    store, client, _ = lake
    client.create_table(table("default", "busy", keys="a int; b int"))
    client.add_partitions([partition("default", "busy", a, 1) for a in (1, 2)])
    with store.writing_after_listing("busy/a=1", "busy/a=1/b=2/data"):
        client.drop_partition("default", "busy", ["1", "1"], True)
    assert store.files("busy") == ["busy/a=1/b=2/data"]
    client.drop_partition("default", "busy", ["2", "1"], True)
    assert store.exists("busy/a=2") != store.warehouse.startswith("hdfs")


def test_a_directory_that_cannot_be_listed_is_not_taken_for_an_empty_one(lake):
    store, client, run = lake
    client.create_table(table("default", "hidden", keys="p int"))
    client.add_partition(partition("default", "hidden", 1))
    store.write("hidden/p=1/data", b"1\n2\n")
    with store.hiding("hidden"):
        run("analyze", "default.hidden", status=1)
        with pytest.raises(r.MetaException):
            client.rename_partition("default", "hidden", ["1"], partition("default", "hidden", 2))
    assert not flags(client.get_partition("default", "hidden", ["1"]))
    assert store.files("hidden") == ["hidden/p=1/data"]


@pytest.mark.parametrize(
    ("location", "cause"),
    [
        ("wasb://lake@team.invalid/t", "no file system for wasb"),
        ("oss://lake/t", "no file system for oss"),
        ("hdfs://127.0.0.1:1/t", "needs Hadoop's libhdfs"),
    ],
)
def test_a_store_that_cannot_be_reached_serves_external_tables_alone(server, db, location, cause):
    client = server.connect()
    client.create_table(table(db, "t", keys="p int", location=location, external=True))
    assert client.add_partition(partition(db, "t", 1)).sd.location == f"{location}/p=1"
    assert cause in server.cli("analyze", f"{db}.t", status=1).stderr
    client.drop_table(db, "t", True)
    with pytest.raises(r.MetaException, match=cause):
        client.create_table(table(db, "managed", location=location))
