"""All that talks to Numba's internals, so that rules and search read as ordinary Python."""

from counterplay.jit.compile import Floats, Ints, compiled, inlined, kernel

__all__ = ["Floats", "Ints", "compiled", "inlined", "kernel"]
