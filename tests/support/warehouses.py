"""Small tables with files, to analyze."""

import duckdb

from support.objects import partition, path_of, table


def write_rows(directory, rows, name="data"):
    """As Hive text. None is NULL."""
    directory.mkdir(parents=True, exist_ok=True)
    lines = ("\1".join(r"\N" if value is None else str(value) for value in row) for row in rows)
    (directory / name).write_text("".join(line + "\n" for line in lines))
    return directory / name


def text_table(client, db, name, columns, rows=(), keys="", parameters=None):
    """With keys, `rows` maps each partition's values to its rows. Returns the table's directory."""
    client.create_table(table(db, name, columns, keys, parameters=parameters))
    directory = path_of(client.get_table(db, name))
    if not keys:
        write_rows(directory, rows)
    for values, own in dict(rows if keys else {}).items():
        added = client.add_partition(partition(db, name, *values, columns=columns))
        write_rows(path_of(added), own)
    return directory


def parquet_table(server, db, name, folder, query, partition_by=None, engine=duckdb):
    options = f", PARTITION_BY ({partition_by})" if partition_by else ", PER_THREAD_OUTPUT"
    engine.sql(f"COPY ({query}) TO '{folder / name}' (FORMAT parquet{options})")
    server.cli("register", f"{db}.{name}", str(folder / name))
    return folder / name
