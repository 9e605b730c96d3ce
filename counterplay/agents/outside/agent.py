"""What every outside agent shares: a pool of players, and distrust of their answers."""

import threading
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from counterplay.agents.agent import (
    Agent,
    AgentFailedError,
    Budget,
    Candidate,
    Decision,
    StopReason,
    Watch,
)
from counterplay.agents.outside.deadline import Deadline
from counterplay.agents.outside.process import ChildProcess
from counterplay.errors import InvalidInputError, UnavailableError, UnsupportedError
from counterplay.games import Game, Position
from counterplay.games.cards import CardGame
from counterplay.seeds import derive_seed


class Player(ABC):
    """One process or connection, which one thread at a time asks for moves."""

    game: Game[Any] | None = None  # the one that it is ready for

    @property
    def is_alive(self) -> bool:
        return True

    @abstractmethod
    def begin(self, game: Game[Any], deadline: Deadline) -> None:
        """Gets ready for a game. Raises UnsupportedError if it cannot play it."""

    @abstractmethod
    def choose(
        self, position: Position, budget: Budget, seed: int, count: int, deadline: Deadline
    ) -> Decision:
        """A legal move, and up to `count` candidates if it has any to show."""

    @abstractmethod
    def interrupt(self) -> None:
        """Called from another thread, to make the call in progress fail."""

    @abstractmethod
    def close(self) -> None: ...


class ProcessPlayer(Player):
    def __init__(self, command: Sequence[str]) -> None:
        self.process = ChildProcess(command)

    @property
    def is_alive(self) -> bool:
        return self.process.is_running

    def interrupt(self) -> None:
        self.process.kill()

    def close(self) -> None:
        self.process.close()


class _Pool:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[Player] = []
        self._busy: set[Player] = set()

    def take(self, start: Callable[[], Player]) -> Player:
        with self._lock:
            while self._idle and not self._idle[-1].is_alive:
                self._idle.pop().close()
            player = self._idle.pop() if self._idle else start()
            self._busy.add(player)
            return player

    def give_back(self, player: Player, sound: bool) -> None:
        with self._lock:
            if sound and player in self._busy:
                self._idle.append(player)
            else:
                player.close()
            self._busy.discard(player)

    def close(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().close()
            while self._busy:
                self._busy.pop().interrupt()  # its own thread closes it


class OutsideAgent(Agent):
    """Starts a player for each thread that asks at once, and replaces any that fails."""

    def __init__(self, spec: str) -> None:
        self.spec = spec
        self._pool = _Pool()
        weakref.finalize(self, self._pool.close)

    @abstractmethod
    def _start_player(self) -> Player: ...

    def check_game(self, game: Game[Any]) -> None:
        if has_secrets(game):
            raise self._refusal(game, "its moves and setup would reveal what a seat may not see")

    def prepare(self, game: Game[Any]) -> None:
        with self._borrow() as player:
            self._begin(player, game, None)

    def close(self) -> None:
        self._pool.close()

    def _decide(
        self,
        position: Position,
        budget: Budget,
        seed: int,
        candidate_count: int,
        watch: Watch | None,
    ) -> Decision:
        if position.game.hidden_information or has_secrets(position.game):
            seed = derive_seed(seed, "view")  # the caller's may be the one that dealt the cards
        with self._borrow() as player:
            if player.game is not position.game:
                self._begin(player, position.game, watch)
            deadline = Deadline(budget, watch)
            decision = player.choose(position, budget, seed, candidate_count, deadline)
        candidates = decision.candidates or (Candidate(decision.move, 1.0, decision.value),)
        return decision._replace(candidates=candidates[:candidate_count])

    def _begin(self, player: Player, game: Game[Any], watch: Watch | None) -> None:
        self.check_game(game)
        player.game = None
        try:
            player.begin(game, Deadline.for_start(watch))
        except AgentFailedError as error:
            raise UnavailableError(
                "AGENT_NOT_STARTED", f"{self.spec} did not start: {error.detail}"
            ) from None
        except UnsupportedError as error:
            raise self._refusal(game, error.message) from None
        player.game = game

    @contextmanager
    def _borrow(self) -> Iterator[Player]:
        player, sound = self._pool.take(self._start_player), False
        try:
            yield player
            sound = True
        except UnsupportedError:
            sound = True
            raise
        except AgentFailedError as error:
            # These were whole answers, and a new process may take seconds to start.
            sound = error.reason in ("illegal_move", "resignation")
            raise
        finally:
            self._pool.give_back(player, sound)

    def _refusal(self, game: Game[Any], cause: str) -> UnsupportedError:
        return cannot_play(f"{self.spec} cannot play {game.spec}: {cause}")


def has_secrets(game: Game[Any]) -> bool:
    """Whether replaying a position would show hidden cards or draws that are yet to come.

    A card game's would not, since its agents are given a view.
    """
    is_hidden = game.hidden_information or bool(game.search_refusal)
    return is_hidden and not isinstance(game, CardGame)


def cannot_play(message: str) -> UnsupportedError:
    return UnsupportedError("CANNOT_PLAY", message)


def read_move(position: Position, answer: int | str) -> int:
    """The legal move that an action number or a notation names."""
    if isinstance(answer, int):
        if answer not in position.legal_moves:
            raise AgentFailedError("illegal_move", f"action {answer} is illegal here")
        return answer
    try:
        return position.parse_move(answer)
    except InvalidInputError as error:
        raise AgentFailedError("illegal_move", error.message) from None


def plain_decision(position: Position, answer: int | str) -> Decision:
    """For a player that says nothing of how it chose."""
    return Decision(read_move(position, answer), StopReason.NO_SEARCH)
