"""Checks that nothing shown to a seat depends on cards that it has not seen."""

import re
from typing import Any

import numpy as np

from counterplay.games.cards import UNSEEN, CardGame, Event, Sight
from counterplay.games.checked import RulesError
from counterplay.games.checker.extras import choose
from counterplay.games.checker.sampling import card_game, describe, other_deals
from counterplay.games.checker.trail import Trail
from counterplay.games.link import INFORMED_PLAYOUT
from counterplay.games.position import Position

_SEEDS_COMPARED = 3


def check_tells(trail: Trail) -> None:
    game = card_game(trail)
    for state, move in trail.visit():
        if move is None or len(trail.played) < game.deal_length:
            continue
        trail.played.append(move)  # it is part of what reproduces a fault
        for seat in range(game.seat_count):
            if fault := _fault_in_telling(game, state, move, seat):
                raise RulesError(fault, "tell")


def _fault_in_telling(game: CardGame[Any], state: Any, move: int, seat: int) -> str:
    told = game.tell(state, move, seat)
    if not all(isinstance(event, Event) and isinstance(event.name, str) for event in told):
        return f"tell must give a list of Event(actor, name), not {told!r:.200}"
    (plain,), actor = CardGame.tell(game, state, move, seat), game.to_move(state)
    if plain.name == UNSEEN and actor == seat:
        return f"sees must let seat {seat} see its own move"
    if plain.name == UNSEEN and Event(actor, game.move_name(state, move).rstrip("'")) in told:
        return f"tell shows seat {seat} a move that, by sees, it does not see"
    # A game with a `history` of its own may reveal cards by its rules.
    if type(game).history is CardGame.history:
        words = re.findall(r"[^\s,:/()]+", " ".join(event.name for event in told if event != plain))
        if shown := {*game.cards_among(words)} - {plain.name}:
            return (
                f"tell shows seat {seat} {' '.join(sorted(shown))}, which this move does not play. "
                "If the rules do reveal it, define unseen and history to match"
            )
    return ""


def check_views(trail: Trail) -> None:
    game = card_game(trail)
    for here, sight, hands, world in other_deals(trail):
        truly, otherwise = (_shown(game, each, sight, trail.seed) for each in (here, world))
        if differing := [name for name in truly if truly[name] != otherwise.get(name)]:
            raise RulesError(
                f"{differing[0]} gives away cards that seat {sight.seat} has not seen: it would "
                f"differ if {describe(game, hands)}",
                "leak",
            )


def _shown(game: CardGame[Any], position: Position, sight: Sight, seed: int) -> dict[str, object]:
    """All that reaches the seat, or steers its moves, by the method that gives it."""
    state, is_mover = position.state, position.seat == sight.seat
    shown: dict[str, object] = {"to_move": is_mover}
    if is_mover:
        shown["legal_moves"] = moves = list(position.legal_moves)
        shown["action_name"] = [position.move_name(move) for move in moves]
        if game.offers("rate_moves"):
            shown["rate_moves"] = list(game.rate_moves(state, moves))
        if game.offers("informed_move"):
            seeds = range(seed, seed + _SEEDS_COMPARED)
            shown["informed_move"] = [choose(game, state, INFORMED_PLAYOUT, each) for each in seeds]
    if game.offers("observe"):
        shown["observe"] = np.asarray(game.observe(state, sight.seat)).tobytes()
    return shown | {"view_diagram": game.view_diagram(state, sight)}
