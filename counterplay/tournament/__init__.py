"""Matches, ratings and reports."""

from counterplay.tournament.evaluation import evaluate
from counterplay.tournament.folder import read_games
from counterplay.tournament.planning import Tournament
from counterplay.tournament.record import GameRecord
from counterplay.tournament.results import Pairing, Results, Standing
from counterplay.tournament.runner import Progress, read_results, run_tournament
from counterplay.tournament.sprt import Sprt

__all__ = [
    "GameRecord",
    "Pairing",
    "Progress",
    "Results",
    "Sprt",
    "Standing",
    "Tournament",
    "evaluate",
    "read_games",
    "read_results",
    "run_tournament",
]
