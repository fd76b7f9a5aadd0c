"""Ids, digests and timestamps."""

import hashlib
import os
from datetime import UTC, datetime

SHORT = 8
"""Characters of an id that are shown. Any unique prefix can be typed."""


def new_id() -> str:
    return os.urandom(10).hex()


def digest(*parts: str) -> str:
    """Make a stable id for some texts, however they would run together."""
    joined = "".join([f"{len(part)}:{part}" for part in parts])
    return hashlib.blake2b(joined.encode(errors="replace"), digest_size=10).hexdigest()


def short(full: str) -> str:
    """Give the form of a session's or a claim's id to show and to type."""
    head, dash, claim = full.partition("-")
    return head[:SHORT] + dash + claim


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")
