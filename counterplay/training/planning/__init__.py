"""Exact values for games small enough to enumerate."""
