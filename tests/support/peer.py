"""Apache's metastore on a PostgreSQL of its own, on loopback. Its data lasts as long as it runs.

usage: ./dev peer PORT
"""

import signal
import sys
import tarfile
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

from support import DEPS
from support.processes import is_listening, java_command, postgres, psql, running

JARS = DEPS / "jars/hive-4"


def load_schema(url, folder):
    with tarfile.open(next(JARS.glob("*-bin.tar.gz"))) as archive:
        member = next(m for m in archive if m.name.endswith("/hive-schema-4.0.0.postgres.sql"))
        (folder / "schema.sql").write_bytes(archive.extractfile(member).read())
    psql(url, file=folder / "schema.sql")


@contextmanager
def peer(port, folder):
    with postgres() as database:
        load_schema(database.url(), folder)
        settings = {
            "metastore.thrift.bind.host": "127.0.0.1",
            "metastore.thrift.port": port,
            "metastore.warehouse.dir": f"file:{folder}/warehouse",
            "javax.jdo.option.ConnectionURL": f"jdbc:postgresql://127.0.0.1:{database.port}/postgres",
            "javax.jdo.option.ConnectionDriverName": "org.postgresql.Driver",
            "javax.jdo.option.ConnectionUserName": "postgres",
            # By default, Hive 4 turns every table that is not ACID into an external one.
            "metastore.metadata.transformer.class": " ",
        }
        properties = "".join(
            f"<property><name>{name}</name><value>{value}</value></property>"
            for name, value in settings.items()
        )
        (folder / "metastore-site.xml").write_text(f"<configuration>{properties}</configuration>")
        command = [*java_command(folder, short_run=False), "-cp", f"{folder}:{JARS}/*"]
        command += ["org.apache.hadoop.hive.metastore.HiveMetaStore", "-p", str(port)]
        with running(
            command, folder / "peer.log", lambda: is_listening(port), cwd=folder
        ) as server:
            yield server


def main(arguments):
    if len(arguments) != 1 or not arguments[0].isdigit():
        sys.exit(__doc__)
    port = int(arguments[0])
    if is_listening(port):
        sys.exit(f"port {port} is in use")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        tempfile.TemporaryDirectory(prefix="statstore-peer-") as folder,
        peer(port, Path(folder)) as server,
    ):
        print(f"Apache's metastore is serving on thrift://127.0.0.1:{port}", flush=True)
        print(f"  warehouse and log: {folder}", flush=True)
        sys.exit(server.wait())


if __name__ == "__main__":
    main(sys.argv[1:])
