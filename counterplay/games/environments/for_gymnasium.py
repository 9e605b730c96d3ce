"""A game of one seat as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from counterplay.errors import UnsupportedError
from counterplay.games import Game
from counterplay.games.environments.playthrough import RENDER_MODES, Playthrough

Observation = NDArray[np.float32]


class LegalActions(gymnasium.spaces.Discrete[np.int64]):
    """Samples a legal action unless told otherwise, so Gymnasium's usual random loop runs."""

    mask: NDArray[np.int8] | None = None

    def sample(self, mask: Any = None, probability: Any = None) -> np.int64:
        unguided = mask is None and probability is None
        return super().sample(self.mask if unguided else mask, probability)


class GymnasiumEnv(gymnasium.Env[Observation, np.int64]):
    """An illegal action raises. With `ignore_illegal` it uses up a step and changes nothing."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": 4}  # noqa: RUF012 (Gymnasium's own)
    action_space: LegalActions

    def __init__(
        self, game: Game[Any] | str, render_mode: str | None = None, ignore_illegal: bool = False
    ) -> None:
        self._play = Playthrough(game, render_mode)
        self.game, self.render_mode = self._play.game, render_mode
        if self.game.seat_count != 1:
            raise UnsupportedError(
                "TOO_MANY_SEATS",
                f"{self.game.spec} has {self.game.seat_count} seats; use PettingZooEnv",
            )
        self._ignore_illegal = ignore_illegal
        self.action_space = LegalActions(self.game.action_count)
        self.observation_space = self._play.observation_space()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self._play.restart(int(self.np_random.integers(2**63)))
        return self._play.observe(0), self._info()

    def step(self, action: np.int64) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        play = self._play
        was_legal = play.legal_moves
        (reward,) = play.play(action, self._ignore_illegal)
        info = self._info()
        if self._ignore_illegal:
            info["illegal_action"] = action not in was_legal
        return play.observe(0), reward, play.terminated, play.truncated, info

    def _info(self) -> dict[str, Any]:
        self.action_space.mask = mask = self._play.mask(0)
        return {"action_mask": mask.copy()}

    def action_masks(self) -> NDArray[np.bool_]:
        """The mask, under the name that sb3-contrib looks for."""
        return self._play.mask(0).astype(bool)

    def render(self) -> Any:
        return self._play.render()
