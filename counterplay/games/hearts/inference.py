"""What the play so far says about the cards that a seat cannot see."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from counterplay.games.cards import Dealer, bad_view
from counterplay.games.cards.standard import HEARTS, SPADES, STANDARD_DECK

QUEEN = STANDARD_DECK.index("QS")
_PACK = range(52)
_PENALTIES = {*_PACK[HEARTS::4], QUEEN}


class Play(NamedTuple):
    seat: int
    card: int
    table: tuple[int, ...]  # the cards before it in its trick
    gone: frozenset[int]  # all that were played before it

    @property
    def discards(self) -> bool:
        return bool(self.table) and self.card % 4 != self.table[0] % 4


def in_context(plays: Sequence[tuple[int, int]]) -> Iterator[Play]:
    cards = [card for _, card in plays]
    for index, (seat, card) in enumerate(plays):
        yield Play(seat, card, tuple(cards[index - index % 4 : index]), frozenset(cards[:index]))


def rule_out_by_play(plays: Sequence[tuple[int, int]], dealer: Dealer) -> None:
    """A card that the rules allow only for want of others shows that there were none."""
    lacks: list[set[int]] = [set(), set(), set(), set()]
    for play in in_context(plays):
        if play.card in lacks[play.seat]:
            raise bad_view(
                f"a revoke: the earlier play of seat {play.seat} showed that it did not hold "
                f"{STANDARD_DECK[play.card]}"
            )
        if play.discards:
            lacks[play.seat] |= set(_PACK[play.table[0] % 4 :: 4])
            if len(play.gone) < 4 and play.card in _PENALTIES:
                lacks[play.seat] |= set(_PACK) - _PENALTIES
        elif not play.table and play.card % 4 == HEARTS and not play.gone & _PENALTIES:
            lacks[play.seat] |= set(_PACK) - set(_PACK[HEARTS::4])
    for seat, cards in enumerate(lacks):
        dealer.rule_out(seat, cards)


def weigh_by_play(plays: Sequence[tuple[int, int]], dealer: Dealer) -> None:
    """A seat that passed up an obviously better card probably does not hold it."""
    for play in in_context(plays):
        seat, suit = play.seat, play.card % 4
        if play.discards:
            if len(play.gone) >= 4 and play.card != QUEEN:
                dealer.weigh(seat, [QUEEN], 0.15)
            dealer.weigh(seat, _PACK[play.card + 4 :: 4], 0.5)
        elif play.table:
            best = max(card for card in play.table if card % 4 == suit)
            if suit == SPADES and best > QUEEN != play.card:
                dealer.weigh(seat, [QUEEN], 0.1)
            if play.card < best:  # a duck is made with the highest card that will do
                dealer.weigh(seat, _PACK[play.card + 4 : best : 4], 0.5)
            elif _PENALTIES.intersection([*play.table, play.card]):  # and points are ducked
                dealer.weigh(seat, _PACK[suit:best:4], 0.25)
        elif suit == SPADES and play.card < QUEEN:
            dealer.weigh(seat, [QUEEN], 0.4)
