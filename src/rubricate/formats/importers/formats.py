"""Reading a file or a folder, whose formats are told from their content."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

from rubricate.core.errors import UserError
from rubricate.core.files import files_in, open_file
from rubricate.core.messages import ToolCall
from rubricate.core.rows import BadRow
from rubricate.core.text import counted, one_line, storable
from rubricate.formats.importers import (
    atif,
    claude_code,
    codex,
    exchanges,
    gemini_cli,
    inspect_logs,
    langfuse,
    langsmith,
    lm_eval,
    message_lists,
    opentelemetry,
    pairs,
    promptfoo_results,
    tables,
    tau_bench,
)
from rubricate.formats.importers.contract import (
    ColumnChoices,
    ImportedResult,
    Importer,
    InputFile,
    Results,
    UnansweredRow,
)
from rubricate.formats.importers.errors import UnknownFormat
from rubricate.formats.importers.outcomes import moment_in
from rubricate.formats.importers.unknown import explained, refuse_other_binary
from rubricate.formats.importers.wrappers import forms_of
from rubricate.formats.suite.problems import LeftOut

_SESSION_LOGS: tuple[Importer, ...] = (claude_code, codex, gemini_cli)
IMPORTERS: tuple[Importer, ...] = (
    *(inspect_logs, promptfoo_results, tau_bench, lm_eval, atif, *_SESSION_LOGS),
    *(langfuse, langsmith, opentelemetry, exchanges, pairs, message_lists, tables),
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
        self._on_read = on_read
        self._format = ""
        self._joins_graders = False
        self._left_out = LeftOut()
        self._open = partial(
            InputFile, chosen=chosen, on_read=on_read, left_out=self._left_out, already_read=set()
        )
        self._counts: Counter[str] = Counter()

    @property
    def summary(self) -> str:
        """Say how much `results` has read."""
        counts = self._counts
        parts = [counted(counts[noun], noun) for noun in ("conversation", "turn", "tool call")]
        return f"Read {parts[0]}, {parts[1]} and {parts[2]}."

    def rows(self) -> Results:
        if not isinstance(self._source, Path):
            yield from self._read(self._source)
        elif self._source.is_dir():
            yield from self._read_folder(self._source)
        else:
            with open_file(self._source) as stream:
                yield from self._read(stream)
        self.notes += (f"Not carried over: {line}" for line in self._left_out.entries())

    def results(self, *, skip_bad: bool = False) -> Iterator[ImportedResult]:
        """Yield what `import` stores. One bad row refuses them all, unless `skip_bad` is set."""
        self._joins_graders = True
        first_skipped, counts = None, self._counts
        for row in self.rows():
            if isinstance(row, ImportedResult):
                self._count(row)
                yield row
                continue
            if not isinstance(row, UnansweredRow) and not skip_bad:
                way_round = "To import the other rows, give --skip-bad."
                raise UserError(f"{self.name}: {row}. Nothing was stored. {way_round}")
            first_skipped = first_skipped or row
            counts["skipped"] += 1
            if counts["skipped"] <= _LISTED or not isinstance(row, UnansweredRow):
                self.notes.append(f"Skipped {row}.")
        if not counts["conversation"]:
            cause = f" At {first_skipped}." if first_skipped else ""
            raise UserError(f"{self.name} is {self._format}, and holds no answers.{cause}")
        if counts["skipped"] > _LISTED:
            self.notes.append(f"Skipped {counts['skipped']:,} rows in all.")
        if counts["guessed"]:
            guessed = counted(counts["guessed"], "conversation")
            self.notes.append(f"Had to guess in {guessed}. The filter `guessed` lists them.")

    def _count(self, result: ImportedResult) -> None:
        parts = (part for answer in result.answers for part in answer.parts)
        if result.other:
            self._count(result.other)
        self._counts["conversation"] += 1
        self._counts["turn"] += len(result.answers)
        self._counts["tool call"] += sum(isinstance(part, ToolCall) for part in parts)
        self._counts["guessed"] += bool(result.guesses)

    def _read(self, stream: BinaryIO, in_folder: str | None = None) -> Results:
        name = in_folder or self.name
        given = self._open(stream, name, in_folder=in_folder, joins_graders=self._joins_graders)
        importer, file = _recognised(given)
        self._format = importer.NAME
        if file.chosen and importer not in (tables, message_lists):
            file.notes.append(f"--column is not used for {importer.NAME}.")
        for row in importer.read_file(file):
            self.title = self.title or storable(file.title)
            yield row
        self.notes += (note for note in file.notes if note not in self.notes)

    def _read_folder(self, folder: Path) -> Results:
        """A file in no known format is passed over. A fault in a known one is not."""
        passed_over: list[str] = []
        self.title, paths = storable(folder.resolve().name), files_in(folder)
        for path in sorted(paths, key=self._turn_to_read):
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

    def _turn_to_read(self, path: Path) -> tuple[float, int]:
        """Read agents' sessions last and oldest first, so that a copy comes after its original."""
        self._on_read()
        if path.suffix == ".jsonl":
            with open_file(path) as stream, suppress(UserError):  # it is reported when it is read
                file = InputFile(stream, path.name)
                if any(importer.recognises(file) for importer in _SESSION_LOGS):
                    start = next(filter(None, map(moment_in, file.samples)), 1)
                    return start, path.stat().st_size
        return 0, 0


def _recognised(file: InputFile) -> tuple[Importer, InputFile]:
    """Find the file's importer, and the form in which that reads it, or raise UnknownFormat."""
    refuse_other_binary(file)
    for form in forms_of(file):
        # A person who names columns has a table, whatever else its rows resemble.
        for importer in (tables, *IMPORTERS) if file.chosen else IMPORTERS:
            if importer.recognises(form):
                return importer, form
    raise explained(file)


def _from_file(row: ImportedResult | BadRow, name: str) -> ImportedResult | BadRow:
    if isinstance(row, BadRow):
        return replace(row, file=name)
    return replace(row, test=replace(row.test, columns={"file": name, **row.test.columns}))
