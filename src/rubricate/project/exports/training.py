"""Writes JSON Lines to train on: the rows that were imported, or people's votes as pairs."""

from collections.abc import Iterator
from typing import Any

from rubricate.arena.queries import voted_pairs
from rubricate.arena.voting import down_to
from rubricate.core.claims import Preference
from rubricate.core.codec import dump, to_json
from rubricate.core.errors import UserError
from rubricate.grading.opinions import peoples_vote, standing_people
from rubricate.masking.results import secrets_of
from rubricate.project.exports.report import SessionReport
from rubricate.rubric.scorecards.files import as_row, hidden_names
from rubricate.runs.scorecards.conversations import transcript
from rubricate.store import results


def export_rows(report: SessionReport) -> Iterator[str]:
    """An answer that came from no row, such as a suite's, is written as a list of messages."""
    if report.review:
        raise UserError("A review has no conversations, so it has no rows.")
    if report.output and report.output.suffix.lower() in (".csv", ".tsv", ".xlsx"):
        raise UserError("Rows are written as JSON Lines, so end the file's name with .jsonl.")
    before, hidden = None, hidden_names(report.db, report.session)
    for graded in report.each_result():
        result = graded.result
        rows = results.raw_records(report.db, result.id) or [as_row(graded, hidden)]
        # One row of a table may hold several models' answers.
        if before != (before := (result.position, result.repeat, rows)):
            masked = secrets_of(report.masking, result).masked(rows)
            yield from (f"{dump(row)}\n" for row in masked)


def export_pairs(report: SessionReport) -> Iterator[str]:
    """The rows hold texts or, if any needs more than a prompt, all hold whole conversations."""
    if not (rows := list(_pairs(report))):
        raise UserError("No person's vote in this session puts one answer above another.")
    if all(len(r["chosen"]) == 2 and r["chosen"][:-1] == r["rejected"][:-1] for r in rows):
        for row in rows:
            row |= {side: row[side][-1]["content"] for side in ("chosen", "rejected")}
    return (f"{to_json(row)}\n" for row in rows)


def _pairs(report: SessionReport) -> Iterator[dict[str, Any]]:
    names = report.model_names()
    for pair in voted_pairs(report.db, [report.session.id]):
        vote = peoples_vote(standing_people(pair.opinions))
        is_chosen = any(report.includes(each.result_id) for each in (pair.first, pair.second))
        if vote not in (Preference.FIRST, Preference.SECOND) or not is_chosen:
            continue
        entries = (pair.first, pair.second)[:: 1 if vote is Preference.FIRST else -1]
        both = [results.get(report.db, entry.result_id).result for entry in entries]
        row: dict[str, Any] = {}
        for side, entry, result in zip(("chosen", "rejected"), entries, both, strict=True):
            answer = result.answer(entry.answer_id)
            said = transcript(down_to(result, answer.id), answer)
            row.setdefault("prompt", result.test.turns[answer.turn].prompt)
            row[side] = [{"role": each.role, "content": each.text} for each in said]
            row[f"{side}_model"] = names[entry.model]
        yield secrets_of(report.masking, *both).masked(row)
