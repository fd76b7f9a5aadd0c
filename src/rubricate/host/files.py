"""Writing a file so that a failure loses nothing."""

import os
from collections.abc import Iterable
from pathlib import Path

from rubricate.domain.errors import UserError


def write_whole(path: Path, pieces: Iterable[str], *, sparing: Path) -> None:
    """Replace a file only once all of the new one is written. `sparing` is never replaced."""
    data = (piece.encode() for piece in pieces)
    try:
        if path.exists() and not path.is_file():  # a pipe or a device can't be swapped
            with path.open("wb") as device:
                device.writelines(data)
            return
        target = path.resolve()
        if target == sparing.resolve():
            raise UserError(f"{path} is the database itself. Name another file.")
        draft = target.with_name(f".{target.name}.{os.getpid()}.part")
        try:
            with draft.open("wb") as file:
                file.writelines(data)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"Can't write {path}: {error.strerror}.") from error
