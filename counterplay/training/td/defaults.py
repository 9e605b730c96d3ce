"""Settings that suit a game."""

from collections.abc import Mapping
from typing import Any

from counterplay.agents.checkpoint import read_checkpoint
from counterplay.agents.learned.design import observation_shape
from counterplay.agents.learned.knowledge import require_trusted
from counterplay.games import Game
from counterplay.games.adapters import AdaptedGame
from counterplay.games.bandit import Bandit
from counterplay.games.random_play import is_duel
from counterplay.games.twenty_forty_eight import TwentyFortyEight
from counterplay.training.td.probe import probe

# What fixes the meaning of a model's weights, and so carries over from `start_from`.
MODEL_SETTINGS = (
    *("representation", "values", "tilings", "tiles", "tuples", "knowledge", "symmetry", "macros"),
    *("initial", "initial_from_heuristic", "shaping", "subgoal_reward"),
)
_MOST_TILED_ENTRIES = 6
# Undiscounted, a policy that seems never to end its game has no value to solve for.
_LARGEST_BATCH_DISCOUNT = 0.99
# Moves times features. Beyond it, storing every move of every step would fill the memory.
_WIDEST_LSPI = 20_000
# Least squares takes the cube of the weights' count.
MOST_DENSE_WEIGHTS, _BATCH_TILINGS = 5000, 4


def _model_defaults(game: Game[Any], given: Mapping[str, Any], is_batch: bool) -> dict[str, Any]:
    is_endless = game.running_rewards and _is_environment(game)
    settings: dict[str, Any] = {"discount": 0.99 if is_endless else game.discount}
    if isinstance(game, Bandit):
        settings["discount"] = 0.0  # a pull changes nothing that the player can use
    if isinstance(game, TwentyFortyEight) and not is_batch:
        settings["subgoal_reward"] = 20.0 * game.max_tile  # about twice a winning game's score
    if (start := given.get("start_from")) and isinstance(start, str):
        checkpoint = read_checkpoint(start)
        checkpoint.check_game(game)
        kept = {key: checkpoint.config[key] for key in MODEL_SETTINGS if key in checkpoint.config}
        needs = (checkpoint.architecture.get("knowledge"), kept.get("shaping"))
        if not any(needs) and not kept.get("subgoal_reward"):
            kept.pop("knowledge", None)
        if kept.get("knowledge") and "knowledge" not in given:
            digest = checkpoint.architecture.get("trained_with", "")
            require_trusted(checkpoint.path, kept["knowledge"], digest)
        return settings | kept
    kind = given.get("representation") or _representation(game, is_batch)
    settings["representation"] = kind
    can_look = not (game.search_refusal or game.hidden_information or probe(game).hides_moves)
    # Linear in an observation, a move's value can hardly depend on what the move would do.
    if can_look and (kind == "n-tuples" or (kind == "one-hot" and not _is_environment(game))):
        settings["values"] = (
            "action" if given.get("macros") or given.get("shaping") else "after-state"
        )
    if kind == "n-tuples" and given.get("values", settings.get("values", "action")) != "action":
        settings["symmetry"] = bool(game.symmetries())
    return settings


def _is_environment(game: Game[Any]) -> bool:
    return isinstance(game, AdaptedGame)


def _representation(game: Game[Any], is_batch: bool) -> str:
    facts = probe(game)
    if facts.is_small or not game.offers("observe"):
        return "table"
    if facts.is_continuous:
        return "tiles" if len(facts.bounds) <= _MOST_TILED_ENTRIES else "one-hot"
    is_board = len(observation_shape(game)) == 3 and not _is_environment(game)
    return "n-tuples" if is_board and not is_batch else "one-hot"


def batch_defaults(game: Game[Any], given: Mapping[str, Any]) -> dict[str, Any]:
    settings = _model_defaults(game, given, is_batch=True)
    if game.can_repeat or game.running_rewards:
        settings["discount"] = min(settings["discount"], _LARGEST_BATCH_DISCOUNT)
    if settings.get("representation") == "tiles":
        cells = MOST_DENSE_WEIGHTS / _BATCH_TILINGS / game.action_count
        tiles = int(cells ** (1 / max(len(probe(game).bounds), 1))) - 1
        settings |= {"tilings": _BATCH_TILINGS, "tiles": min(max(tiles, 1), 6)}
    if settings.get("representation") == "one-hot":
        # Each game's steps share one result, so there is far less to fit to than it seems.
        settings |= {"experience": 30_000, "iterations": 10, "ridge": 10.0}
        if game.action_count * len(probe(game).bounds) > _WIDEST_LSPI:
            # With weights for each move, a step tells of one move's only.
            steps, ridge = (50_000, 1000.0) if "values" in settings else (200_000, 30.0)
            settings |= {"solver": "monte-carlo", "experience": steps, "ridge": ridge}
    return settings


def td_defaults(game: Game[Any], algorithm: str, given: Mapping[str, Any]) -> dict[str, Any]:
    settings, facts = _model_defaults(game, given, is_batch=False), probe(game)
    kind = given.get("representation") or settings.get("representation", "table")
    if isinstance(game, Bandit):
        forgets = {"step_size": 0.02, "exploration": "epsilon-greedy"}
        tuned = (
            forgets if game.drift else {"step_size": 0.0, "averaging": 1.0, "exploration": "ucb"}
        )
        tuned["explore_steps"] = 10 * game.action_count
    elif kind == "table" and algorithm == "q-learning":
        # Off-policy, exploring costs nothing; and with no luck, a target is exact.
        is_exact = not facts.is_random and (game.seat_count == 1 or is_duel(game))
        tuned = {"step_size": 1.0} if is_exact else {"step_size": 0.0, "averaging": 0.6}
        tuned["epsilon"] = 0.5 if is_duel(game) else 0.2
    elif kind == "table":
        tuned = {"step_size": 0.002, "averaging": 0.6, "exploration": "epsilon-decreasing"}
        tuned |= {"epsilon": 0.3, "explore_steps": 1_000_000}
    elif kind == "tiles":
        tuned = {"step_size": 0.3, "step_decay": 30_000, "n_steps": 4}
        tuned["tiles"] = 12 if len(facts.bounds) <= 2 else 8
        # Where rewards are positive, an untried move looks worst, and only epsilon will try it.
        tuned |= {"exploration": "epsilon-decreasing", "epsilon": 0.1, "explore_steps": 30_000}
    elif kind == "n-tuples" and game.seat_count == 1 and facts.is_random:
        tuned = {"step_size": 0.2, "step_decay": 30_000_000, "epsilon": 0.0}  # luck explores enough
    else:
        tuned = {"step_size": 0.05, "step_decay": 5_000_000}
        if kind == "one-hot":
            tuned["n_steps"] = 16  # features this coarse give poor values to bootstrap from
    if "step_size" in given:
        tuned |= {"averaging": 0.0, "step_decay": 0}  # a step size that is asked for is meant
    if "epsilon" in given:
        tuned["exploration"] = "epsilon-greedy"
    if algorithm == "monte-carlo":
        tuned.pop("n_steps", None)
    return tuned | settings
