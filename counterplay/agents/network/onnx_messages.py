"""ONNX's protobuf messages, without the half second that importing its package takes."""

import sys
from collections.abc import Sequence
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray


def _import_alone(package: str, name: str) -> Any:
    """A module of `package`, which finds it already loaded if it is imported later."""
    if (full_name := f"{package}.{name}") not in sys.modules:
        parent = find_spec(package)
        spec = parent and PathFinder.find_spec(full_name, parent.submodule_search_locations)
        assert spec
        assert spec.loader
        spec.loader.exec_module(module := module_from_spec(spec))
        sys.modules[full_name] = module
    return sys.modules[full_name]


schema = _import_alone("onnx", "onnx_ml_pb2")


def element_type(dtype: DTypeLike) -> Any:
    name = np.dtype(dtype).name
    return schema.TensorProto.DataType.Value("FLOAT" if name == "float32" else name.upper())


def tensor(name: str, numbers: NDArray[Any]) -> Any:
    data = numbers.astype(numbers.dtype.newbyteorder("<")).tobytes()
    kind = element_type(numbers.dtype)
    return schema.TensorProto(name=name, dims=numbers.shape, data_type=kind, raw_data=data)


def batched_value(name: str, dtype: DTypeLike, shape: Sequence[int]) -> Any:
    """An input or an output of a graph."""
    sizes = [{"dim_param": "batch"}, *({"dim_value": size} for size in shape)]
    kind = {"elem_type": element_type(dtype), "shape": {"dim": sizes}}
    return schema.ValueInfoProto(name=name, type={"tensor_type": kind})


def node(operation: str, inputs: Sequence[str], output: str, **options: int | Sequence[int]) -> Any:
    attributes = [
        {"name": name, "type": "INT", "i": value}
        if isinstance(value, int)
        else {"name": name, "type": "INTS", "ints": value}
        for name, value in sorted(options.items())
    ]
    return schema.NodeProto(op_type=operation, input=inputs, output=[output], attribute=attributes)
