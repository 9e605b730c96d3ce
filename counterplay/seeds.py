"""Makes many unrelated seeds from one."""

import hashlib
import secrets


def fresh_seed() -> int:
    """Too many for an agent to try until one deals its hand, and still exact in any JSON reader."""
    return secrets.randbits(53)


def derive_seed(*parts: int | str) -> int:
    """A seed from 0 to 2**63 - 1, the same in every process and on every machine."""
    digest = hashlib.blake2b(repr(parts).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little") >> 1
