"""The SQL behind a report's opening, and a backup."""

from rubricate.core.opinions import Source
from rubricate.store.connection import Connection


def unsure(db: Connection, session_id: str) -> tuple[int, int]:
    """Count what a pass rate lacks: verdicts, and a person's word on those that it has."""
    ((undecided, unreviewed),) = db.rows(
        "SELECT count(*) FILTER (WHERE outcome = 'undecided'), "
        "count(*) FILTER (WHERE outcome IN ('passed', 'missed') AND person IS NULL) "
        "FROM results CROSS JOIN verdicts ON result_id = results.id "
        "WHERE results.session_id = ? AND place >= 0 AND low IS NULL",
        session_id,
    )
    return undecided, unreviewed


def authors(db: Connection, session_id: str, source: Source) -> list[str]:
    """List who holds a verdict in the session. One that was undone or cleared does not count."""
    return db.column(
        "WITH given AS (SELECT opinions.* FROM results "
        "CROSS JOIN answers ON result_id = results.id "
        "CROSS JOIN opinions ON answer_id = answers.id "
        "WHERE session_id = ?1 AND source = ?2) "
        "SELECT DISTINCT author FROM given "
        "WHERE (value IN ('true', 'false') OR kind = 'criterion' AND value NOT NULL) "
        "AND id NOT IN (SELECT supersedes FROM given WHERE supersedes IS NOT NULL) ORDER BY author",
        *(session_id, source),
    )


def source_files(db: Connection, session_id: str) -> list[str]:
    return db.column("SELECT path FROM source_files WHERE session_id = ?", session_id)
