"""TLS and a token for a connection, as its address asks for them.

Nothing is taken from the environment unasked: a tournament's entrants may be strangers' servers.
"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

import grpc

from counterplay.credentials import checked_token, read_certificates, tokens_in_file
from counterplay.errors import quote, suggest
from counterplay.specs import bad_option

_FILE_OPTIONS = ("ca_file", "token_file")

Stub = TypeVar("Stub")


class Endpoint(NamedTuple):
    target: str  # the address without its scheme and options
    tls: grpc.ChannelCredentials | None
    token: str | None

    @classmethod
    def parse(cls, address: str, token: str | None = None) -> Self:
        """Reads `[grpc[s]://]TARGET[?ca_file=PATH&token_file=PATH]`. That file outranks `token`."""
        target, files = split_address(address)
        scheme, _, rest = target.partition("://")
        if not target or target.isdecimal() or scheme.lower() in ("http", "https"):
            raise bad_option(
                f"address: give HOST:PORT, as in the server's line 'listening on', "
                f"not {quote(target)}"
            )
        tls = None
        if scheme.lower() == "grpcs":
            trusted = read_certificates(files["ca_file"]) if "ca_file" in files else None
            tls = grpc.ssl_channel_credentials(trusted)
        elif "ca_file" in files:
            raise bad_option("ca_file goes with an address that starts with grpcs://")
        if "token_file" in files:
            token = tokens_in_file(files["token_file"])[0]
        elif token is not None:
            token = checked_token(token, "token")
        if scheme.lower() in ("grpc", "grpcs"):
            target = rest.replace(f",{scheme}://", ",")  # each replica in a list may repeat it
        return cls(target, tls, token)

    def open(self, target: str, options: Sequence[tuple[str, Any]]) -> grpc.Channel:
        if self.tls is None:
            return grpc.insecure_channel(target, options)
        return grpc.secure_channel(target, self.tls, options)

    def open_async(self, target: str, options: Sequence[tuple[str, Any]]) -> grpc.aio.Channel:
        if self.tls is None:
            return grpc.aio.insecure_channel(target, options)
        return grpc.aio.secure_channel(target, self.tls, options)

    def sign(self, stub: Stub) -> Stub:
        """Has every call send the token. gRPC's call credentials would start a thread for each."""
        if self.token:
            metadata = (("authorization", f"Bearer {self.token}"),)
            for name, call in vars(stub).items():
                setattr(stub, name, partial(call, metadata=metadata))
        return stub


def split_address(address: str) -> tuple[str, dict[str, Path]]:
    """What comes before the options, and the whole path that each option gives."""
    target, _, query = address.strip().partition("?")
    files = {}
    for item in filter(None, query.split("&")):
        key, equals, path = item.partition("=")
        if not equals:  # it may be a token, and so is not quoted
            raise bad_option("an address's options are written ?ca_file=PATH&token_file=PATH")
        if key not in _FILE_OPTIONS:
            raise bad_option(
                f"an address has no option {quote(key)}; {suggest(key, _FILE_OPTIONS)}"
            )
        files[key] = Path(path).expanduser().absolute()
    return target, files
