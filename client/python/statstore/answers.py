"""What calls return. An unknown figure is None."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Estimate:
    rows: float
    upper_bound: float | None
    plan: str
    """Each step with its rule and inputs, for people."""
    warnings: list[str]


@dataclass(frozen=True)
class Key:
    columns: list[str]
    evidence: Literal["proved", "declared", "likely"]
    nullable: bool
    reason: str


@dataclass(frozen=True)
class Column:
    type: str
    low: str | None
    high: str | None
    nulls: int | None
    distinct: int | None
    analyzed_at: int | None
    """In seconds since the epoch."""
    source: str | None


@dataclass(frozen=True)
class Description:
    rows: int | None
    partitions: int | None
    columns: dict[str, Column]


@dataclass(frozen=True)
class Outcome:
    """Of a run. An unpartitioned table counts as one partition, whose name is empty."""

    partitions_scanned: int
    rows_scanned: int
    missing_tasks: list[str]
    incomplete: list[str]
    """Partitions whose files the tasks did not cover. They keep their old statistics."""
    inaccurate: list[str]
    """Partitions that changed during the run. Their statistics are not marked accurate."""
    partitions_skipped: int = 0
