"""The moves lately made, in a ring. Each is linked to the decision that followed it."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from counterplay.agents.network.design import Input
from counterplay.games import Game
from counterplay.jit import Ints, kernel
from counterplay.training.deep.tables import Outcome, Turn

# In place of the serial number of the decision that follows:
WAITING = -1  # it is still to come
ENDED = -2  # the rules ended the game first
NO_MOVE = -3  # this entry is only an observation: a game's earliest frames, or its cut-off end
_NONE = np.zeros(0, np.int64)


class Transitions(NamedTuple):
    """A move's target is `rewards + discounts * value(landings)`."""

    rewards: NDArray[np.float32]
    discounts: NDArray[np.float32]  # zero after the end, and negative if the other seat moves there
    landings: Ints


def entry_bytes(game: Game[Any], seen: Input) -> int:
    turn, stack = Turn.blank(game, seen, 1), getattr(game, "frame_stack", 1)
    return int(turn.observations.nbytes // stack + turn.masks.nbytes + 8 * stack + 40)


class Experience:
    """An entry's serial number counts up for ever, and its slot is that modulo the capacity.

    A lane is the decisions of one seat at one table, so a move is paid all that its seat gets until
    that seat's next decision. With `shared_lanes`, for two seats whose rewards cancel, a lane has
    both seats' decisions, and the other's value counts against the mover.
    """

    def __init__(
        self, capacity: int, turn: Turn, seats: int, stack: int, shared_lanes: bool = False
    ) -> None:
        assert stack in (1, 4)
        tables, *shape = turn.observations.shape
        self.capacity, self.count = capacity, 0
        self._shape, self._stack, self._shared_lanes = shape, stack, shared_lanes
        self._tables = np.arange(tables)
        # A frame is kept once, however many stacks it is in.
        self._frames = np.zeros((capacity, math.prod(shape) // stack), turn.observations.dtype)
        self._stacks = np.zeros((capacity, stack), np.int64)  # serials, oldest first
        self.masks = np.zeros((capacity, turn.masks.shape[1]), bool)
        self.moves, self.following = np.zeros((2, capacity), np.int64)
        self.seats = np.zeros(capacity, np.int16)
        self.rewards = np.zeros(capacity, np.float32)
        self.notes: dict[str, NDArray[Any]] = {}  # what a learner keeps about each entry
        self._latest = np.full((tables, 1 if shared_lanes else seats), WAITING)  # by lane
        self.observations(_NONE)  # compiles

    @property
    def oldest(self) -> int:
        return max(0, self.count - self.capacity)

    def note(self, name: str, dtype: type, *shape: int) -> NDArray[Any]:
        return self.notes.setdefault(name, np.zeros((self.capacity, *shape), dtype))

    def add_moves(self, turn: Turn, moves: Ints) -> tuple[Ints, Ints]:
        """The new entries, and the earlier ones that they complete."""
        serials, completed = self._add(self._tables, turn)
        self.moves[serials % self.capacity] = moves
        return serials, completed

    def add_outcome(self, outcome: Outcome, rewards: NDArray[np.floating]) -> tuple[Ints, Ints]:
        """The entries made for cut-off ends, and those that the games' ends complete."""
        latest, added, completed = self._latest, [_NONE], [_NONE]
        if rewards.any():
            tables, lanes = np.nonzero(latest >= self.oldest)
            slots = latest[tables, lanes] % self.capacity
            self.rewards[slots] += rewards[tables, self.seats[slots]]
        if not outcome.ended.any():
            return _NONE, _NONE
        for table, seat, observation, mask in outcome.partings:  # a shared lane takes the first
            serial = latest[table, 0 if self._shared_lanes else seat]
            if serial >= self.oldest and self.following[serial % self.capacity] == WAITING:
                turn = Turn(observation[None], mask[None], np.array([seat]))
                last, before = self._add(np.array([table]), turn)
                self.following[last % self.capacity] = NO_MOVE
                added.append(last)
                completed.append(before)
        serials = latest[outcome.ended].ravel()
        serials = serials[
            (serials >= self.oldest) & (self.following[serials % self.capacity] == WAITING)
        ]
        self.following[serials % self.capacity] = ENDED
        latest[outcome.ended] = WAITING
        return np.concatenate(added), np.concatenate([*completed, serials])

    def observations(self, serials: Ints) -> NDArray[Any]:
        slots = serials % self.capacity
        if self._stack == 1:
            return self._frames.take(slots, axis=0).reshape(len(serials), *self._shape)
        pixels = np.empty((len(serials), self._frames.shape[1]), np.uint32)
        _interleave(self._frames, self._stacks[slots] % self.capacity, pixels)
        stacks = pixels.view(np.uint8).reshape(len(serials), *self._shape[1:], self._stack)
        return stacks.transpose(0, 3, 1, 2)

    def is_complete(self, serials: Ints) -> NDArray[np.bool_]:
        """Whether each is a move with its frames still here, and with what came of it."""
        slots = serials % self.capacity
        following = self.following[slots]
        is_held = (serials >= self.oldest) & (self._stacks[slots, 0] >= self.oldest)
        is_complete: NDArray[np.bool_] = is_held & ((following >= 0) | (following == ENDED))
        return is_complete

    def transitions(
        self, serials: Ints, steps: int, discount: float, passable: NDArray[np.bool_] | None = None
    ) -> Transitions:
        """Up to `steps` on from complete entries, and only through slots that are `passable`."""
        rewards, discounts = np.zeros(len(serials), "f4"), np.ones(len(serials), "f4")
        landings, going = serials.copy(), np.arange(len(serials))
        for _ in range(steps):
            slots = landings[going] % self.capacity
            rewards[going] += discounts[going] * self.rewards[slots]
            following = self.following[slots]
            discounts[going[following == ENDED]] = 0
            going, slots, following = (each[following >= 0] for each in (going, slots, following))
            landings[going], ahead = following, following % self.capacity
            discounts[going] *= np.where(
                self.seats[ahead] == self.seats[slots], discount, -discount
            )
            goes_on = (self.following[ahead] >= 0) | (self.following[ahead] == ENDED)
            going = going[goes_on if passable is None else goes_on & passable[ahead]]
        return Transitions(rewards, discounts, landings)

    def abandon_games(self) -> None:
        """The games under way will not go on, so their last moves stay incomplete."""
        self._latest[:] = WAITING

    def save(self) -> dict[str, NDArray[Any]]:
        held = {name: column[: self.count] for name, column in self._columns().items()}
        return held | {"latest": self._latest, "count": np.array(self.count)}

    def restore(self, saved: Mapping[str, NDArray[Any]]) -> None:
        self.count, self._latest[:] = int(saved["count"]), saved["latest"]
        for name, column in self._columns().items():
            column[: self.count] = saved[name]

    def _columns(self) -> dict[str, NDArray[Any]]:
        names = ("masks", "moves", "following", "seats", "rewards")
        own = {"frames": self._frames, "stacks": self._stacks}
        return own | {name: getattr(self, name) for name in names} | self.notes

    def _add(self, tables: Ints, turn: Turn) -> tuple[Ints, Ints]:
        lanes = 0 if self._shared_lanes else turn.seats
        before = self._latest[tables, lanes]
        # Adding must not overwrite the entry that it links from.
        is_linked = before >= max(0, self.count + len(tables) * self._stack - self.capacity)
        frames = turn.observations.reshape(len(tables), self._stack, -1)
        stacks = np.empty((len(tables), self._stack), np.int64)
        if self._stack > 1:
            stacks[:, :-1] = self._stacks[before % self.capacity, 1:]
            for row in np.flatnonzero(~is_linked):
                stacks[row, :-1] = self._append(frames[row, :-1], NO_MOVE)
        serials = stacks[:, -1] = self._append(frames[:, -1], WAITING)
        slots = serials % self.capacity
        self._stacks[slots], self.masks[slots], self.seats[slots] = stacks, turn.masks, turn.seats
        self._latest[tables, lanes] = serials
        self.following[before[is_linked] % self.capacity] = serials[is_linked]
        return serials, before[is_linked]

    def _append(self, frames: NDArray[Any], following: int) -> Ints:
        serials = np.arange(self.count, self.count + len(frames))
        slots, self.count = serials % self.capacity, self.count + len(frames)
        self._frames[slots], self.following[slots], self.rewards[slots] = frames, following, 0
        return serials


@kernel
def _interleave(frames: NDArray[np.uint8], slots: Ints, pixels: NDArray[np.uint32]) -> None:
    """Lays stacks of four out by pixel, as convolutions want them, many times faster than Torch."""
    for row in range(len(slots)):
        first, second = frames[slots[row, 0]], frames[slots[row, 1]]
        third, fourth, joined = frames[slots[row, 2]], frames[slots[row, 3]], pixels[row]
        for at in range(len(joined)):
            joined[at] = first[at] | second[at] << 8 | third[at] << 16 | fourth[at] << 24
