"""Connected sub-joins of the blocks of queries, each with the conditions that read only it."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import sqlglot
from sqlglot import exp

# A block of 18 tables has thousands, and would decide the percentiles alone.
MOST_OF_A_BLOCK = 12
MOST_TABLES = 8


@dataclass(frozen=True)
class Condition:
    sql: str
    aliases: frozenset[str]
    is_join: bool


@dataclass(frozen=True)
class Block:
    """The stored tables that one SELECT joins by inner joins, and the conditions on them."""

    tables: Mapping[str, str]
    conditions: Sequence[Condition]

    def is_connected(self, aliases: Sequence[str]) -> bool:
        edges = [c.aliases for c in self.conditions if c.is_join and c.aliases <= set(aliases)]
        reached = {aliases[0]}
        for _ in aliases:
            reached = reached.union(*(edge for edge in edges if edge & reached))
        return len(reached) == len(aliases)

    def connected(self, size: int) -> Iterator[Sequence[str]]:
        return filter(self.is_connected, combinations(sorted(self.tables), size))

    def sql(self, aliases: Sequence[str]) -> str:
        tables = ", ".join(f"{self.tables[alias]} {alias}" for alias in aliases)
        conditions = sorted(c.sql for c in self.conditions if c.aliases <= set(aliases))
        return f"SELECT * FROM {tables} WHERE {' AND '.join(conditions)}"


def parts(condition: exp.Expression, kind: type[exp.Connector]) -> list[exp.Expression]:
    condition = condition.unnest()
    if not isinstance(condition, kind):
        return [condition]
    return [*parts(condition.left, kind), *parts(condition.right, kind)]


def conjuncts(condition: exp.Expression) -> Iterator[exp.Expression]:
    """With those that all the branches of an OR repeat, as planners find them."""
    for conjunct in parts(condition, exp.And):
        yield conjunct
        first, *others = (parts(branch, exp.And) for branch in parts(conjunct, exp.Or))
        if others:
            yield from (part for part in first if all(part in other for other in others))


def read_block(select: exp.Select, columns: Mapping[str, Sequence[str]]) -> Block:
    joins = [join for join in select.args.get("joins", []) if not join.side]
    sources = [clause.this for clause in select.iter_expressions() if isinstance(clause, exp.From)]
    tables = {
        source.alias_or_name: source.name
        for source in [*sources, *(join.this for join in joins)]
        if isinstance(source, exp.Table) and source.name in columns
    }
    clauses = [join.args["on"] for join in joins if join.args.get("on")]
    clauses += [select.args["where"].this] if select.args.get("where") else []
    conditions = set()
    for written in (part for clause in clauses for part in conjuncts(clause)):
        conjunct = written.copy()
        for column in conjunct.find_all(exp.Column):
            owners = [alias for alias, table in tables.items() if column.name in columns[table]]
            if not column.table and len(owners) == 1:
                column.set("table", exp.to_identifier(owners[0]))
        aliases = frozenset(column.table for column in conjunct.find_all(exp.Column))
        if aliases and aliases <= tables.keys() and not conjunct.find(exp.Select):
            is_join = isinstance(conjunct, exp.EQ) and len(aliases) == 2
            text = conjunct.sql(dialect="postgres")
            conditions.add(
                Condition(f"({text})" if isinstance(conjunct, exp.Or) else text, aliases, is_join)
            )
    return Block(tables, list(conditions))


def blocks(sql: str, columns: Mapping[str, Sequence[str]]) -> list[Block]:
    """`columns` has the names of each stored table's columns, in lower case."""
    query = sqlglot.parse_one(sql, dialect="duckdb")
    for name in query.find_all(exp.Identifier):
        name.set("this", name.name.lower())
    return [read_block(select, columns) for select in query.find_all(exp.Select)]


def choose(block: Block, seed: str) -> list[str]:
    every = [
        block.sql(aliases)
        for size in range(2, MOST_TABLES + 1)
        for aliases in block.connected(size)
    ]
    return random.Random(seed).sample(every, min(len(every), MOST_OF_A_BLOCK))
