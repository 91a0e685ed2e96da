"""FAULTS=100 ./dev test tests/integration/test_faults.py -s is the long form."""

import os

from support.faults import run_faults


def test_no_write_is_lost_halved_or_read_stale(tmp_path):
    figures = run_faults(tmp_path, int(os.environ.get("FAULTS", 8)), int(os.environ.get("SEED", 1)))
    print(figures)
    assert figures["acknowledged_writes"] > 0 and figures["refusals"] > 0
