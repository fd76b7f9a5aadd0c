"""Paths as people type them."""

import os
from pathlib import Path


def typed_path(text: str) -> Path:
    """`~` is expanded. `Path.expanduser` would raise on a file named `~draft.yaml`."""
    return Path(os.path.expanduser(text))  # noqa: PTH111
