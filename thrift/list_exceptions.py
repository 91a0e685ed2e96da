"""Writes each method's declared exceptions as C++ initializers: {method, exception, field id}.

usage: list_exceptions.py SERVICE.json OUTPUT

The input is the output of `thrift --gen json:merge`.
"""

import json
import sys
from pathlib import Path


def main(source: Path, output: Path) -> None:
    rows = [
        '{{"{}", "{}", {}}},\n'.format(
            function["name"], thrown["type"]["class"].rpartition(".")[2], thrown["key"]
        )
        for service in json.loads(source.read_text())["services"]
        for function in service["functions"]
        for thrown in function["exceptions"]
    ]
    output.write_text("".join(rows))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
