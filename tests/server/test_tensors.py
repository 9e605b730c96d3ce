import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from counterplay.clients.observations import observation_fields
from counterplay.errors import InvalidInputError
from counterplay.server.tensors import TensorFormat
from counterplay.v1 import agent_service_pb2 as pb

finite = {"allow_nan": False, "allow_infinity": False}
FORMAT = TensorFormat("float32", (2, 3), 3)


def parse(tensors, fields, needs_mask=True):
    row, mask = tensors.read(pb.Observation(**fields), needs_mask)
    return tensors.stack([row], [mask])


@given(
    arrays(st.sampled_from(["uint8", "<f4", ">f4"]), array_shapes(max_side=4), elements=finite),
    st.lists(st.booleans(), min_size=1, max_size=9).filter(any),
)
def test_an_array_arrives_as_it_was_whatever_its_layout(array, mask):
    for sent in (array, array.T, array[::-1]):
        tensors = TensorFormat(sent.dtype.name, sent.shape, len(mask))
        rows, masks = parse(tensors, observation_fields(sent, mask))
        assert rows.dtype == np.dtype(sent.dtype.name)
        assert (rows.tolist(), masks.tolist()) == ([sent.tolist()], [mask])


@given(
    st.fixed_dictionaries(
        {},
        optional={
            "dtype": st.text() | st.sampled_from(["float64", "O", "f4", "uint8"]),
            "shape": st.lists(st.integers(-(2**31), 2**31 - 1), max_size=200),
            "data": st.binary(max_size=48) | st.binary(min_size=24, max_size=24),
            "action_mask": st.lists(st.booleans(), max_size=4),
        },
    )
)
def test_a_message_is_read_only_if_sound_and_else_refused_by_a_field_at_fault(changes):
    fields = {"dtype": "float32", "shape": [2, 3], "data": bytes(24), "action_mask": [True] * 3}
    dtype, shape, data, mask = (fields := fields | changes).values()
    soundness = {
        "dtype": dtype == "float32",
        "shape": shape == [2, 3],
        "data": len(data) == 24 and np.isfinite(np.frombuffer(data, "<f4")).all(),
        "action_mask": len(mask) == 3 and any(mask),
    }
    faults = [name for name, is_sound in soundness.items() if not is_sound]
    if not faults:
        assert parse(FORMAT, fields)[0].astype("<f4").tobytes() == data
        return
    with pytest.raises(InvalidInputError, match=rf"^observation\.({'|'.join(faults)}): ") as error:
        parse(FORMAT, fields)
    assert len(error.value.message) < 900


@pytest.mark.parametrize("number", [np.nan, np.inf, -np.inf])
def test_a_number_that_is_not_finite_is_named_with_its_place(number):
    seen = np.zeros((2, 3), np.float32)
    seen[1, 2] = number
    with pytest.raises(InvalidInputError, match=rf"has {number} at \[1, 2\]"):
        parse(FORMAT, observation_fields(seen, None), needs_mask=False)
