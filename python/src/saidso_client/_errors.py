"""Failed calls."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

import grpc
from google.rpc.error_details_pb2 import RetryInfo
from grpc_status import rpc_status


class SaidsoError(Exception):
    """A whole call failed. A fault in one hypothesis or term is reported in its answer instead."""

    def __init__(self, code: grpc.StatusCode, message: str, invites_retry: bool = False) -> None:
        super().__init__(code, message, invites_retry)
        self.code = code
        self.message = message
        self.invites_retry = invites_retry
        """The server is full or draining, and says that the same call can succeed later."""

    def __str__(self) -> str:
        return f"{self.code.name}: {self.message}"


@contextmanager
def translated() -> Iterator[None]:
    try:
        yield
    except grpc.RpcError as error:
        call = cast(grpc.Call, error)
        status = rpc_status.from_call(call)
        invites_retry = status is not None and any(part.Is(RetryInfo.DESCRIPTOR) for part in status.details)
        raise SaidsoError(call.code(), call.details(), invites_retry) from error
