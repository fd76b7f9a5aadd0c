"""What a coding agent is asked and how it is started, and the means to carry its sign-in over."""

import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import field
from pathlib import Path
from typing import Any

from rubricate.core.readonly import readonly

SECRET_FILES = (".env", ".env.*")
"""A review can't read these, since what an agent reads for itself is not masked."""


class Unconfinable(Exception):
    """The agent can't be run safely here. The message is a clause that says why."""


@readonly
class Call:
    prompt: str
    repository: Path | None
    """The one folder that the agent may read, in a review."""
    scratch: Path
    """A private folder that is removed after the call."""

    @property
    def folder(self) -> Path:
        return self.repository or self.scratch / "empty"


@readonly
class Launch:
    command: tuple[str, ...]
    input: str
    folder: Path | None
    variables: Mapping[str, str] = field(default_factory=dict)
    scratch: Path | None = None
    """The folder to remove when the program ends, even if Rubricate has been killed."""


def user_folder(variable: str, usual: str) -> Path:
    """The folder that an environment variable names, or else `usual` in the user's home."""
    return Path(os.environ.get(variable) or Path.home() / usual).absolute()


def read_settings(file: Path, parse: Callable[[str], Any], *names: str) -> dict[str, Any]:
    """Return those of the named settings that the user's file holds."""
    try:
        settings = parse(file.read_text(encoding="utf-8-sig"))
        return {name: settings[name] for name in names if name in settings}
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError) as error:
        # Going on without them could send the prompt to another server than the user's own.
        raise Unconfinable(f"{file} can't be read ({error})") from error


def share(file: Path, folder: Path) -> None:
    """Link the user's file into a folder. With a copy, a renewed token would be lost."""
    if file.exists():
        # On Windows, a symbolic link takes a privilege.
        link = os.link if sys.platform == "win32" else os.symlink
        link(file, folder / file.name)
