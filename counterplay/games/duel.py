"""Rules shared by games of two seats that end in a win, a loss or a draw."""

from counterplay.games.game import OVER
from counterplay.jit import Floats, Ints, compiled

# Their states begin with these two words.
TURN, RESULT = 0, 1
# A result is one of these, or `winner + 1`.
UNDECIDED, DRAW = 0, 3
# A cell holds this, or `seat + 1`.
EMPTY = 0


@compiled
def to_move(config: Ints, state: Ints) -> int:
    return OVER if state[RESULT] else state[TURN]


@compiled
def returns(config: Ints, state: Ints, totals: Floats) -> None:
    lead = (state[RESULT] == 1) - (state[RESULT] == 2)
    totals[0], totals[1] = lead, -lead


@compiled
def result_of_lead(lead: float) -> int:
    """The result when seat 0 finishes `lead` points ahead."""
    return 1 if lead > 0 else 2 if lead < 0 else DRAW


@compiled
def estimate_from_lead(seat: int, lead: float, values: Floats) -> None:
    """Squashes how far `seat` is ahead into an expected return. A lead of 1 gives 0.5."""
    values[seat] = lead / (1 + abs(lead))
    values[1 - seat] = -values[seat]


@compiled
def observe_cell(planes: Floats, cells: int, cell: int, content: int, seat: int) -> None:
    """Fills one cell of three planes: the seat's stones, the other's, and the seat's number."""
    planes[cell] = content == seat + 1
    planes[cells + cell] = content == 2 - seat
    planes[2 * cells + cell] = seat
