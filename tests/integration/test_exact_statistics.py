"""get_exact_statistics, by which an engine tells whether the statistics hold for its files."""

import hashlib

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from statstore_thrift.estimator.ttypes import EstimatorRequest, ExactColumn
from statstore_thrift.requests.ttypes import InvalidInputException


@pytest.fixture
def ask(server, client, db, tmp_path):
    for p, x in ((1, [1.5, None, 3.0]), (2, [float("nan")] * 3)):
        (tmp_path / f"p={p}").mkdir()
        rows = pa.table({"x": x, "s": ["é", "", None]})
        pq.write_table(rows, tmp_path / f"p={p}/a.parquet")
    server.cli("register", f"{db}.t", tmp_path)
    server.cli("analyze", f"{db}.t")
    return lambda sql: client.get_exact_statistics(EstimatorRequest(sql=sql, database=db))


def test_a_partition_has_its_figures_and_the_documented_digest(ask, tmp_path):
    found = ask("SELECT x, s FROM t WHERE p < 2 AND x > 100")
    (one,) = found.partitions
    file = (tmp_path / "p=1/a.parquet").stat()
    text = f"a.parquet/{file.st_size}/{file.st_mtime_ns // 10**6}/"
    assert one.listing == hashlib.sha256(text.encode()).digest()
    assert (found.reason, found.column_names, one.rows) == ("", ["x", "s"], 3)
    assert one.columns == {
        "x": ExactColumn("double", 1, "1.5", "3"),
        "s": ExactColumn("string", 1, max_length=1),
    }


def test_a_column_with_nan_and_a_stale_partition_are_left_out(ask, client, db):
    assert list(ask("SELECT x, s FROM t WHERE p = 2").partitions[0].columns) == ["s"]
    written = client.get_partition(db, "t", ["2"])
    written.parameters = {}
    client.alter_partition(db, "t", written)
    found = ask("SELECT 1 FROM t")
    assert [one.location[-3:] for one in found.partitions] == ["p=1"] and "stale" in found.reason


def test_another_form_of_query_is_refused(ask):
    with pytest.raises(InvalidInputException, match="only choose columns and partitions"):
        ask("SELECT count(*) FROM t")
