"""`session.search` finds answers. A search reads the whole session, so call it off the loop."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rubricate.core.errors import UserError
from rubricate.core.sessions import Kind
from rubricate.core.text import storable
from rubricate.grading.graded import Graded
from rubricate.project.part import Part
from rubricate.rubric.search import queries
from rubricate.rubric.search.filters import LONGEST_FIRST, AnswerFilter, Matches, Term, read_filter
from rubricate.store import ratings, results, tallies


class Search(Part):
    def find(self, *wanted: AnswerFilter) -> Matches:
        """Give what matches the first of the filters that anything matches."""
        for each in wanted:
            if (matches := queries.find(self._db, self._info.id, each, self._order())).results:
                return matches
        raise UserError(f"Nothing matches: {wanted[0]}.")

    def in_reading_order(self) -> Sequence[int]:
        """Give every test's position. It is a range if they are in the file's own order."""
        if order := self._order():
            return queries.positions(self._db, self._info.id, order)
        return range(self._session.verdicts.count_tests())

    def _order(self) -> Term | None:
        """Imported conversations start with the longest, where most can have gone wrong."""
        total = tallies.total(self._db, self._info.id)
        has_lengths = total.turns > total.tests or total.tool_calls
        return LONGEST_FIRST if self._info.kind is Kind.IMPORT and has_lengths else None

    def read(self, text: str) -> AnswerFilter:
        """Read a typed filter, which may name this session's flags and columns."""
        return read_filter(text, self.flags() or (), self.columns())

    def where(self, text: str, *, unscored: bool = False) -> Matches:
        """Give what matches a typed filter, or if `unscored` its terms that need no card."""
        if not (wanted := self.read(text)):
            raise UserError("The filter is empty.")
        if unscored:
            wanted = replace(wanted, terms=tuple(t for t in wanted.terms if not t.needs_a_card))
        return queries.find(self._db, self._info.id, wanted)

    def columns(self) -> dict[str, Counter[str]]:
        return queries.columns(self._db, self._info.id)

    def answered_twice(self, position: int, step: int) -> Iterator[Graded]:
        db = self._db
        for result_id in queries.answered_twice(db, self._info.id, position, step):
            yield results.get(db, result_id)

    def openings(self, first: int, last: int) -> dict[int, str]:
        return queries.openings(self._db, self._info.id, first, last)

    def raw_records(self, result_id: str) -> list[str]:
        """Give each record that an imported result was rebuilt from, as JSON."""
        return [
            storable(json.dumps(each, ensure_ascii=False))
            for each in results.raw_records(self._db, result_id)
        ]

    def flags(self) -> Counter[str] | None:
        """Count the results that have each flag. Gives None where nothing is rated."""
        db, session_id = self._db, self._info.id
        return ratings.flags(db, session_id) if ratings.states(db, session_id) else None
