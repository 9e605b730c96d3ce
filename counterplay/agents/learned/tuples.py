"""N-tuples. A cell's code is the first plane that marks it, and a tuple's codes pick its row."""

from counterplay.agents.learned.model import Choices, Model
from counterplay.jit import Floats, Ints, compiled
from counterplay.jit.bits import either


@compiled
def read_codes(model: Model, seen: Floats, codes: Ints) -> None:
    planes, cells = model.layout.planes, len(codes)
    for cell in range(cells):
        codes[cell] = planes
    for plane in range(planes - 1, -1, -1):
        marks = seen[plane * cells :]
        for cell in range(cells):
            codes[cell] = either(marks[cell] != 0, plane, codes[cell])


@compiled
def list_tuples(model: Model, codes: Ints, indices: Ints, amounts: Floats) -> int:
    planes, tuples = model.layout.planes, model.tuples
    at = count = 0
    while at < len(tuples):
        row = 0
        for place in range(at + 2, at + 2 + tuples[at + 1]):
            row = row * (planes + 1) + codes[tuples[place]]
        indices[count], amounts[count] = tuples[at] + row, 1.0
        at, count = at + 2 + tuples[at + 1], count + 1
    return count


@compiled
def value_change(model: Model, choices: Choices, listed: int) -> tuple[float, bool]:
    """From the board of the list `listed` to that of `next_codes`, if few cells differ."""
    old, new, changed, count = choices.codes, choices.next_codes, choices.changed, 0
    for cell in range(len(old)):
        changed[count] = cell
        count += old[cell] != new[cell]
    if count > len(old) // 16:
        return 0.0, False
    starts, shifts, change = model.touch_starts, choices.shifts, 0.0
    for index in range(count):
        cell = changed[index]
        for touch in range(starts[cell], starts[cell + 1]):
            shifts[model.touched[touch]] += (new[cell] - old[cell]) * model.place_values[touch]
    rows = choices.indices[listed * model.layout.room :]
    for index in range(count):
        for touch in range(starts[changed[index]], starts[changed[index] + 1]):
            which = model.touched[touch]
            change += model.weights[rows[which] + shifts[which]] - model.weights[rows[which]]
            shifts[which] = 0  # a tuple with two changed cells counts once
    return change, True
