"""A session as CSV, in which no cell is a formula."""

import csv
import io
from collections.abc import Iterable, Iterator

from rubricate.core.text import visible
from rubricate.grading.graded import Graded, GradedTurn
from rubricate.grading.notes import notes_on
from rubricate.grading.verdicts import Verdict, verdict_word
from rubricate.project.exports.report import (
    SessionReport,
    note_lines,
    reasons,
    review_state,
    scorecard_fields,
)
from rubricate.rubric.notes.report import note_line

_FORMULA_STARTS = tuple("=+-@＝＋－＠")
_OF_A_FINDING = (
    *("id", "file", "line", "title", "severity", "classification", "consensus"),
    *("verb", "accepted", "resolved", "suppressed"),
)


def export_csv(report: SessionReport) -> Iterator[str]:
    """Write a row for each criterion, or for each finding of a review or row of a scored file."""
    if report.review:
        yield csv_line(_OF_A_FINDING)
        for fix in report.fixes():
            yield csv_line(map(fix.as_json().get, _OF_A_FINDING))
        return
    for number, row in enumerate(_rows(report)):
        if number == 0:
            yield csv_line(row.keys())
        yield csv_line(row.values())


def _rows(report: SessionReport) -> Iterator[dict[str, object]]:
    for model, graded in report.results():
        test = graded.result.test
        if not report.session.has_criteria:
            notes = "\n".join(note_lines(graded))
            rated = (v for v in graded.verdicts() if v.value is not None)
            ratings = "\n".join(f"{v.criterion.text}: {verdict_word(v.value)}" for v in rated)
            card = scorecard_fields(graded)
            yield {"test": test.id, "model": model, **card, "notes": notes, "ratings": ratings}
            continue
        for turn in graded.turns:
            # A turn with no criteria still has a status and a score to show.
            verdicts: list[Verdict | None] = [*turn.criteria] or [None]
            yield from (_criterion_row(model, graded, turn, verdict) for verdict in verdicts)


def _criterion_row(
    model: str, graded: Graded, turn: GradedTurn, verdict: Verdict | None
) -> dict[str, object]:
    test = graded.result.test
    quoted = graded.pointed_at(verdict).answer if verdict else turn.answer
    quotes = [*map(quoted.quote, verdict.excerpts(quoted.turn))] if verdict else []
    notes = (note for note in notes_on(graded) if note.turn == turn.answer.turn)
    among_reasons = {each.id for each in turn.criteria}
    return {
        "test": test.id,
        "category": test.category,
        "difficulty": test.difficulty,
        "model": model,
        "repeat": graded.result.repeat,
        "score": graded.score,
        "turn": turn.answer.turn + 1,
        "status": turn.answer.status,
        "id": verdict and verdict.id,
        "criterion": verdict and verdict.criterion.text,
        "weight": verdict and verdict.criterion.weight,
        "verdict": verdict and verdict_word(verdict.value),
        "decided_by": verdict and verdict.decided_by,
        "review": verdict and review_state(verdict),
        "evidence": " … ".join(dict.fromkeys(quotes)),
        "reasons": verdict and "\n".join(reasons(verdict)),
        "notes": "\n".join(note_line(note) for note in notes if note.id not in among_reasons),
    }


def csv_line(cells: Iterable[object]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer).writerow(_inert(cell) if isinstance(cell, str) else cell for cell in cells)
    return buffer.getvalue()


def _inert(text: str) -> str:
    """Keep a cell from being run as a formula."""
    text = visible(text)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) or text[:1] == "\t" else text
