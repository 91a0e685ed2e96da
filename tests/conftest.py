import itertools

import pytest

from statstore_thrift.objects import ttypes as o
from support import processes
from support.credentials import Credentials
from support.server import Server

_databases = itertools.count()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One server on its private PostgreSQL. Tests keep apart by using their own databases."""
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture
def client(server):
    return server.connect()


@pytest.fixture
def db(server):
    name = f"db{next(_databases)}"
    server.connect().create_database(o.Database(name))
    return name


@pytest.fixture(scope="session")
def postgres():
    with processes.postgres() as running:
        yield running


@pytest.fixture
def two_servers(postgres, tmp_path):
    """Two servers that start at the same moment on one new database."""
    flags = [f"--postgres={postgres.new_database()}"]
    starting = [Server(tmp_path, *flags) for _ in range(2)]
    with starting[0] as first, starting[1] as second:
        yield first, second


@pytest.fixture(scope="session")
def credentials(tmp_path_factory):
    return Credentials(tmp_path_factory.mktemp("credentials"))
