from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from counterplay.tournament import Sprt
from counterplay.tournament.ratings import Moments, rate_entrants, rate_pairing


def moments(rounds):
    scores = Moments(len(rounds[0]))
    for each in rounds:
        scores.add(each)
    return scores


def match(counts):
    """The rating from how many rounds had each of some evenly spaced scores, from 0 to 1."""
    scores = np.repeat(np.linspace(0, 1, len(counts)), counts)
    return rate_pairing(moments(scores[:, None]), 0)


def simulate(rng, elos, pairs, rounds, draws=0.3, tilt=0.25):
    """Paired games on openings that favour one seat, with exactly the expected logistic score."""
    expected = np.array([1 / (1 + 10 ** ((elos[b] - elos[a]) / 400)) for a, b in pairs])
    room = 2 * np.minimum(expected, 1 - expected)
    favour = rng.uniform(-tilt, tilt, (rounds, 1, 1)) * np.array([[1], [-1]]) * room
    win, luck = expected + favour - draws * room / 2, rng.random((rounds, 2, len(pairs)))
    return ((luck < win) + 0.5 * ((luck >= win) & (luck < win + draws * room))).mean(axis=1)


@pytest.mark.parametrize(
    ("counts", "elo", "error", "digits"),
    [([759, 1863, 880], 12.0, 7.9, 1), ([835, 6884, 13116, 7201, 852], 2.11, 1.70, 2)],
)
def test_known_ratings(counts, elo, error, digits):
    rating = match(counts)
    assert round(rating.elo, digits) == elo
    assert round((rating.high - rating.low) / 2, digits) == error


def test_known_log_likelihood_ratio():
    verdict = Sprt(0, 5).judge({0.0: 759, 0.5: 1863, 1.0: 880})
    assert (round(verdict.llr, 2), verdict.accepted) == (2.95, "elo1")


def test_lopsided_scores_get_honest_bounds():
    sweep, swept = match([0, 0, 100]), match([100, 0, 0])
    assert sweep.high is None
    assert 400 < sweep.low < 750 < sweep.elo
    assert (swept.low, swept.high) == (None, pytest.approx(-sweep.low))
    draws = match([0, 100, 0])
    assert draws.elo == 0
    assert 5 < draws.high == pytest.approx(-draws.low)
    one_win, one_draw = match([0, 0, 1]), match([0, 1, 0])
    assert one_win.low < 0 < one_win.elo
    assert one_win.high is None
    assert one_draw.low < -300 < 300 < one_draw.high
    nearly_all_draws = match([1, 726, 1])
    assert -5 < nearly_all_draws.low < 0 < nearly_all_draws.high < 5
    assert Sprt(0, 5).judge({0.0: 1, 0.5: 726, 1.0: 1}).accepted == "elo0"


def test_a_rating_is_bounded_only_where_the_games_bound_it():
    pairs = list(combinations(range(3), 2))
    top, middle, bottom = rate_entrants(pairs, moments([[1.0, 1.0, 1.0]] * 20))
    assert top.elo > middle.elo > bottom.elo
    assert (top.high, middle.low, middle.high, bottom.low) == (None,) * 4
    assert top.low > 0 > bottom.high


def test_any_scores_give_ordered_finite_ratings():
    rng = np.random.default_rng(0)
    for _ in range(150):
        pairs = list(combinations(range(rng.integers(2, 6)), 2))
        shape = (rng.integers(1, 4), len(pairs))
        scores = moments(rng.choice([0, 0.25, 0.5, 1], shape, p=[0.4, 0.1, 0.1, 0.4]))
        for elo, low, high in rate_entrants(pairs, scores):
            assert -5000 < (low or elo) <= elo <= (high or elo) < 5000 or 0 in (low, high)


@pytest.mark.parametrize(
    ("elos", "rounds"), [([0, 0], 50), ([200, 0], 100), ([150, 50, 0, -200], 40)]
)
def test_intervals_cover_the_truth_95_times_in_100(elos, rounds):
    rng, pairs = np.random.default_rng(1), list(combinations(range(len(elos)), 2))
    covered = [
        low <= true <= high
        for _ in range(1600 // len(elos))
        for true, (_, low, high) in zip(
            elos - np.mean(elos),
            rate_entrants(pairs, moments(simulate(rng, elos, pairs, rounds))),
            strict=True,
        )
    ]
    assert 0.93 <= np.mean(covered) <= 0.97


def run_sprt(test, scores):
    counts = Counter()
    for (score,) in scores.tolist():
        counts[score] += 1
        if accepted := test.judge(counts).accepted:
            return accepted
    return None


@pytest.mark.parametrize(("true", "wrong"), [(0, "elo1"), (60, "elo0")])
def test_the_sprt_errs_no_more_than_it_says(true, wrong):
    rng, test = np.random.default_rng(2), Sprt(0, 60)
    verdicts = [run_sprt(test, simulate(rng, [true, 0], [(0, 1)], 2000)) for _ in range(600)]
    assert None not in verdicts
    assert 0.02 < verdicts.count(wrong) / len(verdicts) < 0.065
