"""What an importer is given, and what it hands over.

To add a format, write a module that meets `Importer`, and list it in `formats.IMPORTERS`.
"""

import re
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath
from typing import Any, BinaryIO, Protocol

from rubricate.core.claims import Preference
from rubricate.core.errors import UserError
from rubricate.core.files import ZIP_SIGNATURE, text_chunks
from rubricate.core.opinions import Source
from rubricate.core.readonly import readonly
from rubricate.core.records import Answer
from rubricate.core.rows import BadRow, FileRow, RowPlace, rows_in
from rubricate.core.suite import Test
from rubricate.formats.suite.other_formats import HEAD_BYTES
from rubricate.formats.suite.problems import LeftOut, UnreadableError
from rubricate.formats.suite.table import NameTest, TableHeader, find_header, opening, read_table
from rubricate.formats.suite.workbook import SheetText, is_workbook, sheets_in

UNNAMED = "imported"
"""The model that answered, or the person who graded, where the file does not say."""
EMPTY_ANSWER = "The imported answer is empty."

_SAMPLED_ROWS = 20
_SAMPLED_BYTES = 2**22
_JSON_START = re.compile(r"""\{|\[\s*+(?:["'{\[\]\d]|$)""")

ColumnChoices = Sequence[tuple[str, str]]
"""Each field and column name that the person gave with --column."""


@readonly
class ImportedVerdict:
    """One verdict on one criterion. With `met` None, `reason` says why there is none."""

    turn: int
    criterion: int
    source: Source
    author: str
    met: int | None
    """True or false, or a rating."""
    reason: str | None = None


@readonly
class ImportedVote:
    source: Source
    author: str
    value: Preference


@readonly
class ImportedResult:
    """Results with equal tests are shown side by side, and a model's second is a repeat."""

    test: Test
    model: str
    answers: Sequence[Answer]
    """One for each turn, from the first. They are chained together when they are stored."""
    labels: Sequence[ImportedVerdict] = ()
    notes: Sequence[tuple[str, str]] = ()
    """People's notes on the last answer as a whole, each with its author."""
    prompt: str | None = None
    """Which of the test's rival prompts was asked."""
    row: FileRow | None = None
    """The row that holds all of it, which `score` writes back."""
    logged_at: str | None = None
    """When the conversation began, by its log, as an ISO time in UTC."""
    guesses: Sequence[str] = ()
    """A sentence for each guess that was made in rebuilding it."""
    raw: Sequence[Any] = ()
    """The records that it was rebuilt from."""
    other: "ImportedResult | None" = None
    """The second of a pair of answers, of which this is the first."""
    votes: Sequence[ImportedVote] = ()


Results = Iterator[ImportedResult | BadRow]
"""What is read from a file, in its order."""


class UnansweredRow(BadRow):
    """A row that is sound but holds no answer. Unlike other bad rows, it refuses no import."""


@dataclass
class InputFile:
    """A seekable file. It may be of any size, so an importer reads it a row at a time."""

    stream: BinaryIO
    name: str
    chosen: ColumnChoices = ()
    on_read: Callable[[], None] = lambda: None
    """Called often while the file is read. It may raise, to stop the import."""
    in_folder: str | None = None
    """Its path within the folder that is being imported."""
    inner_rows: list[FileRow] | None = None
    """Set where the file is one object, and the rows lie within it."""
    title: str = ""
    notes: list[str] = field(default_factory=list)
    """Sentences that tell the person how the file was read."""
    left_out: LeftOut = field(default_factory=LeftOut)
    already_read: set[Hashable] = field(default_factory=set)
    """What a folder's earlier files held, so that a copy of it is not graded again."""
    joins_graders: bool = False
    """Whether a table's rows for several graders of one answer become one result."""

    def __post_init__(self) -> None:
        self.title = self.title or PurePath(self.name).stem

    @cached_property
    def head(self) -> bytes:
        self.stream.seek(0)
        return self.stream.read(HEAD_BYTES)

    @property
    def is_zip(self) -> bool:
        return self.head.startswith(ZIP_SIGNATURE)

    @cached_property
    def opening(self) -> str:
        return "" if self.is_zip else opening(self.chunks())

    @cached_property
    def sheets(self) -> dict[str, SheetText]:
        """Give a workbook's sheets by name. Text that is not JSON is one sheet, with no name."""
        if self.is_zip:
            return sheets_in(self.stream, self.name) if is_workbook(self.stream) else {}
        return {} if self.is_json else {"": self.chunks}

    @cached_property
    def is_json(self) -> bool:
        """A CSV file's cell may hold a line of JSON, and JSON Lines may have a stray first line."""
        lines = [line.strip() for line in self.opening.split("\n", _SAMPLED_ROWS)[:_SAMPLED_ROWS]]
        starts = [bool(_JSON_START.match(line)) for line in lines if line]
        # Within a quoted cell, each quote is doubled.
        objects = sum(line.startswith('{"') and not line.startswith('{""') for line in lines)
        return any(starts[:1]) or 2 * objects >= len(starts) > 0

    @property
    def first_rows(self) -> list[FileRow | BadRow]:
        return self._sample[0]

    @property
    def samples(self) -> list[dict[str, Any]]:
        """Give the fields of the first few JSON rows, to tell the format by."""
        return [row.fields for row in self.first_rows if isinstance(row, FileRow)]

    @property
    def document(self) -> dict[str, Any] | None:
        """Give the file's JSON object, if it has only one."""
        return self.samples[0] if len(self.first_rows) == 1 and self.samples else None

    def headers(self, is_known: NameTest, is_needed: NameTest) -> dict[str, TableHeader]:
        """Find the header of each sheet that has a needed column."""
        openings = {sheet: opening(text()) for sheet, text in self.sheets.items()}
        found = {sheet: find_header(text, is_known, is_needed) for sheet, text in openings.items()}
        return {sheet: header for sheet, header in found.items() if header}

    def rows(self, headers: Mapping[str, TableHeader] | None = None) -> Iterator[FileRow | BadRow]:
        """Yield the JSON rows, or those below these sheets' headers. Passes can't overlap."""
        sample, is_whole = self._sample
        json_rows = sample if is_whole else self._json_rows()
        for row in self._sheet_rows(headers) if headers else json_rows:
            self.on_read()
            yield row

    def chunks(self) -> Iterator[str]:
        self.stream.seek(0)
        for chunk in text_chunks(self.stream, self.name):
            self.on_read()
            yield chunk

    def id_at(self, place: RowPlace) -> str:
        """Name a row that has no id of its own."""
        return f"{self.in_folder}:{place.id}" if self.in_folder else place.id

    @cached_property
    def _sample(self) -> tuple[list[FileRow | BadRow], bool]:
        """Read the first rows, and say whether they are all."""
        rows: list[FileRow | BadRow] = []
        for row in self._json_rows() if self.is_json else ():
            rows.append(row)
            is_large = len(rows) > 1 and not self.inner_rows and self.stream.tell() > _SAMPLED_BYTES
            if is_large or len(rows) == _SAMPLED_ROWS:
                return rows, False
        return rows, True

    def _json_rows(self) -> Iterator[FileRow | BadRow]:
        if self.inner_rows is not None:
            return iter(self.inner_rows)
        # Python's own JSON writer gives NaN for a data frame's empty cell.
        return rows_in(self.chunks(), nan_as_null=True)

    def _sheet_rows(self, headers: Mapping[str, TableHeader]) -> Iterator[FileRow | BadRow]:
        try:
            for sheet, header in headers.items():
                yield from read_table(self.sheets[sheet](), header)
        except UnreadableError as error:
            raise UserError(f"{self.name}: line {error.problem.line}: {error}") from None


class Importer(Protocol):
    """A module that reads one format."""

    NAME: str
    """What a file of this format is, such as "a Codex session"."""

    def recognises(self, file: InputFile) -> bool:
        """Say whether the file is in this format, by its content and never by its name."""

    def read_file(self, file: InputFile) -> Results:
        """Yield each result. `import` stops at a bad row, and `score` passes over it.

        What is dropped goes in `file.left_out`. A fault in the whole file raises UserError.
        """
