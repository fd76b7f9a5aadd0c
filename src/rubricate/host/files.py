"""Files on the user's machine: where state is kept, and editing one."""

import io
import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import click
from platformdirs import user_data_path

from rubricate.core.errors import UserError
from rubricate.core.files import typed_path

_PACKAGE = Path(__file__).resolve().parents[1]


def home() -> Path:
    """Give the folder for the config, the database and downloaded models. It may not exist yet."""
    chosen = os.environ.get("RUBRICATE_HOME")
    return typed_path(chosen) if chosen else user_data_path("rubricate", appauthor=False)


def config_file() -> Path:
    return home() / "config.toml"


def default_database() -> Path:
    return home() / "rubricate.db"


def bundled(folder: str) -> Path:
    """Find a folder that a wheel holds inside the package, and a checkout at its top level."""
    packaged = _PACKAGE / "bundled" / folder
    return packaged if packaged.is_dir() else _PACKAGE.parents[1] / folder


def standard_input() -> BinaryIO:
    return sys.stdin.buffer if sys.stdin else io.BytesIO()


def recall_choices() -> dict[str, str]:
    """Give the choices that were last made on the new-session screen."""
    with suppress(OSError, ValueError, AttributeError):
        stored = json.loads((home() / "recent.json").read_bytes())
        return {key: value for key, value in stored.items() if isinstance(value, str)}
    return {}


def remember_choices(**choices: str) -> None:
    """This is only a convenience, so a home folder that can't be written stops nothing."""
    with suppress(OSError):
        home().mkdir(parents=True, exist_ok=True)
        (home() / "recent.json").write_text(
            json.dumps(recall_choices() | choices), encoding="ascii"
        )


def edit_text(text: str) -> str | None:
    """Give the text as saved in $VISUAL or $EDITOR, or None if it was left as it was."""
    try:
        edited = click.edit(text + "\n", extension=".md", require_save=False)
    except click.ClickException as error:
        raise UserError(f"{error.message}. Set EDITOR to an editor that you have.") from error
    return None if edited is None or edited.strip() == text.strip() else edited.strip()
