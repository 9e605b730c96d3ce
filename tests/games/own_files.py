"""Users' game files, written where a test wants them."""

import re
import textwrap
from pathlib import Path

ROOT = Path(__file__).parents[2]
TUTORIAL = (ROOT / "docs/own-games.md").read_text()
# The tutorial's first listing: take one, two or three of ten sticks.
STICKS = re.search(r"```python\n(.*?)```", TUTORIAL, re.DOTALL)[1]


def write_game(folder, body="", *, before="", name="sticks.py"):
    """Sticks, with `body` added to its class, where it replaces any method of the same name."""
    path = folder / name
    path.parent.mkdir(exist_ok=True)
    members = textwrap.indent(textwrap.dedent(body), "    ")
    path.write_text(f"{textwrap.dedent(before)}\n{STICKS}\n    play = apply\n{members}\n")
    return str(path)


def write_compiled_floes(folder, old, new):
    source = (ROOT / "examples/floes_compiled.py").read_text()
    assert old in source
    (folder / "floes.py").write_text((ROOT / "examples/floes.py").read_text())
    (folder / "changed.py").write_text(source.replace(old, new))
    return str(folder / "changed.py")
