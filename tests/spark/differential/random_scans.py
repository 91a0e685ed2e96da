"""A partitioned table with a column of each type, and queries that statistics might shorten."""

# How each column follows from `id`. The partitions have apart ranges of it.
COLUMNS = {
    "big": "9223372036854775700 + {}",
    "few": "CAST(IF({0} < 20, NULL, {0} - 30) AS smallint)",
    "price": "CAST({} / 7 - 3 AS decimal(20, 4))",
    "single": "CAST({} / 10 - 1 AS float)",
    "odd": "CASE {0} WHEN 45 THEN double('NaN') WHEN 5 THEN double('-Infinity') ELSE {0} / 3 END",
    "day": "date_add(DATE '2024-02-01', int({}))",
    "at": "timestamp_micros({} * 300001 - 9000000)",
}
ROWS = 60


def typed_rows(kind):
    columns = ", ".join(f"{rule.format('id')} {name}" for name, rule in COLUMNS.items())
    # Spark 4 cannot read the NULL partition of a Hive text table.
    absent = 1 if kind.startswith("USING") else -1
    keys = f"nullif(int(id / 20), {absent}) p, IF(id % 20 < 10, 'a b', 'é') q"
    return f"SELECT {columns}, nullif(string(id % 3), '0') text, {keys} FROM range({ROWS})"


def random_test(rng):
    name, rule = rng.choice(list(COLUMNS.items()))
    # At the edges of partitions.
    low, high = (rule.format(rng.randrange(0, ROWS, 10) + rng.choice([0, 9])) for _ in range(2))
    sign = rng.choice(["<", "<=", "=", ">=", ">"])
    forms = [f"{name} {sign} {low}", f"{low} {sign} {name}", f"{name} IN ({low}, {high})"]
    return rng.choice([*forms, f"({name} IS NULL OR {name} = {low})"])


def random_scan(rng, table):
    if rng.random() < 0.5:
        tests = rng.choice([" AND ", " OR "]).join(
            random_test(rng) for _ in range(rng.randint(1, 2))
        )
        return f"SELECT big, p, q FROM {table} WHERE {tests}"
    names = [name for name in COLUMNS if name != "at"]
    calls = [f"{rng.choice(['count', 'min', 'max'])}({name})" for name in rng.sample(names, 2)]
    calls += rng.sample(["count(*)", "count(text)", "count(p)", "max(q)", "count(DISTINCT p)"], 2)
    where = rng.choice(["", "WHERE p > 0", "WHERE q = 'é'", "WHERE p = 7"])
    return f"SELECT {', '.join(calls)} FROM {table} {where} {rng.choice(['', 'GROUP BY p'])}"
