"""Deals unseen cards under constraints: exactly, without bias, and with no retries.

It counts the weighted deals that remain for every way of part-filling the hands. Each card then
goes to a holder in proportion to the deals that this leaves.
"""

import math
import random
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from counterplay.errors import UnsupportedError
from counterplay.games.cards.sight import bad_view
from counterplay.jit import Floats, Ints, compiled, kernel
from counterplay.jit.pointers import lighten
from counterplay.jit.rng import random_fraction

SEEN = -1  # in place of a holder
_LARGEST_TABLE = 4_000_000


class DealTable(NamedTuple):
    """A room is the number of cards that each holder still takes, as digits of one index."""

    cards: Ints  # (unseen,), dealt from the last
    strides: Ints  # (holders,): what one card less in a holder takes off the index
    cuts: Floats  # (rooms * holders,): the chance that the next card goes to this holder or earlier


NO_DEAL = DealTable(np.zeros(0, np.int64), np.ones(1, np.int64), np.ones(1))


class Dealer:
    """`cards` go to holders, `sizes[holder]` to each. In a game, the seats and then the deck."""

    def __init__(self, cards: Iterable[int], sizes: Sequence[int]) -> None:
        self.cards, self.sizes = sorted(cards), list(sizes)
        if (fewest := min(self.sizes)) < 0:
            holder = self.sizes.index(fewest)
            place = "the deck" if holder == len(self.sizes) - 1 else f"seat {holder}"
            raise bad_view(f"{place} has no card left")
        if sum(self.sizes) != len(self.cards):
            raise bad_view(f"{len(self.cards)} unseen cards cannot make hands of {self.sizes}")
        self._weights = {card: [1.0] * len(self.sizes) for card in self.cards}
        self._table: DealTable | None = None

    def weigh(self, holder: int, cards: Iterable[int], factor: float) -> None:
        """Multiplies the odds of a deal by `factor` for each of these cards that `holder` has."""
        if not 0 <= factor < math.inf:
            raise ValueError(f"a factor must be finite and not negative, not {factor}")
        for card in self._weights.keys() & cards:
            self._weights[card][holder] *= factor
        self._table = None

    def rule_out(self, holder: int, cards: Iterable[int]) -> None:
        """`holder` has none of these. Cards that have been seen are passed over."""
        self.weigh(holder, cards, 0)

    def give(self, holder: int, cards: Iterable[int]) -> None:
        """`holder` has all of these that are still unseen."""
        cards = list(cards)
        for other in set(range(len(self.sizes))) - {holder}:
            self.rule_out(other, cards)

    def allows(self, holder: int, card: int) -> bool:
        return bool(self._weights[card][holder])

    @property
    def table(self) -> DealTable:
        """Raises if no deal fits."""
        if self._table is None:
            sizes = np.array(self.sizes, np.int64)
            rooms = math.prod(size + 1 for size in self.sizes)
            if rooms * len(sizes) > _LARGEST_TABLE:
                raise UnsupportedError(
                    "DEAL_TOO_LARGE", f"hands of {self.sizes} are too many to deal"
                )
            strides = np.cumprod([1, *sizes[:-1] + 1], dtype=np.int64)
            table = DealTable(np.array(self.cards, np.int64), strides, np.ones(rooms * len(sizes)))
            weights = np.array([*self._weights.values()]).ravel()
            if not _count_deals(table, sizes, weights, np.zeros(rooms), np.zeros_like(sizes)):
                raise bad_view("no deal of the unseen cards fits what has been seen")
            self._table = table
        return self._table

    def deal(self, rng: random.Random) -> list[list[int]]:
        """Each holder's cards."""
        holders = np.full(max(self.cards, default=0) + 1, SEEN)
        _deal_once(self.table, np.array([rng.getrandbits(63)]), holders)
        return hands_of(holders.tolist(), len(self.sizes))

    def beliefs(self) -> dict[int, list[float]]:
        """For each unseen card, the exact chance that each holder has it."""
        chances = np.zeros((len(self.cards), len(self.sizes)))
        _sum_chances(self.table, np.zeros(len(self.table.cuts) // len(self.sizes)), chances.ravel())
        return dict(zip(self.cards, chances.tolist(), strict=True))


def hands_of(holders: Sequence[int], holder_count: int) -> list[list[int]]:
    hands: list[list[int]] = [[] for _ in range(holder_count)]
    for card, holder in enumerate(holders):
        if holder != SEEN:
            hands[holder].append(card)
    return hands


@kernel
def _count_deals(
    arrays: DealTable, sizes: Ints, weights: Floats, deals: Floats, digits: Ints
) -> bool:
    table, holders = lighten(arrays), len(sizes)
    deals[0], row = 1, -1
    for room in range(1, len(deals)):
        carry = 0
        while digits[carry] == sizes[carry]:
            row, digits[carry] = row - sizes[carry], 0
            carry += 1
        row, digits[carry] = row + 1, digits[carry] + 1
        for holder in range(holders):
            if digits[holder]:
                deals[room] += weights[row * holders + holder] * deals[room - table.strides[holder]]
            table.cuts[room * holders + holder] = deals[room]
        for holder in range(holders):
            table.cuts[room * holders + holder] /= deals[room] or 1.0
    return bool(deals[len(deals) - 1] > 0)


@compiled
def deal_cards(table: DealTable, rng: Ints, holders: Ints) -> None:
    """Writes each unseen card's holder under its number."""
    count = len(table.strides)
    room = len(table.cuts) // count - 1
    for row in range(len(table.cards) - 1, -1, -1):
        luck, holder = random_fraction(rng), 0
        for earlier in range(count - 1):
            holder += luck >= table.cuts[room * count + earlier]
        holders[table.cards[row]] = holder
        room -= table.strides[holder]


@kernel
def _deal_once(table: DealTable, rng: Ints, holders: Ints) -> None:
    deal_cards(lighten(table), lighten(rng), lighten(holders))


@kernel
def _sum_chances(arrays: DealTable, reach: Floats, chances: Floats) -> None:
    table = lighten(arrays)
    count = len(table.strides)
    reach[len(reach) - 1] = 1
    for room in range(len(reach) - 1, 0, -1):
        row, rest, below = -1, room, 0.0
        for holder in range(count - 1, -1, -1):
            row, rest = row + rest // table.strides[holder], rest % table.strides[holder]
        for holder in range(count):
            cut = table.cuts[room * count + holder]
            if cut > below:
                chances[row * count + holder] += reach[room] * (cut - below)
                reach[room - table.strides[holder]] += reach[room] * (cut - below)
            below = cut
