"""What the package raises."""

from collections.abc import Iterator
from contextlib import contextmanager

from thrift.Thrift import TException
from thrift.transport.TTransport import TTransportException

from statstore_thrift.requests import ttypes as declared


class Error(Exception):
    """Any failure. The message names the cause."""


class NotFoundError(Error):
    """There is no such table or run."""


class InvalidInputError(Error):
    """An argument, such as a query or an address, is malformed."""


class UnavailableError(Error):
    """The server cannot be reached. The connection is of no more use."""


class LoginError(Error):
    """The server refused the login, or there is no Kerberos ticket."""


@contextmanager
def translated(address: str) -> Iterator[None]:
    """Turns Thrift's exceptions into those above."""
    try:
        yield
    except declared.NoSuchObjectException as error:
        raise NotFoundError(error.message) from None
    except declared.InvalidInputException as error:
        raise InvalidInputError(error.message) from None
    except (TTransportException, OSError) as error:
        cause = getattr(error, "inner", None) or error
        raise UnavailableError(f"cannot reach the server at {address}: {cause}") from error
    except TException as error:
        raise Error(error.message) from None
