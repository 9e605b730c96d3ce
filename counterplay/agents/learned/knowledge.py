"""A user's file of functions that tell a learner about their game."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from counterplay.agents.learned.design import Design
from counterplay.errors import InvalidInputError
from counterplay.trust import is_trusted
from counterplay.user_files import bad_file, import_file, read_file


class Knowledge(NamedTuple):
    features: Callable[..., Any] | None = None  # (game, state, seat, move) -> numbers
    abstract: Callable[..., Any] | None = None  # (game, state, seat) -> a key
    estimate: Callable[..., Any] | None = None  # (game, state) -> a value for each seat
    subgoals: Callable[..., Any] | None = None  # (game, state) -> how many are reached

    def for_playing(self, design: Design) -> "Knowledge":
        """Functions that go unused must not cost a compiled game its speed."""
        return Knowledge(
            features=self.features if design.representation == "own" else None,
            abstract=self.abstract if design.by_key else None,
            estimate=self.estimate if design.from_heuristic else None,
            subgoals=self.subgoals if design.subgoal_reward else None,
        )


def digest_of(path: str) -> str:
    return hashlib.sha256(read_file(Path(path))).hexdigest() if path else ""


def require_trusted(folder: Path, path: str, digest: str) -> None:
    """A checkpoint brings no code. It may only point to a file that this user has vouched for."""
    vouched = os.environ.get("COUNTERPLAY_TRUST", "").split(os.pathsep)
    if path not in vouched and not is_trusted(path, digest):
        raise InvalidInputError(
            "UNTRUSTED_KNOWLEDGE",
            f"the checkpoint {folder} was not trained here and would run the Python file {path}; "
            "if you trust that file, put its path in COUNTERPLAY_TRUST",
        )
    if not Path(path).is_file() or digest_of(path) != digest:
        raise InvalidInputError(
            "NO_KNOWLEDGE",
            f"the checkpoint {folder} needs its knowledge file, unchanged, at {path}",
        )


def load_knowledge(path: str) -> Knowledge:
    if not path:
        return Knowledge()
    if Path(path).resolve().suffix != ".py":
        raise bad_file(Path(path), "a knowledge file's name must end in .py")
    module = import_file(Path(path).resolve())
    knowledge = Knowledge(*(getattr(module, name, None) for name in Knowledge._fields))
    for name, function in knowledge._asdict().items():
        if function is not None and not callable(function):
            raise bad_file(Path(path), f"{name} must be a function")
    if not any(knowledge):
        raise bad_file(Path(path), f"it defines none of {', '.join(Knowledge._fields)}")
    return knowledge
