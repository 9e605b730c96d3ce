"""Remembers the files and modules that this user has trained with.

A checkpoint may be a stranger's, so what it names is loaded only if the user once named it too.
"""

import hashlib
import os
from pathlib import Path

from counterplay.folders import writing_to


def _mark(names: tuple[str, ...]) -> Path:
    home = Path(os.environ.get("COUNTERPLAY_HOME") or Path.home() / ".counterplay")
    return home / "trusted" / hashlib.sha256(repr(names).encode()).hexdigest()


def trust(*names: str) -> None:
    mark = _mark(names)
    with writing_to(mark.parent):
        mark.parent.mkdir(parents=True, exist_ok=True)
        mark.touch()


def is_trusted(*names: str) -> bool:
    return _mark(names).exists()
