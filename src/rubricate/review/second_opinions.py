"""Puts a report to another engine: is it real, and is it one that others have made too?"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from rubricate.core.claims import ConfirmationClaim, DuplicateClaim
from rubricate.core.findings import Grounding
from rubricate.core.opinions import Opinion
from rubricate.core.records import Purpose
from rubricate.core.templates import render
from rubricate.review.engines import put_report
from rubricate.review.findings import EngineReport, Review, lead_of
from rubricate.review.grounding import NEAR
from rubricate.runs.events import Notice
from rubricate.runs.judge_call import load_judge
from rubricate.runs.runner import Runner, sweep

Cluster = Sequence[EngineReport]

_MOST_NEIGHBOURS = 6


class Reader(NamedTuple):
    """An engine that can be asked about a report, and the code to show it."""

    engine: str
    code: str


async def ask_for_second_opinions(
    runner: Runner, reviewed: Review, readers: Callable[[EngineReport], Sequence[Reader]]
) -> None:
    """Only what has not been answered yet is asked."""
    by_file: dict[str, list[Cluster]] = defaultdict(list)
    for members in reviewed.clusters:
        if (ground := lead_of(members).ground).status in (Grounding.FOUND, Grounding.NOT_NEAR):
            by_file[ground.file].append(members)

    async def consult(members: Cluster) -> None:
        lead = lead_of(members)
        if others := [each for each in readers(lead) if each.engine != lead.opinion.author]:
            neighbours = _neighbours(members, by_file[lead.ground.file])
            await _consult(runner, reviewed, members, neighbours, others[0])

    width = runner.width(map(runner.model, runner.session.settings.models))
    await sweep([each for clusters in by_file.values() for each in clusters], consult, width)


def _neighbours(members: Cluster, in_file: Sequence[Cluster]) -> list[EngineReport]:
    """Other engines' reports that may be the same defect: close by, or in the same function."""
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
    reader: Reader,
) -> None:
    finding, lead = reviewed.finding(members), lead_of(members)
    alone = not (finding.agreeing[1:] or finding.seconding or finding.dissenting)
    if reviewed.opinions(members, DuplicateClaim):
        neighbours = ()
    if not (alone or neighbours):
        return
    engine = await load_judge(runner, reader.engine, render("review-confirm.md"))
    asked = await put_report(runner, engine, Purpose.CONFIRM, lead, reader.code, neighbours)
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
