"""A game between a person at the terminal and an agent."""

import random
import re
from collections.abc import Collection
from dataclasses import dataclass, field

from rich.console import Console
from rich.text import Text

from counterplay.agents import Agent, Budget
from counterplay.agents.warmup import warm_up
from counterplay.cli.output import console, format_value, getting_ready
from counterplay.errors import InvalidInputError, UnsupportedError
from counterplay.games import CHANCE, OVER, Position
from counterplay.games.adapters import diagram_for, is_public
from counterplay.games.cards import UNSEEN, CardGame, Event
from counterplay.games.checked import checked_moves, checked_returns, checked_seat
from counterplay.seeds import derive_seed

_COMMANDS = "Type a move, or: hint, undo, moves, help, quit."
_HINTS = 3
_CELL_STYLES = {"x": "bold red", "o": "bold yellow", ".": "dim"}
_COLUMN_LETTERS = re.compile(r"\s*a\s+b\b", re.IGNORECASE)


def colour_diagram(diagram: str) -> Text:
    lines = [Text(line) for line in diagram.splitlines()]
    for line in lines:
        if not _COLUMN_LETTERS.match(line.plain):  # where o is a column, not a stone
            for cell, style in _CELL_STYLES.items():
                line.highlight_regex(rf"(?<!\w){re.escape(cell)}(?!\w)", style)
    return Text("\n").join(lines)


@dataclass
class TerminalGame:
    positions: list[Position]  # from the start to now
    seats: Collection[int]  # the person's; the opponent takes the rest
    opponent: Agent
    adviser: Agent
    budget: Budget
    seed: int
    screen: Console = field(default_factory=console)

    @property
    def position(self) -> Position:
        return self.positions[-1]

    def run(self) -> None:
        """Plays until the game is over, or the person quits."""
        game = self.position.game
        names = " and ".join(game.seat_name(seat) for seat in self.seats)
        against = f", against {self.opponent.spec}" if len({*self.seats}) < game.seat_count else ""
        self.screen.print(f"{game.spec}: you are {names}{against}.", soft_wrap=True)
        self._help()
        while (seat := checked_seat(game, self.position.state)) != OVER:
            checked_moves(game, self.position.state)  # or a dead end would ask for ever
            if seat == CHANCE:
                self._chance_turn()
            elif seat not in self.seats:
                self._opponent_turn()
            elif not self._person_turn():
                self.screen.print("Bye.")
                return
        self._show_board()
        if isinstance(game, CardGame):
            for seat in range(game.seat_count):
                hand = " ".join(game.hand_of(self.position.moves, seat))
                self.screen.print(f"{game.seat_name(seat)} was dealt {hand}.")
        self.screen.print(self._result(), style="bold")

    def _chance_turn(self) -> None:
        """The seed goes by the ply, so undoing a move and making it again draws the same."""
        position = self.position
        rng = random.Random(derive_seed(self.seed, "chance", position.ply))
        outcome = position.game.draw_outcome(position.state, rng)
        self._announce_and_play(outcome)

    def _opponent_turn(self) -> None:
        position = self.position
        seed = derive_seed(self.seed, position.ply)
        self._announce_and_play(self.opponent.decide(position, self.budget, seed).move)

    def _announce_and_play(self, move: int) -> None:
        for actor, name in self._news_of(move):
            if actor == CHANCE:
                self.screen.print(f"Chance: {name or 'a card, face down'}.", style="dim")
            elif actor not in self.seats:
                deed = f"plays {name}" if name else "has moved"
                self.screen.print(f"{self.position.game.seat_name(actor)} {deed}.")
        self.positions.append(self.position.after(move))

    def _news_of(self, move: int) -> list[Event]:
        """What all of the person's seats may know of a move. An unseen one has no name."""
        position, game = self.position, self.position.game
        if not isinstance(game, CardGame):
            is_seen = position.seat == CHANCE or is_public(game)
            return [Event(position.seat, position.move_name(move) if is_seen else "")]
        if position.ply < game.deal_length:
            return []
        first, *others = (game.tell(position.state, move, seat) for seat in self.seats)
        shared = (event for event in first if all(event in other for other in others))
        return [Event(actor, "" if name == UNSEEN else name) for actor, name in shared]

    def _person_turn(self) -> bool:
        """Asks until the position changes. False if the person leaves."""
        position = self.position
        commands = {"hint": self._hint, "undo": self._undo, "moves": self._list_moves}
        commands |= dict.fromkeys(("help", "?", ""), self._help)
        self._show_board()
        if position.game.running_rewards:
            self.screen.print(f"So far: {self._scores()}.")
        if len(position.legal_moves) == 1:
            self._list_moves()
        while self.position is position:
            try:
                text = self.screen.input(Text(f"{position.game.seat_name(position.seat)}> "))
            except (EOFError, KeyboardInterrupt):
                self.screen.print()
                return False
            word = text.strip().lower()
            if word in ("quit", "exit"):
                return False
            if word in commands:
                commands[word]()
            else:
                self._try_move(text)
        return True

    def _try_move(self, text: str) -> None:
        try:
            self._announce_and_play(self.position.parse_move(text))
        except InvalidInputError as error:
            self.screen.print(error.message, style="red")

    def _hint(self) -> None:
        position = self.position
        with getting_ready():  # not before, since a game with no hint need not load its network
            warm_up([position.game], [self.adviser])
        try:
            decision = self.adviser.decide(position, self.budget, self.seed, candidate_count=_HINTS)
        except UnsupportedError as error:
            self.screen.print(error.message, style="red")
            return
        self.screen.print(f"Hint: {position.move_name(decision.move)}")
        for candidate in decision.candidates:
            value = format_value(candidate.value, candidate.proven)
            self.screen.print(f"  {position.move_name(candidate.move)}  {value}", style="dim")

    def _undo(self) -> None:
        """Goes back to the person's previous turn."""
        turns = [i for i, earlier in enumerate(self.positions[:-1]) if earlier.seat in self.seats]
        if turns:
            del self.positions[turns[-1] + 1 :]
        else:
            self.screen.print("There is nothing to undo.")

    def _list_moves(self) -> None:
        names = map(self.position.move_name, self.position.legal_moves)
        self.screen.print(f"Legal moves: {' '.join(names)}")

    def _help(self) -> None:
        self.screen.print(f"{self.position.game.notation_help}\n{_COMMANDS}", style="dim")

    def _show_board(self) -> None:
        viewer = self.position.seat if self.position.seat in self.seats else min(self.seats)
        self.screen.print()
        self.screen.print(colour_diagram(diagram_for(self.position, viewer)), soft_wrap=True)
        self.screen.print()

    def _scores(self) -> str:
        game = self.position.game
        returns = checked_returns(game, self.position.state)
        scores = [f"{round(float(value), 4):z.12g}" for value in returns]
        if game.seat_count == 1:
            return scores[0]
        return ", ".join(f"{game.seat_name(seat)} {score}" for seat, score in enumerate(scores))

    def _result(self) -> str:
        game, scores, returns = self.position.game, self._scores(), self.position.returns
        winners = [seat for seat, value in enumerate(returns) if value == max(returns)]
        if game.seat_count == 1:
            verdict = "Game over."
        elif len(winners) == game.seat_count:
            verdict = "A draw."
        elif len(self.seats) > 1:
            verdict = f"Won by {' and '.join(map(game.seat_name, winners))}."
        else:
            verdict = "You win!" if any(seat in self.seats for seat in winners) else "You lose."
        return f"{verdict} Returns: {scores}."
