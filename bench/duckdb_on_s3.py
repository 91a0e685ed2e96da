"""Prints the seconds that DuckDB takes for basic statistics of Parquet files in an S3 store.

usage: duckdb_on_s3.py HOST:PORT LOCATION

It needs the DuckDB of requirements/duckdb-httpfs.txt, the newest for which httpfs is packaged.
"""

import sys
import time
from pathlib import Path

import duckdb

endpoint, location = sys.argv[1:]
engine = duckdb.connect(
    config={"autoinstall_known_extensions": False, "enable_external_file_cache": False}
)
engine.load_extension(str(next(Path(duckdb.__file__).parents[1].rglob("httpfs.duckdb_extension"))))
engine.sql(f"CREATE SECRET (TYPE s3, ENDPOINT '{endpoint}', URL_STYLE 'path', USE_SSL false)")
source = f"read_parquet('{location}/**/*.parquet', hive_partitioning = false)"
figures = ", ".join(
    f"min({name}), max({name}), count({name}), approx_count_distinct({name})"
    for name in engine.sql(f"FROM {source}").columns
)
start = time.perf_counter()
engine.sql(f"SELECT {figures} FROM {source}").fetchall()
print(time.perf_counter() - start)
