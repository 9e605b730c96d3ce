"""Reads `name:key=value,...`, the way that games and agents are named."""

import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

from counterplay.errors import InvalidInputError, quote, suggest

_TRUTHS = {"true": True, "on": True, "yes": True, "1": True}
_TRUTHS |= {"false": False, "off": False, "no": False, "0": False}
_KIND_NAMES = {bool: "true or false", int: "a whole number", float: "a finite number"}
_UNIT_SECONDS = {"ms": 0.001, "s": 1.0, "m": 60.0, "h": 3600.0}
_DURATION = re.compile(r"(\d{1,6}(?:\.\d*)?|\.\d+)\s*(ms|s|m|h)")


def bad_option(message: str) -> InvalidInputError:
    return InvalidInputError("BAD_OPTION", message)


def split_spec(spec: str) -> tuple[str, str]:
    """The name, in lower case, and the text of its options."""
    name, _, options = spec.partition(":")
    return name.strip().lower(), options


def split_options(owner: str, text: str) -> dict[str, str]:
    options: dict[str, str] = {}
    last = ""
    for item in filter(str.strip, text.split(",")):
        key, equals, value = item.partition("=")
        key = key.strip().lower()
        # A game's spec holds its file's whole path, and any folder in that may have a comma.
        if not equals and Path(options.get(last, "")).is_absolute():
            options[last] += f",{item}"
            continue
        if not equals:
            raise bad_option(f"{owner}: option {quote(item.strip())} must be written key=value")
        if key in options:
            raise bad_option(f"{owner}: option {quote(key)} is given twice")
        options[key], last = value.lstrip(), key
    return {key: value.rstrip() for key, value in options.items()}


def parse_options(owner: str, text: str, kinds: Mapping[str, Any]) -> dict[str, Any]:
    """The options in `text`, each converted to the type that `kinds` gives for it."""
    options: dict[str, Any] = {}
    for key, value in split_options(owner, text).items():
        if key not in kinds:
            raise bad_option(f"{owner} has no option {quote(key)}; {suggest(key, kinds)}")
        kind, *optional = get_args(kinds[key]) or [kinds[key]]  # as in `float | None`
        try:
            options[key] = None if optional and value == "auto" else _convert(value, kind)
        except (KeyError, ValueError):
            wanted = _KIND_NAMES[kind]
            raise bad_option(f"{owner}: {key} must be {wanted}, not {quote(value)}") from None
    return options


def _convert(text: str, kind: type) -> Any:
    value = _TRUTHS[text.lower()] if kind is bool else kind(text)
    if kind is float and not math.isfinite(value):
        raise ValueError(text)
    return value


def parse_duration(text: str) -> float:
    """Seconds. The unit is required, since a bare 100 could mean either of two."""
    match = _DURATION.fullmatch(text.strip().lower())
    if not match:
        raise bad_option(f"{quote(text)} is not a time such as 100ms, 2.5s, 5m or 1h")
    return float(match[1]) * _UNIT_SECONDS[match[2]]


def format_option(value: object) -> str:
    if value is None:
        return "auto"
    return str(value).lower() if isinstance(value, bool) else str(value)


def format_spec(name: str, options: Mapping[str, object]) -> str:
    text = ",".join(f"{key}={format_option(value)}" for key, value in options.items())
    return f"{name}:{text}" if text else name


def require_between(owner: str, key: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        shown = str(value)[:30]
        raise bad_option(f"{owner}: {key} must be from {low:,} to {high:,}, not {shown}")
