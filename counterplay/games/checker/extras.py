"""Checks of the optional methods."""

import math
from collections.abc import Hashable, Sequence
from contextlib import suppress
from random import Random
from typing import Any

import numpy as np

from counterplay.games.cards import CardGame, Dealer
from counterplay.games.checked import RulesError, checked_numbers, checked_returns, checked_seat
from counterplay.games.checker.trail import Trail
from counterplay.games.compiled_game import CompiledGame
from counterplay.games.game import CHANCE, OVER, Game, Symmetry
from counterplay.games.link import INFORMED_PLAYOUT, RANDOM_PLAYOUT, Link, ask
from counterplay.games.linking import linked
from counterplay.games.position import Position
from counterplay.games.ratings import USELESS
from counterplay.games.rules import WHOLE_PLAYOUT
from counterplay.jit import kernel
from counterplay.jit.pointers import lighten

_MOVES_COMPARED = 3
_MOST_KEYS = 20_000
# With this many draws for each move, a fair choice misses one of them about once in 10**12 times.
_DRAWS_PER_MOVE = 30


def compile_for(game: Game[Any]) -> None:
    """Does beforehand what would eat the checks' time, or pass for a hang."""
    if isinstance(game, CompiledGame):
        with suppress(Exception), linked(Position.parse(game), 1, 0, True, bool) as link:
            ask_rules(link, RANDOM_PLAYOUT, 0)  # the checks report whatever this raises
    if isinstance(game, CardGame):
        Dealer([0], [1]).deal(Random(0))


def check_heuristics(trail: Trail) -> None:
    game = trail.game
    for state, moves in trail.decisions():
        if game.offers("rate_moves"):
            ratings = game.rate_moves(state, list(moves))
            if isinstance(ratings, list | tuple):  # search takes an infinite one as an extreme
                ratings = [USELESS if each in (math.inf, -math.inf) else each for each in ratings]
            checked_numbers(game, "rate_moves", ratings, len(moves))
        if game.offers("estimate"):
            checked_numbers(game, "estimate", game.estimate(state), game.seat_count)


def check_key(trail: Trail) -> None:
    game = trail.game
    if not game.offers("key"):
        return
    for state, _ in trail.visit():
        if checked_seat(game, state) == OVER:
            continue
        key = game.key(state)
        try:
            hash(key)
        except TypeError as error:
            raise RulesError(f"key must be hashable, as a tuple is: {error}", "key") from None
        if key != game.key(game.copy(state)):
            raise RulesError("key differs between a state and its copy", "key")
        future = _future(trail, state)
        if len(trail.futures) < _MOST_KEYS:
            trail.futures.setdefault(key, (future, trail.played[:]))
        known, line = trail.futures.get(key, (future, ()))
        if known != future:
            other = " ".join(trail.names(line)) or "no moves"
            raise RulesError(
                f"key is the same here as after {other}, but the two play differently", "key"
            )


def _future(trail: Trail, state: Any) -> Hashable:
    game = trail.game
    moves, paid = sorted(game.legal_moves(state)), checked_returns(game, state)
    results = []
    for move in moves[:_MOVES_COMPARED]:
        after = game.copy(state)
        trail.advance(after, move)
        gains = zip(checked_returns(game, after), paid, strict=True)
        results.append((game.to_move(after), tuple(round(new - old, 6) for new, old in gains)))
        trail.played.pop()
    return game.to_move(state), tuple(moves), tuple(results)


def check_informed_moves(trail: Trail) -> None:
    _check_choices(trail, "informed_move", INFORMED_PLAYOUT)


def check_random_moves(trail: Trail) -> None:
    if isinstance(trail.game, CompiledGame):
        _check_choices(trail, "random_move", RANDOM_PLAYOUT)


def _check_choices(trail: Trail, name: str, op: int) -> None:
    game = trail.game
    if not game.offers(name):
        return
    for state, moves in trail.decisions():
        seed = trail.seed + len(trail.played)
        # The opening is enough to show a move that is never drawn.
        counts_all = op == RANDOM_PLAYOUT and not trail.played and len(moves) < 100
        draws = _DRAWS_PER_MOVE * len(moves) if counts_all else 1
        chosen = [choose(game, state, op, seed + draw) for draw in range(draws)]
        if illegal := [move for move in chosen if move not in moves]:
            raise RulesError(f"{name} gave {illegal[0]!r}, which is not a legal move", name)
        if counts_all and (missed := {*moves} - {*chosen}):
            raise RulesError(f"{name} never gives the legal move {min(missed)}", name)
        if choose(game, state, op, seed) != chosen[0]:
            raise RulesError(f"{name} must draw only from the generator that it is given", name)


def choose(game: Game[Any], state: Any, op: int, seed: int) -> int:
    if not isinstance(game, CompiledGame):
        return game.informed_move(state, Random(seed))
    with linked(Position(game, state), 1, seed, True, bool) as link:
        link.played[:] = 0
        ask_rules(link, op, 1)
        return int(link.played.argmax())


@kernel
def ask_rules(link: Link, op: int, number: int) -> int:
    return ask(lighten(link), op, 0, number)


def check_playouts(trail: Trail) -> None:
    game = trail.game
    if not isinstance(game, CompiledGame) or not game.offers("random_playout"):
        return
    for state, _ in trail.decisions():
        with linked(Position(game, state), 1, trail.seed, False, bool) as link:
            ask_rules(link, RANDOM_PLAYOUT, WHOLE_PLAYOUT)
            checked_returns(game, link.states)


def check_observations(trail: Trail) -> None:
    game, shapes = trail.game, set()
    if not game.offers("observe"):
        return
    for state, _ in trail.decisions():
        seen = game.observe(state, game.to_move(state))
        shapes.add(np.shape(seen))
        if not isinstance(seen, np.ndarray) or len(shapes) > 1 or not np.isfinite(seen).all():
            raise RulesError("observe must give finite NumPy arrays of one shape", "observe")


def check_symmetries(trail: Trail) -> None:
    for index, symmetry in enumerate(trail.game.symmetries()):
        if fault := _symmetry_fault(trail, symmetry):
            raise RulesError(f"symmetries()[{index}]: {fault}", "symmetries")


def _symmetry_fault(trail: Trail, symmetry: Symmetry) -> str:
    """Plays the line's mirror image beside it."""
    game, image = trail.game, trail.start()
    for name, order in symmetry._asdict().items():
        if order is not None and sorted(order) != list(range(len(order))):
            return f"its {name} are not a permutation"
    if len(symmetry.moves) != game.action_count:
        return f"it has {len(symmetry.moves)} moves, and action_count is {game.action_count}"
    for state, move in trail.visit(every=True):
        seat = game.to_move(state)
        order = symmetry.outcomes if seat == CHANCE else symmetry.moves
        mirror: Sequence[int] = range(game.most_moves) if order is None else [*map(int, order)]
        if game.offers("observe") and seat >= 0:
            seen = game.observe(state, seat).ravel()
            if len(symmetry.cells) != len(seen):
                return f"it has {len(symmetry.cells)} cells, and an observation has {len(seen)}"
            if not np.array_equal(seen[symmetry.cells], game.observe(image, seat).ravel()):
                # A start that is not its own mirror image leaves nothing to compare.
                return "its cells do not mirror the observation" if trail.played else ""
        if game.to_move(image) != seat or not np.allclose(game.returns(state), game.returns(image)):
            return "the mirrored moves give another turn or other returns"
        if move is not None:
            if {mirror[each] for each in game.legal_moves(state)} != {*game.legal_moves(image)}:
                return "the mirrored position has other legal moves" if trail.played else ""
            game.apply(image, mirror[move])
    return ""
