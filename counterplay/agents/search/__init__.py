"""The one tree search, compiled once for every game."""
