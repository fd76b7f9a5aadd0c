"""Where the user's state and the app's own files are."""

import os
from pathlib import Path

from platformdirs import user_data_path

from rubricate.domain.paths import typed_path

_PACKAGE = Path(__file__).resolve().parents[1]


def home() -> Path:
    """The folder for the config, the database and downloaded models. It may not exist yet."""
    chosen = os.environ.get("RUBRICATE_HOME")
    return typed_path(chosen) if chosen else user_data_path("rubricate", appauthor=False)


def bundled(folder: str) -> Path:
    """A folder that a wheel holds inside the package, and a checkout at its top level."""
    packaged = _PACKAGE / "bundled" / folder
    return packaged if packaged.is_dir() else _PACKAGE.parents[1] / folder
