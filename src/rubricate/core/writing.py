"""Write a file whole or not at all."""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from rubricate.core.errors import UserError
from rubricate.core.ids import new_id


def write_whole(path: Path, pieces: Iterable[str | bytes]) -> None:
    """Replace a file only once all of the new one is written."""
    data = (piece.encode() if isinstance(piece, str) else piece for piece in pieces)
    try:
        if path.exists() and not path.is_file():  # a pipe or a device can't be swapped
            with path.open("wb") as device:
                device.writelines(data)
            return
        target = path.resolve()
        _remove_abandoned_drafts(target.parent.resolve(strict=True))  # a lock would create it
        draft = target.with_name(f".{new_id()}.rubricate.part")
        lock = draft.with_suffix(".lock")
        try:
            with FileLock(lock):
                with draft.open("wb") as file:
                    with suppress(OSError):  # a file that was made private stays so
                        shutil.copymode(target, draft)
                    file.writelines(data)
                    file.flush()
                    os.fsync(file.fileno())  # a backup must be on disk before its source is deleted
                draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
            lock.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"Can't write {path}: {error.strerror}.") from error


def _remove_abandoned_drafts(folder: Path) -> None:
    """A draft's lock is held while it is written, so one with a free lock was left by a kill."""
    for lock in folder.glob(".*.rubricate.lock"):
        with suppress(OSError):  # a lock that is held raises one too
            with FileLock(lock, timeout=0):
                lock.with_suffix(".part").unlink(missing_ok=True)
            lock.unlink(missing_ok=True)
