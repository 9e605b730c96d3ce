"""Plays a game at random and looks for faults in its rules: the logic of `check-game`."""

from counterplay.games.checker.inspection import Finding, Report, check_game

__all__ = ["Finding", "Report", "check_game"]
