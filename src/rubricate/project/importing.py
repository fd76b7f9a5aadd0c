"""Importing a file or a folder as a session.

The readers are slow to load, so they are imported by `run`, which the app calls off its loop.
"""

import heapq
import random
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TypeVar

from rubricate.core.errors import UserError
from rubricate.core.files import files_in, open_file
from rubricate.formats.importers.errors import UnknownColumns as UnknownColumns
from rubricate.project.session import Session

if TYPE_CHECKING:
    from rubricate.formats.audit_sheet import SheetRow
    from rubricate.project.exports.export_file import ExportFile
    from rubricate.project.project import Project

T = TypeVar("T")

Imported = tuple[Session, Sequence[str]]
"""The session, and what the person should be told of how it was read."""


class Stopped(Exception):
    pass


class UnnamedGrader(Exception):
    """The file is an audit's sheet, and nobody has said who filled it in."""


class Import:
    """An import that fails or is stopped stores nothing."""

    def __init__(
        self,
        project: "Project",
        source: Path | BinaryIO,
        name: str,
        columns: Iterable[str] = (),
        *,
        skip_bad: bool = False,
        sample: int | None = None,
        seed: int | None = None,
        grader: str | None = None,
        asks: bool = False,
    ) -> None:
        """A stream must be seekable. Each of `columns` is FIELD=NAME.

        `grader` is whoever filled the file in, if it is an audit's sheet. With none it is the
        user's own, unless the caller `asks` them, and so wants UnnamedGrader.
        """
        self._project, self._db = project, project.db
        self._source = source
        self._name = name
        self._columns = columns
        self._skip_bad = skip_bad
        self._sample = sample
        self._grader, self._asks = grader, asks
        self._seed = random.randrange(10**6) if seed is None else seed
        self._stopped = threading.Event()
        self.answers = 0
        """How many have been read so far."""

    def run(self) -> Imported:
        """Block until it is stored, or raise Stopped if another thread calls `stop` in time."""
        from rubricate.formats.importers.columns import column_choices
        from rubricate.formats.importers.formats import Reading
        from rubricate.runs.importing import Repeats, store_import

        chosen = column_choices(self._columns)
        with self._export() as export:
            if export and self._sample:
                raise UserError("An export comes back whole, so it takes no --sample.")
            if export:
                from rubricate.project.exports.merging import merge

                is_backup = self._is_backup()
                info, notes = merge(self._db, export, self._check_stopped, is_backup=is_backup)
                info = self._project.memory.welcome_export(info, export.project())
                return self._project.open(info), notes
        if (rows := self._audit_sheet()) is not None:
            from rubricate.project.sent_audit import receive

            if self._asks and self._grader is None:
                raise UnnamedGrader
            return receive(self._project, self._name, rows, self._grader, in_app=self._asks)
        reading = Reading(self._source, self._name, chosen, self._check_stopped)
        repeats = Repeats(self._db, self._project.name)
        results = self._counted(repeats.left_out_of(reading.results(skip_bad=self._skip_bad)))
        kept = []
        if self._sample:
            results = iter(uniform_sample(results, self._sample, self._seed))
            if self.answers > self._sample:
                out_of = f"{self._sample:,} of {self.answers:,} conversations"
                kept = [f"Kept a random {out_of}. --seed {self._seed} picks the same again."]
        if (first := next(results, None)) is None:  # the first result settles the title
            return self._project.session(repeats.found_in), [*repeats.notes(), "Nothing is new."]
        results = chain([first], results)
        session = store_import(self._db, reading.title, results, self._files(), self._check_stopped)
        return self._project.open(self._project.memory.welcome(session)), [
            reading.summary,
            *reading.notes,
            *repeats.notes(),
            *kept,
        ]

    def is_export(self) -> bool:
        """Say whether the source is an export, which keeps its session's id and history."""
        with self._export() as export:
            return export is not None

    def stop(self) -> None:
        self._stopped.set()

    def _check_stopped(self) -> None:
        if self._stopped.is_set():
            raise Stopped

    @contextmanager
    def _export(self) -> Iterator["ExportFile | None"]:
        from rubricate.project.exports.export_file import read_export

        with self._file() as file:
            yield read_export(file, self._name, self._check_stopped) if file else None

    def _audit_sheet(self) -> "list[SheetRow] | None":
        from rubricate.formats.audit_sheet import read_audit_sheet
        from rubricate.formats.importers.contract import InputFile

        with self._file() as file:
            return read_audit_sheet(InputFile(file, self._name)) if file else None

    def _file(self) -> AbstractContextManager[BinaryIO | None]:
        """Open the source, unless it is a folder."""
        if not isinstance(self._source, Path):
            return nullcontext(self._source)
        return nullcontext() if self._source.is_dir() else open_file(self._source)

    def _files(self) -> list[Path]:
        if not isinstance(self._source, Path):
            return []
        return files_in(self._source) if self._source.is_dir() else [self._source]

    def _is_backup(self) -> bool:
        folder = self._db.backups.resolve()
        return isinstance(self._source, Path) and self._source.resolve().parent == folder

    def _counted(self, results: Iterable[T]) -> Iterator[T]:
        for result in results:
            self._check_stopped()
            self.answers += 1
            yield result


def uniform_sample(items: Iterable[T], size: int, seed: int) -> list[T]:
    """Choose `size` of the items in one pass, holding no more than that, and keep their order."""
    chance = random.Random(seed)
    chosen = heapq.nsmallest(size, enumerate(items), key=lambda _: chance.random())
    return [item for _, item in sorted(chosen, key=lambda pair: pair[0])]
