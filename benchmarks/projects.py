"""Whether a year of logs opens as quickly as a fortnight."""

import random
import shutil
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.report import Row, show
from benchmarks.rig import cost_of, medians
from rubricate.core.messages import text_parts
from rubricate.core.opinions import Source
from rubricate.core.records import AddedCriterion, Answer, Status
from rubricate.core.suite import Criterion, Test, Turn
from rubricate.formats.importers.contract import ImportedResult, ImportedVerdict
from rubricate.project.project import Project
from rubricate.runs.importing import store_import
from rubricate.store import writes

WEEKS, CONVERSATIONS = 52, 1924
CRITERIA = tuple(Criterion(f"Follows policy {number}") for number in range(10))
_TABLES = (
    *("sessions", "sources", "candidates", "tests", "results", "answers", "opinions"),
    *("added_criteria", "criterion_versions", "verdicts", "result_tallies", "tallies"),
)
_IDS = ("id", "session_id", "result_id", "answer_id", "claim_id", "fingerprint")


def _conversations() -> Iterator[ImportedResult]:
    chance = random.Random(0)
    for number in range(CONVERSATIONS):
        test = Test(f"chat-{number}", (Turn(f"Where is order {number}?", CRITERIA),))
        answer = Answer(turn=0, status=Status.COMPLETE, parts=text_parts("It ships today."))
        labels = [
            ImportedVerdict(0, n, Source.JUDGE, "j", chance.random() > 0.1)
            for n in range(len(CRITERIA))
        ]
        yield ImportedResult(test=test, model="bot", answers=[answer], labels=labels)


def _store_a_week(path: Path) -> None:
    with closing(Project(path, name="bot")) as project:
        session = project.memory.welcome(store_import(project.db, "week", _conversations()))
        added = [AddedCriterion(criterion=criterion, author="ana") for criterion in CRITERIA]
        project.db.write_now(lambda db: writes.add_criteria(db, session.id, added))


def _copy_the_week(path: Path, weeks: range) -> None:
    """Copy the first week's rows under other ids, which is quicker than importing them."""
    with closing(sqlite3.connect(path)) as db, db:
        for table in _TABLES:
            names = [row[1] for row in db.execute(f"PRAGMA table_info({table})")]
            renamed = set(_IDS) - ({"id"} if table == "criterion_versions" else set())
            columns = ", ".join(f"?1 || {name}" if name in renamed else name for name in names)
            key = next(name for name in names if name in renamed)
            # A copy's ids are longer than the first week's.
            first = f"length({key}) = (SELECT min(length({key})) FROM {table})"
            db.execute(f"CREATE TEMP TABLE week AS SELECT * FROM {table} WHERE {first}")
            for week in weeks:
                db.execute(f"INSERT INTO {table} SELECT {columns} FROM week", [f"{week:02x}"])
            db.execute("DROP TABLE week")


def measure() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        few, many = Path(folder, "few"), Path(folder, "many")

        def opening(home: Path) -> float:
            return cost_of(
                sys.executable, "-m", "rubricate", "project", "bot", home=home
            ).cpu_seconds

        _store_a_week(few / "rubricate.db")
        _copy_the_week(few / "rubricate.db", range(1, 2))
        opening(few)
        _copy_the_week(path := shutil.copytree(few, many) / "rubricate.db", range(2, WEEKS))
        first = opening(many)
        small, large = medians(lambda: opening(few), lambda: opening(many))
        with closing(Project(path)) as project:
            points = project.trends.of_project("bot").criteria[0].points
        assert [point.counts.decided for point in points] == [CONVERSATIONS] * WEEKS
    yield Row(
        f"Opening a project of {WEEKS} sessions and {WEEKS * CONVERSATIONS:,} conversations, "
        "against one of two sessions",
        large / small,
        2,
        f"{large:.2f} s of CPU against {small:.2f}; counting 50 new sessions took "
        f"{first:.1f} s, once",
    )


if __name__ == "__main__":
    show(measure())
