"""Checks that a card game's sampler keeps the true deal, and gives only deals that fit."""

from collections import Counter
from collections.abc import Iterator
from random import Random
from typing import Any

from counterplay.errors import InvalidInputError
from counterplay.games.cards import UNSEEN, CardGame, Dealer, Event, Sight, View
from counterplay.games.cards.dealer import SEEN
from counterplay.games.cards.sight import OtherSightError
from counterplay.games.cards.stand_in import replay_fitting
from counterplay.games.checked import RulesError, checked_moves, checked_seat
from counterplay.games.checker.extras import ask_rules
from counterplay.games.checker.trail import Trail
from counterplay.games.compiled_game import CompiledGame
from counterplay.games.game import CHANCE, OVER
from counterplay.games.link import REDEAL
from counterplay.games.linking import linked
from counterplay.games.position import Position

Hands = list[list[int]]

# Each look replays a whole game, so a long game gets only about this many.
_LOOKS = 12


def card_game(trail: Trail) -> CardGame[Any]:
    assert isinstance(trail.game, CardGame)
    return trail.game


def sights(trail: Trail) -> Iterator[tuple[Position, Sight]]:
    """Positions after the deal, each as the seat to move sees it, and as one other does."""
    game = card_game(trail)
    events: list[list[Event]] = [[] for _ in range(game.seat_count)]
    stride = 1 + max(0, len(trail.line) - game.deal_length) // _LOOKS
    offset = sum(trail.line[: game.deal_length])
    for state, move in trail.visit(every=True):
        if (ply := len(trail.played)) < game.deal_length:
            continue
        if move is None or (ply + offset) % stride == 0:
            here = Position(game, state, "", tuple(trail.played))
            for seat in {max(here.seat, 0), (ply // stride + offset) % game.seat_count}:
                yield here, Sight(seat, game.hand_of(here.moves, seat), tuple(events[seat]))
        if move is not None:
            for seat, seen in enumerate(events):
                seen.extend(game.tell(state, move, seat))


def other_deals(trail: Trail) -> Iterator[tuple[Position, Sight, Hands, Position]]:
    """Each of `sights`, with a sampled deal and the position that it makes."""
    game = card_game(trail)
    for here, sight in sights(trail):
        rng = Random(trail.seed + sum(here.moves))
        hands = _dealer(game, sight, "track").deal(rng)
        try:
            world, _ = replay_fitting(game, sight, hands)
        except OtherSightError as error:
            raise RulesError(
                f"tell differs between deals that should look alike: if {describe(game, hands)}, "
                f"{error}. If the rules do reveal this, track must use it",
                "leak",
            ) from None
        except InvalidInputError as error:
            raise RulesError(
                f"for seat {sight.seat}, the sampler gave a deal that the play contradicts: if "
                f"{describe(game, hands)}, {error}. track must rule it out",
                "sampler",
            ) from None
        yield here, sight, hands, world


def describe(game: CardGame[Any], hands: Hands) -> str:
    held = (" ".join(game.deck[card] for card in hand) for hand in hands[:-1])
    return " and ".join(f"seat {seat} holds {cards}" for seat, cards in enumerate(held) if cards)


def check_deal(trail: Trail) -> None:
    game = card_game(trail)
    for state, _ in trail.visit():
        if len(trail.played) < game.deal_length and (
            checked_seat(game, state) != CHANCE
            or {*checked_moves(game, state)} != {*range(len(game.deck))} - {*trail.played}
        ):
            raise RulesError(
                f"the first {game.deal_length} moves must be the deal: CHANCE picks among all the "
                "cards not yet dealt, by their places in deck",
                "deal",
            )


def check_true_deals(trail: Trail) -> None:
    game = card_game(trail)
    for here, sight in sights(trail):
        if type(game).history is CardGame.history and any(e.name == UNSEEN for e in sight.events):
            raise RulesError(
                f"seat {sight.seat} does not see some move or card, so the game must define "
                "history to fill it in; and unseen and true_hands, if that changes a hand",
                "history",
            )
        dealer = _dealer(game, sight, "weigh")
        hands = _true_hands(game, here, sight, dealer)
        for holder, hand in enumerate(hands):
            if barred := [card for card in hand if not dealer.allows(holder, card)]:
                place = f"seat {holder}" if holder < game.seat_count else "the deck"
                raise RulesError(
                    f"for seat {sight.seat}, track or weigh_by_play rules out the true deal: "
                    f"{place} does hold {game.deck[barred[0]]}",
                    "sampler",
                )
        try:
            replay_fitting(game, sight, hands)
        except InvalidInputError as error:
            raise RulesError(
                f"with the true deal, history does not give what seat {sight.seat} saw: {error}",
                "history",
            ) from None


def check_sampled_deals(trail: Trail) -> None:
    game = card_game(trail)
    for _, sight, hands, world in other_deals(trail):
        held = game.true_hands(world, sight)
        for seat in {*range(game.seat_count)} - {sight.seat}:
            if sorted(held[seat]) != sorted(game.deck[card] for card in hands[seat]):
                raise RulesError(
                    f"history was told that {describe(game, hands)}, but left seat {seat} with "
                    + " ".join(held[seat]),
                    "history",
                )


def check_redeal(trail: Trail) -> None:
    """Plays on from `redeal` and from `history`, side by side."""
    game = card_game(trail)
    if not isinstance(game, CompiledGame):
        return
    for here, sight, hands, world in other_deals(trail):
        # The two may fill in an unseen move differently.
        if here.seat != sight.seat or any(event.name == UNSEEN for event in sight.events):
            continue
        with linked(View(game, sight), 1, 0, False, bool) as link:
            link.moves[:] = SEEN
            for holder, hand in enumerate(hands):
                link.moves[hand] = holder
            ask_rules(link, REDEAL, len(game.deck))
        if not _play_alike(Position(game, link.states), world, Random(trail.seed)):
            raise RulesError(
                f"told that {describe(game, hands)}, the state from redeal plays otherwise",
                "sampler",
            )


def _play_alike(one: Position, other: Position, rng: Random) -> bool:
    for _ in range(one.game.move_limit):
        if one.seat != other.seat or [*one.legal_moves] != [*other.legal_moves]:
            return False
        if one.seat == OVER:
            break
        move = rng.choice(one.legal_moves)
        one, other = one.after(move), other.after(move)
    return one.returns == other.returns


def _dealer(game: CardGame[Any], sight: Sight, mode: str) -> Dealer:
    try:
        dealer = game.dealer(sight, mode)
        _ = dealer.table
    except InvalidInputError as error:
        raise RulesError(
            f"for seat {sight.seat}, the sampler rules out every deal, the true one too: {error}",
            "sampler",
        ) from None
    return dealer


def _true_hands(game: CardGame[Any], here: Position, sight: Sight, dealer: Dealer) -> Hands:
    """As the dealer numbers them, with the deck last."""
    held, rest = game.true_hands(here, sight), list(dealer.cards)
    hands: Hands = [[] for _ in held]
    for seat in {*range(game.seat_count)} - {sight.seat}:
        wanted = Counter(held[seat])
        for card in rest[:]:
            if wanted[game.deck[card]]:
                wanted[game.deck[card]] -= 1
                hands[seat].append(card)
                rest.remove(card)
        if wanted.total() or len(hands[seat]) != dealer.sizes[seat]:
            raise RulesError(
                f"for seat {sight.seat}, unseen leaves no room for what true_hands gives seat "
                f"{seat}: {' '.join(held[seat])}. A game in which cards change hands defines both",
                "sampler",
            )
    return [*hands, rest]
