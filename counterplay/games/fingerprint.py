"""A digest of all that Numba would build into a user's functions: their code and their constants.

A file's text would not do, since a constant may come from another module, a data file or the
environment. Whatever is not understood here gives no digest, and so is compiled each time.
"""

import builtins
import dis
import enum
import hashlib
import math
from collections.abc import Iterator
from itertools import product
from types import CodeType, EllipsisType, FunctionType, ModuleType, NoneType
from typing import Any, NamedTuple

import numpy as np

_LIBRARIES = (builtins, math, np)
_SCALARS = (NoneType, EllipsisType, bool, int, float, complex, str, bytes)
# Numba refers to a larger array by its address, which another process would not share.
_LARGEST_ARRAY = 10**6


class Fingerprint(NamedTuple):
    digest: str
    functions: list[FunctionType]  # the user's, among those that it covers


class _OpaqueError(Exception):
    pass


def fingerprint(value: object) -> Fingerprint | None:
    """The package's own functions count by their names alone."""
    walk = _Walk()
    try:
        description = repr([walk.describe(value), *walk.describe_modules()])
    except _OpaqueError:
        return None
    return Fingerprint(hashlib.sha256(description.encode()).hexdigest(), walk.functions)


class _Walk:
    def __init__(self) -> None:
        self.functions: list[FunctionType] = []
        self._modules: list[ModuleType] = []
        self._attributes: dict[str, None] = {}  # that any function reads, in the order met

    def describe(self, value: Any) -> object:
        kind = type(value)
        if kind in _SCALARS:
            return value
        if isinstance(value, np.dtype):
            return repr(value)
        if isinstance(value, np.ndarray | np.generic):
            return _describe_array(value)
        if isinstance(value, enum.Enum):
            return self.describe(kind), value.name
        if isinstance(value, tuple):
            return self.describe(kind), [self.describe(each) for each in value]
        if isinstance(value, CodeType):
            shape = value.co_argcount, value.co_varnames, value.co_freevars, value.co_names
            return value.co_code, shape, self.describe(value.co_consts)
        if kind is frozenset:  # as in `move in {1, 2}`
            return sorted(repr(self.describe(each)) for each in value)
        if isinstance(value, ModuleType):
            if value in _LIBRARIES:
                return value.__name__
            if value not in self._modules:
                self._modules.append(value)
            return "module", self._modules.index(value)
        return self._describe_named(value)

    def describe_modules(self) -> Iterator[object]:
        """Comes last, since a module may be handed to any function, and read there."""
        done: set[tuple[ModuleType, str]] = set()
        while new := [key for key in product(self._modules, self._attributes) if key not in done]:
            done.update(new)
            for module, name in new:
                if hasattr(module, name):
                    yield self.describe(module), name, self.describe(getattr(module, name))

    def _describe_named(self, value: Any) -> object:
        home, name = getattr(value, "__module__", ""), getattr(value, "__name__", "")
        if any(vars(library).get(name) is value for library in _LIBRARIES):
            return home, name
        if name and _package(value) == "counterplay":
            return home, name, self._describe_closure(value)
        if isinstance(value, enum.EnumType):
            members: dict[str, enum.Enum] = dict(value.__members__)
            return home, name, [(key, self.describe(each.value)) for key, each in members.items()]
        if isinstance(value, type) and hasattr(value, "_field_defaults"):  # a named tuple
            return home, name, value._fields, self.describe((*value._field_defaults.values(),))  # type: ignore[attr-defined]
        if isinstance(value, FunctionType):
            return home, name, self._describe_function(value)
        raise _OpaqueError

    def _describe_function(self, function: FunctionType) -> object:
        if function in self.functions:
            return self.functions.index(function)
        self.functions.append(function)
        space, steps = function.__globals__, list(_instructions(function.__code__))
        # With `numba.extending`, the code that runs need not be the function's own.
        if any(_package(each) == "numba" and not isinstance(each, type) for each in space.values()):
            raise _OpaqueError
        read = dict.fromkeys(each.argval for each in steps if each.opname == "LOAD_GLOBAL")
        if "getattr" in read:
            raise _OpaqueError
        self._attributes |= dict.fromkeys(
            each.argval for each in steps if each.opname in ("LOAD_ATTR", "LOAD_METHOD")
        )
        return (
            self.describe((function.__code__, function.__defaults__)),
            self._describe_closure(function),
            [(name, self.describe(space[name])) for name in read if name in space],
        )

    def _describe_closure(self, function: Any) -> object:
        cells = getattr(function, "__closure__", None) or ()
        return [self.describe(cell.cell_contents) for cell in cells]


def _describe_array(array: Any) -> object:
    if array.dtype.hasobject or array.nbytes > _LARGEST_ARRAY or not array.flags.forc:
        raise _OpaqueError
    contents = hashlib.sha256(array.tobytes()).digest()
    return type(array).__name__, repr(array.dtype), array.shape, array.strides, contents


def _package(value: object) -> str:
    home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
    return str(home).partition(".")[0]


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _instructions(inner)
