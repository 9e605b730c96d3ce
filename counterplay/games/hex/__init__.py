"""Hex. Seat 0 joins the top to the bottom, and seat 1 the left to the right."""
