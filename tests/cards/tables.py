"""Positions, views and users' files that the tests of card games' interfaces share."""

import random
import textwrap

from counterplay.games import Position, load_game
from counterplay.games.cards import View
from tests.games.own_files import ROOT

TRUMPS = str(ROOT / "examples/trumps.py")
BRISCOLA = str(ROOT / "examples/briscola.py")
COMPILED_TRUMPS = str(ROOT / "examples/trumps_compiled.py")
HAND = "2C 5C 9C QC 3D 7D KD 4H 8H AH 2S TS QS"


def random_position(spec, plies, seed=0):
    """The first real choice that comes at least `plies` moves after the deal."""
    here, rng = Position.parse(load_game(spec)), random.Random(seed)
    while (
        len(here.moves) < here.game.deal_length + plies or here.seat < 0 or not here.legal_moves[1:]
    ):
        here = here.after(rng.choice(here.legal_moves))
    return here


def as_request(position):
    """The mover's view, as a client's keyword arguments."""
    view = View.of(position, position.seat)
    events = [str(event) for event in view.sight.events]
    return {"game": view.game.spec, "moves": events, "seat": view.seat, "setup": view.snapshot}


def write_trumps(folder, body):
    """The example, with `body` added to its class, where it replaces any method of that name."""
    source = (ROOT / "examples/trumps.py").read_text()
    imports = "import numpy as np\nfrom counterplay.games.cards import Event"
    members = textwrap.indent(textwrap.dedent(body), "    ")
    (folder / "changed.py").write_text(f"{imports}\n{source}\n    play = apply\n{members}\n")
    return str(folder / "changed.py")


def write_compiled_trumps(folder, old, new):
    source = (ROOT / "examples/trumps_compiled.py").read_text()
    assert old in source
    (folder / "trumps.py").write_text((ROOT / "examples/trumps.py").read_text())
    (folder / "changed.py").write_text(source.replace(old, new))
    return str(folder / "changed.py")
