"""A disk cache for a function whose name already tells all that goes into its code."""

from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache


class _NamedCache(FunctionCache):
    def _index_key(self, signature: Any, codegen: Any) -> Any:
        # Numba would add a pickle of the closure, which differs from process to process.
        return signature, codegen.magic_tuple()


def cache_as(dispatcher: Any, name: str) -> Path:
    """Gives the folder of the cache, or raises RuntimeError if none is writable."""
    dispatcher.__qualname__ = dispatcher.py_func.__qualname__ = name
    dispatcher._cache = _NamedCache(dispatcher.py_func)
    return Path(dispatcher.stats.cache_path)
