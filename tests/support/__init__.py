"""What the integration, Spark and compatibility tests share."""

import json
import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("TESTED_BUILD", ROOT / "build")) / "bin"
DEPS = ROOT / ".deps"


def java_vector(kind, **wanted):
    """Bytes that the Java libraries wrote, chosen by the fields of their entry."""
    entries = json.loads((ROOT / "tests/data/java_vectors.json").read_text())[kind]
    (entry,) = (entry for entry in entries if wanted.items() <= entry.items())
    return bytes.fromhex(entry["hex"])
