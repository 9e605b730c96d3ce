"""Gymnasium environments, as games of one seat."""

from typing import Any

import gymnasium

from counterplay.games.adapters.address import Address
from counterplay.games.adapters.camera import camera_for
from counterplay.games.adapters.cloning import clone_environment
from counterplay.games.adapters.environment_game import (
    EnvironmentGame,
    apply_vouch,
    environment_options,
)
from counterplay.games.adapters.episode import Episode, Facts, Seat, Turn
from counterplay.games.adapters.pictures import picture_of_rendering, renders_text
from counterplay.games.adapters.spaces import Actions, Observations
from counterplay.games.game import OVER

# Random play can wander for thousands of slow steps, and rewards come along the way.
_LONGEST_PLAYOUT = 50
_TAXI_STANDS = ("R", "G", "Y", "B", "the taxi")


class GymnasiumEpisode(Episode):
    def __init__(self, env: gymnasium.Env[Any, Any], seats: tuple[Seat, ...], seed: int) -> None:
        self.env, self.seats = env, seats
        self._seen, info = env.reset(seed=seed)
        self.turn = Turn(0, seats[0].actions.legal(self._seen, info), (0.0,))

    def step(self, move: int) -> None:
        actions = self.seats[0].actions
        self._seen, reward, terminated, truncated, info = self.env.step(actions.action(move))
        returns = (self.turn.returns[0] + float(reward),)
        if terminated:
            self.turn = Turn(OVER, (), returns)
        else:
            # A learner values the moves that a time limit kept it from making.
            moves = actions.legal(self._seen, info)
            self.turn = Turn(OVER if truncated else 0, moves, returns, bool(truncated))

    def observation(self, seat: int) -> Any:
        return self._seen


def load(address: Address) -> EnvironmentGame:
    options = {"disable_env_checker": True, **environment_options(address)}
    try:
        env = gymnasium.make(address.id, **options)
    except gymnasium.error.DependencyNotInstalled:
        raise
    except gymnasium.error.Error as error:
        raise address.unknown(str(error)) from None
    assert env.spec
    # A new process must import the module again, if one was named.
    module, colon, _ = address.id.rpartition(":")
    address = address._replace(id=module + colon + env.spec.id)
    seats = (Seat("player", Actions(env.action_space), Observations(env.observation_space)),)
    facts = apply_vouch(address, _facts(env))
    if facts.secret == "" and renders_text(env):
        options["render_mode"] = "ansi"
        facts = facts._replace(picture=facts.picture or picture_of_rendering)

    # A known environment is sure to copy well, and making one can take as long as playing it.
    unplayed = None if facts.random_steps is None else gymnasium.make(address.id, **options)

    def begin(seed: int, **changes: Any) -> GymnasiumEpisode:
        if unplayed and not changes:
            return GymnasiumEpisode(clone_environment(unplayed), seats, seed)
        return GymnasiumEpisode(gymnasium.make(address.id, **(options | changes)), seats, seed)

    game = EnvironmentGame(address.spec, begin, facts)
    game.camera = camera_for(env, begin)
    game.move_limit = max(game.move_limit, env.spec.max_episode_steps or 0)
    game.search_defaults = {"playout": _LONGEST_PLAYOUT}
    return game


def _facts(env: gymnasium.Env[Any, Any]) -> Facts:
    assert env.spec
    inner: Any = env.unwrapped
    # Somebody else's wrapper may hide part of the state.
    if not type(inner).__module__.startswith("gymnasium.envs.") or env.spec.additional_wrappers:
        return Facts()
    plain = Facts(secret="", random_steps=False, public_moves=True)
    match type(inner).__name__:
        case "CartPoleEnv":
            return plain._replace(move_names=("left", "right"), picture=_picture_of_cart)
        case "MountainCarEnv":
            return plain._replace(move_names=("left", "coast", "right"))
        case "AcrobotEnv":
            return plain
        case "FrozenLakeEnv":
            names = ("left", "down", "right", "up")
            return plain._replace(random_steps=_has_random_steps(inner), move_names=names)
        case "CliffWalkingEnv":
            names = ("up", "right", "down", "left")
            return plain._replace(random_steps=_has_random_steps(inner), move_names=names)
        case "TaxiEnv":
            return plain._replace(
                random_steps=bool(inner.fickle_passenger) or _has_random_steps(inner),
                move_names=("south", "north", "east", "west", "pickup", "dropoff"),
                picture=_picture_of_taxi,
            )
        case "BlackjackEnv":
            return plain._replace(
                secret="the dealer has a hidden card",
                random_steps=True,
                move_names=("stick", "hit"),
                picture=_picture_of_blackjack,
            )
    return Facts()


def _has_random_steps(env: Any) -> bool:
    """By the environment's own table of (odds, next state, reward, ended)."""
    return any(
        len({tuple(result) for odds, *result in outcomes if odds}) > 1
        for moves in env.P.values()
        for outcomes in moves.values()
    )


def _picture_of_cart(episode: Episode, seat: int) -> str:
    place, speed, angle, spin = episode.observation(seat)
    return f"cart at {place:+.2f}, moving {speed:+.2f}\npole at {angle:+.3f}, turning {spin:+.2f}"


def _picture_of_taxi(episode: Episode, seat: int) -> str:
    *_, passenger, goal = episode.env.unwrapped.decode(episode.observation(seat))
    errand = f"passenger: {_TAXI_STANDS[passenger]}, bound for {_TAXI_STANDS[goal]}"
    return f"{picture_of_rendering(episode, seat)}\n{errand}"


def _picture_of_blackjack(episode: Episode, seat: int) -> str:
    total, shown, soft = episode.observation(seat)
    return f"hand: {'soft ' * soft}{total}\ndealer shows: {'ace' if shown == 1 else shown}"
