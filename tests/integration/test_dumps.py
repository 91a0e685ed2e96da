"""What earlier versions stored opens whole. The dumps are never written again."""

import gzip
import json

import pytest

from support.dumps import DUMPS, answers
from support.objects import partition
from support.processes import psql
from support.server import Server


def within(found, expected):
    """`found` without the fields that later versions have added."""
    if isinstance(found, dict) and isinstance(expected, dict):
        return {key: within(found.get(key), value) for key, value in expected.items()}
    if isinstance(found, list) and len(found) == len(expected):
        return list(map(within, found, expected))
    return found


@pytest.mark.parametrize("name", ["schema-3", "schema-5"])
def test_a_dump_gives_the_answers_that_it_gave(postgres, tmp_path, name):
    url = postgres.new_database()
    (tmp_path / "dump.sql").write_bytes(gzip.decompress((DUMPS / f"{name}.sql.gz").read_bytes()))
    psql(url, file=tmp_path / "dump.sql")
    expected = json.loads((DUMPS / f"{name}.json").read_text())
    with Server(tmp_path, f"--postgres={url}") as server:
        assert within(answers(server), expected) == expected
        client = server.connect()
        client.add_partition(partition("shop", "hive", "new"))
        assert client.get_partition_names("shop", "hive", -1) == ["p=a%2Fb", "p=new"]
