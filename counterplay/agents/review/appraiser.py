"""What a played move was worth to its seat, beside the best one."""

import math
from typing import Any, NamedTuple

from counterplay.agents.agent import Agent, Budget, Decision, StopReason
from counterplay.agents.registry import load_agent
from counterplay.agents.warmup import warm_up
from counterplay.errors import UnsupportedError
from counterplay.games import CHANCE, Game, Position
from counterplay.games.random_play import is_zero_sum_for_two
from counterplay.seeds import derive_seed

# It prunes nothing, so it values a move that the reviewing agent passed over.
_THOROUGH_AGENT = "mcts:skip=false,width=0,exploration=1"
# The mean of fewer visits is mostly luck.
_FEWEST_VISITS = 10


class Worth(NamedTuple):
    move: int
    value: float
    proved: bool


class Appraisal(NamedTuple):
    best: Worth  # the played move, if no other is worth more
    played: Worth
    is_solved: bool  # no move can be worth more than `best`
    probability: float  # that the agent would play the same


class Appraiser:
    def __init__(self, game: Game[Any], agent: Agent, budget: Budget | None, seed: int) -> None:
        agent.check_game(game)
        self._agent, self._thorough = agent, load_agent(_THOROUGH_AGENT)
        warm_up([game], [agent, self._thorough])
        self._game, self._budget, self._seed = game, budget or agent.default_budget, seed
        self._decisions: dict[tuple[int, ...], Decision] = {}
        # Elsewhere the next position's value counts other rewards, or shows an unseen card.
        self._looks_ahead = not (
            game.hidden_information or game.running_rewards or game.discount != 1
        )
        self._is_duel = self._looks_ahead and is_zero_sum_for_two(game)

    def appraise(self, position: Position, move: int) -> Appraisal:
        """`position` must offer a choice. Earlier positions are not asked about again."""
        self._decisions = {
            line: each for line, each in self._decisions.items() if len(line) >= position.ply
        }
        decision = self._decision(position)
        best, played = self._compare(position, move, decision)
        best = best if best.value > played.value else played
        most = math.inf
        if self._looks_ahead and self._game.return_range:
            most = self._game.return_range[1]
        is_solved = decision.stop_reason is StopReason.SOLVED or best.value >= most
        probability = sum(each.probability for each in decision.candidates if each.move == move)
        return Appraisal(best, played, best.proved and is_solved, probability)

    def _compare(self, position: Position, move: int, decision: Decision) -> tuple[Worth, Worth]:
        """The agent's first choice and `move`, valued in one way, since each way has its bias."""
        best, played = (
            _proved(decision, each) or self._looking_ahead(position, each)
            for each in (_first_choice(decision), move)
        )
        if not (best and played):
            best, played = _weighed(decision, _first_choice(decision)), _weighed(decision, move)
        if not (best and played):
            decision = self._ask(self._thorough, position)
            best, played = (_weighed(decision, each, 0) for each in (decision.move, move))
        if not (best and played):
            raise UnsupportedError(
                "CANNOT_REVIEW",
                f"the budget is too small to weigh moves[{position.ply}], "
                f"{position.move_name(move)}; give more time or simulations",
            )
        return best, played

    def _looking_ahead(self, position: Position, move: int) -> Worth | None:
        """By a search of its own for the position that the move leads to, where that tells."""
        if not self._looks_ahead:
            return None
        seat, after = position.seat, position.after(move)
        for _ in range(self._game.move_limit):  # a search gives no value to an only move
            if len(after.legal_moves) != 1:
                break
            after = after.after(after.legal_moves[0])
        if after.is_over:
            return Worth(move, float(after.returns[seat]), True)
        if after.seat == CHANCE or not (after.seat == seat or self._is_duel):
            return None
        reply = self._decision(after)
        if (value := reply.value) is None:
            return None
        is_proved = reply.stop_reason is StopReason.SOLVED
        return Worth(move, value if after.seat == seat else -value, is_proved)

    def _decision(self, position: Position) -> Decision:
        if position.moves not in self._decisions:
            decision = self._decisions[position.moves] = self._ask(self._agent, position)
            if decision.value is None and decision.stop_reason is StopReason.NO_SEARCH:
                raise UnsupportedError(
                    "CANNOT_REVIEW", f"{self._agent.spec} cannot review a game: it gives no values"
                )
        return self._decisions[position.moves]

    def _ask(self, agent: Agent, position: Position) -> Decision:
        seed = derive_seed(self._seed, position.ply)
        return agent.decide(position, self._budget, seed, candidate_count=len(position.legal_moves))


def _first_choice(decision: Decision) -> int:
    """An agent that mixes its moves may have drawn another."""
    return decision.candidates[0].move if decision.candidates else decision.move


def _weighed(decision: Decision, move: int, fewest_visits: int = _FEWEST_VISITS) -> Worth | None:
    for each in decision.candidates:
        is_trusted = each.proven or each.visits >= fewest_visits or not decision.simulations
        if each.move == move and each.value is not None and is_trusted:
            return Worth(move, each.value, each.proven)
    return None


def _proved(decision: Decision, move: int) -> Worth | None:
    worth = _weighed(decision, move)
    return worth if worth and worth.proved else None
