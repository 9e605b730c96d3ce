"""The process in which OpenSpiel's bots think."""

from collections.abc import Iterable
from time import perf_counter
from typing import Any

import pyspiel

from counterplay.agents.agent import MAX_SIMULATIONS, StopReason
from counterplay.agents.outside.messages import answer_requests
from counterplay.agents.outside.openspiel import (
    SETTINGS,
    IsmctsSettings,
    MctsSettings,
    openspiel_name,
    openspiel_prelude,
)
from counterplay.games import Position

# The root gets its children on its second visit.
_FEWEST_SIMULATIONS = 2
_TRIAL_SHARE = 0.02
_LONGEST_TRIAL_SECONDS = 0.005
_TRIAL_SIMULATIONS = 20


def openspiel_state(position: Position) -> Any:
    """The same position in OpenSpiel. A view gives its stand-in deal."""
    game = pyspiel.load_game(openspiel_name(position.game))
    return _after(game.new_initial_state(), [*openspiel_prelude(position.game), *position.moves])


def _after(state: Any, moves: Iterable[int]) -> Any:
    for move in moves:
        state.apply_action(move)
    return state


def _bot_simulations(simulations: int) -> int:
    return min(max(simulations, _FEWEST_SIMULATIONS), MAX_SIMULATIONS)


def ismcts_move(
    state: Any, settings: IsmctsSettings, seed: int, *, seconds: float = 0.0, simulations: int = 0
) -> int:
    """ISMCTSBot's most visited move. Given any time, it disregards the number of simulations."""
    bot = pyspiel.ISMCTSBot(
        seed,
        pyspiel.RandomRolloutEvaluator(1, seed),
        settings.uct_c,
        _bot_simulations(simulations),
        max_world_samples=-1,
        final_policy_type=pyspiel.ISMCTSFinalPolicyType.MAX_VISIT_COUNT,
        max_wall_clock_time=seconds or -1.0,
    )
    try:
        return int(bot.step(state))
    except pyspiel.SpielError as error:
        if seconds and "total_visits" in str(error):  # the time ran out before it tried a move
            return ismcts_move(state, settings, seed)
        raise


def mcts_search(
    state: Any, settings: MctsSettings, seed: int, *, seconds: float = 0.0, simulations: int = 0
) -> Any:
    """The root of MCTSBot's tree. Given any time, it disregards the number of simulations."""
    bot = pyspiel.MCTSBot(
        state.get_game(),
        pyspiel.RandomRolloutEvaluator(settings.rollouts, seed),
        settings.uct_c,
        _bot_simulations(simulations),
        settings.memory,
        settings.solve,
        seed,
        False,
        pyspiel.ChildSelectionPolicy.UCT,
        seconds or -1.0,
    )
    return bot.mcts_search(state)


class _Handler:
    def load_game(
        self, name: str, prelude: list[int], settings: tuple[str, dict[str, Any]] | None
    ) -> None:
        self._game, self._prelude = pyspiel.load_game(name), prelude
        self._settings = SETTINGS[settings[0]](**settings[1]) if settings else None

    def choose(
        self,
        setup: str | None,
        moves: list[int],
        allowed: list[int],
        seconds: float | None,
        simulations: int | None,
        seed: int,
        count: int,
    ) -> tuple[str, int, list[tuple[int, float | None, int, bool]]]:
        """Picks among `allowed`, since OpenSpiel lets a move in Go repeat a position."""
        if setup is not None:
            self._state = _after(self._game.new_initial_state(), self._prelude)
        _after(self._state, moves)
        if self._settings is None:
            bot = pyspiel.make_uniform_random_bot(self._state.current_player(), seed)
            while (move := bot.step(self._state)) not in allowed:
                pass
            return StopReason.NO_SEARCH.value, 0, [(move, None, 0, False)]
        if isinstance(self._settings, IsmctsSettings):
            move, reason, done = self._sample_deals(self._settings, seconds, simulations, seed)
            return reason.value, done, [(move, None, 0, False)]
        root, reason = self._search(self._settings, seconds, simulations, seed)
        legal = set(allowed)
        children = [child for child in root.children if child.action in legal]
        ranked = sorted(children, key=_merit, reverse=True)[:count]
        rows = [(c.action, _value(c), c.explore_count, bool(c.outcome)) for c in ranked]
        if root.outcome:
            reason = StopReason.SOLVED
        elif len(root.children) == 1:
            reason = StopReason.ONLY_MOVE
        return reason.value, root.explore_count, rows

    def _sample_deals(
        self, settings: IsmctsSettings, seconds: float | None, simulations: int | None, seed: int
    ) -> tuple[int, StopReason, int]:
        """ISMCTSBot keeps only one limit too, and does not say how far it got in its time."""
        state = self._state
        if len(moves := state.legal_actions()) == 1:
            return moves[0], StopReason.ONLY_MOVE, 0
        if seconds and simulations:
            began = perf_counter()
            ismcts_move(state, settings, seed, simulations=_TRIAL_SIMULATIONS)
            if simulations * (perf_counter() - began) <= _TRIAL_SIMULATIONS * seconds:
                seconds = None
        if seconds is None:
            done = _bot_simulations(simulations or 0)
            move = ismcts_move(state, settings, seed, simulations=done)
            return move, StopReason.SIMULATION_LIMIT, done
        return ismcts_move(state, settings, seed, seconds=seconds), StopReason.TIME_LIMIT, 0

    def _search(
        self, settings: MctsSettings, seconds: float | None, simulations: int | None, seed: int
    ) -> tuple[Any, StopReason]:
        state = self._state
        if seconds and simulations:
            # MCTSBot keeps only one limit, so a short trial finds which would come first.
            trial = min(seconds * _TRIAL_SHARE, _LONGEST_TRIAL_SECONDS)
            began = perf_counter()
            done = mcts_search(state, settings, seed, seconds=trial).explore_count
            if simulations * (perf_counter() - began) <= done * seconds:
                seconds = None
        if seconds is None:
            root = mcts_search(state, settings, seed, simulations=simulations or 0)
            return root, StopReason.SIMULATION_LIMIT
        root = mcts_search(state, settings, seed, seconds=seconds)
        if root.explore_count < _FEWEST_SIMULATIONS:
            root = mcts_search(state, settings, seed)
        return root, StopReason.TIME_LIMIT


def _merit(child: Any) -> tuple[float, int, float]:
    """The order in which MCTSBot itself picks its move."""
    proven = child.outcome[child.player] if child.outcome else 0.0
    return proven, child.explore_count, child.total_reward


def _value(child: Any) -> float | None:
    if child.outcome:
        return float(child.outcome[child.player])
    return float(child.total_reward / child.explore_count) if child.explore_count else None


if __name__ == "__main__":
    answer_requests(_Handler)
