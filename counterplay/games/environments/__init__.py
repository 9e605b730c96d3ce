"""Any game that has `observe`, as a PettingZoo or a Gymnasium environment.

Importing this package registers `counterplay/Game-v0` with both libraries.
"""

import gymnasium
import pettingzoo

from counterplay.games.environments.for_gymnasium import GymnasiumEnv
from counterplay.games.environments.for_pettingzoo import PettingZooEnv

__all__ = ["GymnasiumEnv", "PettingZooEnv"]

gymnasium.register("counterplay/Game-v0", f"{__name__}:GymnasiumEnv")
pettingzoo.register("aec", "counterplay/Game-v0", f"{__name__}:PettingZooEnv")
