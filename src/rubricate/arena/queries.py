"""Reads the votes, and the pairs of answers that can be voted on."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import combinations, groupby
from typing import NamedTuple

from rubricate.core.claims import PairClaim, Preference, claim_id
from rubricate.core.opinions import Opinion, typed_fields
from rubricate.store.connection import Connection

_IS_LATEST = (
    "{0}.rowid = (SELECT max(rowid) FROM answers WHERE result_id = {0}.result_id "
    "AND revises IS NULL AND error IS NULL)"
)


class Entry(NamedTuple):
    """One answer of a pair."""

    session_id: str
    model: str
    result_id: str
    answer_id: str


class VotedPair(NamedTuple):
    first: Entry
    second: Entry
    prompt: str
    extra_length: int
    """How many more characters the first answer has."""
    is_offered: bool
    """It is one of the session's `pairs`."""
    opinions: list[Opinion[Preference]]

    @property
    def id(self) -> str:
        return pair_id(self.first, self.second)


def pair_id(first: Entry, second: Entry) -> str:
    return claim_id(first.answer_id, PairClaim(second.answer_id))


def handed_out(db: Connection, session_id: str) -> list[str]:
    """List the pairs that an audit has handed to a first grader, in the order of drawing."""
    sql = "SELECT claim_id FROM second_draws WHERE session_id = ? AND grader = '' ORDER BY rowid"
    return db.column(sql, session_id)


def voted_pairs(db: Connection, session_ids: Collection[str]) -> Iterator[VotedPair]:
    """Yield each pair that has an opinion on it, if both its answers are in these sessions."""
    opinions = defaultdict(list)
    voted = (
        "FROM opinions CROSS JOIN answers AS a ON a.id = answer_id "
        "CROSS JOIN results AS ra ON ra.id = a.result_id "
    )
    chosen = "IN (SELECT value FROM json_each(?1))"
    where, listed = f"WHERE kind = 'pair' AND ra.session_id {chosen}", json.dumps([*session_ids])
    for row in db.named_rows(
        "SELECT opinions.id, answer_id, claim, source, author, version, how, value, detail, "
        f"supersedes, opinions.created_at {voted} {where} "
        "ORDER BY opinions.created_at, opinions.rowid",
        listed,
    ):
        row |= {name: json.loads(row[name] or "null") for name in ("value", "detail")}
        opinions[row["answer_id"], row["claim"]].append(Opinion(**typed_fields(row)))
    rows = db.rows(
        "SELECT ra.session_id, ra.model, ra.id, a.id, rb.session_id, rb.model, rb.id, b.id, "
        "json_extract(spec, '$.turns[0].prompt'), length(a.text) - length(b.text), "
        "ra.session_id = rb.session_id AND ra.repeat = rb.repeat "
        f"AND {_IS_LATEST.format('a')} AND {_IS_LATEST.format('b')}, claim {voted} "
        "CROSS JOIN answers AS b ON b.id = substr(claim, length('vs.') + 1) "
        "CROSS JOIN results AS rb ON rb.id = b.result_id "
        "CROSS JOIN tests ON tests.session_id = ra.session_id AND tests.position = ra.position "
        f"{where} AND rb.session_id {chosen} GROUP BY answer_id, claim "
        "ORDER BY min(opinions.rowid)",
        listed,
    )
    for *entries, prompt, extra_length, is_offered, claim in rows:
        first, second = Entry(*entries[:4]), Entry(*entries[4:])
        given = opinions[first.answer_id, claim]
        yield VotedPair(first, second, prompt, extra_length, bool(is_offered), given)


def pairs(
    db: Connection, session_id: str, position: int | None = None
) -> Iterator[tuple[Entry, Entry]]:
    """Yield every two candidates' last answers to each test that both have finished."""
    rows = db.rows(
        "SELECT position, repeat, session_id, model, results.id, a.id FROM results "
        "JOIN result_tallies ON result_tallies.result_id = results.id "
        f"JOIN answers AS a ON a.result_id = results.id AND {_IS_LATEST.format('a')} "
        "WHERE session_id = ?1 AND position BETWEEN ifnull(?2, 0) AND ifnull(?2, 1e18) "
        "AND answered AND NOT EXISTS ("
        "SELECT 1 FROM answers WHERE follows = a.id AND result_id = results.id) "
        "ORDER BY position, repeat, a.id",
        *(session_id, position),
    )
    for _, answered in groupby(rows, lambda row: row[:2]):
        yield from combinations([Entry(*row[2:]) for row in answered], 2)
