"""What every learner of a network shares: the network, its device, its team and its saves."""

import statistics
from abc import abstractmethod
from collections import defaultdict
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray

from counterplay.agents.network.design import SMALLEST_PICTURE, Design, Head, Input
from counterplay.agents.network.devices import choose_device, has_bfloat16
from counterplay.agents.network.torch_network import TorchNetwork
from counterplay.cores import usable_cores
from counterplay.games import Game
from counterplay.seeds import derive_seed
from counterplay.specs import bad_option
from counterplay.training.deep.config import NetworkConfig
from counterplay.training.deep.optimiser import Optimiser
from counterplay.training.deep.symmetry import Mirrors
from counterplay.training.deep.threads import FreeCores
from counterplay.training.learner import Learned, Learner
from counterplay.training.saved_state import (
    Arrays,
    grouped,
    part_of,
    restore_generator,
    save_generator,
)
from counterplay.training.team import ALONE, Team

# In an mlp with fewer weights, a second thread or a change of precision costs more than it saves.
_SMALL_NETWORK = 100_000
# A run whose games and replay take more than this resumes without them.
MOST_KEPT_BYTES = 512 << 20
_LARGEST_HEAP_BLOCK = 31 << 20


class NetworkLearner(Learner):
    def __init__(
        self,
        game: Game[Any],
        algorithm: str,
        config: NetworkConfig,
        seed: int,
        device: str = "cpu",
        team: Team = ALONE,
    ) -> None:
        self.steps, self._game, self._algorithm, self._team = 0, game, algorithm, team
        self._config = config
        _require_fit(algorithm, config, Input.of(game))
        head, value_unit = self._outputs()
        self.design = Design.for_game(
            game,
            body=config.network,
            width=config.width,
            depth=config.depth,
            head=head,
            value_unit=value_unit,
        )
        # Once glibc has freed a block this large, it keeps the tensors of one update for the next.
        # Otherwise it may give them back each time, and a third of the time goes on page faults.
        np.empty(_LARGEST_HEAP_BLOCK, np.uint8)
        torch.set_num_threads(1)  # the first weights then depend on the seed alone
        device = choose_device(device)
        self.network = network = TorchNetwork(self.design, device, seed=seed)
        size = sum(each.numel() for each in network.parameters.values())
        is_small = config.network == "mlp" and size < _SMALL_NETWORK
        wants_bfloat16 = config.precision == "auto" and not is_small and has_bfloat16(device)
        if wants_bfloat16 or config.precision == "bfloat16":
            network.precision = torch.bfloat16
        self._threads = config.threads or (
            1 if is_small else max(1, usable_cores() // team.local_size)
        )
        torch.set_num_threads(config.threads or 1)
        adapts = not config.threads and self._threads > 1
        self._free_cores = FreeCores(self._threads) if adapts else None
        self.optimiser = Optimiser(network, config, team)
        self._seed = derive_seed(seed, "rank", team.rank)
        self._rng = np.random.default_rng(self._seed)
        self._mirrors = Mirrors(game, config.symmetries)
        self._figures: defaultdict[str, list[float]] = defaultdict(list)
        try:
            self._begin()
        except MemoryError as error:
            raise bad_option(
                f"{algorithm}: too little memory for its games and their moves ({error}); "
                "lower games, replay_size or rollout"
            ) from None

    @classmethod
    def create(
        cls, game: Game[Any], algorithm: str, config: Any, seed: int, device: str, team: Team
    ) -> Self:
        return cls(game, algorithm, config, seed, device, team)

    @abstractmethod
    def _outputs(self) -> tuple[Head, float | None]:
        """The network's head, and one unit of its values in the game's units."""

    @abstractmethod
    def _begin(self) -> None:
        """Sets up the games and the memory."""

    @abstractmethod
    def _round(self) -> None:
        """Moves once in each game, and makes the updates that fall due: as many at every rank."""

    @abstractmethod
    def _save_play(self) -> Arrays:
        """The games under way, and all that is remembered of earlier ones."""

    @abstractmethod
    def _restore_play(self, saved: Arrays) -> None:
        """With nothing saved, it starts new games."""

    def advance(self, steps: int) -> None:
        self._team.announce(steps)
        self._play_until(steps)

    def follow(self) -> None:
        self.lead()
        while (steps := self._team.announce()) is not None:
            self._play_until(steps)

    def _play_until(self, steps: int) -> None:
        with self._team.working():
            while self.steps < steps:
                if self._free_cores:
                    self._free_cores.follow()
                self.steps += self._config.games * self._team.size
                self._round()

    def lead(self) -> None:
        if self._team.size > 1:
            self._restore_learning(self._team.share(self._save_learning()))
            self._restore_play({})

    def metrics(self) -> dict[str, float]:
        means = {name: statistics.fmean(values) for name, values in self._figures.items() if values}
        self._figures.clear()
        return means | {"updates": self.optimiser.updates}

    def save(self) -> Learned:
        return Learned(self.design.model_dump(mode="json"), self.optimiser.playing.tensors())

    def restore(self, learned: Learned) -> None:
        self.optimiser.playing.load(learned.tensors)

    def resume_state(self, is_last: bool) -> Arrays:
        play = self._save_play() if is_last and self._team.size == 1 else {}
        if sum(each.nbytes for each in play.values()) > MOST_KEPT_BYTES:
            play = {}
        return self._save_learning() | grouped(play=play) | {"rng": save_generator(self._rng)}

    def resume(self, saved: Arrays) -> None:
        self._restore_learning(saved)
        restore_generator(self._rng, saved["rng"])
        self._restore_play(part_of(saved, "play") if self._team.size == 1 else {})

    def _save_learning(self) -> dict[str, NDArray[Any]]:
        """What is the same at every rank."""
        return grouped(optimiser=self.optimiser.save()) | {"steps": np.array(self.steps)}

    def _restore_learning(self, saved: Arrays) -> None:
        self.steps = int(saved["steps"])
        self.optimiser.restore(part_of(saved, "optimiser"))

    def _tensor(self, array: NDArray[Any]) -> torch.Tensor:
        return torch.from_numpy(array).to(self.network.device)

    def _record(self, **figures: torch.Tensor | float) -> None:
        for name, value in figures.items():
            self._figures[name].append(value.item() if torch.is_tensor(value) else float(value))


def _require_fit(algorithm: str, config: NetworkConfig, seen: Input) -> None:
    least = {"mlp": 0, "resnet": 1}.get(config.network, SMALLEST_PICTURE)
    if min(seen.sides, default=0) < least:
        size = f"of {least} x {least} or more" if least > 1 else "of rows and columns"
        raise bad_option(
            f"{algorithm}: the network {config.network} needs planes {size}, "
            f"and this game's observation has the shape {seen.shape}"
        )
