"""The Connect protocol's bytes: messages, stream envelopes, errors and timeouts.

See https://connectrpc.com/docs/protocol.
"""

import base64
import json
import re
import struct
from typing import Any, NamedTuple

from aiohttp import web
from google.protobuf import json_format
from google.protobuf.message import DecodeError, Message
from google.rpc import code_pb2
from google.rpc.error_details_pb2 import ErrorInfo

from counterplay.errors import InvalidInputError, quote
from counterplay.protocol import ERROR_DOMAIN
from counterplay.server.http.json_mapping import json_fields, read_json
from counterplay.server.monitor import code_name
from counterplay.v1 import agent_service_pb2 as pb

_ENVELOPE = struct.Struct(">BI")  # flags, then the length of what follows
_END_OF_STREAM = 2
_HTTP_STATUSES: dict[int, int] = {
    code_pb2.INVALID_ARGUMENT: 400,
    code_pb2.FAILED_PRECONDITION: 400,
    code_pb2.UNAUTHENTICATED: 401,
    code_pb2.PERMISSION_DENIED: 403,
    code_pb2.NOT_FOUND: 404,
    code_pb2.RESOURCE_EXHAUSTED: 429,
    code_pb2.UNIMPLEMENTED: 501,
    code_pb2.UNAVAILABLE: 503,
    code_pb2.DEADLINE_EXCEEDED: 504,
}


class Codec(NamedTuple):
    is_json: bool
    streams: bool

    def read(self, request_class: type[Message], body: bytes) -> Message:
        data = _open_envelope(body) if self.streams else body
        try:
            if not self.is_json:
                return request_class.FromString(data)
            text = data.decode("utf-8-sig")
            if not text.lstrip().startswith("{"):
                raise json_format.ParseError("expected a JSON object, such as {}")
            return read_json(text, request_class)
        except (DecodeError, json_format.ParseError, UnicodeError) as error:
            cause = " ".join(str(error).split())
            raise InvalidInputError(
                "BAD_REQUEST", f"the request is not a valid {request_class.__name__}: {cause}"
            ) from None

    def write(self, message: Message) -> bytes:
        data = _json(json_fields(message)) if self.is_json else message.SerializeToString()
        return _envelope(0, data) if self.streams else data


CODECS = {
    "application/json": Codec(is_json=True, streams=False),
    "application/proto": Codec(is_json=False, streams=False),
    "application/connect+json": Codec(is_json=True, streams=True),
    "application/connect+proto": Codec(is_json=False, streams=True),
}


def read_timeout(request: web.Request) -> float | None:
    text = request.headers.get("Connect-Timeout-Ms")
    if text is None:
        return None
    if not re.fullmatch(r"[0-9]{1,10}", text):
        raise InvalidInputError(
            "BAD_REQUEST", f"Connect-Timeout-Ms: {quote(text)} is not a number of up to 10 digits"
        )
    return int(text) / 1000


def error_response(failure: pb.ItemError, status: int | None = None) -> web.Response:
    return web.Response(
        status=status or _HTTP_STATUSES.get(failure.code, 500),
        body=_json(_error(failure)),
        headers={"WWW-Authenticate": "Bearer"} if failure.code == code_pb2.UNAUTHENTICATED else {},
        content_type="application/json",
    )


def end_of_stream(failure: pb.ItemError | None) -> bytes:
    return _envelope(_END_OF_STREAM, _json({} if failure is None else {"error": _error(failure)}))


def _error(failure: pb.ItemError) -> dict[str, Any]:
    info = ErrorInfo(reason=failure.reason, domain=ERROR_DOMAIN)
    detail = {
        "type": info.DESCRIPTOR.full_name,
        "value": base64.b64encode(info.SerializeToString()).decode().rstrip("="),
        "debug": json_fields(info),
    }
    return {"code": code_name(failure.code), "message": failure.message, "details": [detail]}


def _json(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def _envelope(flags: int, data: bytes) -> bytes:
    return _ENVELOPE.pack(flags, len(data)) + data


def _open_envelope(body: bytes) -> bytes:
    data = body[_ENVELOPE.size :]
    if body[: _ENVELOPE.size] != _ENVELOPE.pack(0, len(data)):
        raise InvalidInputError(
            "BAD_REQUEST",
            "a streaming call's body is a zero byte, the message's length in four big-endian "
            "bytes, and then the message, uncompressed",
        )
    return data
