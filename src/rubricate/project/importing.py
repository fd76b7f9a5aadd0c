"""Imports a file or a folder as a session.

The readers are slow to load, so they are imported by `run`, which the app calls off its loop.
"""

import heapq
import random
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import KW_ONLY, dataclass, field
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
"""It holds the session, and what the person should be told of how it was read."""


class Stopped(Exception):
    pass


class UnnamedGrader(Exception):
    """The file is an audit's sheet, and nobody has said who filled it in."""


@dataclass(eq=False)
class Import:
    """An import that fails or is stopped stores nothing."""

    project: "Project"
    source: Path | BinaryIO
    """A stream must be seekable."""
    name: str
    columns: Iterable[str] = ()
    """Each is FIELD=NAME."""
    _: KW_ONLY
    skip_bad: bool = False
    sample: int | None = None
    seed: int | None = None
    grader: str | None = None
    """This is whoever filled the file in, if it is an audit's sheet. The default is the user."""
    asks: bool = False
    """The caller can ask who filled a sheet in, and so wants UnnamedGrader for no `grader`."""
    answers: int = field(default=0, init=False)
    """This many have been read so far."""
    _stopped: threading.Event = field(default_factory=threading.Event, init=False)

    def run(self) -> Imported:
        """Block until it is stored, or raise Stopped if another thread calls `stop` in time."""
        from rubricate.formats.importers.columns import column_choices
        from rubricate.formats.importers.formats import Reading
        from rubricate.runs.importing import Repeats, store_import

        db, chosen = self.project.db, column_choices(self.columns)
        with self._export() as export:
            if export and self.sample:
                raise UserError("An export comes back whole, so it takes no --sample.")
            if export:
                from rubricate.project.exports.merging import merge

                folder = self.source.resolve().parent if isinstance(self.source, Path) else None
                is_backup = folder == db.backups.resolve()
                info, notes = merge(db, export, self._check_stopped, is_backup=is_backup)
                info = self.project.memory.welcome_export(info, export.project())
                return self.project.open(info), notes
        if (rows := self._audit_sheet()) is not None:
            from rubricate.project.sent_audit import receive

            if self.asks and self.grader is None:
                raise UnnamedGrader
            return receive(self.project, self.name, rows, self.grader, in_app=self.asks)
        reading = Reading(self.source, self.name, chosen, self._check_stopped)
        repeats = Repeats(db, self.project.name)
        results = self._counted(repeats.left_out_of(reading.results(skip_bad=self.skip_bad)))
        kept = []
        if self.sample:
            seed = random.randrange(10**6) if self.seed is None else self.seed
            results = iter(uniform_sample(results, self.sample, seed))
            if self.answers > self.sample:
                out_of = f"{self.sample:,} of {self.answers:,} conversations"
                kept = [f"Kept a random {out_of}. --seed {seed} picks the same again."]
        if (first := next(results, None)) is None:  # the first result settles the title
            return self.project.session(repeats.found_in), [*repeats.notes(), "Nothing is new."]
        results = chain([first], results)
        session = store_import(db, reading.title, results, self._files(), self._check_stopped)
        told = [reading.summary, *reading.notes, *repeats.notes(), *kept]
        return self.project.open(self.project.memory.welcome(session)), told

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
            yield read_export(file, self.name, self._check_stopped) if file else None

    def _audit_sheet(self) -> "list[SheetRow] | None":
        from rubricate.formats.audit_sheet import read_audit_sheet
        from rubricate.formats.importers.contract import InputFile

        with self._file() as file:
            return read_audit_sheet(InputFile(file, self.name)) if file else None

    def _file(self) -> AbstractContextManager[BinaryIO | None]:
        """Open the source, unless it is a folder."""
        if not isinstance(self.source, Path):
            return nullcontext(self.source)
        return nullcontext() if self.source.is_dir() else open_file(self.source)

    def _files(self) -> list[Path]:
        if not isinstance(self.source, Path):
            return []
        return files_in(self.source) if self.source.is_dir() else [self.source]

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
