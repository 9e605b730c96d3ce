"""The pointer plumbing: light views of arrays, tuples by reference, and calls by address.

A Numba array is seven words and wraps negative indices. A span is two words and does not, which
makes both compiling and running faster. It supports `[i]`, `[start:stop]` and `len`, and checks
every index when NUMBA_BOUNDSCHECK=1.
"""

import operator
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.datamodel import models
from numba.core.typing.templates import (
    AbstractTemplate,
    AttributeTemplate,
    infer_getattr,
    infer_global,
    signature,
)
from numba.extending import intrinsic, lower_builtin, lower_getattr_generic, register_model
from numba.np.arrayobj import populate_array


class Span(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Span({dtype})")


@register_model(Span)
class _SpanModel(models.StructModel):
    def __init__(self, manager: Any, span: Span) -> None:
        members = [("data", types.CPointer(span.dtype)), ("size", types.intp)]
        super().__init__(manager, span, members)


@infer_global(operator.getitem)
class _GetItem(AbstractTemplate):
    def generic(self, args: Any, keywords: Any) -> Any:
        span, index = args
        if isinstance(span, Span) and isinstance(index, types.Integer):
            return signature(span.dtype, span, types.intp)
        if isinstance(span, Span) and index == types.slice2_type:
            return signature(span, span, index)
        return None


@infer_global(operator.setitem)
class _SetItem(AbstractTemplate):
    def generic(self, args: Any, keywords: Any) -> Any:
        span, index, _ = args
        if isinstance(span, Span) and isinstance(index, types.Integer):
            return signature(types.none, span, types.intp, span.dtype)
        return None


@infer_global(len)
class _Len(AbstractTemplate):
    def generic(self, args: Any, keywords: Any) -> Any:
        return signature(types.intp, *args) if isinstance(args[0], Span) else None


def _require(context: Any, builder: Any, condition: Any) -> None:
    if numba.config.BOUNDSCHECK:
        with cgutils.if_unlikely(builder, builder.not_(condition)):
            context.call_conv.return_user_exc(builder, IndexError, ("index is out of bounds",))


def _item_address(context: Any, builder: Any, span: Any, index: Any) -> Any:
    data, size = cgutils.unpack_tuple(builder, span, 2)
    _require(context, builder, builder.icmp_unsigned("<", index, size))
    return builder.gep(data, [index], inbounds=True)


@lower_builtin(operator.getitem, Span, types.Integer)
def _load(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return context.unpack_value(builder, sig.return_type, _item_address(context, builder, *args))


@lower_builtin(operator.setitem, Span, types.Integer, types.Any)
def _store(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    address = _item_address(context, builder, args[0], args[1])
    context.pack_value(builder, sig.args[2], args[2], address)
    return context.get_dummy_value()


@lower_builtin(operator.getitem, Span, types.SliceType)
def _slice(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    data, size = cgutils.unpack_tuple(builder, args[0], 2)
    part = context.make_helper(builder, sig.args[1], args[1])
    stop = builder.select(builder.icmp_unsigned("<", part.stop, size), part.stop, size)
    _require(context, builder, builder.icmp_unsigned("<=", part.start, stop))
    members = [builder.gep(data, [part.start]), builder.sub(stop, part.start)]
    return cgutils.make_anonymous_struct(builder, members)


@lower_builtin(len, Span)
def _length(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return builder.extract_value(args[0], 1)


@intrinsic
def as_array(typing: Any, span: Any) -> Any:
    """The NumPy array over a span's memory, for users' rules."""
    array_type = types.Array(span.dtype, 1, "C")

    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        data, size = cgutils.unpack_tuple(builder, args[0], 2)
        array = context.make_array(array_type)(context, builder)
        itemsize = size.type(span.dtype.bitwidth // 8)
        populate_array(array, data, [size], [itemsize], itemsize, meminfo=None)
        return array._getvalue()

    return array_type(span), generate


@intrinsic(prefer_literal=True)
def scratch(typing: Any, size: Any) -> Any:
    """A constant number of zeroed integers, which last until the calling function returns."""

    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        word, count = ir.IntType(64), size.literal_value
        data = builder.bitcast(
            cgutils.alloca_once(builder, ir.ArrayType(word, count)), word.as_pointer()
        )
        cgutils.memset(builder, data, word(8 * count), 0)
        return cgutils.make_anonymous_struct(builder, [data, word(count)])

    return (Span(types.int64)(size), generate) if isinstance(size, types.IntegerLiteral) else None


@intrinsic
def copy_over(typing: Any, target: Any, source: Any) -> Any:
    """Fills a span of integers from the start of another."""

    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        (to, size), (start, available) = (cgutils.unpack_tuple(builder, span, 2) for span in args)
        _require(context, builder, builder.icmp_unsigned("<=", size, available))
        cgutils.raw_memcpy(builder, to, start, size, 8)
        return context.get_dummy_value()

    return types.none(target, source), generate


@intrinsic
def clear(typing: Any, span: Any) -> Any:
    """Zeroes a span of eight-byte numbers."""

    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        data, size = cgutils.unpack_tuple(builder, args[0], 2)
        cgutils.memset(builder, data, builder.mul(size, size.type(8)), 0)
        return context.get_dummy_value()

    return types.none(span), generate


class Reference(types.Type):
    """The address of a named tuple, whose fields read as usual."""

    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"Reference({target.instance_class.__name__})")

    @property
    def key(self) -> Any:
        return self.target


@register_model(Reference)
class _ReferenceModel(models.PrimitiveModel):
    def __init__(self, manager: Any, reference: Reference) -> None:
        pointer = manager.lookup(reference.target).get_value_type().as_pointer()
        super().__init__(manager, reference, pointer)


@infer_getattr
class _Fields(AttributeTemplate):
    key = Reference

    def generic_resolve(self, reference: Reference, name: str) -> Any:
        return dict(zip(reference.target.fields, reference.target, strict=True)).get(name)


@lower_getattr_generic(Reference)
def _load_field(context: Any, builder: Any, reference: Reference, value: Any, name: str) -> Any:
    # Code that works through references loops over two seats or a few moves. Unrolling and
    # vectorising those loops gains nothing, and takes a third of the time to compile.
    builder.function.attributes.add("optsize")
    return builder.load(
        cgutils.gep_inbounds(builder, value, 0, reference.target.fields.index(name))
    )


def lightened(heavy: Any) -> Any:
    """The type that `lighten` gives: arrays become spans, and named tuples references."""
    if isinstance(heavy, types.Array):
        assert heavy.ndim == 1, "a span is flat"
        assert heavy.layout == "C", "a span has no gaps"
        return Span(heavy.dtype)
    if isinstance(heavy, types.BaseNamedTuple):
        return Reference(types.NamedTuple([lightened(t) for t in heavy], heavy.instance_class))
    return types.unliteral(heavy)


def _lighten_value(
    context: Any, builder: Any, heavy: Any, value: Any, keep: Any = cgutils.alloca_once_value
) -> Any:
    """`keep` stores each named tuple, and gives its address."""
    if isinstance(heavy, types.Array):
        array = context.make_array(heavy)(context, builder, value)
        return cgutils.make_anonymous_struct(builder, [array.data, array.nitems])
    if isinstance(heavy, types.BaseNamedTuple):
        fields = zip(heavy, cgutils.unpack_tuple(builder, value, len(heavy)), strict=True)
        members = [_lighten_value(context, builder, *field, keep) for field in fields]
        return keep(builder, cgutils.make_anonymous_struct(builder, members))
    return value


@intrinsic
def lighten(typing: Any, heavy: Any) -> Any:
    """A view of `heavy` that is one word to pass. It lasts until the calling function returns."""

    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return _lighten_value(context, builder, heavy, args[0])

    return lightened(heavy)(heavy), generate


@intrinsic
def pin(typing: Any, heavy: Any, memory: Any) -> Any:
    """Lightens a named tuple into an array of integers, and gives its address for `pinned`.

    The caller keeps both alive. That is how one call can work through many tuples.
    """

    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        array, used = context.make_array(memory)(context, builder, args[1]), 0

        def keep(builder: Any, struct: Any) -> Any:
            nonlocal used
            start, used = used, used + -(-context.get_abi_sizeof(struct.type) // 8)
            _require(
                context, builder, builder.icmp_unsigned(">=", array.nitems, array.nitems.type(used))
            )
            place = builder.gep(array.data, [array.nitems.type(start)])
            builder.store(struct, place := builder.bitcast(place, struct.type.as_pointer()))
            return place

        return builder.ptrtoint(
            _lighten_value(context, builder, heavy, args[0], keep), ir.IntType(64)
        )

    return types.int64(heavy, memory), generate


@intrinsic
def pinned(typing: Any, like: Any, address: Any) -> Any:
    """What `lighten` would give for the pinned tuple, which has the type of `like`."""

    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return builder.inttoptr(args[1], context.get_value_type(sig.return_type))

    return lightened(like)(like, types.int64), generate


def address_of(dispatcher: Any, sig: Any) -> int:
    """Compiles for `sig`, and gives the address that `call_address` takes."""
    dispatcher.compile(sig)
    result = dispatcher.overloads[sig.args]
    return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))


@intrinsic
def call_address(typing: Any, address: Any, arguments: Any) -> Any:
    """Calls a compiled function that returns an integer. Its exceptions pass through."""
    kinds = [types.int64 if isinstance(kind, types.Integer) else kind for kind in arguments]

    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        convention = context.call_conv
        pointer = convention.get_function_type(types.int64, kinds).as_pointer()
        given = zip(cgutils.unpack_tuple(builder, args[1]), arguments, kinds, strict=True)
        values = [context.cast(builder, *each) for each in given]
        callee = builder.inttoptr(args[0], pointer)
        status, result = convention.call_function(builder, callee, types.int64, kinds, values)
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return result

    return types.int64(types.int64, arguments), generate


@intrinsic
def call_c_address(typing: Any, address: Any, arguments: Any) -> Any:
    """Calls a C function, such as a ctypes callback, that takes and returns 64-bit integers."""

    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        word = ir.IntType(64)
        pointer = ir.FunctionType(word, [word] * len(arguments)).as_pointer()
        values = cgutils.unpack_tuple(builder, args[1], len(arguments))
        return builder.call(builder.inttoptr(args[0], pointer), values)

    return types.int64(types.int64, types.UniTuple(types.int64, len(arguments))), generate
