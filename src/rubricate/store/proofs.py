"""What a session's proofs found, for code that does not read its findings."""

from rubricate.store.connection import Connection


def proved_fixed(db: Connection, session_id: str) -> dict[str, str]:
    """Give the time at which each failure was last proved fixed, by its criterion's version."""
    rows = db.rows(
        "SELECT json_extract(value, '$.criterion'), max(opinions.created_at) FROM opinions "
        "CROSS JOIN answers ON answers.id = answer_id CROSS JOIN results ON results.id = result_id "
        "WHERE kind IN ('edit', 'verification') AND session_id = ? "
        "AND json_extract(value, '$.outcome') = 'proved' GROUP BY 1",
        session_id,
    )
    return {version: time for version, time in rows if version}
