"""Listening on an address, and running the app there."""

import errno
import os
import socket

import uvicorn
from fastapi import FastAPI

from eigenfaces.errors import InputError
from eigenfaces.web.guard import check_token, is_loopback


def listen(host: str, port: int, token: str | None) -> socket.socket:
    """A listening socket; port 0 takes any free one. An address beyond loopback needs a token."""
    if token is not None:
        check_token(token)
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot listen on {host!r}: no such address is known") from error
    family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    if token is None and not is_loopback(str(address[0])):
        raise InputError(
            f"other machines can reach {host}, so it needs a token: set EIGENFACES_TOKEN to a long random"
            " text, such as `openssl rand -hex 16` prints"
        )
    try:
        listener = socket.create_server(address, family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"port {port} is already in use; choose another with --port") from error
        raise InputError(f"cannot listen on {host}, port {port}: {os.strerror(error.errno or 0)}") from error
    # Connections inherit this. Without it each reply's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = socket.gethostname() if host in ("0.0.0.0", "::") else host
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_for(app: FastAPI) -> uvicorn.Server:
    """Start it with `run([listener])`."""
    config = uvicorn.Config(
        app,
        http="h11",  # httptools is quicker, but takes headers of any size
        ws="none",
        access_log=False,  # it would keep the names of people who were forgotten
        log_level="error",
        server_header=False,
        timeout_keep_alive=75,  # longer than clients and proxies keep an idle connection
    )
    return uvicorn.Server(config)
