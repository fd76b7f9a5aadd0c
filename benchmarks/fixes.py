"""Fix prompts and the findings screen, as a session, a test and an answer grow."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.report import Row, show
from rubricate.core.messages import text_parts
from rubricate.core.opinions import Source
from rubricate.core.records import Answer, Status
from rubricate.core.suite import Criterion, Test, Turn
from rubricate.formats.importers.contract import ImportedResult, ImportedVerdict
from rubricate.project.project import Project
from rubricate.project.session import Session
from rubricate.runs.importing import store_import
from tests.support.terminal import RUBRICATE, Terminal

_SHORT = "Your order ships today, and should be with you by Friday."


def _result(number: int, criteria: int, turns: int, text: str) -> ImportedResult:
    """The judge finds every criterion missed. Tests share them, and turns do not."""
    asked, answers = [], list[Answer]()
    for turn in range(turns):
        listed = tuple(Criterion(f"Makes point {turn}.{n}.") for n in range(criteria))
        asked.append(Turn(f"Where is order {number}?", listed))
        follows = answers[-1].id if answers else None
        answers.append(
            Answer(turn=turn, status=Status.COMPLETE, parts=text_parts(text), follows=follows)
        )
    labels = [
        ImportedVerdict(turn, n, Source.JUDGE, "judge", False, "The answer does not say so.")
        for turn in range(turns)
        for n in range(criteria)
    ]
    return ImportedResult(Test(f"order-{number}", tuple(asked)), "m", answers, labels)


@contextmanager
def _session(
    tests: int, criteria: int = 1, turns: int = 1, text: str = _SHORT
) -> Iterator[Session]:
    results = [_result(number, criteria, turns, text) for number in range(tests)]
    with (
        TemporaryDirectory() as home,
        closing(Project(Path(home, "rubricate.db"))) as opened,
    ):
        store_import(opened.db, "orders", results)
        yield opened.session()


def _cpu_seconds(work: Callable[[], object]) -> float:
    def once() -> float:
        began = time.process_time()
        work()
        return time.process_time() - began

    return min(once() for _ in range(3))


def _copy_all(session: Session) -> str:
    return session.findings.all_prompts().text


def many_tests() -> list[Row]:
    with _session(12, criteria=3) as few, _session(5_000, criteria=3) as many:
        small, large = (
            len(next(each.findings.fixes(grouped=True)).prompt or "") for each in (few, many)
        )
        seconds, copied = _cpu_seconds(lambda: _copy_all(many)), len(_copy_all(many))
    return [
        Row("One failure's prompt in 12 tests, over 6,000 characters", small / 6000, 1, f"{small}"),
        Row("The same in 5,000 tests, over 12", large / small, 1, f"{large} characters"),
        Row("`Y` on 5,000 tests, over 100,000 characters", copied / 1e5, 1, f"{seconds:.2f} s"),
    ]


def _accept_all(criteria: int) -> float:
    with _session(1, criteria) as session:
        graded = session.verdicts.result(session.verdicts.test_lines(0, 0)[0].result_id)
        began = time.process_time()
        asyncio.run(session.verdicts.accept_rest(graded, graded.turns[0].criteria[0]))
        return time.process_time() - began


def _copy_turns(turns: int) -> float:
    with _session(1, turns=turns) as session:
        return _cpu_seconds(lambda: _copy_all(session))


def long_tests() -> list[Row]:
    accept = [min(_accept_all(criteria) for _ in range(3)) for criteria in (50, 200)]
    copy = [_copy_turns(turns) for turns in (25, 100)]
    return [
        Row(name, large / small, 5, f"{large * 1000:.0f} ms against {small * 1000:.0f}")
        for name, (small, large) in (
            ("`A` on 200 criteria, over 50", accept),
            ("`Y` on 100 turns, over 25", copy),
        )
    ]


def long_answer() -> list[Row]:
    """From a key to its paint in a real terminal, in each of the screen's two lists."""
    rows = []
    with (
        _session(1, criteria=20, text="Some words here, and a full stop.\n" * 30_000) as session,
        Terminal(*RUBRICATE, "open", RUBRICATE_HOME=session.db.path.parent) as app,
    ):
        app.wait_for("Makes point 0.0.")
        for key, name, moves in (
            ("f", "failures", range(1, 11)),
            ("g", "misses", range(11, 20)),
        ):
            app.send(key)
            app.read_for(2)
            times = []
            for number in moves:
                app.read_for(0.1)
                app.forget()
                pressed = time.perf_counter()
                app.send("j")
                times.append(app.wait_for(f"Not met: Makes point 0.{number}.") - pressed)
            measure = f"A key on the list of {name} with a 1 MB answer, over 0.1 s"
            rows.append(Row(measure, median(times) / 0.1, 1, f"{max(times):.3f} s at most"))
    return rows


def measure() -> list[Row]:
    return [*many_tests(), *long_tests(), *long_answer()]


if __name__ == "__main__":
    show(measure())
