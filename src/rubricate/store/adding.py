"""Counts a new criterion in the derived tables without grading any result again."""

from dataclasses import replace

from rubricate.core.claims import CriterionClaim
from rubricate.core.codec import dump
from rubricate.core.records import AddedCriterion, Answer, Status
from rubricate.core.suite import Per
from rubricate.grading.verdicts import Verdict
from rubricate.store import criteria, results, tallies, verdicts
from rubricate.store.connection import Connection

_MOST_AT_ONCE = 25_000
"""A session with more results is graded again in turns, or others' verdicts would wait too long."""
_PLAIN = """
    SELECT results.id FROM tests JOIN results USING (session_id, position)
    JOIN result_tallies AS counts ON counts.result_id = results.id
    LEFT JOIN answers ON answers.result_id = results.id
    WHERE session_id = ?1 AND position IN (SELECT value FROM json_each(?2))
    AND (?3 OR json_array_length(spec, '$.turns') = 1)
    GROUP BY results.id
    HAVING max(turn) IS NULL OR (answered AND count(*) = max(turn) + 1 AND NOT max(
        EXISTS (SELECT 1 FROM opinions WHERE answer_id = answers.id AND kind = 'score')
        OR EXISTS (SELECT 1 FROM labels WHERE fingerprint = answers.fingerprint
            AND version IN (?4, ?5))
    ))
"""


def count_as_unjudged(db: Connection, session_id: str, added: AddedCriterion) -> list[str]:
    """Count the criterion on the plain results, and list the others, which must be graded again.

    A plain result is unanswered or answered once, and gains one undecided verdict at its end.
    """
    criterion = added.criterion
    positions = results.positions(db, session_id, added.position, added.category)
    reached = results.of_tests(db, session_id, positions)
    versions = [criterion.version_per(per) for per in (Per.TURN, Per.CONVERSATION)]
    is_new = not (
        criteria.id_of(db, session_id, replace(criterion, per=Per.TURN))
        or criteria.id_of(db, session_id, replace(criterion, per=Per.CONVERSATION))
        or criteria.is_used(db, session_id, criterion.wording_id)
    )
    is_ordinary = not (criterion.optional or criterion.scale) and criterion.per is not Per.PAIR
    if not (is_new and is_ordinary) or added.turn is not None or len(positions) < 2:
        return reached
    if tallies.total(db, session_id).tests > _MOST_AT_ONCE:
        return reached
    criteria.register(db, session_id, criterion)
    on_last_turn = criterion.per is Per.CONVERSATION
    plain = set(db.column(_PLAIN, session_id, dump(positions), on_last_turn, *versions))
    tallies.add_unjudged(db, session_id, [*plain])
    blank = Answer(turn=0, status=Status.COMPLETE)
    verdict = Verdict(blank, CriterionClaim(criterion.wording_id), criterion, ())
    verdicts.append_alike(db, session_id, [*plain], verdict)
    return [result_id for result_id in reached if result_id not in plain]
