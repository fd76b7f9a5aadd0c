"""`session.notes` leaves notes, groups them, and makes criteria of the groups."""

from collections.abc import Sequence
from dataclasses import replace

from rubricate.core.claims import Group, NoteClaim
from rubricate.core.errors import UserError
from rubricate.core.records import Answer
from rubricate.core.suite import Criterion
from rubricate.grading.graded import Graded
from rubricate.grading.notes import Note, notes_on
from rubricate.project.part import Part
from rubricate.rubric.notes import changes, queries
from rubricate.rubric.notes.changes import CreatedCriterion
from rubricate.rubric.notes.groups import group_named
from rubricate.rubric.notes.jobs import propose
from rubricate.rubric.notes.proposal import Proposal
from rubricate.runs.marks import Change, Mark, record
from rubricate.store.writes import Progress, unwatched


class Notes(Part):
    def stored(self) -> list[Note]:
        return queries.of_session(self._db, self._session.id)

    def project_groups(self) -> Sequence[Group]:
        """List the groups that the session's project has, in any of its sessions."""
        return self._project.memory.learned(self._info.project).groups

    def own(self, graded: Graded, answer: Answer, step: int | None = None) -> str:
        """Give what the grader has written on an answer or one of its steps, to edit."""
        _require_place(graded, answer, step)
        own = (n for n in notes_on(graded, answer.id) if n.author == self._project.grader)
        return next((note.text for note in own if note.claim == NoteClaim(step)), "")

    async def write(
        self, graded: Graded, answer: Answer, text: str, step: int | None = None
    ) -> Change:
        """It takes the place of the grader's earlier note there. An empty one removes that."""
        _require_place(graded, answer, step)
        mark = Mark(graded.result.id, answer.id, NoteClaim(step), text.strip() or None)
        return await record(self._project, [mark])

    async def move(
        self, notes: Sequence[Note], name: str | None, known: Sequence[Note] = ()
    ) -> Change:
        """Put notes in the group of that name among the `known` notes, in a new one, or in none."""
        group = None if name is None else group_named(name, known, self.project_groups())
        return await self.store_groups([replace(note, group=group) for note in notes])

    async def rename(self, notes: Sequence[Note], name: str) -> Change:
        """Rename the group that these notes make up. The name of another group merges the two."""
        own = {note.id for note in notes}
        others = [n for n in self.stored() if n.id not in own]
        group = group_named(name, others)
        if notes[0].group and all(other.group != group for other in others):
            group = replace(notes[0].group, name=group.name)
        return await self.store_groups([replace(note, group=group) for note in notes])

    async def store_groups(self, notes: Sequence[Note]) -> Change:
        """Store the group that each note carries, as when a proposal is accepted."""
        return await record(self._project, changes.group_marks(notes))

    async def make_criterion(
        self, notes: Sequence[Note], criterion: Criterion, progress: Progress = unwatched
    ) -> CreatedCriterion:
        """It is for the whole session. `notes` make up a group, and their answers are labelled."""
        is_new = await self._session.criteria.add(criterion, progress=progress)
        labels = changes.labels(self._db, notes, criterion, self._project.grader)
        regrouped = [
            replace(note, group=Group(note.group.name, criterion.text, made=True))
            for note in notes
            if note.group
        ]
        await record(self._project, [*labels, *changes.group_marks(regrouped)])
        return CreatedCriterion(is_new, len(labels))

    async def propose(
        self, judge: str, notes: Sequence[Note], progress: Progress
    ) -> tuple[Proposal, str | None]:
        """Ask a model for groups. Also give the first failure, if only some requests failed."""
        return await self._session.call(
            lambda runner: propose(runner, judge, notes, self.project_groups(), progress)
        )


def _require_place(graded: Graded, answer: Answer, step: int | None) -> None:
    if all(stored.id != answer.id for stored in graded.result.answers):
        raise UserError("There is no answer to leave a note on yet.")
    if step is not None and not 0 <= step < len(answer.steps):
        raise UserError(f"This answer has no step {step + 1}.")
