"""The same random calls go to statstore and to Apache's metastore, and must have the same effect."""

import json
import random

import pytest
from random_calls import WEIGHTS, Calls, Side
from thrift.Thrift import TException

from support.peer import peer
from support.processes import free_port
from support.server import Server, connect

STEPS = 400

UNCOMPARED = {"createTime", "transient_lastDdlTime", "id", "numFilesErasureCoded"}


@pytest.fixture(scope="module")
def sides(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("peer"), free_port()
    with peer(port, folder), Server(tmp_path_factory.mktemp("own"), "--bridge=false") as server:
        yield Side(server.connect(), server.warehouse), Side(connect(port), folder / "warehouse")


def plain(value, side):
    """Lists and dicts, less what differs between any two servers: times, ids and the root."""
    if hasattr(value, "thrift_spec"):
        value = vars(value)
    if isinstance(value, dict):
        return {
            key: json.loads(item) if key == "COLUMN_STATS_ACCURATE" else plain(item, side)
            for key, item in value.items()
            if key not in UNCOMPARED and item is not None
        }
    if isinstance(value, list | tuple):
        return [plain(item, side) for item in value]
    return value.replace(str(side.warehouse), "") if isinstance(value, str) else value


def outcome(step, calls, side):
    try:
        return plain(step(calls, side), side)
    except TException as error:
        return type(error).__name__


def tree(side, prefix):
    return sorted(
        str(path.relative_to(side.warehouse)) for path in side.warehouse.glob(f"{prefix}*/**/*")
    ) + sorted(path.name for path in side.warehouse.glob(f"{prefix}*"))


def diff(a, b, path=""):
    if isinstance(a, dict) and isinstance(b, dict):
        return [d for k in sorted(a.keys() | b.keys()) for d in diff(a.get(k), b.get(k), f"{path}.{k}")]
    if isinstance(a, list) and isinstance(b, list) and len(a) == len(b):
        return [d for x, y in zip(a, b) for d in diff(x, y, path + "[]")]
    return [] if a == b else [f"{path}: ours {str(a)[:90]} theirs {str(b)[:90]}"]


def test_explore(sides):
    import collections
    seen = collections.Counter()
    for seed in range(14):
        rng, prefix = random.Random(seed), f"s{seed}"
        log, shown = [], False
        for number in range(STEPS):
            (step,) = rng.choices(list(WEIGHTS), WEIGHTS.values())
            calls = Calls(rng, prefix)
            ours, theirs = (outcome(step, calls, side) for side in sides)
            log.append(f"{number} {step.__name__} {calls.db} {calls.name}>{calls.other_db}.{calls.new_name} {calls.parted} {calls.part} {calls.other_part} {calls.rare} {calls.context.properties} {str(ours)[:20]}") if not isinstance(ours, str) and not step.__name__.startswith(("get", "list", "filter", "table", "partition", "write", "add", "create")) else None
            for d in diff(ours, theirs):
                if "ours NoSuchObjectException theirs InvalidObjectException" not in d and "theirs {}" not in d and not shown: shown = True; seen["\n".join(log[-14:]) + f"\nAT {number} {calls.db} {calls.parted} {d}"] = 1
                seen[f"{step.__name__} {d}" + (calls.filter if "filter" in step.__name__ and d[0]==":" else "")] += 1
            a, b = (set(tree(side, prefix)) for side in sides)
            if a != b:
                seen[f"TREE {seed} {number} {step.__name__} {a - b} {b - a}"] += 1
                break
    open("/tmp/diff.txt", "w").write("".join(f"{n} {k}\n" for k, n in seen.items()))
