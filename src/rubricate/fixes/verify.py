"""Proves a fix: makes the runs that the experiment asks for, in a session of their own."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from statistics import fmean
from typing import Protocol

from rubricate.core.candidates import Candidate
from rubricate.core.claims import Claim, VerificationClaim
from rubricate.core.findings import Outcome, Verification
from rubricate.core.ids import short
from rubricate.core.opinions import Opinion, Source
from rubricate.core.sessions import Kind, SessionInfo
from rubricate.fixes import conclusion
from rubricate.fixes.attempt import MAKES_AN_ATTEMPT
from rubricate.fixes.experiment import FAILURE, Case, Round, Side
from rubricate.fixes.misses import failure_claim
from rubricate.fixes.plan import Plan
from rubricate.fixes.proof import Detail, Proof, State
from rubricate.fixes.quoting import clipped, transcript
from rubricate.fixes.setups import Options, Setups
from rubricate.grading.finding import Finding, MissedCriterion
from rubricate.llm.prices import price_of
from rubricate.masking.results import secrets_of
from rubricate.render.names import brief
from rubricate.runs.bill import estimate
from rubricate.runs.events import Changed, Notice
from rubricate.runs.jobs import answer_and_judge, session_panel
from rubricate.runs.runner import Runner
from rubricate.runs.workspace import Workspace
from rubricate.store import projects, results, sessions, writes
from rubricate.store.connection import Connection
from rubricate.store.database import Database, SessionBusyError, lock_session
from rubricate.store.housekeeping import clear_if_hidden, hide, provisional_sessions

_RUNS_A_WRITE = 100
"""A person's verdict waits for the write that is under way."""


class Verifier(Protocol):
    session: SessionInfo
    """`run` works in this session."""
    proof: Proof
    """It is set when `run` ends."""

    async def run(self, runner: Runner) -> None: ...


class FailureVerifier:
    """Verifies one failure. Whatever is wrong with the request raises before any call."""

    proof: Proof

    def __init__(
        self, workspace: Workspace, original: SessionInfo, finding: Finding, options: Options
    ) -> None:
        assert isinstance(finding.subject, MissedCriterion)
        self._workspace, self._original, self._finding = workspace, original, finding
        self._options, miss = options, finding.subject
        self._setups = self._find_setups()
        self._claim = failure_claim(miss.criterion_id, miss.setup.system_file)
        self._plan = Plan(workspace.db.reader, original, self._claim, self._setups, options.repeat)
        self._stored: dict[tuple[Case, Side], list[str]] = {}
        """These are the ids of the results, in the order of each case's runs."""
        self._positions: dict[Case, int] = {}
        sides, names = self._plan.experiment.sides, self._setups.recorded
        self._candidates = {(n, s): self._setups.candidate(n, s) for s in sides for n in names}
        self.session = SessionInfo(
            kind=Kind.SUITE,
            title=f"verify {short(finding.id)}: {original.title}",
            settings=replace(
                original.settings,
                models=tuple(each.name for each in self._candidates.values()),
                identities={},
                scorers=(),
                dropped=(),
                repeat=1,
                path=miss.setup.suite_file,
                verifies=finding.id,
                provisional=True,
            ),
        )

    def _find_setups(self) -> Setups:
        return Setups(self._workspace, self._original, self._finding, self._options)

    async def run(self, runner: Runner) -> None:
        if obstacle := self._plan.obstacle():
            self.proof = Proof(
                finding_id=self._finding.id,
                session_id=self._original.id,
                outcome=Outcome.UNDECIDED,
                summary=f"Undecided: {obstacle}",
            )
        else:
            await asyncio.to_thread(_clear_abandoned, runner.db)
            await runner.db.write(self._store_session, durable=False)
            for wanted in filter(None, self._plan.experiment.rounds()):
                await self._make(runner, wanted)
            self.proof = await asyncio.to_thread(self._conclude)
        model, file = self._setups.model, self._setups.given_file
        if model and self._original.project:
            text = self._setups.system[1] if file and self._setups.system else None
            app = Candidate(model, model, text, file)
            await runner.db.write(lambda db: projects.change(db, self._original.project, app=app))
        used = {"model": model, "system_file": file, "criterion": self._plan.criterion.version}
        await record(runner, self._finding, self._claim, self.proof, **used)

    def _store_session(self, db: Connection) -> None:
        sessions.add(db, self.session)
        for candidate in self._candidates.values():
            sessions.add_candidate(db, self.session.id, candidate)

    async def _make(self, runner: Runner, wanted: Round) -> None:
        """Make one round's runs. Each is asked once, and counts however it ends."""
        replays, made, is_first = self._plan.replays, list[str](), not self._stored
        positions, asked = self._positions, {case for case, _ in wanted}
        for case in filter(asked.__contains__, replays):
            positions.setdefault(case, len(positions))

        def add(db: Connection) -> None:
            for case, side in wanted[len(made) : len(made) + _RUNS_A_WRITE]:
                stored = self._stored.setdefault((case, side), [])
                place = self.session.id, positions[case], replays[case].test
                if not stored:
                    writes.put_test(db, *place)
                candidate = self._candidates[replays[case].model, side]
                stored.append(writes.add_result(db, *place, candidate, len(stored) + 1).id)
                made.append(stored[-1])

        def read() -> None:
            for (case, side), result_id in zip(wanted, made, strict=True):
                case.add(side, replays[case].run(results.get(runner.db.reader, result_id), side))

        while len(made) < len(wanted):
            await runner.db.write(add, durable=False)
        if is_first and not self.session.settings.sample:
            runner.emit(Notice(await _bill(runner, self._plan, made)))
        await answer_and_judge(runner, made)
        await asyncio.to_thread(read)

    def _conclude(self) -> Proof:
        experiment = self._plan.experiment
        details = [self._detail(*each) for each in conclusion.states(self._plan)]
        details += [
            self._detail(case, FAILURE, State.UNDECIDED, Side.OLD)
            for case in experiment.measured
            if experiment.lacks_verdicts and (case, Side.OLD) in self._stored
            if not case.against(FAILURE).failed and any(FAILURE in r.undecided for r in case.old)
        ]
        reason = next((each.reason for each in details if each.state is State.UNDECIDED), None)
        return Proof(
            finding_id=self._finding.id,
            session_id=self.session.id,
            outcome=experiment.outcome,
            summary=conclusion.summary(experiment, reason),
            before=experiment.before,
            after=experiment.after,
            details=details,
            remarks=[*self._remarks(), *conclusion.rates(self._plan)],
        )

    def _detail(self, case: Case, key: str, state: State, side: Side = Side.NEW) -> Detail:
        """Tell of the first run that did not pass."""
        replay, hidden = self._plan.replays[case], self.session.settings.hide_models
        is_named = len(self._setups.recorded) > 1 and not hidden
        detail = Detail(state, replay.test.id, brief(replay.model) if is_named else None)
        if state is State.FIXED:
            return detail
        runs = list(zip(case.runs(side), self._stored[case, side], strict=True))
        telling = [each for each in runs if key in each[0].missed and state is not State.UNDECIDED]
        telling += [each for each in runs if key in each[0].undecided]
        run, result_id = (telling or [each for each in runs if key in each[0].missed])[0]
        graded = results.get(self._workspace.db.reader, result_id)
        verdict, secrets = replay.verdicts(graded).get(key), self._workspace.masking()
        mask = secrets_of(secrets, graded.result).mask
        return replace(
            detail,
            criterion=(verdict.criterion if verdict else MAKES_AN_ATTEMPT).text,
            reason=brief(mask(conclusion.why(verdict, run, key))),
            answer=clipped(mask(transcript(graded.turns[0].answer)), 500) or None,
        )

    def _remarks(self) -> Iterator[str]:
        settings, experiment = self.session.settings, self._plan.experiment
        if self._setups.system:
            yield f"The system prompt was read from {self._setups.system[0]}."
        if self._setups.model and not self._options.model:
            yield f"{brief(self._setups.model)} answered, since it was named last."
        if experiment.outcome is not Outcome.PROVED:
            return
        if not settings.judges:
            yield "With no judge, only plain refusals, errors and fragments count as no attempt."
        elif not settings.sample and self._plan.is_judged:
            yield (
                "This is the judge's word alone. A person can check it with "
                f"`rubricate audit {short(self.session.id)}`."
            )


async def _bill(runner: Runner, plan: Plan, first_round: Sequence[str]) -> str:
    """Say what the proof will cost, by scaling up the first round, which is not yet answered."""
    least, most = plan.experiment.runs_needed()
    panel, times = await session_panel(runner), most / len(first_round)
    judging = await asyncio.to_thread(estimate, runner.handle, panel, first_round)
    sizes = zip(*(replay.tokens for replay in plan.replays.values()), strict=True)
    read, written = (round(fmean(each)) for each in sizes)
    prices = (price_of(runner.model(n), read, written) for n in runner.session.settings.models)
    costs = [most * fmean(known)] if (known := [p for p in prices if p is not None]) else []
    costs += [] if judging.cost is None else [times * judging.cost]
    tokens = int(float(f"{most * (read + written) + times * judging.tokens:.2g}"))
    answers = f"{most:,}" if least == most else f"from {least:,} to about {most:,}"
    calls = f"{round(times * judging.calls):,} judge calls and " if judging.calls else ""
    cost = f": ${sum(costs):,.2f} for the models whose price is known" if costs else ""
    return f"This takes {answers} answers, with up to {calls}{tokens:,} tokens{cost}."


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


async def record(
    runner: Runner, finding: Finding, claim: Claim[bool], proof: Proof, **used: str | None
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
            outcome=proof.outcome,
            **used,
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
