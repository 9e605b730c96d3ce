"""It learns, and what it learns survives being run in bytes."""

import numpy as np
import pytest

from counterplay.agents import load_agent
from counterplay.agents.network.design import Design
from counterplay.agents.network.runner import predictor
from counterplay.games import Position
from counterplay.tournament import Tournament, run_tournament
from tests.agents.test_networks import network_and_input
from tests.games.support import random_game
from tests.training.deep.support import game_named, tiny_learner
from tests.training.expert.support import EXPERT, masks_of, solved_positions
from tests.training.method_support import trained


@pytest.fixture(scope="module")
def agent(tmp_path_factory):
    settings = {"network": "mlp", "width": 96, "games": 64, "simulations": 16, "head_start": 2000}
    settings |= {"batch": 128, "reuse": 8, "learning_rate": 0.01, "threads": 1}
    path = trained("tic_tac_toe", EXPERT, tmp_path_factory.mktemp("run"), 8000, **settings)
    return load_agent(str(path), "cpu")


def observations_of(positions):
    return np.stack([here.game.observe(here.state, here.seat) for here in positions])


@pytest.mark.parametrize("seat", [0, 1])
def test_the_network_alone_beats_random_from_each_seat(agent, seat):
    players, results = [load_agent("random")] * 2, []
    players[seat] = agent
    for game in range(100):
        here = Position.parse(game_named("tic_tac_toe"))
        while not here.is_over:
            here = here.after(players[here.seat].decide(here, seed=9 * game + len(here.moves)).move)
        results.append(here.returns[seat])
    assert results.count(1) >= 70
    assert results.count(-1) <= 5


def test_policy_value_and_q_get_most_solved_positions_right(agent):
    positions, truth = solved_positions()
    logits, values, q = agent.predict(observations_of(positions))
    best, masks = truth.max(axis=1), masks_of(positions)
    can_err = (masks & (truth < best[:, None])).any(axis=1)
    for scores in (logits, q):
        chosen = truth[np.arange(len(best)), np.where(masks, scores, -np.inf).argmax(axis=1)]
        assert np.mean((chosen == best)[can_err]) > 0.85
    assert np.mean(values[:, 0].round() == best) > 0.7


@pytest.mark.learning
def test_as_a_guide_it_makes_a_small_search_stronger(agent):
    agents = [f"uct:guide={agent.spec}", "uct"]
    match = Tournament("tic_tac_toe", agents, 60, simulations=8, seed=1, opening_plies=0)
    assert run_tournament(match, workers=1).pairings[0].score > 0.75


def assert_close(found, expected, share):
    for mine, theirs in zip(found, expected, strict=True):
        assert np.linalg.norm(mine - theirs) <= share * np.linalg.norm(theirs)


def test_the_checkpoint_plays_in_bytes_and_close_to_float32(agent):
    tensors, seen = agent.checkpoint.tensors, observations_of(solved_positions()[0])
    weights = {name: each for name, each in tensors.items() if not name.endswith(".range")}
    exact, rounded = predictor(agent.design, weights, "cpu")(seen), agent.predict(seen)
    assert not np.array_equal(exact[0], rounded[0])
    assert_close(rounded, exact, 0.05)


@pytest.mark.parametrize("kind", ["vector", "board", "cells and a pass", "planes last", "turned"])
@pytest.mark.parametrize("in_bytes", [False, True])
def test_onnx_is_close_to_torch_and_a_row_does_not_depend_on_its_batch(kind, in_bytes):
    network, seen = network_and_input(kind, "expert")
    tensors = network.tensors() | (network.ranges(seen) if in_bytes else {})
    predict = predictor(network.design, tensors, "cpu")
    assert_close(predict(seen), network.predict(seen), 0.1 if in_bytes else 1e-5)
    alone = np.concatenate([np.hstack(predict(row[None])) for row in seen])
    assert np.allclose(alone, np.hstack(predict(seen)), atol=1e-5)


def test_quantise_false_keeps_float32():
    assert "input.range" in tiny_learner("tic_tac_toe", EXPERT, 16).save().tensors
    assert "input.range" not in tiny_learner("tic_tac_toe", EXPERT, 16, quantise=False).save()[1]


@pytest.mark.parametrize("seed", range(20))
def test_turning_hex_and_swapping_its_seats_is_a_symmetry(seed):
    """On a full board one seat has won, and an even side gives both as many stones."""
    game, turned = game_named("hex:size=6"), np.arange(36).reshape(6, 6).T.ravel()

    def returns_after(moves):
        here = Position.parse(game)
        while not here.is_over:
            here = here.after(int(moves[len(here.moves)]))
        return list(here.returns)

    pairs = np.random.default_rng(seed).permutation(36).reshape(18, 2)
    assert returns_after(turned[pairs[:, ::-1]].ravel()) == returns_after(pairs.ravel())[::-1]


def test_the_second_seat_of_hex_sees_the_board_turned_and_its_moves_turned_back():
    game, shape = game_named("hex:size=6"), {"body": "mlp", "width": 1, "depth": 1}
    assert Design.for_game(game, **shape, head="expert", value_unit=1).turns_second_seat
    marks = [game.observe(here.state, here.seat)[-1, -1, -1] for here in random_game(game, 0)]
    assert marks[:4] == [0, 1, 0, 1]
    network, seen = network_and_input("turned", "expert")
    plain = network.design.model_copy(update={"turns_second_seat": False})
    turning, straight = (predictor(d, network.tensors(), "cpu") for d in (network.design, plain))
    first, second, turned = seen[::2], seen[1::2], np.arange(9).reshape(3, 3).T.ravel()
    assert_close(turning(first), straight(first), 1e-5)
    logits, values, q = straight(np.ascontiguousarray(second.swapaxes(2, 3)))
    assert_close(turning(second), [logits[:, turned], values, q[:, turned]], 1e-5)
