"""A network in Torch: for all training, and for play on a GPU."""

import copy
import math
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from counterplay.agents.network.design import Design
from counterplay.agents.network.layers import forward
from counterplay.jit import kernel

_RELU_GAIN = math.sqrt(2)


class TorchNetwork:
    """Its weights are float32 whatever `precision` the layers work in.

    Each weight is a matrix with a row for each output. A filter's row runs by row, column, channel.
    """

    def __init__(
        self,
        design: Design,
        device: str,
        precision: torch.dtype = torch.float32,
        seed: int = 0,
    ) -> None:
        self.design, self.device, self.precision = design, torch.device(device), precision
        if self.device.type == "cuda":
            # By default cuDNN keeps 10 bits of a float32, and then a CPU would choose other moves.
            torch.backends.cudnn.allow_tf32 = False
        self.parameters: dict[str, Tensor] = {}
        self._rounded: dict[tuple[str, torch.dtype], tuple[Tensor, Tensor]] = {}  # by layer
        self._ranges: dict[str, NDArray[np.float32]] | None = None
        self._constants: dict[Sequence[float], Tensor] = {}
        # On the CPU, so that a seed gives the same start on every device.
        self._generator = torch.Generator().manual_seed(seed)
        self.predict(np.zeros((1, *design.shape), design.dtype))  # makes the parameters

    def __call__(self, observations: NDArray[Any]) -> list[Tensor]:
        # Torch warns of a read-only array, such as a request's, though nothing writes to it.
        seen = observations if observations.flags.writeable else observations.copy()
        return forward(self.design, self, torch.from_numpy(seen).to(self.device))

    def predict(self, observations: NDArray[Any]) -> list[NDArray[np.float32]]:
        with torch.no_grad():
            return [output.cpu().numpy() for output in self(observations)]

    def tensors(self) -> dict[str, NDArray[Any]]:
        return {name: each.detach().cpu().numpy() for name, each in self.parameters.items()}

    def load(self, tensors: Mapping[str, NDArray[Any]]) -> None:
        for name, parameter in self.parameters.items():
            if tensors[name].shape != parameter.shape:
                raise ValueError(f"{name} is {tensors[name].shape}, not {tuple(parameter.shape)}")
            parameter.detach().copy_(torch.tensor(tensors[name]))
        self.weights_changed()

    def weights_changed(self) -> None:
        """Whoever writes to `parameters` calls this: passes share their copies in `precision`."""
        self._rounded = {}

    def frozen(self) -> Self:
        """A copy with weights of its own, which take no gradients."""
        twin = copy.copy(self)
        twin.parameters = {name: each.detach().clone() for name, each in self.parameters.items()}
        twin.weights_changed()
        return twin

    def zeroed(self) -> Self:
        """The same shapes, for a figure that is kept about each weight."""
        twin = self.frozen()
        torch._foreach_zero_([*twin.parameters.values()])
        return twin

    def move_towards(self, other: Self, share: float) -> None:
        with torch.no_grad():
            torch._foreach_lerp_([*self.parameters.values()], [*other.parameters.values()], share)
        self.weights_changed()

    def ranges(self, observations: NDArray[Any]) -> dict[str, NDArray[np.float32]]:
        """The least and the greatest number in each layer, from which it can be run in bytes."""
        ranges = self._ranges = {}
        self.predict(observations)
        self._ranges = None
        return ranges

    def scaled(self, x: Tensor, scale: Sequence[float], shift: Sequence[float]) -> Tensor:
        if x.dtype == torch.uint8 and len(scale) == 1:
            if x.is_cpu and x.ndim == 4 and self.precision == torch.bfloat16:
                return _scaled_pixels(x, scale[0], shift[0], self.design.channels_last)
            return self._laid_out(x).add_(shift[0] / scale[0]).mul_(scale[0])
        if scale not in self._constants:
            self._constants[scale] = torch.tensor([scale, shift], device=self.device)
        return torch.addcmul(self._constants[scale][1], x, self._constants[scale][0])

    def transposed(self, x: Tensor, *order: int) -> Tensor:
        return x.permute(order)

    def reshaped(self, x: Tensor, *shape: int) -> Tensor:
        return x.reshape(len(x), *shape)

    def entered(self, x: Tensor) -> Tensor:
        return self._noted("input", self._laid_out(x))

    def dense(self, x: Tensor, name: str, units: int) -> Tensor:
        weight, bias = self._layer(name, units, x.shape[-1], _RELU_GAIN, x.dtype)
        return self._noted(name, functional.linear(x, weight, bias).relu_())

    def convolution(self, x: Tensor, name: str, filters: int, window: int, stride: int) -> Tensor:
        return self._noted(
            name, self._convolve(x, name, filters, window, stride, _RELU_GAIN).relu_()
        )

    def residual(self, x: Tensor, name: str, skip: Tensor) -> Tensor:
        change = self._noted(f"{name}.change", self._convolve(x, name, skip.shape[1], 3, 0, 0))
        return self._noted(name, change.add_(skip).relu_())

    def output(self, x: Tensor, name: str, units: int, gain: float) -> Tensor:
        # Two moves' values often differ by less than bfloat16 can tell.
        weight, bias = self._layer(name, units, x.shape[-1], gain, torch.float32)
        return functional.linear(x.float(), weight, bias)

    def chosen(self, observations: Tensor, first: Tensor, second: Tensor, axes: int) -> Tensor:
        return first.where(observations[:, -1, -1, -1].view(-1, *[1] * (axes - 1)) == 0, second)

    def added(self, x: Tensor, y: Tensor) -> Tensor:
        return x + y

    def centred(self, x: Tensor) -> Tensor:
        return x - x.mean(1, keepdim=True)

    def padded(self, x: Tensor, columns: int) -> Tensor:
        return functional.pad(x, (0, columns))

    def _laid_out(self, x: Tensor) -> Tensor:
        """Convolutions are fastest with the channels innermost."""
        is_planes = x.ndim == 4 and not self.design.channels_last
        layout = torch.channels_last if is_planes else torch.preserve_format
        return x.to(self.precision, memory_format=layout)

    def _convolve(
        self, x: Tensor, name: str, filters: int, window: int, stride: int, gain: float
    ) -> Tensor:
        weight, bias = self._layer(name, filters, window * window * x.shape[1], gain, x.dtype)
        weight = weight.view(filters, window, window, -1).permute(0, 3, 1, 2)
        return functional.conv2d(x, weight, bias, stride or 1, 0 if stride else window // 2)

    def _layer(
        self, name: str, outputs: int, inputs: int, gain: float, precision: torch.dtype
    ) -> tuple[Tensor, Tensor]:
        parameters, weight, bias = self.parameters, f"{name}.weight", f"{name}.bias"
        if weight not in parameters:
            start = torch.nn.init.orthogonal_(torch.empty(outputs, inputs), gain, self._generator)
            parameters[weight] = start.to(self.device).requires_grad_()
            parameters[bias] = torch.zeros(outputs, device=self.device, requires_grad=True)
        if (name, precision) not in self._rounded:
            with torch.enable_grad():  # a later pass may need gradients, though this one does not
                pair = parameters[weight].to(precision), parameters[bias].to(precision)
            self._rounded[name, precision] = pair
        return self._rounded[name, precision]

    def _noted(self, name: str, x: Tensor) -> Tensor:
        if self._ranges is not None:
            self._ranges[f"{name}.range"] = np.array([float(x.min()), float(x.max())], np.float32)
        return x


def _scaled_pixels(x: Tensor, scale: float, shift: float, channels_last: bool) -> Tensor:
    """Torch's own way from bytes to bfloat16 takes as long as the first convolution."""
    pixels = (x if channels_last else x.permute(0, 2, 3, 1)).contiguous()
    halves = torch.empty(pixels.shape, dtype=torch.int16)
    _to_bfloat16(pixels.numpy().ravel(), scale, shift, halves.numpy().ravel())
    scaled = halves.view(torch.bfloat16)
    return scaled if channels_last else scaled.permute(0, 3, 1, 2)


@kernel
def _to_bfloat16(
    pixels: NDArray[np.uint8], scale: float, shift: float, halves: NDArray[np.int16]
) -> None:
    for at in range(len(pixels)):
        bits = np.float32(np.float32(pixels[at]) * np.float32(scale) + np.float32(shift)).view(
            np.int32
        )
        halves[at] = np.int32(bits + 0x8000) >> 16  # the upper half, rounded
