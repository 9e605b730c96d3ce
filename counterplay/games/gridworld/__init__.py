"""A walk to a goal across a map. Doors and goals stay shut until every key is held.

A pit ends the game; a cliff sends the walker back to the start. On slippery ground, chance turns
each move a quarter to either side with probability `slip / 2`.
"""
