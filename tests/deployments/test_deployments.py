"""The deb, the collector archive and the image, on a bare Debian from debootstrap. Needs root."""

import json
import os
import shutil
import signal
import subprocess
from contextlib import contextmanager

import pytest

from support import DEPS, ROOT
from support.cluster import spark_cluster
from support.processes import (
    children_of,
    clean_environment,
    free_port,
    is_listening,
    output_of,
    running,
    wait_until,
)
from support.server import connect
from support.warehouses import mixed_rows, parquet_table

PACKAGES = ROOT / "build/packages"
# What lets apt and pip inside reach the mirrors that this machine uses.
MIRROR_SETTINGS = ["/etc/apt/apt.conf.d", "/etc/pip.conf", "/usr/local/share/ca-certificates"]


@pytest.fixture(scope="module")
def env(tmp_path_factory):
    """For a buildah with a store of its own, in which "base" is a bare Debian."""
    folder = tmp_path_factory.mktemp("buildah")
    (folder / "storage.conf").write_text(
        f'[storage]\ndriver = "vfs"\ngraphroot = "{folder}/graph"\nrunroot = "{folder}/run"\n'
    )
    env = clean_environment(
        BUILDAH_ISOLATION="chroot", CONTAINERS_STORAGE_CONF=f"{folder}/storage.conf"
    )
    container = output_of("buildah", "from", "scratch", env=env).strip()
    root = output_of("buildah", "mount", container, env=env).strip()
    output_of("debootstrap", "--variant=minbase", "bookworm", root)
    output_of("chroot", root, "apt-get", "clean")
    output_of("cp", "--parents", "-r", *filter(os.path.exists, MIRROR_SETTINGS), root)
    output_of(
        "buildah",
        "config",
        "--env",
        "PIP_CERT=/etc/ssl/certs/ca-certificates.crt",
        container,
        env=env,
    )
    output_of("buildah", "commit", "--rm", container, "base", env=env)
    yield env
    shutil.rmtree(folder)


@contextmanager
def container_of(image, env):
    name = output_of("buildah", "from", "--pull-never", image, env=env).strip()
    try:
        yield name
    finally:
        output_of("buildah", "rm", name, env=env)


@contextmanager
def serving(command, port, log, env):
    """Stops the server itself, as an engine would: buildah passes no signal on."""
    with running(command, log, lambda: is_listening(port), env=env) as process:
        try:
            wait_until(lambda: "warehouse:" in log.read_text(), "start-up")
            yield connect(port)
        finally:
            pid = process.pid
            while output_of("ps", "-o", "comm=", "-p", str(pid)).strip() != "statstored":
                (pid,) = children_of(pid)
            os.kill(pid, signal.SIGTERM)
            assert process.wait(60) == 0, log.read_text()
    log.unlink()


def check_sample(run, port, folder):
    cli = ["statstore", f"--server=thrift://127.0.0.1:{port}", "--json"]
    run(*cli, "sample", folder)
    run(*cli, "analyze", "sample")
    assert json.loads(run(*cli, "keys", "sample.customers"))["keys"][0]["evidence"] == "proved"


def test_the_deb_in_a_clean_root(env, tmp_path):
    output_of(ROOT / "dev", "package", "deb")
    with container_of("base", env) as name:

        def run(*command, user="root"):
            return output_of("buildah", "run", f"--user={user}", name, "--", *command, env=env)

        output_of("buildah", "copy", name, next(PACKAGES.glob("*.deb")), "/statstore.deb", env=env)
        run("apt-get", "update")
        install = [
            "env",
            "DEBIAN_FRONTEND=noninteractive",
            "apt-get",
            "install",
            "--yes",
            "--no-install-recommends",
        ]
        run(*install, "/statstore.deb")
        assert run("statstored", "--version").startswith("statstore ")
        run(*install, "postgresql", "systemd")
        assert run("systemd-analyze", "verify", "statstore.service") == ""
        assert "metastore.thrift" in run("ls", "/usr/share/statstore/thrift")

        port = free_port()
        command = ["buildah", "run", "--user=statstore", name, "--", "statstored", f"--port={port}"]
        command += ["--admin_port=0", "--data_dir=/var/lib/statstore"]
        with serving(command, port, tmp_path / "log", env) as client:
            check_sample(run, port, "/tmp/sample")
            assert "sample" in client.get_all_databases()
        run("apt-get", "purge", "--yes", "statstore")
        assert "postgres" in run("ls", "/var/lib/statstore")


def test_the_image_from_a_git_url_keeps_its_data_on_a_volume(env, tmp_path):
    """This builds the last commit, and not changes that are uncommitted."""
    output_of("git", "clone", f"file://{ROOT}", tmp_path / "clone")
    # Without an engine at this address, ./dev image uses buildah.
    building = env | {"DOCKER_HOST": f"unix://{tmp_path}/none"}
    output_of(
        tmp_path / "clone/dev", "image", "--pull-never", "--build-arg=BASE=base", env=building
    )
    config = json.loads(output_of("buildah", "inspect", "--type=image", "statstore", env=env))[
        "Docker"
    ]["config"]
    assert config["User"] == "900:900" and "/var/lib/statstore" in config["Volumes"]

    volume, port = tmp_path / "volume", free_port()
    volume.mkdir()
    os.chown(volume, 900, 900)
    settings = {"LISTEN": "127.0.0.1", "PORT": port, "ADMIN_PORT": free_port()}
    start = ["buildah", "run", f"--volume={volume}:/var/lib/statstore"]
    start += [f"--env=STATSTORE_{name}={value}" for name, value in settings.items()]
    for is_first in (True, False):
        with container_of("statstore", env) as name:
            inside = [*start, name, "--"]
            check = [*inside, *config["Healthcheck"]["Test"][1:]]
            assert subprocess.run(check, env=env, capture_output=True).returncode != 0
            with serving([*inside, *config["Cmd"]], port, tmp_path / "log", env) as client:
                output_of(*check, env=env)
                if is_first:
                    check_sample(
                        lambda *words, inside=inside: output_of(*inside, *words, env=env),
                        port,
                        "sample",
                    )
                assert int(client.get_table("sample", "customers").parameters["numRows"]) > 0


def test_the_compose_file_has_no_password_and_publishes_on_loopback(tmp_path):
    compose = next(file for file in (DEPS / "compose").rglob("docker-compose") if file.is_file())
    command = [
        compose,
        "--file",
        ROOT / "docker/compose.yaml",
        "--profile=watcher",
        "config",
        "--format=json",
    ]
    env = {"WAREHOUSE": str(tmp_path)}
    assert (
        "POSTGRES_PASSWORD"
        in subprocess.run(command, env=env, capture_output=True, text=True).stderr
    )
    services = json.loads(output_of(*command, env=env | {"POSTGRES_PASSWORD": "chosen"}))[
        "services"
    ]
    assert services.keys() == {"postgres", "statstore", "watcher"}
    assert {port["host_ip"] for one in services.values() for port in one.get("ports", [])} == {
        "127.0.0.1"
    }


def test_the_collector_archive_runs_on_a_bare_system_and_spark_ships_it(env, server, db, tmp_path):
    output_of(ROOT / "dev", "package", "collector", "wheel")
    archive = PACKAGES / "statstore-collector.tar.gz"
    with container_of("base", env) as name:
        output_of("buildah", "add", name, archive, "/collector", env=env)
        status = ["/collector/statstore", f"--server={server.uri}", "status", db]
        assert output_of("buildah", "run", name, "--", *status, env=env) == "No tables.\n"

    parquet_table(server, db, "t", tmp_path, mixed_rows(1000), "p")
    site = tmp_path / "site"
    output_of(DEPS / "python/bin/pip", "install", "--target", site, next(PACKAGES.glob("*.whl")))
    with spark_cluster(tmp_path) as cluster:
        job = cluster.submit(
            server,
            site / "bin/statstore_analyze.py",
            f"--collector={archive}",
            f"{db}.t",
            packages=site,
        )
        assert json.loads(cluster.output_of(job))["rows_scanned"] == 1000
