"""Keeps docs/methods.md in step with the IDL and the server."""

import pytest
from thrift.Thrift import TApplicationException, TMessageType

from statstore_thrift.requests import ttypes as r
from support.idl import METHODS, documented_methods

DOCUMENTED = documented_methods()


def test_the_manual_lists_exactly_the_methods_of_the_idl_once_each():
    assert sorted(DOCUMENTED["Supported"] + DOCUMENTED["Answered empty"]) == sorted(METHODS)
    assert not set(DOCUMENTED["Unsupported"]) & set(METHODS)


def test_each_unsupported_method_is_refused_by_name(client):
    assert "open_txns" in DOCUMENTED["Unsupported"]
    protocol = client._oprot
    for method in DOCUMENTED["Unsupported"]:
        protocol.writeMessageBegin(method, TMessageType.CALL, 0)
        r.AlterTableResponse().write(protocol)
        protocol.trans.flush()
        with pytest.raises(TApplicationException, match=f"Invalid method name: '{method}'"):
            client.recv_getName()
