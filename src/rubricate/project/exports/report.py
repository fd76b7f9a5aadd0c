"""What every exporter is given, and what several of them say alike."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import field
from functools import cached_property
from pathlib import Path

from rubricate.core.ids import short
from rubricate.core.readonly import readonly
from rubricate.core.sessions import SessionInfo
from rubricate.fixes.prompts import Fix, PromptWriter
from rubricate.grading.graded import Graded, grade
from rubricate.grading.notes import Note, notes_on
from rubricate.grading.scorecard import SCORES
from rubricate.grading.verdicts import Verdict, verdict_word
from rubricate.masking.results import masked_result, secrets_of
from rubricate.masking.secrets import Masking, Secrets
from rubricate.measure.audit import with_corrected_rates
from rubricate.measure.compare import compare
from rubricate.measure.comparison import Comparison
from rubricate.measure.comparison_report import changes_report, decision, margin, ranking_table
from rubricate.measure.measure import Calibration, calibrate
from rubricate.measure.report import calibration_report
from rubricate.project.exports import opening
from rubricate.project.exports.matrix import Matrix, every_test, worst_criteria
from rubricate.project.outcome import outcome
from rubricate.render.blocks import Block, Cell, Heading, Paragraph, Table
from rubricate.render.names import model_labels
from rubricate.review.findings import Review
from rubricate.review.report import engine_records
from rubricate.review.start import load_review
from rubricate.rubric.notes import queries as notes
from rubricate.rubric.notes.report import groups_report, note_line
from rubricate.rubric.queries import rates
from rubricate.rubric.search.filters import Matches
from rubricate.runs.queries import every_line
from rubricate.runs.report import cautions, scores_table
from rubricate.store import results, tallies
from rubricate.store.connection import Connection
from rubricate.store.writes import Progress, unwatched


@readonly(slots=False)
class SessionReport:
    """What every exporter is given. An exporter yields its file in pieces, to keep memory flat."""

    db: Connection
    session: SessionInfo
    writer: PromptWriter
    fail_under: float | None = None
    output: Path | None = None
    """The file that is being written, if it is one."""
    progress: Progress = unwatched
    masking: Masking = field(default_factory=Masking)
    """It masks all that this class gives, but for `each_result`."""
    is_backup: bool = False
    """Only a backup holds the raw records of an import, since a proxy's log may hold keys."""
    only: Matches | None = None
    """The answers that pass a filter. The figures are still those of the whole session."""

    @cached_property
    def _chosen(self) -> set[str]:
        return set(self.only.ids if self.only else ())

    def includes(self, result_id: str) -> bool:
        return self.only is None or result_id in self._chosen

    @cached_property
    def secrets(self) -> Secrets:
        """Gather every conversation's secrets, for the parts of a report that draw on them all."""
        secrets = self.masking.secrets()
        for graded in results.each(self.db, self.session.id) if self.masking.is_on else ():
            self.progress(0)
            secrets_of(self.masking, graded.result).after(secrets)
        return secrets

    @cached_property
    def review(self) -> Review | None:
        """A review is told through its findings, in place of its results."""
        return load_review(self.db, self.session) if self.session.settings.review else None

    @cached_property
    def _calibration(self) -> Calibration:
        engines = engine_records(self.db, self.session) if self.session.settings.review else ()
        return calibrate(self.db, self.session, engines)

    @cached_property
    def _comparison(self) -> Comparison | None:
        session = self.session
        has_runs = len(self.model_names()) > 1 or session.settings.repeat > 1
        return compare(self.db, [session]) if session.has_criteria and has_runs else None

    @cached_property
    def _notes(self) -> list[Note]:
        return self.secrets.masked(notes.of_session(self.db, self.session.id))

    @cached_property
    def decision(self) -> opening.ReportDecision | None:
        """A file of scorecards decides nothing."""
        if self.review:
            return self.secrets.masked(opening.on_review(self.review))
        if self._comparison and len(self._comparison.columns) > 1:
            grounds = margin(self._comparison, "a blind audit")
            return opening.ReportDecision(decision(self._comparison), grounds)
        if not self.session.has_criteria:
            return None
        return opening.on_one_model(self.db, self._calibration)

    @cached_property
    def lead(self) -> Table:
        """This is the table that a report begins with. Only a run or an import has one."""
        by_model = tallies.by_model(self.db, self.session.id) if self.session.has_criteria else {}
        if self._comparison and len(by_model) > 1:
            return self.secrets.masked(ranking_table(self._comparison))
        return self.secrets.masked(scores_table(self.session, by_model))

    def facts(self) -> dict[str, str]:
        facts = opening.facts(self.db, self._calibration)
        if self.only:
            shown = self.secrets.mask(f"The {len(self._chosen):,} that match {self.only.filter}")
            facts["Answers"] = f"{shown}. The figures are of the whole session"
        return facts

    @cached_property
    def summary(self) -> list[Block]:
        blocks = [] if self.session.has_criteria else outcome(self.db, self.session)
        return self._unsaid(blocks) + groups_report(self._notes)

    def matrices(self) -> list[Matrix]:
        if self.review:
            return []
        db, session_id, labels = self.db, self.session.id, self.model_names()
        # With a filter, the table of criteria would lead to answers that are left out.
        listed = rates(db, session_id) if self.session.has_criteria and not self.only else []
        listed = with_corrected_rates(db, self.session, listed)
        worst = worst_criteria(db, session_id, listed, labels)
        lines = (line for line in every_line(db, session_id) if self.includes(line.result_id))
        tests = every_test(lines, labels, Counter(note.result_id for note in self._notes))
        return [
            each._replace(rows=((self.secrets.mask(name), cells) for name, cells in each.rows))
            for each in ([worst, tests] if worst else [tests])
        ]

    def details(self) -> list[Block]:
        """Give every other figure, less what the opening has said."""
        blocks = outcome(self.db, self.session) if self.session.has_criteria else []
        blocks += changes_report(self._comparison) if self._comparison else []
        blocks += [Heading("Calibration"), *calibration_report(self._calibration)]
        return self._unsaid(blocks)

    def _unsaid(self, blocks: list[Block]) -> list[Block]:
        """Mask a command's output, and drop from it what a report has at its top."""
        title = Paragraph(f"{self.session.title} · session {short(self.session.id)}", "bold")
        said = [title, self.lead, *(Paragraph(each, "warn") for each in cautions(self.session))]
        return self.secrets.masked([block for block in blocks if block not in said])

    def model_names(self) -> dict[str, str]:
        by_model = tallies.by_model(self.db, self.session.id)
        return model_labels(by_model, self.session.settings.hide_models)

    def each_result(self) -> Iterator[Graded]:
        db, session_id = self.db, self.session.id
        count = tallies.total(db, session_id).tests
        for done, result_id in enumerate(
            self.only.ids if self.only else results.ids(db, session_id)
        ):
            self.progress(done / count)
            yield results.get(db, result_id)

    def results(self) -> Iterator[tuple[str, Graded]]:
        """Yield each result, masked, with its model's label."""
        names = self.model_names()
        if self.review is None:
            for graded in self.each_result():
                yield names[graded.result.model], self.masked(graded)

    def masked(self, graded: Graded) -> Graded:
        result = graded.result
        secrets = secrets_of(self.masking, result)
        said = (text for o in result.opinions for text in (o.reason, o.value) if type(text) is str)
        wordings = (verdict.criterion.text for turn in graded.turns for verdict in turn.criteria)
        for text in (*said, *wordings, *(answer.error or "" for answer in result.answers)):
            secrets.learn(text)
        if not secrets:
            return graded
        graded = grade(masked_result(secrets, result))
        for verdict in (verdict for turn in graded.turns for verdict in turn.criteria):
            verdict.criterion = secrets.masked(verdict.criterion)
            verdict.amendment = secrets.masked(verdict.amendment)
        return graded

    def fixes(self) -> Iterator[Fix]:
        return map(self.writer.fix, self.review.findings() if self.review else ())


def review_state(verdict: Verdict) -> str:
    if verdict.void:
        return "void"
    if verdict.person is None:
        return "unjudged" if verdict.undecided else "unreviewed"
    return "overridden" if verdict.overridden else "reviewed"


def reasons(verdict: Verdict) -> list[str]:
    said = [verdict.check] if verdict.check else []
    return [
        f"{o.author}: {verdict_word(o.value)}"
        + (f". {text}" if (text := o.reason or o.error) else "")
        + (" (It was shown a shortened conversation.)" if o.omitted else "")
        for o in (*said, *verdict.judges, *verdict.people)
    ]


def note_lines(graded: Graded) -> list[str]:
    return [*map(note_line, notes_on(graded))]


def scorecard_fields(graded: Graded) -> dict[str, object]:
    """Give the same keys whether or not the answer has a card."""
    card = graded.card
    scored = card is not None and bool(card.cards or card.reviewed)
    fields: dict[str, object] = dict.fromkeys((*SCORES, "flags", "confidence"))
    if card and scored:
        fields |= {field: card.ratings[field].value for field in SCORES}
        fields |= {
            "flags": " ".join(card.flags + card.unmapped_flags),
            "confidence": card.confidence,
        }
    reviewed = "reviewed" if card and card.reviewed else "unreviewed"
    return fields | {"review": reviewed if scored else "unscored"}


def scorecard_table(graded: Graded) -> Table:
    fields = scorecard_fields(graded) if graded.card else {}
    rows: list[list[Cell]] = [[k, str(v)] for k, v in fields.items() if v not in (None, "")]
    return Table(["Scorecard", ""], rows)
