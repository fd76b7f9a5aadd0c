"""Checks a review's findings against the working tree, and adds any that a fix brought in."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from rubricate.core.claims import DefectClaim, RecheckClaim
from rubricate.core.errors import UserError
from rubricate.core.findings import DefectReport, Severity
from rubricate.core.ids import digest, new_id, short
from rubricate.core.opinions import Opinion, Reported, Source
from rubricate.core.records import Purpose, Record
from rubricate.core.sessions import ReviewTarget, SessionInfo
from rubricate.core.templates import render
from rubricate.grading.verbs import stands
from rubricate.host import git
from rubricate.review import grounding
from rubricate.review.code import Code, CodeFile
from rubricate.review.coverage import changed_unseen, unreviewable
from rubricate.review.diff import parse_diff
from rubricate.review.engines import ask_for_second_opinions, load_engines, put_report, read_code
from rubricate.review.findings import Cluster, EngineReport, Review, lead_of
from rubricate.review.grounding import excerpt, files_named, is_repeat, line_now, version
from rubricate.review.start import DIFF_BYTES, budget_for, code_of, load_review, with_new_files
from rubricate.runs.judge_call import Judge, load_judge, report_failure
from rubricate.runs.runner import Runner, sweep
from rubricate.runs.workspace import review_target
from rubricate.store import sessions


async def recheck(runner: Runner, names: Sequence[str] = ()) -> "Recheck":
    look = Recheck(runner, names)
    # Until the engines have answered, all that has changed is unread.
    await look.record_unread()
    await look.run()
    await look.record_unread()
    return look


def brought_in(review: Review, own: Cluster, resolved: set[str]) -> Iterator[Cluster]:
    """Yield the standing bugs that were found after `own`, or had been `resolved`."""
    for members in review.clusters:
        first, finding = members[0], review.finding(members)
        later = first.claim.from_recheck and first.opinion.created_at > own[0].opinion.created_at
        is_bug = stands(finding) and finding.severity in (Severity.BLOCKING, Severity.NON_BLOCKING)
        if is_bug and members is not own and (later or finding.id in resolved):
            yield members


def working_tree(session: SessionInfo) -> ReviewTarget:
    target = review_target(session.settings)
    if not (target and target.root and Path(target.root).is_dir()):
        raise UserError("This review's repository is not here, so there is no code to recheck.")
    return replace(target, revision=None)


class Recheck:
    """One look at the code as it now stands."""

    def __init__(self, runner: Runner, names: Sequence[str]) -> None:
        self._runner = runner
        self._reviewed = load_review(runner.db.reader, runner.session)
        self._source = sessions.source(runner.db.reader, runner.session.id)
        self._target = working_tree(runner.session)
        self._code = code_of(self._target)
        self._names = names or runner.session.settings.models
        self._budget = budget_for([*map(runner.model, self._names)])
        self._reported: list[tuple[EngineReport, Judge, DefectReport]] = []
        self.votes: dict[str, list[Opinion[bool]]] = defaultdict(list)
        """On whether each finding is still there, by its id."""
        self._unread: list[str] = []
        self._shown: dict[str, str] = defaultdict(str)
        """The text that an engine has read, by the path of each file in it."""

    async def record_unread(self) -> None:
        """A recheck speaks of the working tree, so it can't approve what was written since."""
        target = self._runner.session.settings.review
        assert target
        skipped = await asyncio.to_thread(self._skipped_now)
        await self._runner.change_settings(review=replace(target, skipped=skipped))

    def _skipped_now(self) -> tuple[str, ...]:
        root, reviewed = Path(self._target.root or ""), parse_diff(self._source)
        text, skipped = with_new_files(root, git.since(root, self._target.base, DIFF_BYTES))
        current = parse_diff(text) if text else []
        # The reviewed change may have been committed, and so be no part of the current one.
        skipped += unreviewable([*reviewed, *current])
        skipped += changed_unseen(reviewed, current, self._shown)
        return tuple(dict.fromkeys(skipped))

    async def run(self) -> None:
        # Findings that are shown the same code share each engine's reading of it.
        by_excerpt: dict[str, list[Cluster]] = defaultdict(list)
        for members in self._reviewed.clusters:
            if not stands(replace(self._reviewed.finding(members), resolved=None)):
                continue
            ground = lead_of(members).ground
            if all(map(self._is_unchanged, members)):
                reason = f"{ground.file} has not changed since the review."
                await self._settle(members, True, reason)
            elif isinstance(self._code.file(ground.file), CodeFile):
                by_excerpt[self._excerpt(members)].append(members)
            elif ground.code:
                await self._settle(members, False, "The file no longer exists.")
        engines = await load_engines(self._runner, self._names)
        looks = [(engine, text, group) for text, group in by_excerpt.items() for engine in engines]
        try:
            width = self._runner.width(engine.model for engine in engines)
            await sweep(looks, lambda look: self._look(*look), width)
        finally:
            await self._add_new_findings()
        if self._reported:
            now = load_review(self._runner.db.reader, self._runner.session)
            await ask_for_second_opinions(self._runner, now, self._readers)

    def failures(self) -> list[str]:
        """Say why any engine could not look for new defects, or vote on an old one."""
        errors = (vote.error for votes in self.votes.values() for vote in votes)
        return [*self._unread, *filter(None, errors)]

    def _is_unchanged(self, member: EngineReport) -> bool:
        was = member.ground
        if was.versions:
            return version(member.report, self._code) in was.versions
        # Release 1 kept no digest, so the lines that it did keep have to do.
        file = self._under_the_diff.file(was.file)
        return isinstance(file, CodeFile) and file.whole and was.code in "\n".join(file.lines)

    @cached_property
    def _under_the_diff(self) -> Code:
        return code_of(self._target, parse_diff(self._source))

    def _files(self, members: Cluster) -> dict[str, CodeFile]:
        """Give the defect's file, and any other that an engine said its fix must change."""
        named = [lead_of(members).ground.file, *(p for m in members for p in files_named(m.report))]
        return {f.path: f for f in map(self._code.file, named) if isinstance(f, CodeFile)}

    def _excerpt(self, members: Cluster) -> str:
        lead, files = lead_of(members), self._files(members)
        room = self._budget // max(1, len(files))
        return "\n\n".join(excerpt(file, line_now(lead, file), room) for file in files.values())

    def _readers(self, member: EngineReport) -> dict[str, str]:
        is_current = member.claim.from_recheck and self._is_unchanged(member)
        return dict.fromkeys(self._names, self._excerpt([member])) if is_current else {}

    async def _look(self, engine: Judge, text: str, clusters: Sequence[Cluster]) -> None:
        """An engine reads the code afresh, and is then asked about each earlier finding."""
        runner, first = self._runner, lead_of(clusters[0])
        reports, reading = await read_code(
            runner,
            engine,
            text,
            result_id=first.address.result_id,
            answer_id=first.address.answer_id,
            purpose=Purpose.RECHECK,
        )
        await self._save(first, reading.calls)
        self._reported += [(first, engine, report) for report in reports]
        if reading.error:
            self._unread.append(reading.error)
        else:
            for path in self._files(clusters[0]):
                self._shown[path] += text
        engine = await load_judge(runner, engine.model.name, render("review-recheck.md"))
        for members in clusters:
            lead = lead_of(members)
            asked = await put_report(runner, engine, Purpose.RECHECK, lead, text)
            there, reason = asked.value[:2] if asked.value else (None, None)
            if not there and self._is_reported_again(members, reports):
                there, reason = True, "It reported the same defect again."
            if asked.error:
                report_failure(runner, engine, asked.error)
            vote = engine.opinion(
                lead.address.answer_id,
                RecheckClaim(lead.claim),
                value=there,
                reason=reason,
                error=asked.error,
            )
            await self._vote(members, vote, asked.calls)

    def _is_reported_again(self, members: Cluster, reports: Sequence[DefectReport]) -> bool:
        file = self._code.file(lead_of(members).ground.file)
        assert isinstance(file, CodeFile)
        grounded = [(report, grounding.ground(report, self._code)) for report in reports]
        return any(is_repeat(member, *each, file) for member in members for each in grounded)

    async def _settle(self, members: Cluster, there: bool, reason: str) -> None:
        """Record what no engine need be asked."""
        lead = lead_of(members)
        vote = Opinion(
            answer_id=lead.address.answer_id,
            claim=RecheckClaim(lead.claim),
            source=Source.CHECK,
            author="check",
            value=there,
            reason=reason,
        )
        await self._vote(members, vote)

    async def _vote(
        self, members: Cluster, vote: Opinion[bool], calls: Sequence[Record] = ()
    ) -> None:
        seen = digest(*(version(member.report, self._code) for member in members))
        self.votes[members[0].address.id].append(vote)
        await self._save(lead_of(members), [*calls, replace(vote, evidence=seen)])

    async def _add_new_findings(self) -> None:
        """A fix that brings in a new bug must not be approved."""
        known = [member for members in self._reviewed.clusters for member in members]
        for beside, engine, report in self._reported:
            if found := grounding.ground_if_new(report, known, self._code):
                claim = DefectClaim(short(new_id()), from_recheck=True)
                detail, answer_id = Reported(report, found), beside.address.answer_id
                await self._save(
                    beside, [engine.opinion(answer_id, claim, value=True, detail=detail)]
                )

    async def _save(self, member: EngineReport, records: Sequence[Record]) -> None:
        await self._runner.save(self._reviewed.results[member.address.result_id].result, records)
