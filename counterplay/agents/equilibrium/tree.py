"""A whole card game as arrays, in breadth-first order with each node's children adjacent."""

import math
import random
from collections import deque
from typing import Any, NamedTuple

import numpy as np

from counterplay.errors import UnsupportedError
from counterplay.games import CHANCE, OVER, Game
from counterplay.games.cards import CardGame, Event, Sight
from counterplay.games.checked import checked_moves, checked_odds, checked_returns, checked_seat
from counterplay.jit import Floats, Ints

MOST_NODES = 200_000
_PROBES = 8


class Arrays(NamedTuple):
    """A choice is one move in one information set. Choice 0 stands for all of chance's."""

    seats: Ints  # (nodes,): a seat, CHANCE or OVER
    first_child: Ints  # (nodes + 1,)
    choice: Ints  # (nodes,): the choice that leads here
    odds: Floats  # (nodes,): the probability of the step here if it is chance's, else 1
    payoff: Floats  # (nodes,): half of seat 0's lead where the game is over
    first_choice: Ints  # (information sets + 1,)
    owner: Ints  # (information sets,): the seat


class GameTree(NamedTuple):
    arrays: Arrays
    sights: dict[Sight, int]  # each information set's index
    moves: list[int]  # by choice
    levels: list[int]  # the first node of each depth, and then the count of nodes
    middle: float  # what each seat gets when `payoff` is 0


def too_large(game: Game[Any]) -> UnsupportedError:
    return UnsupportedError(
        "TOO_LARGE_TO_ENUMERATE", f"{game.spec} has more than {MOST_NODES:,} positions to enumerate"
    )


def require_enumerable(game: Game[Any]) -> CardGame[Any]:
    """Refuses a large game at once, by Knuth's estimate of its tree from a few random games."""
    if not isinstance(game, CardGame) or game.seat_count != 2:
        raise UnsupportedError(
            "NEEDS_TWO_SEAT_CARD_GAME", f"{game.spec} is not a card game for two"
        )
    rng, sizes = random.Random(0), []
    for _ in range(_PROBES):
        state, lines = game.start(), 1
        for _ in range(game.move_limit):
            if checked_seat(game, state) == OVER or lines > MOST_NODES * _PROBES:
                break
            moves = list(_branches(game, state))
            lines *= len(moves)
            game.apply(state, rng.choice(moves))
        sizes.append(lines)
    if sum(sizes) > MOST_NODES * _PROBES:
        raise too_large(game)
    return game


def enumerate_tree(any_game: Game[Any]) -> GameTree:
    game = require_enumerable(any_game)
    nodes: list[tuple[int, int, int, float, float]] = []
    sights: dict[Sight, int] = {}
    levels: list[int] = []
    first_choice, moves, sums = [1], [-1], set()
    no_events: tuple[tuple[Event, ...], ...] = ((), ())
    no_cards: tuple[int, ...] = ()
    queue = deque([(game.start(), no_cards, no_events, 0, 0, 1.0)])
    while queue:
        state, dealt, events, depth, choice, odds = queue.popleft()
        if depth == len(levels):
            levels.append(len(nodes))
        if (first_child := len(nodes) + len(queue) + 1) > MOST_NODES:
            raise too_large(game)
        if (seat := checked_seat(game, state)) == OVER:
            returns = checked_returns(game, state)
            sums.add(returns[0] + returns[1])
            nodes.append((seat, first_child, choice, odds, (returns[0] - returns[1]) / 2))
            continue
        nodes.append((seat, first_child, choice, odds, 0.0))
        branches = _branches(game, state)
        if seat != CHANCE:
            sight = Sight(seat, game.hand_of(dealt, seat), events[seat])
            if sights.setdefault(sight, len(sights)) == len(first_choice) - 1:
                moves += branches
                first_choice.append(len(moves))
            first, end = first_choice[sights[sight] : sights[sight] + 2]
            if moves[first:end] != list(branches):
                raise UnsupportedError(
                    "VIEW_LEAKS", f"{game.spec}: equal views differ in their moves"
                )
        for index, (move, chance) in enumerate(branches.items()):
            child, cards, seen = game.copy(state), dealt, events
            if depth < game.deal_length:
                cards = (*dealt, move)
            else:
                seen = tuple((*events[s], *game.tell(state, move, s)) for s in (0, 1))
            game.apply(child, move)
            queue.append((child, cards, seen, depth + 1, first + index if seat >= 0 else 0, chance))
    if not math.isclose(min(sums), max(sums), abs_tol=1e-9):
        raise UnsupportedError(
            "NOT_ZERO_SUM", f"in {game.spec}, one seat's gain is not the other's loss"
        )
    seats, children, choices, chances, payoffs = map(np.array, zip(*nodes, strict=True))
    owners = np.array([sight.seat for sight in sights], np.int64)
    children = np.append(children, len(nodes))
    arrays = Arrays(seats, children, choices, chances, payoffs, np.array(first_choice), owners)
    return GameTree(arrays, sights, moves, [*levels, len(nodes)], max(sums) / 2)


def _branches(game: CardGame[Any], state: Any) -> dict[int, float]:
    """Each move with its probability if it is chance's. Equal cards make one branch."""
    moves = checked_moves(game, state)
    if game.to_move(state) != CHANCE:
        return dict.fromkeys(moves, 1.0)
    firsts: dict[str, int] = {}
    branches: dict[int, float] = {}
    for card, chance in zip(moves, checked_odds(game, state, moves), strict=True):
        first = firsts.setdefault(game.deck[card], card)
        branches[first] = branches.get(first, 0.0) + chance
    return branches
