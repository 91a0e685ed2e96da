"""Writes TPC-DS at scale 1: FOLDER/data/TABLE/part-0.parquet and FOLDER/queries/NN.sql.

usage: generate_tpcds.py FOLDER

It needs the DuckDB of requirements/duckdb-tpcds.txt, the newest for which tpcds is packaged.
"""

import sys
from pathlib import Path

import duckdb

folder = Path(sys.argv[1])
engine = duckdb.connect(config={"autoinstall_known_extensions": False})
engine.load_extension(str(next(Path(duckdb.__file__).parents[1].rglob("tpcds.duckdb_extension"))))
engine.sql("CALL dsdgen(sf = 1)")
for (table,) in engine.sql("SHOW TABLES").fetchall():
    (folder / "data" / table).mkdir(parents=True)
    engine.table(table).write_parquet(str(folder / "data" / table / "part-0.parquet"))
(folder / "queries").mkdir()
for number, text in engine.sql("FROM tpcds_queries()").fetchall():
    (folder / "queries" / f"{number:02}.sql").write_text(text, encoding="utf-8")
