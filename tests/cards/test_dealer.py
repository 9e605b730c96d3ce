import itertools
import math
import random
from collections import Counter

import pytest
from scipy.stats import chisquare

from counterplay.errors import InvalidInputError
from counterplay.games import load_game
from counterplay.games.cards import Dealer, View
from counterplay.games.cards.view import sample_world
from counterplay.games.hearts.rules import HANDS
from tests.games.support import random_game


@pytest.mark.parametrize("seed", range(6))
def test_deals_and_beliefs_match_a_count_of_every_deal(seed):
    rng, sizes, cards = random.Random(seed), [2, 0, 3, 1], [1, 4, 5, 7, 8, 11]
    dealer, weights = Dealer(cards, sizes), {}
    for card, holder in itertools.product(cards, range(4)):
        weights[card, holder] = rng.choice([0, 0.5, 1, 1, 1, 3])
        dealer.weigh(holder, [card], weights[card, holder])
    odds = {
        deal: math.prod(weights[each] for each in zip(cards, deal, strict=True))
        for deal in set(itertools.permutations([0, 0, 2, 2, 2, 3]))
    }
    odds = {deal: weight / sum(odds.values()) for deal, weight in odds.items() if weight}
    for (index, card), holder in itertools.product(enumerate(cards), range(4)):
        exact = sum(chance for deal, chance in odds.items() if deal[index] == holder)
        assert dealer.beliefs()[card][holder] == pytest.approx(exact)
    deals = (dealer.deal(rng) for _ in range(5000))
    counts = Counter(tuple(next(h for h in range(4) if c in d[h]) for c in cards) for d in deals)
    assert set(counts) <= set(odds)
    assert chisquare([counts[d] for d in odds], [5000 * p for p in odds.values()]).pvalue > 0.001


def test_one_deal_in_ten_quadrillion_is_found_at_once_and_none_is_refused():
    dealer = Dealer(range(39), [13, 13, 13])
    dealer.rule_out(0, range(13, 39))
    dealer.rule_out(1, range(26, 39))
    assert dealer.deal(random.Random(0)) == [[*range(13)], [*range(13, 26)], [*range(26, 39)]]
    dealer.rule_out(0, [0])
    with pytest.raises(InvalidInputError, match="no deal"):
        dealer.deal(random.Random(0))


@pytest.mark.parametrize("mode", ["track", "weigh"])
def test_hearts_samples_keep_the_hand_the_sizes_the_passes_and_the_voids(mode):
    game, rng = load_game("hearts"), random.Random(0)
    for seed in range(10):
        here = list(random_game(game, seed))[64 + 12 + 3 * seed]
        seat, plays = here.seat, View.of(here, here.seat).sight.events[15:]
        true = [{c for c in range(52) if here.state[HANDS + s] >> c & 1} for s in range(4)]
        passed = set(here.moves[52 + 3 * seat :][:3]) & true[(seat + 1) % 4]
        voids = {
            (play.actor, plays[index - index % 4].name[1])
            for index, play in enumerate(plays)
            if play.name[1] != plays[index - index % 4].name[1]
        }
        sight = View.of(here, seat).sight
        dealer = game.dealer(sight, mode)
        beliefs = dealer.beliefs()
        assert all(beliefs[card][s] > 0 for s in set(range(4)) - {seat} for card in true[s])
        for _ in range(1000):
            hands = dealer.deal(rng)
            assert [len(hand) for hand in hands] == [
                len(true[s]) * (s != seat) for s in range(4)
            ] + [0]
            assert set().union(*hands) == set().union(*true) - true[seat]
            assert passed <= set(hands[(seat + 1) % 4])
            assert not voids & {(s, game.deck[card][1]) for s in range(4) for card in hands[s]}
        for _ in range(10):
            assert View.of(sample_world(game, sight, rng), seat).sight == sight


def test_ignoring_knows_only_the_hand_sizes():
    game = load_game("hearts")
    here = list(random_game(game, 0))[100]
    dealer = game.dealer(View.of(here, here.seat).sight, "ignore")
    shares = [size / sum(dealer.sizes) for size in dealer.sizes]
    assert all(chances == pytest.approx(shares) for chances in dealer.beliefs().values())
