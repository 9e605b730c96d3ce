"""The options, notation and snapshots of `gridworld`."""

import hashlib
import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any

import numpy as np

from counterplay.games.board import SQUARE_TRANSFORMS, grid_symmetry
from counterplay.games.compiled_game import CompiledGame
from counterplay.games.directions import DIRECTIONS, read_direction, turned_directions
from counterplay.games.game import OVER, Symmetry, bad_snapshot, normalise
from counterplay.games.gridworld import rules
from counterplay.games.gridworld.distances import distances_from
from counterplay.games.gridworld.maps import (
    BUILT_IN_MAPS,
    CLIFF,
    DOOR,
    FLOOR,
    GOAL,
    KEY,
    MOST_KEYS,
    PIT,
    START,
    SYMBOLS,
    WALL,
    Terms,
    bad_map,
    parse_map,
    read_map_file,
)
from counterplay.games.gridworld.rules import (
    CELL,
    FAR,
    MISSING,
    PENDING,
    SLIP,
    START_CELL,
    STEPS,
    UNIT,
    steps_to_go,
)
from counterplay.games.rules import Rules
from counterplay.jit import Ints
from counterplay.specs import bad_option, format_spec, require_between

_SNAPSHOT = re.compile(r"([0-9]{1,4}),([0-9]{1,4})(?:/([01]+))?(?:/([a-z]+))?")


class GridWorld(CompiledGame):
    name = "gridworld"
    notation_help = "up, right, down or left. On slippery ground, chance then names the way taken."
    fixed_notation = always_legal = True
    seat_count = 1
    action_count = 4
    return_range = None
    running_rewards = True
    can_repeat = True
    rules = Rules(
        rules.to_move,
        rules.legal_moves,
        rules.apply,
        rules.returns,
        chance_odds=rules.chance_odds,
        estimate=rules.estimate,
        key=rules.key,
        observe=rules.observe,
        subgoals=rules.subgoals,
    )
    search_defaults = MappingProxyType({"playout": 0, "minimax": 1, "exploration": 0.5, "bias": 0})

    def __init__(
        self,
        map: str = "cliff",
        rows: str = "",
        slip: float | None = None,
        step_reward: float | None = None,
        goal_reward: float | None = None,
        pit_reward: float | None = None,
        discount: float | None = None,
    ) -> None:
        given = zip(
            Terms._fields, (slip, step_reward, goal_reward, pit_reward, discount), strict=True
        )
        self._options = {key: value for key, value in given if value is not None}
        if rows and map != "cliff":
            raise bad_option("gridworld: give either map or rows, not both")
        if rows:
            self._source, kinds, terms = {"rows": rows}, parse_map(rows, rows.split("/")), Terms()
        elif map.lower() in BUILT_IN_MAPS:
            text, terms = BUILT_IN_MAPS[map.lower()]
            self._source, kinds = {"map": map.lower()}, parse_map(map, text.split("/"))
        else:
            kinds, terms = read_map_file(map), Terms()
            self._source = {"map": str(Path(map).expanduser().resolve())}
        self._options = {k: v for k, v in self._options.items() if v != getattr(terms, k)}
        terms = terms._replace(**self._options)
        require_between(self.name, "slip", terms.slip, 0, 0.99)
        require_between(self.name, "discount", terms.discount, 0.01, 1)
        for option in ("step_reward", "goal_reward", "pit_reward"):
            require_between(self.name, option, getattr(terms, option), -(10**6), 10**6)
        self.discount = terms.discount
        self.observation_shape = (5, *kinds.shape)
        self.move_limit = max(1000, 4 * kinds.size)
        self._kinds = np.pad(kinds, 1, constant_values=WALL)
        drawn = hashlib.sha256(repr(kinds.shape).encode() + kinds.astype(np.uint8).tobytes())
        self.rules_version = f"1-{drawn.hexdigest()[:12]}"
        self._keys = np.flatnonzero(self._kinds == KEY)
        self.config = self._configure(terms, rows or map)

    @classmethod
    def file_named_by(cls, options: Mapping[str, Any]) -> str:
        name = str(options.get("map", "cliff"))
        return "" if name.lower() in BUILT_IN_MAPS else name or "''"

    @cached_property
    def spec(self) -> str:
        return format_spec(self.name, {**self._source, **self._options})

    def _configure(self, terms: Terms, source: str) -> Ints:
        kinds, keys, open_ground = self._kinds, self._keys, [FLOOR, START, KEY]
        (start,) = np.flatnonzero(kinds == START)
        fields = [distances_from(kinds, np.flatnonzero(kinds == GOAL), [*open_ground, DOOR])]
        fields += [distances_from(kinds, keys[i : i + 1], open_ground) for i in range(len(keys))]
        if any(field[start] == FAR for field in fields[1:]):
            raise bad_map(source, "a key cannot be reached; doors open only once every key is held")
        if fields[0][start] == FAR:
            raise bad_map(source, "no goal can be reached from the start")
        header = [kinds.shape[1], kinds.size, start, len(keys), *(round(t * UNIT) for t in terms)]
        key_cells = np.pad(keys, (0, MOST_KEYS - len(keys)))
        return np.concatenate([header, key_cells, kinds.ravel(), *fields])

    def start(self) -> Ints:
        return np.array([self.config[START_CELL], 2 ** len(self._keys) - 1, -1, 0, 0, 0], np.int64)

    def move_name(self, state: Ints, move: int) -> str:
        return DIRECTIONS[move]

    def parse_move(self, state: Ints, text: str) -> int:
        return read_direction(text)

    def snapshot(self, state: Ints) -> str:
        cell, missing, pending = state[:STEPS].tolist()
        parts = ["{},{}".format(*divmod(cell, self._kinds.shape[1]))]
        parts += ["".join("10"[missing >> index & 1] for index in range(len(self._keys)))]
        return "/".join(filter(None, [*parts, DIRECTIONS[pending] if pending >= 0 else ""]))

    def parse_snapshot(self, text: str) -> Ints:
        state, (height, stride) = self.start(), self._kinds.shape
        parts = _SNAPSHOT.fullmatch(normalise(text))
        if not parts or len(parts[3] or "") != len(self._keys):
            raise bad_snapshot(
                f"write ROW,COLUMN, then /0 or /1 digits for any keys, as in {self.snapshot(state)}"
            )
        row, column = int(parts[1]), int(parts[2])
        if row >= height or column >= stride or self._kinds[row, column] in (WALL, CLIFF):
            raise bad_snapshot(f"nobody can stand at row {row}, column {column}")
        state[CELL] = cell = row * stride + column
        missing = [index for index, held in enumerate(parts[3] or "") if held == "0"]
        state[MISSING] = sum(1 << index for index in missing)
        if steps_to_go(self.config, cell, state[MISSING]) >= FAR and self._kinds.flat[cell] != PIT:
            raise bad_snapshot(f"row {row}, column {column} cannot be reached with those keys")
        if cell in self._keys[missing]:
            raise bad_snapshot("the key in the walker's own cell must be held")
        if parts[4]:
            if not self.config[SLIP] or self.to_move(state) == OVER:
                raise bad_snapshot("no move can be waiting to slip here")
            state[PENDING] = read_direction(parts[4])
        return state

    def diagram(self, state: Ints) -> str:
        symbols = np.array(list(SYMBOLS))[self._kinds]
        held = [cell for index, cell in enumerate(self._keys) if not state[MISSING] >> index & 1]
        symbols.flat[held], symbols.flat[state[CELL]] = ".", "x"
        # A large map shows the part around the walker.
        top, left = (max(1, at - 20) for at in divmod(state[CELL], symbols.shape[1]))
        return "\n".join(map(" ".join, symbols[top:-1, left:-1][:41, :41].tolist()))

    def symmetries(self) -> list[Symmetry]:
        return [
            grid_symmetry(self.observation_shape, turn, moves)._replace(outcomes=np.array(moves))
            for turn in SQUARE_TRANSFORMS
            if np.array_equal(turn(self._kinds), self._kinds)
            for moves in [turned_directions(turn)]
        ]
