"""Every flag, proof, bound and exact answer about random tables holds in Spark.

`./dev promises` runs this for longer. PROMISE_SEEDS=FIRST:END repeats the tables of some seeds.
"""

import itertools
import os

import pytest

from differential.checker import Checker
from support.spark import VERSIONS, spark_sql

LEAST_CHECKS = int(os.environ.get("PROMISE_CHECKS", "0"))
SEEDS = os.environ.get("PROMISE_SEEDS")


def seeds(checker, version):
    if SEEDS:
        return range(*map(int, SEEDS.split(":")))
    if not LEAST_CHECKS:
        return range(14)
    endless = itertools.count(1_000_000 * VERSIONS.index(version))
    return itertools.takewhile(lambda _: checker.checks() < LEAST_CHECKS / len(VERSIONS), endless)


@pytest.mark.parametrize("version", VERSIONS if LEAST_CHECKS or SEEDS else VERSIONS[:1])
def test_promises_hold_in_spark(server, db, tmp_path, version):
    with spark_sql(version, server, tmp_path, interpreted=True) as spark:
        checker = Checker(server, spark, version, db, conditions=200, queries=10)
        for seed in seeds(checker, version):
            checker.check_new_table(seed)
    counts = checker.counts
    print(
        f"Spark {version}: {checker.checks()} checks, {len(checker.broken)} broken; {dict(counts)}"
    )
    for seed, history in checker.histories.items():
        print(f"The table of seed {seed}:", *history, sep="\n  ")
    assert not checker.broken, "\n".join(checker.broken[:40])
    assert counts["ordinary tables with promises"] >= 0.95 * counts["ordinary tables"]
    assert SEEDS or all(counts[kind] > 0 for kind in ("flags", "bounds", "answers", "proofs"))
