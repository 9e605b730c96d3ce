"""Runs the checks on random games, and shortens the line of each fault that they find."""

import random
import sys
import threading
import traceback
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from time import monotonic
from typing import Any, NamedTuple

from counterplay.errors import UnsupportedError
from counterplay.games.cards import CardGame
from counterplay.games.checked import RulesError
from counterplay.games.checker import basics, extras, leaks, sampling, snapshots, states
from counterplay.games.checker.tracebacks import authors_traceback, format_frames
from counterplay.games.checker.trail import OutOfTimeError, Trail
from counterplay.games.game import Game

Check = Callable[[Trail], object]

_STATE_CHECKS = (states.check_replay, states.check_queries, states.check_copies)
_OTHER_CHECKS = (
    basics.check_moves,
    basics.check_returns,
    basics.check_loops,
    basics.check_names,
    basics.check_fixed_names,
    basics.check_nonsense,
    basics.check_diagrams,
    snapshots.check_snapshots,
    extras.check_heuristics,
    extras.check_key,
    extras.check_informed_moves,
    extras.check_random_moves,
    extras.check_playouts,
    extras.check_observations,
    extras.check_symmetries,
)
_CARD_CHECKS = (
    sampling.check_deal,
    leaks.check_tells,
    sampling.check_true_deals,
    sampling.check_sampled_deals,
    sampling.check_redeal,
    leaks.check_views,
)
# After one of these, any further finding could be a mere consequence.
_FATAL = ("shallow_copy", "copy", "mutation", "randomness", "apply", "deal", "tell", "history")
_HABITS = (None, None, min, max)
_LONGEST_HABIT = 500
_SHORTCUTS_TRIED = 200
# Shares of the time, on top of it: to check the last game, and to shorten each finding.
_OVERTIME = 0.5
_SHORTENING = 0.1


@dataclass(frozen=True)
class Finding:
    kind: str
    message: str
    moves: tuple[str, ...]  # from the start, in the game's notation
    actions: tuple[int, ...]  # the same as numbers, for when the notation is at fault
    traceback: str = ""


@dataclass
class Report:
    game: str
    seed: int
    games: int = 0
    finished: int = 0
    moves: int = 0
    findings: list[Finding] = field(default_factory=list)


def check_game(game: Game[Any], *, seconds: float = 5, games: int = 500, seed: int = 0) -> Report:
    """Stops at whichever limit comes first. Rules that hang are left running on their thread."""
    if game.search_refusal:
        raise UnsupportedError("CANNOT_CHECK", f"cannot check {game.spec}: {game.search_refusal}")
    extras.compile_for(game)
    inspection = _Inspection(game, seconds, seed)
    thread = threading.Thread(target=inspection.run, args=(games,), daemon=True)
    thread.start()
    patience = max(seconds, 1.0)
    while thread.is_alive() and monotonic() < inspection.trail.deadline + patience:
        thread.join(0.05)
    if frame := sys._current_frames().get(thread.ident or 0):
        where = format_frames(traceback.extract_stack(frame))
        actions = tuple(inspection.trail.played)
        # Naming the last move needs only the moves before it, which are known to return.
        names = inspection.trail.names(actions)
        message = f"a call to the rules has not returned after {patience:g} s"
        inspection.report.findings.append(Finding("hang", message, names, actions, where))
    return inspection.report


class _Failure(NamedTuple):
    error: BaseException
    line: tuple[int, ...]

    @property
    def kind(self) -> str:
        return self.error.kind if isinstance(self.error, RulesError) else "exception"

    @property
    def identity(self) -> tuple[object, ...]:
        """The same for one fault, whichever check and line come upon it."""
        *_, (frame, line) = traceback.walk_tb(self.error.__traceback__)
        return self.kind, type(self.error), frame.f_code, line


class _Inspection:
    def __init__(self, game: Game[Any], seconds: float, seed: int) -> None:
        self.report = Report(game.spec, seed)
        self.trail = Trail(game, seed)
        self._seconds, self._rng = seconds, random.Random(seed)
        self._ends = self.trail.deadline = monotonic() + seconds
        self._known: set[Hashable] = set()
        self._stumble: _Failure | None = None  # what stopped the latest line from being laid

    def run(self, games: int) -> None:
        report, game = self.report, self.trail.game
        longest: Sequence[int] = ()
        while report.games < games and (monotonic() < self._ends or not report.games):
            longest = max(longest, self._play(), key=len)
            if not self._check():
                return
        # An author who sets a move limit expects some games to reach it.
        if game.move_limit != Game.move_limit or any(f.kind == "endless" for f in report.findings):
            return
        overran = len(longest) >= game.move_limit and not game.can_repeat
        if overran or not (report.finished or report.findings):
            message = (
                f"random play had not ended after {len(longest):,} moves; add a rule that ends "
                "it, set move_limit if it need not end, or check for longer if it is slow"
            )
            self._add(_Failure(RulesError(message, "endless"), tuple(longest)))

    def _play(self) -> Sequence[int]:
        """Lays a new line, and returns it if it has not ended."""
        report, trail = self.report, self.trail
        habit = _HABITS[report.games % len(_HABITS)]
        limit = min(trail.game.move_limit, _LONGEST_HABIT) if habit else trail.game.move_limit
        finished, trail.line = report.finished, ()

        def wander(trail: Trail) -> None:
            report.finished += trail.wander(self._rng, limit, habit)

        trail.deadline = self._ends + _OVERTIME * self._seconds
        self._stumble = self._attempt(wander)
        report.games, report.moves = report.games + 1, report.moves + len(trail.line)
        return () if self._stumble or report.finished > finished else trail.line

    def _check(self) -> bool:
        """False if there is no sense in going on."""
        line = self.trail.line
        card_checks = _CARD_CHECKS if isinstance(self.trail.game, CardGame) else ()
        for check in (*_STATE_CHECKS, *_OTHER_CHECKS, *card_checks):
            self.trail.line = line
            self.trail.deadline = max(self._ends + _OVERTIME * self._seconds, monotonic() + 0.05)
            failure = self._attempt(check)
            if failure and failure.identity not in self._known:
                self._add(self._shorten(check, failure))
                if failure.kind in _FATAL:
                    return False
        if self._stumble and self._stumble.identity not in self._known:
            self._add(self._stumble)  # no replay met it again
        return True

    def _attempt(self, check: Check) -> _Failure | None:
        try:
            check(self.trail)
        except OutOfTimeError:
            return None
        except BaseException as error:
            return _Failure(error, tuple(self.trail.played))
        return None

    def _shorten(self, check: Check, failure: _Failure) -> _Failure:
        trail = self.trail
        trail.deadline = monotonic() + _SHORTENING * self._seconds
        is_shorter = True
        while is_shorter and failure.line:
            is_shorter = False
            for trail.line in self._shortcuts(failure.line):
                if monotonic() > trail.deadline:
                    return failure
                found = self._attempt(check)
                if found and found.identity == failure.identity:
                    is_shorter = len(found.line) < len(failure.line)
                    if is_shorter:
                        failure = found
                        break
        return failure

    def _shortcuts(self, line: tuple[int, ...]) -> Iterator[Sequence[int]]:
        """The line with parts left out, and then new lines that are shorter."""
        for size in sorted({len(line) // 2, len(line) // 4, 3, 2, 1} - {0}, reverse=True):
            for start in range(0, len(line) - size + 1, size if size > 3 else 1):
                yield line[:start] + line[start + size :]
        for index in range(_SHORTCUTS_TRIED):
            with suppress(BaseException):  # the line stands as far as it got
                self.trail.wander(self._rng, len(line) - 1, _HABITS[index % len(_HABITS)])
            yield self.trail.line

    def _add(self, failure: _Failure) -> None:
        error, line, game = failure.error, failure.line, self.trail.game
        if error.__traceback__:
            self._known.add(failure.identity)
        if isinstance(error, RulesError):
            message, cause = str(error).removeprefix(f"{game.name}: "), error.__cause__
        else:
            message, cause = f"{type(error).__name__}: {error}", error
        where = authors_traceback(game, line, cause) if cause else ""
        finding = Finding(failure.kind, message, self.trail.names(line), line, where)
        if all(
            (each.kind, each.message) != (finding.kind, message) for each in self.report.findings
        ):
            self.report.findings.append(finding)
