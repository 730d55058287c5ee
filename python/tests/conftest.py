"""The tests call a running `saidso serve`, whose address is in SAIDSO_ADDRESS."""

import contextlib
import os
import socket
import socketserver
import threading
from collections.abc import Iterator

import pytest


class Relay(socketserver.ThreadingTCPServer):
    """Passes loopback connections on to the server, and drops each after its share of uploaded bytes."""

    daemon_threads = True

    def __init__(self, upstream: str) -> None:
        super().__init__(("127.0.0.1", 0), socketserver.BaseRequestHandler)
        host, port = upstream.rsplit(":", 1)
        self._upstream = (host, int(port))
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.allowances: list[int] = []
        self.refusing = False

    def finish_request(self, request: socket.socket, client_address: object) -> None:
        if self.refusing:
            return
        allowance = self.allowances.pop(0) if self.allowances else float("inf")
        with socket.create_connection(self._upstream) as server:
            threading.Thread(target=_copy, args=(server, request, float("inf")), daemon=True).start()
            _copy(request, server, allowance)


def _copy(source: socket.socket, sink: socket.socket, allowance: float) -> None:
    with contextlib.suppress(OSError):
        while allowance > 0 and (data := source.recv(16_384)):
            sink.sendall(data)
            allowance -= len(data)
    for end in (source, sink):
        with contextlib.suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)


@pytest.fixture(scope="session")
def address() -> str:
    return os.environ["SAIDSO_ADDRESS"]


@pytest.fixture
def relay(address: str) -> Iterator[Relay]:
    with Relay(address) as relay:
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        yield relay
        relay.shutdown()
