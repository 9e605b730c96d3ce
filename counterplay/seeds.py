"""Makes many unrelated seeds from one."""

import hashlib


def derive_seed(*parts: int | str) -> int:
    """A seed from 0 to 2**63 - 1, the same in every process and on every machine."""
    digest = hashlib.blake2b(repr(parts).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little") >> 1
