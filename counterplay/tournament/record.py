"""One game as it is stored: a line of JSON."""

import json
from typing import Any, NamedTuple, Self

from counterplay.games import Game, Position


class Forfeit(NamedTuple):
    seat: int
    reason: str  # crash, hang, overrun, illegal_move or resignation
    detail: str


class GameRecord(NamedTuple):
    number: int  # its place in the schedule, from zero
    round: int  # games of one round share their opening and their luck
    seats: list[str]  # the entrant in each
    setup: str
    moves: list[str]  # all of them, the opening's and chance's too
    opening: int  # how many of the first moves were given
    returns: list[float]  # what the rules had paid when it stopped
    end: str  # finished, move_limit or forfeit
    forfeit: Forfeit | None
    seconds: list[float]  # each seat's thinking time
    decisions: list[int]  # each seat's moves after the opening

    def replay(self, game: Game[Any]) -> Position:
        return Position.parse(game, self.moves, self.setup)

    def to_json(self) -> str:
        forfeit = self.forfeit and self.forfeit._asdict()
        return json.dumps({**self._asdict(), "forfeit": forfeit}, separators=(",", ":"))

    @classmethod
    def from_json(cls, line: str | bytes) -> Self:
        fields = json.loads(line)
        return cls(**{**fields, "forfeit": fields["forfeit"] and Forfeit(**fields["forfeit"])})
