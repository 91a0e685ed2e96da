"""Writers and readers on two servers, while servers and PostgreSQL are killed, paused and replaced.

Each writer owns a table, and in its step N adds a batch of partitions or sets a counter to N. After
each step it reads through the other server. What it may see follows from what was acknowledged.
"""

import random
import signal
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count

from thrift.Thrift import TApplicationException
from thrift.transport.TTransport import TTransportException

from statstore_thrift.requests import ttypes as r
from support.objects import KEEP_STATS, partition, table
from support.processes import postgres, wait_until
from support.server import Server

BATCH = 10
WRITERS = 4


class Cluster:
    def __init__(self, folder, database):
        self.folder, self.database = folder, database
        url = database.with_standby(database.new_database())
        self.flags = [f"--postgres={url}", "--postgres_timeout=2"]
        self.servers = [self.new_server(), self.new_server()]

    def new_server(self):
        return Server(self.folder, *self.flags).__enter__()

    def kill_server(self, random, writers):
        index = random.randrange(2)
        self.servers[index].process.kill()
        self.servers[index].process.wait()
        self.servers[index] = self.new_server()

    def kill_postgres(self, random, writers):
        self.database.signal_all(signal.SIGKILL)
        self.database.process.wait()
        wait_for_each(writers, "refusals")
        self.database.start()

    def pause_postgres(self, random, writers):
        self.database.signal_all(signal.SIGSTOP)
        try:
            wait_for_each(writers, "refusals")
        finally:
            self.database.signal_all(signal.SIGCONT)

    def promote_standby(self, random, writers):
        standby = self.database.start_standby()
        self.database.stop()
        wait_for_each(writers, "refusals")
        self.database.fail_over_to(standby)


class Writer:
    def __init__(self, cluster, name, seed):
        self.cluster, self.name, self.random = cluster, name, random.Random(seed)
        self.clients = {}
        self.acknowledged = self.refusals = self.reads = 0
        self.slowest_refusal = 0.0
        self.stopping = False
        # Steps that must be visible, and those whose outcome the writer was not told.
        self.batches, self.doubtful_batches = set(), set()
        self.counter, self.doubtful_counters = 0, set()
        client = cluster.servers[0].connect()
        client.create_table(self.definition(0))

    def definition(self, step):
        return table("default", self.name, keys="step int; n int", parameters={"step": str(step)})

    def attempt(self, index, call):
        """Returns whether the call was answered."""
        start = time.monotonic()
        try:
            if index not in self.clients:
                self.clients[index] = self.cluster.servers[index].connect(accelerated=True)
            call(self.clients[index])
            return True
        except (TTransportException, OSError):
            self.clients.pop(index, None)
        except (r.MetaException, TApplicationException) as error:
            assert "PostgreSQL" in error.message, error.message
            self.refusals += 1
            self.slowest_refusal = max(self.slowest_refusal, time.monotonic() - start)
        time.sleep(0.05)
        return False

    def write(self, index, step):
        if self.random.random() < 0.3:
            batch = [partition("default", self.name, step, n) for n in range(BATCH)]
            done = self.attempt(index, lambda client: client.add_partitions(batch))
            (self.batches if done else self.doubtful_batches).add(step)
        else:
            arguments = ("default", self.name, self.definition(step), KEEP_STATS)
            done = self.attempt(index, lambda c: c.alter_table_with_environment_context(*arguments))
            self.counter = step if done else self.counter
            self.doubtful_counters |= set() if done else {step}
        self.acknowledged += done

    def check(self, client):
        counter = int(client.get_table("default", self.name).parameters["step"])
        # A write in doubt may take effect late, but then only once.
        assert counter == self.counter or counter in self.doubtful_counters, "a stale read"
        self.doubtful_counters.discard(counter)
        self.counter = counter
        names = client.get_partition_names("default", self.name, -1)
        sizes = Counter(int(name[5:].partition("/")[0]) for name in names)
        assert set(sizes.values()) <= {BATCH}, "half a batch"
        assert self.batches <= sizes.keys(), "a lost write"
        assert sizes.keys() <= self.batches | self.doubtful_batches, "a write that nobody made"
        self.batches |= sizes.keys()
        self.reads += 1

    def run(self):
        for step in count(1):
            if self.stopping:
                return
            index = self.random.randrange(2)
            self.write(index, step)
            self.attempt(1 - index, self.check)


def wait_for_each(writers, figure):
    """Until the figure has grown for every writer."""
    before = [getattr(writer, figure) for writer in writers]

    def has_grown():
        for writer in writers:
            if writer.running.done():
                writer.running.result()
        return all(getattr(w, figure) > old for w, old in zip(writers, before, strict=True))

    wait_until(has_grown, f"more {figure}")


def run_faults(folder, faults, seed):
    """Raises if the history breaks the model. Returns its figures."""
    choices = random.Random(seed)
    with postgres() as database, ThreadPoolExecutor(WRITERS) as pool:
        cluster = Cluster(folder, database)
        kinds = [
            cluster.kill_server,
            cluster.kill_postgres,
            cluster.pause_postgres,
            cluster.promote_standby,
        ]
        chosen = choices.sample((kinds * faults)[:faults], faults)
        writers, slowest_recovery = [], 0.0
        try:
            for number in range(WRITERS):
                writers.append(Writer(cluster, f"t{number}", choices.random()))
                writers[-1].running = pool.submit(writers[-1].run)
            for fault in chosen:
                time.sleep(choices.uniform(0.05, 0.4))
                fault(choices, writers)
                start = time.monotonic()
                wait_for_each(writers, "acknowledged")
                slowest_recovery = max(slowest_recovery, time.monotonic() - start)
            for writer in writers:
                writer.stopping = True
                writer.running.result()
                for server in cluster.servers:
                    writer.check(server.connect())
        finally:
            for writer in writers:
                writer.stopping = True
            for server in cluster.servers:
                server.__exit__(sys.exception())
    return dict(Counter(fault.__name__ for fault in chosen)) | {
        "acknowledged_writes": sum(writer.acknowledged for writer in writers),
        "checked_reads": sum(writer.reads for writer in writers),
        "refusals": sum(writer.refusals for writer in writers),
        "slowest_refusal_seconds": round(max(writer.slowest_refusal for writer in writers), 2),
        "slowest_recovery_seconds": round(slowest_recovery, 2),
    }
