"""The two questions that an engine is asked: what is wrong here, and is this report right."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from rubricate.core.findings import DefectReport
from rubricate.core.readonly import readonly
from rubricate.core.records import JudgeCall, Purpose
from rubricate.core.templates import render
from rubricate.grading.judge_prompt import fence_code
from rubricate.grading.loose_json import UnreadableReply
from rubricate.review.findings import EngineReport
from rubricate.review.replies import (
    MAX_FINDINGS,
    REVIEW_SCHEMA,
    Confirmation,
    confirmation_schema,
    read_confirmation,
    read_findings,
)
from rubricate.runs.events import Notice
from rubricate.runs.judge_call import Asked, Judge, ask, load_judge, report_failure
from rubricate.runs.runner import Runner


@readonly
class EngineReply:
    """What one engine made of some code. With an error, any reports are only those that it gave."""

    reports: list[DefectReport]
    error: str | None
    calls: list[JudgeCall]


async def load_engines(runner: Runner, names: Sequence[str]) -> list[Judge]:
    instructions = render("review.md", runner.workspace.config.templates.get("review"))
    return [await load_judge(runner, name, instructions) for name in names]


async def read_code(
    runner: Runner, engine: Judge, text: str, *, result_id: str, answer_id: str, purpose: Purpose
) -> EngineReply:
    reports: list[DefectReport] = []
    secrets = runner.masking.secrets(text)

    def read(reply: str) -> None:
        found, problems = read_findings(reply)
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
        schema=REVIEW_SCHEMA,
        read=read,
        secrets=secrets,
    )
    if asked.error:
        report_failure(runner, engine, asked.error)
    elif len(reports) == MAX_FINDINGS:
        runner.emit(Notice(f"{engine.name} gave {MAX_FINDINGS} findings, its limit for one part."))
    return EngineReply(reports, asked.error, asked.calls)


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
        schema=confirmation_schema(len(others)),
        read=partial(read_confirmation, others=len(others)),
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
