"""Reads or imports a file that the user of this machine names. Never for a stranger's text."""

import hashlib
import inspect
import pkgutil
import re
import sys
import tomllib
from importlib import invalidate_caches
from pathlib import Path
from types import ModuleType
from typing import Any

from counterplay.errors import InvalidInputError, NotFoundError

_FILE_SPEC = re.compile(r"\s*(.*?\.py)\s*(?::(.*))?", re.IGNORECASE | re.DOTALL)
_LARGEST_TEXT = 16 << 20
_NOT_UTF_8 = "it must be saved as UTF-8"
# The folders that were added to `sys.path`, the latest first.
_folders: list[str] = []


def split_file_spec(spec: str) -> tuple[Path, str]:
    """The absolute path in `path.py` or `path.py:key=value,...`, and the text of its options."""
    match = _FILE_SPEC.fullmatch(spec)
    assert match, "the caller has seen that it names a Python file"
    path = Path(match[1]).expanduser()
    return path.parent.resolve() / path.name, match[2] or ""


def bad_file(path: Path, message: str) -> InvalidInputError:
    return InvalidInputError("BAD_FILE", f"{path}: {message}")


def read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise _unreadable(path, error) from None


def read_text(path: Path) -> str:
    """A file that a person has typed, with or without a byte order mark, and any line ends."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(_LARGEST_TEXT + 1)
    except OSError as error:
        raise _unreadable(path, error) from None
    except UnicodeDecodeError:
        raise bad_file(path, _NOT_UTF_8) from None
    if len(text) > _LARGEST_TEXT:
        raise bad_file(path, f"it is larger than {_LARGEST_TEXT >> 20} MB")
    return text


def _unreadable(path: Path, error: OSError) -> NotFoundError:
    return NotFoundError("NO_FILE", f"cannot read {path}: {error.strerror}")


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise bad_file(path, f"not valid TOML: {error}") from None


def import_file(path: Path) -> ModuleType:
    """Runs the file once for each text that it has. Its exceptions pass through."""
    source = read_file(path)
    if b"\0" in source:  # as in UTF-16, for which Python's own error names no file
        raise bad_file(path, _NOT_UTF_8)
    digest = hashlib.sha256(bytes(path) + source).hexdigest()[:12]
    name = re.sub(r"\W", "_", f"{path.stem}_{digest}")
    if name not in sys.modules:
        _make_importable(str(path.resolve().parent))
        # Dataclasses look their module up while it runs.
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        try:
            exec(compile(source, path, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _make_importable(folder: str) -> None:
    """Ranks the folder after installed packages, so that a game in chess.py can import chess."""
    invalidate_caches()
    siblings = {each.name for each in pkgutil.iter_modules([folder])}
    # Another user's folder may have had modules of the same names.
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] in siblings and _home(name, module) in {*_folders} - {folder}:
            del sys.modules[name]
    installed = [entry for entry in sys.path if entry not in _folders]
    if folder not in installed:
        _folders[:] = dict.fromkeys([folder, *_folders])
    sys.path[:] = installed + _folders


def _home(name: str, module: ModuleType) -> str:
    """The entry of `sys.path` in which the module was found."""
    file = Path(getattr(module, "__file__", None) or "")
    depth = name.count(".") + (file.stem == "__init__")
    return str(file.parents[depth]) if depth < len(file.parents) else ""


def load_class(path: Path, base: type) -> type[Any]:
    """The one complete, public subclass of `base` that the file defines."""
    module = import_file(path)
    defined = dict.fromkeys(
        each
        for each in vars(module).values()
        if isinstance(each, type) and each.__module__ == module.__name__ and base in each.__mro__
    )
    public = [each for each in defined if not each.__name__.startswith("_")] or [*defined]
    if not public:
        raise bad_file(path, f"it defines no subclass of {base.__name__}")
    complete = [each for each in public if not inspect.isabstract(each)]
    if not complete:
        missing = ", ".join(sorted(vars(public[-1])["__abstractmethods__"]))
        raise bad_file(path, f"{public[-1].__name__} must define {missing}")
    if len(complete) > 1:
        names = ", ".join(each.__name__ for each in complete)
        raise bad_file(
            path,
            f"it defines several subclasses of {base.__name__} ({names}); keep one, or start "
            "the names of the others with an underscore",
        )
    return complete[0]
