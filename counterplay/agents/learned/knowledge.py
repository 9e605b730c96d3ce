"""A user's file of functions that tell a learner about their game."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from counterplay.user_files import bad_file, import_file, read_file


class Knowledge(NamedTuple):
    features: Callable[..., Any] | None = None  # (game, state, seat, move) -> numbers
    abstract: Callable[..., Any] | None = None  # (game, state, seat) -> a key
    estimate: Callable[..., Any] | None = None  # (game, state) -> a value for each seat
    subgoals: Callable[..., Any] | None = None  # (game, state) -> how many are reached


def digest_of(path: str) -> str:
    return hashlib.sha256(read_file(Path(path))).hexdigest() if path else ""


def load_knowledge(path: str) -> Knowledge:
    if not path:
        return Knowledge()
    module = import_file(Path(path).resolve())
    knowledge = Knowledge(*(getattr(module, name, None) for name in Knowledge._fields))
    if not any(knowledge):
        raise bad_file(Path(path), f"it defines none of {', '.join(Knowledge._fields)}")
    return knowledge
