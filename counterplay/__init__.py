"""Counterplay: game-playing agents, and a server that hosts them."""
