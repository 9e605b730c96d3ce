"""Protobuf's JSON mapping, several times as fast as `json_format`, which checks entry by entry."""

import base64
import json
import math
import re
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from google.protobuf import json_format
from google.protobuf.descriptor import FieldDescriptor as Field
from google.protobuf.duration_pb2 import Duration
from google.protobuf.message import Message

Convert = Callable[[Any], Any]

_PLAIN_TYPES = {
    Field.TYPE_STRING: str,
    Field.TYPE_BOOL: bool,
    Field.TYPE_INT32: int,
    Field.TYPE_INT64: int,
}
_WHOLE_NUMBER = re.compile(r"-?[0-9]+")


def read_json(text: str, message_class: type[Message]) -> Message:
    """As `json_format.Parse`, which is left to read unusual spellings and to explain mistakes."""
    try:
        # As tuples, objects keep any key that is given twice.
        pairs = json.loads(text, object_pairs_hook=tuple)
        return message_class(**_arguments(message_class.DESCRIPTOR, pairs))
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
        return json_format.Parse(text, message_class())


def _arguments(descriptor: Any, pairs: Any) -> dict[str, Any]:
    if type(pairs) is not tuple:
        raise TypeError
    readers, arguments, filled = _readers(descriptor), {}, set()
    for key, value in pairs:
        name, slot, kind, read = readers[key]
        arguments[name] = value if type(value) is kind else read(value)
        filled.add(slot)
    if len(filled) < len(pairs):
        raise ValueError
    return arguments


@cache
def _readers(descriptor: Any) -> dict[str, tuple[str, str, type | None, Convert]]:
    """By key: the field, the oneof that it fills, the type taken as it is, and how else to read."""
    readers = {}
    for field in descriptor.fields:
        kind, read = _PLAIN_TYPES.get(field.type), _reader(field)
        if field.is_repeated:
            kind, read = None, partial(_read_list, kind, read)
        slot = (field.containing_oneof or field).name
        readers[field.name] = readers[field.json_name] = field.name, slot, kind, read
    return readers


def _reader(field: Any) -> Convert:
    if field.message_type is Duration.DESCRIPTOR:
        return _read_duration
    if field.message_type:
        return partial(_arguments, field.message_type)
    if field.type == Field.TYPE_BYTES:
        return partial(base64.b64decode, validate=True)
    return _read_whole_number if field.type == Field.TYPE_INT64 else _refuse


def _read_list(kind: type | None, read: Convert, values: Any) -> list[Any]:
    if type(values) is not list:
        raise TypeError
    return values if {*map(type, values)} == {kind} else [*map(read, values)]


def _read_duration(text: Any) -> Duration:
    (duration := Duration()).FromJsonString(text)
    return duration


def _read_whole_number(text: Any) -> int:
    return int(text) if _WHOLE_NUMBER.fullmatch(text) else _refuse(text)


def _refuse(value: Any) -> int:
    raise TypeError


def json_fields(message: Message) -> dict[str, Any]:
    """As `json_format.MessageToDict`, for the kinds of field that the schema's responses have."""
    fields = {}
    for field, value in message.ListFields():
        key, write = _writer(field)
        fields[key] = write(value) if write else value
    return fields


@cache
def _writer(field: Any) -> tuple[str, Convert | None]:
    write: Convert | None = None
    if field.message_type is Duration.DESCRIPTOR:
        write = Duration.ToJsonString
    elif field.message_type and field.message_type.GetOptions().map_entry:
        return field.json_name, dict
    elif field.message_type:
        write = json_fields
    elif field.enum_type:
        write = {value.number: value.name for value in field.enum_type.values}.get
    elif field.type == Field.TYPE_INT64:
        write = str
    elif field.type == Field.TYPE_DOUBLE:
        write = _write_number
    if field.is_repeated:
        return field.json_name, lambda values: [*map(write, values)] if write else values[:]
    return field.json_name, write


def _write_number(number: float) -> float | str:
    return number if math.isfinite(number) else json.dumps(number)
