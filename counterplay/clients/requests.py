"""What a client asks, and how that is written in the schema's messages."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass
from typing import TypedDict

from google.protobuf.duration_pb2 import Duration

from counterplay.errors import InvalidInputError
from counterplay.v1 import agent_service_pb2 as pb


class MoveOptions(TypedDict, total=False):
    """The keyword arguments of a MoveRequest."""

    setup: str
    agent: str
    level: str
    seconds: float | None
    simulations: int | None
    seed: int | None
    candidates: int


@dataclass(frozen=True, slots=True)
class MoveRequest:
    game: str
    moves: Sequence[str] = ()  # oldest first; one string is split at its spaces
    _: KW_ONLY
    setup: str = ""  # a snapshot to start from
    agent: str = ""  # empty for the game's strongest
    level: str = ""
    seconds: float | None = None
    simulations: int | None = None
    seed: int | None = None
    candidates: int = 0  # how many moves to explain

    def to_message(self) -> pb.ChooseMoveRequest:
        with _writing():
            return pb.ChooseMoveRequest(
                game=self.game,
                position=_position(self.moves, self.setup),
                agent=self.agent,
                level=self.level,
                budget=pb.Budget(
                    max_duration=_duration(self.seconds), max_simulations=self.simulations
                ),
                seed=self.seed,
                candidate_count=self.candidates,
            )


def batch_message(requests: Iterable[MoveRequest]) -> pb.BatchChooseMovesRequest:
    return pb.BatchChooseMovesRequest(requests=[request.to_message() for request in requests])


def analysis_message(request: MoveRequest, interval: float | None) -> pb.AnalyzePositionRequest:
    with _writing():
        return pb.AnalyzePositionRequest(
            request=request.to_message(), report_interval=_duration(interval)
        )


def inspection_message(game: str, moves: Sequence[str], setup: str) -> pb.InspectPositionRequest:
    with _writing():
        return pb.InspectPositionRequest(game=game, position=_position(moves, setup))


def _position(moves: Sequence[str], setup: str) -> pb.Position:
    return pb.Position(setup=setup, moves=moves.split() if isinstance(moves, str) else moves)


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
