"""Reading a file or a folder, whose formats are told from their content."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from rubricate.core.errors import UserError
from rubricate.core.files import files_in, open_file
from rubricate.core.rows import BadRow
from rubricate.core.text import counted, one_line, storable
from rubricate.formats.importers import (
    atif,
    claude_code,
    codex,
    exchanges,
    inspect_logs,
    langfuse,
    lm_eval,
    message_lists,
    opentelemetry,
    promptfoo_results,
    tables,
    tau_bench,
)
from rubricate.formats.importers.contract import (
    ColumnChoices,
    ImportedResult,
    Importer,
    InputFile,
    UnansweredRow,
)
from rubricate.formats.importers.errors import UnknownFormat
from rubricate.formats.importers.unknown import explained, refuse_other_binary
from rubricate.formats.importers.wrappers import frame_rows, inner_tables

IMPORTERS: tuple[Importer, ...] = (
    *(inspect_logs, promptfoo_results, tau_bench, lm_eval, atif, claude_code, codex),
    *(langfuse, opentelemetry, exchanges, message_lists, tables),
)
"""The first that recognises a file reads it."""

_LISTED = 5
"""Notes of one kind, after which the rest are only counted."""


class Reading:
    """One pass over a file, a folder or a seekable stream.

    `title` is set by the first row, and `notes` is whole after the last.
    """

    def __init__(
        self,
        source: Path | BinaryIO,
        name: str,
        chosen: ColumnChoices = (),
        on_read: Callable[[], None] = lambda: None,
    ) -> None:
        self.name = name
        self.title = ""
        self.notes: list[str] = []
        self._source = source
        self._chosen = chosen
        self._on_read = on_read
        self._format = ""

    def rows(self) -> Iterator[ImportedResult | BadRow]:
        if not isinstance(self._source, Path):
            yield from self._read(self._source)
        elif self._source.is_dir():
            yield from self._read_folder(self._source)
        else:
            with open_file(self._source) as stream:
                yield from self._read(stream)

    def results(self) -> Iterator[ImportedResult]:
        """One bad row refuses them all, since figures from the rest could mislead."""
        first_skipped, skipped, found = None, 0, False
        for row in self.rows():
            if isinstance(row, UnansweredRow):
                first_skipped, skipped = first_skipped or row, skipped + 1
                if skipped <= _LISTED:
                    self.notes.append(f"Skipped {row}.")
            elif isinstance(row, BadRow):
                raise UserError(f"{self.name}: {row}. Nothing was stored.")
            else:
                found = True
                yield row
        if not found:
            cause = f" At {first_skipped}." if first_skipped else ""
            raise UserError(f"{self.name} is {self._format}, and holds no answers.{cause}")
        if skipped > _LISTED:
            self.notes.append(f"Skipped {skipped:,} rows in all.")

    def _read(
        self, stream: BinaryIO, in_folder: str | None = None
    ) -> Iterator[ImportedResult | BadRow]:
        given = InputFile(stream, in_folder or self.name, self._chosen, self._on_read, in_folder)
        importer, file = recognised(given)
        self._format = importer.NAME
        if self._chosen and importer not in (tables, message_lists):
            file.notes.append(f"--column is not used for {importer.NAME}.")
        for row in importer.read_file(file):
            self.title = self.title or storable(file.title)
            yield row
        left_out = (f"Not carried over: {line}" for line in file.left_out.entries())
        self.notes += (note for note in (*file.notes, *left_out) if note not in self.notes)

    def _read_folder(self, folder: Path) -> Iterator[ImportedResult | BadRow]:
        """A file in no known format is passed over. A fault in a known one is not."""
        passed_over: list[str] = []
        self.title, paths = storable(folder.resolve().name), files_in(folder)
        for path in paths:
            name, answers = storable(path.relative_to(folder).as_posix()), 0
            try:
                with open_file(path) as stream:
                    for row in self._read(stream, name):
                        answers += isinstance(row, ImportedResult)
                        yield _from_file(row, name)
            except UnknownFormat as unknown:
                passed_over.append(unknown.finding)
            else:
                passed_over += [] if answers else [f"{name} holds no answers."]
        if len(passed_over) == len(paths):
            causes = "".join(f" {one_line(cause, 300)}" for cause in passed_over[:1])
            held = counted(len(paths), "file")
            raise UserError(f"{self.name} is a folder of {held}, with no answers to read.{causes}")
        self.notes += (f"Passed over: {cause}" for cause in passed_over[: _LISTED * 4])
        if len(passed_over) > _LISTED * 4:
            self.notes.append(f"Passed over {len(passed_over):,} files in all.")


def recognised(file: InputFile) -> tuple[Importer, InputFile]:
    """The file's importer, and the file as that should read it. Raises UnknownFormat."""
    refuse_other_binary(file)
    for form in _forms(file):
        # A person who names columns has a table, whatever else its rows resemble.
        for importer in (tables, *IMPORTERS) if file.chosen else IMPORTERS:
            if importer.recognises(form):
                return importer, form
    raise explained(file)


def _forms(file: InputFile) -> Iterator[InputFile]:
    """The file as it is, and then as each list of rows within its one object."""
    document = file.document or {}
    if rows := frame_rows(document):
        yield replace(file, inner_rows=rows)
    yield file
    for rows in inner_tables(document):
        yield replace(file, inner_rows=rows)


def _from_file(row: ImportedResult | BadRow, name: str) -> ImportedResult | BadRow:
    if isinstance(row, BadRow):
        return replace(row, file=name)
    return replace(row, test=replace(row.test, columns={"file": name, **row.test.columns}))
