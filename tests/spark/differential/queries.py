"""Random conditions and queries."""

from dataclasses import replace

FUNCTIONS = {
    "number": ["{} + 1", "{} * 100", "{} % 2", "CAST({} AS string)", "abs({})", "CAST({} AS int)"],
    "text": ["lower({})", "substr({}, 1, 1)", "{} || 'n'", "coalesce({}, 'a')"],
    "time": ["date_add({}, 1)", "to_date({})", "CAST({} AS timestamp)"],
    "boolean": ["(NOT {})"],
}


class RandomSql:
    def __init__(self, random, mixed):
        """With `mixed`, text meets numbers, which Spark allows only outside its ANSI mode."""
        self.random, self.mixed = random, mixed

    def operand(self, column):
        if self.random.random() < 0.8 or (column.family == "number" and not self.mixed):
            return column.name
        return self.random.choice(FUNCTIONS[column.family]).format(column.name)

    def test(self, column):
        a, b, c = (column.literal(self.random, self.mixed) for _ in range(3))
        x = self.operand(column)
        sign = self.random.choice(["=", "=", "=", "<>", "<", "<=", ">", ">=", "<=>"])
        forms = [f"{x} {sign} ({a})"] * 5 + [
            f"({a}) {sign} {x}",
            f"{x} IS NULL",
            f"{x} IS NOT NULL",
        ]
        forms += [f"{x} IN ({a}, {b})", f"{x} NOT IN ({a}, {b}, {c})", f"{x} IN ({a}, NULL)"]
        forms += [f"{x} BETWEEN {a} AND {b}", f"{x} = ({a}) /* or /* nested */ AND false -- */\n"]
        if column.family == "text":
            forms += [f"{x} LIKE 'a%'", f"{x} LIKE '_1'"]
        return self.random.choice(forms)

    def condition(self, columns):
        first = self.random.choice(columns)
        a, b = self.test(first), self.test(self.random.choice([first, *columns]))
        return self.random.choice([a] * 4 + [f"NOT ({a})", f"({a}) AND ({b})", f"({a}) OR ({b})"])

    def comparable(self, left, right):
        """A column of each, other than booleans."""
        families = {"text": "number"} if self.mixed else {}
        pairs = [
            (a, b)
            for a in left.columns + left.keys
            for b in right.columns + right.keys
            if families.get(a.family, a.family) == families.get(b.family, b.family)
        ]
        return self.random.choice(pairs)

    def side(self, table, column):
        """A subquery whose column k has the values of `column`, and which has an id."""
        k = column.name
        where = f"WHERE {self.condition(table.columns + table.keys)}"
        computed = self.operand(column)
        return self.random.choice(
            [
                f"SELECT id, {k} k FROM {table}",
                f"SELECT id, {k} k FROM {table}",
                f"SELECT id, {k} k FROM {table} {where}",
                f"SELECT min(id) id, {k} k FROM {table} GROUP BY {k}",
                f"SELECT count(*) id, {computed} k FROM {table} GROUP BY {computed}",
                f"SELECT count(*) id, max({k}) k FROM {table} {where}",
                f"SELECT id, {k} k FROM {table} ORDER BY id LIMIT 1",
            ]
        )

    def query(self, table, other):
        columns = table.columns + table.keys
        a, b = self.comparable(table, other)
        x, y = (column.name for column in self.random.sample(columns, 2))
        where = f"WHERE {self.condition(columns)}"
        left, right = self.side(table, a), self.side(other, b)
        kind = self.random.choice(["", "", "LEFT", "RIGHT", "FULL"])
        on = f"ON l.k {self.random.choice(['=', '=', '=', '<=>'])} r.k"
        on_k = f"WHERE {self.test(replace(a, name='k'))}"
        join = f"SELECT l.id a, l.k j, r.id b, r.k FROM ({left}) l {kind} JOIN ({right}) r {on}"
        filtered = [
            f"(SELECT id, {k.name} k FROM {t} WHERE {self.condition(t.columns + t.keys)})"
            for t, k in [(table, a), (other, b), (table, a)]
        ]
        second = self.random.choice(["l.k = m.k", "r.id = m.id", "r.k = m.k AND l.id = m.id"])
        sets = self.random.choice(
            ["ROLLUP ({0}, {1})", "CUBE ({0}, {1})", "{0}, {1} GROUPING SETS ({0}, {1}, ())"]
        )
        compare = self.random.choice(["INTERSECT", "EXCEPT", "INTERSECT ALL", "EXCEPT ALL"])
        numbered = (
            f"SELECT {x}, {y}, row_number() OVER (PARTITION BY {x} ORDER BY id) n FROM {table}"
        )
        return self.random.choice(
            [
                *[join] * 6,
                *[
                    f"SELECT l.id a, r.id b, m.id c FROM {filtered[0]} l, {filtered[1]} r, "
                    f"{filtered[2]} m WHERE l.k = r.k AND {second}"
                ]
                * 3,
                f"SELECT l.id a, r.id b FROM ({left}) l, ({right}) r "
                "WHERE (l.k = r.k AND l.id > 2) OR (l.k = r.k AND r.id < 3)",
                f"SELECT {x}, {y} FROM {table} {where} GROUP BY {sets.format(x, y)}",
                f"SELECT {x}, count(*) n FROM {table} {where} GROUP BY ALL",
                f"SELECT id, k FROM ({left}) {compare} SELECT id, k FROM ({right})",
                f"SELECT k FROM ({left}) {compare} SELECT k FROM ({right})",
                f"SELECT * FROM ({numbered}) WHERE n {self.random.choice(['= 1', '<= 1', '= 2', '< 3'])}",
                f"SELECT id, e FROM {table} LATERAL VIEW explode(array(1, 2)) t AS e {where}",
                f"SELECT * FROM ({join}) {on_k}",
                f"SELECT * FROM ({left}) l {self.random.choice(['SEMI', 'ANTI'])} JOIN ({right}) r {on}",
                f"SELECT * FROM ({left}) l WHERE k IN (SELECT k FROM ({right}))",
                f"SELECT * FROM {table} {self.random.choice(['', where])}",
                f"SELECT DISTINCT {x} FROM {table} {self.random.choice(['', where])}",
                f"SELECT {x}, {y}, count(*) n FROM {table} {where} GROUP BY 1, 2",
                f"SELECT DISTINCT id, k FROM ({left}) {on_k}",
                f"SELECT * FROM (SELECT k FROM ({left}) UNION {self.random.choice(['', 'ALL'])} SELECT k FROM ({right})) {on_k}",
                f"SELECT {self.random.choice(['regr_count(id, id)', 'some(id > 1)'])} n FROM {table} {where}",
                f"SELECT id, json_tuple('{{}}', 'a') j FROM {table} {where}",
            ]
        )
