"""What a client asks, and how that is written in the schema's messages."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, TypedDict

from google.protobuf.duration_pb2 import Duration

from counterplay.errors import InvalidInputError
from counterplay.v1 import agent_service_pb2 as pb

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

# gRPC's usual limit on what a server receives, and the most that an item adds to its own size.
_LARGEST_REQUEST_BYTES = 4 * 2**20
_ITEM_HEADER_BYTES = 6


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
    observation: "ArrayLike | None"
    mask: "ArrayLike | None"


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
    # For a network, in place of `moves`, `setup` and `seat`: its input, and the legal actions.
    observation: "ArrayLike | None" = None
    mask: "ArrayLike | None" = None

    def to_message(self) -> pb.ChooseMoveRequest:
        with _writing():
            return pb.ChooseMoveRequest(**self._fields())

    def _fields(self) -> dict[str, Any]:
        """Inner messages are dictionaries, which protobuf writes in place with no copy."""
        fields = self._situation()
        if self.seconds is not None or self.simulations is not None:
            limits = {"max_duration": _duration(self.seconds), "max_simulations": self.simulations}
            fields["budget"] = limits
        fields.update(
            game=self.game,
            agent=self.agent,
            level=self.level,
            seed=self.seed,
            candidate_count=self.candidates,
            include_beliefs=self.beliefs,
        )
        return fields

    def _situation(self) -> dict[str, Any]:
        if self.observation is None:
            if self.mask is not None:
                raise InvalidInputError("BAD_REQUEST", "mask: needs an observation")
            return _situation(self.moves, self.setup, self.seat)
        if len(self.moves) or self.setup or self.seat is not None:
            raise InvalidInputError(
                "BAD_REQUEST", "observation: takes the place of moves, setup and seat"
            )
        from counterplay.clients.observations import observation_fields

        return {"observation": observation_fields(self.observation, self.mask)}


def batch_messages(requests: Iterable[MoveRequest]) -> list[pb.BatchChooseMovesRequest]:
    """One message, or as many as it takes for a server to accept the size of each."""
    parts, room = [pb.BatchChooseMovesRequest()], _LARGEST_REQUEST_BYTES
    items = parts[0].requests
    requests = list(requests)  # what a caller's generator raises is not a misfit
    with _writing():
        for request in requests:
            size = items.add(**request._fields()).ByteSize() + _ITEM_HEADER_BYTES
            if size > room and len(items) > 1:
                parts.append(pb.BatchChooseMovesRequest(requests=[items.pop()]))
                items, room = parts[-1].requests, _LARGEST_REQUEST_BYTES
            room -= size
    return parts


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


def referee_message(
    game: str, moves: Sequence[str], seed: int | None, viewer: int | None
) -> pb.RefereeGameRequest:
    with _writing():
        return pb.RefereeGameRequest(game=game, moves=_listed(moves), seed=seed, viewer=viewer)


def _listed(moves: Sequence[str]) -> Sequence[str]:
    return moves.split() if isinstance(moves, str) else moves


def _situation(moves: Sequence[str], setup: str, seat: int | None) -> dict[str, Any]:
    moves = _listed(moves)
    if seat is None:
        return {"position": {"setup": setup, "moves": moves}}
    return {"view": {"seat": seat, "setup": setup, "events": moves}}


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
    except TypeError as error:  # protobuf does not say which field
        raise InvalidInputError(
            "BAD_REQUEST",
            f"a value has the wrong type ({error}); moves are text, such as '4', and counts and "
            "seeds are whole numbers",
        ) from None
    except (ValueError, OverflowError) as error:
        raise InvalidInputError("BAD_REQUEST", f"a value does not fit its field: {error}") from None
