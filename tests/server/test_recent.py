"""A game sent call by call is played once, and what is kept of it changes no answer."""

import random

import pytest

from counterplay.errors import InvalidInputError
from counterplay.games import Position, load_game
from counterplay.server.practice import Referee
from counterplay.server.recent import SHORTEST_KEPT, RecentPositions
from tests.server.harness import Race, server_thread


class CountedRace(Race):
    applied = 0

    def apply(self, state, move):
        self.applied += 1
        super().apply(state, move)


@pytest.mark.parametrize(("call", "options"), [("inspect", {}), ("referee", {"seed": 1})])
def test_each_call_plays_only_its_new_moves(call, options):
    race = CountedRace()
    with server_thread(games={"race": race}) as (_, client):
        ask = getattr(client, call)
        for count in range(20, 60, 2):
            ask("race", ["0"] * count, **options)
        assert race.applied == 58
        with pytest.raises(InvalidInputError, match=r"moves\[59\]: '7'"):
            ask("race", ["0"] * 58 + ["2", "7"], **options)
        answer = ask("race", ["0"] * 58 + ["1"], **options)
        assert getattr(answer, "inspection", answer).diagram == "{'total': 1, 'ply': 59}"


def wander(position_after):
    """Histories that grow, and now and then go back or start another game."""
    rng, moves = random.Random(0), []
    for _ in range(90):
        position = position_after(moves)
        if position.is_over or (len(moves) > SHORTEST_KEPT + 2 and rng.random() < 0.2):
            moves = moves[:-2]
        else:
            moves = [*moves, position.move_name(rng.choice(position.legal_moves))]


@pytest.mark.parametrize("spec", ["2048", "hearts", "gym:Taxi-v4:is_rainy=true"])
def test_a_referee_that_has_seen_a_game_deals_as_a_new_one_does(spec):
    game, referee, given = load_game(spec), Referee(1000), []

    def position_after(moves):
        referee.replay(game, 2, [])  # another deal
        practice, afresh = referee.replay(game, 1, moves), Referee(1000).replay(game, 1, moves)
        assert practice.events == afresh.events
        given.append((practice, afresh.seen_by(0)))
        return practice.position

    wander(position_after)
    assert all(practice.seen_by(0) == shown for practice, shown in given[::5])


def test_a_position_is_that_of_its_own_setup_and_moves():
    game, recent = load_game("gym:Taxi-v4"), RecentPositions()

    def position_after(moves):
        kept, afresh = recent.parse(game, moves, "seed=3"), Position.parse(game, moves, "seed=3")
        assert (kept.moves, kept.diagram) == (afresh.moves, afresh.diagram)
        return kept

    wander(position_after)
    car, moves = load_game("gym:MountainCar-v0"), ["left"] * 20
    assert len({recent.parse(car, moves, f"seed={seed}").diagram for seed in (1, 2)}) == 2
