"""Opens a connection from an address, as the command line takes it."""

import ssl
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from puresasl import SASLError
from thrift.transport import TSocket, TSSLSocket, TTransport

from statstore.errors import InvalidInputError, LoginError

DEFAULT_PORT = 9083
LARGEST_REPLY = 2**31 - 1
SETTINGS = ("tls", "ca", "cert", "key", "user", "password_file", "principal")


def _require(holds: bool, rule: str) -> None:
    # No value is repeated, as it may be a password in the wrong place.
    if not holds:
        raise InvalidInputError(f"in a server's address, {rule}")


def _parse(uri: str) -> tuple[str, int, dict[str, str]]:
    address, _, query = uri.partition("?")
    form = "the form is thrift://HOST:PORT?NAME=VALUE&..."
    try:
        parts = urlsplit(address if "://" in address else f"thrift://{address}")
        host, port = parts.hostname or "", parts.port or DEFAULT_PORT
    except ValueError:
        raise InvalidInputError(f"in a server's address, {form}") from None
    _require(parts.scheme == "thrift" and bool(host) and "@" not in parts.netloc, form)
    settings = dict(item.partition("=")[::2] for item in query.split("&") if query)
    _require(
        all(name in SETTINGS and value for name, value in settings.items()),
        f"each setting is NAME=VALUE, and the names are {', '.join(SETTINGS)}",
    )
    _require(settings.get("tls", "true") == "true", "tls can only be true")
    _require(
        ("user" in settings) == ("password_file" in settings), "user and password_file go together"
    )
    _require(not {"user", "principal"} <= settings.keys(), "give user or principal, not both")
    _require("key" not in settings or "cert" in settings, "key needs cert")
    return host, port, settings


def _socket(host: str, port: int, settings: dict[str, str]) -> Any:
    if not settings.keys() & {"tls", "ca", "cert", "user"}:
        return TSocket.TSocket(host, port)
    context = ssl.create_default_context(cafile=settings.get("ca"))
    if "cert" in settings:
        context.load_cert_chain(settings["cert"], settings.get("key"))
    return TSSLSocket.TSSLSocket(host, port, ssl_context=context, server_hostname=host)


def _login(host: str, settings: dict[str, str]) -> dict[str, str] | None:
    if "user" in settings:
        password = Path(settings["password_file"]).read_text("utf-8-sig").rstrip("\r\n")
        login = {"mechanism": "PLAIN", "username": settings["user"], "password": password}
        return {"host": host, "service": "hive"} | login
    if "principal" in settings:
        service, _, instance = settings["principal"].partition("@")[0].partition("/")
        _require(bool(instance), "the principal is SERVICE/HOST@REALM")
        return {"host": instance.replace("_HOST", host), "service": service, "mechanism": "GSSAPI"}
    return None


def open_transport(uri: str, timeout: float | None) -> Any:
    host, port, settings = _parse(uri)
    try:
        socket, login = _socket(host, port, settings), _login(host, settings)
    except (OSError, UnicodeError) as error:
        files = [settings[name] for name in ("ca", "cert", "key") if name in settings]
        raise InvalidInputError(
            f"cannot use {' or '.join([*files, 'a password file'])}: {error}"
        ) from None
    socket.setTimeout(timeout and timeout * 1000)
    try:
        if login:
            transport = TTransport.TSaslClientTransport(
                socket, max_frame_size=LARGEST_REPLY, **login
            )
        else:
            transport = TTransport.TBufferedTransport(socket)
        transport.open()
    except Exception as error:
        if socket.handle:
            socket.close()
        # The Kerberos binding has exceptions of its own, and may not be installed. Thrift has none
        # for a refusal.
        local = isinstance(error, SASLError) or type(error).__module__ == "kerberos"
        if local or "SASL negotiation status" in str(error):
            raise LoginError(f"cannot log in to {host}: {error}") from error
        raise
    return transport
