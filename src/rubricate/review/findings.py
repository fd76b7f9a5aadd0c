"""Findings from a review: the engines' reports, merged, with every opinion on them.

Two reports are one finding if they are within 3 lines in a file, and name the same class of defect
or say much the same. An engine is asked about those that are near but worded differently.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from typing import TypeVar

from rapidfuzz import fuzz, utils

from rubricate.core.claims import (
    Claim,
    ClaimAddress,
    ConfirmationClaim,
    DefectClaim,
    DuplicateClaim,
    EditClaim,
    RecheckClaim,
    VerificationClaim,
)
from rubricate.core.findings import (
    Advice,
    Classification,
    CodeLocation,
    DefectReport,
    Grounding,
    Scope,
    Severity,
)
from rubricate.core.ids import short
from rubricate.core.opinions import Opinion, Reported
from rubricate.core.readonly import readonly
from rubricate.core.records import Status
from rubricate.core.sessions import SessionInfo
from rubricate.core.text import one_line
from rubricate.grading.finding import CodeDefect, Finding, Voice, edit_of, notes_of
from rubricate.grading.graded import Graded
from rubricate.grading.opinions import majority, standing_judges, standing_people
from rubricate.review.coverage import unread_files

V = TypeVar("V")

WITHIN = 3
_SAME_MEANING = 85
_CRASH = re.compile(
    r"\b(?:null|nil|none|undefined|crash|panic|npe|(?:type|attribute) ?error|nonetype"
    r"|(?:unhandled|uncaught|runtime) (?:exception|error))"
)
"""Engines' many names for using a value that is not there."""


@readonly
class EngineReport:
    """One engine's report, where it was found, and the claim that opinions on it attach to."""

    address: ClaimAddress
    claim: DefectClaim
    opinion: Opinion[bool]
    report: DefectReport
    ground: CodeLocation
    same_as: str = ""
    """The id of a report that an engine, when it was asked, took for the same defect."""


Cluster = Sequence[EngineReport]


def alike(one: DefectReport, other: DefectReport) -> bool:
    """Say whether two reports are of the same class, or mean the same."""
    kinds = {utils.default_process(report.issue_class) for report in (one, other)}
    return (len(kinds) == 1 and "" not in kinds) or any(
        fuzz.token_set_ratio(*pair, processor=utils.default_process) >= _SAME_MEANING
        for pair in ((one.title, other.title), (one.explanation, other.explanation))
        if min(len(text.split()) for text in pair) > 2 or pair[0] == pair[1]
    )


def _same_crash(one: EngineReport, other: EngineReport) -> bool:
    """Say whether both quote one line, and both say that it crashes."""
    places = {(m.ground.status, m.ground.line, m.ground.end_line) for m in (one, other)}
    return (
        one.opinion.author != other.opinion.author
        and places == {(Grounding.FOUND, one.ground.line, one.ground.end_line)}
        and all(_CRASH.search(utils.default_process(m.report.issue_class)) for m in (one, other))
    )


def cluster(members: Iterable[EngineReport]) -> list[list[EngineReport]]:
    """Merge reports, in file order. A cluster's earliest report is first, so its id stays."""
    ordered = sorted(members, key=lambda member: (member.ground.file, member.ground.line))
    parents = list(range(len(ordered)))

    def root(index: int) -> int:
        while parents[index] != index:
            parents[index] = parents[parents[index]]
            index = parents[index]
        return index

    for index, member in enumerate(ordered):
        for earlier in range(index - 1, -1, -1):
            other = ordered[earlier].ground
            if other.file != member.ground.file or member.ground.line - other.line > WITHIN:
                break
            if root(earlier) != root(index) and (
                alike(ordered[earlier].report, member.report)
                or _same_crash(ordered[earlier], member)
            ):
                parents[root(index)] = root(earlier)
    places = {member.address.id: index for index, member in enumerate(ordered)}
    for index, member in enumerate(ordered):
        if member.same_as in places:
            parents[root(index)] = root(places[member.same_as])
    groups: dict[int, list[EngineReport]] = {}
    for index, member in enumerate(ordered):
        groups.setdefault(root(index), []).append(member)
    return [sorted(group, key=lambda m: m.opinion.created_at) for group in groups.values()]


class Review:
    """A review's results: one for each part of the diff and each engine."""

    def __init__(self, session: SessionInfo, results: Sequence[Graded]) -> None:
        self.session = session
        self.results: Mapping[str, Graded] = {graded.result.id: graded for graded in results}
        self.parts: dict[int, list[Graded]] = defaultdict(list)
        for graded in results:
            self.parts[graded.result.position].append(graded)
        self.clusters = cluster(member for graded in results for member in _members(graded))

    def findings(self) -> list[Finding]:
        return [self.finding(members) for members in self.clusters]

    def unread_parts(self) -> int:
        """Count the parts that no engine has reviewed in full."""
        return sum(
            all(graded.turns[0].answer.status is not Status.COMPLETE for graded in part)
            for part in self.parts.values()
        )

    @property
    def skipped(self) -> tuple[str, ...]:
        return self.session.settings.review.skipped if self.session.settings.review else ()

    @property
    def is_complete(self) -> bool:
        """Say whether some engine has read every line of code in the change."""
        return not (self.unread_parts() or unread_files(self.skipped))

    def peers(self, member: EngineReport) -> list[Graded]:
        """Give every engine's result for the part that a report came from."""
        return self.parts[self.results[member.address.result_id].result.position]

    def opinions(
        self, members: Cluster, about: Callable[[DefectClaim], Claim[V]]
    ) -> list[Opinion[V]]:
        """Give the opinions on one claim about each of a cluster's defects, oldest first."""
        found: list[Opinion[V]] = []
        for member in members:
            opinions = self.results[member.address.result_id].opinions
            found += opinions.on(member.address.answer_id, about(member.claim))
        return sorted(found, key=lambda opinion: opinion.created_at)

    def finding(self, members: Cluster) -> Finding:
        lead, reports = lead_of(members), [member.report for member in members]
        scope = max(Scope, key=[report.scope for report in reports].count)  # the narrower on a tie
        peers = [graded for member in members for graded in self.peers(member)]
        answered = {graded.result.model for graded in peers if graded.answered}
        answered |= {member.opinion.author for member in members}  # a recheck may bring others
        failed = {g.result.model for g in peers if g.turns[0].answer.status is Status.ERROR}
        people = standing_people(self.opinions(members, lambda defect: defect))
        real = majority(person.value for person in people)
        voices = _voices(lead, members)
        # A report that proved to be several engines' no longer needs a second opinion.
        asked = standing_judges(
            self.opinions(members, ConfirmationClaim) if len(voices) < 2 else ()
        )
        verifications = self.opinions(members, VerificationClaim)
        edit = edit_of(self.opinions(members, EditClaim))
        target = self.session.settings.review
        # A review from an earlier release keeps the ids that it printed.
        own_id, is_older = members[0].address.id, self.session.settings.upgraded_at
        return Finding(
            id=own_id if is_older else f"{self.session.id}-{short(own_id)}",
            claims=tuple(member.address for member in members),
            title=one_line(lead.report.title, 120),
            subject=_defect(self.session, lead, members),
            severity=edit.severity or min((r.severity for r in reports), key=list(Severity).index),
            classification=min((r.classification for r in reports), key=list(Classification).index),
            scope=scope,
            grounding=lead.ground.status,
            agreeing=tuple(Voice(*voice) for voice in sorted(voices.items())),
            seconding=tuple(Voice(o.author, o.reason or "") for o in asked if o.value),
            dissenting=tuple(Voice(o.author, o.reason or "") for o in asked if o.value is False),
            answered=len(answered),
            failed=tuple(sorted(failed - answered)),
            real=real,
            people=tuple(person.author for person in people if person.value is real),
            note=notes_of(people),
            audit_only=bool(target and target.audit_only),
            resolved=self._is_resolved(members),
            advice=_merged([r.advice for r in (lead.report, *reports) if r.scope is scope]),
            edit=edit,
            verification=verifications[-1].value if verifications else None,
        )

    def _is_resolved(self, members: Cluster) -> bool | None:
        """Go by what was said of the code as it was last seen, whose digest is the evidence."""
        reported_at = max(member.opinion.created_at for member in members)
        since = [o for o in self.opinions(members, RecheckClaim) if o.created_at > reported_at]
        latest = (o for o in since if o.evidence == since[-1].evidence and o.value is not None)
        votes = {opinion.author: opinion.value for opinion in latest}
        return not any(votes.values()) if votes else None


def lead_of(members: Cluster) -> EngineReport:
    """Choose the report that speaks for a cluster: the best grounded, then the gravest."""
    return min(
        members,
        key=lambda m: (
            list(Grounding).index(m.ground.status),
            list(Severity).index(m.report.severity),
        ),
    )


def _members(graded: Graded) -> Iterator[EngineReport]:
    """Yield every attempt's reports, so that asking again drops no finding and no verdict."""
    for opinion in graded.result.opinions:
        claim, detail = opinion.claim, opinion.detail
        if isinstance(claim, DefectClaim) and isinstance(detail, Reported):
            address = ClaimAddress(graded.result.id, opinion.answer_id, claim)
            asked = graded.opinions.on(opinion.answer_id, DuplicateClaim(claim))
            same_as = next((each.value for each in asked if each.value), "")
            yield EngineReport(address, claim, opinion, detail.report, detail.ground, same_as)


def _voices(lead: EngineReport, members: Cluster) -> dict[str, str]:
    """Sum up each engine's report by its title, and any explanation not already given."""
    told, voices = {"", lead.report.explanation}, {}
    for member in members:
        report = member.report
        own = [report.title] if report.title else []
        own += [] if report.explanation in (*told, report.title) else [report.explanation]
        told.add(report.explanation)
        gist = f"{report.issue_class or 'a defect'} at line {member.ground.line}, {report.severity}"
        voices[member.opinion.author] = ". ".join((gist, *(t.rstrip(".") for t in own))) + "."
    return voices


def _listing(lead: EngineReport, members: Cluster) -> str:
    lines: dict[int, str] = {}
    cited: set[int] = set()
    for member in members:
        ground = member.ground
        if ground.first_line and member.claim.from_recheck == lead.claim.from_recheck:
            lines.update(enumerate(ground.code.split("\n"), ground.first_line))
            cited.update(range(ground.line, ground.end_line + 1))
    rows: list[str] = []
    for number in sorted(lines):
        if rows and number - 1 not in lines:
            rows.append("   ...")
        rows.append(f"{'>' if number in cited else ' '}{number:>4} | {lines[number]}".rstrip())
    return "\n".join(rows)


def _defect(session: SessionInfo, lead: EngineReport, members: Cluster) -> CodeDefect:
    ground = lead.ground
    return CodeDefect(
        pull_request=session.title,
        file=ground.file,
        line=ground.line,
        end_line=ground.end_line,
        function=ground.function,
        hunk_range=ground.hunk_range,
        hunk=ground.hunk,
        cited_rows=ground.cited_rows,
        code=ground.code,
        listing=_listing(lead, members),
        root=session.settings.review.root if session.settings.review else None,
        issue_class=lead.report.issue_class or "A defect",
        explanation=lead.report.explanation,
    )


def _merged(advice: Sequence[Advice]) -> Advice:
    """Take each field from the first engine that filled it."""
    given = [(f.name, getattr(each, f.name)) for each in reversed(advice) for f in fields(Advice)]
    return Advice(**{name: value for name, value in given if value})


def gravest_first(finding: Finding) -> tuple[bool, int]:
    """A verdict does not move a finding, so that the list keeps still while it is graded."""
    return finding.grounding is not Grounding.FOUND, list(Severity).index(finding.severity)
