"""Turns a state into features, and values each move."""

from counterplay.agents.learned.model import (
    ACTION,
    AFTER_STATE,
    FEATURES,
    IS_TRUNCATED,
    ONE_HOT,
    OWN,
    SPARE,
    STATE,
    TABLE,
    TILES,
    Choices,
    Model,
)
from counterplay.agents.learned.table import NO_ROW, find_row
from counterplay.agents.learned.tuples import list_tuples, read_codes, value_change
from counterplay.games.checked import RulesError
from counterplay.games.game import CHANCE, OVER
from counterplay.games.link import (
    APPLY,
    COPY,
    ESTIMATE,
    KEY,
    LEGAL_MOVES,
    OBSERVE,
    RETURNS,
    SUBGOALS,
    Link,
    ask,
)
from counterplay.jit import Floats, Ints, compiled, inlined
from counterplay.jit.bits import scramble, shift_down
from counterplay.jit.pointers import clear

UNTURNED = -1
_UNLISTED = -1  # as a count of features
_FINEST = 2.0**24  # observations closer than its inverse are the same


@inlined
def require_in_range(model: Model, seat: int, move: int) -> None:
    """A user's compiled rules may give any number, and these two become indices."""
    if not (0 <= seat < model.layout.seats and 0 <= move < model.layout.actions):
        raise RulesError("the rules gave a seat or a move out of range; run counterplay check-game")


@compiled
def _observe(model: Model, link: Link, slot: int, seat: int) -> Floats:
    seen = link.numbers[: model.layout.seen_size]
    clear(seen)
    ask(link, OBSERVE, slot, seat)
    return seen


@compiled
def hash_entry(key: int, index: int, value: float) -> int:
    return key ^ scramble(scramble(index + 1) ^ int(value * _FINEST)) if value else key


@compiled
def state_key(model: Model, link: Link, slot: int, seat: int) -> tuple[int, int]:
    """The least key among the state's images, and which symmetry gives it."""
    size = model.layout.seen_size
    if not size:
        return scramble(ask(link, KEY, slot, seat)) ^ seat, UNTURNED
    seen, least, turn = _observe(model, link, slot, seat), seat, UNTURNED
    for index in range(size):
        least = hash_entry(least, index, seen[index])
    for symmetry in range(len(model.cell_maps) // size):
        key = seat
        for index in range(size):
            key = hash_entry(key, index, seen[model.cell_maps[symmetry * size + index]])
        if key < least:
            least, turn = key, symmetry
    return least, turn


@compiled
def _one_hot(seen: Floats, indices: Ints, amounts: Floats) -> int:
    """Each entry of the observation that is not zero, and a constant."""
    indices[0], amounts[0], count = len(seen), 1.0, 1
    for index in range(len(seen)):
        if seen[index]:
            indices[count], amounts[count] = index, seen[index]
            count += 1
    return count


@compiled
def _tiles(model: Model, seen: Floats, indices: Ints, amounts: Floats) -> int:
    """One tile in each of several grids, shifted by odd steps so that no two shift alike."""
    tilings, tiles = model.layout.tilings, model.layout.tiles
    for tiling in range(tilings):
        tile = tiling
        for index in range(len(seen)):
            place = min(max((seen[index] - model.low[index]) * model.scale[index], 0.0), tiles)
            shift = tiling * (2 * index + 1) % tilings / tilings
            tile = tile * (tiles + 1) + int(place + shift)
            if not 0 <= tile < model.layout.rows:  # too many tiles to give each its own row
                tile = shift_down(scramble(tile), 1) % model.layout.rows
        indices[tiling], amounts[tiling] = tile, 1.0
    return tilings


@inlined
def _list_features(
    model: Model, choices: Choices, link: Link, which: int, slot: int, seat: int, move: int
) -> int:
    """Fills list `which`, and returns the symmetry by which moves must be turned."""
    layout, turn = model.layout, UNTURNED
    indices, amounts = (
        choices.indices[which * layout.room :],
        choices.amounts[which * layout.room :],
    )
    if layout.representation == TABLE:
        key, turn = state_key(model, link, slot, seat)
        indices[0], amounts[0] = find_row(model.table, key), 1.0
        count = int(indices[0] != NO_ROW)
    elif layout.representation == OWN:
        count = ask(link, FEATURES, slot, (move + 1) * layout.seats + seat)
        for index in range(count):
            indices[index], amounts[index] = link.moves[index], link.numbers[index]
    else:
        seen = _observe(model, link, slot, seat)
        if layout.representation == ONE_HOT:
            count = _one_hot(seen, indices, amounts)
        elif layout.representation == TILES:
            count = _tiles(model, seen, indices, amounts)
        else:
            read_codes(model, seen, choices.codes)
            count = list_tuples(model, choices.codes, indices, amounts)
    for index in range(count):
        indices[index] *= layout.columns
    choices.counts[which] = count
    return turn


@compiled
def _look_ahead(model: Model, link: Link, seat: int, move: int) -> tuple[float, bool]:
    """Makes the move in SPARE. Gives what is known of its value, and whether the game goes on."""
    ask(link, RETURNS, STATE, 0)
    known = -link.numbers[seat]
    ask(link, COPY, SPARE, STATE)
    after = ask(link, APPLY, SPARE, move)
    goes_on = after != OVER or ask(link, IS_TRUNCATED, SPARE, 0) != 0
    ask(link, RETURNS, SPARE, 0)
    known += link.numbers[seat]
    if model.layout.subgoal_reward and not goes_on:  # an ending has no features to learn it by
        reached = ask(link, SUBGOALS, SPARE, 0) - ask(link, SUBGOALS, STATE, 0)
        known += model.layout.subgoal_reward * max(reached, 0)
    if model.layout.from_heuristic and goes_on:
        ask(link, ESTIMATE, SPARE, 0)
        known += link.numbers[seat] * (1.0 if after == CHANCE else model.layout.discount)
    return known, goes_on


@compiled
def _list_choices(model: Model, choices: Choices, link: Link) -> int:
    """The legal moves, and the macros that begin with one."""
    count = legal = ask(link, LEGAL_MOVES, STATE, 0)
    for index in range(legal):
        choices.moves[index] = choices.actions[index] = link.moves[index]
    for macro in range(len(model.macro_starts) - 1):
        first = model.macro_moves[model.macro_starts[macro]]
        for index in range(legal):
            if choices.moves[index] == first:
                choices.moves[count], choices.actions[count] = first, model.layout.actions + macro
                count += 1
                break
    return count


@compiled
def value_choices(model: Model, choices: Choices, link: Link, seat: int) -> int:
    """Fills `choices` for STATE, and returns how many there are. See `list_features`."""
    layout, count, turn = model.layout, _list_choices(model, choices, link), UNTURNED
    if not count:
        raise RulesError("legal_moves gave no move, but the game is not over")
    is_after = layout.values == AFTER_STATE
    shares = not is_after and not (layout.representation == OWN and layout.values == ACTION)
    listed, learned = -1, 0.0  # the last choice with its features listed, and their sum
    for index in range(count):
        move, constant, goes_on = choices.moves[index], layout.initial, True
        require_in_range(model, seat, move)
        if is_after or layout.from_heuristic:
            known, goes_on = _look_ahead(model, link, seat, move)
            constant = known + (constant if goes_on else 0.0)
        which, change, is_near = 0 if shares else index, 0.0, False
        if len(model.touched) and goes_on and listed >= 0:
            read_codes(model, _observe(model, link, SPARE, seat), choices.next_codes)
            change, is_near = value_change(model, choices, listed)
        if is_near:
            choices.counts[which] = _UNLISTED
        elif is_after and not goes_on:
            choices.counts[which] = 0
        elif not shares or not index:
            named = -1 if is_after or shares else move
            turn = _list_features(
                model, choices, link, which, SPARE if is_after else STATE, seat, named
            )
        column = choices.actions[index] if layout.columns > 1 else 0
        if turn != UNTURNED and layout.columns > 1:
            column = model.move_maps[turn * layout.actions + move]
        choices.lists[index], choices.columns[index], choices.constants[index] = (
            which,
            column,
            constant,
        )
        total = learned + change if is_near else 0.0
        for place in range(which * layout.room, which * layout.room + choices.counts[which]):
            total += model.weights[choices.indices[place] + column] * choices.amounts[place]
        if choices.counts[which] > 0:
            listed, learned = which, total
        choices.values[index] = constant + total
    return count


@compiled
def list_features(model: Model, choices: Choices, link: Link, seat: int, choice: int) -> None:
    """On a large board, most after-states are valued by their difference, and have no list yet."""
    if choices.counts[choices.lists[choice]] == _UNLISTED:
        _look_ahead(model, link, seat, choices.moves[choice])
        read_codes(model, _observe(model, link, SPARE, seat), choices.codes)
        first = choice * model.layout.room
        indices, amounts = choices.indices[first:], choices.amounts[first:]
        choices.counts[choice] = list_tuples(model, choices.codes, indices, amounts)
