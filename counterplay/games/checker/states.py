"""Checks that states are independent values. No other check means much until these pass."""

from collections.abc import Callable
from functools import partial
from random import Random
from typing import Any

from counterplay.games.checked import RulesError, checked_apply, checked_moves, checked_seat
from counterplay.games.checker.contents import contents
from counterplay.games.checker.trail import RANDOMNESS_ADVICE, Trail
from counterplay.games.compiled_game import CompiledGame
from counterplay.games.game import CHANCE, OVER, Game


def check_replay(trail: Trail) -> None:
    """Plays the line twice, side by side."""
    game, state, twin = trail.game, trail.start(), trail.start()
    for ply, move in enumerate(trail.line):
        if not all([_is_legal(game, state, move), _is_legal(game, twin, move)]):
            break
        looks = trail.looks_at(ply) or ply == len(trail.line) - 1
        before = contents(game, twin) if looks else None
        trail.played.append(move)
        checked_apply(game, state, move)
        if looks and contents(game, twin) != before:
            raise RulesError(
                "two states from start share a part, so a move in one changed the other",
                "shallow_copy",
            )
        result: Any = game.apply(twin, move)
        if looks and result is not None and contents(game, twin) == before:
            raise RulesError("apply must change the state it is given, not return one", "apply")
        if looks and contents(game, state) != contents(game, twin):
            raise RulesError(f"the same moves gave two states; {RANDOMNESS_ADVICE}", "randomness")


def _is_legal(game: Game[Any], state: Any, move: int) -> bool:
    return checked_seat(game, state) != OVER and move in checked_moves(game, state)


def check_queries(trail: Trail) -> None:
    game = trail.game
    for state, _ in trail.visit():
        before = contents(game, state)
        for name, query in _queries(game, state, before).items():
            first = _answer(query)
            _require_unchanged(game, state, before, name)
            if name in ("legal_moves", "returns", "chance_odds") and first != _answer(query):
                raise RulesError(
                    f"{name} gave two answers for one state; {RANDOMNESS_ADVICE}",
                    "returns" if name == "returns" else "randomness",
                )


def _answer(query: Callable[[], Any]) -> str:
    try:
        answer = query()
        return repr(list(answer) if hasattr(answer, "__next__") else answer)
    except Exception:
        return ""  # the check of that method reports it


def _queries(game: Game[Any], state: Any, before: Any) -> dict[str, Callable[[], Any]]:
    seat = checked_seat(game, state)
    _require_unchanged(game, state, before, "to_move")
    arguments: dict[str, tuple[Any, ...]] = dict.fromkeys(("returns", "snapshot", "diagram"), ())
    extras: dict[str, tuple[Any, ...]] = {"key": (), "observe": (max(seat, 0),)}
    if seat != OVER:
        moves = list(checked_moves(game, state))
        _require_unchanged(game, state, before, "legal_moves")
        arguments |= {"legal_moves": (), "move_name": (moves[0],)}
        extras["estimate"] = ()
        if seat == CHANCE:
            arguments["chance_odds"] = (moves,)
        else:
            extras["rate_moves"] = (moves,)
            if not isinstance(game, CompiledGame):
                extras["informed_move"] = (Random(0),)
    arguments |= {name: rest for name, rest in extras.items() if game.offers(name)}
    return {name: partial(getattr(game, name), state, *rest) for name, rest in arguments.items()}


def _require_unchanged(game: Game[Any], state: Any, before: Any, method: str) -> None:
    if contents(game, state) != before:
        raise RulesError(f"{method} changed the state; only apply may", "mutation")


def check_copies(trail: Trail) -> None:
    game = trail.game
    for state, move in trail.visit():
        before, copy = contents(game, state), game.copy(state)
        _require_unchanged(game, state, before, "copy")
        if contents(game, copy) != before:
            raise RulesError("copy gave a state that differs from the original", "copy")
        if move is not None:
            trail.advance(copy, move)
            if contents(game, state) != before:
                raise RulesError(
                    "the last move, played on a copy, changed the original; copy must also copy "
                    "every list, dict or array inside the state that apply changes",
                    "shallow_copy",
                )
