"""What a client asks, and how that is written in the schema's messages."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass
from typing import Any, TypedDict

from google.protobuf.duration_pb2 import Duration

from counterplay.errors import InvalidInputError
from counterplay.v1 import agent_service_pb2 as pb


class MoveOptions(TypedDict, total=False):
    """The keyword arguments of a MoveRequest."""

    seat: int | None
    setup: str
    agent: str
    level: str
    seconds: float | None
    simulations: int | None
    seed: int | None
    candidates: int
    beliefs: bool


@dataclass(frozen=True, slots=True)
class MoveRequest:
    game: str
    moves: Sequence[str] = ()  # oldest first; one string is split at its spaces
    _: KW_ONLY
    # For a card game. `setup` is then this seat's hand as dealt, and `moves` the events it saw.
    seat: int | None = None
    setup: str = ""  # a snapshot to start from
    agent: str = ""  # empty for the game's strongest
    level: str = ""
    seconds: float | None = None
    simulations: int | None = None
    seed: int | None = None
    candidates: int = 0  # how many moves to explain
    beliefs: bool = False  # whether to say where the unseen cards may be

    def to_message(self) -> pb.ChooseMoveRequest:
        with _writing():
            return pb.ChooseMoveRequest(
                game=self.game,
                **_situation(self.moves, self.setup, self.seat),
                agent=self.agent,
                level=self.level,
                budget=pb.Budget(
                    max_duration=_duration(self.seconds), max_simulations=self.simulations
                ),
                seed=self.seed,
                candidate_count=self.candidates,
                include_beliefs=self.beliefs,
            )


def batch_message(requests: Iterable[MoveRequest]) -> pb.BatchChooseMovesRequest:
    return pb.BatchChooseMovesRequest(requests=[request.to_message() for request in requests])


def analysis_message(request: MoveRequest, interval: float | None) -> pb.AnalyzePositionRequest:
    with _writing():
        return pb.AnalyzePositionRequest(
            request=request.to_message(), report_interval=_duration(interval)
        )


def inspection_message(
    game: str, moves: Sequence[str], setup: str, seat: int | None
) -> pb.InspectPositionRequest:
    with _writing():
        return pb.InspectPositionRequest(game=game, **_situation(moves, setup, seat))


def _situation(moves: Sequence[str], setup: str, seat: int | None) -> dict[str, Any]:
    moves = moves.split() if isinstance(moves, str) else moves
    if seat is None:
        return {"position": pb.Position(setup=setup, moves=moves)}
    return {"view": pb.PlayerView(seat=seat, setup=setup, events=moves)}


def _duration(seconds: float | None) -> Duration | None:
    if seconds is None:
        return None
    duration = Duration()
    duration.FromNanoseconds(round(seconds * 1e9))
    return duration


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except (ValueError, OverflowError) as error:
        raise InvalidInputError("BAD_REQUEST", f"a value does not fit its field: {error}") from None
