"""What both clients share: channel settings, and errors read back from statuses."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import cast

import grpc
from google.protobuf.message import DecodeError
from google.rpc.error_details_pb2 import ErrorInfo
from google.rpc.status_pb2 import Status

from counterplay.clients.results import Answer
from counterplay.errors import CounterplayError, InvalidInputError, UnavailableError
from counterplay.protocol import DEFAULT_HOST, DEFAULT_PORT, ERROR_CLASSES
from counterplay.v1 import agent_service_pb2 as pb

DEFAULT_ADDRESS = f"{DEFAULT_HOST}:{DEFAULT_PORT}"
READY_POLL_SECONDS = 0.02
CHANNEL_OPTIONS = (
    # A full batch with its candidates can pass gRPC's 4 MiB.
    ("grpc.max_receive_message_length", 64 * 2**20),
    # gRPC's own back-off grows to two minutes, long after a restarted server is back.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 2000),
)


@contextmanager
def translating_errors(address: str) -> Iterator[None]:
    try:
        yield
    except grpc.RpcError as error:
        raise _read_error(error, address) from None


def read_batch(response: pb.BatchChooseMovesResponse) -> list[Answer | CounterplayError]:
    return [
        _error(result.error.code, result.error.reason, result.error.message)
        if result.HasField("error")
        else Answer.from_message(result.response)
        for result in response.results
    ]


def sharing_timeout(
    messages: Iterable[pb.BatchChooseMovesRequest], timeout: float | None
) -> Iterator[tuple[pb.BatchChooseMovesRequest, float | None]]:
    """Each message, with the time that those before it have left."""
    started = time.monotonic()
    for message in messages:
        yield message, None if timeout is None else max(started + timeout - time.monotonic(), 0)


def attempts(address: str, timeout: float) -> Iterator[float]:
    """The time left for each try at reaching a server. Raises when there is none."""
    ends = time.monotonic() + timeout
    while (left := ends - time.monotonic()) > 0:
        yield left
    raise UnavailableError("NOT_READY", f"no server was ready at {address} within {timeout:g} s")


def _read_error(error: grpc.RpcError, address: str) -> CounterplayError:
    code, message = error.code(), error.details() or ""
    info = ErrorInfo()
    # Not `rpc_status.from_call`, which raises if a proxy has reworded the message.
    for key, value in cast("Iterable[tuple[str, bytes]]", error.trailing_metadata() or ()):
        if key == "grpc-status-details-bin":
            with suppress(DecodeError):  # the server may be a stranger's
                for detail in Status.FromString(value).details:
                    if detail.Unpack(info):
                        return _error(code.value[0], info.reason, message)
    # With no ErrorInfo, it came from gRPC itself.
    if code is grpc.StatusCode.UNAVAILABLE:
        return UnavailableError("UNREACHABLE", f"cannot reach a server at {address}: {message}")
    if code is grpc.StatusCode.DEADLINE_EXCEEDED:
        return UnavailableError(code.name, f"no answer from {address} within the timeout")
    if code is grpc.StatusCode.RESOURCE_EXHAUSTED:
        return InvalidInputError("MESSAGE_TOO_LARGE", message)
    return _error(code.value[0], code.name, message)


def _error(status: int, reason: str, message: str) -> CounterplayError:
    return ERROR_CLASSES.get(status, CounterplayError)(reason, message)
