"""A `Game` over a live environment, whose state is a seed and the moves made since."""

import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterplay.games.adapters.adapted import AdaptedGame, read_seed, seed_setup
from counterplay.games.adapters.address import Address
from counterplay.games.adapters.cloning import clone
from counterplay.games.adapters.episode import Episode, Facts, Turn
from counterplay.games.adapters.pictures import picture_of_observation
from counterplay.games.adapters.probe import RANDOM_STEPS, find_search_obstacle
from counterplay.games.game import OVER, normalise
from counterplay.specs import bad_option

VOUCH = "perfect_information"
_UNVOUCHED = (
    "a copy might show search what a seat cannot see; if it hides nothing and its steps are not "
    f"random, add {VOUCH}=true to its options"
)

# The last move and the trail before it, so that a longer game costs no more to copy.
Trail = tuple[int, "Trail"] | None
# Where an episode is while it steps. If it raises it stays there, and is next played afresh.
_NOWHERE: Trail = (-1, None)


@dataclass(slots=True)
class _Cursor:
    """An episode and how far it has got. States that cannot copy it take turns with it."""

    episode: Episode
    trail: Trail = None
    lock: threading.Lock = field(default_factory=threading.Lock)


@dataclass(slots=True)
class EnvironmentState:
    seed: int
    trail: Trail
    turn: Turn
    cursor: _Cursor
    seen: dict[int, NDArray[Any]]  # by seat


def environment_options(address: Address) -> dict[str, Any]:
    """The options that are the environment's own."""
    if "render_mode" in address.options:
        raise bad_option(f"{address.title}: render_mode cannot be set; diagrams are always text")
    return {key: value for key, value in address.options.items() if key != VOUCH}


def apply_vouch(address: Address, facts: Facts) -> Facts:
    vouched = address.options.get(VOUCH, False)
    if vouched not in (True, False):
        raise bad_option(f"{address.title}: {VOUCH} must be true or false")
    if vouched and facts.secret:
        raise bad_option(f"{address.title}: {VOUCH} cannot be true, since {facts.secret}")
    return facts._replace(secret="", public_moves=True) if vouched else facts


class EnvironmentGame(AdaptedGame[EnvironmentState]):
    fixed_notation = True

    def __init__(self, spec: str, begin: Callable[[int], Episode], facts: Facts) -> None:
        super().__init__(spec)
        self.begin = begin
        self._facts = facts
        first = begin(0)
        self._seats = seats = first.seats
        self.seat_count = len(seats)
        self.action_count = max(seat.actions.count for seat in seats)
        self.always_legal = isinstance(first.turn.legal_moves, range) and all(
            seat.actions.count == self.action_count for seat in seats
        )
        shapes = {seat.observations.shape for seat in seats}
        self.observation_shape = min(shapes) if len(shapes) == 1 else (max(map(math.prod, shapes)),)
        self.observation_bounds = seats[0].observations.bounds if len(shapes) == 1 else None
        self.hidden_information = facts.secret != ""
        self.seeded = facts.random_start or facts.random_steps is not False
        self.public_moves = facts.public_moves
        self.return_range = facts.return_range
        self.running_rewards = facts.return_range is None
        if facts.move_names:
            self.notation_help = facts.notation_help or f"Moves: {', '.join(facts.move_names)}."
        self.search_refusal = self._find_refusal()

    def _find_refusal(self) -> str:
        facts = self._facts
        if facts.random_steps is None:
            obstacle = find_search_obstacle(self.begin)
        else:
            obstacle = RANDOM_STEPS if facts.random_steps else ""
        return facts.secret or obstacle or (_UNVOUCHED if facts.secret is None else "")

    def start(self, seed: int = 0) -> EnvironmentState:
        episode = self.begin(seed)
        return EnvironmentState(seed, None, episode.turn, _Cursor(episode), {})

    def to_move(self, state: EnvironmentState) -> int:
        return state.turn.seat

    def legal_moves(self, state: EnvironmentState) -> Sequence[int]:
        return state.turn.legal_moves

    def returns(self, state: EnvironmentState) -> Sequence[float]:
        return state.turn.returns

    def is_truncated(self, state: EnvironmentState) -> bool:
        return state.turn.truncated

    def apply(self, state: EnvironmentState, move: int) -> None:
        trail = move, state.trail
        with state.cursor.lock:
            state.turn = self._bring(state, trail).turn
        state.trail, state.seen = trail, {}

    def copy(self, state: EnvironmentState) -> EnvironmentState:
        if self.search_refusal:
            # The copy will take the episode onward, and going back means playing it all again.
            for seat in range(self.seat_count):
                self._seen(state, seat)
            return EnvironmentState(state.seed, state.trail, state.turn, state.cursor, state.seen)
        with state.cursor.lock:
            cursor = _Cursor(clone(self._bring(state, state.trail)), state.trail)
        return EnvironmentState(state.seed, state.trail, state.turn, cursor, state.seen)

    def _bring(self, state: EnvironmentState, goal: Trail) -> Episode:
        """The state's episode, played to the end of `goal`. The caller holds the cursor's lock."""
        cursor, missed, trail = state.cursor, [], goal
        while trail and trail is not cursor.trail:
            move, trail = trail
            missed.append(move)
        is_behind, cursor.trail = trail is cursor.trail, _NOWHERE
        if not is_behind:
            cursor.episode = self.begin(state.seed)
        while missed:
            cursor.episode.step(missed.pop())
        cursor.trail = goal
        return cursor.episode

    def observe(self, state: EnvironmentState, seat: int) -> NDArray[Any]:
        """Where the seats' observations differ in shape, each is flattened and padded."""
        seen = self._seen(state, seat)
        if seen.shape == self.observation_shape:
            return seen.copy()
        padded = np.zeros(self.observation_shape, seen.dtype)
        padded.ravel()[: seen.size] = seen.ravel()
        return padded

    def _seen(self, state: EnvironmentState, seat: int) -> NDArray[Any]:
        if seat not in state.seen:
            space = self._seats[seat].observations
            with state.cursor.lock:
                seen = self._bring(state, state.trail).observation(seat)
                state.seen[seat] = np.zeros(0, space.dtype) if seen is None else space.array(seen)
        return state.seen[seat]

    def move_name(self, state: EnvironmentState, move: int) -> str:
        names = self._facts.move_names
        return names[move] if names else str(move)

    def parse_move(self, state: EnvironmentState, text: str) -> int:
        """A move's action number will do too, where no move is named by a number."""
        return self._moves_by_name.get(normalise(text), -1)

    @cached_property
    def _moves_by_name(self) -> dict[str, int]:
        names = self._facts.move_names
        numbers = () if any(map(str.isdigit, names)) else range(self.action_count)
        named = {normalise(name): move for move, name in enumerate(names)}
        return {str(move): move for move in numbers} | named

    def snapshot(self, state: EnvironmentState) -> str:
        return seed_setup(state.seed) if self.seeded and not state.trail else ""

    def parse_snapshot(self, text: str) -> EnvironmentState:
        return self.start(read_seed(text))

    def seat_name(self, seat: int) -> str:
        return self._seats[seat].name

    def diagram(self, state: EnvironmentState) -> str:
        if self.hidden_information:
            return self.private_diagram(state)
        return self.seat_diagram(state, 0 if state.turn.seat == OVER else state.turn.seat)

    def seat_diagram(self, state: EnvironmentState, seat: int) -> str:
        with state.cursor.lock:
            episode = self._bring(state, state.trail)
            return (self._facts.picture or picture_of_observation)(episode, seat)
