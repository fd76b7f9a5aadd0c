"""A zip archive whose members may be packed with zstd, read within limits on their size."""

import os
import struct
import zlib
from collections.abc import Collection
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import zstandard

from rubricate.core.errors import UserError
from rubricate.core.text import one_line

MAX_MEMBER_BYTES = 64_000_000
MAX_ARCHIVE_BYTES = 2_000_000_000

_ZSTANDARD = 93
_LOCAL_HEADER = struct.Struct("<26xHH")  # ends with the lengths of the name and the extra field
_DAMAGE = (
    *(BadZipFile, EOFError, OSError, RuntimeError, ValueError),
    *(struct.error, zlib.error, zstandard.ZstdError),
)


class Archive:
    """The file must be seekable, and is the caller's to close."""

    def __init__(self, file: BinaryIO, name: str) -> None:
        self.name = name
        self._file = file
        try:
            self._zipped = ZipFile(file)
        except _DAMAGE:
            raise UserError(f"{name}: is a zip archive that is cut short or damaged.") from None
        # Of members that share a name, the last one holds.
        self._members = {member.filename: member for member in self._zipped.infolist()}
        if sum(member.file_size for member in self._members.values()) > MAX_ARCHIVE_BYTES:
            raise UserError(f"{name}: unpacks to over the limit of {MAX_ARCHIVE_BYTES:,} bytes.")

    @property
    def members(self) -> Collection[str]:
        return self._members.keys()

    def place(self, member: str) -> str:
        """What an error calls a member."""
        return f"{self.name}: {one_line(member)}"

    def read(self, member: str) -> bytes:
        entry, place = self._members[member], self.place(member)
        if entry.file_size > MAX_MEMBER_BYTES:
            raise UserError(f"{place}: unpacks to over the limit of {MAX_MEMBER_BYTES:,} bytes.")
        try:
            return self._unpacked(entry)
        except _DAMAGE:
            raise UserError(f"{place}: is damaged, or packed in an unknown way.") from None

    def _unpacked(self, entry: ZipInfo) -> bytes:
        """No more than the size that the archive declares is ever unpacked."""
        if entry.compress_type in (ZIP_STORED, ZIP_DEFLATED):
            with self._zipped.open(entry) as stream:
                return stream.read(entry.file_size)
        if entry.compress_type != _ZSTANDARD:
            raise BadZipFile
        # `zipfile` reads zstd only from Python 3.14.
        self._file.seek(entry.header_offset)
        lengths = _LOCAL_HEADER.unpack(self._file.read(_LOCAL_HEADER.size))
        self._file.seek(sum(lengths), os.SEEK_CUR)
        packed = self._file.read(min(entry.compress_size, MAX_MEMBER_BYTES))
        frames = zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True)
        data = frames.read(entry.file_size)
        if zlib.crc32(data) != entry.CRC:
            raise BadZipFile
        return data
