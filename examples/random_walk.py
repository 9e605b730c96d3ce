"""The random walk of Sutton and Barto: a row of states, paying -1 at one end and +1 at the other.

counterplay train examples/random_walk.py --algo sarsa --out runs/walk --steps 100000 \\
    --set values=state --set policy=random --set n_steps=4
"""

from counterplay.games import OVER, Game


class RandomWalk(Game[list[int]]):
    """The state is the walker's place. The ends are 0 and `states + 1`."""

    seat_count = 1
    action_count = 2
    can_repeat = True
    notation_help = "left or right."

    def __init__(self, states: int = 19) -> None:
        self.states = states

    def start(self) -> list[int]:
        return [(self.states + 1) // 2]

    def to_move(self, state: list[int]) -> int:
        return 0 if 0 < state[0] <= self.states else OVER

    def legal_moves(self, state: list[int]) -> list[int]:
        return [0, 1]

    def apply(self, state: list[int], move: int) -> None:
        state[0] += 1 if move else -1

    def returns(self, state: list[int]) -> list[float]:
        return [(state[0] > self.states) - (state[0] == 0)]

    def key(self, state: list[int]) -> int:
        return state[0]

    def move_name(self, state: list[int], move: int) -> str:
        return ("left", "right")[move]

    def diagram(self, state: list[int]) -> str:
        return "".join("x" if place == state[0] else "." for place in range(self.states + 2))
