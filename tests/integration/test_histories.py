"""Tables that PyIceberg and delta-rs change in every way that they can."""

import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake
from pyiceberg import transforms, types

from support.histories import History, run_history
from support.lakehouse import EVENTS, events, iceberg_catalog, read_columns

CHANGES = ["append", "append", "delete", "update", "merge", "add_column append", "append rollback"]


class ByPyIceberg(History):
    def __init__(self, table):
        super().__init__(f"PyIceberg {table.format_version}")
        self.table = table

    def rows(self, ids):
        return events(ids, self.table.schema().as_arrow())

    def read(self, names):
        return read_columns(self.table.scan().to_arrow(), names)

    def snapshot(self):
        return self.table.current_snapshot().snapshot_id

    def append(self, _):
        self.table.append(self.rows(self.new_ids()))

    def delete(self, rng):
        self.table.delete(f"k = {rng.randrange(4)} and id < {rng.randrange(20, 100)}")

    def update(self, rng):
        first = rng.randrange(100)
        self.table.overwrite(self.rows([first, first]), f"id = {first}")

    def merge(self, rng):
        ids = [rng.randrange(100, 120), *self.new_ids()]
        self.table.overwrite(self.rows(ids), f"id = {ids[0]}")

    def add_column(self, _):
        self.table.update_schema().add_column("extra", types.LongType()).commit()

    def evolve(self, _):
        with self.table.update_schema() as change:
            change.rename_column("name", "label").rename_column("address.city", "town")
            change.update_column("ratio", types.DoubleType()).move_first("ok")
            change.update_column("price", types.DecimalType(20, 2)).delete_column("address.zip")
        self.table.update_schema().add_column("name", types.StringType()).commit()

    def repartition(self, _):
        with self.table.update_spec() as change:
            change.add_identity("day").add_field("id", transforms.BucketTransform(2))

    def rollback(self, _):
        parent = self.table.current_snapshot().parent_snapshot_id
        self.table.manage_snapshots().rollback_to_snapshot(parent).commit()


class ByDeltaRs(History):
    def __init__(self, folder):
        super().__init__("delta-rs")
        self.folder = folder
        configuration = {"delta.checkpointInterval": "4"}
        self.write(self.new_ids(), partition_by=["k", "day"], configuration=configuration)

    @property
    def table(self):
        return DeltaTable(self.folder)

    def write(self, ids, **options):
        write_deltalake(self.folder, events(ids), mode="append", **options)

    def read(self, names):
        return read_columns(self.table.to_pyarrow_table(engine="datafusion"), names)

    def snapshot(self):
        return self.table.version()

    def append(self, _):
        self.write(self.new_ids(), schema_mode="merge")

    def delete(self, rng):
        self.table.delete(f"id % 5 = {rng.randrange(5)}")

    def update(self, rng):
        self.table.update(
            {"id": "id + 1", "name": "'changed'"}, predicate=f"k = {rng.randrange(4)}"
        )

    def merge(self, rng):
        source = events([rng.randrange(100), *self.new_ids()])
        merge = self.table.merge(source, "t.at = s.at", source_alias="s", target_alias="t")
        merge.when_matched_delete().when_not_matched_insert_all().execute()

    def add_column(self, _):
        rows = events(self.new_ids()).append_column("extra", pa.array(range(self.BATCH)))
        write_deltalake(self.folder, rows, mode="append", schema_mode="merge")

    def repartition(self, _):
        rows = self.table.to_pyarrow_table(engine="datafusion")
        write_deltalake(
            self.folder,
            rows,
            mode="overwrite",
            schema_mode="overwrite",
            partition_by=["ok", "name"],
        )

    def compact(self, _):
        self.table.optimize.compact()

    def rollback(self, _):
        self.table.restore(self.snapshot() - 1)


@pytest.mark.parametrize("version", ["1", "2"])
def test_pyiceberg(server, db, version):
    table = iceberg_catalog(server).create_table(
        f"{db}.t", EVENTS, properties={"format-version": version}
    )

    run_history(
        server, f"{db}.t", ByPyIceberg(table), [*CHANGES, "evolve append", "repartition append"]
    )


def test_delta_rs(server, db, tmp_path):
    history = ByDeltaRs(tmp_path / "a table")
    server.cli("register", f"{db}.t", str(history.folder))
    run_history(server, f"{db}.t", history, [*CHANGES, "repartition", "compact", "append compact"])
