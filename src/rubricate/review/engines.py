"""The two questions that an engine is asked: what is wrong here, and is this report right."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from rubricate.core.claims import ConfirmationClaim, DuplicateClaim
from rubricate.core.findings import DefectReport, Grounding
from rubricate.core.opinions import Opinion
from rubricate.core.records import Purpose
from rubricate.core.templates import render
from rubricate.grading.judge_prompt import fence_code
from rubricate.grading.loose_json import UnreadableReply
from rubricate.review import replies
from rubricate.review.findings import Cluster, EngineReport, Review, lead_of
from rubricate.review.grounding import NEAR
from rubricate.review.replies import MAX_FINDINGS, Confirmation
from rubricate.runs.events import Notice
from rubricate.runs.judge_call import Asked, Judge, ask, load_judge, report_failure
from rubricate.runs.runner import Runner, sweep

_MOST_NEIGHBOURS = 6


async def load_engines(runner: Runner, names: Sequence[str]) -> list[Judge]:
    instructions = render("review.md", runner.workspace.config.templates.get("review"))
    return [await load_judge(runner, name, instructions) for name in names]


async def read_code(
    runner: Runner, engine: Judge, text: str, *, result_id: str, answer_id: str, purpose: Purpose
) -> tuple[list[DefectReport], Asked[None]]:
    """Ask what is wrong with some code. With an error, the reports are those that it gave."""
    reports: list[DefectReport] = []
    secrets = runner.masking.secrets(text)

    def read(reply: str) -> None:
        found, problems = replies.read_findings(reply)
        if not problems or len(found) > len(reports):
            reports[:] = [replace(each, evidence=secrets.unmask(each.evidence)) for each in found]
        if problems:
            raise UnreadableReply("; ".join(problems[:3]))

    asked = await ask(
        runner,
        engine,
        result_id=result_id,
        answer_id=answer_id,
        purpose=purpose,
        message=_message(text),
        schema=replies.REVIEW_SCHEMA,
        read=read,
        secrets=secrets,
    )
    if asked.error:
        report_failure(runner, engine, asked.error)
    elif len(reports) == MAX_FINDINGS:
        runner.emit(Notice(f"{engine.name} gave {MAX_FINDINGS} findings, its limit for one part."))
    return reports, asked


async def put_report(
    runner: Runner,
    engine: Judge,
    purpose: Purpose,
    member: EngineReport,
    code: str,
    others: Sequence[EngineReport] = (),
) -> Asked[Confirmation]:
    """Ask whether a reported defect is in some code, and which of `others` is the same one."""
    return await ask(
        runner,
        engine,
        result_id=member.address.result_id,
        answer_id=member.address.answer_id,
        purpose=purpose,
        message=_message(code, _told(member), [*map(_told, others)]),
        schema=replies.confirmation_schema(len(others)),
        read=partial(replies.read_confirmation, others=len(others)),
    )


def _told(member: EngineReport) -> str:
    report, ground = member.report, member.ground
    place = f"{ground.file}:{ground.line}: {report.title}"
    return "\n".join(
        filter(None, (place, report.evidence, report.explanation, report.advice.trace))
    )


def _message(code: str, report: str = "", others: Sequence[str] = ()) -> str:
    fence = fence_code(code, report, *others)
    return render("review-message.md", fence=fence, code=code, report=report, others=others)


async def ask_for_second_opinions(
    runner: Runner, reviewed: Review, readers: Callable[[EngineReport], Mapping[str, str]]
) -> None:
    """Put each report to another engine, unless that has been done.

    `readers` gives the engines that can be asked about a report, each with the code to show it.
    """
    by_file: dict[str, list[Cluster]] = defaultdict(list)
    for members in reviewed.clusters:
        if (ground := lead_of(members).ground).status in (Grounding.FOUND, Grounding.NOT_NEAR):
            by_file[ground.file].append(members)

    async def consult(members: Cluster) -> None:
        lead = lead_of(members)
        for reader, code in readers(lead).items():
            if reader != lead.opinion.author:
                neighbours = _neighbours(members, by_file[lead.ground.file])
                await _consult(runner, reviewed, members, neighbours, reader, code)
                return

    width = runner.width(map(runner.model, runner.session.settings.models))
    await sweep([each for clusters in by_file.values() for each in clusters], consult, width)


def _neighbours(members: Cluster, in_file: Sequence[Cluster]) -> list[EngineReport]:
    """Find other engines' reports that may be the same defect: close by, or in its function."""
    lead, engines = lead_of(members), {member.opinion.author for member in members}
    here = lead.ground
    near = [
        other
        for cluster in in_file
        if engines.isdisjoint(member.opinion.author for member in cluster)
        and (other := lead_of(cluster)).claim.from_recheck == lead.claim.from_recheck
        and (
            abs(other.ground.line - here.line) <= NEAR
            or (here.function and other.ground.function == here.function)
        )
    ]
    return sorted(near, key=lambda other: abs(other.ground.line - here.line))[:_MOST_NEIGHBOURS]


async def _consult(
    runner: Runner,
    reviewed: Review,
    members: Cluster,
    neighbours: Sequence[EngineReport],
    reader: str,
    code: str,
) -> None:
    finding, lead = reviewed.finding(members), lead_of(members)
    alone = not (finding.agreeing[1:] or finding.seconding or finding.dissenting)
    if reviewed.opinions(members, DuplicateClaim):
        neighbours = ()
    if not (alone or neighbours):
        return
    engine = await load_judge(runner, reader, render("review-confirm.md"))
    asked = await put_report(runner, engine, Purpose.CONFIRM, lead, code, neighbours)
    answer_id, reply = lead.address.answer_id, asked.value
    opinions: list[Opinion[Any]] = []
    if alone:
        said = {"value": reply.confirmed, "reason": reply.reason} if reply else {}
        claim = ConfirmationClaim(lead.claim)
        opinions.append(engine.opinion(answer_id, claim, error=asked.error, **said))
    if reply and neighbours:
        same_as = neighbours[reply.same_as - 1].address.id if reply.same_as else ""
        opinions.append(engine.opinion(answer_id, DuplicateClaim(lead.claim), value=same_as))
    if not reply:  # the finding is complete without it
        runner.emit(
            Notice(f"No second opinion from {engine.name} on “{finding.title}”: {asked.error}")
        )
    await runner.save(reviewed.results[lead.address.result_id].result, [*asked.calls, *opinions])
