"""Goes through a played game, and grades each move by what it gave away."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from counterplay.agents.agent import Agent, Budget
from counterplay.agents.registry import load_agent
from counterplay.agents.review.appraiser import Appraisal, Appraiser
from counterplay.errors import InvalidInputError
from counterplay.games import CHANCE, Game, Position
from counterplay.games.cards import CardGame
from counterplay.protocol import DEFAULT_AGENT

Grade = Literal["forced", "best", "good", "inaccuracy", "mistake", "blunder"]

# The least that each gives away, as a share of the range of values. Worst first.
FAULTS: dict[Grade, float] = {"blunder": 0.2, "mistake": 0.1, "inaccuracy": 0.05}
# A bluff that a mixed strategy makes this often is as right as its usual move.
_SOUND_PROBABILITY = 0.01
# The search keeps its values in float32.
_ROUNDING = 1e-5


@dataclass(frozen=True, slots=True)
class Verdict:
    """Values are for the seat that moved, in the game's units. A forced move has none."""

    number: int  # counted from 1, with chance's outcomes
    seat: int
    move: str
    grade: Grade
    before: float | None = None  # with the best move
    after: float | None = None  # with this one
    better: str | None = None  # None unless another move is worth more
    proved: bool = False  # that the better move is better, or that none is


@dataclass(frozen=True, slots=True)
class Review:
    game: str
    agent: str
    seed: int
    moves: tuple[Verdict, ...]  # the seats' moves; chance's are not judged


def review_game(
    game: Game[Any],
    moves: Iterable[str],
    agent: Agent | None = None,
    budget: Budget | None = None,
    seed: int = 0,
    *,
    setup: str = "",
    progress: Callable[[int, int], None] | None = None,
) -> Review:
    """`budget` is for each search. `progress` hears how many moves are done, and of how many."""
    turns = _turns(game, moves, setup)
    agent = agent or load_agent(DEFAULT_AGENT)
    appraiser = Appraiser(game, agent, budget, seed)
    appraisals: list[Appraisal | None] = []
    for position, move in turns:
        has_choice = len(position.legal_moves) > 1
        appraisals.append(appraiser.appraise(position, move) if has_choice else None)
        if progress:
            progress(len(appraisals), len(turns))
    span = _span_of_values(game, [each for each in appraisals if each])
    verdicts = (_verdict(*turn, each, span) for turn, each in zip(turns, appraisals, strict=True))
    return Review(game.spec, agent.spec, seed, tuple(verdicts))


def _turns(game: Game[Any], moves: Iterable[str], setup: str) -> list[tuple[Position, int]]:
    """Each move of a seat, with the position before it."""
    advice = ""
    if isinstance(game, CardGame):
        advice = f" (begin with the deal: {game.deal_length} cards, one to each seat in turn)"
    try:
        played = Position.parse(game, moves, setup).moves
    except InvalidInputError as error:
        raise InvalidInputError(error.reason, f"{error}{advice}") from None
    position, turns = Position.parse(game, setup=setup), []
    for move in played:
        if position.seat != CHANCE:
            turns.append((position, move))
        position = position.after(move)
    if not turns:
        raise InvalidInputError("NO_MOVES", f"moves: there is no seat's move to review{advice}")
    return turns


def _span_of_values(game: Game[Any], appraisals: Sequence[Appraisal]) -> float:
    if game.return_range:
        return game.return_range[1] - game.return_range[0]
    values = [0.0, *(worth.value for each in appraisals for worth in (each.best, each.played))]
    return max(values) - min(values)


def _verdict(position: Position, move: int, appraisal: Appraisal | None, span: float) -> Verdict:
    played = position.ply + 1, position.seat, position.move_name(move)
    if appraisal is None:
        return Verdict(*played, "forced")
    best, own = appraisal.best, appraisal.played
    values = best.value + 0.0, own.value + 0.0  # -0.0 becomes 0.0
    loss = (best.value - own.value) / (span or 1)
    is_mixed_in = position.game.hidden_information and appraisal.probability >= _SOUND_PROBABILITY
    if loss <= _ROUNDING or is_mixed_in:
        return Verdict(*played, "best", *values, None, own.proved and appraisal.is_solved)
    is_proved = best.proved and own.proved
    mildest: Grade = "inaccuracy" if is_proved else "good"
    grade = next((grade for grade, least in FAULTS.items() if loss >= least), mildest)
    return Verdict(*played, grade, *values, position.move_name(best.move), is_proved)
