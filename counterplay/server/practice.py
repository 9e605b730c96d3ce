"""A practice game, which a seed and the seats' moves determine, so that any server can go on."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from counterplay.games import CHANCE, Game, Position
from counterplay.games.adapters import diagram_for, is_public, varied_setup
from counterplay.games.cards import UNSEEN, CardGame, Event, View
from counterplay.games.checked import checked_apply, checked_seat
from counterplay.seeds import derive_seed
from counterplay.server.limits import require_at_most
from counterplay.server.recent import SHORTEST_KEPT, Recent, read_move


class Shown(NamedTuple):
    """All that one seat may be told."""

    setup: str
    diagram: str
    events: Sequence[Event]


@dataclass(frozen=True, slots=True)
class PracticeGame:
    seed: int
    position: Position  # the true one, in which chance is never to move
    events: Sequence[Event]  # every move and outcome, with nothing hidden

    def seen_by(self, seat: int) -> Shown:
        position, game = self.position, self.position.game
        if isinstance(game, CardGame):
            view = View.of(position, seat)
            return Shown(view.snapshot, view.diagram, view.sight.events)
        events = self.events
        if not is_public(game):
            events = [e if e.actor in (seat, CHANCE) else Event(e.actor, UNSEEN) for e in events]
        snapshot = "" if game.hidden_information else position.snapshot
        return Shown(snapshot, diagram_for(position, seat), events)


class _Table:
    """A game as it is played out."""

    def __init__(self, game: Game[Any], seed: int, most_plies: int) -> None:
        start = Position.parse(game, setup=varied_setup(game, derive_seed(seed, "setup")))
        self.game, self.state, self.setup = game, start.state, start.setup
        self.played: list[int] = []
        self.events: list[Event] = []
        self._most_plies = most_plies
        # Derived, so that an agent given the same seed by mistake does not draw the same numbers.
        self._luck = random.Random(derive_seed(seed, "luck"))
        self._let_chance_move()

    def play(self, moves: list[str], first: int) -> None:
        for index in range(first, len(moves)):
            now = Position(self.game, self.state)
            self._apply(now.seat, read_move(now, moves, index))
            self._let_chance_move()

    def _let_chance_move(self) -> None:
        while checked_seat(self.game, self.state) == CHANCE:
            self._apply(CHANCE, self.game.draw_outcome(self.state, self._luck))

    def _apply(self, actor: int, move: int) -> None:
        self.played.append(move)
        require_at_most(
            self._most_plies, len(self.played), "moves and outcomes", "moves", "HISTORY_TOO_LONG"
        )
        self.events.append(Event(actor, self.game.move_name(self.state, move)))
        checked_apply(self.game, self.state, move)


class Referee:
    def __init__(self, most_plies: int) -> None:
        self._most_plies = most_plies
        self._recent: Recent[_Table] = Recent()

    def replay(self, game: Game[Any], seed: int, moves: list[str]) -> PracticeGame:
        found = self._recent.take((game, seed), moves)
        table, count = found or (_Table(game, seed, self._most_plies), 0)
        table.play(moves, count)
        position = Position(game, table.state, table.setup, table.played)
        practice = PracticeGame(seed, position, tuple(table.events))
        if len(moves) >= SHORTEST_KEPT:
            table.state = game.copy(table.state)
            self._recent.keep((game, seed), moves, table)
        return practice
