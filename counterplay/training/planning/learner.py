"""Value iteration, policy iteration, and the exact value of a given policy."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from counterplay.agents.learned.design import Design
from counterplay.games import CHANCE, Game
from counterplay.games.adapters import varied_setup
from counterplay.games.adapters.environment_game import EnvironmentGame
from counterplay.games.compiled_game import CompiledGame
from counterplay.training.learner import Config, DivergedError, Learned, Learner
from counterplay.training.planning.graph import Graph, enumerate_graph, refusal, table_graph
from counterplay.training.planning.policies import follow_agent
from counterplay.training.planning.sweeps import extract, improve, sweep

# Chance that may go on for ever is cut short.
_OPENING_SWEEPS = 1000


class PlanningConfig(Config):
    PATH_FIELDS: ClassVar[tuple[str, ...]] = ("policy",)

    discount: float = Field(1.0, gt=0, le=1, description="What a reward is worth one move later.")
    tolerance: float = Field(
        1e-13, gt=0, lt=1, description="It is done when no value changes by this share in a sweep."
    )
    max_states: int = Field(
        5_500_000,
        ge=1,
        le=100_000_000,
        description="A game with more, chance's included, is refused.",
    )
    max_sweeps: int = Field(1_000_000, ge=1, description="For a game whose values never settle.")
    evaluation_sweeps: int = Field(
        200, ge=1, description="The most that policy iteration spends on one policy."
    )
    policy: str = Field(
        "", description="An agent to evaluate, in place of seeking the best policy."
    )


class Planner(Learner):
    config_class: ClassVar[type[Config]] = PlanningConfig
    runs_on = False
    step_name = "sweeps"

    def __init__(self, game: Game[Any], algorithm: str, config: PlanningConfig, seed: int) -> None:
        self._game, self._config = game, config
        self._is_greedy = algorithm == "value-iteration" and not config.policy
        self._design = Design(by_key=game.offers("key"), discount=config.discount)
        self.graph = self._enumerate()
        if config.policy and config.policy != "random":  # the graph starts with uniform odds
            follow_agent(game, self.graph, config.policy, seed)
        self.values = np.zeros(len(self.graph.seats))
        self.steps, self._since_improved, self._change, self._is_settled = 0, 0, 1.0, False
        sweep(self.graph, self.values[:0], config.discount, True, True)  # compiles it
        self._opening = self._opening_reward()

    @classmethod
    def defaults(cls, game: Game[Any], algorithm: str, given: Mapping[str, Any]) -> dict[str, Any]:
        # Undiscounted, walking in circles on a frozen lake is as good as crossing it.
        discount = 0.99 if _toy_text(game) else game.discount
        return {"discount": discount} | (
            {} if isinstance(game, CompiledGame) else {"max_states": 30_000}
        )

    def _enumerate(self) -> Graph:
        game = self._game
        if env := _toy_text(game):
            return table_graph(env)
        causes = {
            "it hides something from a seat; try cfr": game.hidden_information,
            "planning takes one seat, or two with opposite returns": game.seat_count > 2,
            game.search_refusal: game.search_refusal,
            "it starts at random, with no table of the odds": varied_setup(game, 0),
            "it needs a key or observe to tell its states apart": not (
                game.offers("key") or game.offers("observe")
            ),
        }
        for cause, applies in causes.items():
            if applies:
                raise refusal(game, cause)
        try:
            return enumerate_graph(game, self._design, self._config.max_states)
        except MemoryError:
            raise refusal(game, "this machine has too little memory for max_states") from None

    def _opening_reward(self) -> float:
        """What chance is expected to pay before the first decision."""
        paid = np.zeros(len(self.values))
        for _ in range(_OPENING_SWEEPS if self.graph.seats[0] == CHANCE else 0):
            if sweep(self.graph, paid, 0.0, False, True) <= self._config.tolerance:
                break
        return float(paid[0])

    def advance(self, steps: int) -> None:
        config = self._config
        while self.steps < min(steps, config.max_sweeps) and not self._is_settled:
            # Sweeping each way in turn carries values far, whichever way they must travel.
            backwards = self.steps % 2 == 0
            self._change = sweep(
                self.graph, self.values, config.discount, self._is_greedy, backwards
            )
            self.steps, self._since_improved = self.steps + 1, self._since_improved + 1
            self._is_settled = self._change <= config.tolerance
            is_due = self._is_settled or self._since_improved >= config.evaluation_sweeps
            if is_due and not self._is_greedy and not config.policy:
                self._is_settled &= not improve(self.graph, self.values, config.discount)
                self._since_improved = 0
        if self.steps >= config.max_sweeps and not self._is_settled:
            raise DivergedError(
                "DIVERGED",
                f"the values have not settled in {self.steps:,} sweeps. If play can go on for "
                "ever, set a discount below 1; or else raise max_sweeps",
            )

    @property
    def is_finished(self) -> bool:
        return self._is_settled

    def metrics(self) -> dict[str, float]:
        # Chance's first move takes no time, so the discount to the first decision is undone.
        delay = self._config.discount if self.graph.seats[0] == CHANCE else 1.0
        states = np.count_nonzero(self.graph.seats != CHANCE)
        value = self._opening + (float(self.values[0]) - self._opening) / delay
        return {"value": value, "change": self._change, "states": float(states)}

    def save(self) -> Learned:
        keys, columns = self.graph.keys[self.graph.seats != CHANCE], self._game.action_count
        weights = np.zeros((len(keys), columns))
        extract(self.graph, self.values, self._config.discount, weights.ravel(), columns)
        progress = np.array(
            [self.steps, self._since_improved, self._change, self._is_settled], float
        )
        tensors = {"keys": keys, "weights": weights, "values": self.values, "progress": progress}
        policy = {} if self._is_greedy else {"odds": self.graph.odds}
        return Learned(self._design.to_json(), tensors | policy)

    def restore(self, learned: Learned) -> None:
        if not np.array_equal(learned.tensors["keys"], self.graph.keys[self.graph.seats != CHANCE]):
            raise refusal(self._game, "its states have changed since this run began")
        steps, since, self._change, is_settled = learned.tensors["progress"].tolist()
        self.steps, self._since_improved, self._is_settled = (
            int(steps),
            int(since),
            bool(is_settled),
        )
        self.values[:] = learned.tensors["values"]
        if not self._is_greedy:
            self.graph.odds[:] = learned.tensors["odds"]


def _toy_text(game: Game[Any]) -> Any:
    """The environment, if it has a table that tells its whole story."""
    if not isinstance(game, EnvironmentGame) or not game.spec.startswith("gym:"):
        return None
    env = game.begin(0).env
    inner = env.unwrapped
    is_plain = not env.spec.additional_wrappers and not getattr(inner, "fickle_passenger", False)
    return (
        inner
        if is_plain and hasattr(inner, "P") and hasattr(inner, "initial_state_distrib")
        else None
    )
