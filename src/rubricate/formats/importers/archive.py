"""Reads a zip archive, whose members may be packed with zstd, within limits on their size."""

import sys
import zlib
from contextlib import suppress
from functools import partial
from typing import BinaryIO

from rubricate.core.errors import UserError
from rubricate.core.text import one_line

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

MAX_MEMBER_BYTES = 64_000_000
MAX_ARCHIVE_BYTES = 2_000_000_000

_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_ZSTANDARD)
_STEP = 4096
"""`zipfile` unpacks all the zstd that it has read, so small reads bound a member that lies."""
_DAMAGE = (zipfile.BadZipFile, EOFError, OSError, RuntimeError, ValueError, zlib.error, ZstdError)


class Archive:
    """The file must be seekable, and is the caller's to close."""

    def __init__(self, file: BinaryIO, name: str) -> None:
        self.name = name
        try:
            self._zipped = zipfile.ZipFile(file)
        except _DAMAGE:
            raise UserError(f"{name}: is a zip archive that is cut short or damaged.") from None
        # Of members that share a name, the last one holds.
        self.members = {member.filename: member for member in self._zipped.infolist()}
        if sum(member.file_size for member in self.members.values()) > MAX_ARCHIVE_BYTES:
            raise UserError(f"{name}: unpacks to over the limit of {MAX_ARCHIVE_BYTES:,} bytes.")

    def place(self, member: str) -> str:
        """Name a member for an error."""
        return f"{self.name}: {one_line(member)}"

    def read(self, member: str) -> bytes:
        entry, place = self.members[member], self.place(member)
        if entry.file_size > MAX_MEMBER_BYTES:
            raise UserError(f"{place}: unpacks to over the limit of {MAX_MEMBER_BYTES:,} bytes.")
        with suppress(*_DAMAGE), self._zipped.open(entry) as stream:
            if entry.compress_type in _METHODS:
                return b"".join(iter(partial(stream.read, _STEP), b""))
        raise UserError(f"{place}: is damaged, or packed in an unknown way.")
