"""A state together with how it came about: the checked way in to a game's rules."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

from counterplay.errors import InvalidInputError, quote
from counterplay.games.checked import checked_apply
from counterplay.games.game import CHANCE, OVER, Game

_MOVES_LISTED = 12


class Position:
    """Never changes once made. Compiled rules check nothing, so outside input comes in here."""

    __slots__ = ("_legal_moves", "_line", "_moves", "game", "ply", "seat", "setup", "state")

    def __init__(
        self, game: Game[Any], state: Any, setup: str = "", moves: Sequence[int] = ()
    ) -> None:
        self.game = game
        self.state = state
        self.setup = setup
        self.ply = len(moves)  # how many moves led here from `setup`
        # Later positions share the list and add to it, so a game takes linear time.
        self._line = list(moves)
        self._moves: tuple[int, ...] | None = None
        self.seat = game.to_move(state)  # a seat, CHANCE or OVER
        self._legal_moves: Sequence[int] | None = None

    @classmethod
    def parse(cls, game: Game[Any], moves: Iterable[str] = (), setup: str = "") -> Self:
        """The position after `moves`, from the snapshot `setup` or else the usual start."""
        setup = setup.strip()
        try:
            state = _first_state(game, setup)
        except InvalidInputError as error:
            raise InvalidInputError(error.reason, f"setup: {error}") from None
        names = list(moves)
        played = game.play_names(state, names)
        for index, text in enumerate(names[len(played) :], len(played)):
            try:
                played.append(_read_move(game, state, text))
            except InvalidInputError as error:
                raise InvalidInputError(error.reason, f"moves[{index}]: {error}") from None
            checked_apply(game, state, played[-1])
        return cls(game, state, setup, played)

    @property
    def moves(self) -> tuple[int, ...]:
        if self._moves is None:
            self._moves = tuple(self._line[: self.ply])
        return self._moves

    @property
    def is_over(self) -> bool:
        return self.seat == OVER

    @property
    def legal_moves(self) -> Sequence[int]:
        if self._legal_moves is None:
            self._legal_moves = () if self.seat == OVER else self.game.legal_moves(self.state)
        return self._legal_moves

    @property
    def returns(self) -> Sequence[float]:
        return self.game.returns(self.state)

    @property
    def snapshot(self) -> str:
        return self.game.snapshot(self.state)

    @property
    def diagram(self) -> str:
        return self.game.diagram(self.state)

    def move_name(self, move: int) -> str:
        return self.game.move_name(self.state, move)

    def parse_move(self, text: str) -> int:
        """The legal move that `text` names."""
        return _read_move(self.game, self.state, text)

    def after(self, move: int) -> Self:
        if move not in self.legal_moves:
            raise _refusal(self.game, self.state, f"action {move}")
        state = self.game.copy(self.state)
        checked_apply(self.game, state, move)
        line, ply, later = self._line, self.ply, type(self)(self.game, state, self.setup)
        if len(line) == ply:
            line.append(move)
        # Another branch, perhaps on another thread, may have got there first.
        later._line, later.ply = line if line[ply] == move else [*line[:ply], move], ply + 1
        return later

    def line_names(self, moves: Iterable[int]) -> list[str]:
        """The notation of legal moves played in turn from here."""
        return _name_line(self.game, self.game.copy(self.state), moves)

    def history(self) -> list[str]:
        """The notation of the moves that led here from `setup`."""
        return _name_line(self.game, _first_state(self.game, self.setup), self.moves)

    def require_decision(self) -> None:
        """Raises unless a seat is to move."""
        if self.seat == OVER:
            raise InvalidInputError("GAME_OVER", "the game is over, so there is no move to choose")
        if self.seat == CHANCE:
            raise InvalidInputError(
                "CHANCE_TO_MOVE", "chance moves next; add its outcome to the moves"
            )


def _first_state(game: Game[Any], setup: str) -> Any:
    return game.parse_snapshot(setup) if setup else game.start()


def _name_line(game: Game[Any], state: Any, moves: Iterable[int]) -> list[str]:
    names = []
    for move in moves:
        names.append(game.move_name(state, move))
        checked_apply(game, state, move)
    return names


def _read_move(game: Game[Any], state: Any, text: str) -> int:
    if game.to_move(state) != OVER:
        move = game.parse_move(state, text)
        if move in game.legal_moves(state):
            return move
    raise _refusal(game, state, quote(text))


def _refusal(game: Game[Any], state: Any, move: str) -> InvalidInputError:
    if game.to_move(state) == OVER:
        return InvalidInputError("GAME_OVER", f"{move} comes after the game is over")
    legal = game.legal_moves(state)
    listed = " ".join(game.move_name(state, each) for each in legal[:_MOVES_LISTED])
    more = " ..." if len(legal) > _MOVES_LISTED else ""
    return InvalidInputError("ILLEGAL_MOVE", f"{move} is illegal here; legal moves: {listed}{more}")
