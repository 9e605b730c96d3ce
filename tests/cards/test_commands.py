"""Card games in the commands, tournaments and environments."""

import json
import re

import pytest
from click.testing import CliRunner

from counterplay.cli import main
from counterplay.games import load_game
from counterplay.games.cards.standard import STANDARD_DECK
from counterplay.games.environments import PettingZooEnv
from counterplay.tournament import Tournament, run_tournament
from counterplay.tournament.folder import read_games
from counterplay.tournament.report.replay import replay_within_budget
from tests.cards.tables import HAND


def run(*arguments, typed=()):
    result = CliRunner().invoke(main, arguments, input="".join(f"{line}\n" for line in typed))
    assert result.exit_code == 0, result.output
    return result.stdout


def cards_in(text):
    return set(re.findall(r"\b[2-9TJQKA][CDHS]\b", text))


def test_move_takes_a_view_and_gives_beliefs():
    asked = ("move", "hearts", "--seat=0", "--setup", HAND, "0:QS", "--simulations=50", "--beliefs")
    move, heading, *rows = run(*asked).splitlines()
    assert move in HAND.replace("QS", "").split()
    assert "seat 3" in heading
    assert cards_in(" ".join(rows)) == set(STANDARD_DECK) - cards_in(HAND)
    assert len(json.loads(run(*asked, "--json"))["beliefs"]) == 39


def test_exploitability():
    assert run("exploitability", "kuhn_poker", "random") == "0.458333\n"
    assert (
        json.loads(run("exploitability", "kuhn_poker", "best", "--json"))["exploitability"] < 1e-3
    )
    assert "for two" in CliRunner().invoke(main, ["exploitability", "hearts", "best"]).stderr


def test_play_shows_no_unseen_card_until_the_end():
    options = ("play", "hearts", "--seat=2", "--simulations=20", "--seed=1")
    whole = run(*options, typed=STANDARD_DECK * 16)
    hands = re.findall(r"seat \d was dealt (.*)\.", whole)
    assert cards_in(" ".join(hands)) == set(STANDARD_DECK)
    _, opening = run(*options, typed=["hint", "moves"]).split("quit.", 1)
    assert opening.count("has moved") == 6
    assert cards_in(opening) == cards_in(hands[2])
    assert whole.count("Chance: ") == 3  # the cards received


@pytest.mark.parametrize(
    ("spec", "plies"), [("kuhn_poker", None), ("leduc_poker", 1), ("hearts", None)]
)
def test_a_round_is_one_deal_from_every_seat(tmp_path, spec, plies):
    game = load_game(spec)
    wanted = Tournament(
        spec, ["heuristic", "random"], 3 * game.seat_count, seed=1, opening_plies=plies
    )
    run_tournament(wanted, tmp_path, workers=1)
    records = list(read_games(tmp_path))
    deals = {(each.round, *each.moves[: game.deal_length]) for each in records}
    assert len(deals) == 3
    assert len({deal[1:] for deal in deals}) > 1
    assert {each.end for each in records} == {"finished"}
    (replay,) = replay_within_budget(game, records[:1])
    assert len(replay.frames) == len(records[0].moves) + 1


def test_a_file_of_openings_fixes_the_deal(tmp_path):
    (tmp_path / "deals").write_text("J K\n")
    wanted = Tournament("kuhn_poker", ["best", "random"], 4, openings=tmp_path / "deals")
    run_tournament(wanted, tmp_path / "run", workers=1)
    assert {tuple(each.moves[:2]) for each in read_games(tmp_path / "run")} == {("J", "K")}


def test_an_environment_renders_the_movers_view_alone():
    env = PettingZooEnv("hearts", render_mode="ansi")
    env.reset(seed=0)
    for _ in range(4):
        legal = env.observe(env.agent_selection)["action_mask"].nonzero()[0]
        env.step(legal[0])
    assert cards_in(env.render()) == {STANDARD_DECK[card] for card in legal}
