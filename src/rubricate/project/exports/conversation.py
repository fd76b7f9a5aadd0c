"""One test's conversations with their verdicts and notes, as `rubricate show` prints them."""

from collections.abc import Iterator, Sequence

from rubricate.core.codec import to_json
from rubricate.core.text import visible
from rubricate.fixes.quoting import transcript
from rubricate.grading.graded import Graded
from rubricate.project.exports.json_export import result_json
from rubricate.project.exports.report import SessionReport, note_lines, reasons
from rubricate.runs.criteria_lines import badge, evidence_place, qualities


def as_json(report: SessionReport, runs: Sequence[Graded]) -> str:
    """Each result is as in the JSON export, with what came before its first turn."""
    names = report.model_names()
    results = [
        result_json(graded)
        | {
            "model": names[graded.result.model],
            "system": graded.result.system,
            "given": graded.result.test.history,
        }
        for graded in runs
    ]
    test = runs[0].result.test.id
    return to_json({"session": report.session.id, "test": test, "results": results}, indent=2)


def as_text(report: SessionReport, runs: Sequence[Graded]) -> str:
    """Nothing is wrapped or shortened, since the reader is often a program."""
    names = report.model_names()
    parts = (part for graded in runs for part in _parts(graded, names[graded.result.model]))
    return visible("\n\n".join(parts))


def _parts(graded: Graded, model: str) -> Iterator[str]:
    result = graded.result
    yield f"# {result.test.id} · {model}{f' · run {result.repeat}' if result.repeat > 1 else ''}"
    for message in result.conversation(0)[:-1]:
        yield _said(message.role.title(), transcript(message, whole=True))
    for number, turn in enumerate(graded.turns, 1):
        answer = turn.answer
        yield f"## Turn {number}"
        yield _said("User", transcript(turn.turn.message, whole=True))
        yield _said("Assistant", transcript(answer, whole=True))
        if not answer.usable or answer.error:
            yield _said(answer.status.title(), answer.error or "")
        if turn.turn.reference:
            yield _said("Reference", turn.turn.reference)
    yield from _verdicts(graded)
    if notes := note_lines(graded):
        yield from ("## Notes", *notes)


def _verdicts(graded: Graded) -> Iterator[str]:
    if shown := [verdict for turn in graded.turns for verdict in graded.shown(turn)]:
        yield "## Verdicts"
    for verdict in shown:
        answer = graded.pointed_at(verdict).answer
        place = evidence_place(verdict) if verdict.spans_turns else f"turn {answer.turn + 1}"
        quotes = [f"Evidence: {answer.quote(each)}" for each in verdict.excerpts(answer.turn)]
        heading = f"{badge(verdict)[0]} {verdict.criterion.question}{qualities(verdict)}"
        where = " · ".join(filter(None, (place, f"id {verdict.id}")))
        yield _said(heading, "\n".join([where, *quotes, *reasons(verdict)]))


def _said(speaker: str, text: str) -> str:
    """Indent the text, so that none of it can pass for a heading or another speaker."""
    return "\n  ".join([f"{speaker}:", *text.splitlines()])
