"""A network that a server hosts, and what an observation leaves unsaid about its game."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from counterplay.agents.warmup import first_choice
from counterplay.games import Game, Position
from counterplay.server.tensors import TensorFormat

if TYPE_CHECKING:  # a server without networks does not load their runtime
    from counterplay.agents.network.agent import NetworkAgent

# Known without their libraries to have no illegal moves.
_JOYSTICK_GAMES = ("atari:", "pettingzoo:atari/", "gym:ALE/")


class HostedNetwork:
    def __init__(self, name: str, agent: "NetworkAgent", game: Game[Any] | None) -> None:
        """`game` is None if the server lacks its rules."""
        self.name, self.agent, self.game = name, agent, game
        self.game_spec = agent.checkpoint.manifest.game.spec
        self.tensors = TensorFormat(agent.design.dtype, agent.design.shape, agent.design.actions)
        self.needs_mask = not (
            game.always_legal if game else self.game_spec.startswith(_JOYSTICK_GAMES)
        )

    @cached_property
    def move_names(self) -> list[str]:
        """By action. Empty if a move's name may depend on the state."""
        game = self.game
        if game and game.fixed_notation and (position := first_choice(game)):
            return [_name(position, move) for move in range(game.action_count)]
        return []

    def move_name(self, move: int) -> str:
        return self.move_names[move] if self.move_names else ""


def _name(position: Position, move: int) -> str:
    try:
        return position.move_name(move)
    except LookupError:  # a number that is never a move, such as a store's in Mancala
        return ""
