"""Our IDL as data, and the manual's list of methods."""

import json
import re

from support import ROOT

IDL = json.loads((ROOT / "build/thrift/statstore.json").read_text())

# By name, less statstore's own.
METHODS = {
    function["name"]: function
    for service in IDL["services"]
    for function in service["functions"]
    if not service["name"].endswith("StatStore")
}


def documented_methods():
    """The method names under each top heading of docs/methods.md."""
    sections = re.split(r"^## ", (ROOT / "docs/methods.md").read_text(), flags=re.MULTILINE)[1:]
    return {
        section.partition("\n")[0]: [
            name
            for cell in re.findall(r"^\|[^|]*\|([^|]*)\|", section, flags=re.MULTILINE)
            for name in re.findall(r"`(\w+)`", cell)
        ]
        for section in sections
    }
