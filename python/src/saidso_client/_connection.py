"""How both clients reach a server."""

import os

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


def address(target: str, tls: grpc.ChannelCredentials | None) -> tuple[str, grpc.ChannelCredentials | None]:
    """Accept the URLs of `saidso --server` as well as gRPC's own targets."""
    if target.startswith("https://"):
        return target.removeprefix("https://").rstrip("/"), tls or grpc.ssl_channel_credentials()
    return target.removeprefix("http://").rstrip("/"), tls


def metadata(token: str | None) -> tuple[tuple[str, str], ...]:
    token = token or os.environ.get("SAIDSO_TOKEN")
    return (("authorization", f"Bearer {token.strip()}"),) if token else ()
