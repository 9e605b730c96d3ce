"""Checks of moves, returns, odds and notation."""

from collections import Counter
from collections.abc import Hashable
from contextlib import suppress

from counterplay.errors import InvalidInputError
from counterplay.games.checked import (
    RulesError,
    checked_moves,
    checked_odds,
    checked_returns,
    checked_seat,
)
from counterplay.games.checker.contents import contents, is_adapted
from counterplay.games.checker.trail import Trail
from counterplay.games.game import CHANCE, OVER, normalise

_NONSENSE = ("", "?", "no such text", "99999", "-1")


def check_moves(trail: Trail) -> None:
    game = trail.game
    for state, _ in trail.visit():
        if (seat := checked_seat(game, state)) == OVER:
            if not trail.played:
                raise RulesError("the game is over before it starts", "dead_end")
            continue
        moves = checked_moves(game, state)
        if not all(hasattr(move, "__index__") for move in moves) or len({*moves}) < len(moves):
            raise RulesError(f"legal_moves must give each whole number once: {moves!r}", "moves")
        if seat == CHANCE:
            checked_odds(game, state, moves)
        elif max(moves) >= game.action_count:
            raise RulesError(f"move {max(moves)} is not below action_count", "moves")
        elif game.always_legal and len(moves) < game.action_count:
            missing = min({*range(game.action_count)} - {*moves})
            raise RulesError(f"always_legal is set, but move {missing} is not legal", "moves")


def check_returns(trail: Trail) -> None:
    game = trail.game
    for state, _ in trail.visit():
        returns = checked_returns(game, state)
        if any(returns) and not game.running_rewards and game.to_move(state) != OVER:
            raise RulesError(
                f"returns gave {list(returns)} before the end; give zeros until then, or set "
                "running_rewards = True",
                "returns",
            )


def check_loops(trail: Trail) -> None:
    game = trail.game
    if game.can_repeat or is_adapted(game):
        return
    seen: dict[Hashable, int] = {}
    for state, _ in trail.visit():
        ply = len(trail.played)
        if (first := seen.setdefault(contents(game, state), ply)) != ply:
            raise RulesError(
                f"the state is the same as after {first} moves, so play can go on for ever; "
                "add a rule that ends it, or set can_repeat = True and define key",
                "endless",
            )


def check_names(trail: Trail) -> None:
    game = trail.game
    for state, move in trail.visit():
        if move is None:
            continue
        names = {each: game.move_name(state, each) for each in game.legal_moves(state)}
        if not all(isinstance(name, str) and name.strip() for name in names.values()):
            raise RulesError(f"move_name must give some text: {names!r:.200}", "notation")
        ((commonest, count),) = Counter(map(normalise, names.values())).most_common(1)
        if count > 1:
            raise RulesError(
                f"{count} legal moves are named {commonest!r}, letter case and spaces aside",
                "notation",
            )
        for each in {move, min(names), max(names)}:
            try:
                read: object = game.parse_move(state, names[each])
            except InvalidInputError as error:
                read = error
            if read != each:
                raise RulesError(
                    f"move {each} is named {names[each]!r}, which parse_move reads as: {read}",
                    "notation",
                )


def check_fixed_names(trail: Trail) -> None:
    game = trail.game
    if not game.fixed_notation:
        return
    names: dict[int, str] = {}
    for state, moves in trail.decisions():
        for move in moves:
            if (name := game.move_name(state, move)) != names.setdefault(move, name):
                raise RulesError(
                    f"fixed_notation is set, but move {move} is {name!r} here and was "
                    f"{names[move]!r} earlier",
                    "notation",
                )


def check_nonsense(trail: Trail) -> None:
    """A caller's mistake must be refused, or it would pass for a fault in the rules."""
    game, state = trail.game, trail.start()
    for text in _NONSENSE:
        try:
            with suppress(InvalidInputError):
                game.parse_move(state, text)
            with suppress(InvalidInputError):
                game.parse_snapshot(text or ".")
        except Exception as error:
            raise RulesError(
                f"text that cannot be read, such as {text!r}, must raise InvalidInputError",
                "notation",
            ) from error


def check_diagrams(trail: Trail) -> None:
    game = trail.game
    for state, _ in trail.visit():
        if not isinstance(game.diagram(state), str):
            raise RulesError("diagram must return text", "notation")
