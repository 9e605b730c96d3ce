"""A user's file in the server: its faults stay its own, and no request can name another."""

import pytest

from counterplay import MoveRequest
from counterplay.errors import CounterplayError, InvalidInputError, NotFoundError
from counterplay.games import load_game
from tests.games.own_files import write_game
from tests.server.harness import server_thread

ERRORS = ["ValueError('secret')", "SystemExit('secret')", "InvalidInputError('NO', 'secret')"]


@pytest.mark.parametrize("error", ERRORS)
def test_rules_that_raise_fail_their_own_requests_alone(tmp_path, caplog, error):
    body, before = f"def apply(self, state, move): raise {error}", "from counterplay.games import *"
    paths = write_game(tmp_path, body, before=before, name="bad.py"), write_game(tmp_path)
    games = {path: load_game(path) for path in paths}
    with server_thread(games=games, taking_calls=False, workers=1) as (server, client):
        server.warm_up()
        assert "bad.py failed while warming up" in caplog.text
        for call in (
            lambda: client.choose_move("bad"),
            lambda: list(client.analyze("bad")),
            lambda: client.inspect("bad", ["1"]),
        ):
            caplog.clear()
            with pytest.raises(CounterplayError) as caught:
                call()
            assert caught.value.reason == "INTERNAL"
            assert "secret" not in caught.value.message
            assert f'File "{paths[0]}"' in caplog.text
        searched, replayed, good = client.choose_moves(
            [MoveRequest("bad"), MoveRequest("bad", ["1"]), MoveRequest("sticks", simulations=3000)]
        )
        assert (searched.reason, replayed.reason, good.move) == ("INTERNAL", "INTERNAL", "2")


def test_no_request_loads_a_file_or_changes_a_hosted_games_options(tmp_path):
    hosted = write_game(tmp_path)
    mark = tmp_path / "imported"
    other = write_game(tmp_path, before=f"open({str(mark)!r}, 'w').close()", name="other.py")
    (tmp_path / "map.txt").write_text("S.G\n")
    with server_thread(games={hosted: load_game(hosted)}) as (_, client):
        for spec in (other, f"{other}:sticks=3", f"{hosted}:sticks=3", "sticks:sticks=3"):
            with pytest.raises(NotFoundError):
                client.choose_move(spec)
        with pytest.raises(NotFoundError):
            client.choose_move("sticks", agent=other)
        with pytest.raises(InvalidInputError, match="cannot name a file"):
            client.inspect(f"gridworld:map={tmp_path}/map.txt")
    assert not mark.exists()


def test_a_files_second_variant_is_listed_by_its_options_and_not_its_path(tmp_path):
    path = write_game(tmp_path)
    games = {spec: load_game(spec) for spec in (path, f"{path}:sticks=2")}
    with server_thread(games=games) as (_, client):
        assert [game.name for game in client.list_games()[-2:]] == ["sticks", "sticks:sticks=2"]
        assert len(client.inspect("sticks:sticks=2").legal_moves) == 2


def test_a_client_plays_chance_by_its_listed_outcomes(client):
    with pytest.raises(InvalidInputError) as caught:
        client.choose_move("2048")
    assert caught.value.reason == "CHANCE_TO_MOVE"
    moves = []
    while (position := client.inspect("2048", moves)).next_seat is None:
        moves.append(position.legal_moves[0].notation)
    legal = [move.notation for move in position.legal_moves]
    assert client.choose_move("2048", moves, simulations=50).move in legal
