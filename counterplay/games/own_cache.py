"""Keeps a user's compiled rules on disk, for as long as nothing in them changes."""

import hashlib
from contextlib import suppress
from pathlib import Path
from types import FunctionType

import numba
import numpy as np

from counterplay.games.fingerprint import fingerprint
from counterplay.games.rules import Rules, entry_point
from counterplay.jit.named_cache import cache_as

_PACKAGE = Path(__file__).parents[1]
_PREFIX = "own_rules_"
# Each edit of a game leaves two files behind.
_MOST_FILES = 200

_met: set[FunctionType] = set()


def keep_on_disk(rules: Rules) -> None:
    """Call it before they are compiled."""
    dispatcher = entry_point(rules)
    if dispatcher.overloads or not (found := fingerprint(tuple(rules))):
        return
    # Numba compiles a function once a process, with its constants as they were then.
    were_met = not _met.isdisjoint(found.functions)
    _met.update(found.functions)
    if were_met:
        return
    digest = hashlib.sha256(f"{found.digest} {np.__version__} {numba.config.BOUNDSCHECK}".encode())
    for source in sorted([*_PACKAGE.glob("games/**/*.py"), *_PACKAGE.glob("jit/*.py")]):
        digest.update(source.read_bytes())
    # Loaded code is linked by name, so another game's functions must not have the same ones.
    mark = digest.hexdigest()[:24]
    for index, function in enumerate(found.functions):
        function.__qualname__ = f"{function.__name__}_{mark}_{index}"
    with suppress(RuntimeError):  # no folder is writable
        _drop_oldest(cache_as(dispatcher, _PREFIX + mark))


def _drop_oldest(folder: Path) -> None:
    with suppress(FileNotFoundError):  # another process is at it too
        files = sorted(folder.glob(f"*.{_PREFIX}*"), key=lambda file: file.stat().st_mtime)
        for file in files[:-_MOST_FILES]:
            file.unlink()
