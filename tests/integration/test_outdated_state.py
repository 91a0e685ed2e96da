"""Nothing that was true of a table's old data is kept as true of its new data."""

import pytest

from support.objects import flags, longs, partition, path_of, set_parameters, statistics, table
from support.processes import psql
from support.server import Server


def test_an_iceberg_commit_ends_the_accuracy_flag(client, db):
    iceberg = {"table_type": "ICEBERG", "metadata_location": "file:/m/1.json"}
    client.create_table(table(db, "t", external=True, parameters=iceberg))
    set_parameters(client, db, "t", numRows=2, COLUMN_STATS_ACCURATE='{"BASIC_STATS":"true"}')
    client.update_table_column_statistics(statistics(db, "t", [longs("id", 1, 2, 0, 2)]))
    set_parameters(client, db, "t", comment="no commit")
    assert flags(client.get_table(db, "t")).keys() == {"BASIC_STATS", "COLUMN_STATS"}
    set_parameters(client, db, "t", metadata_location="file:/m/2.json", numRows=3)
    assert flags(client.get_table(db, "t")) == {}


@pytest.mark.parametrize(("keys", "truncated", "left"), [("", None, 0), ("p int", ["p=1"], 1)])
def test_a_truncate_deletes_the_sampled_rows(postgres, tmp_path, keys, truncated, left):
    url = postgres.new_database()
    with Server(tmp_path, f"--postgres={url}") as server:
        client = server.connect()
        client.create_table(table("default", "t", keys=keys))
        owners = [client.add_partition(partition("default", "t", p)) for p in (1, 2) if keys]
        for owner in owners or [client.get_table("default", "t")]:
            (path_of(owner) / "data").write_text("1\n2\n")
        server.cli("analyze", "default.t")
        synopses = "SELECT 1 FROM statstore.analyses WHERE length(synopsis) > 0"
        assert len(psql(url, synopses)) == left + 1
        client.truncate_table("default", "t", truncated)
        assert len(psql(url, synopses)) == left
