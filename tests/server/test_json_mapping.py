"""Our JSON mapping against protobuf's own, over the whole schema."""

import json

import pytest
from google.protobuf import json_format
from google.protobuf.descriptor import FieldDescriptor as Field
from hypothesis import given
from hypothesis import strategies as st

from counterplay.server.http import json_mapping
from counterplay.server.http.json_mapping import json_fields, read_json
from counterplay.v1 import agent_service_pb2 as pb

METHODS = list(pb.DESCRIPTOR.services_by_name["AgentService"].methods)
SCALARS = {
    Field.TYPE_STRING: st.text(max_size=3),
    Field.TYPE_BYTES: st.binary(max_size=5),
    Field.TYPE_BOOL: st.booleans(),
    Field.TYPE_INT32: st.integers(-(2**31), 2**31 - 1),
    Field.TYPE_INT64: st.integers(-(2**63), 2**63 - 1),
    Field.TYPE_DOUBLE: st.floats(),
    Field.TYPE_ENUM: st.sampled_from(pb.StopReason.values()),
}
ODD_VALUES = (
    *("null", "true", "1", "1.0", "1.5", "NaN", "1" + "0" * 30, "{}", "[]", "[null]", "[[]]"),
    *('"7"', '" 7"', '"1_0"', '"1e2"', '"2s"', '"1e999s"', '"_-8"', '"\\ud800"', '"true"'),
    *('["a",1]', "[true,0]", '[1,"2"]', "[1,true]", "[{}]", '[["game","go"]]', '{"seconds":1}'),
)


def values_of(field):
    inner = field.message_type
    if inner and inner.GetOptions().map_entry:
        return st.dictionaries(st.text(max_size=3), st.text(max_size=3), max_size=2)
    if inner and inner.name == "Duration":
        one = st.fixed_dictionaries({"seconds": st.integers(0, 99), "nanos": st.integers(0, 10**8)})
    else:
        one = fields_of(inner) if inner else SCALARS[field.type]
    return st.lists(one, max_size=2) if field.is_repeated else one


def fields_of(descriptor):
    return st.fixed_dictionaries({}, optional={f.name: values_of(f) for f in descriptor.fields})


def messages(descriptors):
    return st.one_of(
        fields_of(each).map(lambda fields, name=each.name: getattr(pb, name)(**fields))
        for each in descriptors
    )


def outcome(read, text):
    try:
        return read(text)
    except json_format.ParseError as error:
        return str(error)


def assert_read_alike(text, kind):
    expected = outcome(lambda text: json_format.Parse(text, kind()), text)
    assert outcome(lambda text: read_json(text, kind), text) == expected, text


@given(messages(method.output_type for method in METHODS))
def test_a_response_is_written_as_protobuf_writes_it(response):
    assert json.dumps(json_fields(response)) == json.dumps(json_format.MessageToDict(response))


@given(messages(method.input_type for method in METHODS), st.booleans())
def test_a_usual_request_is_read_without_the_slow_reader(request_message, has_underscores):
    text = json_format.MessageToJson(request_message, preserving_proto_field_name=has_underscores)
    with pytest.MonkeyPatch.context() as patch:
        patch.delattr(json_mapping, "json_format")
        assert read_json(text, type(request_message)) == request_message


def odd_objects(descriptor):
    for field in descriptor.fields:
        key, inner = f'"{field.json_name}"', field.message_type
        values = [*ODD_VALUES]
        if inner and inner.name != "Duration":
            values += [f"[{each}]" if field.is_repeated else each for each in odd_objects(inner)]
        yield from (f"{{{key}:{value}}}" for value in values)


@pytest.mark.parametrize("method", METHODS, ids=lambda method: method.name)
def test_an_odd_value_in_any_field_is_read_or_refused_as_protobuf_does(method):
    for text in odd_objects(method.input_type):
        assert_read_alike(text, getattr(pb, method.input_type.name))


@pytest.mark.parametrize(
    "text",
    [
        '{"game":"go","game":"hex"}',
        '{"candidateCount":1,"candidate_count":2}',
        '{"position":{},"view":{}}',
        '{"position":null,"view":{}}',
        '{"gmae":"go"}',
        '{"game":' + "[" * 100_000,
    ],
    ids=lambda text: text[:30],
)
def test_an_odd_object_is_read_or_refused_as_protobuf_does(text):
    assert_read_alike(text, pb.ChooseMoveRequest)
