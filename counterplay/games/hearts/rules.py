"""The deal, the passes and the tricks. A set of cards is one word, and a move is a card."""

from counterplay.games.cards.standard import HEARTS, SPADES
from counterplay.games.game import CHANCE, OVER
from counterplay.jit import Floats, Ints, compiled, inlined
from counterplay.jit.bits import count_bits, list_bits
from counterplay.jit.rng import random_bit

PASS_STEP = 0  # in the config: how many seats to the left cards go
PACK = (1 << 52) - 1
SUIT = PACK // 15  # the clubs; shift it by a suit's number for the others
TWO_OF_CLUBS, QUEEN_OF_SPADES = 1, 1 << 40 + SPADES
PENALTIES = SUIT << HEARTS | QUEEN_OF_SPADES
ALL_POINTS = 26

# PLAYS counts the cards played, from -12 while passing. TRICK is the cards on the table, of which
# BEST is winning for WINNER.
TURN, DEALT, PLAYS, GONE, TRICK, BEST, WINNER = range(7)
# A word for each seat. LACKS is the cards that the play shows it not to hold.
HANDS, PASSED, POINTS, LACKS, STATE_SIZE = 7, 11, 15, 19, 23


@compiled
def points_in(cards: int) -> int:
    return count_bits(cards & PENALTIES) + 12 * (cards & QUEEN_OF_SPADES != 0)


@inlined
def playable(state: Ints) -> int:
    hand, plays = int(state[HANDS + state[TURN]]), state[PLAYS]
    if plays <= 0:
        return hand if plays else TWO_OF_CLUBS
    following = hand & SUIT << (state[BEST] & 3) if plays & 3 else 0
    is_broken = state[GONE] & PENALTIES != 0
    barred = PENALTIES if plays < 4 else 0 if plays & 3 or is_broken else SUIT << HEARTS
    return following or hand & ~barred or hand


@compiled
def _undealt(state: Ints) -> int:
    return int(PACK & ~(state[HANDS] | state[HANDS + 1] | state[HANDS + 2] | state[HANDS + 3]))


@compiled
def to_move(config: Ints, state: Ints) -> int:
    return int(state[TURN])


@compiled
def legal_moves(config: Ints, state: Ints, moves: Ints) -> int:
    return list_bits(_undealt(state) if state[TURN] == CHANCE else playable(state), moves)


@compiled
def random_move(config: Ints, state: Ints, rng: Ints) -> int:
    return random_bit(rng, _undealt(state) if state[TURN] == CHANCE else playable(state))


@compiled
def _begin_tricks(config: Ints, state: Ints) -> None:
    for seat in range(4):
        state[HANDS + (seat + config[PASS_STEP]) % 4] |= state[PASSED + seat]
    for seat in range(4):
        if state[HANDS + seat] & TWO_OF_CLUBS:
            state[TURN] = seat


@compiled
def _prepare(config: Ints, state: Ints, card: int) -> None:
    """Deals a card or passes one."""
    if state[TURN] == CHANCE:
        state[HANDS + state[DEALT] % 4] |= 1 << card
        state[DEALT] += 1
        if state[DEALT] < 52:
            return
    else:
        state[HANDS + state[TURN]] ^= 1 << card
        state[PASSED + state[TURN]] |= 1 << card
        state[PLAYS] += 1
    state[TURN] = (state[PLAYS] + 12) // 3
    if not state[PLAYS]:
        _begin_tricks(config, state)


@inlined
def apply(config: Ints, state: Ints, move: int) -> None:
    seat, plays, best = state[TURN], state[PLAYS], state[BEST]
    if seat == CHANCE or plays < 0:
        _prepare(config, state, move)
        return
    leads, follows = plays & 3 == 0, (move ^ best) & 3 == 0
    state[HANDS + seat] ^= 1 << move
    state[LACKS + seat] |= 0 if leads | follows else SUIT << (best & 3)
    state[GONE] |= 1 << move
    state[TRICK] |= 1 << move
    takes_over = leads | (follows & (move > best))
    state[BEST] = move if takes_over else best
    state[WINNER] = seat if takes_over else state[WINNER]
    state[PLAYS], state[TURN] = plays + 1, seat + 1 & 3
    if plays & 3 == 3:
        state[POINTS + state[WINNER]] += points_in(state[TRICK])
        state[TRICK], state[TURN] = 0, OVER if plays == 51 else state[WINNER]


@compiled
def sees(config: Ints, state: Ints, seat: int) -> bool:
    return bool(state[PLAYS] >= 0 or state[TURN] == seat)


@compiled
def returns(config: Ints, state: Ints, totals: Floats) -> None:
    """26 less a seat's penalty. Taking all 26 points gives them to each of the others instead."""
    is_moon = False
    for seat in range(4):
        is_moon |= state[POINTS + seat] == ALL_POINTS
    for seat in range(4):
        taken = state[POINTS + seat]
        totals[seat] = (taken if is_moon else ALL_POINTS - taken) * (state[TURN] == OVER)


@compiled
def observe(config: Ints, state: Ints, seat: int, rows: Floats) -> None:
    """Rows of 52: the hand, those passed, gone, on the table, winning, and what each other seat
    lacks; then each seat's points, as that many ones. Seats go leftwards from this one.
    """
    sets = (
        state[HANDS + seat],
        state[PASSED + seat],
        state[GONE],
        state[TRICK],
        state[TRICK] & 1 << state[BEST],
    )
    for card in range(52):
        for row in range(5):
            rows[52 * row + card] = sets[row] >> card & 1
        for step in range(4):
            other = (seat + step) % 4
            if step:
                rows[52 * (4 + step) + card] = state[LACKS + other] >> card & 1
            rows[52 * (8 + step) + card] = card < state[POINTS + other]
