"""The tests call a running `saidso serve`, whose address is in SAIDSO_ADDRESS."""

import contextlib
import os
import socket
import socketserver
import threading
from collections.abc import Callable, Iterator

import pytest


class Relay(socketserver.ThreadingTCPServer):
    """Passes connections on to the server, and drops one as each allowance of uploaded bytes runs out."""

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
        with socket.create_connection(self._upstream) as server:
            threading.Thread(target=_copy, args=(server, request, lambda _: True), daemon=True).start()
            _copy(request, server, self._spend)

    def _spend(self, count: int) -> bool:
        if self.allowances:
            self.allowances[0] -= count
            if self.allowances[0] <= 0:
                del self.allowances[0]
                return False
        return True


def _copy(source: socket.socket, sink: socket.socket, may_pass: Callable[[int], bool]) -> None:
    with contextlib.suppress(OSError):
        while (data := source.recv(16_384)) and may_pass(len(data)):
            sink.sendall(data)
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
