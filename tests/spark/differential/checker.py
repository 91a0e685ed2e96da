"""Asks the server for its promises, and Spark for the truth."""

import json
import random
from collections import Counter
from decimal import Decimal

from differential.queries import RandomSql
from differential.tables import CATALOG_CHANGES, ORDINARY, RandomTable, oddities_for
from statstore_thrift.estimator import ttypes as e
from statstore_thrift.requests import ttypes as r
from support.exact import SPARK, aggregates, plain
from support.objects import flags, partition_stats, table_stats
from support.spark import SparkError

NULL = "None"
REFUSALS = (r.MetaException, r.InvalidInputException)


def same_value(ours, sparks):
    if ours is None or sparks == NULL:
        return ours is None and sparks == NULL
    if ours.lower() == sparks.lower() if ours in ("true", "false", "NaN") else ours == sparks:
        return True
    # Python prints a fraction of a second in full.
    return ours == sparks.rstrip("0") and ":" in ours


class Checker:
    """`counts` tallies the checks by kind, and `broken` describes each that failed."""

    def __init__(self, server, spark, version, db, conditions, queries):
        self.server, self.client, self.spark = server, server.connect(), spark
        self.has_collations = version >= "4"
        self.db, self.conditions, self.queries = db, conditions, queries
        self.counts = Counter()
        self.broken = []
        self.histories = {}
        self.previous = None

    def check_new_table(self, seed):
        self.seed, self.random = seed, random.Random(seed)
        is_ansi = self.random.random() < 0.3
        self.spark(f"SET spark.sql.ansi.enabled={is_ansi}")
        self.sql = RandomSql(self.random, mixed=not is_ansi)
        table = self.table = RandomTable(self.spark, self.client, self.random, self.db, f"t{seed}")
        is_ordinary = self.random.random() < 0.5
        try:
            self.fill(table, is_ordinary)
            is_read = "cannot read" not in self.analyze(is_ordinary)
            if is_ordinary:
                self.counts["ordinary tables"] += 1
                self.counts["ordinary tables with promises"] += self.has_promises()
            if self.random.random() < 0.3:
                self.change(self.random.choice(CATALOG_CHANGES))
            self.spark(f"REFRESH TABLE {table}")
            self.spark(f"SELECT * FROM {table}")
        except SparkError as error:
            # In ANSI mode, Spark cannot read its own NULL partition of a number in Hive's text.
            assert not is_ordinary or "__HIVE_DEFAULT_PARTITION__" in str(error), table.history
            self.counts["tables that Spark refuses"] += 1
            return
        self.counts["tables" if is_read else "tables that analyze refuses"] += 1
        self.check_promises()

    def change(self, change):
        self.table.history.append(change.__name__)
        change(self.table)

    def fill(self, table, is_ordinary):
        is_collated = not is_ordinary and self.has_collations and self.random.random() < 0.15
        table.create(is_collated)
        for change in self.random.sample(ORDINARY, self.random.randint(0, 2)):
            self.change(change)
        if not is_ordinary and not is_collated:
            self.change(self.random.choice(oddities_for(table)))

    def analyze(self, must_succeed):
        self.table.history.append("analyze")
        status = 0 if must_succeed else None
        return self.server.cli("analyze", str(self.table), status=status).stderr

    def has_promises(self):
        found = self.client.unique_keys(self.request(f"SELECT DISTINCT id FROM {self.table}"))
        return bool(found.exact_tables) and all(flags(owner) for owner in self.owners().values())

    def check_promises(self):
        table = self.table
        described = self.server.json("describe", str(table))
        # As the command line does, tell the server of files that changed behind its back.
        table.is_stale = described["stale_partitions"] > 0
        # The flag is a promise to Hive. Where Hive and Spark differ, Spark cannot judge it.
        if not (table.is_hive and (described.get("doubt") or "reader_option" in table.history)):
            self.check_flags()
        columns = table.columns + table.keys
        self.check_bounds([self.sql.condition(columns) for _ in range(self.conditions)])
        if not table.is_stale:
            selecting = [
                self.sql.condition(table.keys)
                for _ in range(self.conditions // 2 * len(table.keys))
            ]
            self.check_answers(["true", *selecting])
        for _ in range(self.queries):
            self.check_query(
                self.sql.query(table, self.random.choice([table, self.previous or table]))
            )
        self.previous = table

    def expect(self, kind, holds, what):
        self.counts[kind] += 1
        if not holds:
            self.broken.append(f"seed {self.seed}, {kind}: {what}")
            self.histories[self.seed] = self.table.history

    def request(self, sql):
        tables = [
            table for table in (self.table, self.previous) if getattr(table, "is_stale", False)
        ]
        changed = [e.TableReference(table.db, table.name) for table in tables]
        return e.EstimatorRequest(sql=sql, changed_tables=changed)

    def owners(self):
        """The table or its partitions, by partition name."""
        table = self.table
        if not table.keys:
            return {"": table.definition()}
        names = self.client.get_partition_names(table.db, table.name, -1)
        return {
            name: self.client.get_partition_by_name(table.db, table.name, name) for name in names
        }

    def select_each(self, expressions):
        """Their values over the table, less those of the expressions that Spark refuses."""
        if not expressions:
            return {}
        try:
            (row,) = self.spark(f"SELECT {', '.join(expressions)} FROM {self.table}")
            return dict(zip(expressions, row, strict=True))
        except SparkError:
            if len(expressions) <= 8:
                return {}
            half = len(expressions) // 2
            return self.select_each(expressions[:half]) | self.select_each(expressions[half:])

    def check_flags(self):
        table = self.table
        claims = {}
        for name, owner in self.owners().items():
            folder = json.dumps(owner.sd.location.rsplit("/", 1)[1] + "/")
            # Spark gives a file's name as a URL, but a Hive table's as it is.
            is_inside = f"contains(file, {folder}) OR contains(url_decode(file), {folder})"
            within = f" FILTER (WHERE {is_inside})" if name else ""
            flagged = flags(owner)
            if flagged.get("BASIC_STATS"):
                claims[f"count(*){within}"] = Decimal(owner.parameters["numRows"])
            wanted = [one for one in table.columns if one.name in flagged.get("COLUMN_STATS", {})]
            names = [column.name for column in wanted]
            if name:
                stats = partition_stats(self.client, table.db, table.name, name, *names)
            else:
                stats = table_stats(self.client, table.db, table.name, *names)
            for column in wanted:
                kind = {"text": "string"}.get(column.family, column.type.removesuffix("_ntz"))
                value = f"CAST({column.name} AS timestamp)" if kind == "timestamp" else column.name
                figures = aggregates(value, kind, SPARK) | {
                    "numNulls": f"count_if({value} IS NULL)"
                }
                for field in ("numNulls", "numTrues", "numFalses", "lowValue", "highValue"):
                    if field in figures:
                        claims[figures[field] + within] = plain(getattr(stats[column.name], field))
        if claims:
            source = f"(SELECT *, input_file_name() file FROM {table})"
            (row,) = self.spark(f"SELECT {', '.join(claims)} FROM {source}")
            for (sql, claim), truth in zip(claims.items(), row, strict=True):
                holds = not claim if truth == NULL else claim == Decimal(truth)
                self.expect("flags", holds, f"{sql} is {truth}, not {claim}")

    def check_bounds(self, conditions):
        bounds = {}
        for condition in conditions:
            estimate = self.ask(
                self.client.estimate, f"SELECT * FROM {self.table} WHERE {condition}"
            )
            if estimate and estimate.upper_bound is not None:
                bounds[f"count_if({condition})"] = estimate.upper_bound
        for sql, rows in self.select_each(list(bounds)).items():
            self.expect("bounds", int(rows) <= bounds[sql], f"{sql} is {rows}, above {bounds[sql]}")

    def check_answers(self, conditions):
        answers = {}
        for condition in conditions:
            columns = self.table.columns + self.table.keys
            if condition != "true":
                columns = [self.random.choice(columns)]
            calls = [(f, column) for column in columns for f in ("count", "min", "max")]
            for function, column in [("count", None), *calls]:
                call = f"{function}({column.name if column else '*'})"
                where = "" if condition == "true" else f"WHERE {condition}"
                if answer := self.ask(
                    self.client.answer_query, f"SELECT {call} FROM {self.table} {where}"
                ):
                    is_float = column and column.type == "float" and function != "count"
                    sql = f"{call} FILTER (WHERE {condition})"
                    answers[f"CAST({sql} AS string)" if is_float else sql] = answer.values[0]
        for sql, truth in self.select_each(list(answers)).items():
            value = answers[sql]
            if value.is_number and truth != NULL:
                holds = Decimal(value.text) == Decimal(truth)
            else:
                holds = same_value(value.text, truth)
            self.expect("answers", holds, f"{sql} is {truth}, not {value.text}")

    def ask(self, call, sql):
        try:
            return call(self.request(sql))
        except (*REFUSALS, r.NoSuchObjectException):
            return None

    def check_query(self, sql):
        estimate, found = (
            self.ask(call, sql) for call in (self.client.estimate, self.client.unique_keys)
        )
        bound = estimate and estimate.upper_bound
        keys = [
            key for key in (found.keys if found else []) if key.evidence == e.KeyEvidence.PROVED
        ]
        if bound is None and not keys:
            return
        try:
            # Spark spells each key's values, as Python could not tell its NULLs from text.
            spelled = [f"to_json(struct({', '.join(key.columns or ['1'])}))" for key in keys]
            rows = self.spark(f"SELECT {', '.join([*spelled, '*'])} FROM ({sql})")
        except SparkError:
            self.counts["queries that Spark refuses"] += 1
            return
        if bound is not None:
            self.expect("bounds", len(rows) <= bound, f"{sql} has {len(rows)} rows, above {bound}")
        for place, key in enumerate(keys):
            whole = [
                row[place]
                for row in rows
                if len(json.loads(row[place])) == max(len(key.columns), 1)
            ]
            self.expect("proofs", len(set(whole)) == len(whole), f"{sql} repeats {key.columns}")
            if not key.nullable:
                self.expect("proofs", len(whole) == len(rows), f"{sql} has NULL in {key.columns}")

    def checks(self):
        return sum(self.counts[kind] for kind in ("flags", "bounds", "answers", "proofs"))
