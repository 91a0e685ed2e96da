"""Writes the service's methods as C++ initializers.

usage: list_methods.py SERVICE.json FOLDER

The input is the output of `thrift --gen json:merge`. methods.inc gets the sorted names, and
declared_exceptions.inc gets {method, exception, field id} for each exception.
"""

import json
import sys
from pathlib import Path


def main(source: Path, folder: Path) -> None:
    services = json.loads(source.read_text())["services"]
    functions = [function for service in services for function in service["functions"]]
    names = sorted({function["name"] for function in functions})
    (folder / "methods.inc").write_text("".join(f'"{name}",\n' for name in names))
    rows = [
        '{{"{}", "{}", {}}},\n'.format(
            function["name"], thrown["type"]["class"].rpartition(".")[2], thrown["key"]
        )
        for function in functions
        for thrown in function["exceptions"]
    ]
    (folder / "declared_exceptions.inc").write_text("".join(rows))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
