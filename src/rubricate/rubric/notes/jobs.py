"""Has a model propose groups for the notes that have none."""

from collections.abc import Sequence

from rubricate.core.claims import Group
from rubricate.core.errors import UserError
from rubricate.core.models import Model
from rubricate.grading.loose_json import UnreadableReply
from rubricate.grading.notes import Note
from rubricate.llm.failures import CallFailed
from rubricate.masking.results import secrets_of
from rubricate.rubric.notes.groups import grouped
from rubricate.rubric.notes.proposal import BATCH, SCHEMA, Proposal, read_proposal, request
from rubricate.runs.runner import Runner
from rubricate.store import results
from rubricate.store.writes import Progress


async def propose(
    runner: Runner, name: str, notes: Sequence[Note], groups: Sequence[Group], progress: Progress
) -> tuple[Proposal, str | None]:
    """Give the proposal, and the first failure if only some of the requests were answered.

    The model is offered the notes' own groups, and then the other `groups`.
    """
    model = runner.model(name)
    loose = [note for note in notes if note.group is None]
    if not loose:
        raise UserError("Every note is in a group already.")
    known = [each.group for each in grouped(notes) if each.group]
    known += [group for group in groups if group.name not in {own.name for own in known}]
    proposal: Proposal = {}
    failure = None
    for start in range(0, len(loose), BATCH):
        progress(start / len(loose))
        try:
            proposal = await _ask(runner, model, loose[start : start + BATCH], known) | proposal
        except UnreadableReply as problem:
            failure = failure or f"{name}: {problem}."
        except CallFailed as problem:
            failure = failure or str(problem)
            break
        known = list(dict.fromkeys((*known, *proposal.values())))
    if not proposal:
        raise UserError(f"{failure} No note was moved.")
    return proposal, failure


async def _ask(
    runner: Runner, model: Model, notes: Sequence[Note], known: Sequence[Group]
) -> Proposal:
    noted = (results.get(runner.db.reader, note.result_id).result for note in notes)
    messages = secrets_of(runner.masking, *noted).masked(request(notes, known))
    reply = await runner.call(model, messages, schema=SCHEMA)
    if reply.cut_off:
        raise UnreadableReply("the reply was cut off")
    return read_proposal(reply.text, notes, known)
