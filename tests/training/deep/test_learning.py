"""Each algorithm learns, and from the right numbers."""

import copy
import math
from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest
import torch

from counterplay.agents.network.torch_network import TorchNetwork
from counterplay.errors import InvalidInputError
from counterplay.games import Position
from counterplay.training import DivergedRunError, train
from counterplay.training.deep import policy_gradient
from counterplay.training.deep.experience import ENDED
from counterplay.training.deep.self_play import draw_legal
from counterplay.training.deep.tables import open_tables
from counterplay.training.deep.threads import FreeCores, Usage
from counterplay.training.settings import with_defaults
from tests.training.deep.support import (
    ALGORITHMS,
    CARTPOLE,
    CLOCK,
    Script,
    are_equal,
    complete_moves,
    game_named,
    learner_of,
    tiny_learner,
)

ACROBOT = "gym:Acrobot-v1"
# In full, so that tuning the defaults for larger games does not move these floors.
NOUGHTS = {"network": "mlp", "width": 64, "depth": 2, "games": 128, "optimizer": "adam"}
NOUGHTS |= {"threads": 1, "learning_rate": 5e-3, "opening_moves": 2, "pool_every": 10_000}
NOUGHTS_DQN = {"batch": 256, "update_every": 128, "epsilon_steps": 10_000, "target_every": 20}
NOUGHTS_POLICY = {"rollout": 4, "epochs": 1, "minibatches": 1, "entropy": 0.2}
NOUGHTS_POLICY |= {"negamax": False, "gae": 0.8, "discount": 0.99, "value_weight": 0.5}


def mean_return_against_random(learner, seat):
    tables = open_tables(game_named("tic_tac_toe"), learner.design, 200, 0, 1)
    rng, results = np.random.default_rng(0), []
    for _ in range(40):
        seen, masks, seats = tables.turn
        own = np.where(masks, learner.optimiser.playing.predict(seen)[0], -np.inf).argmax(axis=1)
        outcome = tables.step(np.where(seats == seat, own, draw_legal(rng, masks)))
        results += outcome.rewards[outcome.ended, seat].tolist()
    return np.mean(results)


@pytest.mark.parametrize(
    ("algorithm", "settings"),
    [
        ("dqn", NOUGHTS_DQN | {"negamax": True}),
        ("dqn", NOUGHTS_DQN | {"negamax": False, "double": True, "priority": 0.5}),
        ("reinforce", NOUGHTS_POLICY),
        ("a2c", NOUGHTS_POLICY),
        ("ppo", NOUGHTS_POLICY | {"minibatches": 2, "negamax": True}),
    ],
)
def test_self_play_beats_random_from_both_seats(algorithm, settings):
    learner = learner_of("tic_tac_toe", algorithm, NOUGHTS | settings)
    learner.advance(50_000 if algorithm == "dqn" else 100_000)
    # Random play earns 0.3 and -0.3.
    assert mean_return_against_random(learner, 0) > 0.85
    assert mean_return_against_random(learner, 1) > 0.5


@pytest.mark.parametrize(
    ("algorithm", "steps"), [("dqn", 6000), ("reinforce", 25_000), ("a2c", 40_000), ("ppo", 6000)]
)
def test_the_defaults_balance_the_pole(algorithm, steps):
    learner = learner_of(CARTPOLE, algorithm, {})
    learner.advance(steps)
    env = gymnasium.make_vec("CartPole-v1", 20, vectorization_mode="vector_entry_point")
    seen, is_up = env.reset(seed=0)[0], np.ones(20, bool)
    for _ in range(100):  # random play lasts 22 steps
        seen, _, fell, _, _ = env.step(learner.optimiser.playing.predict(seen)[0].argmax(axis=1))
        is_up &= ~fell
    assert is_up.mean() > 0.7


@pytest.mark.parametrize("algorithm", ["dqn", "a2c"])
def test_the_defaults_explore_far_enough_to_swing_the_acrobot_up(algorithm):
    def shortest_game(**settings):
        learner = learner_of(ACROBOT, algorithm, {"games": 8, "learning_rate": 1e-9, **settings})
        learner.advance(4000)
        return min(learner._figures["length"])

    assert shortest_game() < 400
    assert shortest_game(persistence=1) == 500


@pytest.mark.learning
@pytest.mark.parametrize(
    ("algorithm", "steps"),
    [("dqn", 40_000), ("reinforce", 200_000), ("a2c", 200_000), ("ppo", 60_000)],
)
def test_the_defaults_solve_the_acrobot(tmp_path, algorithm, steps):
    result = train(ACROBOT, algorithm, tmp_path, steps=steps, seed=1, settings={"eval_games": 20})
    assert result.evaluation["return"] > -200  # random play gets -500


def test_draws_persist_only_where_random_play_learns_nothing():
    def persistence(spec):
        return with_defaults(game_named(spec), "ppo", {}).learner.persistence

    assert [persistence(spec) for spec in ("gym:MountainCar-v0", CARTPOLE, "2048")] == [16, 1, 1]


def test_persistent_draws_keep_each_moves_odds_but_repeat_it():
    settings = {"games": 64, "persistence": 16, "rollout": 1000}
    learner = tiny_learner(Script((0,) * 99, actions=2), "a2c", **settings)
    masks, logits, drawn = np.ones((64, 2), bool), np.log([0.2, 0.8]), []
    for steps in range(0, 64 * 640, 64):
        learner.steps = steps
        drawn.append(draw_legal(learner._luck(), masks, logits))
    assert np.mean(drawn) == pytest.approx(0.8, abs=0.02)
    assert 0.03 < np.abs(np.diff(drawn, axis=0)).mean() < 0.12  # fresh draws give 0.32


def test_passes_in_bfloat16_follow_every_change_of_the_weights():
    learner = tiny_learner(CARTPOLE, "dqn", 0, precision="bfloat16", learning_rate=0.1)
    seen, first = np.float32([[0.1, 0.2, 0.3, 0.4]]), copy.deepcopy(learner.network.tensors())
    before = learner.network.predict(seen)[0]
    for steps in (20, 40):
        learner.advance(steps)
        for network in (learner.network, learner.target, learner.optimiser.mean):
            fresh = TorchNetwork(learner.design, "cpu", torch.bfloat16)
            fresh.load(network.tensors())
            assert np.array_equal(network.predict(seen)[0], fresh.predict(seen)[0])
    assert not np.array_equal(learner.network.tensors()["dense0.weight"], first["dense0.weight"])
    learner.network.load(first)
    assert np.array_equal(learner.network.predict(seen)[0], before)


def test_torch_gets_the_cores_that_others_leave_free(monkeypatch):
    def usage(clock, by_others):
        monkeypatch.setattr(Usage, "now", lambda: Usage(clock - 1e9, 4, by_others))

    assert Usage.now().cores >= 1
    usage(0, 0)
    free, found = FreeCores(most=3), []
    for clock, by_others in ((1, 0.1), (2, 2.2), (3, 6.2), (4, 6.2)):
        usage(clock, by_others)
        free.follow()
        found.append(torch.get_num_threads())
    torch.set_num_threads(1)
    assert found == [3, 2, 1, 3]


def test_a_run_under_nice_sees_the_others_time_in_full(monkeypatch):
    core = SimpleNamespace(user=3.0, system=1.0, nice=5.0)
    monkeypatch.setattr("psutil.cpu_times", lambda percpu: [core])
    monkeypatch.setattr("os.sched_getaffinity", lambda pid: {0}, raising=False)
    monkeypatch.setattr("time.process_time", lambda: core.nice)
    assert Usage.now().by_others == 4


@pytest.mark.parametrize("spec", ["tic_tac_toe", "pettingzoo:classic/tictactoe-v3"])
@pytest.mark.parametrize("algorithm", ["dqn", "ppo"])
def test_the_losers_last_move_is_paid_minus_one(spec, algorithm):
    settings = {"games": 1, "opening_moves": 0, "negamax": False}
    experience = tiny_learner(spec, algorithm, 100, **settings).experience
    game, losers = game_named(spec), set()
    position = Position.parse(game)
    for serial in range(experience.count):
        position = position.after(int(experience.moves[serial]))
        if position.is_over:
            last, earlier = (
                [serial - 1, serial],
                slice(serial + 1 - len(position.moves), serial - 1),
            )
            paid = [position.returns[seat] for seat in experience.seats[last]]
            assert experience.rewards[last].tolist() == paid
            assert experience.following[last].tolist() == [ENDED, ENDED]
            assert not experience.rewards[earlier].any()
            losers |= {seat for seat in (0, 1) if position.returns[seat] == -1}
            position = Position.parse(game)
    assert losers == {0, 1}


def test_negamax_counts_the_winning_reply_against_the_losers_last_move():
    learner = tiny_learner(Script(), "dqn", 5, games=1, negamax=True, discount=1, warm_up=100)
    assert learner.targets(np.array([2, 3])).tolist() == [-1, 1]


def test_a_seat_that_waits_long_for_the_end_still_learns_of_its_loss():
    learner = tiny_learner(Script((0,) + (1, 2) * 50), "a2c", 100, games=1, rollout=1, discount=1)
    learner._config = learner._config.model_copy(update={"rollout": 1000})
    learner.advance(101)
    serials, advantages = learner.take_rollout()
    assert serials[0] == 0
    assert advantages[0] + learner._values[0] == pytest.approx(-1)


def test_reinforce_waits_for_the_end_unless_the_game_is_very_long(monkeypatch):
    game = Script((0,) * 30)
    assert tiny_learner(game, "reinforce", 28, games=1).optimiser.updates == 0
    assert tiny_learner(game, "reinforce", 32, games=1).optimiser.updates == 2
    monkeypatch.setattr(policy_gradient, "_WAIT_FOR_END", 10)
    assert tiny_learner(game, "reinforce", 12, games=1).optimiser.updates == 2


@pytest.mark.parametrize("double", [False, True])
@pytest.mark.parametrize("negamax", [False, True])
def test_an_illegal_move_with_a_huge_q_leaves_the_target_unchanged(double, negamax):
    settings = {"double": double, "negamax": negamax, "dueling": False, "n_step": 1}
    learner = tiny_learner("tic_tac_toe", "dqn", 100, **settings)
    experience = learner.experience
    serials = complete_moves(experience)
    serials = serials[experience.following[serials] >= 0]
    is_illegal = ~experience.masks[experience.following[serials], 4]
    before = learner.targets(serials)
    for network in (learner.network, learner.target):
        network.parameters["q.bias"].detach()[4] = 1e6
    is_unchanged = (learner.targets(serials) == before).numpy()
    assert 0 < is_illegal.sum() < len(serials)
    assert np.array_equal(is_unchanged, is_illegal)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_5000_actions_with_one_legal_give_finite_losses(algorithm):
    learner = tiny_learner(Script(actions=5000), algorithm, 48, opening_moves=0)
    figures, experience = learner.metrics(), learner.experience
    assert figures["updates"] > 3
    assert figures.keys() & {"loss", "value_loss"}
    assert all(map(math.isfinite, figures.values()))
    assert experience.masks[np.arange(48), experience.moves[:48]].all()


def test_dqn_bootstraps_from_the_true_last_observation():
    settings = {"games": 1, "n_step": 1, "discount": 0.5, "reward_scale": 1, "warm_up": 100}
    learner = tiny_learner(CLOCK, "dqn", 4, **settings)
    values = learner.target.predict(np.float32([[1], [2], [3], [0]]))[0].max(axis=1)
    assert abs(values[2] - values[3]) > 1e-3
    assert np.allclose(learner.targets(complete_moves(learner.experience)), 1 + values[:3] / 2)


@pytest.mark.parametrize("algorithm", ["reinforce", "a2c", "ppo"])
def test_a_policy_bootstraps_from_the_true_last_observation(algorithm):
    settings = {"games": 1, "gae": 1, "discount": 0.5, "reward_scale": 1, "rollout": 100}
    learner = tiny_learner(CLOCK, algorithm, 4, **settings)
    values = learner.network.predict(np.float32([[0], [1], [2], [3]]))[1][:, 0]
    returns = np.array([1.75, 1.5, 1]) + values[3] / np.array([8, 4, 2])
    assert abs(values[3] - values[0]) > 1e-3
    assert np.allclose(learner.take_rollout()[1], returns - values[:3])


def test_a_compiled_duel_that_is_cut_off_bootstraps_from_the_seat_to_move():
    game = copy.copy(game_named("connect_four"))
    game.move_limit = 3
    settings = {"games": 1, "negamax": True, "n_step": 1, "discount": 1, "warm_up": 100}
    learner = tiny_learner(game, "dqn", 4, **settings)
    position = Position.parse(game)
    for move in learner.experience.moves[:3]:
        position = position.after(move)
    best = learner.target.predict(game.observe(position.state, 1)[None])[0].max()
    assert learner.targets(np.array([2])).item() == pytest.approx(-best)


def test_without_replay_only_the_newest_moves_are_learned_from():
    def oldest_drawn(replay):
        learner = tiny_learner(CARTPOLE, "dqn", 200, replay=replay)
        return learner.experience.count - learner._draw()[0].min(), learner.experience.capacity

    age, capacity = oldest_drawn(replay=False)
    assert age <= 12
    assert capacity < 100
    assert oldest_drawn(replay=True)[0] > 50


def test_the_target_network_stays_fixed_between_renewals_unless_it_is_off():
    learner = tiny_learner(CARTPOLE, "dqn", 0, target_every=5)
    first = copy.deepcopy(learner.target.tensors())
    learner.advance(20)
    assert learner.optimiser.updates == 4
    assert are_equal(learner.target.tensors(), first)
    learner.advance(24)
    assert are_equal(learner.target.tensors(), learner.network.tensors())
    assert not are_equal(learner.target.tensors(), first)
    learner = tiny_learner(CARTPOLE, "dqn", 20, target_every=5, target_network=False)
    assert are_equal(learner.target.tensors(), learner.network.tensors())


def test_batches_that_share_a_pass_learn_what_they_would_one_by_one(monkeypatch):
    def weights():
        settings = {"double": False, "update_every": 1, "target_every": 6}
        return tiny_learner(CARTPOLE, "dqn", 60, **settings).network.tensors()

    together = weights()
    monkeypatch.setattr("counterplay.training.deep.dqn._LARGEST_SHARED_PASS", 1)
    for name, alone in weights().items():
        assert np.allclose(together[name], alone, atol=1e-5)


def test_the_pool_plays_the_other_seat_and_a_policy_learns_only_from_its_own_moves():
    settings = {"pool_every": 40, "pool_size": 2, "pool_share": 0.5, "opening_moves": 0}
    learner = tiny_learner("connect_four", "ppo", 160, **settings)
    assert len(learner._pool) == 2
    learner._config = learner._config.model_copy(update={"rollout": 1000, "pool_every": 10**6})
    for past in learner._pool:
        past.parameters["policy.bias"][:] = torch.arange(7) * 100  # the rightmost open column
    learner.advance(400)
    experience, slots = learner.experience, np.arange(160, 400).reshape(-1, 4)
    is_rivals = ~learner._is_unused[slots]
    rightmost = 6 - experience.masks[slots][..., ::-1].argmax(axis=2)
    assert is_rivals.mean(axis=0) == pytest.approx([0.5, 0.5, 0, 0], abs=0.1)
    assert (experience.moves[slots] == rightmost)[is_rivals].all()
    assert "return against pool" in learner.metrics()


@pytest.mark.parametrize("optimizer", ["adam", "muon"])
def test_the_optimiser_steps_as_torchs_own_do(optimizer):
    settings = {"optimizer": optimizer, "learning_rate": 0.02, "weight_decay": 0.1}
    learner = tiny_learner(CARTPOLE, "ppo", max_gradient=0, **settings)
    ours, theirs = learner.network, learner.network.frozen()
    start = copy.deepcopy(ours.tensors())
    rest = {name: each.requires_grad_() for name, each in theirs.parameters.items()}
    methods = []
    if optimizer == "muon":
        options = {"momentum": 0.9, "adjust_lr_fn": "match_rms_adamw", "weight_decay": 0.1}
        methods.append(torch.optim.Muon([rest.pop("dense1.weight")], **options))
    methods.append(torch.optim.AdamW(rest.values(), eps=1e-6, weight_decay=0.1))
    seen = np.random.default_rng(0).normal(size=(64, 4)).astype(np.float32)
    for update in range(1, 6):
        own, other = (sum((out - 1).square().mean() for out in n(seen)) for n in (ours, theirs))
        learner.optimiser.step(own)
        other.backward()
        for method in methods:
            method.param_groups[0]["lr"] = 0.02 * update / 20
            method.step()
            method.zero_grad()
    for name, found in ours.tensors().items():
        expected = theirs.tensors()[name]
        assert np.linalg.norm(found - expected) < 0.1 * np.linalg.norm(expected - start[name])


def test_a_run_that_diverges_keeps_its_last_good_checkpoint(train_tiny):
    with pytest.raises(DivergedRunError, match="lower learning_rate") as caught:
        train_tiny(CARTPOLE, "a2c", 100, settings={"reward_scale": 1e30, "normalise": False})
    assert caught.value.result.steps == 0


@pytest.mark.parametrize(
    ("spec", "settings", "cause"),
    [
        ("kuhn_poker", {"negamax": True}, "negamax needs two seats"),
        (CARTPOLE, {"network": "resnet"}, r"resnet needs planes .* the shape \(4,\)"),
        ("connect_four", {"network": "atari2015"}, "needs planes of 36 x 36"),
        ("connect_four", {"batch": 0}, "batch cannot be 0"),
    ],
)
def test_a_setting_that_does_not_fit_is_refused_before_there_is_a_folder(
    train_tiny, tmp_path, spec, settings, cause
):
    with pytest.raises(InvalidInputError, match=cause):
        train_tiny(spec, "dqn", 10, settings=settings)
    assert not (tmp_path / "run").exists()


def test_a_replay_too_large_for_memory_is_refused(monkeypatch):
    def refuse(*arguments):
        raise MemoryError("Unable to allocate 7 TiB")

    monkeypatch.setattr("counterplay.training.deep.dqn.Experience", refuse)
    with pytest.raises(InvalidInputError, match=r"7 TiB.*replay_size"):
        tiny_learner(CARTPOLE, "dqn")


@pytest.mark.parametrize(
    ("algorithm", "settings"),
    [
        ("dqn", {"games": 1, "batch": 1, "warm_up": 0, "update_every": 0.5, "priority": 1}),
        ("dqn", {"replay": False, "priority": 0.5, "n_step": 100, "discount": 0, "averaging": 0}),
        ("dqn", {"width": 1, "depth": 1, "optimizer": "muon", "pool_share": 1, "pool_every": 1}),
        ("ppo", {"games": 1, "rollout": 1, "minibatches": 3, "value_weight": 0, "entropy": 0}),
        ("a2c", {"opening_moves": 10, "precision": "bfloat16", "network": "resnet", "width": 1}),
    ],
)
def test_extreme_settings_still_make_updates(algorithm, settings):
    figures = tiny_learner("tic_tac_toe", algorithm, 48, **settings).metrics()
    assert figures["updates"] > 0
    assert all(map(math.isfinite, figures.values()))


def test_negamax_may_be_chosen_where_random_play_is_never_paid():
    game = Script()
    game.return_range, game.returns = None, lambda state: [0.0, 0.0]
    assert not with_defaults(game, "dqn", {}).learner.negamax
    assert tiny_learner(game, "dqn", 20, negamax=True).optimiser.updates
