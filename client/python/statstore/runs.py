"""Gathers a table's statistics from the tasks of a job."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from thrift import TSerialization

from statstore.answers import Outcome
from statstore.collector import run_collector
from statstore.connection import Connection
from statstore.errors import Error, InvalidInputError
from statstore_thrift.runs.ttypes import PublishTaskRequest, RunCommit
from statstore_thrift.tasks.ttypes import ScanTask, TargetPart


def output_of(
    program: str | None, server: str, arguments: Sequence[str], given: bytes = b""
) -> bytes:
    output, failure = run_collector(program, server, arguments, given)
    if failure:
        raise Error(failure)
    return output


@dataclass(frozen=True)
class Run:
    """Made by `Client.open_run`. It holds no connection, so it can be sent to a job's tasks."""

    uri: str
    id: int
    table_id: int
    setup: bytes = field(repr=False)
    collector: str | None = None

    def collect(
        self, task: str, files: Mapping[str, Sequence[str | os.PathLike[str]]], share: float = 1
    ) -> None:
        """Reads files that a task has written, and publishes their statistics under its key.

        `files` has the paths or URIs for each partition's name, such as "day=2024-12-01", or for ""
        if the table has no partitions. `share` is about the task's part of the table, and keeps the
        samples of a large job small. A second call with the same key replaces the first.
        """
        for own in files.values():
            _require_list(own, "a partition's files")
        count = sum(map(len, files.values()))
        parts = [
            TargetPart(name, _location(file), descriptor=0, share=share / count)
            for name, own in files.items()
            for file in own
        ]
        given = self.setup + TSerialization.serialize(ScanTask(str(task), parts))
        output_of(self.collector, self.uri, ["collect", "--threads=1"], given)

    def publish(self, task: str, parts: Sequence[Any]) -> None:
        """As `collect`, with `AnalysisResult`s that the task has worked out itself."""
        with Connection(self.uri) as server:
            server.call(server.thrift.publish_task, PublishTaskRequest(self.id, task, list(parts)))

    def commit(self, tasks: Sequence[str] = ()) -> Outcome:
        """Merges and stores the statistics, once the files and their partitions are in place.

        `tasks` are the keys that should have been published.
        """
        _require_list(tasks, "tasks")
        commit = RunCommit(self.id, self.table_id, tasks=list(map(str, tasks)))
        given = self.setup + TSerialization.serialize(commit)
        return read_outcome(output_of(self.collector, self.uri, ["commit"], given))

    def abort(self) -> None:
        with Connection(self.uri) as server:
            server.call(server.thrift.abort_run, self.id)


def read_outcome(printed: bytes, skipped: int = 0) -> Outcome:
    found = json.loads(printed)
    return Outcome(
        found["partitions_scanned"],
        found["rows_scanned"],
        found["missing_tasks"],
        found["incomplete"],
        found["inaccurate"],
        skipped,
    )


def _require_list(value: object, what: str) -> None:
    """Python would take a text for the list of its characters."""
    if isinstance(value, str | os.PathLike):
        raise InvalidInputError(f"{what} must be a list, such as [{value!r}]")


def _location(file: str | os.PathLike[str]) -> str:
    text = os.fspath(file)
    return text if ":/" in text else os.path.abspath(text)
