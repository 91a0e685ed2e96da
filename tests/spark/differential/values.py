"""The types that tables have, the values that they hold, and the literals that queries name."""

from dataclasses import dataclass


def words(text):
    return text.split("; ")


# Few values, so that they repeat and queries hit them.
STORED = {
    "boolean": words("true; false"),
    "tinyint": words("0; 1; 7; 100; -128"),
    "int": words("0; 1; 2; 7; -1; 2147483647"),
    "bigint": words("0; 1; 7; 9007199254740992; 9007199254740993; -3"),
    "float": words("0; 0.1; 1; 1.5; 16777216"),
    "double": words("0; 0.1; 1; 1.5; -2.25; 9007199254740992; double('NaN')"),
    "decimal(5,1)": words("0; 0.1; 1; 1.3; 7; -2.5"),
    "decimal(38,0)": words("0; 1; 2; 7; 9007199254740993; 99999999999999999999999999999999999999"),
    "decimal(38,20)": words("0.1; 1; 1.25; 1.00000000000000000001; 0.99999999999999999999; 7"),
    "string": words(r"'1'; '01'; '001'; '7'; 'ann'; 'ANN'; 'a '; 'a'; 'é'; 'it\'s'; 'its'; '1.0'"),
    "varchar(3)": words("'1'; '01'; 'ann'; 'a '; 'a'; 'é'"),
    "char(3)": words("'1'; '01'; 'ann'; 'a'; 'é'"),
    "date": words("DATE '2024-01-05'; DATE '2024-01-31'; DATE '1969-12-31'; DATE '2024-02-29'"),
    "timestamp": words(
        "TIMESTAMP '2024-01-31 00:00:00'; TIMESTAMP '2024-01-31 10:00:00'; "
        "TIMESTAMP '2024-01-31 10:00:00.25'; TIMESTAMP '1969-12-31 20:00:00.5'"
    ),
}
STORED["timestamp_ntz"] = [
    text.replace("TIMESTAMP", "TIMESTAMP_NTZ") for text in STORED["timestamp"]
]
KEY_TYPES = ["int", "tinyint", "string", "date", "decimal(5,1)", "boolean", "bigint"]

NUMBERS = words(
    "0; 1; 2; 7; -1; 1.0; 1.3; 1.25; 0.1; 1e-1; 1e0; 0.1D; 0.1F; 1.5BD; 7L; 100; 2147483647 + 1; "
    "9007199254740993; 9007199254740992e0; 1.00000000000000000001; 3 - 2; CAST(1.25 AS decimal(5,1))"
)
NUMBER_TEXTS = words("'1'; '01'; '7'; '1.3'; '9007199254740993'; '3000000000'")
TEXTS = [
    *STORED["string"],
    *words(r"""'\u00e9'; '\141nn'; "Ann"; 'it''s'; r'it\'; 'b'; ''; lower('ANN'); 'a' || 'nn'"""),
]
TIMES = [
    *STORED["date"],
    *STORED["timestamp"],
    *words("'2024-01-31'; '2024-1-5'; '2024-01-31 10:00:00'; DATE '2024-01-30' + 1"),
    "DATE '2024-01-31' + INTERVAL 1 MONTH",
]

# What other programs leave in text files and in the names of partitions.
UNTIDY = {
    "boolean": words("TRUE; 1; yes;  true; "),
    "number": words(
        " 1; 1 ; +1; 01; 1.25; 1.; .5; 1e2; 1d; 0x10; NaN; inf; x; 300; 3000000000; -; "
    ),
    "text": words('annabel; "a"; a"b; NULL; \\N;  a; '),
    "time": words(
        "2024-01-31; 2024-1-5; 2024-01-31 10:00; 2024-01-31T10:00:00; 2024-01-31 10:00:00; 2024; "
        "2024-02-30; 2024-01-31 10:00:00+01:00; 2024-01-31 10:00:00.1234567; 20240131; soon; "
    ),
}


@dataclass
class Column:
    name: str
    type: str

    @property
    def family(self):
        if self.type.startswith(("string", "varchar", "char")):
            return "text"
        if self.type.startswith(("date", "timestamp")):
            return "time"
        return "boolean" if self.type == "boolean" else "number"

    def value(self, random):
        stored = random.choice(STORED[self.type])
        plain = "string" if self.family == "text" else self.type
        return f"CAST({stored} AS {plain})"

    def literal(self, random, mixed):
        """With `mixed`, text may meet numbers."""
        if mixed and self.family in ("number", "text") and random.random() < 0.25:
            return random.choice(NUMBER_TEXTS if self.family == "number" else NUMBERS)
        if self.family == "boolean" or random.random() < 0.4:
            return random.choice(STORED[self.type])
        return random.choice({"number": NUMBERS, "text": TEXTS, "time": TIMES}[self.family])
