"""How both clients reach a server."""

import os
from types import ModuleType
from typing import Any

import grpc

DEFAULT_TARGET = "127.0.0.1:50051"

CHANNEL_OPTIONS: list[tuple[str, int | str]] = [
    ("grpc.max_receive_message_length", -1),
    # Spreads calls over the replicas behind a headless service.
    ("grpc.lb_policy_name", "round_robin"),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 2_000),
    # Pings find a server that vanished without closing the connection.
    ("grpc.keepalive_time_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),
]


def channel(api: ModuleType, target: str, tls: grpc.ChannelCredentials | None) -> Any:
    """A channel of `grpc` or `grpc.aio`, to a URL of `saidso --server` or one of gRPC's own targets."""
    if target.startswith("https://"):
        target, tls = target.removeprefix("https://"), tls or grpc.ssl_channel_credentials()
    target = target.removeprefix("http://").rstrip("/")
    if tls:
        return api.secure_channel(target, tls, CHANNEL_OPTIONS)
    return api.insecure_channel(target, CHANNEL_OPTIONS)


def metadata(token: str | None) -> tuple[tuple[str, str], ...]:
    token = token or os.environ.get("SAIDSO_TOKEN")
    return (("authorization", f"Bearer {token.strip()}"),) if token else ()
