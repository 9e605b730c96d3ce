"""What the two pokers share. Their states begin with the cards dealt."""

from counterplay.jit import Ints, compiled

DEALT, CARDS = 0, 1  # how many; then seat 0's, seat 1's and the public one


@compiled
def undealt(state: Ints, deck_size: int) -> int:
    cards = (1 << deck_size) - 1
    for index in range(state[DEALT]):
        cards &= ~(1 << state[CARDS + index])
    return cards


@compiled
def redeal(config: Ints, state: Ints, holders: Ints) -> None:
    for card in range(len(holders)):
        if 0 <= holders[card] < 2:
            state[CARDS + holders[card]] = card
