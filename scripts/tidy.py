"""Runs clang-tidy over every C++ source, one folder at a time.

usage: tidy.py BUILD_DIR [FOLDER...]

Most of clang-tidy's time goes into library headers, so each folder's sources are included into one
unit and those headers are read once. Names in anonymous namespaces must therefore be unique within
a folder.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


@dataclass
class Unit:
    sources: list[Path] = field(default_factory=list)
    # A dict keeps the flags unique and in order.
    flags: dict[str, None] = field(default_factory=dict)


def sources_of(compiled: Path) -> list[Path]:
    """Our own files: the one that is compiled, or those of one of CMake's unity batches."""
    if compiled.parent.name == "Unity":
        return [Path(name) for name in re.findall(r'#include "(.*)"', compiled.read_text())]
    return [compiled] if compiled.suffix == ".cc" else []


def read_units(build: Path) -> dict[str, Unit]:
    units: dict[str, Unit] = defaultdict(Unit)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        sources = sources_of(Path(entry["file"]))
        if not sources:
            continue
        unit = units[sources[0].relative_to(ROOT).parts[0]]
        unit.sources += sources
        words = shlex.split(entry["command"].replace("-isystem ", "-isystem"))
        unit.flags.update(dict.fromkeys(w for w in words if w.startswith(("-D", "-I", "-isystem"))))
    return units


def check(build: Path, folder: str, unit: Unit) -> bool:
    joined = build / "tidy" / f"{folder}.cc"
    joined.parent.mkdir(exist_ok=True)
    joined.write_text("".join(f'#include "{source}"\n' for source in unit.sources))
    command = ["clang-tidy-19", "--quiet", f"--config-file={ROOT / '.clang-tidy'}"]
    command += ["--header-filter=.*", str(joined)]
    result = subprocess.run(
        [*command, "--", "-std=c++20", *unit.flags], capture_output=True, text=True, check=False
    )
    print(f"clang-tidy: {folder}: {len(unit.sources)} files\n{result.stdout}", end="", flush=True)
    if result.returncode != 0:
        print(result.stderr, file=sys.stderr)
    return result.returncode == 0


def main(build: Path, folders: list[str]) -> int:
    units = read_units(build)
    folders = folders or sorted(units, key=lambda folder: -len(units[folder].sources))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda folder: check(build, folder, units[folder]), folders))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:]))
