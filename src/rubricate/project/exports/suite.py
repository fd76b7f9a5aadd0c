"""A session as a suite to run again, with its criteria as they now stand."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

from rubricate.core.errors import UserError
from rubricate.core.sessions import Kind
from rubricate.core.suite import Criterion, Per, Suite, Test
from rubricate.fixes.replay import tools_called, worth_replaying
from rubricate.project.exports.overwriting import SUITE_HEADING
from rubricate.project.exports.report import SessionReport
from rubricate.runs.start import as_amended
from rubricate.store import images, results, sessions

_NO_PROMPT = "(This turn had no prompt.)"


def export_suite(report: SessionReport) -> Iterator[str]:
    """Where candidates differ in their system prompts, it has the first one's."""
    from rubricate.formats.suite.writing import suite_text

    db, session = report.db, report.session
    if report.review:
        raise UserError("A review asks no prompts, so it can't be saved as a suite.")
    first = sessions.candidates(db, session.id)[0]
    system, criteria = _shared(report)
    system = first.system if first.system is not None else system
    file = None if session.settings.from_file else _reachable(first.system_file, report.output)
    target = session.settings.fix_target
    is_prompt = bool(target and first.system_file and Path(first.system_file).match(target))
    head = Suite(
        session.title,
        (),
        bands=session.settings.bands,
        fix_target=None if is_prompt or session.settings.from_file else target,
        criteria=criteria,
        system=system and report.secrets.mask(system),
    )
    return chain([SUITE_HEADING], suite_text(head, _tests(report), file))


def _tests(report: SessionReport) -> Iterator[Test]:
    db, session_id = report.db, report.session.id
    is_log = report.session.kind is not Kind.SUITE
    positions = [*report.only.results] if report.only else results.positions(db, session_id)
    seen = tools_called(results.first_of_each(db, session_id, positions[: 100 * is_log]))
    for position in positions:
        # In a log, each model's answer has its own past and its own turns at fault.
        own = results.of_test(db, session_id, position)
        first = next(filter(report.includes, own)) if is_log else own[0]
        graded = report.masked(results.get(db, first))
        # A log's later messages answer the logged replies, and would not fit new ones.
        tools = [*{tool.name: tool for tool in (*tools_called([graded]), *seen)}.values()]
        for test in worth_replaying(graded, tools) if is_log else [as_amended(graded)]:
            # A log can hold an answer to nothing, and a suite can't ask that.
            turns = (t if t.prompt.strip() else replace(t, prompt=_NO_PROMPT) for t in test.turns)
            yield images.filled_test(db, replace(test, turns=tuple(turns)))


def _shared(report: SessionReport) -> tuple[str | None, tuple[Criterion, ...]]:
    """Find the system prompt and the criteria that all of two or more tests have."""
    tests = _tests(report)
    first = next(tests)
    system, criteria, alone = first.system, _common(first, first.turns[-1].criteria), True
    for test in tests:
        system = system if test.system == system else None
        criteria, alone = _common(test, criteria), False
        if system is None and not criteria:
            break
    return system, () if alone else criteria


def _common(test: Test, criteria: tuple[Criterion, ...]) -> tuple[Criterion, ...]:
    turns = [[replace(each, line=None) for each in turn.criteria] for turn in test.turns]
    return tuple(
        c
        for c in criteria
        if all(replace(c, line=None) in own for own in (turns if c.per is Per.TURN else turns[-1:]))
    )


def _reachable(system_file: str | None, output: Path | None) -> str | None:
    """Say how a suite at `output` names the file, if it may read it."""
    from rubricate.formats.suite.system_file import beside_suite

    if system_file and output:
        with suppress(ValueError, UserError):
            written = Path(system_file).resolve().relative_to(output.resolve().parent).as_posix()
            return written if beside_suite(written, output).is_file() else None
    return None
