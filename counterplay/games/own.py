"""Loads a user's game from a Python file."""

import inspect
import math
import re
from collections.abc import Callable, Mapping, Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from counterplay.games.game import Game
from counterplay.specs import bad_option, format_spec
from counterplay.user_files import bad_file, load_class, split_file_spec


def _whole_from(least: int) -> tuple[str, Callable[[Any], bool]]:
    return f"a whole number from {least}", lambda n: isinstance(n, Integral) and int(n) >= least


def _is_range(bounds: Any) -> bool:
    match bounds:
        case (Real(), Real()):
            return bool(-math.inf < bounds[0] < bounds[1] < math.inf)
    return bounds is None


def _is_deck(deck: Any) -> bool:
    return isinstance(deck, Sequence) and all(
        isinstance(name, str) and re.fullmatch(r"[^\s,:'?]+", name) for name in deck
    )


# What each attribute must be: in words, and as a test.
_Demands = Mapping[str, tuple[str, Callable[[Any], bool]]]
_ATTRIBUTES: _Demands = {
    "name": ("some text", lambda name: isinstance(name, str) and bool(name.strip())),
    "action_count": _whole_from(1),
    "outcome_count": _whole_from(0),
    "seat_count": _whole_from(1),
    "move_limit": _whole_from(1),
    "return_range": ("None or two finite numbers, the worst and then the best", _is_range),
    "discount": ("above 0 and at most 1", lambda n: isinstance(n, Real) and 0 < float(n) <= 1),
    "notation_help": ("text", lambda text: isinstance(text, str)),
    "search_defaults": ("a dict of options", lambda options: isinstance(options, Mapping)),
}
_OPEN_ATTRIBUTES: _Demands = {
    "hidden_information": ("False; for secrets, subclass CardGame", lambda hides: not hides),
}
_CARD_ATTRIBUTES: _Demands = {
    "deck": ("a list of names without spaces, commas, colons, primes or ?", _is_deck),
    "hand_size": _whole_from(1),
    "hidden_information": ("True in a CardGame", bool),
}


def load_game_file(spec: str) -> Game[Any]:
    """The game in `path.py` or `path.py:key=value,...`."""
    path, text = split_file_spec(spec)
    game_class: type[Game[Any]] = load_class(path, Game)
    _fill_in(game_class, path)
    options = _read_options(game_class, text)
    game = game_class(**options)
    vars(game)["spec"] = format_spec(str(path), options)
    # By name, so that a game in plain Python loads without Numba.
    bases = {base.__name__ for base in game_class.__mro__[1:]}
    demands = {**_ATTRIBUTES, **(_CARD_ATTRIBUTES if "CardGame" in bases else _OPEN_ATTRIBUTES)}
    for attribute, (wanted, is_sound) in demands.items():
        if not hasattr(game, attribute):
            raise bad_file(path, f"{game_class.__name__} must set {attribute} to {wanted}")
        if not is_sound(value := getattr(game, attribute)):
            raise bad_file(path, f"{attribute} must be {wanted}, not {value!r:.60}")
    if "CompiledGame" in bases:
        from counterplay.games.own_compiled import compile_own_rules

        compile_own_rules(game, path)
    return game


def _fill_in(game_class: type[Game[Any]], path: Path) -> None:
    in_file = [base for base in game_class.__mro__ if base.__module__ == game_class.__module__]
    if not any("name" in vars(base) for base in in_file):
        game_class.name = path.stem
    # A dataclass loses its hash, and agents keep their plans by game.
    game_class.__hash__ = game_class.__hash__ or object.__hash__  # type: ignore[method-assign,truthy-function]


def _read_options(game_class: type[Game[Any]], text: str) -> dict[str, Any]:
    options = game_class.parse_options(text)
    try:
        inspect.signature(game_class).bind(**options)
    except TypeError as error:
        raise bad_option(f"{game_class.name}: {error}; write it as FILE.py:key=value") from None
    # The spec must mean the same in any working directory.
    file = game_class.file_named_by(options)
    return {
        key: str(Path(file).resolve()) if file and value == file else value
        for key, value in sorted(options.items())
    }
