"""Seeded random queries over a data set's joins, with their true row counts from DuckDB."""

import datetime
import math
import random
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import duckdb

KINDS = ["inner", "outer", "cyclic", "or", "group by"]
MOST_ROWS = 10**9
# Queries other than inner joins are counted by running them.
MOST_ROWS_TO_RUN = 2 * 10**6


@dataclass(frozen=True, order=True)
class Edge:
    """An equi-join between two tables, or between two aliases."""

    left: str
    right: str
    columns: tuple[tuple[str, str], ...]

    def reversed(self) -> "Edge":
        return Edge(self.right, self.left, tuple((b, a) for a, b in self.columns))

    def sql(self) -> list[str]:
        return [f"{self.left}.{a} = {self.right}.{b}" for a, b in self.columns]


@dataclass(frozen=True)
class Query:
    name: str
    rows: int
    sql: str


def edges_of(queries: Iterable[str]) -> list[Edge]:
    """The joins of queries that are written as `FROM table alias` and `alias.a = other.b`."""
    edges = set()
    for sql in queries:
        tables = {alias: table for table, alias in re.findall(r"(?:FROM|JOIN|,) (\w+) (\w+)", sql)}
        pairs: dict[tuple[str, str], list[tuple[str, str]]] = {}
        for left, a, right, b in re.findall(r"([a-z]\w*)\.(\w+) = ([a-z]\w*)\.(\w+)", sql):
            pairs.setdefault((left, right), []).append((a, b))
        for (left, right), columns in pairs.items():
            edge = Edge(tables[left], tables[right], tuple(columns))
            edges.add(min(edge, edge.reversed()))
    return sorted(edges)


def literal(value: object) -> str:
    if isinstance(value, datetime.datetime):
        return f"TIMESTAMP '{value}'"
    if isinstance(value, datetime.date):
        return f"DATE '{value}'"
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return str(value)


@dataclass
class Tree:
    """Each alias but the first is joined to an earlier one."""

    tables: dict[str, str]
    joins: list[Edge] = field(default_factory=list)
    filters: dict[str, list[str]] = field(default_factory=dict)

    def select(self, outputs: str = "*", more: Sequence[str] = ()) -> str:
        conditions = [part for join in self.joins for part in join.sql()]
        conditions += [part for parts in self.filters.values() for part in parts] + list(more)
        sources = ", ".join(f"{table} {alias}" for alias, table in self.tables.items())
        return f"SELECT {outputs} FROM {sources}" + clause("WHERE", conditions)

    def counting(self, alias: str, keys: Sequence[str] = (), filtered: bool = True) -> str:
        """Counts by key from the leaves up, so that no join is written out."""
        weight = "1::HUGEINT"
        source = f"{self.tables[alias]} {alias}"
        for join in self.joins:
            if join.left == alias:
                below = self.counting(join.right, [b for _, b in join.columns], filtered)
                source += f" JOIN ({below}) {join.right}" + clause("ON", join.sql())
                weight += f" * {join.right}.joined_rows"
        outputs = [f"{alias}.{key}" for key in keys] + [f"sum({weight}) joined_rows"]
        where = clause("WHERE", self.filters.get(alias, []) if filtered else [])
        return f"SELECT {', '.join(outputs)} FROM {source}{where} GROUP BY ALL"


def clause(keyword: str, conditions: Sequence[str]) -> str:
    return f" {keyword} {' AND '.join(conditions)}" if conditions else ""


class Generator:
    def __init__(self, engine: duckdb.DuckDBPyConnection, edges: list[Edge], seed: str) -> None:
        self.engine = engine
        self.random = random.Random(seed)
        self.edges = edges + [edge.reversed() for edge in edges]
        self.samples: dict[str, dict[str, list[Any]]] = {
            table: engine.sql(f"FROM {table} t ORDER BY hash(t) LIMIT 500")
            .to_arrow_table()
            .to_pydict()
            for table in sorted({edge.left for edge in self.edges})
        }

    def queries(self, kind: str, count: int) -> list[Query]:
        """None of them is empty. Gives fewer if the joins allow too few of this kind."""
        found: dict[str, int] = {}
        for _ in range(count * 10):
            if len(found) == count:
                break
            sql, rows = self.inner(1 + len(found) % 5) if kind == "inner" else self.other(kind)
            if 0 < rows <= MOST_ROWS:
                found[sql] = rows
        return [Query(f"{kind}-{i}", rows, sql) for i, (sql, rows) in enumerate(found.items())]

    def number(self, sql: str) -> int:
        return int(self.engine.sql(sql).fetchall()[0][0] or 0)

    def tree(self, size: int, filters: int) -> Tree:
        first = self.random.choice(self.edges).left
        tree = Tree({"t1": first})
        while len(tree.tables) < size:
            parent = self.random.choice(list(tree.tables))
            edge = self.random.choice([e for e in self.edges if e.left == tree.tables[parent]])
            alias = f"t{len(tree.tables) + 1}"
            tree.tables[alias] = edge.right
            tree.joins.append(Edge(parent, alias, edge.columns))
        for _ in range(filters):
            alias = self.random.choice(list(tree.tables))
            tree.filters.setdefault(alias, []).append(self.predicate(tree, alias))
        return tree

    def predicate(self, tree: Tree, alias: str) -> str:
        """Its constants come from random rows."""
        column, values = self.random.choice(list(self.samples[tree.tables[alias]].items()))
        name = f"{alias}.{column}"
        present = [
            v for v in values if v is not None and not (isinstance(v, float) and math.isnan(v))
        ]
        if not present or (len(present) < len(values) and self.random.random() < 0.25):
            return f"{name} IS {self.random.choice(['', 'NOT '])}NULL"
        picks = self.random.choices(present, k=self.random.randint(2, 5))
        low, high = sorted(picks[:2])
        equal = [f"= {literal(picks[0])}", f"IN ({', '.join(map(literal, sorted(set(picks))))})"]
        ranges = [f"{op} {literal(picks[0])}" for op in ("<", "<=", ">", ">=")]
        ranges += [f"BETWEEN {literal(low)} AND {literal(high)}"] * 2
        if isinstance(low, str):
            prefix = re.split(r"[%_\\]", picks[0])[0][: self.random.randint(1, 2)]
            ranges = [f"LIKE {literal(prefix + '%')}"]
        few_values = len(set(present)) < len(present) / 2 and not isinstance(low, float)
        return f"{name} {self.random.choice(ranges + equal * 2 if few_values else ranges)}"

    def inner(self, size: int) -> tuple[str, int]:
        tree = self.tree(size, self.random.randint(1, 5))
        return tree.select(), self.number(tree.counting("t1"))

    def other(self, kind: str) -> tuple[str, int]:
        fewest = {"outer": 2, "cyclic": 3}.get(kind, 1)
        tree = self.tree(self.random.randint(fewest, 3), self.random.randint(0, 3))
        sql = getattr(self, kind.replace(" ", "_") + "_sql")(tree)
        joined = self.number(tree.counting("t1", filtered=kind != "outer")) if sql else 0
        if not 0 < joined <= MOST_ROWS_TO_RUN:
            return "", 0
        rows = self.number(f"SELECT count(*) FROM ({sql})")
        is_implied = kind == "cyclic" and rows == joined
        return sql, 0 if is_implied else rows

    def outer_sql(self, tree: Tree) -> str:
        sql = f"SELECT * FROM {tree.tables['t1']} t1"
        for join in tree.joins:
            side = self.random.choice(["LEFT", "LEFT", "LEFT", "RIGHT", "FULL"])
            sql += f" {side} JOIN {tree.tables[join.right]} {join.right}"
            sql += clause("ON", join.sql() + tree.filters.get(join.right, []))
        where = list(tree.filters.get("t1", []))
        if self.random.random() < 0.25:
            where.append(f"{tree.joins[-1].right}.{tree.joins[-1].columns[0][1]} IS NULL")
        return sql + clause("WHERE", where)

    def cyclic_sql(self, tree: Tree) -> str | None:
        """Also joins two tables that are not neighbours, by a known join or a common column."""
        joined = {(join.left, join.right) for join in tree.joins}
        a, b = self.random.choice(
            [pair for pair in combinations(tree.tables, 2) if pair not in joined]
        )
        left, right = tree.tables[a], tree.tables[b]
        closing = [edge.columns for edge in self.edges if (edge.left, edge.right) == (left, right)]
        ours, theirs = self.samples[left], self.samples[right]
        common = [c for c in ours if c in theirs and {*ours[c]} & {*theirs[c]} - {None}]
        if common:
            closing.append(((self.random.choice(common),) * 2,))
        return tree.select(more=Edge(a, b, self.random.choice(closing)).sql()) if closing else None

    def or_sql(self, tree: Tree) -> str:
        def branch() -> str:
            aliases = self.random.choices(list(tree.tables), k=self.random.randint(1, 2))
            return " AND ".join(self.predicate(tree, alias) for alias in aliases)

        branches = [branch() for _ in range(self.random.randint(2, 3))]
        return tree.select(more=[f"({' OR '.join(branches)})"])

    def group_by_sql(self, tree: Tree) -> str:
        aliases = self.random.choices(list(tree.tables), k=self.random.randint(1, 3))
        names = {f"{a}.{self.random.choice(list(self.samples[tree.tables[a]]))}" for a in aliases}
        groups = ", ".join(sorted(names))
        return f"{tree.select(f'{groups}, count(*)')} GROUP BY {groups}"
