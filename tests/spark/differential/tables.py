"""Random tables that Spark writes, and what may happen to them afterwards."""

import gzip
import json
import shutil

from differential.values import KEY_TYPES, STORED, UNTIDY, Column
from support.objects import KEEP_STATS, path_of, set_parameters

FORMATS = {
    "parquet": "USING parquet",
    "orc": "USING orc",
    "csv": "USING csv",
    "json": "USING json",
    "hive_parquet": "STORED AS PARQUET",
    "hive_orc": "STORED AS ORC",
    "hive_text": "ROW FORMAT DELIMITED FIELDS TERMINATED BY ','",
}


class RandomTable:
    def __init__(self, spark, client, random, db, name):
        self.spark, self.client, self.random, self.db, self.name = spark, client, random, db, name
        self.format = random.choice(list(FORMATS))
        types = [kind for kind in STORED if kind != "timestamp_ntz" or not self.is_hive]
        self.columns = [Column("id", "int")]
        self.columns += [Column(f"c{i}", random.choice(types)) for i in range(random.randint(3, 5))]
        self.keys = [Column("p", random.choice(KEY_TYPES))] if random.random() < 0.4 else []
        self.rows = 0
        self.history = []

    def __str__(self):
        return f"{self.db}.{self.name}"

    @property
    def is_hive(self):
        return self.format.startswith("hive")

    def run(self, statement):
        self.history.append(statement)
        self.spark(statement)

    def create(self, collated=False):
        if collated:
            self.random.choice([self.columns[1], *self.keys]).type = "string"
        spelled = ", ".join(
            f"{column.name} {column.type}"
            + (" COLLATE UTF8_LCASE" if collated and column.type == "string" else "")
            for column in self.columns + self.keys
        )
        partitions = "PARTITIONED BY (p)" if self.keys else ""
        self.run(f"CREATE TABLE {self} ({spelled}) {FORMATS[self.format]} {partitions}")
        self.insert()

    def insert(self):
        def cell(column, nulls):
            return "NULL" if self.random.random() < nulls else column.value(self.random)

        nulls = [self.random.choice([0, 0.2]) for _ in self.columns[1:] + self.keys]
        rows = []
        for _ in range(self.random.choice([2, 4, 12])):
            self.rows += 1
            cells = map(cell, self.columns[1:] + self.keys, nulls)
            rows.append(f"({self.rows}, {', '.join(cells)})")
        self.run(f"INSERT INTO {self} VALUES {', '.join(rows)}")

    def definition(self):
        return self.client.get_table(self.db, self.name)

    def data_file(self):
        files = path_of(self.definition()).rglob("part-*")
        # Spark's names are random, so they must not decide the choice.
        return max(files, key=lambda file: (file.stat().st_size, str(file.parent)))

    def alter(self, edit):
        changed = self.definition()
        edit(changed)
        self.client.alter_table_with_environment_context(self.db, self.name, changed, KEEP_STATS)


def add_column(table, clause=""):
    column = Column(f"c{len(table.columns)}", table.random.choice(["int", "string", "date"]))
    clause = clause.format(table.random.choice(STORED[column.type]))
    table.run(f"ALTER TABLE {table} ADD COLUMNS ({column.name} {column.type} {clause})")
    table.columns.append(column)


def rename(table):
    table.run(f"ALTER TABLE {table} RENAME TO {table}r")
    table.name += "r"


def comment(table):
    table.run(f"ALTER TABLE {table} SET TBLPROPERTIES ('comment' = 'tidy')")


def analyze_in_spark(table):
    table.run(f"ANALYZE TABLE {table} COMPUTE STATISTICS FOR COLUMNS id")


def truncate_and_insert(table):
    table.run(f"TRUNCATE TABLE {table}")
    table.insert()


def hidden_files(table):
    file = table.data_file()
    (file.parent / "_temporary").mkdir(exist_ok=True)
    for name in ("_temporary/part", ".part.inprogress", "_old"):
        shutil.copy(file, file.parent / name)


def copied_file(table):
    shutil.copy(table.data_file(), table.data_file().with_name("000000_0_copy_1"))


# None of these may cost a table its promises.
CATALOG_CHANGES = [
    RandomTable.insert,
    add_column,
    rename,
    comment,
    analyze_in_spark,
    truncate_and_insert,
]
ORDINARY = [*CATALOG_CHANGES, hidden_files, copied_file]


def default_column(table):
    add_column(table, "DEFAULT {}")


def stray_file(table):
    name = table.random.choice(["backup/old", "old._COPYING_", "_a=1", "old.bak"])
    file = table.data_file()
    (file.parent / name).parent.mkdir(exist_ok=True)
    shutil.copy(file, file.parent / name)


def compressed_file(table):
    file = table.data_file()
    suffix = table.random.choice([".gz", ".GZ", ".gzip", ".z"])
    file.with_name("packed" + suffix).write_bytes(gzip.compress(file.read_bytes()))


def sink_log(table):
    file = table.data_file()
    entry = {"path": file.as_uri(), "size": file.stat().st_size, "isDir": False, "action": "add"}
    entry |= {"modificationTime": 1, "blockReplication": 1, "blockSize": 1 << 25}
    shutil.copy(file, file.with_name("uncommitted"))
    log = path_of(table.definition()) / "_spark_metadata"
    log.mkdir(exist_ok=True)
    (log / "0").write_text("v1\n" + json.dumps(entry))


def untidy_lines(table):
    """One odd value in each line, and few lines, so that some files keep their promises."""
    lines = []
    for _ in range(table.random.randint(1, 2)):
        odd = table.random.choice(table.columns)
        text = table.random.choice(UNTIDY[odd.family])
        if table.format == "json":
            key = table.random.choice([odd.name, odd.name, odd.name.upper()])
            lines.append(f'{{"{key}": {table.random.choice([text, json.dumps(text)])}}}')
        else:
            lines.append(",".join(text if column is odd else "" for column in table.columns))
    table.history += lines
    table.data_file().with_name("untidy").write_text("\n".join(lines) + "\n")


def untidy_partition(table):
    (key,) = table.keys
    value = table.random.choice([text for text in UNTIDY[key.family] if text])
    file = table.data_file()
    added = table.client.get_partitions(table.db, table.name, 1)[0]
    added.values, added.parameters = [value], {}
    added.sd.location = added.sd.location.rsplit("/", 1)[0] + "/untidy"
    table.history.append(f"partition {value!r}")
    if [value] not in [one.values for one in table.client.get_partitions(table.db, table.name, -1)]:
        shutil.copy(file, path_of(table.client.add_partition(added)))


def rename_column(table):
    def edit(changed):
        changed.sd.cols[1].name = table.columns[1].name = "renamed"

    table.alter(edit)


def widen_column(table):
    def edit(changed):
        changed.sd.cols[0].type = table.columns[0].type = table.random.choice(
            ["bigint", "double", "string"]
        )

    table.alter(edit)


def reader_option(table):
    key, value = table.random.choice(
        [
            ("skip.header.line.count", "1"),
            ("serialization.null.format", "1"),
            ("hive.lazysimple.extended_boolean_literal", "true"),
            ("orc.force.positional.evolution", "true"),
        ]
    )
    table.history.append(f"{key}={value}")
    set_parameters(table.client, table.db, table.name, **{key: value})


def oddities_for(table):
    oddities = [stray_file, sink_log, reader_option]
    oddities += [rename_column, widen_column] if table.is_hive else [default_column] * 2
    if table.format in ("csv", "json", "hive_text"):
        oddities += [compressed_file] + [untidy_lines] * 8
    return oddities + [untidy_partition] * 5 * len(table.keys)
