"""Baird's star: seven states, no rewards, and features on which off-policy learning diverges.

A move names the next state. Under random play one move in seven goes to the hub, as in Baird's
behaviour policy. The file is both the game and its knowledge file.

    counterplay train examples/baird_star.py --algo q-learning --out runs/baird --steps 100000 \\
        --set knowledge=examples/baird_star.py --set representation=own --set policy=random \\
        --set initial=-1 --set step_size=0.3
"""

from counterplay.games import Game

STATES, HUB = 7, 6
SHARED = 7  # the feature that every state has for a move to the hub


class BairdStar(Game[list[int]]):
    seat_count = 1
    action_count = STATES
    discount = 0.99
    can_repeat = True
    move_limit = 250  # it never ends

    def start(self) -> list[int]:
        return [0]

    def to_move(self, state: list[int]) -> int:
        return 0

    def legal_moves(self, state: list[int]) -> range:
        return range(STATES)

    def apply(self, state: list[int], move: int) -> None:
        state[0] = move

    def returns(self, state: list[int]) -> list[float]:
        return [0.0]

    def key(self, state: list[int]) -> int:
        return state[0]


def features(game: BairdStar, state: list[int], seat: int, move: int) -> list[float]:
    """Baird's eight for a move to the hub, and one of its own for each state's other moves."""
    (place,), amounts = state, [0.0] * (2 * STATES + 1)
    if move != HUB:
        amounts[SHARED + 1 + place] = 1
    else:
        amounts[place], amounts[SHARED] = (1, 2) if place == HUB else (2, 1)
    return amounts
