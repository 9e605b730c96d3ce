"""Each kind of fault is found, with the shortest line that shows it, and sound games pass."""

import pytest

from counterplay.games import BUILT_IN_GAMES, load_game
from counterplay.games.checker import check_game
from tests.games.own_files import ROOT, write_compiled_floes, write_game

IMPORTS = "import random, sys, threading\nimport numpy as np\nfrom counterplay.games import *"
WRITES = "def snapshot(self, state): return f\"{state['left']}{state['turn']}\""
SNAPSHOT = """
def parse_snapshot(self, text):
    if text[:-1] not in map(str, range(11)):
        raise bad_snapshot("no")
    return {"left": int(text[:-1]), "turn": int(text[-1])}
"""
DICE = """
def to_move(self, state): return CHANCE if state["left"] else OVER
def chance_odds(self, state, moves): return [1 / 3] * len(moves)
"""

# The kind, the members that cause it, and the fewest moves that show it.
FAULTS = [
    ("shallow_copy", "def copy(self, state): return state", 1),
    ("shallow_copy", "first = {'left': 9, 'turn': 0}\ndef start(self): return self.first", 0),
    ("copy", "def copy(self, state): return {**state, 'turn': 0}", 1),
    ("apply", "move_limit = 50\ndef apply(self, state, move): return dict(state)", 1),
    ("mutation", "def estimate(self, state): state['seen'] = 1; return [0, 0]", 0),
    ("mutation", "def to_move(s, state): state['x'] = 1; return 0 if state['left'] else OVER", 0),
    ("randomness", "def apply(s, state, m): s.play(state, m); state['x'] = random.random()", 1),
    ("randomness", "def start(s): return {'left': 9, 'turn': 0, 'x': random.random()}", 0),
    ("randomness", "def start(s): return {'left': 9, 'turn': 0, 'x': random.Random(1)}", 0),
    ("dead_end", "def legal_moves(s, state): return [m for m in (2, 3) if m <= state['left']]", 3),
    ("turn", "def to_move(s, state): return 2 if state['left'] < 5 else 0", 2),
    ("moves", "def legal_moves(self, state): return [1, 1]", 0),
    ("moves", "def legal_moves(self, state): return {1}", 0),
    ("moves", "action_count = 3", 0),
    ("moves", "always_legal = True", 0),
    ("endless", "def legal_moves(self, state): return [0, 1]", 2),
    ("endless", "def apply(self, state, move): state['left'] += 1", 10_000),
    ("returns", "def returns(self, state): return [0]", 0),
    ("returns", "def returns(self, state): return 0", 0),
    ("returns", "def returns(s, state): return [0, 0 if state['left'] else float('nan')]", 4),
    ("returns", "return_range = (0, 1)", 4),
    ("returns", "def returns(self, state): return [state['left'] == 4, 0]", 2),
    ("returns", "def returns(s, state): return [0, 0 if state['left'] else random.random()]", 4),
    ("notation", "def move_name(self, state, move): return ' aAb'[move]", 0),
    ("notation", "fixed_notation = True\ndef move_name(s, t, m): return str(t['left'] - m)", 1),
    ("notation", "def parse_move(self, state, text): return 1", 0),
    ("notation", "def parse_move(self, state, text): return int(text)", 0),
    ("snapshot", "def snapshot(self, state): return f\"{state['left']}0\"" + SNAPSHOT, 1),
    ("snapshot", "def snapshot(self, state): return 'text'", 0),
    ("snapshot", WRITES + SNAPSHOT.replace("(text[:-1]),", "(text[:-1]) or 1,"), 4),
    ("chance_odds", DICE, 3),
    ("key", "def key(self, state): return state['left']", None),
    ("key", "def key(self, state): return [1]", 0),
    ("key", "def key(self, state): return id(state)", 0),
    ("rate_moves", "def rate_moves(self, state, moves): return [1, 2, 3]", 3),
    ("estimate", "def estimate(self, state): return [0.5]", 0),
    ("informed_move", "def informed_move(self, state, rng): return 2", 3),
    ("observe", "def observe(self, state, seat): return np.zeros(state['left'])", 1),
    ("symmetries", "def symmetries(s): return [Symmetry([], np.array([0, 3, 2, 1]))]", None),
    ("exception", "def diagram(self, state): return str(1 / (state['left'] - 4))", 2),
    ("exception", "def apply(s, state, m): sys.exit() if m == 3 else s.play(state, m)", 1),
]


def check(tmp_path, body, seconds=20):
    game = load_game(write_game(tmp_path, body, before=IMPORTS))
    return check_game(game, seconds=seconds, games=1 if "+= 1" in body else 30)


@pytest.mark.parametrize(("kind", "body", "length"), FAULTS, ids=[fault[0] for fault in FAULTS])
def test_a_fault_is_found_alone_and_by_the_shortest_line(tmp_path, kind, body, length):
    (finding,) = check(tmp_path, body).findings
    assert finding.kind == kind
    assert length in (None, len(finding.moves))


def test_independent_faults_are_all_found(tmp_path):
    report = check(tmp_path, "return_range = (0, 1)\ndef estimate(self, state): return {}[7]")
    returns, exception = report.findings
    assert (returns.kind, sum(returns.actions)) == ("returns", 10)
    assert exception.message == "KeyError: 7"
    assert "sticks.py" in exception.traceback.splitlines()[1]


def test_rules_that_hang_are_reported_with_the_place(tmp_path):
    body = "def diagram(self, state): return threading.Event().wait() if state['turn'] else ''"
    (finding,) = check(tmp_path, body, seconds=0.1).findings
    assert (finding.kind, len(finding.moves)) == ("hang", 1)
    assert "in diagram" in finding.traceback


@pytest.mark.parametrize(
    "body",
    [
        "",
        WRITES + SNAPSHOT,
        "can_repeat = True\ndef legal_moves(self, state): return [0, 1]",
        "move_limit = 40\ndef apply(self, state, move): state['left'] += move",
        "running_rewards = True\ndef returns(self, state): return [state['left'] / 10, 0]",
        "def legal_moves(self, state): return np.arange(1, min(state['left'], 3) + 1)",
    ],
    ids=["plain", "snapshots", "can_repeat", "move_limit", "running_rewards", "array"],
)
def test_a_sound_game_passes(tmp_path, body):
    report = check(tmp_path, body)
    assert (report.findings, report.games) == ([], 30)


@pytest.mark.parametrize("spec", [*BUILT_IN_GAMES, "examples/floes.py"])
def test_the_built_in_games_and_the_example_pass(spec, monkeypatch):
    monkeypatch.chdir(ROOT)
    report = check_game(load_game(spec), seconds=20, games=3)
    assert (report.findings, report.games) == ([], 3)


def test_compiled_rules_show_the_line_of_a_bad_index_and_an_illegal_random_move(tmp_path):
    rules = "Rules(to_move, legal_moves, apply, returns,"
    old = f"class CompiledFloes(CompiledGame):\n    rules = {rules}"
    new = (
        "from counterplay.jit.rng import random_below\n"
        "@compiled\ndef estimate(config, state, values): values[0] = state[99]\n"
        "@compiled\ndef random_move(config, state, rng): return random_below(rng, 36)\n"
        f"{old} estimate=estimate, random_move=random_move,"
    )
    game = load_game(write_compiled_floes(tmp_path, old, new))
    bad_index, bad_move = check_game(game, seconds=20, games=1).findings
    assert "values[0] = state[99]" in bad_index.traceback
    assert (bad_move.kind, bad_move.moves) == ("random_move", ())
