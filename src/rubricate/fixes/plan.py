"""Chooses what a proof replays, and what the new runs are held against."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from random import Random
from typing import TypeVar

from rubricate.core.claims import FailureClaim, claim_id
from rubricate.core.errors import UserError
from rubricate.core.ids import digest, short
from rubricate.core.messages import ToolCall
from rubricate.core.readonly import readonly
from rubricate.core.records import Answer, Result, Status
from rubricate.core.sessions import Kind, SessionInfo
from rubricate.core.suite import Criterion, Per, Test
from rubricate.fixes import queries
from rubricate.fixes.attempt import MAKES_AN_ATTEMPT, is_plainly_no_attempt
from rubricate.fixes.experiment import ATTEMPT, FAILURE, Before, Case, Experiment, Run, Side
from rubricate.fixes.failures import Failures
from rubricate.fixes.quoting import transcript
from rubricate.fixes.replay import (
    is_others_check,
    own_steps,
    replay,
    tools_called,
    verdicts_by_turn,
)
from rubricate.fixes.setups import Setups
from rubricate.grading.checks import check_for
from rubricate.grading.exact_test import Count
from rubricate.grading.graded import Graded
from rubricate.grading.statistics import wilson
from rubricate.grading.trust import POOR_SHARE
from rubricate.grading.verdicts import Verdict
from rubricate.store import results, sessions
from rubricate.store.connection import Connection

T = TypeVar("T")
_Turn = tuple[Graded, int]

MOST_CASES = 100
"""It limits the failing turns, and again the others."""
_REPLAYS = "replays"
"""This column of a replayed test says which turn it is, in every `verify` alike."""
_THIN = 6
"""While earlier runs hold fewer failures than this, those of the next `verify` join them."""


@readonly
class Replay:
    """Holds one case, as it is asked and as its runs are read."""

    test: Test
    model: str
    """It names the session's candidate that gave `answer`."""
    answer: Answer
    keys: dict[str, str]
    """It says what the experiment calls each criterion, by its question."""
    cleared: frozenset[str]
    """A person found `answer` to pass the criteria with these keys."""

    @property
    def tokens(self) -> tuple[float, float]:
        """Guess what one run reads and writes, at about four characters a token."""
        test = self.test.asked_with(Side.OLD)
        said = (transcript(each, whole=True) for each in (*test.history, test.turns[0].message))
        return (len(test.system or "") + sum(map(len, said))) / 4, len(transcript(self.answer)) / 4

    def run(self, graded: Graded, side: Side) -> Run:
        """Read a replayed answer as the experiment sees it."""
        answer, verdicts = graded.turns[0].answer, self.verdicts(graded)
        # Where being cut off was part of the failure, such an answer's misses stand.
        was_long = side is Side.OLD or self.answer.status is Status.CUT_OFF
        missed, undecided = set[str](), set[str]()
        for key, verdict in verdicts.items():
            # A miss that only a person can see would be counted before the fix, and not after.
            is_miss = verdict.missed and not (side is Side.OLD and verdict.overridden)
            if answer.status is Status.CUT_OFF and was_long and (is_miss or key == ATTEMPT):
                missed |= {key} - {ATTEMPT}
            elif answer.status is not Status.COMPLETE or verdict.undecided:
                undecided.add(key)
            elif is_miss:
                missed.add(key)
        is_labelled = ATTEMPT in verdicts and verdicts[ATTEMPT].person is not None
        if answer.status is Status.COMPLETE and not is_labelled:
            missed |= {ATTEMPT} if is_plainly_no_attempt(answer, self.answer) else set()
        cleared = self.cleared if _digest(answer) == _digest(self.answer) else frozenset()
        return Run(_digest(answer), frozenset(missed - cleared), frozenset(undecided - cleared))

    def verdicts(self, graded: Graded) -> dict[str, Verdict]:
        known = (v for v in graded.turns[0].live if v.criterion.question in self.keys)
        return {self.keys[verdict.criterion.question]: verdict for verdict in known}


class Plan:
    def __init__(
        self,
        db: Connection,
        session: SessionInfo,
        claim: FailureClaim,
        setups: Setups,
        repeat: int | None,
    ) -> None:
        self._db, self._session, self._setups = db, session, setups
        misses = [m for m in Failures(db, session).open_misses(claim) if m.model in setups.recorded]
        if not misses:
            raise UserError("Every miss of this failure is set aside: there is nothing to verify.")
        self._criterion_id, self._open = misses[0].criterion_id, {m.claim_id for m in misses}
        # Every `verify` of a failure draws the same cases.
        random = Random(claim_id(session.id, claim))
        missing = list(dict.fromkeys(miss.result_id for miss in misses))
        everyone = list(results.ids(db, session.id, setups.recorded))
        drawn = [*_some(random, missing), *_some(random, everyone)]
        read = [results.get(db, result_id) for result_id in dict.fromkeys(drawn)]
        self._tools = tools_called(read) if session.kind is not Kind.SUITE else []
        faults = [(graded, v) for graded in read for v in graded.verdicts() if v.id in self._open]
        self._faults = [verdict for _, verdict in faults]
        self._is_in_calls = any(_may_be_in_calls(*each) for each in faults)
        self.criterion = self._faults[0].criterion
        self.is_judged = any(v.checked is None or v.criterion.when for v in self._faults)
        """A judge decides it, or decides where its check applies."""
        self._labels = self._labelled_misses()
        failing, others = self._turns(read)
        self.is_sample = max(len(everyone), len(failing), len(others)) > MOST_CASES
        self.tests = len(everyone)
        self.replays: dict[Case, Replay] = {}
        """They are in the session's order."""
        chosen = [_some(random, each) for each in (failing, others)]
        in_order = sorted(chain(*chosen), key=lambda at: (at[0].result.position, at[1]))
        made = {(graded.result.id, turn): self._case(graded, turn) for graded, turn in in_order}
        cases = [[made[graded.result.id, turn] for graded, turn in each] for each in chosen]
        self.earlier: list[str] = []
        """The runs of the sessions with these ids stand for the old setup."""
        verdicts, turns = queries.answers_judged(
            db, session.id, self._criterion_id, [*setups.recorded]
        )
        runs = turns if self.criterion.per is Per.CONVERSATION else verdicts
        in_session = Count(max(0, len(misses) - self._labels.failed), runs)
        source = self._source(cases[0], claim)
        self.experiment = Experiment(cases[0], cases[1], source, in_session, repeat)

    def obstacle(self) -> str | None:
        """Say why no number of runs could settle this failure, and what to do about it."""
        fault = next((v for v in self._faults if not self._can_judge(v)), None)
        if fault and fault.check and fault.checked is not None:
            return (
                f"this failure was found by a check ({fault.check.author}) that can't be run again "
                "here. Name what goes wrong with `rubricate criteria --add`, and verify that."
            )
        if fault:
            return (
                "no check decides this criterion, and the session has no judge. "
                f"Add one with `rubricate resume {short(self._session.id)} -j JUDGE`."
            )
        apps = filter(None, map(self._setups.app, self._setups.recorded))
        if self._is_in_calls and (app := next((a for a in apps if not a.steps_field), None)):
            return (
                f"this failure may lie in tool calls, and {app.name} reports none. Have it return "
                "them as chat messages, and name that list as its steps_field in config.toml."
            )
        overlooked, labels = self._labels
        finds_none = overlooked == labels and all(verdict.overridden for verdict in self._faults)
        if 2 * overlooked > labels and (
            finds_none or wilson(1 - overlooked / labels, labels).high < POOR_SHARE
        ):
            return (
                f"the judge passes {overlooked:,} of the {labels:,} misses that people "
                "labelled, so it can't see this failure. Reword the criterion or change the judge, "
                "and see with `rubricate calibrate` that it catches them."
            )
        return None

    def _labelled_misses(self) -> Count:
        """Count the misses that people labelled. Those that the judge passed are its failures."""
        overlooked = [
            verdict.overridden
            for result_id in results.labelled(self._db, self._session.id)
            for verdict in results.get(self._db, result_id).verdicts()
            if verdict.criterion.id == self._criterion_id and verdict.missed
            if None not in (verdict.person, verdict.machine)
        ]
        return Count(sum(overlooked), len(overlooked))

    def _turns(self, read: Sequence[Graded]) -> tuple[list[_Turn], list[_Turn]]:
        """Split the turns into the failing and the others. Repeats of one question are one turn."""
        failing: dict[str, _Turn] = {}
        others: dict[str, _Turn] = {}
        for graded in read:
            for turn, verdicts in verdicts_by_turn(graded).items():
                if any(verdict.id in self._open for verdict in verdicts):
                    failing.setdefault(_place(graded, turn), (graded, turn))
                elif any(verdict.passed for verdict in self._judged_on(graded, turn)):
                    others.setdefault(_place(graded, turn), (graded, turn))
        return [*failing.values()], [each for at, each in others.items() if at not in failing]

    def _judged_on(self, graded: Graded, turn: int) -> list[Verdict]:
        """In a log, a criterion on the conversation is watched on every turn."""
        own, is_log = verdicts_by_turn(graded)[turn], self._session.kind is not Kind.SUITE
        whole = (v for v in graded.turns[-1].live if v.spans_turns and is_log and v not in own)
        return [v for v in (*own, *whole) if not v.criterion.scale and self._can_judge(v)]

    def _can_judge(self, verdict: Verdict) -> bool:
        """A judge never stands in for a check that decided in the session."""
        settings, check = self._session.settings, check_for(verdict.criterion, "")
        if verdict.check and verdict.checked is not None:
            is_barred = check and check.runs_code and not settings.run_code
            return not (is_barred or is_others_check(verdict))
        return bool(check or settings.judges)

    def _case(self, graded: Graded, turn: int) -> Case:
        verdicts, answer = self._judged_on(graded, turn), graded.turns[turn].answer

        def key(criterion: Criterion) -> str:
            return FAILURE if criterion.id == self._criterion_id else criterion.id

        criteria, settings = [verdict.criterion for verdict in verdicts], self._session.settings
        if settings.judges and not settings.sample:
            criteria.append(MAKES_AN_ATTEMPT)
        test = replay(graded, turn, criteria, self._tools)
        # One seed would make every run the same run.
        sampling = test.sampling and replace(test.sampling, seed=None)
        test = replace(test, sampling=sampling, columns={_REPLAYS: _place(graded, turn)})
        missed = {key(v.criterion) for v in verdicts if v.missed and v.evidence_turn == turn}
        missed |= {ATTEMPT} if is_plainly_no_attempt(answer, answer) else set()
        case, model = Case(Run(_digest(answer), frozenset(missed))), graded.result.model
        self.replays[case] = Replay(
            self._setups.for_both_sides(test, model),
            model,
            answer,
            {each.question: key(each) for each in criteria} | {MAKES_AN_ATTEMPT.text: ATTEMPT},
            frozenset(key(v.criterion) for v in verdicts if v.overridden and not v.missed),
        )
        return case

    def _source(self, failing: Sequence[Case], claim: FailureClaim) -> Before:
        setups, replays = self._setups, [self.replays[case] for case in failing]
        old, new = ({self._sent(each, side) for each in replays} for side in Side)
        is_logged = self._session.kind is Kind.SUITE or all(
            setups.is_sessions_own(each.model) or self._sent(each, Side.OLD)[-1] for each in replays
        )
        is_unseen = any(setups.may_differ_unseen(each.model) for each in replays)
        earlier = list(self._earlier(failing, claim))
        if is_logged and old != new and not (is_unseen and earlier):
            return Before.RUN_AGAIN
        tried = {sent for _, runs in earlier for _, _, sent in runs}
        if earlier and (is_unseen or not new <= tried):
            self.earlier = [session_id for session_id, _ in earlier]
            for case, run, _ in (each for _, runs in earlier for each in runs):
                case.old.append(run)
            return Before.EARLIER_VERIFY
        is_own = all(setups.is_sessions_own(each.model) for each in replays)
        return Before.SESSION if is_unseen and is_own else Before.NOWHERE

    def _earlier(
        self, failing: Sequence[Case], claim: FailureClaim
    ) -> Iterator[tuple[str, list[tuple[Case, Run, tuple[str, ...]]]]]:
        """Yield the first `verify` that showed the failure. A later one may be of a bad fix."""
        db, shown = self._db, 0
        cases = {each.test.columns[_REPLAYS]: case for case, each in self.replays.items()}
        for proof in queries.verifications(db, self._session.id, claim):
            session = sessions.get(db, proof.session)
            if shown >= _THIN or not (session and proof.outcome and proof.outcome.can_be_before):
                continue
            was_paired = any(each.rival == Side.OLD for each in sessions.candidates(db, session.id))
            if was_paired or _panel(session) != _panel(self._session):
                continue
            runs = []
            for graded in results.each(db, session.id):
                result = graded.result
                if case := cases.get(result.test.columns.get(_REPLAYS, "")):
                    known = session.settings.identities.get(result.model, (result.candidate.model,))
                    run = self.replays[case].run(graded, Side.OLD)
                    runs.append((case, run, _sent(result, known[-1])))
            if found := sum(FAILURE in run.missed for case, run, _ in runs if case in failing):
                shown += found
                yield session.id, runs

    def _sent(self, replay: Replay, side: Side) -> tuple[str, ...]:
        candidate = self._setups.candidate(replay.model, side)
        test = replay.test.asked_with(side)
        result = Result(id="", session_id="", position=0, test=test, candidate=candidate)
        return _sent(result, self._setups.identity(candidate))


def _sent(result: Result, model: str) -> tuple[str, ...]:
    """Give what a fix may change: the model, and the system prompt of one turn."""
    system = (said.text.strip() for said in result.conversation(0) if said.role == "system")
    return result.test.columns[_REPLAYS], model, "\n".join(system)


def _may_be_in_calls(graded: Graded, verdict: Verdict) -> bool:
    answer, quoted = graded.pointed_at(verdict).answer, verdict.excerpts(verdict.evidence_turn)
    is_in_text = quoted and len(answer.spans(quoted)) == len(quoted)
    return not is_in_text and any(isinstance(step, ToolCall) for step in answer.steps)


def _panel(session: SessionInfo) -> object:
    """A more lenient judge would pass for a fix, so both sides need the same one."""
    settings = session.settings
    return settings.escalate, {name: settings.setups.get(name) for name in settings.judges}


def _some(random: Random, items: Sequence[T]) -> list[T]:
    return random.sample(items, min(len(items), MOST_CASES))


def _place(graded: Graded, turn: int) -> str:
    result, follows = graded.result, graded.turns[turn].answer.follows
    return digest(str(result.position), result.model, str(turn), follows or "")


def _digest(answer: Answer) -> str:
    """An app's passages and a replay's given ones are no part of what was answered."""
    return digest(transcript(replace(answer, parts=own_steps(answer)), whole=True).strip())
