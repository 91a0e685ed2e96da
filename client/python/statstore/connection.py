"""One connection, with the generated client on it."""

import os
from collections.abc import Callable
from typing import Any, TypeVar

from thrift.protocol.TBinaryProtocol import TBinaryProtocolAccelerated

from statstore.errors import InvalidInputError, translated
from statstore.transport import LARGEST_REPLY, open_transport
from statstore_thrift.service import StatStore

Self = TypeVar("Self", bound="Connection")


class Connection:
    """Calls block and are not retried. For one thread at a time."""

    def __init__(self, uri: str | None = None, timeout: float | None = 600) -> None:
        self.uri = uri = uri or os.environ.get("STATSTORE_SERVER") or "thrift://127.0.0.1:9083"
        self._address = uri.partition("?")[0]
        with translated(self._address):
            self._transport = open_transport(uri, timeout)
        protocol = TBinaryProtocolAccelerated(self._transport, string_length_limit=LARGEST_REPLY)
        self.thrift: Any = StatStore.Client(protocol)
        """The generated client, for every other call. It raises Thrift's own exceptions."""

    def call(self, method: Callable[..., Any], *arguments: object) -> Any:
        """Calls a method of `thrift`, and raises this package's errors."""
        with translated(self._address):
            return method(*arguments)

    def close(self) -> None:
        self._transport.close()

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def table_fields(name: str) -> dict[str, str]:
    """The fields of a request for "table", "database.table" or "catalog.database.table"."""
    parts = name.replace("`", "").split(".")
    if len(parts) > 3:
        raise InvalidInputError(f"'{name}' is not a table's name")
    named = zip(("table", "database", "catalog"), reversed(parts), strict=False)
    return {"database": "default"} | dict(named)
