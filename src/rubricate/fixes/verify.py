"""Proves a fix: answers a session's tests again, in a new session, and compares."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

from rubricate.core.candidates import Candidate
from rubricate.core.claims import Claim, VerificationClaim
from rubricate.core.errors import UserError
from rubricate.core.findings import Verification
from rubricate.core.ids import short
from rubricate.core.opinions import Opinion, Source
from rubricate.core.sessions import Kind, SessionInfo
from rubricate.core.suite import Criterion, Suite, Test
from rubricate.fixes.failures import Failures
from rubricate.fixes.misses import failure_claim
from rubricate.fixes.proof import Baseline, Outcome, OutcomeKind, Proof, confirmed
from rubricate.fixes.target import find_target, system_now
from rubricate.grading.finding import Finding, MissedCriterion, Place
from rubricate.grading.graded import Graded
from rubricate.masking.results import secrets_of
from rubricate.render.names import brief
from rubricate.runs.events import Changed
from rubricate.runs.jobs import answer_again, answer_and_judge
from rubricate.runs.runner import Runner, sweep
from rubricate.runs.start import as_amended, open_suite, open_system_file
from rubricate.runs.workspace import Workspace
from rubricate.store import results, sessions, writes
from rubricate.store.connection import Connection
from rubricate.store.database import Database, SessionBusyError, lock_session
from rubricate.store.housekeeping import clear_if_hidden, hide, provisional_sessions

_TESTS_A_WRITE = 100
"""A person's verdict waits for the write that is under way."""


@dataclass(frozen=True, slots=True)
class Rerun:
    """One test, to be answered again by one candidate."""

    position: int
    test: Test
    candidate: Candidate
    system_changed: bool
    baseline: Baseline


@dataclass(frozen=True, slots=True)
class Options:
    model: str | None = None
    """Answers in place of the session's own."""
    system_file: str | None = None
    repeat: int | None = None


class Verifier(Protocol):
    session: SessionInfo
    """The one that `run` works in."""
    proof: Proof
    """Set when `run` ends."""

    async def run(self, runner: Runner) -> None: ...


class FailureVerifier:
    """Verifies one failure. Whatever is wrong with the request raises before any call."""

    proof: Proof

    def __init__(
        self, workspace: Workspace, original: SessionInfo, finding: Finding, options: Options
    ) -> None:
        assert isinstance(finding.subject, MissedCriterion)
        self._workspace, self._original, self._finding = workspace, original, finding
        self._miss = miss = finding.subject
        self._model = options.model and workspace.config.model(options.model).name
        given = open_system_file(options.system_file) if options.system_file else None
        self._given_file = str(given.path) if given else None
        self._system = (given.path, given.text) if given else system_now(workspace.config, miss)
        self._criterion_id = Criterion(miss.criterion).id
        self._claim = failure_claim(self._criterion_id, miss.setup.system_file)
        self._stand_ins = self._choose_candidates(workspace.db.reader)
        was = original.settings
        self.session = SessionInfo(
            kind=Kind.SUITE,
            title=f"verify {short(miss.failure_id)}: {original.title}",
            settings=replace(
                was,
                models=tuple(dict.fromkeys(each.name for each in self._stand_ins.values())),
                scorers=(),
                dropped=(),
                repeat=options.repeat or was.repeat,
                path=miss.setup.suite_file,
                verifies=miss.failure_id,
                provisional=True,
            ),
        )
        """The new one, which `run` stores and fills."""

    def _choose_candidates(self, db: Connection) -> dict[str, Candidate]:
        """Who answers now, by the name of the candidate that answered then."""
        original, failure = self._original, self._finding.failure
        candidates = sessions.candidates(db, original.id)
        peers = [each for each in candidates if each.system_file == self._miss.setup.system_file]
        failing = [each for each in peers if failure and each.name in failure.candidates]
        live = original.settings.live_models
        if self._model:
            own = [each for each in failing if self._model in (each.name, each.model)]
            chosen = {each.name: each for each in own} or {
                each.name: replace(failing[0], name=self._model, model=self._model)
                for each in peers
            }
        elif any(each.name in live for each in failing):
            chosen = {each.name: each for each in peers if each.name in live}
        else:
            raise UserError(
                "These answers were imported, or their model was dropped, so there is nothing to "
                "run again. Name the model or app with -m, and any system prompt with --system."
            )
        return chosen

    async def run(self, runner: Runner) -> None:
        reruns = await asyncio.to_thread(self._plan)
        await asyncio.to_thread(_clear_abandoned, runner.db)
        stored = await self._store(runner, reruns)
        await answer_and_judge(runner)
        settings, outcomes = self.session.settings, dict[int, list[Outcome]]()
        named = len(settings.models) > 1 and not settings.hide_models

        async def compare(index: int) -> None:
            rerun = reruns[index]
            model = brief(rerun.candidate.name) if named else None
            found = await _compare(runner, rerun, stored[index], model)
            answered = (results.get(runner.db.reader, each).result for each in stored[index])
            outcomes[index] = secrets_of(self._workspace.masking(), *answered).masked(found)

        await sweep(range(len(reruns)), compare, runner.width(map(runner.model, settings.models)))
        self.proof = proof = Proof(
            self._miss.failure_id,
            self.session.id,
            [outcome for index in sorted(outcomes) for outcome in outcomes[index]],
            self._objection(reruns),
            [*self._remarks(reruns), *await asyncio.to_thread(self._audit_offer)],
        )
        await record(runner, self._finding, self._claim, proof, self._model, self._given_file)

    def _plan(self) -> list[Rerun]:
        db, original = self._workspace.db.reader, self._original
        open_misses = {row.claim_id for row in Failures(db, original).open_misses(self._claim)}
        suite_file = self._miss.setup.suite_file
        suite = open_suite(suite_file) if suite_file and not self._given_file else None
        candidates = {n: self._candidate_now(each, suite) for n, each in self._stand_ins.items()}
        written = {test.id: test for test in suite.tests} if suite else {}
        reruns: dict[tuple[int, str], Rerun] = {}
        for result_id in results.ids(db, original.id, candidates):
            graded = results.get(db, result_id)
            was, candidate = graded.result, candidates[graded.result.model]
            if (key := (was.position, candidate.name)) not in reruns:
                test = self._test_now(graded, written.get(was.test.id, was.test))
                now = replace(was, test=test.asked_with(candidate.rival), candidate=candidate)
                changed = (now.system or "").strip() != (was.system or "").strip()
                baseline = Baseline(self._criterion_id)
                reruns[key] = Rerun(was.position, test, candidate, changed, baseline)
            reruns[key].baseline.add(graded, open_misses)
        if not any(rerun.baseline.failing for rerun in reruns.values()):
            raise UserError("Every miss of this failure is set aside: there is nothing to verify.")
        return [each for each in reruns.values() if each.baseline.failing or each.baseline.passed]

    def _candidate_now(self, candidate: Candidate, suite: Suite | None) -> Candidate:
        if self._system:
            file, text = self._system
            default = candidate.from_suite and not self._given_file and bool(candidate.system_file)
            return replace(candidate, system=text, system_file=str(file), from_suite=default)
        if suite and (candidate.from_suite or candidate.system is None):
            return replace(
                candidate, system=suite.system, system_file=suite.system_file, from_suite=True
            )
        return candidate

    def _test_now(self, graded: Graded, written: Test) -> Test:
        """Only a system prompt that it already had is taken from the suite as it is now."""
        was, rivals = graded.result.test, written.rivals or {}
        test = replace(as_amended(graded), system=None if was.system is None else written.system)
        if was.rivals:
            systems = {name: rivals.get(name, each).system for name, each in was.rivals.items()}
            now = {name: replace(each, system=systems[name]) for name, each in was.rivals.items()}
            test = replace(test, rivals=now)
        if self._given_file:
            test = replace(test, history=tuple(m for m in test.history if m.role != "system"))
        return test

    async def _store(self, runner: Runner, reruns: Sequence[Rerun]) -> list[list[str]]:
        """The ids of each rerun's results."""
        session, repeats = self.session, range(1, self.session.settings.repeat + 1)
        positions = {was: n for n, was in enumerate(dict.fromkeys(r.position for r in reruns))}

        def add(db: Connection, rerun: Rerun) -> list[str]:
            place = session.id, positions[rerun.position], rerun.test
            writes.put_test(db, *place)
            return [writes.add_result(db, *place, rerun.candidate, n).id for n in repeats]

        def add_all(batch: Sequence[Rerun], db: Connection) -> list[list[str]]:
            sessions.add(db, session)
            return [add(db, rerun) for rerun in batch]

        stored: list[list[str]] = []
        for start in range(0, len(reruns), _TESTS_A_WRITE):
            batch = reruns[start : start + _TESTS_A_WRITE]
            stored += await runner.db.write(partial(add_all, batch), durable=False)
        return stored

    def _objection(self, reruns: Sequence[Rerun]) -> str | None:
        """A model can pass by chance, which is no fix."""
        target = find_target(self._workspace.config, self._miss)
        changed = self._model or any(rerun.system_changed for rerun in reruns)
        if target.place is Place.SYSTEM_FILE and not changed:
            return f"{target.name} has not changed since the session."
        return None

    def _remarks(self, reruns: Sequence[Rerun]) -> Iterator[str]:
        if self._system:
            yield f"The system prompt was read from {self._system[0]}."
        overlooked = (
            missed and key[1] == self._criterion_id
            for rerun in reruns
            for (key, _), missed in rerun.baseline.overruled.items()
        )
        if any(overlooked):
            yield "A person found misses here that the judges did not, so read the new answers."

    def _audit_offer(self) -> list[str]:
        """The new answers have no labels, and a judge's record on the old ones may not hold."""
        verdicts = (
            v
            for g in results.each(self._workspace.db.reader, self.session.id)
            for v in g.verdicts()
        )
        if not any(
            v.criterion.id == self._criterion_id and v.decided_by == "judges" for v in verdicts
        ):
            return []
        old, new = short(self._original.id), short(self.session.id)
        return [
            f"This is the judge's word alone. A person can check it with `rubricate audit {new}`. "
            f"With both sessions audited, `rubricate compare {old} {new}` corrects the difference."
        ]


def _clear_abandoned(database: Database) -> None:
    """An interrupted `verify` is never carried on, since the fix may have changed meanwhile."""
    for session_id in provisional_sessions(database.reader):
        with (
            suppress(SessionBusyError),
            lock_session(database.path, session_id),
            database.long_writer() as db,
        ):
            with db.transaction():
                # The run may have finished before the lock was taken.
                if session_id in provisional_sessions(db):
                    hide(db, session_id)
            clear_if_hidden(db, session_id)


async def _compare(
    runner: Runner, rerun: Rerun, result_ids: Sequence[str], model: str | None
) -> list[Outcome]:
    """One test's outcomes. A run that breaks something is made once more."""
    baseline, db = rerun.baseline, runner.db.reader
    outcomes: list[Outcome] = []
    gone = baseline.failing
    for result_id in result_ids:
        graded = results.get(db, result_id)
        first = second = baseline.problems(graded, model)
        if graded.answered and any(map(baseline.guards, first)):
            await answer_again(runner, result_id, 0)
            second = baseline.problems(results.get(db, result_id), model)
        outcomes += confirmed(baseline, first, second)
        gone = gone and not any(map(baseline.targets, first | second))
    return [Outcome(OutcomeKind.FIXED, rerun.test.id, model), *outcomes] if gone else outcomes


async def record(
    runner: Runner,
    finding: Finding,
    claim: Claim[bool],
    proof: Proof,
    model: str | None = None,
    system_file: str | None = None,
) -> None:
    """Store the result with the finding, which then shows it."""
    address = finding.claims[0]
    opinion = Opinion(
        answer_id=address.answer_id,
        claim=VerificationClaim(claim),
        source=Source.CHECK,
        author="verify",
        value=Verification(
            passed=proof.passed,
            summary=proof.summary,
            report="\n".join(list(proof.lines())[:-1]),
            session=proof.session_id,
            model=model,
            system_file=system_file,
        ),
    )
    ended = replace(runner.session, settings=replace(runner.session.settings, provisional=False))

    # In one transaction, so that a proof and the session that it rests on appear together.
    def store(db: Connection) -> None:
        if runner.session.settings.provisional:
            sessions.save_settings(db, ended)
        writes.append(db, results.get(db, address.result_id).result, [opinion])

    await runner.db.write(store)
    runner.handle.reread(ended)
    runner.emit(Changed(address.result_id))
