"""Hive's serialised partition expressions."""

import pytest
from thrift.Thrift import TApplicationException

from statstore_thrift.requests import ttypes as r
from support import java_vector
from support.objects import partition, table

ROWS = [["abc", "-10"], ["abc", "-5"], ["abc", ""], ["abd", "-10"]]


@pytest.fixture(params=["3/4", "5"])
def image(request, client, db):
    client.create_table(table(db, "t", keys="ds string; hr int"))
    client.add_partitions([partition(db, "t", *row) for row in ROWS])
    return java_vector("kryo", kryo=request.param, expr="ds = 'abc' AND hr < -5 (string, int)")


def drop(client, db, *images, if_exists=True):
    parts = r.RequestPartsSpec(exprs=[r.DropPartitionsExpr(image) for image in images])
    return client.drop_partitions_req(r.DropPartitionsRequest(db, "t", parts, True, if_exists))


def test_an_expression_selects_and_drops_exactly_its_matches(client, db, image):
    found = client.get_partitions_by_expr(r.PartitionsByExprRequest(db, "t", image))
    assert [p.values for p in found.partitions] == ROWS[:1] and not found.hasUnknownPartitions
    assert [p.values for p in drop(client, db, image).partitions] == ROWS[:1]
    assert len(client.get_partition_names(db, "t", -1)) == 3
    with pytest.raises(r.NoSuchObjectException):
        drop(client, db, image, if_exists=False)


def test_what_cannot_be_decoded_makes_a_read_fall_back_and_a_drop_fail(client, db, image):
    other_key = java_vector("kryo", kryo="5", expr="x = 300 (bigint)")
    wrong_type = java_vector("kryo", kryo="5", expr="ds = 258 (smallint)")
    for bad in (image.replace(b"LessTha", b"LessThe"), image + b"\0", other_key, wrong_type):
        with pytest.raises(TApplicationException) as raised:
            client.get_partitions_spec_by_expr(r.PartitionsByExprRequest(db, "t", bad))
        assert raised.value.type == TApplicationException.UNKNOWN_METHOD
        with pytest.raises(r.MetaException, match="partition expression"):
            drop(client, db, image, bad)
    for no_filter in (b"", b"\xff", b"()"):
        with pytest.raises(r.MetaException):
            drop(client, db, no_filter)
    assert len(client.get_partition_names(db, "t", -1)) == len(ROWS)
