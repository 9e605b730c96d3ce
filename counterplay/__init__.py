"""Counterplay: game-playing agents, and a server that hosts them."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["AsyncClient", "Client", "MoveRequest"]

if TYPE_CHECKING:
    from counterplay.clients import AsyncClient, Client, MoveRequest
else:

    def __getattr__(name: str) -> object:
        # On first use, so that importing any other part of the package does not load gRPC.
        if name in __all__:
            return getattr(import_module("counterplay.clients"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
