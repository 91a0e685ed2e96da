"""Small tables with NULLs and repeated keys, and queries that join them in every way."""

SIZES = {"j0": 6, "j1": 25, "j2": 60, "j3": 400}
KEYS = ["a", "b", "id"]


def join_tables(rng):
    def column(size, values):
        return [None if rng.random() < 0.1 else rng.randrange(values) for _ in range(size)]

    return {
        name: {
            "id": range(size),
            "a": column(size, 40),
            "b": column(size, 70),
            "s": [f"it's {rng.randrange(4)}" for _ in range(size)],
        }
        for name, size in SIZES.items()
    }


def random_source(rng):
    name, other = rng.choices(list(SIZES), k=2)
    return rng.choice(
        [name] * 6
        + [
            f"(SELECT a id, a, max(b) b, min(s) s FROM {name} GROUP BY a)",
            f"(SELECT * FROM {name} UNION ALL SELECT * FROM {other} WHERE a < 9)",
            f"(SELECT x.id, y.a, x.b + 1 b, y.s FROM {name} x JOIN {other} y ON x.a = y.id)",
            f"(SELECT id, a, rank() OVER (PARTITION BY s ORDER BY id) b, s FROM {name})",
        ]
    )


def random_filter(rng, alias):
    column, other = f"{alias}.{rng.choice(KEYS)}", rng.choice(list(SIZES))
    return rng.choice(
        [
            f"{column} < {rng.randrange(5, 30)}",
            f"({alias}.s = 'it\\'s 1' OR {column} IS NULL)",
            f"{column} IN (SELECT a FROM {other})",
            f"{column} NOT IN (SELECT id FROM {other} WHERE a < 9)",
            f"EXISTS (SELECT 1 FROM {other} e WHERE e.b = {column})",
            f"NOT EXISTS (SELECT 1 FROM {other} e WHERE e.a = {column} AND e.id <> {alias}.id)",
        ]
    )


def random_join(rng):
    aliases, sources = ["t0"], f"{random_source(rng)} t0"
    for number in range(1, rng.randint(3, 5)):
        alias = f"t{number}"
        kind = rng.choice(["INNER"] * 8 + ["LEFT"] * 3 + ["SEMI", "ANTI", "FULL"])
        sign = rng.choice(["=", "=", "=", "<=>"])
        on = f"{alias}.{rng.choice(KEYS)} {sign} {rng.choice(aliases)}.{rng.choice(KEYS)}"
        if rng.random() < 0.3:
            more = rng.choice(["<", "<>", "="])
            on += f" AND coalesce({rng.choice(aliases)}.b, 3) {more} {alias}.a"
        sources += f" {kind} JOIN {random_source(rng)} {alias} ON {on}"
        if kind not in ("SEMI", "ANTI"):
            aliases.append(alias)
    filters = [random_filter(rng, alias) for alias in rng.choices(aliases, k=rng.randint(1, 2))]
    columns = ", ".join(f"{alias}.{rng.choice([*KEYS, 's'])}" for alias in aliases)
    return f"SELECT count(*), sum(hash({columns})) FROM {sources} WHERE {' AND '.join(filters)}"
