import shlex
import subprocess

import pytest
from click.testing import CliRunner

from counterplay.cli import main
from counterplay.games import load_game
from counterplay.server.gtp.clock import Clock, TimeSettings
from counterplay.server.gtp.players import LocalPlayer
from tests.agents.outside_support import opened, play_against_random, program_path
from tests.server.harness import COUNTERPLAY

QUICK = ("--agent=mcts", "--simulations=200", "--seed=1")
HEX = "--game=hex:size=5"


def run(sent, *options):
    return CliRunner().invoke(main, ["gtp", *QUICK, *options], sent, catch_exceptions=False)


def split_replies(output):
    return [reply.rstrip() for reply in output.split("\n\n")[:-1]]


def talk(commands, *options):
    """The replies to commands that are joined by semicolons."""
    result = run(commands.replace(";", "\n"), *options)
    assert result.exit_code == 0, result.output
    return split_replies(result.stdout)


def last_reply(commands, *options):
    *earlier, last = talk(commands, *options)
    assert all(reply.startswith("=") for reply in earlier), earlier
    return last


def board(commands, *options):
    rows = last_reply(f"{commands}; showboard", *options).splitlines()[2:]
    return "/".join("".join(row.split()[1:]) for row in rows)


def plays(colour, vertices):
    return ";".join(f"play {colour} {vertex}" for vertex in vertices.split())


def ask_gnugo(commands):
    rules = ("--chinese-rules", "--positional-superko", "--level=1")
    command = [program_path("gnugo"), "--mode=gtp", *rules]
    sent = commands.replace(";", "\n") + "\n"
    return split_replies(subprocess.check_output(command, input=sent, text=True))


@pytest.fixture
def asked(monkeypatch):
    """Each position and budget that the agent is given."""
    questions, choose = [], LocalPlayer.choose

    def listen(self, position, budget, seed):
        questions.append((position, budget))
        return choose(self, position, budget, seed)

    monkeypatch.setattr(LocalPlayer, "choose", listen)
    return questions


def test_lines_are_read_as_the_protocol_says():
    sent = b"# hello\r\n\r\n7\tna\x01me # why\r\n8 \xff\n9\nprotocol_version\nquit\nname\n"
    assert run(sent).stdout == (
        "=7 Counterplay\n\n?8 unknown command\n\n?9 unknown command\n\n= 2\n\n= \n\n"
    )


@pytest.mark.parametrize("game", ["--game=go:size=5", HEX])
def test_every_listed_command_is_known_and_survives_nonsense(game):
    names = last_reply("list_commands", game).split()[1:]
    assert set(talk(";".join(f"known_command {name}" for name in names), game)) == {"= true"}
    assert last_reply("known_command loadsgf", game) == "= false"
    nonsense = ("", "b", "-1", "nan", "1e308", "9" * 5000, "b ²", "w a0", "b 1e308 0", "1 2 3 4")
    sent = [f"{name} {arguments}" for name in names if name != "quit" for arguments in nonsense]
    replies = talk(";".join(sent), game)
    assert len(replies) == len(sent)
    assert not [reply for reply in replies if "internal error" in reply]


@pytest.mark.parametrize(
    ("commands", "reply"),
    [
        ("play b", "syntax error: play takes COLOUR VERTEX"),
        ("genmove red", "syntax error: 'red' is not black or white"),
        ("komi much", "syntax error: 'much' is not a number"),
        ("boardsize 25", "unacceptable size: go: size must be from 5 to 19"),
        ("boardsize 9 7", "unacceptable size: the board must be square"),
        ("play b I1", "illegal move: 'I1' is not a move"),
        ("play B e5; play WHITE E5", "illegal move"),
        ("play b A2; play b B1; play w A1", "illegal move"),
        ("fixed_handicap 2; undo", "cannot undo"),
        ("fixed_handicap 1", "invalid number of stones"),
        ("boardsize 7; fixed_handicap 5", "invalid number of stones"),
        ("play b A1; place_free_handicap 2", "board not empty"),
        ("set_free_handicap A1 A1", "bad vertex list"),
        ("set_free_handicap A1 pass", "bad vertex list"),
    ],
)
def test_an_error_names_its_cause(commands, reply):
    assert last_reply(commands).startswith(f"? {reply}")


def test_a_bug_costs_one_reply(monkeypatch):
    monkeypatch.setattr(LocalPlayer, "choose", lambda *_: 1 / 0)
    failed, name = talk("genmove b; name")
    assert failed.startswith("? internal error: ZeroDivisionError")
    assert name == "= Counterplay"


@pytest.mark.parametrize(
    ("option", "message"),
    [("--game=othello", "not go or hex"), ("--game=hex:size=3", "from 5"), ("--agent=x", "agent")],
)
def test_a_bad_option_ends_it_at_the_start(option, message):
    result = run("name\n", option)
    assert result.exit_code
    assert message in result.stderr
    assert not result.stdout


def test_go_takes_moves_out_of_turn_and_after_two_passes(asked):
    game = "boardsize 5; play w A1; play w B1; play b pass; play w pass; play w C1"
    assert board(game) == "...../...../...../...../ooo.."
    assert (
        board(f"{game}; undo; undo; undo; undo; reg_genmove b") == "...../...../...../...../o...."
    )
    last_reply("boardsize 5; play b C3; genmove b")
    assert asked[-1][0].seat == 0
    assert "pass" not in asked[-1][0].history()


@pytest.mark.parametrize("game", ["go:size=5", "go:size=5,max_moves=9"])
def test_a_ko_holds_even_at_the_move_limit(game):
    moves = "A2 C1 B1 C3 B3 D2 E5 B2 C2".split()  # noqa: SIM905
    taken = ";".join(f"play {'bw'[ply % 2]} {move}" for ply, move in enumerate(moves))
    assert last_reply(f"{taken}; play w B2", f"--game={game}").startswith("? illegal move")
    assert last_reply(f"{taken}; play w E1; play b E4; play w B2", f"--game={game}") == "="


@pytest.mark.parametrize(
    ("komi", "score"), [("0.5", "B+4.5"), ("5", "0"), ("5.25", "W+0.25"), ("100", "W+95")]
)
def test_go_is_counted_by_area_with_any_komi(komi, score):
    walls = f"{plays('b', 'C1 C2 C3 C4 C5')}; {plays('w', 'D1 D2 D3 D4 D5')}"
    assert last_reply(f"boardsize 5; {walls}; komi {komi}; final_score") == f"= {score}"


def test_a_new_komi_applies_to_the_moves_already_played_and_after_an_undo(asked):
    last_reply("boardsize 5; play b C3; play w C4; komi 2.5; genmove b; undo; undo; genmove w")
    assert [position.history() for position, _ in asked] == [["C3", "C4"], ["C3"]]
    assert {position.game.komi for position, _ in asked} == {2.5}


def test_hex_follows_an_undo_and_another_move(asked):
    last_reply("play b a1; play w b1; reg_genmove b; undo; play w c1; reg_genmove b", HEX)
    assert [position.history() for position, _ in asked] == [["a1", "b1"], ["a1", "c1"]]


def test_white_moves_after_a_handicap(asked):
    assert board("boardsize 5; place_free_handicap 6") == "...../.x.x./...../.x.x./....."
    last_reply("boardsize 5; set_free_handicap A1 e5; genmove w")
    assert asked[-1][0].snapshot == "....x/...../...../...../x.... o"


def test_fixed_handicaps_are_those_of_gnugo():
    cases = [(size, count) for size in (7, 8, 9, 11, 12, 13, 19) for count in range(2, 11)]
    sent = ";".join(f"boardsize {size};clear_board;fixed_handicap {count}" for size, count in cases)
    ours, theirs = (
        [reply.startswith("=") and set(reply.split()) for reply in replies]
        for replies in (talk(sent), ask_gnugo(sent))
    )
    assert ours == theirs


def test_gnugo_accepts_a_whole_game_and_agrees_on_the_board_and_winner():
    start, colours = "boardsize 9; clear_board; komi 6.5", "bw" * 80
    turns = ";".join(f"genmove {colour}" for colour in colours)
    *replies, score = talk(f"{start}; {turns}; final_score")[3:]
    moves = [reply[2:] for reply in replies]
    assert moves[-2:] == ["pass", "pass"]
    game = ";".join(f"play {colour} {move}" for colour, move in zip(colours, moves, strict=True))
    *verdicts, theirs, their_score = ask_gnugo(f"{start}; {game}; showboard; final_score")
    assert set(verdicts) == {"="}
    their_rows = ("".join(row.split()[1:10]) for row in theirs.splitlines()[2:11])
    assert "/".join(their_rows).lower().replace("+", ".") == board(f"{start}; {game}")
    # The margins may differ, since GNU Go takes off the stones that it thinks are dead.
    assert their_score.partition("+")[0] == score.partition("+")[0]


def test_hexgui_swaps():
    assert board("boardsize 5 5; play b b1; play w swap-pieces", HEX).startswith("...../o..../")
    assert board("play b b1; play w swap-pieces; undo", HEX).startswith(".x.../...../")
    assert board("play b b1; play w swap-sides; play w c1", HEX).startswith(".xo../")
    assert last_reply("play b b1; play w swap; play b swap", HEX).startswith("? illegal move")
    centre, long = "param_game allow_swap 1; play b c3", "--simulations=5000"
    assert last_reply(f"{centre}; param_game", HEX) == "= [bool] allow_swap 1"
    assert last_reply(f"{centre}; genmove w", HEX, long) == "= swap-pieces"
    assert "swap" not in last_reply(f"{centre}; play w swap-sides; genmove w", HEX, long)
    assert "swap" not in last_reply("play b c3; genmove w", HEX, long)


@pytest.mark.parametrize("swap", [0, 1])
@pytest.mark.parametrize(
    ("colour", "black", "white", "win"),
    [
        ("b", "a1 a2 a3 a4", "e1 e2 e3 e4", "a5"),
        ("b", "a1 a2 a3 a4", "e1 e2 e3 e4 e5", "a5"),
        ("w", "a5 b5 c5 d5", "a1 b1 c1 d1", "e1"),
        ("w", "a5 b5 c5 d5 e5", "a1 b1 c1 d1", "e1"),
    ],
)
def test_hex_is_won_whichever_colour_began(colour, black, white, win, swap):
    stones = f"param_game allow_swap {swap}; {plays('w', white)}; {plays('b', black)}"
    other = "w" if colour == "b" else "b"
    replies = talk(f"{stones}; final_score; genmove {colour}; final_score; genmove {other}", HEX)
    assert replies[-4].startswith("? cannot score")
    assert replies[-3:] == [f"= {win}", f"= {colour.upper()}+", "= resign"]


def test_hex_says_why_a_colour_cannot_move():
    assert "black has 2 stones to white's 0" in last_reply(f"{plays('b', 'a1 a2')};genmove w", HEX)


def test_the_clock_sets_the_budget(asked):
    clocks = ("name", "time_left b 2 1", "time_settings 0 10 5", "time_left b 1 1")
    clocks += ("time_settings 600 0 0", "clear_board; time_left b 40 0", "time_settings 0 1 0")
    talk(";".join(f"{clock}; reg_genmove b" for clock in clocks), "--time=5s")
    seconds = [budget.seconds for _, budget in asked]
    assert seconds == pytest.approx([5, 1.75, 1.75, 0.85, 5, 0.83, 5], abs=0.01)


@pytest.mark.parametrize("settings", [(60, 0, 0), (0, 10, 5), (20, 10, 5), (1, 3, 1)])
def test_a_clock_that_is_never_told_the_time_does_not_run_out(settings):
    clock, (left, period, stones) = Clock(TimeSettings(*settings)), settings
    owed = 0
    for move in range(100):
        seconds = clock.allowance(100 - move)
        clock.spend(seconds)
        left -= seconds
        if left < 0 and not owed:
            left, owed = left + period, stones
        assert left >= 0
        if owed:
            left, owed = (period, stones) if owed == 1 else (left, owed - 1)


def test_a_server_gives_the_same_moves(server):
    game = "fixed_handicap 3; genmove w; genmove b; genmove b; komi 0.5; genmove w"
    assert talk(game, "--server", server.address) == talk(game)
    assert "unknown agent" in run("", "--server", server.address, "--agent=absent").stderr


@pytest.mark.parametrize("spec", ["go:size=5,komi=0.5", "hex:size=5,swap=true"])
def test_our_own_entrant_plays_it_and_beats_random_play(spec):
    command = [*COUNTERPLAY, "gtp", f"--game={load_game(spec).name}", *QUICK, "--simulations=1000"]
    with opened(f"gtp:{shlex.join(command)}") as entrant:
        for seed in range(4):
            seat = seed % 2
            assert play_against_random(entrant, spec, seat, seed=seed).returns[seat] == 1
