"""Random metastore calls over a few names, so that they often meet and often fail.

Each step is a function of a Side, and is run against both servers. It may read from the server to
build its call, but draws all of its random choices beforehand.
"""

from dataclasses import dataclass
from pathlib import Path

from statstore_thrift.objects import ttypes as o
from statstore_thrift.requests import ttypes as r
from support.objects import (
    KEEP_STATS,
    fields,
    longs,
    partition,
    path_of,
    statistics,
    strings,
    table,
    write_file,
)

COLUMNS = "id int; name string"
KEYS = "s string; n int"
FILTERS = ["n < 10", 'n >= 2 and s = "a"', 's > "a" or n = 10', "(n) in (1, 2)", 's like "a%"']
FILTERS += ["n between 2 and 10", 's != "B"', "zz = 1", 'n = "x"', "n ="]
CONTEXTS = [{}, {"DO_NOT_UPDATE_STATS": "true"}, {"STATS_GENERATED": "TASK"}]


@dataclass
class Side:
    client: object
    warehouse: Path


def name_of(values):
    return f"s={values[0].replace('/', '%2F')}/n={values[1]}"


def whole(struct):
    """As a Java client would send it, with its primitive fields present."""
    struct.createTime = struct.lastAccessTime = 0
    return struct


class Calls:
    """One draw of arguments. Each method that takes a Side is a step."""

    def __init__(self, rng, prefix):
        def database():
            return prefix + rng.choices(["a", "b"], [4, 1])[0]

        def values():
            return [rng.choice(["a", "B", "x/y"]), rng.choice(["1", "2", "10"])]

        self.prefix, self.db, self.other_db = prefix, database(), database()
        # Only the tables whose names start with p are partitioned.
        self.flat, self.other_flat = rng.choices(["t1", "t2", "t3"], k=2)
        self.parted, self.other_parted = rng.choices(["p1", "p2"], [3, 1], k=2)
        self.name, self.new_name = rng.choice(
            [(self.flat, self.other_flat), (self.parted, self.other_parted)]
        )
        self.values, self.other_values = values(), values()
        self.part, self.other_part = name_of(self.values), name_of(self.other_values)
        self.coin, self.rare = rng.random() < 0.5, rng.random() < 0.2
        self.number = rng.randint(1, 50)
        self.limit = rng.choice([-1, -1, 1, 2])
        self.filter = rng.choice(FILTERS)
        self.context = o.EnvironmentContext(rng.choice(CONTEXTS))
        self.pattern = rng.choice(["*", "T*", "p1|t2", ".1", "none"])
        self.columns = [longs("id", 1, self.number, 0, self.number), strings("name", 5, 2.5, 0, 3)]
        self.columns = self.columns[: rng.randint(1, 2)]

    def table(self, side, name=None):
        return side.client.get_table_req(r.GetTableRequest(self.db, name or self.name)).table

    def partition(self, side):
        return side.client.get_partition(self.db, self.parted, self.values)

    def _unflag(self, side, values):
        """For after the calls that leave columns flagged accurate in Apache's server alone."""
        changed = side.client.get_partition(self.db, self.parted, values)
        changed.parameters.pop("COLUMN_STATS_ACCURATE", None)
        side.client.alter_partition_with_environment_context(
            self.db, self.parted, changed, KEEP_STATS
        )

    @staticmethod
    def _mark(changed):
        """statstore takes a partitioned table that is written back unchanged for Spark's INSERT."""
        changed.parameters["alters"] = changed.parameters.get("alters", "") + "+"

    def _unflag_table(self, side, *where):
        changed = side.client.get_table_req(r.GetTableRequest(*where)).table
        changed.parameters.pop("COLUMN_STATS_ACCURATE", None)
        self._mark(changed)
        side.client.alter_table_with_environment_context(*where, changed, KEEP_STATS)

    def create_database(self, side):
        side.client.create_database(o.Database(self.db.upper(), "d", None, {"k": "v"}, "ann", 1))

    def get_database(self, side):
        return side.client.get_database(self.db), side.client.get_databases(f"{self.prefix}*")

    def drop_database(self, side):
        side.client.drop_database(f"{self.prefix}b", True, self.coin)

    def create_table(self, side):
        location = side.warehouse / f"{self.prefix}_outside/{self.number}" if self.rare else None
        keys = KEYS if self.name.startswith("p") else ""
        sent = table(self.db, self.name.upper(), COLUMNS, keys, location, external=self.rare)
        side.client.create_table_req(r.CreateTableRequest(whole(sent)))

    def list_tables(self, side):
        metas = side.client.get_table_meta(f"{self.prefix}*", self.pattern, [])
        return sorted(side.client.get_tables(self.db, self.pattern)), sorted(metas, key=repr)

    def get_schema(self, side):
        return side.client.get_partitions(self.db, self.name, -1), self.table(side)

    def alter_table(self, side):
        changed = self.table(side)
        changed.parameters |= {"k": str(self.number), "numRows": str(self.number)}
        self._mark(changed)
        context = self.context
        if self.rare:
            columns = "id bigint; name string; more date" if self.coin else "id date"
            changed.sd.cols = fields(columns)
            # Otherwise Hive 4 drops partition statistics that Hive 2.3 keeps.
            context = o.EnvironmentContext(KEEP_STATS.properties | {"CASCADE": "true"})
        side.client.alter_table_req(r.AlterTableRequest(None, self.db, self.name, changed, context))
        if self.rare:
            self._unflag_table(side, self.db, self.name)

    def rename_table(self, side):
        changed = self.table(side)
        changed.dbName, changed.tableName = self.other_db, self.new_name
        self._mark(changed)
        side.client.alter_table(self.db, self.name, changed)
        self._unflag_table(side, self.other_db, self.new_name)

    def drop_table(self, side):
        side.client.drop_table(self.db, self.name, True)

    def write_files(self, side):
        owner = self.partition(side) if self.coin else self.table(side, self.flat)
        write_file(path_of(owner), "_hidden" if self.rare else f"f{self.number}", self.number)

    def add_partitions(self, side):
        rows = [self.values, self.other_values] if self.coin else [self.values]
        parts = [whole(partition(self.db, self.parted, *row, columns=COLUMNS)) for row in rows]
        request = r.AddPartitionsRequest(self.db, self.parted, parts, not self.rare, False)
        side.client.add_partitions_req(request)

    def list_partitions(self, side):
        client, where = side.client, (self.db, self.parted)
        partial = self.values[:1] if self.coin else ["", self.values[1]]
        return (
            client.get_partitions_by_names(*where, [self.part, self.other_part]),
            client.get_partition_names(*where, self.limit),
            sorted(client.get_partition_names_ps(*where, partial, -1)),
        )

    def filter_partitions(self, side):
        return side.client.get_partitions_by_filter(self.db, self.parted, self.filter, self.limit)

    def alter_partition(self, side):
        changed = self.partition(side)
        changed.parameters["numRows"] = str(self.number)
        side.client.alter_partition_with_environment_context(
            self.db, self.parted, changed, self.context
        )

    def rename_partition(self, side):
        changed = self.partition(side)
        changed.values = self.other_values
        side.client.rename_partition(self.db, self.parted, self.values, changed)
        self._unflag(side, self.other_values)

    def drop_partition(self, side):
        return side.client.drop_partition(self.db, self.parted, self.values, True)

    def put_table_statistics(self, side):
        sent = statistics(self.db, self.flat, self.columns, engine="hive")
        return side.client.update_table_column_statistics(sent)

    def put_partition_statistics(self, side):
        sent = statistics(self.db, self.parted, self.columns, self.part, "hive")
        return side.client.update_partition_column_statistics(sent)

    def get_table_statistics(self, side):
        request = r.TableStatsRequest(self.db, self.flat, ["id", "name"], engine="hive")
        return sorted(side.client.get_table_statistics_req(request).tableStats, key=repr)

    def get_partition_statistics(self, side):
        names = side.client.get_partition_names(self.db, self.parted, -1) or [self.part]
        request = r.PartitionsStatsRequest(self.db, self.parted, ["id"], names, engine="hive")
        return side.client.get_partitions_statistics_req(request)

    def delete_partition_statistics(self, side):
        where = (self.db, self.parted, self.part)
        side.client.delete_partition_column_statistics(*where, "id", "hive")
        self._unflag(side, self.values)

    def create_function(self, side):
        side.client.create_function(o.Function(self.flat, self.db, "a.B", "ann", 1, 0, 1, []))

    def get_function(self, side):
        return side.client.get_function(self.db, self.flat)

    def drop_function(self, side):
        side.client.drop_function(self.db, self.flat)


WEIGHTS = {
    Calls.create_database: 3,
    Calls.get_database: 1,
    Calls.drop_database: 1,
    Calls.create_table: 8,
    Calls.table: 5,
    Calls.list_tables: 2,
    Calls.get_schema: 3,
    Calls.alter_table: 4,
    Calls.rename_table: 4,
    Calls.drop_table: 1,
    Calls.write_files: 4,
    Calls.add_partitions: 12,
    Calls.partition: 3,
    Calls.list_partitions: 3,
    Calls.filter_partitions: 5,
    Calls.alter_partition: 4,
    Calls.rename_partition: 3,
    Calls.drop_partition: 2,
    Calls.put_table_statistics: 3,
    Calls.put_partition_statistics: 5,
    Calls.get_table_statistics: 3,
    Calls.get_partition_statistics: 3,
    Calls.delete_partition_statistics: 2,
    Calls.create_function: 1,
    Calls.get_function: 1,
    Calls.drop_function: 1,
}
