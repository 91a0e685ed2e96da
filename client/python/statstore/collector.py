"""Runs the statstore program. Spark sends this module to executors, so it imports nothing else."""

import os
import subprocess
from collections.abc import Sequence


def run_collector(
    program: str | None, server: str, arguments: Sequence[str], given: bytes = b""
) -> tuple[bytes, str | None]:
    """Returns its output, and its message if it failed."""
    program = program or os.environ.get("STATSTORE_COLLECTOR") or "statstore"
    command = [program, f"--server={server}", *arguments]
    try:
        done = subprocess.run(command, input=given, capture_output=True, check=False)
    except OSError as error:
        return b"", f"cannot run the collector; put statstore on the PATH, or name it: {error}"
    if done.returncode == 0:
        return done.stdout, None
    message = done.stderr.decode(errors="replace").strip().removeprefix("statstore: ")
    return b"", message or f"{program} ended with status {done.returncode}"
