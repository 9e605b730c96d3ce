"""What every built-in game promises."""

import itertools
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from counterplay.errors import InvalidInputError
from counterplay.games import BUILT_IN_GAMES, CHANCE, Position, load_game
from counterplay.games.ratings import LOSES, USELESS, WINS
from tests.games.support import loses_at_once, random_game, wins_at_once

VARIANTS = (
    "hex:size=5,swap=true",
    "hex:size=19",
    "gomoku:size=4,connect=3",
    "gomoku:size=19,connect=6",
    "go:size=5,komi=0",
    "go:size=19",
    "2048:max_tile=32",
    "gridworld:map=lake",
    "gridworld:map=keys,slip=0.2",
    "gridworld:rows=KPK/.S./DGD",
)


@pytest.fixture(scope="module", params=[*BUILT_IN_GAMES, *VARIANTS])
def game(request):
    return load_game(request.param)


@pytest.fixture(scope="module")
def games(game):
    count = 12 if game.action_count < 100 else 2
    return [list(random_game(game, seed)) for seed in range(count)]


@pytest.fixture(scope="module")
def positions(games):
    return list(itertools.chain(*games))


def test_its_spec_loads_it(game):
    assert load_game(game.spec).spec == game.spec
    assert load_game(f" {game.name.upper()} ").name == game.name


def test_it_knows_whether_a_move_can_be_illegal_or_change_its_name(game, positions):
    choices = [here for here in positions if here.seat >= 0]
    names = {(move, here.move_name(move)) for here in choices for move in here.legal_moves}
    assert game.fixed_notation == (len(names) == len(dict(names)))
    if game.always_legal:
        assert {len(here.legal_moves) for here in choices} == {game.action_count}


def test_moves_are_distinct_and_in_range(game, positions):
    for here in positions:
        moves = list(here.legal_moves)
        assert bool(moves) != here.is_over
        assert moves == sorted(set(moves))
        limit = game.most_moves if here.seat == CHANCE else game.action_count
        assert all(0 <= move < limit for move in moves)
        assert here.is_over or CHANCE <= here.seat < game.seat_count
        if here.seat == CHANCE:
            assert sum(game.chance_odds(here.state, moves)) == pytest.approx(1)


def test_returns_are_in_range_and_come_when_promised(game, positions):
    for here in positions:
        assert len(here.returns) == game.seat_count
        if game.return_range:
            assert all(game.return_range[0] <= r <= game.return_range[1] for r in here.returns)
        if not game.running_rewards and not here.is_over:
            assert not any(here.returns)


def test_notation_reads_back_however_it_is_typed(positions):
    for here in positions[::3]:
        for move in here.legal_moves[:: 1 + len(here.legal_moves) // 10]:
            name = here.move_name(move)
            assert here.parse_move(name) == here.parse_move(f" {name.swapcase()}\t") == move


def test_a_history_replays_and_leaves_earlier_positions_alone(game, games):
    for played in games:
        for here in (played[0], played[len(played) // 2], played[-1]):
            assert np.array_equal(Position.parse(game, here.history()).state, here.state)


def test_a_position_can_be_pickled(positions):
    here = positions[len(positions) // 2]
    twin = pickle.loads(pickle.dumps(here))
    assert (twin.history(), twin.legal_moves) == (here.history(), here.legal_moves)


def test_a_snapshot_reads_back(game, positions):
    if game.hidden_information:
        pytest.skip("has views in place of snapshots")
    for here in positions[::2] + positions[-1:]:
        again = Position.parse(game, setup=f" {here.snapshot.upper()} ")
        assert again.snapshot == here.snapshot
        if game.name != "go":  # whose snapshots leave out the history
            assert (again.seat, again.legal_moves) == (here.seat, here.legal_moves)
            assert game.running_rewards or again.returns == here.returns


def test_equal_keys_mean_equal_snapshots(game, positions):
    if not game.offers("key"):
        pytest.skip("no key")
    snapshots = {}
    for here in positions:
        assert snapshots.setdefault(game.key(here.state), here.snapshot) == here.snapshot


def test_observations_tell_positions_apart(game, positions):
    if game.name == "bandit":
        pytest.skip("shows nothing, not even the time, so that a learner must track the drift")
    snapshots = {}
    for here in positions:
        if here.seat >= 0:
            seen = game.observe(here.state, here.seat)
            assert (seen.shape, seen.dtype) == (game.observation_shape, np.float32)
            known = game.view_for(here, here.seat)
            known = (known.snapshot, known.diagram) if game.hidden_information else here.snapshot
            assert snapshots.setdefault(seen.tobytes(), known) == known
            assert here.diagram


def test_a_game_and_its_image_go_alike(game, games):
    for symmetry, played in itertools.product(game.symmetries(), games[:3]):
        image = played[0]
        for before, here in itertools.pairwise(played):
            moves = symmetry.outcomes if before.seat == CHANCE else symmetry.moves
            image = image.after(int(moves[here.moves[-1]]))
            assert (image.seat, image.returns) == (here.seat, here.returns)
            seen = game.observe(here.state, 0).ravel()
            assert np.array_equal(game.observe(image.state, 0).ravel(), seen[symmetry.cells])


def test_ratings_that_claim_an_end_are_right(game, games):
    if not game.rates_tactics:
        pytest.skip("claims nothing")
    for here in itertools.chain(*(played[-4:-1] for played in games[:4])):
        ratings = dict(zip(here.legal_moves, game.rate_moves(here.state, here.legal_moves)))  # noqa: B905
        wins = {move for move in ratings if wins_at_once(here, move)}
        assert {move for move, rating in ratings.items() if rating == WINS - 1} == wins
        for move in list(ratings)[:: 1 + len(ratings) // 20] if not wins else ():
            assert (ratings[move] <= LOSES + 2) == loses_at_once(here, move)
            assert ratings[move] >= USELESS or ratings[move] <= LOSES + 4


@settings(max_examples=settings().max_examples // 2)  # for each game
@given(data=st.data())
def test_any_text_is_read_or_refused(game, positions, data):
    here = data.draw(st.sampled_from(positions[:200]))
    letters = st.text("xo./ 0123456789abpsS-,:²٣\0", max_size=3)
    cut, length = data.draw(st.integers(0, len(here.snapshot))), data.draw(st.integers(0, 3))
    setup = here.snapshot[:cut] + data.draw(letters) + here.snapshot[cut + length :]
    try:
        read = Position.parse(game, data.draw(st.lists(letters, max_size=1)), setup)
    except InvalidInputError as error:
        assert error.message.startswith(("setup: ", "moves[0]: "))  # noqa: PT017
    else:
        assert bool(read.legal_moves) != read.is_over
