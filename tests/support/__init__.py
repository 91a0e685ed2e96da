"""What the integration, Spark and compatibility tests share."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = ROOT / "build" / "bin"
DEPS = ROOT / ".deps"
