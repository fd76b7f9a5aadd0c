"""Finding answers in a session. Each search reads all of it, so call it off the loop."""

from collections import Counter
from collections.abc import Iterator

from rubricate.core.errors import UserError
from rubricate.grading.graded import Graded
from rubricate.rubric.search import queries
from rubricate.rubric.search.filters import AnswerFilter, Matches
from rubricate.runs.runner import Runner
from rubricate.store import ratings, results


def find(runner: Runner, *wanted: AnswerFilter) -> Matches:
    """What matches the first of the filters that anything matches."""
    for each in wanted:
        if (matches := queries.find(runner.db.reader, runner.session.id, each)).results:
            return matches
    raise UserError(f"Nothing matches: {wanted[0]}.")


def columns(runner: Runner) -> dict[str, Counter[str]]:
    return queries.columns(runner.db.reader, runner.session.id)


def answered_twice(runner: Runner, position: int, step: int) -> Iterator[Graded]:
    db = runner.db.reader
    for result_id in queries.answered_twice(db, runner.session.id, position, step):
        yield results.get(db, result_id)


def openings(runner: Runner, first: int, last: int) -> dict[int, str]:
    return queries.openings(runner.db.reader, runner.session.id, first, last)


def has_notes(runner: Runner, result_id: str) -> bool:
    return queries.has_notes(runner.db.reader, runner.session.id, result_id)


def flags(runner: Runner) -> Counter[str] | None:
    """Count the results that have each flag. Gives None where nothing is rated."""
    db, session_id = runner.db.reader, runner.session.id
    return ratings.flags(db, session_id) if ratings.states(db, session_id) else None


def ratings_of(runner: Runner, result_id: str) -> tuple[dict[str, float], list[str]]:
    return ratings.of_result(runner.db.reader, runner.session.id, result_id)
