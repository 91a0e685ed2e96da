"""A damaged file fails its own table, by name, and nothing else."""

import io

import pyarrow as pa
from pyarrow import orc

from support.objects import flags, partition, path_of, table
from support.warehouses import stored_as, text_table

COLUMNS = "id bigint; word string"


def test_one_damaged_byte_of_an_orc_file(server, client, db):
    rows = pa.table({"id": range(12), "word": ["a", "bb", None] * 4})
    orc.write_table(rows, sound := io.BytesIO(), dictionary_key_size_threshold=1)
    places = range(100)  # The stripe, and its footer.
    client.create_table(stored_as(table(db, "damaged", COLUMNS, "p int"), "orc"))
    sent = [stored_as(partition(db, "damaged", place, columns=COLUMNS), "orc") for place in places]
    client.add_partitions(sent)
    for added in client.get_partitions(db, "damaged", -1):
        damaged = bytearray(sound.getvalue())
        damaged[int(added.values[0])] ^= 0x10
        (path_of(added) / "data").write_bytes(damaged)
    text_table(client, db, "later", "a int", [(1,)])

    errors = server.cli("analyze", db, status=1).stderr
    assert "/data: the ORC library crashed on it" in errors
    assert flags(client.get_table(db, "later"))
    assert any(flags(one) for one in client.get_partitions(db, "damaged", -1))
