"""The lint that keeps includes to the design's arrows."""

import subprocess
import sys

import pytest

from support import ROOT

TREE = {
    "low/doc.h": "// The bottom.\n// Uses: nothing.\n",
    "low/a.h": "",
    "middle/doc.h": "// Uses: low.\n",
    "middle/b.h": '#include "low/a.h"\n',
    "middle/b_test.cc": '#include "middle/inner/c.h"\n',
    "middle/inner/doc.h": "// Uses:\n// middle.\n",
    "middle/inner/c.h": '#include "low/a.h"\n#include "middle/b.h"\n',
}


def lint(folder, files):
    subprocess.run(["git", "init", "--quiet", folder], check=True)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    command = [sys.executable, ROOT / "scripts/layout.py", folder]
    return subprocess.run(command, capture_output=True, text=True)


def test_includes_may_follow_several_arrows(tmp_path):
    result = lint(tmp_path, TREE)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(
    ("name", "text", "fault"),
    [
        ("low/a.h", '#include "middle/b.h"\n', "includes middle/b.h, against the arrows"),
        ("middle/b.h", '#include "middle/inner/c.h"\n', "against the arrows in middle/doc.h"),
        ("low/doc.h", "// Uses: middle/inner.\n", "form a circle"),
        ("low/doc.h", "// Uses: midle.\n", "uses midle, which is no folder"),
        ("new/d.cc", "", "needs a doc.h"),
        ("low/a.cc", "table.provenance.rows = Source::HIVE;", "only Next edits"),
        ("low/a.cc", "parameters.erase(kAccuracyParameter);", "only Next edits"),
        ("low/a.cc", "storage::UpdatePartitions(db, id, records);", "only TableTransaction"),
        ("low/a.cc", "UpdateTable(change.db(), record, size);", "only TableTransaction"),
        ("low/a.cc", "Advance(table, event::Emptied());", "call its Apply"),
        ("low/a.cc", "partition.share_of_rows = 0;", "only Next edits"),
        ("low/a.cc", '#include "analyze/formats/hive/hive_folders.h"', "only as a TableFormat"),
    ],
)
def test_a_fault_is_named(tmp_path, name, text, fault):
    result = lint(tmp_path, TREE | {name: text})
    assert result.returncode == 1 and fault in result.stderr
