"""Picks the games worth showing from a stream of any length."""

from collections import Counter
from collections.abc import Hashable, Iterable
from itertools import chain, zip_longest
from typing import NamedTuple

from counterplay.tournament.record import GameRecord
from counterplay.tournament.results import Results

MOST_GAMES = 120
MOST_FORFEITS = 40
# A rare forfeit is looked for this far into the stream: a fraction of a second's reading.
MOST_GAMES_READ = 20_000
MOST_PLIES_READ = 4_000_000


class Sample(NamedTuple):
    games: list[GameRecord]  # in an order of which every beginning is well spread
    forfeits: list[GameRecord]


class _Groups:
    """Keeps the first few records of each group, and `most` in all."""

    def __init__(self, most: int, expected_groups: int) -> None:
        self.room = most
        self._share = max(1, most // max(1, expected_groups))
        self._spare = max(0, most - self._share * expected_groups)
        self._records: dict[Hashable, list[GameRecord]] = {}

    def offer(self, group: Hashable, record: GameRecord) -> None:
        if self.room and len(self._records.get(group, ())) < self._share:
            self._records.setdefault(group, []).append(record)
            self.room -= 1

    def is_full(self) -> bool:
        return self.room <= self._spare

    def in_turn(self) -> list[GameRecord]:
        return _interleave(self._records.values())


def take_sample(results: Results, seat_count: int, records: Iterable[GameRecord]) -> Sample:
    """The first games of each pairing, and each entrant's first forfeits of each kind."""
    table_count = len(results.standings if seat_count == 1 else results.pairings)
    unseen = Counter({each.agent: each.forfeits for each in results.standings if each.forfeits})
    played = _Groups(MOST_GAMES - MOST_FORFEITS, table_count)
    # Room for two reasons each, so that one frequent fault does not hide the others.
    forfeited = _Groups(MOST_FORFEITS, 2 * len(unseen))
    plies = 0
    for count, record in enumerate(records, 1):
        if record.number >= results.games:
            continue  # played, but in a round that the results do not count
        if record.forfeit:
            culprit = record.seats[record.forfeit.seat]
            forfeited.offer((culprit, record.forfeit.reason), record)
            unseen -= Counter([culprit])
        else:
            played.offer(frozenset(record.seats), record)
        plies += len(record.moves)
        if count >= MOST_GAMES_READ or plies >= MOST_PLIES_READ:
            break
        if not (unseen and forfeited.room) and played.is_full():
            break
    forfeits = forfeited.in_turn()
    return Sample(_interleave([forfeits, played.in_turn()]), sorted(forfeits))


def _interleave(groups: Iterable[list[GameRecord]]) -> list[GameRecord]:
    return [record for record in chain.from_iterable(zip_longest(*groups)) if record]
