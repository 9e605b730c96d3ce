"""Whole games that look like a sight, checked by playing them through the rules."""

from collections.abc import Sequence
from typing import Any

from counterplay.errors import InvalidInputError, quote
from counterplay.games.cards.card_game import CardGame
from counterplay.games.cards.sight import (
    UNSEEN,
    Event,
    OtherSightError,
    Sight,
    bad_view,
    unfinished_view,
)
from counterplay.games.checked import checked_apply
from counterplay.games.game import CHANCE, OVER, normalise
from counterplay.games.position import Position

_MOVES_LISTED = 13


def sight_of(position: Position, seat: int) -> Sight:
    game = position.game
    assert isinstance(game, CardGame)
    state, events = game.start(), []
    for ply, move in enumerate(position.moves):
        if ply >= game.deal_length:
            events += game.tell(state, move, seat)
        checked_apply(game, state, move)
    return Sight(seat, game.hand_of(position.moves, seat), tuple(events))


def replay_fitting(
    game: CardGame[Any], sight: Sight, hands: list[list[int]]
) -> tuple[Position, Sight]:
    """The game in which the unseen cards lie as in `hands`, and the sight as the game spells it."""
    state, names, dealt = game.start(), game.history(sight, hands), game.deal_length
    moves = game.play_names(state, names[:dealt])
    told: list[Event] = []
    for ply, name in enumerate(names[len(moves) :], len(moves)):
        is_due = dealt <= ply and len(told) < len(sight.events)
        if (actor := game.to_move(state)) == OVER:
            raise bad_view("the game is already over")
        if is_due and sight.events[len(told)].actor != actor:
            raise bad_view(
                "a card is dealt next" if actor == CHANCE else f"seat {actor} is to move"
            )
        if name == UNSEEN:
            raise bad_view(f"seat {sight.seat} sees this move, so it must be named")
        move, legal = game.parse_move(state, name), game.legal_moves(state)
        if move not in legal and is_due and len(told) < len(sight.events) - 1:
            raise bad_view(f"the earlier {sight.events[len(told)]} would have been illegal")
        if move not in legal:
            raise _illegal(Position(game, state), name, sight.seat)
        if actor == CHANCE and len(copies := game.copies_of(move)) > 1:
            holder = ply % game.seat_count if ply < dealt else None
            move = _dealers_copy([card for card in copies if card in legal], hands, holder)
        if ply >= dealt:
            told += game.tell(state, move, sight.seat)
        checked_apply(game, state, move)
        moves.append(move)
    if game.hand_of(moves, sight.seat) != sight.hand:
        raise bad_view("the sampled deal has another hand")
    if tuple(told) != sight.events:
        _require_alike(told, sight)
    return Position(game, state, "", moves), sight._replace(events=tuple(told))


def _dealers_copy(copies: list[int], hands: list[list[int]], holder: int | None) -> int:
    """Of equal cards, the one that the dealer means, or a redeal would put one in two places."""
    own = [card for card in copies if holder is not None and card in hands[holder]]
    seen = [card for card in copies if not any(card in hand for hand in hands)]
    return (own or seen or copies)[0]


def _illegal(world: Position, name: str, viewer: int) -> InvalidInputError:
    game = world.game
    assert isinstance(game, CardGame)
    if world.seat == CHANCE:
        return bad_view(f"{quote(name)} is not a card that can be dealt here")
    names = [world.move_name(move) for move in world.legal_moves]
    if world.seat != viewer and game.cards_among(names):  # they are only the stand-in's
        return bad_view(f"seat {world.seat} cannot play {quote(name)} here")
    listed = " ".join(names[:_MOVES_LISTED]) + " ..." * (len(names) > _MOVES_LISTED)
    return bad_view(f"{quote(name)} is illegal here; legal moves: {listed}")


def _require_alike(told: Sequence[Event], sight: Sight) -> None:
    for index, given in enumerate(sight.events):
        due = str(told[index]) if index < len(told) else "nothing"
        if normalise(due) != normalise(str(given)):
            raise OtherSightError("BAD_VIEW", f"seat {sight.seat} would see {due}, not {given}")
    if len(told) > len(sight.events):
        raise unfinished_view(f"seat {sight.seat} would also see {told[len(sight.events)]}")
