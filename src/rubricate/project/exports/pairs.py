"""People's votes as `chosen` and `rejected` rows, which preference tuning takes."""

from collections.abc import Iterator
from typing import Any

from rubricate.arena.queries import voted_pairs
from rubricate.arena.voting import down_to
from rubricate.core.claims import Preference
from rubricate.core.codec import to_json
from rubricate.core.errors import UserError
from rubricate.grading.opinions import peoples_vote, standing_people
from rubricate.masking.results import secrets_of
from rubricate.project.exports.report import SessionReport
from rubricate.runs.scorecards.conversations import transcript
from rubricate.store import results


def export_pairs(report: SessionReport) -> Iterator[str]:
    """The rows hold texts or, if any needs more than a prompt, all hold whole conversations."""
    if not (rows := list(_rows(report))):
        raise UserError("No person's vote in this session puts one answer above another.")
    if all(len(r["chosen"]) == 2 and r["chosen"][:-1] == r["rejected"][:-1] for r in rows):
        for row in rows:
            row |= {side: row[side][-1]["content"] for side in ("chosen", "rejected")}
    return (f"{to_json(row)}\n" for row in rows)


def _rows(report: SessionReport) -> Iterator[dict[str, Any]]:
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
