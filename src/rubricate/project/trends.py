"""`project.trends`: each failure's rate over a project's sessions."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from rubricate.core.codec import dump, load
from rubricate.core.errors import UserError, near_miss
from rubricate.core.ids import digest, new_id
from rubricate.core.projects import WEEK, Learned
from rubricate.core.sessions import Kind, SessionInfo
from rubricate.project.memory import learned_by
from rubricate.store import columns, projects, repeats, results, sessions, tallies
from rubricate.store.connection import Connection, StoreError
from rubricate.trends import queries
from rubricate.trends.changes import JudgeRecord
from rubricate.trends.trend import SessionSummary, Summary, Trends, trends

if TYPE_CHECKING:
    from rubricate.project.project import Project


class ProjectTrends:
    def __init__(self, project: "Project") -> None:
        self._project, self._db = project, project.db

    def names(self) -> list[str]:
        return projects.names(self._db.reader)

    def sessions(self, name: str) -> list[SessionInfo]:
        """List a project's sessions, oldest first."""
        db = self._db.reader
        if projects.get(db, name) is None:
            hint = near_miss(name, self.names()) or " `rubricate project` lists them."
            raise UserError(f"There is no project '{name}'.{hint}")
        return [*filter(None, (sessions.get(db, each) for each in projects.session_ids(db, name)))]

    def newest(self) -> SessionInfo | None:
        """Give the latest session that the named project's trends follow."""
        info = projects.get(self._db.reader, self._project.name)
        return next(filter(_is_measured, self.sessions(info.name)[::-1] if info else []), None)

    def of_project(self, name: str, by: str | None = None) -> Trends:
        """Split the points `by` an imported column, or by week, in place of by session."""
        by = WEEK if by and by.casefold() == WEEK else by
        own = [each for each in self.sessions(name) if _is_measured(each)]
        name = own[0].project or name if own else name
        found = trends(name, by, self._summaries(own, by), learned_by(self._db.reader, name))
        if by and not found.labels and any(each.summary.slices for each in found.sessions):
            from rubricate.rubric.search.queries import columns as imported

            known = [WEEK, "model", *imported(self._db.reader, own[-1].id)]
            hint = near_miss(by, known) or f" Try {', '.join(known[:12])}."
            raise UserError(f"No conversation in {name} has the column '{by}'.{hint}")
        return found

    def beside(self, session: SessionInfo) -> list[SessionInfo]:
        """List the sessions of a session's project or, if it has none, the runs of its suite."""
        if not session.has_criteria:
            raise UserError("Only a suite's runs and imported answers have failures to follow.")
        if session.project:
            return [*filter(_is_measured, self.sessions(session.project))] or [session]
        db = self._db.reader
        others = (sessions.find(db, listing.id) for listing in reversed(sessions.listing(db)))
        runs = (each for each in others if _suite_of(each) == _suite_of(session))
        return sorted(runs, key=lambda each: each.created_at)

    def around(self, session: SessionInfo, by: str | None = None) -> Trends:
        if session.project:
            return self.of_project(session.project, by)
        return trends(session.title, by, self._summaries(self.beside(session), by), Learned())

    def export(self, found: Trends, path: Path, *, confirmed: bool = False) -> None:
        """Write an HTML report. `confirmed` says that the person has agreed to replace the file."""
        from rubricate.core.writing import write_whole
        from rubricate.project.exports.html import trends_html
        from rubricate.project.exports.overwriting import require_not_a_source

        if path.suffix.lower() not in (".html", ".htm"):
            raise UserError("A project's report is HTML, so end the file's name with .html.")
        require_not_a_source(self._db.reader, path)
        if not confirmed:
            self._project.require_replaceable(path, "html")
        write_whole(path, trends_html(found, self._project.masking().secrets()))

    def _summaries(self, own: Sequence[SessionInfo], by: str | None) -> list[SessionSummary]:
        """Work out only those that are not stored. A read-only database stores none."""
        db, split, token = self._db.reader, by or "", new_id()
        logs = [each.id for each in own if each.kind is Kind.IMPORT and each.project]
        earlier = {session_id: logs[:place] for place, session_id in enumerate(logs)}
        stamps = {each.id: _stamp(db, each, earlier.get(each.id, [])) for each in own}
        texts = {key: queries.stored(db, key, split, stamp) for key, stamp in stamps.items()}
        if stale := [each for each in own if texts[each.id] is None]:
            with suppress(StoreError):
                ids = [each.id for each in stale]
                self._db.write_now(lambda db: queries.reserve(db, ids, split, token))
            new = {}
            for each in stale:
                with db.snapshot():
                    texts[each.id] = text = dump(_summary(db, each, by, earlier.get(each.id, [])))
                new[each.id] = stamps[each.id], text
            with suppress(StoreError):
                self._db.write_now(lambda db: queries.store(db, token, new))
        return [
            SessionSummary(each, tallies.by_model(db, each.id), load(Summary, texts[each.id] or ""))
            for each in own
        ]


def _is_measured(session: SessionInfo) -> bool:
    """A proof asks mostly the tests that failed, and typed prompts are no sample."""
    is_typed = session.kind is Kind.SUITE and session.settings.path is None
    return session.has_criteria and not session.settings.verifies and not is_typed


def _suite_of(session: SessionInfo) -> tuple[object, ...]:
    """Know a suite by its file where it has one, so that a renamed session stays with the rest."""
    settings = session.settings
    return session.project, session.kind, settings.verifies, settings.path or session.title


def _stamp(db: Connection, session: SessionInfo, earlier: Sequence[str]) -> str:
    """Adding a criterion grades no result again, so the count of verdicts is part of the stamp."""
    verdicts = tallies.total(db, session.id).criteria
    return digest(str(verdicts), session.settings.escalate or "", *earlier)


def _summary(
    db: Connection, session: SessionInfo, by: str | None, earlier: Sequence[str]
) -> Summary:
    every = dict.fromkeys(results.ids(db, session.id), "")
    label_of = dict(columns.values(db, session, by)) if by else every
    for result_id in repeats.stored_in(db, session.id, earlier):
        del label_of[result_id]
    slices = queries.slices(db, session, label_of)
    judges = tuple(sorted({judge for each in slices for judge in each.judges}))
    if not results.labelled(db, session.id):
        return Summary(tuple(slices), judges, JudgeRecord())
    from rubricate.measure.audit import corrected_rates
    from rubricate.measure.measure import panel_record

    rates = corrected_rates(db, session.id, lambda m: (label_of.get(m.result_id), m.criterion_id))
    overall = {group: by_model.get(None) for group, by_model in rates.items()}
    corrected = (replace(s, corrected=overall.get((s.label, s.criterion_id))) for s in slices)
    record = panel_record(db, session)
    passes, misses = record.caught.passes, record.caught.misses
    labels = record.figures.n if passes.labels or misses.labels else 0
    return Summary(tuple(corrected), judges, JudgeRecord(passes, misses, labels))
