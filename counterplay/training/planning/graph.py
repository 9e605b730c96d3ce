"""Every state of a game and the moves between them, in memory linear in their number."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csgraph, csr_array

from counterplay.agents.learned.building import build_model, model_link
from counterplay.agents.learned.design import Design
from counterplay.agents.learned.features import hash_entry, require_in_range, state_key
from counterplay.agents.learned.knowledge import Knowledge
from counterplay.agents.learned.model import SLOTS, SPARE, START, Model
from counterplay.agents.learned.table import NO_ROW, find_row
from counterplay.errors import UnsupportedError
from counterplay.games import CHANCE, OVER, Game, Position
from counterplay.games.compiled_game import CompiledGame
from counterplay.games.link import (
    APPLY,
    CHANCE_ODDS,
    COPY,
    LEGAL_MOVES,
    RETURNS,
    TO_MOVE,
    Link,
    ask,
)
from counterplay.jit import Floats, Ints, compiled, kernel
from counterplay.jit.bits import scramble
from counterplay.jit.pointers import lighten
from counterplay.training.planning.size import exceeds

END = -1  # the child of an edge that ends the game
_TOO_LARGE, _NOT_ZERO_SUM = -1, -2
_MEAN_EDGES = 12  # that a node has room for
_STATE_BYTES = 2 << 30


class Graph(NamedTuple):
    """Node 0 is the start. Rewards are seat 0's; with two seats, the other's are their negative."""

    seats: NDArray[np.int8]  # (nodes,): a seat or CHANCE
    keys: Ints  # (nodes,): under which a table finds a seat's node
    first_edge: Ints  # (nodes + 1,)
    children: NDArray[np.int32]  # (edges,)
    moves: NDArray[np.int32]
    rewards: Floats
    odds: Floats  # chance's, and uniform for a seat's moves


def refusal(game: Game[Any], cause: str) -> UnsupportedError:
    return UnsupportedError("CANNOT_PLAN", f"cannot plan {game.spec}: {cause}")


def enumerate_graph(game: Game[Any], design: Design, most_states: int) -> Graph:
    start, limit = Position.parse(game), most_states
    if isinstance(game, CompiledGame):
        limit = min(limit, _STATE_BYTES // start.state.nbytes)
    design = design._replace(values="state")
    if exceeds(game, design, limit):
        raise refusal(game, f"it has more than {limit:,} states")
    model, edges = build_model(game, design, limit), _MEAN_EDGES * limit
    children, moves = np.zeros((2, edges), np.int32)
    by_node = (np.zeros(limit, np.int8), model.table.keys, np.zeros(limit + 1, np.int64))
    graph = Graph(*by_node, children, moves, np.zeros(edges), np.zeros(edges))
    with model_link(start, model, Knowledge(), slots=SLOTS + limit) as link:
        nodes = _enumerate(graph, model, link, np.zeros(game.seat_count))
    if nodes == _TOO_LARGE:
        raise refusal(game, f"it has more than {limit:,} states, or {edges:,} moves between them")
    if nodes == _NOT_ZERO_SUM:
        raise refusal(game, "one seat's gain is not the other's loss")
    ends = (nodes, nodes, nodes + 1, *[graph.first_edge[nodes]] * 4)
    parts: tuple[Any, ...] = graph
    graph = Graph._make(part[:end] for part, end in zip(parts, ends, strict=True))
    if not design.by_key and not game.can_repeat and _has_cycle(graph):
        raise refusal(
            game,
            "an observation comes round again though no state can, so it leaves part of the state "
            "out; planning then needs a key",
        )
    return graph


def _has_cycle(graph: Graph) -> bool:
    nodes = len(graph.seats)
    children = np.where(graph.children == END, nodes, graph.children)
    starts = np.append(graph.first_edge, len(children))
    links = csr_array((np.ones(len(children)), children, starts), shape=(nodes + 1, nodes + 1))
    links.sum_duplicates()
    parts = csgraph.connected_components(links, connection="strong")[0]
    return bool(parts <= nodes or links.diagonal().any())


@compiled
def _reach(graph: Graph, model: Model, link: Link, seat: int) -> int:
    """The node of the state in SPARE, which keeps a copy of it if it is new."""
    known = model.table.used[0]
    # An observation need not show what chance is about to act on, so such states are kept apart.
    is_apart = seat == CHANCE and model.layout.seen_size > 0
    key = scramble(~known) if is_apart else state_key(model, link, SPARE, max(seat, 0))[0]
    node = find_row(model.table, key)
    if node == known:
        graph.seats[node] = seat
        ask(link, COPY, SLOTS + node, SPARE)
    return node


@kernel
def _enumerate(arrays: Graph, heavy: Model, game: Link, before: Floats) -> int:
    graph, model, link = lighten(arrays), lighten(heavy), lighten(game)
    ask(link, COPY, SPARE, START)
    _reach(graph, model, link, ask(link, TO_MOVE, SPARE, 0))
    node = 0
    while node < model.table.used[0]:
        slot, first = SLOTS + node, graph.first_edge[node]
        count = ask(link, LEGAL_MOVES, slot, 0)
        if first + count > len(graph.moves):
            return _TOO_LARGE
        if graph.seats[node] == CHANCE:
            ask(link, CHANCE_ODDS, slot, count)
        for index in range(count):
            if graph.seats[node] != CHANCE:
                require_in_range(model, graph.seats[node], link.moves[index])
            graph.moves[first + index] = link.moves[index]
            graph.odds[first + index] = (
                link.numbers[index] if graph.seats[node] == CHANCE else 1 / count
            )
        ask(link, RETURNS, slot, 0)
        for each in range(len(before)):
            before[each] = link.numbers[each]
        for edge in range(first, first + count):
            ask(link, COPY, SPARE, slot)
            seat = ask(link, APPLY, SPARE, graph.moves[edge])
            ask(link, RETURNS, SPARE, 0)
            graph.rewards[edge] = link.numbers[0] - before[0]
            if len(before) == 2 and abs(graph.rewards[edge] + link.numbers[1] - before[1]) > 1e-9:
                return _NOT_ZERO_SUM
            graph.children[edge] = END if seat == OVER else _reach(graph, model, link, seat)
            if seat != OVER and graph.children[edge] == NO_ROW:
                return _TOO_LARGE
        node += 1
        graph.first_edge[node] = first + count
    return node


def table_graph(env: Any) -> Graph:
    """From a Gymnasium toy-text environment's own table of (odds, next state, reward, ended)."""
    states, actions = int(env.observation_space.n), int(env.action_space.n)
    pairs = [(state, action) for state in range(states) for action in range(actions)]
    # The start, then the states, then a node of chance for each state and move.
    nodes = [[(1 + state, 0, 0.0, odds) for state, odds in enumerate(env.initial_state_distrib)]]
    mask = getattr(env, "action_mask", lambda state: np.ones(actions))
    for state in range(states):
        legal, first = np.flatnonzero(mask(state)), 1 + states + state * actions
        nodes.append([(first + move, move, 0.0, 1 / len(legal)) for move in legal.tolist()])
    nodes += [
        [
            (END if ended else 1 + after, 0, reward, odds)
            for odds, after, reward, ended in env.P[state][move]
        ]
        for state, move in pairs
    ]
    children, moves, rewards, odds = zip(*(edge for node in nodes for edge in node), strict=True)
    seats, keys = np.full(len(nodes), CHANCE, np.int8), np.zeros(len(nodes), np.int64)
    seats[1 : 1 + states], keys[1 : 1 + states] = (
        0,
        [_one_hot_key(state) for state in range(states)],
    )
    by_edge = (np.array(children, np.int32), np.array(moves, np.int32), np.array(rewards, float))
    return Graph(seats, keys, np.cumsum([0, *map(len, nodes)]), *by_edge, np.array(odds, float))


@kernel
def _one_hot_key(state: int) -> int:
    return hash_entry(0, state, 1.0)
