"""OpenSpiel's games.

Chance is a mover like any other where nothing is hidden. Elsewhere a seed deals, so that no card
appears among the moves.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import repeat
from typing import Any

import numpy as np
import pyspiel
from numpy.typing import NDArray

from counterplay.errors import suggest
from counterplay.games.adapters.adapted import AdaptedGame, read_seed, seed_setup
from counterplay.games.adapters.address import Address, cannot_adapt
from counterplay.games.game import CHANCE, OVER, normalise
from counterplay.games.playouts import PlaysOut
from counterplay.seeds import derive_seed
from counterplay.specs import bad_option, format_option, parse_options

_Kind = pyspiel.GameType
# A playout in C++ cannot be stopped at a deadline. Those of games that may last longer than this,
# such as shogi, take several milliseconds, and Hive's take tens.
_LONGEST_QUICK_GAME = 10_000
_SLOW_GAMES = ("hive",)
# These have many moves, each named by its cells or its number. In any other game, only naming every
# legal move can show that a name is unclear.
CLEARLY_NAMED = ("backgammon", "breakthrough", "go", "gomoku", "havannah", "hex", "mnk", "y")
_MOST_NAMES_KEPT = 10_000


@dataclass(slots=True)
class OpenSpielState:
    inner: Any  # a `pyspiel.State`
    seed: int


def load(address: Address) -> "OpenSpielGame":
    name, bracket, rest = address.id.partition("(")
    name = name.strip().lower()
    kinds = {kind.short_name: kind for kind in pyspiel.registered_games()}
    if name not in kinds:
        advice = suggest(name, kinds)
        raise address.unknown(advice if advice.endswith("?") else "see pyspiel.registered_names()")
    address = address._replace(id=name + bracket + rest)
    defaults = kinds[name].parameter_specification
    text = ",".join(f"{key}={format_option(value)}" for key, value in address.options.items())
    options = parse_options(address.title, text, {k: type(v) for k, v in defaults.items()})
    try:
        parameters = pyspiel.game_parameters_from_string(address.id)
        del parameters["name"]
        return OpenSpielGame(address.spec, pyspiel.load_game(name, parameters | options))
    except (pyspiel.SpielError, IndexError) as error:  # the second, for a missing parameter
        raise bad_option(f"{address.spec} does not load: {error}") from None


class OpenSpielGame(AdaptedGame[OpenSpielState], PlaysOut):
    notation_help = "OpenSpiel's own names for moves, or their action numbers."

    def __init__(self, spec: str, inner: Any) -> None:
        super().__init__(spec)
        kind = inner.get_type()
        if kind.dynamics == _Kind.Dynamics.MEAN_FIELD:
            raise cannot_adapt("it is a mean-field game, with a population in place of seats")
        if kind.chance_mode == _Kind.ChanceMode.SAMPLED_STOCHASTIC:
            raise cannot_adapt("it keeps its random draws to itself, so no game can be replayed")
        if kind.dynamics == _Kind.Dynamics.SIMULTANEOUS:
            inner = pyspiel.convert_to_turn_based(inner)
            self.search_refusal = "its seats move at the same time"
        elif kind.information != _Kind.Information.PERFECT_INFORMATION:
            self.search_refusal = "it has hidden information, which a copy would reveal"
        self.inner = inner
        self._kind = kind = inner.get_type()
        self.hidden_information = bool(self.search_refusal)
        self.public_moves = not self.hidden_information
        has_chance = kind.chance_mode != _Kind.ChanceMode.DETERMINISTIC
        self.seeded = self.hidden_information and has_chance
        self.seat_count = inner.num_players()
        self.action_count = inner.num_distinct_actions()
        self.outcome_count = inner.max_chance_outcomes()
        self.running_rewards = kind.reward_model == _Kind.RewardModel.REWARDS
        bounds = inner.min_utility(), inner.max_utility()
        self.return_range = bounds if np.isfinite(bounds).all() else None
        self.move_limit = max(self.move_limit, inner.max_game_length())
        self._plays_out_quickly = not (
            self.seeded
            or inner.max_game_length() > _LONGEST_QUICK_GAME
            or any(name in str(inner) for name in _SLOW_GAMES)
        )
        self._is_clearly_named = kind.short_name in CLEARLY_NAMED
        self._moves_met: dict[str, int] = {}  # by name, in a game that is clearly named
        # What a seat remembers matters only if something is hidden.
        self._recalls = kind.provides_information_state_tensor and (
            self.hidden_information or not kind.provides_observation_tensor
        )
        if self._recalls:
            self.observation_shape = tuple(inner.information_state_tensor_shape())
        elif kind.provides_observation_tensor:
            self.observation_shape = tuple(inner.observation_tensor_shape())
        self.start()  # some options are checked only now

    def start(self, seed: int = 0) -> OpenSpielState:
        state = OpenSpielState(self.inner.new_initial_state(), seed)
        self._deal(state)
        return state

    def _deal(self, state: OpenSpielState) -> None:
        while self.seeded and self.to_move(state) == CHANCE:
            rng = random.Random(derive_seed(state.seed, state.inner.move_number()))
            state.inner.apply_action(self.draw_outcome(state, rng))

    def to_move(self, state: OpenSpielState) -> int:
        if state.inner.is_terminal():
            return OVER
        seat: int = state.inner.current_player()
        return CHANCE if seat < 0 else seat

    def legal_moves(self, state: OpenSpielState) -> Sequence[int]:
        moves: list[int] = state.inner.legal_actions()
        return moves

    def chance_odds(self, state: OpenSpielState, moves: Sequence[int]) -> Sequence[float]:
        odds = dict(state.inner.chance_outcomes())
        return [odds.get(move, 0.0) for move in moves]

    def apply(self, state: OpenSpielState, move: int) -> None:
        state.inner.apply_action(move)
        if self.seeded:
            self._deal(state)

    def returns(self, state: OpenSpielState) -> Sequence[float]:
        returns: list[float] = state.inner.returns()
        return returns

    def copy(self, state: OpenSpielState) -> OpenSpielState:
        return OpenSpielState(state.inner.clone(), state.seed)

    def observe(self, state: OpenSpielState, seat: int) -> NDArray[np.float32]:
        inner = state.inner
        seen = (inner.information_state_tensor if self._recalls else inner.observation_tensor)(seat)
        return np.array(seen, np.float32).reshape(self.observation_shape)

    def offers(self, extra: str) -> bool:
        return hasattr(self, "observation_shape") if extra == "observe" else super().offers(extra)

    def random_playouts(self, seed: int) -> Callable[[OpenSpielState], object] | None:
        if not self._plays_out_quickly:
            return None
        draw = partial(random.Random(seed).getrandbits, 31)
        bots = [pyspiel.make_uniform_random_bot(seat, draw()) for seat in range(self.seat_count)]
        return lambda state: pyspiel.evaluate_bots(state.inner, bots, draw())

    def move_name(self, state: OpenSpielState, move: int) -> str:
        """Names that would read alike, as chess's bxc4 and Bxc4 do, get their action numbers."""
        if self._is_clearly_named:
            return " ".join(state.inner.action_to_string(move).split())
        moves, names, readings = _names(state)
        name = " ".join(names[moves.index(move)].split())
        return name if name and readings.count(normalise(name)) == 1 else f"{name}#{move}"

    def parse_move(self, state: OpenSpielState, text: str) -> int:
        """A move's action number will do too, where no move is named by a number."""
        wanted = normalise(text)
        met = self._moves_met.get(wanted, -1)
        is_legal = met >= 0 and met in state.inner.legal_actions()
        if is_legal and normalise(self.move_name(state, met)) == wanted:
            return met
        moves, names, readings = _names(state)
        if self._is_clearly_named and len(self._moves_met) < _MOST_NAMES_KEPT:
            self._moves_met.update(zip(readings, moves, strict=True))
        if wanted and readings.count(wanted) == 1:
            return moves[readings.index(wanted)]
        number = wanted.rpartition("#")[2]
        move = next((move for move in moves if str(move) == number), -1)
        if number == wanted:
            return -1 if any(map(str.isdigit, names)) else move
        return move if move >= 0 and normalise(self.move_name(state, move)) == wanted else -1

    def snapshot(self, state: OpenSpielState) -> str:
        if self.seeded and all(step.player < 0 for step in state.inner.full_history()):
            return seed_setup(state.seed)
        return ""

    def parse_snapshot(self, text: str) -> OpenSpielState:
        return self.start(read_seed(text)) if self.seeded else super().parse_snapshot(text)

    def diagram(self, state: OpenSpielState) -> str:
        return self.private_diagram(state) if self.hidden_information else str(state.inner).rstrip()

    def seat_diagram(self, state: OpenSpielState, seat: int) -> str:
        if not self.hidden_information:
            return self.diagram(state)
        if self._kind.provides_information_state_string:
            return str(state.inner.information_state_string(seat)).rstrip()
        if self._kind.provides_observation_string:
            return str(state.inner.observation_string(seat)).rstrip()
        return "OpenSpiel gives no text for one seat's view of this game."


def _names(state: OpenSpielState) -> tuple[list[int], list[str], list[str]]:
    """The legal moves, OpenSpiel's name for each, and each name as `normalise` reads it."""
    moves, mover = state.inner.legal_actions(), state.inner.current_player()
    names = list(map(state.inner.action_to_string, repeat(mover), moves))
    return moves, names, normalise("\0".join(names)).split("\0")
