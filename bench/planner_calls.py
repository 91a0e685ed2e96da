"""A table of ten columns, and the calls that planners make on it."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from bench.load import Call
from statstore_thrift.objects import ttypes as o
from statstore_thrift.requests import ttypes as r
from support import objects

DATABASE = "bench"
TYPES = {f"c{i}": kind for i, kind in enumerate(["bigint"] * 6 + ["double"] * 2 + ["string"] * 2)}
COLUMNS = "; ".join(f"{name} {kind}" for name, kind in TYPES.items())
ROWS = 10_000


def column_statistics(seed: int, sketches: Sequence[bytes] = ()) -> list[Any]:
    """The first column grows from partition to partition. The others' ranges overlap."""
    chance = random.Random(seed)
    columns = []
    for name, kind in TYPES.items():
        low, high = chance.randrange(100), 100_000 - chance.randrange(100)
        if name == "c0":
            low, high = seed * ROWS, seed * ROWS + ROWS - 1
        counts = {"numNulls": chance.randrange(50), "numDVs": chance.randrange(5000, 9000)}
        more = counts | ({"bitVectors": chance.choice(sketches)} if sketches else {})
        if kind == "bigint":
            data = {"longStats": o.LongColumnStatsData(low, high, **more)}
        elif kind == "double":
            data = {"doubleStats": o.DoubleColumnStatsData(low / 4, high / 4, **more)}
        else:
            data = {"stringStats": o.StringColumnStatsData(40, 12.5, **more)}
        columns.append(objects.column(name, kind, **data))
    return columns


@dataclass
class BenchTable:
    """Its partitions are numbered, 100 to a day."""

    name: str
    # With one, the table is external. The server does not make directories that it cannot reach.
    location: str | None = None
    sketches: Sequence[bytes] = field(default=())

    @staticmethod
    def partition_name(number: int) -> str:
        return f"day={number // 100}/slot={number % 100}"

    def create(self, keys: str = "day int; slot int") -> Call:
        external = self.location is not None
        return Call(
            "create_table",
            objects.table(DATABASE, self.name, COLUMNS, keys, self.location, external),
        )

    def add(self, numbers: Iterable[int]) -> Call:
        size = {"numRows": str(ROWS), "totalSize": "500000", "numFiles": "1"}
        descriptor = objects.descriptor(COLUMNS)
        values = ([str(number // 100), str(number % 100)] for number in numbers)
        return Call(
            "add_partitions",
            [
                o.Partition(one, DATABASE, self.name, sd=descriptor, parameters=size)
                for one in values
            ],
        )

    def statistics(self, number: int | None, seed: int) -> Any:
        name = None if number is None else self.partition_name(number)
        return objects.statistics(
            DATABASE, self.name, column_statistics(seed, self.sketches), name, "hive"
        )

    def update(self, number: int, seed: int) -> Call:
        return Call("update_partition_column_statistics", self.statistics(number, seed))

    def set_statistics(self, numbers: Iterable[int]) -> Call:
        batch = [self.statistics(number, number) for number in numbers]
        return Call("set_aggr_stats_for", r.SetPartitionsStatsRequest(batch, False, engine="hive"))

    def get(self) -> Call:
        return Call("get_table_req", r.GetTableRequest(DATABASE, self.name))

    def table_statistics(self) -> Call:
        request = r.TableStatsRequest(DATABASE, self.name, list(TYPES), engine="hive")
        return Call("get_table_statistics_req", request)

    def partitions(self) -> Call:
        return Call("get_partitions", DATABASE, self.name, -1)

    def partition(self, number: int) -> Call:
        return Call("get_partition_by_name", DATABASE, self.name, self.partition_name(number))

    def filtered(self, condition: str) -> Call:
        return Call("get_partitions_by_filter", DATABASE, self.name, condition, -1)

    def of_partitions(self, method: str, numbers: Iterable[int]) -> Call:
        names = [self.partition_name(number) for number in numbers]
        return Call(
            method, r.PartitionsStatsRequest(DATABASE, self.name, list(TYPES), names, engine="hive")
        )


def essence(result: Any) -> object:
    """What two servers must agree on: not times, ids, their own parameters, or merged NDVs."""
    if isinstance(result, list):
        return sorted(map(essence, result), key=repr)
    if isinstance(result, r.GetTableResult):
        table = result.table
        return table.tableName, table.tableType, table.sd.cols, table.partitionKeys
    if isinstance(result, o.Partition):
        return (
            result.values,
            result.sd.cols,
            result.sd.location.split("/")[-3:],
            result.parameters["numRows"],
        )
    if isinstance(result, o.ColumnStatisticsObj):
        figures = vars(objects.data_of(result))
        return result.colName, {
            name: value
            for name, value in figures.items()
            if name not in ("bitVectors", "histogram")
        }
    if isinstance(result, r.TableStatsResult):
        return essence(result.tableStats)
    if isinstance(result, r.PartitionsStatsResult):
        return {name: essence(columns) for name, columns in result.partStats.items()}
    for column in result.colStats:
        objects.data_of(column).numDVs = None
    return result.partsFound, essence(result.colStats)
