"""Plays a plan's games, one at a time, and rules on each move."""

import random
import traceback
from collections.abc import Callable, Sequence
from functools import lru_cache
from time import perf_counter
from typing import Any

from counterplay.agents import Agent, Budget, Watch, load_agent
from counterplay.agents.agent import AgentFailedError
from counterplay.errors import CounterplayError
from counterplay.games import CHANCE, Game, Position, load_game
from counterplay.games.adapters import varied_setup
from counterplay.seeds import derive_seed
from counterplay.tournament.openings import random_opening
from counterplay.tournament.plan import Plan
from counterplay.tournament.record import Forfeit, GameRecord

_LONGEST_DETAIL = 2000


class _Player:
    def __init__(self, plan: Plan, name: str, agent: Agent) -> None:
        self.name, self.agent = name, agent
        self.budget: Budget = plan.budget_for(agent.own_budget)
        is_timed = self.budget.seconds is not None
        self.watch = Watch(patience=plan.margin if is_timed else plan.timeout)
        self.allowed = (self.budget.seconds or 0) + self.watch.patience


class Referee:
    def __init__(
        self, plan: Plan, game: Game[Any] | None = None, agents: Sequence[Agent] = ()
    ) -> None:
        """It loads the plan's game and agents, unless it is given them."""
        from counterplay.agents.warmup import warm_up  # imports Numba

        self._plan, self._game = plan, game or load_game(plan.game)
        agents = agents or [load_agent(each.spec) for each in plan.entrants]
        self._players = [
            _Player(plan, each.name, agent)
            for each, agent in zip(plan.entrants, agents, strict=True)
        ]
        warm_up([self._game], agents)
        self._opening = lru_cache(maxsize=1)(self._make_opening)

    def close(self) -> None:
        for player in self._players:
            player.agent.close()

    def play(self, number: int, must_stop: Callable[[], bool] = lambda: False) -> GameRecord:
        """Once `must_stop`, the game is cut off as if by the move limit."""
        game, fixture = self._game, self._plan.fixture(number)
        players = [self._players[entrant] for entrant in fixture.seats]
        position, opening = self._opening(fixture.round)
        moves, seconds, decisions = [*opening], [0.0] * len(players), [0] * len(players)
        # Every game of a round has the same luck, and no agent's seed tells it.
        luck, first_seed = None, derive_seed(self._plan.seed, "agents", number) >> 24
        forfeit = self._prepare(players)
        while not (forfeit or position.is_over or len(moves) >= game.move_limit or must_stop()):
            seat = position.seat
            if seat == CHANCE:
                luck = luck or random.Random(derive_seed(self._plan.seed, "luck", fixture.round))
                move = game.draw_outcome(position.state, luck)
            else:
                player, seed, began = players[seat], first_seed + len(moves), perf_counter()
                try:
                    move = player.agent.decide(
                        position, player.budget, seed, watch=player.watch
                    ).move
                except Exception as error:
                    forfeit = _forfeit(seat, error)
                taken = perf_counter() - began
                seconds[seat] += taken
                decisions[seat] += 1
                forfeit = forfeit or _objection(position, move, taken, player.allowed)
                if forfeit:
                    break
            moves.append(game.move_name(position.state, move))
            position = position.after(move)
        return GameRecord(
            number=number,
            round=fixture.round,
            seats=[player.name for player in players],
            setup=position.setup,
            moves=moves,
            opening=len(opening),
            returns=[float(value) + 0.0 for value in position.returns],  # -0.0 becomes 0.0
            end="forfeit" if forfeit else "finished" if position.is_over else "move_limit",
            forfeit=forfeit,
            seconds=[round(value, 6) for value in seconds],
            decisions=decisions,
        )

    def _make_opening(self, round_number: int) -> tuple[Position, list[str]]:
        plan, game = self._plan, self._game
        seed = derive_seed(plan.seed, "opening", round_number)
        if plan.openings:
            moves = plan.openings[round_number % len(plan.openings)]
            return Position.parse(game, moves, varied_setup(game, seed)), list(moves)
        position = random_opening(game, plan.opening_plies, seed)
        return position, position.history()

    def _prepare(self, players: list[_Player]) -> Forfeit | None:
        for seat, player in enumerate(players):
            try:
                player.agent.prepare(self._game)
            except Exception as error:
                return _forfeit(seat, error)
        return None


def _objection(position: Position, move: int, taken: float, allowed: float) -> Forfeit | None:
    if taken > allowed:
        return Forfeit(position.seat, "overrun", f"took {taken:.3f} s of {allowed:.3f} s allowed")
    if move not in position.legal_moves:
        return Forfeit(position.seat, "illegal_move", f"action {move!r} is not legal")
    return None


def _forfeit(seat: int, error: Exception) -> Forfeit:
    if isinstance(error, AgentFailedError):
        return Forfeit(seat, error.reason, error.detail[-_LONGEST_DETAIL:])
    is_expected = isinstance(error, CounterplayError)
    detail = str(error) if is_expected else "".join(traceback.format_exception(error))
    return Forfeit(seat, "crash", detail[-_LONGEST_DETAIL:])
