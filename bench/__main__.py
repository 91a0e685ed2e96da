import argparse
import tempfile
from pathlib import Path

from bench import analyze_speed, estimates
from bench.estimation_folder import default_folder


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench")
    parser.add_argument("benchmark", nargs="?", choices=["analyze", "estimates"], help="default: all")
    parser.add_argument("--no-spark", action="store_true", help="leave out the slowest peer")
    parser.add_argument("--folder", type=Path, help="estimates: your own data and queries")
    parser.add_argument("--seed", default="unseen", help="estimates: gives other unseen queries")
    parser.add_argument("--details", type=Path, help="estimates: a file for every estimate")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="statstore-bench-") as name:
        scratch = Path(name)
        if arguments.benchmark in (None, "analyze"):
            analyze_speed.run(scratch / "analyze", with_spark=not arguments.no_spark)
        if arguments.benchmark in (None, "estimates"):
            folder = (arguments.folder or default_folder()).resolve()
            estimates.run(folder, arguments.seed, arguments.details, scratch / "estimates")


main()
