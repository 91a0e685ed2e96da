"""A Spark standalone cluster on loopback, with two executors of one core each."""

import subprocess
import sys
from contextlib import contextmanager

from support import ROOT
from support.processes import children_of, free_port, is_listening, running
from support.spark import SETTINGS, spark_environment


class Cluster:
    def __init__(self, folder, env, master, worker):
        self.folder, self.env, self.master, self.worker = folder, env, master, worker
        self._job = None

    def executors(self):
        return children_of(self.worker.pid)

    def submit(self, server, script, *arguments, settings=None, packages=None):
        """Only the driver has statstore's Python package, which is the checkout's by default."""
        self.stop_job()
        own = {"spark.executor.cores": 1, "spark.hadoop.hive.metastore.uris": server.uri}
        command = [f"{self.env['SPARK_HOME']}/bin/spark-submit", "--master", self.master]
        for name, value in (SETTINGS | own | (settings or {})).items():
            command += ["--conf", f"{name}={value}"]
        packages = packages or f"{ROOT}/client/python:{ROOT}/build/python"
        with (self.folder / "driver.log").open("w") as log:
            self._job = subprocess.Popen(
                [*command, script, *arguments],
                env=self.env | {"PYTHONPATH": f"{packages}:{self.env['PYTHONPATH']}"},
                cwd=self.folder,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        return self._job

    def stop_job(self):
        """A job that a failed test left behind would hold every core."""
        if self._job:
            self._job.terminate()
            self._job.wait()

    def output_of(self, job, status=0):
        output, _ = job.communicate(timeout=1200)
        assert job.returncode == status, self.log[-6000:]
        return output

    @property
    def log(self):
        return (self.folder / "driver.log").read_text()


@contextmanager
def spark_cluster(folder, version="4.1"):
    env = spark_environment(version) | {
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_SCALA_VERSION": "2.13",
        "SPARK_DAEMON_JAVA_OPTS": "-XX:TieredStopAtLevel=1 -Dspark.master.rest.enabled=false",
    }
    port, worker_port = free_port(), free_port()
    master = f"spark://127.0.0.1:{port}"

    def daemon(kind, port, *arguments):
        command = [f"{env['SPARK_HOME']}/bin/spark-class", f"org.apache.spark.deploy.{kind}"]
        command += ["--host", "127.0.0.1", "--port", str(port), "--webui-port", "0", *arguments]
        return running(command, folder / f"{kind}.log", lambda: is_listening(port), env=env)

    room = ["--cores", "2", "--memory", "8g", "--work-dir", folder / "work"]
    with (
        daemon("master.Master", port),
        daemon("worker.Worker", worker_port, *room, master) as worker,
    ):
        cluster = Cluster(folder, env, master, worker)
        try:
            yield cluster
        finally:
            cluster.stop_job()
