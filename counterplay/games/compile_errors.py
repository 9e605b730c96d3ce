"""Finds the cause in a Numba error, which nests a page of text for every call on the way to it."""

import re
from pathlib import Path

_COLOURS = re.compile(r"\x1b\[[\d;]*m")
_PLACE = re.compile(r'File "(?P<file>[^"]+)", line (?P<line>\d+):\n(?P<code>.*?)\n *\^', re.DOTALL)
_STEP = re.compile(r"Failed in nopython mode pipeline \(step: [^)]*\)")
_DETAILS = re.compile(r"There are \d+ candidate|During: ")
_NO_OVERLOAD = re.compile(r"No implementation of function .*? found for signature: >>> ")
_UNMARKED = re.compile(r"Untyped global name '(?:their_)?(\w+)'.*<class 'function'>")
_PACKAGE = Path(__file__).parents[1]


def explain(error: Exception) -> str:
    text = _COLOURS.sub("", str(error))
    place = _PLACE.search(text)  # the innermost comes first
    innermost = _STEP.split(text[: place.start()] if place else text)[-1]
    cause = " ".join(_DETAILS.split(innermost)[0].split())
    cause = _NO_OVERLOAD.sub("these types do not go together: ", cause)
    if unmarked := _UNMARKED.match(cause):
        cause = f"{unmarked[1]} must be marked @compiled, and use only numbers and arrays"
    message = f"the rules do not compile: {cause}"
    if not place:
        return message
    file, lines = Path(place["file"]).resolve(), place["code"].splitlines()
    if not file.is_relative_to(_PACKAGE):
        return f'{message}\n  File "{file}", line {place["line"]}\n    {lines[-1].strip()}'
    if unmarked:
        return message
    return (
        f"{message}\n  to_move, legal_moves, key, random_move and informed_move must return a "
        "whole number on every path"
    )
