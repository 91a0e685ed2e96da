"""statstore's own calls, with plain types."""

from collections.abc import Sequence
from typing import Any

from thrift import TSerialization

from statstore.answers import Column, Description, Estimate, Key
from statstore.connection import Connection, table_fields
from statstore.runs import Run
from statstore_thrift.analysis.ttypes import AnalysisPlanRequest
from statstore_thrift.estimator.ttypes import EstimatorRequest, KeyEvidence
from statstore_thrift.runs.ttypes import OpenRunRequest
from statstore_thrift.service.ttypes import DescribeRequest
from statstore_thrift.tasks.ttypes import ScanSetup

_EVIDENCE: dict[int, Any] = {
    KeyEvidence.PROVED: "proved",
    KeyEvidence.DECLARED: "declared",
    KeyEvidence.LIKELY: "likely",
}


class Client(Connection):
    """A client of one server. `uri` is as the command line's --server, and has its default."""

    def estimate(self, sql: str, database: str = "default") -> Estimate:
        """How many rows a query returns. The bound holds while no file has changed."""
        found = self.call(self.thrift.estimate, EstimatorRequest(sql=sql, database=database))
        return Estimate(found.rows, found.upper_bound, found.text, found.warnings)

    def keys(self, table_or_sql: str, database: str = "default") -> list[Key]:
        """The sets of columns that identify a row. Proofs hold while no file has changed."""
        request = EstimatorRequest(sql=table_or_sql, database=database)
        return [
            Key(key.columns, _EVIDENCE[key.evidence], key.nullable, key.reason)
            for key in self.call(self.thrift.unique_keys, request).keys
        ]

    def describe(self, table: str) -> Description:
        found = self.call(self.thrift.describe_table, DescribeRequest(**table_fields(table)))
        columns = {
            one.name: Column(
                one.type, one.low, one.high, one.nulls, one.distinct, one.analyzed_at, one.source
            )
            for one in found.columns
        }
        return Description(found.rows, found.partitions, columns)

    def open_run(
        self,
        table: str,
        *,
        reliable: bool = False,
        groups: Sequence[Sequence[str]] = (),
        expiry_seconds: int | None = None,
        collector: str | None = None,
    ) -> Run:
        """Starts to gather statistics of files that the caller is about to write.

        `collector` is the statstore program, if it is not on the PATH.
        """
        name, columns = table_fields(table), [[c.lower() for c in group] for group in groups]
        plan = self.call(
            self.thrift.plan_analysis, AnalysisPlanRequest(without_targets=True, **name)
        )
        plan.descriptors = [plan.table.sd]
        plan.groups += columns
        request = OpenRunRequest(
            reliable=reliable, groups=columns, expiry_seconds=expiry_seconds, **name
        )
        run = self.call(self.thrift.open_run, request)
        setup = TSerialization.serialize(ScanSetup(run, plan, basic=False))
        return Run(self.uri, run, plan.table_id, setup, collector)
