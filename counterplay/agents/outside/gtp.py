"""Go, Othello and Hex engines that speak the Go Text Protocol."""

import shlex
from collections.abc import Sequence
from typing import Any, NamedTuple

from counterplay.agents.agent import AgentFailedError, Budget, Decision, StopReason
from counterplay.agents.outside.agent import (
    OutsideAgent,
    Player,
    ProcessPlayer,
    cannot_play,
    plain_decision,
)
from counterplay.agents.outside.deadline import Deadline
from counterplay.agents.outside.gtp_boards import COLOURS, GTP_GAMES, Play, as_board, plays_to
from counterplay.errors import quote
from counterplay.games import Game, Position
from counterplay.seeds import derive_seed
from counterplay.specs import bad_option

# `move` passes a year when it has no time limit, and an engine would set out to use it.
_LONGEST_CLOCK_SECONDS = 24 * 3600
# A server keeps back a little of each budget, which must not cost a whole second.
_CLOCK_SLACK_SECONDS = 0.01
_NO_TIME_LIMIT = "time_settings 0 1 0"


class GtpAgent(OutsideAgent):
    def __init__(self, command: str) -> None:
        try:
            self._command = shlex.split(command)
        except ValueError as error:
            raise bad_option(f"gtp: cannot read the command {quote(command)}: {error}") from None
        if not self._command:
            raise bad_option("gtp: name the engine's command, as in 'gtp:gnugo --mode gtp'")
        super().__init__(f"gtp:{shlex.join(self._command)}")

    def check_game(self, game: Game[Any]) -> None:
        if game.spec.partition(":")[0] not in GTP_GAMES:
            raise self._refusal(game, f"GTP engines play {', '.join(GTP_GAMES)}")

    def _start_player(self) -> Player:
        return _Engine(self._command)


class _Reply(NamedTuple):
    accepted: bool
    text: str


class _Engine(ProcessPlayer):
    def __init__(self, command: Sequence[str]) -> None:
        super().__init__(command)
        self._commands: set[str] | None = None
        self._configured: Game[Any] | None = None
        self._plays: list[Play] = []
        self._clock = _NO_TIME_LIMIT

    def begin(self, game: Game[Any], deadline: Deadline) -> None:
        if self._commands is None:
            self._commands = set(self._ask("list_commands", deadline).text.split())
        if game is not self._configured:
            self._configure(game, deadline)
        self._clear(deadline)

    def _configure(self, game: Game[Any], deadline: Deadline) -> None:
        self._configured = None
        size = as_board(game).rows
        if not self._knows_rules(game.name, size, deadline):
            raise cannot_play("the engine plays another game")
        if not (reply := self._ask(f"boardsize {size}", deadline)).accepted:
            raise cannot_play(f"the engine refuses a board of size {size}: {reply.text}")
        if game.name == "go":
            self._require(f"komi {vars(game)['komi']}", deadline)
        if game.name == "hex":
            self._offer(f"param_game allow_swap {vars(game)['swap']:d}", deadline)
        self._configured = game

    def _knows_rules(self, name: str, size: int, deadline: Deadline) -> bool:
        """GTP does not name the game, so this tries a first move that tells the three apart."""
        probe_size, vertex = (max(size, 9), "i1") if name == "hex" else (size, "a1")
        if not self._ask(f"boardsize {probe_size}", deadline).accepted:
            return True  # the true size is tried next
        self._clear(deadline)
        return self._ask(f"play black {vertex}", deadline).accepted != (name == "othello")

    def choose(
        self, position: Position, budget: Budget, seed: int, count: int, deadline: Deadline
    ) -> Decision:
        plays, board = plays_to(position), as_board(position.game)
        if list(position.legal_moves) == [board.cells]:  # some Othello engines pass unasked
            return Decision(board.cells, StopReason.ONLY_MOVE)
        self._catch_up(position, plays, deadline)
        colour = COLOURS[position.seat]
        self._set_clock(colour, budget.seconds, deadline)
        self._offer(f"set_random_seed {derive_seed(seed) % 2**31}", deadline)
        answer = self._require(f"genmove {colour}", deadline).lower()
        self._plays.append((position.seat, -1))  # unknown, unless it proves to be legal
        if answer == "resign":
            raise AgentFailedError("resignation", "the engine resigned")
        swaps = answer in ("swap-pieces", "swap-sides")
        decision = plain_decision(position, "swap" if swaps else answer)
        self._plays[-1] = position.seat, decision.move
        return decision

    def _catch_up(self, position: Position, plays: list[Play], deadline: Deadline) -> None:
        if plays[: len(self._plays)] != self._plays:
            self._clear(deadline)
        for seat, move in plays[len(self._plays) :]:
            vertex = position.move_name(move)
            # An Othello engine that has passed unasked refuses to be told of it.
            optional = position.game.name == "othello" and vertex == "pass"
            tell = self._ask if optional else self._require
            tell(f"play {COLOURS[seat]} {vertex}", deadline)
            self._plays.append((seat, move))

    def _clear(self, deadline: Deadline) -> None:
        self._require("clear_board", deadline)
        self._plays = []

    def _set_clock(self, colour: str, seconds: float | None, deadline: Deadline) -> None:
        """One stone in each period of overtime. GTP counts in whole seconds."""
        whole = 0
        if seconds is not None and seconds < _LONGEST_CLOCK_SECONDS:
            whole = max(1, int(seconds + _CLOCK_SLACK_SECONDS))
        clock = f"time_settings 0 {whole} 1" if whole else _NO_TIME_LIMIT
        if clock != self._clock:
            self._offer(clock, deadline)
            self._clock = clock
        if whole:
            self._offer(f"time_left {colour} {whole} 1", deadline)

    def _offer(self, command: str, deadline: Deadline) -> None:
        """Sends a command that engines need not have."""
        if command.split()[0] in (self._commands or ()):
            self._ask(command, deadline)

    def _require(self, command: str, deadline: Deadline) -> str:
        if not (reply := self._ask(command, deadline)).accepted:
            raise AgentFailedError("crash", f"the engine refused {command!r}: {quote(reply.text)}")
        return reply.text

    def _ask(self, command: str, deadline: Deadline) -> _Reply:
        self.process.send(command)
        while not (first := self.process.read_line(deadline)).startswith(("=", "?")):
            if first and self._commands is not None:  # before its first reply, it may be a banner
                raise AgentFailedError("crash", f"{quote(first)} is no GTP reply to {command!r}")
        lines = [first[1:]]
        while line := self.process.read_line(deadline):
            lines.append(line)
        return _Reply(first[0] == "=", "\n".join(lines).strip())
