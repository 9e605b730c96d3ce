"""How functions are compiled and kept on disk."""

import hashlib
import re
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.registry import CPUDispatcher
from numba.extending import register_jitable
from numpy.typing import NDArray

from counterplay.jit.shortcuts import HelperCompiler, QuickCache

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Function = TypeVar("Function", bound=Callable[..., Any])

# The package's own code allocates nothing, so it runs without reference counts.
UNCHECKED = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
# A mistake in a user's rules must raise, never corrupt memory.
CHECKED = {"_nrt": True, "boundscheck": True, "no_cfunc_wrapper": True}
_HELPER = {**UNCHECKED, "pipeline_class": HelperCompiler}

_SOURCE_ROOT = Path(__file__).parents[2]
_OWN_IMPORT = re.compile(rb"^from (counterplay[\w.]*) import", re.MULTILINE)


def is_own(function: Callable[..., Any]) -> bool:
    return function.__module__.startswith("counterplay.")


def compiled(function: Function) -> Function:
    """Lets compiled code call `function`. It is compiled with its first caller."""
    register_jitable(**(_HELPER if is_own(function) else CHECKED))(function)
    return function


def inlined(function: Function) -> Function:
    """Like `compiled`, for a hot function that LLVM finds too large to inline by itself."""
    register_jitable(forceinline=True, **_HELPER)(function)
    return function


def kernel(function: Function) -> Function:
    """A function that Python calls: compiled on first use, cached, and free of the GIL."""
    return cast(Function, cached(function, [function.__module__], nogil=True))


def cached(function: Callable[..., Any], modules: Iterable[str], **options: Any) -> CPUDispatcher:
    """Compiles through the disk cache, under a name that changes with the source of `modules`.

    Numba watches only the function's own file, and would run stale helpers after an upgrade.
    """
    digest = hashlib.sha256(f"checks={numba.config.BOUNDSCHECK}".encode())
    for module in sorted(_with_imports(modules)):
        digest.update(_source(module))
    function.__qualname__ = f"{function.__name__}_{digest.hexdigest()[:16]}"
    dispatcher = numba.njit(**UNCHECKED, **options)(function)
    try:
        dispatcher._cache = QuickCache(function)
    except RuntimeError:
        return dispatcher  # no folder is writable, so each process compiles for itself
    return dispatcher


def is_missing_from_cache(dispatcher: CPUDispatcher) -> bool:
    folder = dispatcher.stats.cache_path
    return bool(folder) and not any(Path(folder).glob(f"*.{dispatcher.__qualname__}-*.nbc"))


def _with_imports(modules: Iterable[str]) -> set[str]:
    found, pending = set(), list(modules)
    while pending:
        if (module := pending.pop()) not in found:
            found.add(module)
            pending += [name.decode() for name in _OWN_IMPORT.findall(_source(module))]
    return found


@cache
def _source(module: str) -> bytes:
    path = _SOURCE_ROOT.joinpath(*module.split("."))
    return (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).read_bytes()
