"""Exact methods for card games small enough to enumerate: CFR, and best responses."""
