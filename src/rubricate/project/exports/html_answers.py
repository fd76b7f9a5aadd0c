"""One result for the HTML template: its conversation step by step, and its verdicts."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from rubricate.core.images import data_url
from rubricate.core.messages import (
    Context,
    Media,
    Part,
    Text,
    Thinking,
    ToolCall,
    ToolResult,
    step_text,
)
from rubricate.core.records import Status
from rubricate.core.text import one_line
from rubricate.grading.form import needs_source
from rubricate.grading.graded import Graded, GradedTurn
from rubricate.grading.notes import Note, notes_on
from rubricate.grading.verdicts import Verdict
from rubricate.project.exports.html_text import Highlight, TextBlock, data, prose, source
from rubricate.project.exports.report import reasons, review_state
from rubricate.render.code import compact_json
from rubricate.render.segments import text_of
from rubricate.rubric.notes.report import note_line
from rubricate.runs.criteria_lines import badge, basis, qualities, score_notes

_PREVIEW, _QUOTE, _MOST_QUOTES = 120, 160, 3
_LONGEST_OPEN_SYSTEM = 400


@dataclass(slots=True)
class ShownStep:
    kind: str
    """Who speaks, or else "call", "result", "aside" or "error"."""
    label: str
    body: list[TextBlock]
    preview: str | None = None
    """A step that has one can be folded."""
    is_open: bool = False
    number: str = ""
    anchor: str = ""
    notes: Sequence[str] = field(default_factory=list)
    image: Media | None = None

    @property
    def image_url(self) -> str | None:
        return data_url(self.image) if self.image and self.image.data else None


def conversation(graded: Graded) -> Iterator[ShownStep]:
    result = graded.result
    if columns := result.test.columns:
        listed = "\n".join(f"{name}: {text}" for name, text in columns.items())
        yield ShownStep("aside", "Columns", source(listed), one_line(", ".join(columns), _PREVIEW))
    for message in result.conversation(0)[:-1]:
        yield from (shown_step(message.role, part) for part in message.parts)
    notes = notes_on(graded)
    for turn in graded.turns:
        yield from (shown_step("user", part) for part in turn.turn.message.parts)
        yield from _answer(graded, turn, notes)
        if reference := turn.turn.reference:
            yield _aside("Reference", reference)


def _answer(graded: Graded, turn: GradedTurn, notes: Sequence[Note]) -> Iterator[ShownStep]:
    answer, highlights = turn.answer, _highlights(graded, turn)
    is_numbered = len(graded.turns) > 1 or len(answer.steps) > 1
    prefix = f"{answer.turn + 1}." if len(graded.turns) > 1 else ""
    shows_source = any(map(needs_source, turn.live))
    index = 0
    for part in answer.parts:
        if isinstance(part, Thinking):
            yield shown_step("assistant", part)
            continue
        step = shown_step("assistant", part, highlights.get(index, ()))
        step.number = f"{prefix}{index + 1}" if is_numbered else ""
        step.anchor = _anchor(answer.id, index)
        step.notes = [note_line(n) for n in notes if (n.answer_id, n.step) == (answer.id, index)]
        yield step
        if shows_source and isinstance(part, Text):
            written = source(part.content, highlights.get(index, ()))
            yield ShownStep("aside", "Source", written, "with its Markdown marks")
        index += 1
    endings = {
        Status.PENDING: "Not answered yet.",
        Status.ERROR: f"Failed, and not scored: {answer.error}",
        Status.CUT_OFF: answer.error or "Cut off by the token limit.",
    }
    if answer.status in endings:
        yield ShownStep("error", endings[answer.status], [])


def _anchor(answer_id: str, step: int) -> str:
    return f"{answer_id}-{step + 1}"


def _highlights(graded: Graded, turn: GradedTurn) -> Mapping[int, list[Highlight]]:
    by_step = defaultdict(list)
    for verdict in dict.fromkeys((*turn.live, *graded.turns[-1].live)):
        for start, end, step in dict.fromkeys(verdict.excerpts(turn.answer.turn)):
            by_step[step].append(Highlight((start, end), verdict.criterion.text, verdict.missed))
    return by_step


def _aside(label: str, text: str, highlights: Sequence[Highlight] = ()) -> ShownStep:
    body, preview = prose(text, highlights), one_line(text, _PREVIEW)
    return ShownStep("aside", label, body, preview, bool(highlights))


def shown_step(speaker: str, part: Part, highlights: Sequence[Highlight] = ()) -> ShownStep:
    """Speech is always open. Anything else is folded, unless it holds evidence."""
    match part:
        case Thinking():
            return _aside("Thinking", part.content)
        case Context():
            return _aside(f"Context {part.name or ''}".strip(), part.content, highlights)
        case Media() if part.digest:
            return ShownStep("aside", "Image", [], image=part)
        case Media():
            return ShownStep("aside", f"[{part.name}: attached, not kept]", [])
        case ToolCall():
            kind, label = "call", part.name
        case ToolResult():
            kind, label = "result", f"← {part.name or 'result'}{' failed' if part.failed else ''}"
        case _ if speaker == "tool":
            kind, label = "result", "← result"
        case _ if speaker == "system" and len(part.content) > _LONGEST_OPEN_SYSTEM:
            return _aside("System", part.content)
        case _:
            return ShownStep(speaker, speaker.title(), prose(part.content, highlights))
    text = step_text(part)
    preview = one_line(text_of(compact_json(text[: _PREVIEW * 4])), _PREVIEW)
    return ShownStep(kind, label, data(text, highlights), preview, bool(highlights))


def verdicts(graded: Graded) -> Iterator[dict[str, Any]]:
    """Yield the verdicts and notes of each turn that has any."""
    notes = notes_on(graded)
    for turn in graded.turns:
        shown, answer = graded.shown(turn), turn.answer
        placed = {verdict.id for verdict in shown}
        loose = [
            note_line(note)
            for note in notes
            if note.turn == answer.turn
            and note.id not in placed
            and (note.step is None or note.answer_id != answer.id)
        ]
        if shown or loose:
            yield {
                "title": f"Turn {answer.turn + 1}" if len(graded.turns) > 1 else "",
                "verdicts": [_verdict(graded, verdict, notes) for verdict in shown],
                "remarks": score_notes(graded, turn),
                "notes": loose,
            }


def _verdict(graded: Graded, verdict: Verdict, notes: Sequence[Note]) -> dict[str, Any]:
    answer, machine = graded.pointed_at(verdict).answer, (verdict.check, *verdict.judges)
    agreeing = (each.reason for each in machine if each and each.value == verdict.value)
    quotes = {
        one_line(answer.quote(excerpt), _QUOTE): _anchor(answer.id, excerpt.step)
        for excerpt in verdict.excerpts(answer.turn)
        if answer.quote(excerpt)
    }
    rests_on = f"a person, over {basis(verdict)}" if verdict.overridden else basis(verdict)
    state = review_state(verdict).replace("unjudged", "needs a verdict")
    return {
        "badge": badge(verdict),
        "text": verdict.criterion.question + qualities(verdict),
        "basis": " · ".join(filter(None, (rests_on, state))),
        "reason": next(filter(None, agreeing), ""),
        "quotes": [*quotes.items()][:_MOST_QUOTES] if verdict.missed else [],
        "said": reasons(verdict),
        "notes": [f"{note.author}: {note.text}" for note in notes if note.id == verdict.id],
    }
