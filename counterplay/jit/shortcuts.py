"""Leaves out the steps of Numba's compiler and cache that the package's own code does not need."""

from typing import Any

from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.runtime import rtsys


class _LinkedOnly(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class HelperCompiler(Compiler):
    """For a function that Python never calls: it is optimised once, as part of its kernel.

    Numba would optimise it and make machine code for it, and again for each caller in between.
    """

    def compile_extra(self, function: Any) -> Any:
        state = self.state
        state.library = _LinkedOnly(state.targetctx.codegen(), function.__qualname__)
        state.flags.no_compile = True
        # Callers find it by its entry point, which must be a built-in method and is never called.
        result, key = super().compile_extra(function), object().__dir__
        state.targetctx.insert_user_function(key, result.fndesc, [result.library])
        return result._replace(entry_point=key)


class QuickCache(FunctionCache):
    """Loads machine code without first importing all that compiling it would take."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)
