import argparse
import tempfile
from pathlib import Path

from bench import analyze_speed


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench")
    parser.add_argument("benchmark", nargs="?", choices=["analyze"], help="default: all")
    parser.add_argument("--no-spark", action="store_true", help="leave out the slowest peer")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="statstore-bench-") as scratch:
        if arguments.benchmark in (None, "analyze"):
            analyze_speed.run(Path(scratch) / "analyze", with_spark=not arguments.no_spark)


main()
