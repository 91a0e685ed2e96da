"""An S3 on loopback, with the bucket "lake"."""

import sys
from contextlib import contextmanager

import boto3

from support.processes import free_port, is_listening, running
from support.server import Server

KEYS = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
ENVIRONMENT = {name.upper(): value for name, value in KEYS.items()} | {"AWS_REGION": "us-east-1"}


@contextmanager
def mock_s3(folder):
    """Yields the bucket and the endpoint."""
    port = free_port()
    endpoint = f"http://127.0.0.1:{port}"
    moto = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    with running(moto, folder / "moto.log", lambda: is_listening(port)):
        store = boto3.resource("s3", endpoint_url=endpoint, region_name="us-east-1", **KEYS)
        yield store.create_bucket(Bucket="lake"), endpoint


def server_on_s3(folder, endpoint):
    """Its command line can read the store too."""
    env = ENVIRONMENT | {"STATSTORE_S3_ENDPOINT": endpoint}
    server = Server(folder, env=env)
    server.cli_env = env
    return server
