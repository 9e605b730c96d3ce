"""Plays any legal move with equal chance."""

from counterplay.agents.agent import Agent, Budget, Candidate, Decision, StopReason, Watch
from counterplay.games import Position
from counterplay.seeds import derive_seed


class RandomAgent(Agent):
    spec = "random"
    is_blind = True

    def _decide(
        self,
        position: Position,
        budget: Budget,
        seed: int,
        candidate_count: int,
        watch: Watch | None,
    ) -> Decision:
        moves = position.legal_moves
        # With the ply mixed in, one seed used for a whole game does not repeat one choice.
        move = moves[derive_seed(seed, position.ply) % len(moves)]
        if not candidate_count:
            return Decision(move, StopReason.NO_SEARCH)
        ranked = sorted(moves, key=lambda other: other != move)[:candidate_count]
        candidates = tuple(Candidate(each, 1 / len(moves)) for each in ranked)
        return Decision(move, StopReason.NO_SEARCH, candidates=candidates)
