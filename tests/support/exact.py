"""Compares the statistics that analyze published with an engine's exact answers."""

from decimal import Decimal

import duckdb
import pyarrow as pa
import pytest

from statstore_thrift.objects import ttypes as o
from support.objects import table_stats

DUCKDB = {
    "date": "{} - DATE '1970-01-01'",
    "timestamp": "floor(epoch_us({}) / 1e6)",
    "string": "length({})",
    "binary": "octet_length({})",
}
SPARK = {
    "date": "unix_date({})",
    "timestamp": "unix_seconds({})",
    "string": "length({})",
    "binary": "octet_length({})",
}


def aggregates(name, kind, dialect):
    """The SQL for each field of the column's statistics."""
    wanted = {"numNulls": f"count(*) - count({name})"}
    if kind == "boolean":
        return wanted | {"numTrues": f"count_if({name})", "numFalses": f"count_if(NOT {name})"}
    if kind != "binary":
        wanted["numDVs"] = f"count(DISTINCT {name})"
    kind = "string" if kind.startswith("varchar") else kind
    number = dialect.get(kind, "{}").format(name)
    if kind in ("string", "binary"):
        return wanted | {"maxColLen": f"max({number})", "avgColLen": f"avg({number})"}
    if kind in ("float", "double"):
        number = f"CASE WHEN NOT isnan({name}) THEN CAST({name} AS DOUBLE) END"
    return wanted | {"lowValue": f"min({number})", "highValue": f"max({number})"}


def plain(value):
    if isinstance(value, o.Decimal):
        return Decimal(f"{int.from_bytes(value.unscaled, signed=True)}e{-value.scale}")
    if isinstance(value, o.Date | o.Timestamp):
        return next(iter(vars(value).values()))
    return None if value is None else Decimal(str(value))


def assert_exact(client, db, name, columns, source, run, dialect):
    """`run` answers SQL with a row. `columns` is spelled "id int; name string"."""
    kinds = dict(part.strip().split(" ", 1) for part in columns.split(";"))
    wanted = {
        (column, field): sql
        for column, kind in kinds.items()
        for field, sql in aggregates(column, kind, dialect).items()
    }
    rows, *answers = run(f"SELECT count(*), {', '.join(wanted.values())} FROM {source}")
    assert int(client.get_table(db, name).parameters["numRows"]) == int(rows)
    published = table_stats(client, db, name, *kinds)
    for (column, field), answer in zip(wanted, answers, strict=True):
        found = plain(getattr(published[column], field))
        if str(answer) == "None":
            assert not found, (column, field)
        elif field in ("numDVs", "avgColLen"):
            assert float(found) == pytest.approx(float(answer), rel=0.03), (column, field)
        else:
            assert found == plain(answer), (column, field)


def assert_like_duckdb(client, db, name, columns, source):
    """`source` is an Arrow table, or what follows FROM."""
    with duckdb.connect() as engine:
        if isinstance(source, pa.Table):
            engine.register("expected", source)
            source = "expected"
        assert_exact(
            client, db, name, columns, source, lambda sql: engine.sql(sql).fetchall()[0], DUCKDB
        )


def arrow_table(query):
    with duckdb.connect() as engine:
        return pa.table(engine.sql(query))


def assert_described_alike(found, expected):
    """Two outputs of describe: equal in what is exact, and close in what is sketched."""
    assert found["rows"] == expected["rows"]
    exact = ("name", "low", "high", "nulls", "trues", "falses", "max_length")
    for one, other in zip(found["columns"], expected["columns"], strict=True):
        assert [one[field] for field in exact] == [other[field] for field in exact]
        assert one["average_length"] == pytest.approx(other["average_length"])
        assert (one["distinct"] or 0) == pytest.approx(other["distinct"] or 0, rel=0.03), one[
            "name"
        ]
        if one["type"] == "bigint" and one["quantiles"]:
            error = 0.03 * (int(one["high"]) - int(one["low"]))
            points = [list(map(int, column["quantiles"])) for column in (one, other)]
            assert points[0] == pytest.approx(points[1], abs=error), one["name"]
