"""The batch solvers, and learning from demonstrations."""

import json

import pytest

from counterplay.agents import load_agent
from counterplay.agents.checkpoint import read_checkpoint
from counterplay.errors import CounterplayError
from counterplay.games import Position
from counterplay.tournament import Tournament, run_tournament
from counterplay.tournament.folder import GAMES_FILE, read_games
from examples.classic_experiments import EDGE_PATH, RANDOM_WALK, game_of, greedy_path, make_learner
from tests.training.method_support import at, learned, mean_return, trained


def record(spec, agents, games, out):
    run_tournament(Tournament(spec, agents, games, seed=1), out, workers=1)
    return str(out)


def edit_records(folder, change):
    rows = [json.loads(line) for line in (folder / GAMES_FILE).read_text().splitlines()]
    (folder / GAMES_FILE).write_text("".join(json.dumps(row | change(row)) + "\n" for row in rows))


@pytest.mark.parametrize("solver", ["lspi", "sgd"])
def test_random_experience_gives_the_best_path(solver):
    values = learned("gridworld", "lspi", 100_000, solver=solver, step_size=0.5).move_values()
    assert greedy_path(game_of("gridworld"), values) == EDGE_PATH


@pytest.mark.parametrize("solver", ["lstd", "monte-carlo"])
def test_least_squares_predicts_the_policy_that_played(solver):
    spec = f"{RANDOM_WALK}:states=5"
    settings = {"solver": solver, "values": "state", "policy": "random", "discount": 1}
    values = learned(spec, "lspi", 20_000, **settings).move_values()
    found = [values(Position(game_of(spec), [place]))[0] for place in range(1, 6)]
    assert found == pytest.approx([-2 / 3, -1 / 3, 0, 1 / 3, 2 / 3], abs=0.06)


@pytest.mark.parametrize("solver", ["lstd", "monte-carlo"])
def test_prediction_in_a_duel_matches_the_exact_value_of_random_play(solver):
    exact = learned("tic_tac_toe", "value-iteration", 100, policy="random").metrics()["value"]
    values = learned("tic_tac_toe", "lspi", 100_000, solver=solver, values="state", policy="random")
    assert exact == pytest.approx(187 / 630)
    assert values.move_values()(at("tic_tac_toe"))[0] == pytest.approx(exact, abs=0.03)


@pytest.mark.parametrize(
    ("spec", "settings"),
    [("tic_tac_toe", {}), ("tic_tac_toe", {"solver": "sgd"}), ("mancala", {"experience": 10_000})],
    ids=str,
)
def test_a_batch_fit_beats_random_play_from_both_seats(tmp_path, spec, settings):
    path = trained(spec, "lspi", tmp_path, **settings)
    assert min(mean_return(spec, path, 30, seat) for seat in (0, 1)) > 0.55
    assert not any(name.startswith("log.") for name in read_checkpoint(path).tensors)
    assert trained(spec, "lspi", tmp_path, resume=True) == path


@pytest.mark.parametrize(
    ("spec", "settings", "message"),
    [
        ("hex", {"solver": "lspi", "values": "action"}, "5,000 weights at most"),
        ("gomoku", {"solver": "lspi", "memory": 1}, "too little to store one step"),
        ("gridworld", {"values": "state", "policy": "random"}, "use solver lstd"),
    ],
)
def test_a_batch_that_cannot_be_fitted_is_refused(spec, settings, message):
    with pytest.raises(CounterplayError, match=message):
        learned(spec, "lspi", 10, **settings)


def test_records_teach_a_path_that_sarsa_then_refines(tmp_path):
    planned = trained("gridworld", "value-iteration", tmp_path / "planned")
    records = record("gridworld", [f"a={planned}", f"b={planned}"], 2, tmp_path / "records")
    settings = {"demonstrations": records, "initial": -50}  # what was never shown looks bad
    taught = trained("gridworld", "q-learning", tmp_path / "taught", 300, **settings)
    assert mean_return("gridworld", taught, 1) == -13
    refined = make_learner("gridworld", "sarsa", start_from=str(taught), epsilon=0.1, step_size=0.1)
    assert greedy_path(game_of("gridworld"), refined.move_values()) == EDGE_PATH
    refined.advance(300_000)
    assert 13 < len(greedy_path(game_of("gridworld"), refined.move_values())) < 20
    with pytest.raises(CounterplayError, match="differs from this model in its values"):
        make_learner("gridworld", "sarsa", start_from=str(taught), values="after-state")
    with pytest.raises(CounterplayError, match="holds games of gridworld"):
        make_learner("bandit", "sarsa", demonstrations=records)


def test_any_agent_can_teach(tmp_path):
    settings = {"policy": "heuristic", "policy_epsilon": 0.3, "values": "after-state"}
    settings["symmetry"] = True
    path = trained("tic_tac_toe", "q-learning", tmp_path, 20_000, **settings)
    assert mean_return("tic_tac_toe", path, 40) > 0.75


@pytest.mark.parametrize("spec", ["2048", "leduc_poker", "gym:CartPole-v1"])
def test_records_replay_with_their_own_chance_and_setups(tmp_path, spec):
    records = record(spec, ["a=random", "b=random"], 4, tmp_path)
    games = list(read_games(records))
    learner = make_learner(spec, "q-learning", demonstrations=records)
    for game in sorted(games):
        learner.advance(learner.steps + 1)
        assert learner.metrics()["return"] == game.returns[0]


def test_a_forfeit_is_no_ending_and_a_damaged_record_is_refused(tmp_path):
    folder = tmp_path / "records"
    records = record("tic_tac_toe", ["a=random", "b=random"], 2, folder)
    edit_records(folder, lambda row: {"moves": ["a1", "b2", "c3"], "end": "forfeit"})
    path = trained(
        "tic_tac_toe", "sarsa", tmp_path / "run", 300, demonstrations=records, initial=0.5
    )
    found = load_agent(str(path)).decide(at("tic_tac_toe", "a1 b2"), candidate_count=9).candidates
    assert {each.move: each.value for each in found}[8] == pytest.approx(-0.5)
    edit_records(folder, lambda row: {"moves": ["a1", "a1"]})
    with pytest.raises(CounterplayError, match="a record does not fit the rules"):
        learned("tic_tac_toe", "sarsa", 10, demonstrations=records)
