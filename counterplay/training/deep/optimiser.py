"""Takes a network down the gradient, in step with the other ranks, and keeps its running mean."""

import math
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.optim.adamw import adamw

from counterplay.agents.network.devices import has_bfloat16
from counterplay.agents.network.torch_network import TorchNetwork
from counterplay.training.deep.config import NetworkConfig
from counterplay.training.deep.muon import muon_step
from counterplay.training.learner import DivergedError
from counterplay.training.saved_state import Arrays, grouped, part_of
from counterplay.training.team import Team

# Adam's steps are large until it has seen how much the gradients vary.
_WARM_UP_UPDATES = 20
_AVERAGE_EVERY = 4
_ADAM: dict[str, Any] = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-6}
_ADAM |= {"amsgrad": False, "maximize": False, "fused": True}
# Muon is for the layers between the first and the outputs.
_OUTER_LAYERS = ("dense0", "stem", "policy", "q", "value")


class Optimiser:
    """It calls Adam as a function: Torch's class loads a compiler, which takes seconds."""

    def __init__(self, network: TorchNetwork, config: NetworkConfig, team: Team) -> None:
        self.network, self.mean, self.updates = network, network.frozen(), 0
        self._config, self._team = config, team
        self._weights = {name: each.detach() for name, each in network.parameters.items()}
        # Adam's running means, of the gradient and of its square. Muon uses the first.
        self._momenta, self._squares = network.zeroed(), network.zeroed()
        self._by_muon = [
            name for name in self._weights if config.optimizer == "muon" and _is_inner(name)
        ]
        self._by_adam = [name for name in self._weights if name not in self._by_muon]
        self._adam_steps = [torch.zeros((), device=network.device) for _ in self._by_adam]
        is_fast = has_bfloat16(str(network.device))
        self._muon_precision = torch.bfloat16 if is_fast else torch.float32

    @property
    def playing(self) -> TorchNetwork:
        return self.mean if self._config.averaging else self.network

    def step(self, loss: Tensor | None) -> None:
        """A rank with nothing to learn from gives no loss, and takes the others' step."""
        config, gradients = self._config, self._gradients(loss)
        self.updates += 1
        rate = config.learning_rate * min(1, self.updates / _WARM_UP_UPDATES)
        decay, momenta = config.weight_decay, self._momenta.parameters
        weights, slopes, means, squares = (
            [tensors[name] for name in self._by_adam]
            for tensors in (self._weights, gradients, momenta, self._squares.parameters)
        )
        steps = self._adam_steps
        adamw(weights, slopes, means, squares, [], steps, lr=rate, weight_decay=decay, **_ADAM)
        for name in self._by_muon:
            layer = self._weights[name]
            muon_step(layer, gradients[name], momenta[name], rate, decay, self._muon_precision)
        self.network.weights_changed()
        if config.averaging and self.updates % _AVERAGE_EVERY == 0:
            share = min(1, _AVERAGE_EVERY / (config.averaging * self.updates))
            self.mean.move_towards(self.network, share)

    def _gradients(self, loss: Tensor | None) -> dict[str, Tensor]:
        parameters = list(self.network.parameters.values())
        if loss is None:
            gradients = [torch.zeros_like(each) for each in parameters]
        else:
            gradients = [each.contiguous() for each in torch.autograd.grad(loss, parameters)]
        self._team.average(gradients)
        length = float(torch.linalg.vector_norm(torch.stack(torch._foreach_norm(gradients))))
        if not math.isfinite(length):
            raise DivergedError("DIVERGED", "the network has diverged; try a lower learning_rate")
        if 0 < self._config.max_gradient < length:
            torch._foreach_mul_(gradients, self._config.max_gradient / length)
        return dict(zip(self._weights, gradients, strict=True))

    def save(self) -> dict[str, NDArray[Any]]:
        saved = grouped(**{name: part.tensors() for name, part in self._parts().items()})
        return saved | {"updates": np.array(self.updates)}

    def restore(self, saved: Arrays) -> None:
        self.updates = int(saved["updates"])
        for name, part in self._parts().items():
            part.load(part_of(saved, name))
        for count in self._adam_steps:
            count.fill_(self.updates)

    def _parts(self) -> dict[str, TorchNetwork]:
        means = {"mean": self.mean, "momenta": self._momenta, "squares": self._squares}
        return {"latest": self.network, **means}


def _is_inner(name: str) -> bool:
    return name.endswith(".weight") and name.partition(".")[0] not in _OUTER_LAYERS
