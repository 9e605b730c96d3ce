"""The special values that `rate_moves` may give. Any other rating only ranks: higher is better."""

# A move that is never better than some other move. Search tries it last.
USELESS = -(2.0**49)

# In a two-seat game, a move that surely decides it within n plies, counting the move itself,
# is rated `WINS - n` or `LOSES + n`.
WINS = 2.0**50
LOSES = -WINS
