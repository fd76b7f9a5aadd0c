"""Groups a session's misses by criterion, so that each failure is one finding."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from itertools import islice
from typing import Any

from rubricate.core.claims import (
    Claim,
    EditClaim,
    FailureClaim,
    VerificationClaim,
    WrongKeyClaim,
    claim_id,
    parse_claim,
)
from rubricate.core.errors import UserError
from rubricate.core.findings import Edit, Severity
from rubricate.core.opinions import Opinion
from rubricate.core.sessions import SessionInfo
from rubricate.fixes import queries
from rubricate.fixes.misses import HIDDEN, failure_claim, miss_at, wrong_keys
from rubricate.fixes.queries import CriterionRow, MissRow, WrongKeyRow
from rubricate.grading.finding import Failure, Finding, MissedCriterion, Passing, edit_of
from rubricate.store import results, sessions
from rubricate.store.connection import Connection

EXAMPLES = 3
_CONSIDERED = 8
"""This many tests are read in search of examples."""


class Failures:
    """Lists a session's failures, the commonest first, and then its wrong keys.

    Only the examples of those that are asked for are read whole.
    """

    def __init__(self, db: Connection, session: SessionInfo) -> None:
        self._db, self._session = db, session
        self._result = lru_cache(maxsize=64)(partial(results.get, db))
        self._opinions: dict[Claim[Any], list[Opinion[Any]]] = defaultdict(list)
        self._set_aside: set[str] = set()
        self._read_edits()
        by_criterion: dict[tuple[str, str | None], list[MissRow]] = defaultdict(list)
        for row in queries.missed(db, session.id):
            by_criterion[row.criterion_id, row.system_file].append(row)
        ranked = sorted(by_criterion.items(), key=lambda pair: -len({r.position for r in pair[1]}))
        self._misses = {failure_claim(*key): rows for key, rows in ranked}
        keys: dict[str, list[WrongKeyRow]] = defaultdict(list)
        for key in queries.wrong_keys(db, session.id):
            keys[key.change].append(key)
        self._wrong_keys = list(keys.values())
        self._claims = list(self._misses)

    def __len__(self) -> int:
        return len(self._claims) + len(self._wrong_keys)

    def __iter__(self) -> Iterator[Finding]:
        return filter(None, map(self._at, range(len(self))))

    def near(self, finding: Finding | None, reach: int) -> list[Finding]:
        """Give up to `reach` on each side of the one that a finding is, or is part of."""
        index = self._index(finding) if finding else 0
        places = range(len(self))[max(0, index - reach) : index + reach + 1]
        return list(filter(None, map(self._at, places)))

    def _at(self, index: int) -> Finding | None:
        if index < len(self._claims):
            return self.failure(self._claims[index])
        return self._wrong_key(self._wrong_keys[index - len(self._claims)])

    def open_misses(self, claim: FailureClaim) -> list[MissRow]:
        """List the misses that nobody has set aside."""
        return [row for row in self._misses.get(claim, ()) if row.claim_id not in self._set_aside]

    def failure(self, claim: FailureClaim) -> Finding | None:
        rows = self.open_misses(claim) or self._misses.get(claim, [])
        if not (examples := self._examples(rows)):
            return None
        first, session = examples[0], self._session
        # A failure of one miss is that miss, and shares its changes.
        edit = first.edit if len(rows) == 1 else Edit(closed=first.edit.closed)
        if edits := self._opinions.get(EditClaim(claim)):
            edit = edit_of(edits)
        verifications = self._opinions.get(VerificationClaim(claim))
        criteria = self._criteria[rows[0].system_file]
        candidates = tuple(dict.fromkeys(row.model for row in rows))
        gravest = min((example.severity for example in examples), key=list(Severity).index)
        shared = len(rows) > 1 or bool(edits)
        return replace(
            first,
            id=claim_id(session.id, claim),
            severity=edit.severity or gravest,
            real=first.real if all(row.reviewed for row in rows) else None,
            edit=edit,
            edit_claim=claim if shared else None,
            verification=verifications[-1].value if verifications else None,
            failure=Failure(
                tests=_tests(rows),
                out_of=criteria[rows[0].criterion_id].tests,
                misses=len(rows),
                reviewed=sum(row.reviewed for row in rows),
                candidates=candidates,
                models=(HIDDEN,) if session.settings.hide_models else candidates,
                examples=tuple(examples),
                keep_passing=self._passing[rows[0].system_file],
            ),
        )

    def _read_edits(self) -> None:
        for result_id in queries.with_edits(self._db, self._session.id):
            for (answer_id, claim), opinions in self._result(result_id).opinions.groups.items():
                if not isinstance(claim, EditClaim | VerificationClaim):
                    continue
                if isinstance(claim.finding, FailureClaim):
                    self._opinions[claim] += opinions
                elif edit_of(opinions).closed:
                    self._set_aside.add(claim_id(answer_id, claim.finding))
        for opinions in self._opinions.values():
            opinions.sort(key=lambda opinion: opinion.created_at)

    @cached_property
    def _criteria(self) -> dict[str | None, dict[str, CriterionRow]]:
        """Give the criteria by system file, and then by id."""
        criteria: dict[str | None, dict[str, CriterionRow]] = defaultdict(dict)
        for row in queries.criteria(self._db, self._session.id):
            criteria[row.system_file][row.criterion_id] = row
        return criteria

    @cached_property
    def _passing(self) -> dict[str | None, tuple[Passing, ...]]:
        return {
            system_file: tuple(
                Passing(row.wording, bool(row.unwanted), row.passing_tests)
                for row in rows.values()
                if row.passing_tests
            )
            for system_file, rows in self._criteria.items()
        }

    def _examples(self, rows: Sequence[MissRow]) -> list[Finding]:
        """Choose from different tests: the noted, then the surest, and as unlike as can be."""
        noted = queries.noted(self._db, [*map(_answer_id, rows)])
        ranked = sorted(rows, key=lambda r: (_answer_id(r) not in noted, -r.reviewed, r.split))
        best_of_test = {row.position: row for row in reversed(ranked)}
        telling: list[Finding] = []
        repeats: list[Finding] = []
        shown: set[object] = set()
        for row in islice((r for r in ranked if best_of_test[r.position] is r), _CONSIDERED):
            if found := miss_at(self._session, self._result(row.result_id), row.claim_id):
                miss = found.subject
                assert isinstance(miss, MissedCriterion)
                fault = miss.quotes or miss.answer
                said = {(fault, note) for note in (None, found.note, *miss.answer_notes)}
                (repeats if said <= shown else telling).append(found)
                shown |= said
            if len(telling) == EXAMPLES:
                break
        return [*telling, *repeats][:EXAMPLES]

    def _wrong_key(self, rows: Sequence[WrongKeyRow]) -> Finding | None:
        first, tests = rows[0], _tests(rows)
        graded = self._result(results.of_test(self._db, self._session.id, first.position)[0])
        for _, found in wrong_keys(self._session, graded, graded.turns[first.turn]):
            if found.claims[0].claim == WrongKeyClaim(first.criterion):
                failure = Failure(tests=tests, out_of=len(tests), examples=(found,))
                return replace(found, failure=failure)
        return None

    def _index(self, finding: Finding) -> int:
        if isinstance(finding.subject, MissedCriterion):
            ids = [claim_id(self._session.id, claim) for claim in self._misses]
            return ids.index(wanted) if (wanted := finding.subject.failure_id) in ids else 0
        position = self._result(finding.claims[0].result_id).result.position
        later = (n for n, rows in enumerate(self._wrong_keys) if rows[0].position >= position)
        return len(self._misses) + next(later, 0)


def failure_by_id(db: Connection, finding_id: str) -> Finding | None:
    """Give None if the id is of another form."""
    prefix, _, written = finding_id.strip().lower().partition("-")
    try:
        claim = parse_claim(written)
    except ValueError:
        return None
    if not (prefix and isinstance(claim, FailureClaim)):
        return None
    if found := Failures(db, sessions.find(db, prefix)).failure(claim):
        return found
    raise UserError(
        f"No failure has the id '{finding_id}'. `rubricate fixes --grouped` lists them."
    )


def _tests(rows: Sequence[MissRow | WrongKeyRow]) -> tuple[str, ...]:
    """Give one id for each test. Imported runs of one task are separate tests that share an id."""
    return tuple({row.position: row.test for row in rows}.values())


def _answer_id(row: MissRow) -> str:
    return row.claim_id.partition("-")[0]
