"""Says how far a person has got with the sample session."""

from rubricate.arena.ballots import rank
from rubricate.core.readonly import readonly
from rubricate.core.suite import Criterion
from rubricate.measure.queries import blind_labels
from rubricate.project.session import Session
from rubricate.rubric.queries import places
from rubricate.runs.recording import recording
from rubricate.store import results


@readonly
class DemoProgress:
    criterion: str
    """The sample has verdicts and a fix for this wording."""
    has_criterion: bool
    misses: int
    labels: int
    """Only those given blind count."""
    votes: int


def progress(session: Session) -> DemoProgress:
    db, criterion = session.db.reader, Criterion(recording().criterion)
    added = results.added_criteria(db, session.id)
    return DemoProgress(
        criterion=criterion.text,
        has_criterion=any(each.criterion.id == criterion.id for each in added),
        misses=sum(each.outcome == "missed" for each in places(db, session.id, criterion.id)),
        labels=len(blind_labels(db, session.id)),
        votes=rank(db, [session.info]).votes,
    )
