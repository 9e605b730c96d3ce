"""Adds games up, in flat memory, to the same results whatever order they end in."""

import math
import sqlite3
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import scipy

from counterplay.seeds import derive_seed
from counterplay.tournament.plan import Plan
from counterplay.tournament.ratings import Moments, Rating, rate_entrants, rate_pairing
from counterplay.tournament.record import GameRecord
from counterplay.tournament.results import Pairing, Results, Standing

_UNRATED = Rating(0.0, None, None)


@dataclass
class _Outcomes:
    wins: int = 0
    draws: int = 0
    losses: int = 0

    def add(self, score: float) -> None:
        self.wins += score > 0.5
        self.draws += score == 0.5
        self.losses += score < 0.5

    @property
    def count(self) -> int:
        return self.wins + self.draws + self.losses


@dataclass
class _Account:
    """What one entrant has done."""

    games: int = 0
    forfeits: int = 0
    seconds: float = 0.0
    decisions: int = 0
    returns: Moments = field(default_factory=lambda: Moments(1))  # of each round's mean


class Tally:
    """A round counts once it and all before it are whole, so no count favours short games."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._unfinished: defaultdict[int, dict[int, GameRecord]] = defaultdict(dict)
        self._scores = Moments(len(plan.pairs))
        self._first_pair_scores: Counter[float] = Counter()
        self._outcomes = [_Outcomes() for _ in plan.pairs]
        self._accounts = [_Account() for _ in plan.entrants]
        self._scored_in_points = plan.seat_count == 1
        self._sprt = plan.sprt.judge({}) if plan.sprt else None
        # A temporary database spills to disk, where a set would grow with every game.
        self._seen = sqlite3.connect("")
        self._seen.execute("CREATE TABLE games (digest INTEGER PRIMARY KEY)")
        self._results: Results | None = None

    def close(self) -> None:
        self._seen.close()

    @property
    def rounds(self) -> int:
        return self._scores.count

    @property
    def is_complete(self) -> bool:
        return self.rounds >= self._plan.rounds or bool(self._sprt and self._sprt.accepted)

    def has(self, number: int) -> bool:
        round_number = number // self._plan.round_size
        return round_number < self.rounds or number in self._unfinished.get(round_number, ())

    def add(self, record: GameRecord) -> None:
        if self.has(record.number):
            return
        self._unfinished[record.number // self._plan.round_size][record.number] = record
        while (
            not self.is_complete
            and len(self._unfinished.get(self.rounds, ())) == self._plan.round_size
        ):
            games = self._unfinished.pop(self.rounds)
            self._count_round([games[number] for number in sorted(games)])

    def _count_round(self, records: list[GameRecord]) -> None:
        plan, self._results = self._plan, None
        scores = [0.0] * len(plan.pairs)
        returns: defaultdict[int, list[float]] = defaultdict(list)
        for record in records:
            fixture = plan.fixture(record.number)
            self._count_game(record, fixture.seats, returns)
            if plan.seat_count > 1:
                score = _table_score(record, fixture.seats, plan.pairs[fixture.pair][0])
                self._outcomes[fixture.pair].add(score)
                scores[fixture.pair] += score / plan.seat_count
        for pair, (first, second) in enumerate(plan.pairs if plan.seat_count == 1 else ()):
            scores[pair] = _compare(_merit(records[first], 0), _merit(records[second], 0))
            self._outcomes[pair].add(scores[pair])
        for entrant, values in returns.items():
            self._accounts[entrant].returns.add([sum(values) / len(values)])
        self._scores.add([round(score, 12) for score in scores])
        digests = ((derive_seed(repr((each.seats, each.setup, each.moves))),) for each in records)
        self._seen.executemany("INSERT OR IGNORE INTO games VALUES (?)", digests)
        if plan.sprt:
            self._first_pair_scores[round(scores[0], 12)] += 1
            self._sprt = plan.sprt.judge(self._first_pair_scores)

    def _count_game(
        self, record: GameRecord, seats: tuple[int, ...], returns: defaultdict[int, list[float]]
    ) -> None:
        for entrant in set(seats):
            own = [seat for seat, sitter in enumerate(seats) if sitter == entrant]
            account = self._accounts[entrant]
            account.games += 1
            for seat in own:
                account.seconds += record.seconds[seat]
                account.decisions += record.decisions[seat]
            if record.forfeit:
                account.forfeits += record.forfeit.seat in own
            else:
                returns[entrant].append(sum(record.returns[seat] for seat in own) / len(own))
        self._scored_in_points |= not {-1.0, 0.0, 1.0}.issuperset(record.returns)

    def results(self) -> Results:
        self._results = self._results or self._add_up()
        return self._results

    def _add_up(self) -> Results:
        plan, scores = self._plan, self._scores
        names = [entrant.name for entrant in plan.entrants]
        ratings = rate_entrants(plan.pairs, scores) if self.rounds else [_UNRATED] * len(names)
        pairings = tuple(
            Pairing(
                names[first],
                names[second],
                outcomes.count,
                float(scores.mean[pair]) if self.rounds else 0.5,
                *(rate_pairing(scores, pair) if self.rounds else _UNRATED),
                outcomes.wins,
                outcomes.draws,
                outcomes.losses,
            )
            for pair, ((first, second), outcomes) in enumerate(
                zip(plan.pairs, self._outcomes, strict=True)
            )
        )
        standings = [self._standing(index, ratings[index], pairings) for index in range(len(names))]
        return Results(
            game=plan.game,
            seed=plan.seed,
            games=self.rounds * plan.round_size,
            distinct_games=self._seen.total_changes,
            complete=self.is_complete,
            scored_in_points=self._scored_in_points,
            standings=tuple(sorted(standings, key=lambda standing: -standing.elo)),
            pairings=pairings,
            sprt=self._sprt,
        )

    def _standing(self, index: int, rating: Rating, pairings: tuple[Pairing, ...]) -> Standing:
        entrant, account = self._plan.entrants[index], self._accounts[index]
        sides = [(p.score, p.wins, p.draws, p.losses) for p in pairings if p.agent == entrant.name]
        sides += [
            (1 - p.score, p.losses, p.draws, p.wins) for p in pairings if p.opponent == entrant.name
        ]
        score, wins, draws, losses = map(sum, zip(*sides, strict=True))
        return Standing(
            entrant.name,
            entrant.spec,
            account.games,
            score / len(sides),
            *rating,
            wins,
            draws,
            losses,
            account.forfeits,
            *_mean_with_interval(account.returns),
            account.seconds / max(account.decisions, 1),
        )


def _merit(record: GameRecord, seat: int) -> float:
    return -math.inf if record.forfeit and record.forfeit.seat == seat else record.returns[seat]


def _compare(ours: float, theirs: float) -> float:
    return 0.5 if ours == theirs else float(ours > theirs)


def _table_score(record: GameRecord, seats: tuple[int, ...], entrant: int) -> float:
    """The entrant's mean result, seat against seat. A forfeit in any of its seats loses all."""
    if record.forfeit:
        return float(seats[record.forfeit.seat] != entrant)
    ours = [value for value, sitter in zip(record.returns, seats, strict=True) if sitter == entrant]
    theirs = [
        value for value, sitter in zip(record.returns, seats, strict=True) if sitter != entrant
    ]
    return sum(_compare(a, b) for a in ours for b in theirs) / (len(ours) * len(theirs))


def _mean_with_interval(returns: Moments) -> tuple[float | None, float | None, float | None]:
    """Student's t interval."""
    if returns.count < 2:
        return float(returns.mean[0]) if returns.count else None, None, None
    mean, variance = float(returns.mean[0]), max(returns.scatter[0, 0], 0) / (returns.count - 1)
    quantile = float(scipy.special.stdtrit(returns.count - 1, 0.975))
    error = quantile * math.sqrt(variance / returns.count)
    return mean, mean - error, mean + error
