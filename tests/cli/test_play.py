import io

from click.testing import CliRunner

from counterplay.agents import Budget, load_agent
from counterplay.cli import main
from counterplay.cli.terminal_game import TerminalGame, colour_diagram
from counterplay.games import Position
from tests.server.harness import Race


def play(*arguments, typed):
    command = ["play", *arguments, "--simulations=2000", "--seed=1"]
    result = CliRunner().invoke(main, command, input="".join(f"{line}\n" for line in typed))
    assert result.exit_code == 0
    return result.stdout


def test_a_careless_person_loses_a_whole_game():
    assert "You lose." in play("connect_four", typed="1717262635354444" * 3)


def test_a_hint_wins_the_game():
    shown = play("tic_tac_toe", "--setup", "xx./oo./... x", typed=["hint", " C1 "])
    assert "Hint: c1" in shown
    assert "You win!" in shown


def test_bad_input_asks_again_and_is_not_markup():
    shown = play("connect_four", typed=["[/bold]", "9", "", "moves", "quit", "4"])
    assert "'[/bold]'" in shown
    assert "'9'" in shown
    assert "Legal moves: 1 2 3 4 5 6 7" in shown
    assert " plays " not in shown


def test_undo_takes_back_the_reply_too():
    shown = play("tic_tac_toe", typed=["b2", "undo", "moves", "undo"])
    assert "Legal moves: a1 b1 c1 a2 b2 c2 a3 b3 c3" in shown
    assert shown.count("nothing to undo") == 1


def test_the_agent_opens_for_a_person_in_the_second_seat_and_eof_leaves():
    shown = play("othello", "--seat", "1", typed=["undo"])
    assert shown.count(" plays ") == 1
    assert "nothing to undo" in shown
    assert shown.endswith("Bye.\n")


def test_people_may_take_any_of_three_seats(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("0\n0\nundo\n2\n2\n2\n"))
    agent = load_agent("random")
    game = TerminalGame([Position.parse(Race())], (0, 2), agent, agent, Budget(), seed=0)
    game.run()
    assert game.position.is_over
    assert game.position.moves[0::2][:2] == (0, 2)
    assert "Won by seat " in capsys.readouterr().out


def test_stones_are_coloured_and_column_letters_are_not():
    text = colour_diagram("  a b o\n1 x . o\nbox")
    assert [text.plain[span.start : span.end] for span in text.spans] == ["x", "o", "."]


def test_chance_moves_by_the_seed_and_undo_skips_it():
    shown = play("2048", typed=["undo", "left", "up", "undo", "undo", "left", "up", "hint"])
    draws = [line.partition("Chance: ")[2] for line in shown.splitlines() if "Chance: " in line]
    assert len(draws) == 6
    assert draws[2:4] == draws[4:]
    assert shown.count("nothing to undo") == 1
    assert "against" not in shown
    assert "Hint: " in shown
    assert play("2048", typed=[]) in shown.partition(">")[0] + "> \nBye.\n"


def test_a_one_seat_game_is_played_to_its_end():
    shown = play("2048", typed=["left", "down", "right", "up"] * 500)
    assert "So far: " in shown
    assert "Game over. Returns: " in shown
