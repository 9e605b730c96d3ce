"""SplitMix64 for compiled code. The generator is an array of one integer."""

from counterplay.jit.bits import count_bits, nth_index, scramble, shift_down, signed, wrapping_add
from counterplay.jit.compile import Ints, compiled

_GOLDEN_STEP = signed(0x9E3779B97F4A7C15)


@compiled
def random_word(rng: Ints) -> int:
    rng[0] = wrapping_add(rng[0], _GOLDEN_STEP)
    return scramble(rng[0])


@compiled
def random_below(rng: Ints, bound: int) -> int:
    """From 0 to `bound - 1`, for a bound under 2**31."""
    return shift_down(shift_down(random_word(rng), 32) * bound, 32)


@compiled
def random_fraction(rng: Ints) -> float:
    """At least 0 and under 1."""
    return shift_down(random_word(rng), 11) * 2.0**-53


@compiled
def random_bit(rng: Ints, bits: int) -> int:
    """The index of one of the set bits."""
    return nth_index(bits, random_below(rng, count_bits(bits)))
