"""Prints TPC-H's queries as JSON. It needs the DuckDB of requirements/duckdb-tpcds.txt."""

import json
from pathlib import Path

import duckdb

engine = duckdb.connect(config={"autoinstall_known_extensions": False})
engine.load_extension(str(next(Path(duckdb.__file__).parents[1].rglob("tpch.duckdb_extension"))))
print(json.dumps([text for _, text in engine.sql("FROM tpch_queries() ORDER BY 1").fetchall()]))
