"""TPC-DS as a data set of the estimation benchmark."""

import hashlib
import inspect
from pathlib import Path

from bench import datasets, sub_joins
from bench.estimation_folder import DataSet, write_queries
from bench.queries import Query


def texts() -> list[str]:
    """The 99 queries."""
    paths = sorted(datasets.tpcds().glob("queries/*.sql"))
    return [path.read_text(encoding="utf-8") for path in paths]


def blocks(data: DataSet) -> list[tuple[str, sub_joins.Block]]:
    columns = {table.name: data.duckdb.table(table.name).columns for table in data.tables}
    return [
        (f"q{number}.{place}", block)
        for number, text in enumerate(texts(), start=1)
        for place, block in enumerate(sub_joins.blocks(text, columns))
    ]


def data_set() -> DataSet:
    """Its queries are the sub-joins. They are kept, as counting them is slow."""

    def make(root: Path) -> None:
        (root / "data").mkdir()
        (root / "data" / "tpcds").symlink_to(Path("../../tpcds/data"))
        data = DataSet(root, "tpcds")
        names = {sql: name for name, block in blocks(data) for sql in sub_joins.choose(block, name)}
        write_queries(
            data.file(""),
            (
                Query(name, data.duckdb.sql(f"SELECT count(*) FROM ({sql})").fetchall()[0][0], sql)
                for sql, name in names.items()
            ),
        )

    datasets.tpcds()
    digest = hashlib.sha256(inspect.getsource(sub_joins).encode()).hexdigest()
    return DataSet(datasets.cached(f"tpcds-sub-joins-{digest[:12]}", make), "tpcds")
