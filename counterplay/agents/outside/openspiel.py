"""OpenSpiel's bots. They run in a child process, since its C++ can crash."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from importlib.util import find_spec
from typing import Any

from counterplay.agents.agent import Budget, Candidate, Decision, StopReason
from counterplay.agents.outside.agent import OutsideAgent, Player, cannot_play, read_move
from counterplay.agents.outside.deadline import Deadline
from counterplay.agents.outside.messages import PythonPlayer
from counterplay.errors import UnsupportedError
from counterplay.games import Game, Position
from counterplay.games.cards import CardGame
from counterplay.seeds import derive_seed
from counterplay.specs import require_between

# The built-in games that OpenSpiel has, under the same name: its parameter for each option.
_PARAMETERS: Mapping[str, Mapping[str, str]] = {
    "tic_tac_toe": {},
    "connect_four": {},
    "othello": {},
    "hex": {"size": "board_size", "swap": "swap"},
    "gomoku": {"size": "size", "connect": "connect"},
    "go": {"size": "board_size", "komi": "komi", "max_moves": "max_game_length"},
    "mancala": {},
    "2048": {"max_tile": "max_tile"},
    "kuhn_poker": {},
    "leduc_poker": {},
    "hearts": {},
}
# The outcomes of the chance node with which OpenSpiel's Hearts begins.
_PASS_DIRECTIONS = ("none", "left", "across", "right")


def openspiel_name(game: Game[Any]) -> str | None:
    """What `pyspiel.load_game` takes for the same rules and action numbers, if it has them."""
    name = game.spec.partition(":")[0]
    if name == "openspiel":
        return str(vars(game)["inner"])
    if name not in _PARAMETERS:
        return None
    if name == "hearts":
        return f"hearts(pass_cards={_has_passing(game)})"
    values = {theirs: getattr(game, ours) for ours, theirs in _PARAMETERS[name].items()}
    if "komi" in values:
        values["komi"] = float(values["komi"])  # OpenSpiel takes the type from the text
    listed = ",".join(f"{key}={value}" for key, value in values.items() if value is not None)
    return f"{name}({listed})"


def openspiel_prelude(game: Game[Any]) -> list[int]:
    """The actions that OpenSpiel takes before our game's start."""
    is_hearts = game.spec.partition(":")[0] == "hearts"
    return [_PASS_DIRECTIONS.index(getattr(game, "pass"))] if is_hearts else []


def _has_passing(game: Game[Any]) -> bool:
    return any(openspiel_prelude(game))


@dataclass(frozen=True)
class MctsSettings:
    """The defaults are those of OpenSpiel's own examples."""

    uct_c: float = 2.0
    rollouts: int = 1
    solve: bool = True
    memory: int = 1000  # megabytes

    def __post_init__(self) -> None:
        require_between("openspiel:mcts", "uct_c", self.uct_c, 0, 10**6)
        require_between("openspiel:mcts", "rollouts", self.rollouts, 1, 10**6)
        require_between("openspiel:mcts", "memory", self.memory, 1, 10**6)


@dataclass(frozen=True)
class IsmctsSettings:
    uct_c: float = 2.0

    def __post_init__(self) -> None:
        require_between("openspiel:ismcts", "uct_c", self.uct_c, 0, 10**6)


Settings = MctsSettings | IsmctsSettings
SETTINGS: Mapping[str, type[Settings]] = {
    kind.__name__: kind for kind in (MctsSettings, IsmctsSettings)
}


class OpenSpielAgent(OutsideAgent):
    """MCTSBot or ISMCTSBot, or with no settings the uniform random bot."""

    def __init__(self, spec: str, settings: Settings | None) -> None:
        if not find_spec("pyspiel"):
            raise UnsupportedError(
                "MISSING_DEPENDENCY",
                f"{spec} needs OpenSpiel; from the project's folder, run: "
                'pip install ".[openspiel]"',
            )
        super().__init__(spec)
        self._settings = settings

    def check_game(self, game: Game[Any]) -> None:
        super().check_game(game)
        if openspiel_name(game) is None:
            raise self._refusal(game, "OpenSpiel does not have this game")
        if isinstance(self._settings, IsmctsSettings):
            if not isinstance(game, CardGame):
                raise self._refusal(game, "ISMCTSBot is for card games; use openspiel:mcts")
            if _has_passing(game):
                raise self._refusal(game, "ISMCTSBot crashes on passes; use hearts:pass=none")
        elif self._settings and isinstance(game, CardGame):
            raise self._refusal(game, "MCTSBot needs to see every card; use openspiel:ismcts")
        if self._settings and game.running_rewards:
            raise self._refusal(game, "MCTSBot needs a game that pays only at its end")

    def _start_player(self) -> Player:
        return _Bot(self._settings)


class _Bot(PythonPlayer):
    def __init__(self, settings: Settings | None) -> None:
        super().__init__("counterplay.agents.outside.openspiel_child")
        self._settings = settings and (type(settings).__name__, asdict(settings))

    def begin(self, game: Game[Any], deadline: Deadline) -> None:
        name, prelude = openspiel_name(game), openspiel_prelude(game)
        self.load_game(deadline, name=name, prelude=prelude, settings=self._settings)

    def choose(
        self, position: Position, budget: Budget, seed: int, count: int, deadline: Deadline
    ) -> Decision:
        if position.setup:
            raise cannot_play("OpenSpiel cannot start from a snapshot; send the moves instead")
        reason, simulations, ranked = self.call(
            "choose",
            deadline,
            **self.news(position),
            allowed=[*map(int, position.legal_moves)],
            seconds=budget.seconds,
            simulations=budget.simulations,
            seed=derive_seed(seed, position.ply) % 2**31,
            count=max(count, 1),
        )
        candidates = tuple(
            Candidate(move, float(not rank), value, visits=visits, proven=proven)
            for rank, (move, value, visits, proven) in enumerate(ranked)
        )
        best = candidates[0]
        move = read_move(position, best.move)
        return Decision(move, StopReason(reason), best.value, simulations, candidates)
