"""A user's compiled rules are kept on disk, and never outlive a change to what they read."""

import json
import subprocess
import sys

import pytest

from counterplay.games import load_game
from counterplay.games.fingerprint import fingerprint
from counterplay.games.rules import awaits_caching

GAME = """
import numpy as np
import prizes
from counterplay.games import OVER, CompiledGame, Rules
from counterplay.jit import compiled

@compiled
def to_move(config, state): return OVER
@compiled
def legal_moves(config, state, moves): return 0
@compiled
def apply(config, state, move): pass
@compiled
def returns(config, state, paid): paid[0] = prizes.prize()

class Prize(CompiledGame):
    rules, action_count, seat_count = Rules(to_move, legal_moves, apply, returns), 1, 1
    def start(self): return np.zeros(1, np.int64)
"""
SETS_SIZE = """
    def __init__(self, size: int):
        global SIZE
        SIZE = self.action_count = self.size = size
"""
PRIZES = """
from pathlib import Path
from counterplay.jit import compiled

PRIZE = int(Path(__file__).with_name("prize.txt").read_text())

@compiled
def prize(): return PRIZE
"""
LOAD = """
import json, sys
from counterplay.games import load_game
from counterplay.games.rules import entry_point
games = [load_game(path) for path in sys.argv[1:]]
hits = [len(entry_point(game.rules).stats.cache_hits) for game in games]
print(json.dumps([[game.returns(game.start())[0] for game in games], hits]))
"""


def test_rules_load_from_disk_until_a_constant_changes(tmp_path):
    def load(*names):
        paths = [tmp_path / name / "game.py" for name in names]
        return json.loads(subprocess.check_output([sys.executable, "-c", LOAD, *paths]))

    for name in "12":
        (tmp_path / name).mkdir()
        for file, text in (("game.py", GAME), ("prizes.py", PRIZES), ("prize.txt", name)):
            (tmp_path / name / file).write_text(text)
    assert load("1") == [[1], [0]]
    assert load("2") == [[2], [0]]
    assert load("1", "2") == [[1, 2], [1, 1]]
    (tmp_path / "1" / "prize.txt").write_text("3")
    assert load("1", "2") == [[3, 2], [0, 1]]


def test_rules_compiled_with_an_earlier_constant_are_not_kept_for_the_later_one(tmp_path):
    path = tmp_path / "game.py"
    path.write_text(GAME.replace("import prizes", "").replace("prizes.prize()", "SIZE") + SETS_SIZE)
    assert not awaits_caching(load_game(f"{path}:size=1").rules)
    load_game(f"{path}:size=2")
    printed = subprocess.check_output([sys.executable, "-c", LOAD, f"{path}:size=2"])
    assert json.loads(printed)[0] == [2]


def digest_of(source):
    space = {"__name__": "rules"}
    exec(f"import enum, math, collections, types, numpy as np\n{source}", space)
    found = fingerprint(space["rule"])
    return found and found.digest


@pytest.mark.parametrize(
    "source",
    [
        "def rule(): return {}",
        "TABLE = np.array([0, {}])\ndef rule(): return TABLE[1]",
        "STEPS = ((0, {}),)\ndef rule(): return [step for step in range(2) if STEPS]",
        "def helper(scale={}): return rule()\ndef rule(): return math.sqrt(helper())",
        "def make(n): return lambda: n\nrule = make({})",
        "Piece = enum.IntEnum('Piece', dict(KING={}))\ndef rule(): return Piece.KING",
        "HOME = collections.namedtuple('Cell', 'x')({})\ndef rule(): return HOME.x",
        "m = types.ModuleType('m'); m.m, m.N = m, {}\ndef rule(): return m.m.N",
        "m = types.ModuleType('m'); m.N = {}\ndef read(m): return m.N\ndef rule(): return read(m)",
        "m = types.ModuleType('m'); m.__getattr__ = lambda name: {}\ndef rule(): return m.N",
    ],
)
def test_a_digest_changes_with_whatever_the_code_reads(source):
    first, again, other = (digest_of(source.format(number)) for number in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    "source",
    [
        "TABLE = np.zeros(10**6)\ndef rule(): return TABLE[0]",
        "class Limits: most = 3\ndef rule(): return Limits.most",
        "from numba.extending import overload\ndef rule(): pass",
        "m = types.ModuleType('m'); m.N = 1\ndef rule(): return getattr(m, 'N')",
    ],
)
def test_what_is_not_understood_gets_no_digest(source):
    assert digest_of(source) is None
