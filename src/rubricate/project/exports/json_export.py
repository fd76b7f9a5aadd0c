"""A session as JSON: each result as it stands, and the whole record behind it."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from rubricate.core.claims import NA
from rubricate.core.codec import plain, to_json
from rubricate.core.images import encoded
from rubricate.core.messages import Step, ToolCall
from rubricate.core.opinions import Opinion
from rubricate.core.records import JudgeCall, Result
from rubricate.grading.graded import Graded, GradedTurn
from rubricate.grading.notes import notes_on
from rubricate.grading.scales import is_number
from rubricate.grading.verdicts import Verdict, is_grounded
from rubricate.measure import queries
from rubricate.project.exports.queries import source_files
from rubricate.project.exports.report import SessionReport
from rubricate.project.memory import shared
from rubricate.review.report import overall_verdict
from rubricate.runs.scorecards.card import scorecard_json
from rubricate.store import images, results, sessions

FORMAT = 3


def export_json(report: SessionReport) -> Iterator[str]:
    """Write a result to a line, in pieces, so that memory stays flat."""
    db, session = report.db, report.session
    settings = plain(session.settings)
    del settings["from_file"], settings["allowed"]  # what a user trusts stays on their machine
    head = plain(session) | {"settings": settings, "source": sessions.source(db, session.id)}
    del head["project"]
    yield f'{{"format": {FORMAT},\n"session": {to_json(head)},\n"results": ['
    versions: set[str] = set()
    written: set[str | None] = set()  # an image goes with the first result that has it
    separator = "\n"
    for graded in report.each_result():
        calls = results.calls(db, graded.result.id)
        versions.update(call.version for call in calls)
        new = {i.digest: i for i in images.of_result(graded.result) if i.digest not in written}
        written.update(new)
        pictures = [encoded(i) for each in new.values() if (i := images.with_bytes(db, each)).data]
        raw = results.raw_records(db, graded.result.id) if report.is_backup else []
        bulky = {"images": pictures, "raw": raw and json.dumps(raw)}
        given = {name: held for name, held in bulky.items() if held}
        history = {"history": _history(graded.result, calls)}
        yield separator + to_json(given | result_json(graded) | history)
        separator = ",\n"
    used = [results.judge_version(db, version) for version in sorted(versions)]
    yield "\n],"
    if review := report.review:
        yield f'\n"verdict": {to_json(overall_verdict(review, review.findings()))},'
        yield f'\n"findings": {to_json([fix.as_json() for fix in report.fixes()])},'
    yield f'\n"added_criteria": {to_json(results.added_criteria(db, session.id))},'
    if project := shared(db, session.project):
        yield f'\n"project": {to_json(project)},'
    if report.only:
        yield f'\n"where": {to_json(str(report.only.filter))},'
    if report.is_backup:
        yield f'\n"handed_out": {to_json(queries.handed_out(db, session.id))},'
        yield f'\n"source_files": {to_json(source_files(db, session.id))},'
    yield f'\n"audit": {to_json(queries.exported(db, session.id))},'
    yield f'\n"judge_versions": {to_json(used)}}}\n'


def result_json(graded: Graded) -> dict[str, Any]:
    result, test = graded.result, graded.result.test
    return {
        "test": test.id,
        "name": test.name,
        "category": test.category,
        "difficulty": test.difficulty,
        "model": result.model,
        "repeat": result.repeat,
        "logged_at": result.logged_at,
        "guesses": result.guesses,
        "score": _tidy(graded.score),
        "computed_score": _tidy(graded.computed),
        "scorecard": scorecard_json(graded),
        "turns": [_turn(turn) for turn in graded.turns],
        "notes": notes_on(graded),
    }


def _history(result: Result, calls: list[JudgeCall]) -> dict[str, Any]:
    return {
        "position": result.position,
        "test": result.test,
        "candidate": result.candidate,
        "answers": result.answers,
        "opinions": result.opinions,
        "calls": calls,
        "amendments": result.amendments,
    }


def _tidy(score: float | None) -> float | None:
    return int(score) if score is not None and score == int(score) else score


def _turn(turn: GradedTurn) -> dict[str, Any]:
    answer = turn.answer
    return {
        "prompt": turn.turn.prompt,
        "response": answer.text or None,
        "thinking": answer.thinking or None,
        "steps": [_step(step) for step in answer.steps],
        "status": answer.status,
        "error": answer.error,
        "usage": answer.usage,
        "score": turn.score.points if turn.score else None,
        "caps": [cap.reason for cap in turn.score.lowering_caps] if turn.score else [],
        "criteria": [_criterion(verdict) for verdict in turn.criteria],
        "overall": [{"name": verdict.quality} | _criterion(verdict) for verdict in turn.overall],
    }


def _step(step: Step) -> dict[str, Any]:
    fields = {"kind": step.kind} | plain(step)
    fields.pop("data", None)
    if isinstance(step, ToolCall):
        with suppress(ValueError, RecursionError):  # what is not JSON stays as the model wrote it
            fields["arguments"] = json.loads(to_json(json.loads(step.arguments)))
    return fields


def _output(check: Opinion[bool]) -> dict[str, str]:
    return {} if check.output is None else {"output": check.output}


def _said(opinion: Opinion[Any]) -> dict[str, Any]:
    """`met` is only true or false, so N/A, a rating and a place have fields of their own."""
    said: dict[str, Any] = {"met": opinion.value}
    if opinion.value is NA:
        said = {"met": None, "not_applicable": True}
    elif is_number(opinion.value):
        said = {"met": None, "rating": opinion.value}
    if opinion.turn is None:
        return said
    step = next((excerpt.step + 1 for excerpt in opinion.excerpts), None)
    return said | {"turn": opinion.turn + 1, "step": step}


def _criterion(verdict: Verdict) -> dict[str, Any]:
    check, scale = verdict.check, verdict.criterion.scale
    rating = None if verdict.not_applicable else verdict.value
    return {
        "id": verdict.id,
        "text": verdict.criterion.text,
        "weight": verdict.criterion.weight,
        "void": verdict.void,
        "per": verdict.criterion.per,
        "when": verdict.criterion.when,
        "met": verdict.met,
        **({"scale": [scale.low, scale.high], "rating": rating} if scale else {}),
        "not_applicable": verdict.not_applicable,
        "shortened": verdict.shortened,
        "decided_by": verdict.decided_by,
        "check": check and _said(check) | {"detail": check.reason} | _output(check),
        "judges": [
            {
                "name": judge.author,
                **_said(judge),
                "reason": judge.reason,
                "evidence": judge.evidence,
                "probability": judge.probability,
                "grounded": is_grounded(judge),
                "error": judge.error,
            }
            for judge in verdict.judges
        ],
        "humans": [
            {"name": person.author, **_said(person), "note": person.reason, "how": person.how}
            for person in verdict.people
            if person.value is not None or person.reason
        ],
    }
