"""The user's files: their paths as typed, and their bytes as text."""

import io
import os
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO

import webencodings

from rubricate.core.errors import UserError

ZIP_SIGNATURE = b"PK\x03\x04"
_CHUNK_BYTES = 2**16


class NotText(UserError):
    pass


def text_chunks(stream: BinaryIO, name: str, errors: str = "strict") -> Iterator[str]:
    """Decode UTF-8, or what a byte-order mark says, with every line ending as a newline."""
    blocks = iter(partial(stream.read, _CHUNK_BYTES), b"")
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    try:
        chunks, _ = webencodings.iter_decode(blocks, webencodings.UTF8, errors=errors)
        yield from map(newlines.decode, chunks)
    except UnicodeError:
        raise NotText(f"{name}: is not UTF-8 or UTF-16 text. Save it as UTF-8.") from None
    yield newlines.decode("", final=True)


def decode(data: bytes, name: str) -> str:
    return "".join(text_chunks(io.BytesIO(data), name))


def read_text(stream: BinaryIO, name: str, limit: int, errors: str = "strict") -> str:
    return joined(text_chunks(stream, name, errors), limit)


def joined(chunks: Iterable[str], limit: int) -> str:
    """Join chunks up to one character past `limit`, so that the caller can refuse them unread."""
    kept, size = [], 0
    for chunk in chunks:
        kept.append(chunk[: limit + 1 - size])
        if (size := size + len(chunk)) > limit:
            break
    return "".join(kept)


def lines_in(chunks: Iterable[str]) -> Iterator[str]:
    """Yield each line with its newline. Unlike `splitlines`, it breaks at nothing else."""
    started: list[str] = []
    for chunk in chunks:
        *ended, rest = chunk.split("\n")
        for line in ended:
            yield "".join([*started, line, "\n"])
            started.clear()
        started.append(rest)
    if last := "".join(started):
        yield last


def open_file(path: Path) -> BinaryIO:
    try:
        return path.open("rb")
    except OSError as error:
        raise UserError(f"{path}: cannot be read: {error.strerror}.") from None


def files_in(folder: Path) -> list[Path]:
    """List files at any depth, less hidden ones, Office's lock files, and links that lead out."""
    root, listed = folder.resolve(), sorted(folder.rglob("*"))
    found = (path for path in listed if path.is_file() and path.resolve().is_relative_to(root))
    return [
        path
        for path in found
        if not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
    ]


def typed_path(text: str) -> Path:
    """`~` is expanded. `Path.expanduser` would raise on a file named `~draft.yaml`."""
    return Path(os.path.expanduser(text))  # noqa: PTH111
