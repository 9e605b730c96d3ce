"""The maps of `gridworld`: those built in, and the reading of users' own."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from counterplay.errors import InvalidInputError, quote, suggest
from counterplay.jit import Ints
from counterplay.user_files import read_text

SYMBOLS = ".#SGPCKD"
FLOOR, WALL, START, GOAL, PIT, CLIFF, KEY, DOOR = range(len(SYMBOLS))
MOST_KEYS = 8
LONGEST_SIDE = 2000
# F and H are the floor and the holes of Gymnasium's FrozenLake maps.
_KINDS = {symbol: kind for kind, symbol in enumerate(SYMBOLS)} | {"F": FLOOR, "H": PIT}
_KIND_CODES = {ord(symbol): kind for symbol, kind in _KINDS.items()}


class Terms(NamedTuple):
    """What moving costs and pays. A map's own defaults, which options override."""

    slip: float = 0.0
    step_reward: float = 0.0
    goal_reward: float = 1.0
    pit_reward: float = -1.0
    discount: float = 0.99


_ICE = Terms(slip=2 / 3, pit_reward=0.0)
BUILT_IN_MAPS = {
    # Sutton and Barto's cliff walk, and the two lakes of Gymnasium's FrozenLake.
    "cliff": ("............/" * 3 + "SCCCCCCCCCCG", Terms(0.0, -1.0, -1.0, -100.0, 1.0)),
    "lake": ("S.../.P.P/...P/P..G", _ICE),
    "lake8": ("S......./......../...P..../.....P../...P..../.PP...P./.P..P.P./...P...G", _ICE),
    "keys": ("S..#...K/.#.#.##./.#....#./.####.P./K..#..../##.###D#/P..#G...", Terms()),
}


def bad_map(source: str, message: str) -> InvalidInputError:
    return InvalidInputError("BAD_MAP", f"gridworld: map {quote(source)}: {message}")


def read_map_file(name: str) -> Ints:
    path = Path(name).expanduser()
    if not path.is_file():
        raise bad_map(name, f"no such file or built-in map; {suggest(name, BUILT_IN_MAPS)}")
    return parse_map(name, read_text(path).splitlines())


def parse_map(source: str, lines: list[str]) -> Ints:
    """Each cell's kind. Letter case, spaces and empty lines do not matter."""
    numbered = ((number, "".join(line.split()).upper()) for number, line in enumerate(lines, 1))
    rows = {number: row for number, row in numbered if row}
    if not rows:
        raise bad_map(source, "it is empty")
    width = len(next(iter(rows.values())))
    if max(width, len(rows)) > LONGEST_SIDE:
        raise bad_map(source, f"a map is {LONGEST_SIDE:,} cells a side at most")
    for number, row in rows.items():
        if unknown := set(row) - _KINDS.keys():
            listed = " ".join(SYMBOLS)
            raise bad_map(source, f"line {number} has {quote(min(unknown))}, not one of {listed}")
        if len(row) != width:
            raise bad_map(source, f"line {number} has {len(row)} cells, but the first has {width}")
    codes = "".join(rows.values()).translate(_KIND_CODES).encode()
    kinds = np.frombuffer(codes, np.uint8).astype(np.int64).reshape(len(rows), width)
    counts = np.bincount(kinds.ravel(), minlength=len(SYMBOLS))
    if counts[START] != 1:
        raise bad_map(source, f"it needs exactly one start, S, and has {counts[START] or 'none'}")
    if not counts[GOAL]:
        raise bad_map(source, "it has no goal, G")
    if counts[KEY] > MOST_KEYS:
        raise bad_map(source, f"it has {counts[KEY]} keys, and the limit is {MOST_KEYS}")
    return kinds
