import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import counterplay
from counterplay.games import load_game

HAND = "2C,3C,4C,5C,6D,7D,8D,9H,TH,JH,QS,KS,AS"


def python(program):
    return subprocess.check_output([sys.executable, "-c", program], text=True)


def run(program, folder, **environment):
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(folder / "cache"), **environment}
    command = [sys.executable, "-B", "-c", program]
    return subprocess.check_output(command, cwd=folder, env=environment, text=True).strip()


def test_tests_run_with_bounds_checks():
    with pytest.raises(IndexError):
        load_game("connect_four").apply(np.zeros(2, np.int64), 0)


def test_a_changed_helper_in_another_file_is_not_run_stale(tmp_path):
    source = Path(counterplay.__file__).parent
    shutil.copytree(source, tmp_path / "counterplay", ignore=shutil.ignore_patterns("__pycache__"))
    program = (
        "from counterplay.games import *;"
        "print(Position.parse(load_game('tic_tac_toe'), 'a1 b1 a2 b2 a3'.split()).returns)"
    )
    assert run(program, tmp_path) == "[1.0, -1.0]"
    helper = tmp_path / "counterplay/games/duel.py"
    helper.write_text(helper.read_text().replace("= lead, -lead", "= 2 * lead, -lead"))
    assert run(program, tmp_path) == "[2.0, -1.0]"


def test_the_nth_bit_is_found_on_a_processor_without_pdep(tmp_path):
    program = """
import random, numba
from counterplay.jit.bits import nth_index, signed
nth = numba.njit(lambda bits, n: nth_index(bits, n))
rng = random.Random(0)
sets = [sorted(rng.sample(range(64), rng.randint(1, 64))) for _ in range(300)]
print(all([nth(signed(sum(1 << i for i in s)), n) for n in range(len(s))] == s for s in sets))
"""
    assert run(program, tmp_path, NUMBA_CPU_NAME="generic") == "True"


@pytest.mark.parametrize("arguments", ["connect_four 4 4 3", "hearts --seat=0 --setup=" + HAND])
def test_nothing_is_compiled_or_loaded_on_a_moves_clock(arguments):
    program = f"""
from numba.core.dispatcher import Dispatcher
from counterplay.cli import main
from counterplay.server import local

def warm_up(*given, usual=local.warm_up):
    usual(*given)
    Dispatcher.compile = None

local.warm_up = warm_up
main(["move", "--candidates=3", *{arguments.split()}])
"""
    assert "expected line" in (said := python(program)) or "probability" in said


def test_a_move_imports_neither_the_compiler_nor_the_onnx_package():
    program = """
import sys
from counterplay.agents import load_agent
from counterplay.games import *
load_agent("best:simulations=9").decide(Position.parse(load_game("connect_four"), ["4"]))
print("scipy.linalg" in sys.modules or "ml_dtypes" in sys.modules)
"""
    python(program)
    assert python(program) == "False\n"
