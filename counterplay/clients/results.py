"""What a client gets back: plain, immutable copies of the schema's messages."""

from dataclasses import dataclass
from typing import Self

from google.protobuf.duration_pb2 import Duration

from counterplay.v1 import agent_service_pb2 as pb

# The `action` of a move that a server left unnumbered. Zero is a real action.
NO_ACTION = -1


def _action(move: pb.Move) -> int:
    return move.action if move.HasField("action") else NO_ACTION


@dataclass(frozen=True, slots=True)
class Move:
    notation: str
    action: int


@dataclass(frozen=True, slots=True)
class Candidate:
    move: str
    action: int
    value: float | None
    probability: float  # that the agent plays it here
    prior: float | None
    visits: int
    proven: bool
    continuation: tuple[str, ...]  # the moves expected after it

    @classmethod
    def from_message(cls, message: pb.Candidate) -> Self:
        move = message.move
        return cls(
            move.notation,
            _action(move),
            message.value if message.HasField("value") else None,
            message.probability,
            message.prior if message.HasField("prior") else None,
            message.visits,
            message.proven,
            tuple(message.continuation[:]),
        )


@dataclass(frozen=True, slots=True)
class Belief:
    """Where one unseen card may be."""

    card: str
    seats: tuple[float, ...]  # the probability that each seat holds it
    deck: float  # that none does

    @classmethod
    def from_message(cls, message: pb.CardBelief) -> Self:
        return cls(message.card, tuple(message.seats), message.deck)


@dataclass(frozen=True, slots=True)
class Answer:
    move: str
    action: int
    value: float | None  # the expected return of the seat to move
    candidates: tuple[Candidate, ...]  # best first
    agent: str
    agent_revision: str
    seed: int
    simulations: int
    queue_seconds: float
    search_seconds: float
    stop_reason: str | None  # such as "time_limit"; None while an analysis is still running
    beliefs: tuple[Belief, ...] = ()  # if asked for

    @classmethod
    def from_message(cls, message: pb.ChooseMoveResponse) -> Self:
        # A batch has a thousand of these. Keywords cost more, as does a loop with no slice.
        move, report = message.move, message.report
        return cls(
            move.notation,
            _action(move),
            message.value if message.HasField("value") else None,
            tuple(map(Candidate.from_message, message.candidates[:])),
            report.agent,
            report.agent_revision,
            report.seed,
            report.simulations,
            _seconds(report.queue_duration),
            _seconds(report.search_duration),
            _STOP_REASONS.get(report.stop_reason, "unknown"),
            tuple(map(Belief.from_message, message.beliefs[:])),
        )


@dataclass(frozen=True, slots=True)
class PositionInfo:
    next_seat: int | None  # None once the game is over, and when chance moves next
    legal_moves: tuple[Move, ...]
    returns: tuple[float, ...]  # one for each seat once the game is over
    setup: str
    diagram: str
    is_over: bool  # a view may show this and not the returns, as at a showdown

    @classmethod
    def from_message(cls, message: pb.InspectPositionResponse) -> Self:
        return cls(
            next_seat=message.next_seat if message.HasField("next_seat") else None,
            legal_moves=tuple(Move(move.notation, _action(move)) for move in message.legal_moves),
            returns=tuple(message.returns),
            setup=message.setup,
            diagram=message.diagram,
            is_over=message.game_over or bool(message.returns),
        )


@dataclass(frozen=True, slots=True)
class Turn:
    """The arguments of `choose_move` for the seat to move."""

    moves: tuple[str, ...]
    setup: str
    seat: int | None  # set in a card game


@dataclass(frozen=True, slots=True)
class Table:
    """A practice game, as its referee reports it."""

    seed: int  # fixes the deal, so keep it from the players
    inspection: PositionInfo  # as the viewer sees it
    events: tuple[str, ...]  # that the viewer has seen
    turn: Turn | None  # None once the game is over
    scores: tuple[float, ...]  # so far, in a game that pays before its end
    hands: tuple[str, ...]  # as dealt, once a card game is over

    @classmethod
    def from_message(cls, message: pb.RefereeGameResponse) -> Self:
        turn = None
        if message.HasField("view"):
            turn = Turn(tuple(message.view.events), message.view.setup, message.view.seat)
        elif message.HasField("position"):
            turn = Turn(tuple(message.position.moves), message.position.setup, None)
        return cls(
            seed=message.seed,
            inspection=PositionInfo.from_message(message.inspection),
            events=tuple(message.events),
            turn=turn,
            scores=tuple(message.scores),
            hands=tuple(message.hands),
        )


@dataclass(frozen=True, slots=True)
class BudgetInfo:
    seconds: float | None
    simulations: int | None

    @classmethod
    def from_message(cls, message: pb.Budget) -> Self:
        return cls(
            _seconds(message.max_duration) if message.HasField("max_duration") else None,
            message.max_simulations if message.HasField("max_simulations") else None,
        )


@dataclass(frozen=True, slots=True)
class ObservationInfo:
    """The observations that a network takes."""

    dtype: str
    shape: tuple[int, ...]
    action_count: int
    format: str  # the environment and the preprocessing that it was trained on

    @classmethod
    def from_message(cls, message: pb.ObservationSpec) -> Self:
        return cls(message.dtype, tuple(message.shape), message.action_count, message.format)


@dataclass(frozen=True, slots=True)
class AgentInfo:
    name: str
    revision: str
    games: tuple[str, ...]
    levels: tuple[str, ...]
    default_budget: BudgetInfo
    max_budget: BudgetInfo
    device: str = ""  # where its network runs, if it has one
    observation: ObservationInfo | None = None  # None if it takes no observations

    @classmethod
    def from_message(cls, message: pb.Agent) -> Self:
        return cls(
            name=message.name,
            revision=message.revision,
            games=tuple(message.games),
            levels=tuple(message.levels),
            default_budget=BudgetInfo.from_message(message.default_budget),
            max_budget=BudgetInfo.from_message(message.max_budget),
            device=message.device,
            observation=ObservationInfo.from_message(message.observation)
            if message.HasField("observation")
            else None,
        )


@dataclass(frozen=True, slots=True)
class GameInfo:
    name: str
    options: dict[str, str]  # each with its default
    seat_count: int
    hidden_information: bool
    notation_help: str
    seat_names: tuple[str, ...] = ()
    return_range: tuple[float, float] | None = None  # None if there is no bound

    @classmethod
    def from_message(cls, message: pb.Game) -> Self:
        return cls(
            name=message.name,
            options=dict(sorted(message.options.items())),
            seat_count=message.seat_count,
            hidden_information=message.hidden_information,
            notation_help=message.notation_help,
            seat_names=tuple(message.seat_names),
            return_range=(message.min_return, message.max_return)
            if message.HasField("min_return")
            else None,
        )


_STOP_REASONS = {
    number: name.removeprefix("STOP_REASON_").lower() if number else None
    for name, number in pb.StopReason.items()
}


def _seconds(duration: Duration) -> float:
    return (duration.seconds * 10**9 + duration.nanos) / 1e9
