"""Each file that people type reads alike however it is saved, or is refused by name."""

import pytest

from counterplay.credentials import tokens_in_file
from counterplay.errors import CounterplayError
from counterplay.games import load_game
from counterplay.games.gridworld.maps import read_map_file
from counterplay.tournament.openings import read_openings
from counterplay.user_files import import_file, read_text, read_toml

# The reader, a file, and what it means.
KINDS = {
    "toml": (read_toml, "# café\na = 1\nb = 'x'\n", {"a": 1, "b": "x"}),
    "map": (lambda path: read_map_file(str(path)).tolist(), "S.\n#G\n", [[2, 0], [1, 3]]),
    "openings": (
        lambda path: read_openings(load_game("tic_tac_toe"), path),
        "a1 b2\nc3\n",
        (("a1", "b2"), ("c3",)),
    ),
    "tokens": (tokens_in_file, "# old\n0123456789abcdef\n", ["0123456789abcdef"]),
    "python": (lambda path: import_file(path).name, "# a game\nname = 'café'\n", "café"),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_byte_order_mark_and_line_ends_change_nothing(tmp_path, kind, newline):
    read, text, meaning = KINDS[kind]
    (tmp_path / "file").write_text(text, "utf-8-sig", newline=newline)
    assert read(tmp_path / "file") == meaning


@pytest.mark.parametrize("kind", KINDS)
def test_another_encoding_is_refused_with_the_fix(tmp_path, kind):
    read, text, _ = KINDS[kind]
    (tmp_path / "typed").write_text(text, "utf-16")
    with pytest.raises(CounterplayError, match="typed: it must be saved as UTF-8"):
        read(tmp_path / "typed")


def test_a_huge_file_and_a_folder_are_refused(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(17 << 20)
    with pytest.raises(CounterplayError, match="huge: it is larger than 16 MB"):
        read_text(tmp_path / "huge")
    with pytest.raises(CounterplayError, match="cannot read"):
        read_text(tmp_path)
