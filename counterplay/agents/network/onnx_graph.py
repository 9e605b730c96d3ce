"""A network as an ONNX model, for game engines and for play on a CPU. It needs no Torch."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from counterplay.agents.network.design import Design
from counterplay.agents.network.layers import forward
from counterplay.agents.network.onnx_messages import (
    batched_value,
    element_type,
    node,
    schema,
    tensor,
)

if TYPE_CHECKING:
    from onnx import ModelProto

INPUT = "observation"
# The newest that Unity's Sentis reads.
_OPSET, _IR_VERSION = 15, 8
# Seven bits: on a CPU without VNNI, two products of full bytes would overflow their sum.
_LARGEST_WEIGHT = 63


def output_names(design: Design) -> list[str]:
    return {"policy": ["logits", "value"], "expert": ["logits", "value", "q"]}.get(
        design.head, ["q"]
    )


def build_model(
    design: Design, tensors: Mapping[str, NDArray[Any]], in_bytes: bool
) -> "ModelProto":
    """`in_bytes` quantises the layers by the ranges among `tensors`."""
    graph = _Graph(tensors, in_bytes)
    results = forward(design, graph, graph.node("Cast", INPUT, to=element_type(np.float32)))
    outputs = []
    for result, name, size in zip(results, output_names(design), design.output_sizes, strict=True):
        graph.nodes.append(node("Identity", [result], name))
        outputs.append(batched_value(name, np.float32, [size]))
    model: ModelProto = schema.ModelProto(
        graph=schema.GraphProto(
            name=design.body,
            node=graph.nodes,
            initializer=graph.constants,
            input=[batched_value(INPUT, design.dtype, design.shape)],
            output=outputs,
        ),
        opset_import=[{"domain": "", "version": _OPSET}],
        ir_version=_IR_VERSION,
        producer_name="counterplay",
    )
    return model


class _Graph:
    """A tensor is a name here. In bytes, each layer lies between nodes that round and restore its
    numbers, and the runtime fuses the three into integer arithmetic.
    """

    def __init__(self, tensors: Mapping[str, NDArray[Any]], in_bytes: bool) -> None:
        self._tensors, self._in_bytes = tensors, in_bytes
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self._rounding: dict[str, tuple[float, int]] = {}  # a rounded tensor's step and zero

    def node(self, operation: str, *inputs: str, **attributes: Any) -> str:
        name = f"{operation}{len(self.nodes)}"
        self.nodes.append(node(operation, inputs, name, **attributes))
        return name

    def scaled(self, x: str, scale: Sequence[float], shift: Sequence[float]) -> str:
        return self.node("Add", self.node("Mul", x, self._constant(scale)), self._constant(shift))

    def transposed(self, x: str, *order: int) -> str:
        return self._rounded_like(self.node("Transpose", x, perm=order), x)

    def reshaped(self, x: str, *shape: int) -> str:
        return self._rounded_like(self.node("Reshape", x, self._constant((0, *shape), np.int64)), x)

    def entered(self, x: str) -> str:
        return self._rounded(x, "input")

    def dense(self, x: str, name: str, units: int) -> str:
        weights = self._weights(x, name, self._tensors[f"{name}.weight"])
        return self._rounded(self.node("Relu", self.node("Gemm", x, *weights, transB=1)), name)

    def convolution(self, x: str, name: str, filters: int, window: int, stride: int) -> str:
        return self._rounded(self.node("Relu", self._convolve(x, name, window, stride)), name)

    def residual(self, x: str, name: str, skip: str) -> str:
        change = self._rounded(self._convolve(x, name, 3, 0), f"{name}.change")
        return self._rounded(self.node("Relu", self.added(change, skip)), name)

    def output(self, x: str, name: str, units: int, gain: float) -> str:
        weight, bias = self._tensors[f"{name}.weight"], self._tensors[f"{name}.bias"]
        return self.added(self.node("MatMul", x, self._constant(weight.T)), self._constant(bias))

    def chosen(self, observations: str, first: str, second: str, axes: int) -> str:
        last = self.node(
            "Gather", self.reshaped(observations, -1), self._constant([-1], np.int64), axis=1
        )
        is_second = self.node("Cast", self.reshaped(last, *[1] * (axes - 1)), to=element_type(bool))
        return self.node("Where", is_second, second, first)

    def added(self, x: str, y: str) -> str:
        return self.node("Add", x, y)

    def centred(self, x: str) -> str:
        return self.node("Sub", x, self.node("ReduceMean", x, axes=[1]))

    def padded(self, x: str, columns: int) -> str:
        return self.node("Pad", x, self._constant((0, 0, 0, columns), np.int64)) if columns else x

    def _convolve(self, x: str, name: str, window: int, stride: int) -> str:
        weight = self._tensors[f"{name}.weight"]
        filters = weight.reshape(len(weight), window, window, -1).transpose(0, 3, 1, 2)
        pads, strides = [0 if stride else window // 2] * 4, [stride or 1] * 2
        weights = self._weights(x, name, filters)
        return self.node("Conv", x, *weights, kernel_shape=[window] * 2, pads=pads, strides=strides)

    def _weights(self, x: str, name: str, weight: NDArray[Any]) -> tuple[str, str]:
        bias = self._tensors[f"{name}.bias"]
        if not self._in_bytes:
            return self._constant(weight), self._constant(bias)
        # The floor keeps the bias of a filter that is all zeros within 32 bits.
        peaks = np.abs(weight).reshape(len(weight), -1).max(axis=1).clip(1e-3)
        steps = (peaks / _LARGEST_WEIGHT).astype(np.float32)
        return (
            self._in_steps(weight, steps, np.int8),
            self._in_steps(bias, steps * np.float32(self._rounding[x][0]), np.int32),
        )

    def _in_steps(self, numbers: NDArray[Any], steps: NDArray[Any], dtype: type) -> str:
        whole = self._constant(np.rint(numbers.T / steps).T, dtype)
        zeros = self._constant(np.zeros(len(steps)), dtype)
        return self.node("DequantizeLinear", whole, self._constant(steps), zeros, axis=0)

    def _rounded(self, x: str, name: str) -> str:
        if not self._in_bytes:
            return x
        low, high = self._tensors[f"{name}.range"].tolist()
        step = max(max(high, 0) - min(low, 0), 1e-2) / 255
        return self._round(x, step, round(-min(low, 0) / step))

    def _rounded_like(self, x: str, source: str) -> str:
        return self._round(x, *self._rounding[source]) if source in self._rounding else x

    def _round(self, x: str, step: float, zero: int) -> str:
        grid = self._constant(step), self._constant(zero, np.uint8)
        x = self.node("DequantizeLinear", self.node("QuantizeLinear", x, *grid), *grid)
        self._rounding[x] = step, zero
        return x

    def _constant(self, numbers: ArrayLike, dtype: type = np.float32) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(tensor(name, np.asarray(numbers).astype(dtype)))
        return name
