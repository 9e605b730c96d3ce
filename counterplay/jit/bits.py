"""Operations on the 64 bits of a signed integer, for compiled code.

Bitboards are signed because Numba turns `uint64` mixed with a signed integer into a float.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from counterplay.jit.compile import Ints, compiled


@intrinsic
def either(typing: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """Chooses between two integers with no branch, for a condition that is a coin toss."""

    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        chosen = builder.select(*args)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return types.int64(types.boolean, types.int64, types.int64), generate


def _word_operation(emit: Callable[..., Any]) -> Callable[..., int]:
    """Makes `emit(builder, *words)`, which writes LLVM code, callable on one or two integers."""

    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return emit(builder, *args)

    def unary(typing: Any, word: Any) -> Any:
        return types.int64(types.int64), generate

    def binary(typing: Any, word: Any, other: Any) -> Any:
        return types.int64(types.int64, types.int64), generate

    operation: Callable[..., int] = intrinsic(binary if emit.__code__.co_argcount > 2 else unary)
    return operation


def signed(bits: int) -> int:
    """A 64-bit constant as compiled code must see it."""
    return bits - (1 << 64) if bits >> 63 else bits


@_word_operation
def count_bits(builder: Any, bits: Any) -> Any:
    return builder.ctpop(bits)


@_word_operation
def lowest_index(builder: Any, bits: Any) -> Any:
    """The index of the lowest set bit, or 64 if there is none."""
    return builder.cttz(bits, cgutils.false_bit)


@_word_operation
def highest_index(builder: Any, bits: Any) -> Any:
    """The index of the highest set bit, of which there must be one."""
    return builder.xor(builder.ctlz(bits, cgutils.true_bit), bits.type(63))


@_word_operation
def without_lowest(builder: Any, bits: Any) -> Any:
    return builder.and_(bits, builder.sub(bits, bits.type(1)))


@_word_operation
def shift_down(builder: Any, bits: Any, places: Any) -> Any:
    """`>>` that fills with zeros."""
    return builder.lshr(bits, places)


@_word_operation
def wrapping_add(builder: Any, left: Any, right: Any) -> Any:
    """Numba's own `+` leaves overflow undefined."""
    return builder.add(left, right)


@_word_operation
def scramble(builder: Any, word: Any) -> Any:
    """SplitMix64's finaliser: a one-to-one map whose outputs look unrelated."""
    for places, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        word = builder.xor(word, builder.lshr(word, word.type(places)))
        word = builder.mul(word, word.type(factor))
    return builder.xor(word, builder.lshr(word, word.type(31)))


@_word_operation
def nth_index(builder: Any, bits: Any, n: Any) -> Any:
    """The index of set bit number `n`, counting from zero at the lowest."""
    word = bits.type
    if "+bmi2" in cpu_target.target_context.codegen().magic_tuple()[2]:
        deposit_type = ir.FunctionType(word, [word, word])
        deposit = cgutils.get_or_insert_function(
            builder.module, deposit_type, "llvm.x86.bmi.pdep.64"
        )
        only_nth = builder.call(deposit, [builder.shl(word(1), n), bits])
        return builder.cttz(only_nth, cgutils.false_bit)
    index = word(0)
    for half in (32, 16, 8, 4, 2, 1):
        below = builder.ctpop(builder.and_(builder.lshr(bits, index), word((1 << half) - 1)))
        is_above = builder.icmp_unsigned(">=", n, below)
        n = builder.select(is_above, builder.sub(n, below), n)
        index = builder.select(is_above, builder.add(index, word(half)), index)
    return index


@compiled
def list_bits(bits: int, indices: Ints) -> int:
    """Writes the index of each set bit, lowest first, and returns how many there are."""
    count = 0
    while bits:
        indices[count] = lowest_index(bits)
        bits = without_lowest(bits)
        count += 1
    return count
