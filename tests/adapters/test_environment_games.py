"""Agreement with the libraries themselves, and what is made of an unknown environment."""

import gymnasium
import numpy as np
import pettingzoo
import pytest

from counterplay.agents import Budget, load_agent
from counterplay.errors import InvalidInputError, UnsupportedError
from counterplay.games import CHANCE, Position, load_game, normalise
from counterplay.games.adapters import was_truncated
from counterplay.games.adapters.classics import CLASSICS
from counterplay.games.adapters.from_openspiel import CLEARLY_NAMED
from counterplay.games.adapters.probe import find_search_obstacle
from tests.adapters.support import Counter, random_game


@pytest.mark.filterwarnings("ignore:.*precision lowered")
@pytest.mark.parametrize("name", CLASSICS)
def test_a_classic_agrees_with_pettingzoos_own_loop(name):
    options = {"board_size": 5} if "/go" in name else {}
    game = load_game(f"pettingzoo:{name}" + ",board_size=5" * len(options))
    for seed in range(3):
        *positions, last = random_game(game, seed, f"seed={seed}")
        env = pettingzoo.make("aec", name, **options)
        env.reset(seed=seed)
        totals, plies = (
            dict.fromkeys(env.possible_agents, 0),
            zip(positions, last.moves, strict=True),
        )
        for agent in env.agent_iter():
            seen, reward, ended, cut, _ = env.last()
            totals[agent] += reward
            position, move = (last, None) if ended or cut else next(plies)
            if move is not None and isinstance(seen, dict):
                assert env.possible_agents[position.seat] == agent
                assert np.flatnonzero(seen["action_mask"]).tolist() == position.legal_moves
                assert np.array_equal(
                    seen["observation"], game.observe(position.state, position.seat)
                )
            env.step(move)
        assert last.is_over
        assert list(totals.values()) == list(last.returns)


def test_cart_pole_agrees_with_gymnasium():
    game, env = load_game("gym:CartPole-v1"), gymnasium.make("CartPole-v1")
    positions = random_game(game, setup="seed=5")
    seen = [env.reset(seed=5)[0], *(env.step(move)[0] for move in positions[-1].moves)]
    assert np.array_equal(seen, [game.observe(each.state, 0) for each in positions])
    assert not was_truncated(game, positions[-1].state)


def test_a_time_limit_is_told_from_an_ending():
    game = load_game("gym:CartPole-v1,max_episode_steps=3")
    last = Position.parse(game, ["left", "1", "LEFT"])
    assert last.is_over
    assert was_truncated(game, last.state)


def test_taxis_mask_comes_from_its_info():
    start = Position.parse(load_game("gym:Taxi-v4"))
    _, info = gymnasium.make("Taxi-v4").reset(seed=0)
    assert start.legal_moves == np.flatnonzero(info["action_mask"]).tolist() != [*range(6)]


def test_search_crosses_a_lake_that_is_not_slippery():
    game = load_game("gym:FrozenLake-v1,is_slippery=false")
    position = Position.parse(game, ["down", "down", "right", "down"])
    assert "H@FG" in position.diagram
    assert (
        position.move_name(load_agent("mcts").decide(position, Budget(simulations=100)).move)
        == "right"
    )


@pytest.mark.parametrize(
    "spec",
    ["pettingzoo:classic/connect_four-v3", "pettingzoo:classic/go-v6,board_size=5", "gym:Taxi-v4"],
)
def test_the_known_games_pass_the_trials_that_unknown_ones_get(spec):
    assert find_search_obstacle(load_game(spec).begin) == ""


def test_two_sizes_of_go_share_a_process():
    small = Position.parse(load_game("pettingzoo:classic/go-v6,board_size=5"), ["A1", "B1"])
    large = Position.parse(load_game("pettingzoo:classic/go-v6,board_size=9"), ["J9"])
    for name in ("E5", "A2"):
        small, large = (each.after(each.parse_move(name)) for each in (small, large))
    assert small.diagram.splitlines()[-1] == " 1 . o . . ."
    assert len(large.legal_moves) == 79


def test_an_unknown_environment_is_searched_only_once_vouched_for():
    unknown = load_game("gym:Counter-v0")
    assert unknown.hidden_information
    assert "perfect_information=true" in unknown.search_refusal
    game = load_game("gym:tests.adapters.support:Counter-v0,perfect_information=true,Length=3")
    start = Position.parse(load_game(game.spec))
    assert load_agent("mcts").decide(start, Budget(simulations=50)).move == 1
    assert start.after(1).returns == (2,)


@pytest.mark.parametrize(
    ("flaw", "cause"),
    [("lock", "cannot be copied"), ("shared", "loses its state"), ("dice", "draws still to come")],
)
def test_vouching_does_not_override_what_a_trial_shows(flaw, cause):
    assert cause in load_game(f"gym:Counter-v0,flaw={flaw},perfect_information=true").search_refusal


def test_an_environment_that_ignores_its_seed_is_refused():
    with pytest.raises(UnsupportedError, match="two different games"):
        load_game("gym:Counter-v0,flaw=unseeded")


def test_one_that_cannot_be_copied_takes_one_step_a_move_and_can_still_go_back():
    game = load_game("gym:Counter-v0,flaw=lock,Length=300")
    before = Counter.steps_taken
    positions = random_game(game)
    assert [game.observe(each.state, 0)[0] for each in positions] == list(range(301))
    assert Counter.steps_taken - before == 300
    assert game.observe(positions[10].after(0).state, 0) == 11
    assert positions[299].after(0).is_over


def test_actions_of_several_parts_are_numbered_and_masked():
    game = load_game("gym:Switches-v0")
    start = Position.parse(game)
    assert start.legal_moves == [1, 2, 4, 5]
    assert game.observe(start.after(5).state, 0).tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("name", ["tests/relay-v0", "tests.adapters.support:Relay"])
def test_a_parallel_game_goes_on_after_a_seat_leaves(name):
    game = load_game(f"pettingzoo:{name}")
    assert Position.parse(game).legal_moves == [1, 2]
    waiting = [game.observe(Position.parse(game, [move]).state, 1) for move in "12"]
    assert np.array_equal(*waiting)
    last = Position.parse(game, "2313")
    assert (last.is_over, last.returns) == (True, (2, 7))
    assert game.observe(last.state, 0).tolist() == [0, 1, 0, 0, 0]
    with pytest.raises(InvalidInputError, match="legal moves: 1 2"):
        Position.parse(game, "3")


def test_openspiel_has_its_chance_rewards_and_range():
    game = load_game("openspiel:2048")
    start = Position.parse(game)
    assert start.seat == CHANCE
    assert sorted(set(np.round(game.chance_odds(start.state, start.legal_moves), 5))) == [
        0.00625,
        0.05625,
    ]
    assert game.running_rewards
    assert random_game(game, longest=40)[-1].returns[0] > 0
    assert load_game("openspiel:leduc_poker").return_range == (-13, 13)


def test_openspiel_names_that_differ_only_in_case_are_told_apart():
    position = Position.parse(load_game("openspiel:chess"), ["b3", "c5", "e3", "c4"])
    names = [position.move_name(move) for move in position.legal_moves]
    assert sorted(name[:5] for name in names if "#" in name) == ["Bxc4#", "bxc4#"]
    for name in (name for name in names if "#" in name):
        move = position.parse_move(name)
        assert position.move_name(move) == name
        assert position.parse_move(str(move)) == move
        for unclear in ("bxc4", f"Nf3#{move}", f"#{move}", ""):
            with pytest.raises(InvalidInputError, match="illegal"):
                position.parse_move(unclear)


@pytest.mark.parametrize("spec", [*CLEARLY_NAMED, "hex,swap=true", "go,board_size=5"])
def test_no_two_moves_read_alike_where_openspiels_names_are_trusted(spec):
    game = load_game(f"openspiel:{spec}")
    for seed in range(3):
        *positions, last = random_game(game, seed, longest=60)
        for each in positions:
            names = {normalise(each.move_name(move)) for move in each.legal_moves} - {""}
            assert len(names) == len(each.legal_moves)
        assert Position.parse(game, last.history()).moves == last.moves


def test_a_name_once_met_is_not_taken_for_the_other_seats_move():
    game = load_game("openspiel:go")
    assert Position.parse(game, ["B a1", "W b1"]).moves == (0, 1)
    with pytest.raises(InvalidInputError, match="illegal"):
        Position.parse(game, ["B a1", "B b1"])


def test_openspiels_own_playouts_are_uniform_and_repeat_with_the_seed():
    game = load_game("openspiel:tic_tac_toe")

    def results(seed):
        play_out, states = game.random_playouts(seed), [game.start() for _ in range(4000)]
        for state in states:
            play_out(state)
        return [game.returns(state)[0] for state in states]

    assert results(1) == results(1) != results(2)
    assert np.mean(results(1)) == pytest.approx(187 / 630, abs=0.04)


@pytest.mark.parametrize("name", ["pig", "breakthrough", "shogi"])
def test_a_search_of_an_openspiel_game_repeats_and_leaves_the_position_alone(name):
    position = Position.parse(load_game(f"openspiel:{name}"))
    first, second = (
        load_agent("uct").decide(position, Budget(simulations=20), 3, candidate_count=5)
        for _ in range(2)
    )
    assert first == second
    assert position.state.inner.history() == []


def test_games_begun_from_one_unplayed_environment_share_nothing():
    game, env = load_game("gym:FrozenLake-v1"), gymnasium.make("FrozenLake-v1")
    states = [game.start(seed) for seed in (1, 2, 1)]
    for state in states * 2:
        game.apply(state, 1)
    for state in states:
        env.reset(seed=state.seed)
        env.step(1)
        assert game.observe(state, 0).argmax() == env.step(1)[0]
