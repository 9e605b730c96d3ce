"""Settings that suit a game."""

from collections.abc import Mapping
from typing import Any

from counterplay.agents.checkpoint import read_checkpoint
from counterplay.agents.learned.design import observation_shape
from counterplay.games import Game
from counterplay.games.bandit import Bandit
from counterplay.training.td.probe import probe

# What fixes the meaning of a model's weights, and so carries over from `start_from`.
MODEL_SETTINGS = (
    *("representation", "values", "tilings", "tiles", "tuples", "knowledge", "symmetry", "macros"),
    *("initial", "initial_from_heuristic", "shaping"),
)
_MOST_TILED_ENTRIES = 6


def model_defaults(game: Game[Any], given: Mapping[str, Any], is_batch: bool) -> dict[str, Any]:
    is_endless = game.running_rewards and hasattr(game, "seeded")  # an environment may never end
    settings: dict[str, Any] = {"discount": 0.99 if is_endless else game.discount}
    if isinstance(game, Bandit):
        settings["discount"] = 0.0  # a pull changes nothing that the player can use
    if start := given.get("start_from"):
        checkpoint = read_checkpoint(start)
        checkpoint.check_game(game)
        return settings | {
            key: checkpoint.config[key] for key in MODEL_SETTINGS if key in checkpoint.config
        }
    kind = given.get("representation") or _representation(game, is_batch)
    settings["representation"] = kind
    if is_batch:
        settings |= {"tilings": 4, "tiles": 6}  # least squares takes the cube of the weights' count
    if kind == "n-tuples" and not game.search_refusal and not game.hidden_information:
        settings["values"] = "after-state"
        settings["symmetry"] = given.get("values", "after-state") != "action" and bool(
            game.symmetries()
        )
    return settings


def _representation(game: Game[Any], is_batch: bool) -> str:
    facts = probe(game)
    if facts.is_small or not game.offers("observe"):
        return "table"
    if facts.is_continuous:
        return "tiles" if len(facts.bounds) <= _MOST_TILED_ENTRIES else "one-hot"
    is_board = len(observation_shape(game)) == 3 and not hasattr(game, "seeded")
    return "n-tuples" if is_board and not is_batch else "one-hot"


def td_defaults(game: Game[Any], algorithm: str, given: Mapping[str, Any]) -> dict[str, Any]:
    settings, facts = model_defaults(game, given, is_batch=False), probe(game)
    kind = given.get("representation") or settings.get("representation", "table")
    if isinstance(game, Bandit):
        forgets = {"step_size": 0.02, "exploration": "epsilon-greedy"}
        tuned = (
            forgets if game.drift else {"step_size": 0.0, "averaging": 1.0, "exploration": "ucb"}
        )
        tuned["explore_steps"] = 10 * game.action_count
    elif kind == "table" and algorithm == "q-learning":
        # Off-policy, exploring costs nothing; and with no luck, a target is exact.
        is_exact = not facts.is_random and (game.seat_count == 1 or facts.is_duel)
        tuned = {"step_size": 1.0} if is_exact else {"step_size": 0.0, "averaging": 0.6}
        tuned["epsilon"] = 0.5 if facts.is_duel else 0.2
    elif kind == "table":
        tuned = {"step_size": 0.002, "averaging": 0.6, "exploration": "epsilon-decreasing"}
        tuned |= {"epsilon": 0.3, "explore_steps": 1_000_000}
    elif kind == "tiles":
        tuned = {"step_size": 0.3, "step_decay": 100_000, "n_steps": 4}
        tuned |= {"exploration": "epsilon-decreasing", "epsilon": 0.1, "explore_steps": 5000}
    elif kind == "n-tuples" and game.seat_count == 1 and facts.is_random:
        tuned = {"step_size": 0.2, "step_decay": 30_000_000, "epsilon": 0.0}  # luck explores enough
    else:
        tuned = {"step_size": 0.05, "step_decay": 5_000_000}
    if "step_size" in given:
        tuned |= {"averaging": 0.0, "step_decay": 0}  # a step size that is asked for is meant
    if "epsilon" in given:
        tuned["exploration"] = "epsilon-greedy"
    if algorithm == "monte-carlo":
        tuned.pop("n_steps", None)
    return settings | tuned
