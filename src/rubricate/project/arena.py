"""`session.arena`: voting on answers that are shown side by side."""

from collections.abc import Callable, Sequence
from functools import partial

from rubricate.arena.queries import Entry
from rubricate.arena.rounds import Round, Side, by_id, retried, shuffled
from rubricate.arena.voting import Contender, PairQueue, marks_for, votes_among
from rubricate.core.claims import Preference
from rubricate.core.errors import UserError
from rubricate.core.opinions import How
from rubricate.project.part import Part
from rubricate.render.names import brief_names
from rubricate.runs.marks import Change, record
from rubricate.store import results


class Arena(Part):
    def contenders(self, shown: Round) -> list[Contender]:
        read = ((side, results.get(self._db, side.result_id)) for side in shown.sides)
        return [Contender(graded, side.pick(graded, shown.turn)) for side, graded in read]

    async def vote(
        self, contenders: Sequence[Contender], choice: int | Preference, *, is_sample: bool
    ) -> Change:
        """`choice` is the best answer's place, or what goes for them all."""
        how = How.AUDIT if is_sample else How.IN_VIEW
        return await record(self._project, marks_for(contenders, choice, self._project.grader, how))

    def draws(self) -> Callable[[int, int], Round | None]:
        """Give a way to step through the session's pairs. Each is drawn when first reached."""
        queue, rounds = PairQueue(self._db, self._info.id, self._project.grader), list[Round]()
        if not queue:
            raise UserError("No pair of answers here is waiting for your vote.")

        def beside(place: int, step: int) -> Round | None:
            if (place := place + step) == len(rounds):
                for _, _, verdict in votes_among(self.contenders(rounds[-1])) if rounds else ():
                    queue.count_last(verdict.person)
                if pair := queue.take():
                    rounds.append(self._drawn(pair, place, len(queue)))
            return rounds[place] if 0 <= place < len(rounds) else None

        return beside

    def _drawn(self, pair: Sequence[Entry], place: int, left: int) -> Round:
        names = brief_names(self._session.tallies())
        sides = [Side(names[e.model], e.result_id, partial(by_id, e.answer_id)) for e in pair]
        result = results.get(self._db, pair[0].result_id).result
        caption = f"Which is better? · {result.test.title} · {left:,} more"
        turn = result.answer(pair[0].answer_id).turn
        return Round(caption, shuffled(sides), turn, place, is_blind=True, is_drawn=True)

    def next_retried(self, position: int, step: int) -> Round | None:
        each = self._session.search.answered_twice(position, step)
        found = (retried(graded, turn.answer) for graded in each for turn in graded.turns)
        return next(filter(None, found), None)
