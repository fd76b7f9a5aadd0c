"""How a session's scorecards read, taken together."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from rubricate.core.ids import short
from rubricate.core.sessions import SessionInfo
from rubricate.core.text import counted, one_line
from rubricate.render.blocks import Bar, Block, Cell, Heading, Paragraph, Table
from rubricate.render.lines import Piece
from rubricate.rubric.scorecards import queries
from rubricate.rubric.scorecards.files import manifest_of
from rubricate.rubric.scorecards.rubric import DIMENSIONS, FLAGS, NEGATIVE_FLAGS, SCALE
from rubricate.rubric.scorecards.selection import Counts
from rubricate.runs.report import cautions
from rubricate.store import tallies
from rubricate.store.connection import Connection

_MOST_UNMAPPED = 30


@dataclass(frozen=True, slots=True)
class ScoringStatus:
    conversations: int
    unstored: int
    skipped: int
    counts: Counts

    def __str__(self) -> str:
        others = {
            "not stored yet": self.unstored,
            "failed": self.counts.failed,
            "skipped": self.skipped,
            "doubtful": self.counts.doubtful,
            "reviewed": self.counts.reviewed,
        }
        parts = [f"{count:,} {label}" for label, count in others.items() if count]
        return " · ".join([f"{self.counts.scored:,}/{self.conversations:,} scored", *parts])


@dataclass(frozen=True, slots=True)
class Figures:
    progress: ScoringStatus
    distributions: Mapping[str, Counter[float]]
    flags: Mapping[str, int]
    unmapped: Mapping[str, int]

    def mean(self, dimension: str) -> str:
        """Where conversations have no score, it is the range that any scores for them allow."""
        if not (scores := self.distributions[dimension]):
            return "–"
        count = self.progress.conversations
        total, missing = sum(score * n for score, n in scores.items()), count - scores.total()
        ends = (f"{(total + missing * end) / count:.1f}" for end in (min(SCALE), max(SCALE)))
        return "–".join(dict.fromkeys(ends))

    def histogram(self, dimension: str) -> list[int]:
        """A count for each point of the scale. A median of 7.5 counts under 7."""
        scores = self.distributions[dimension]
        return [scores[point] + scores[point + 0.5] for point in SCALE]


def progress(db: Connection, session: SessionInfo) -> ScoringStatus:
    stored, manifest = tallies.total(db, session.id).tests, manifest_of(db, session)
    total, skipped = (manifest.conversations, manifest.skipped) if manifest else (stored, 0)
    return ScoringStatus(total, total - stored, skipped, queries.counts(db, session.id))


def figures(db: Connection, session: SessionInfo) -> Figures:
    flags = queries.flag_counts(db, session.id)
    return Figures(
        progress(db, session),
        queries.distributions(db, session.id),
        {flag: count for flag, count in flags.items() if flag in FLAGS},
        {flag: count for flag, count in flags.items() if flag not in FLAGS},
    )


def scoring_status(db: Connection, session: SessionInfo) -> str:
    return str(progress(db, session))


def flag_piece(flag: str) -> Piece:
    """The sign says what the colour does."""
    if flag not in FLAGS:
        return f"?{flag}", "warn"
    return (f"−{flag}", "miss") if flag in NEGATIVE_FLAGS else (f"+{flag}", "met")


def overview(db: Connection, session: SessionInfo) -> list[Block]:
    return report(session, figures(db, session))


def report(session: SessionInfo, found: Figures) -> list[Block]:
    blocks: list[Block] = [
        Paragraph(f"{session.title} · session {short(session.id)}", "bold"),
        *(Paragraph(caution, "warn") for caution in cautions(session)),
        Paragraph(str(found.progress)),
        *_gaps(found.progress),
    ]
    if any(found.distributions.values()):
        blocks += [Heading("Scores"), _distribution_table(found)]
    if found.flags:
        blocks += [Heading("Flags"), _flag_table(found.flags)]
    if found.unmapped:
        blocks += [Heading("Unmapped flags"), _flag_table(found.unmapped)]
    return blocks


def _gaps(done: ScoringStatus) -> list[Paragraph]:
    failed = counted(done.counts.failed, "conversation")
    gaps = {
        "Part of the file is not stored yet. `rubricate resume` adds it.": done.unstored,
        f"A judge failed on {failed}. `rubricate resume` asks again.": done.counts.failed,
        f"{counted(done.skipped, 'row')} of the file could not be read.": done.skipped,
    }
    return [Paragraph(text, "miss") for text, count in gaps.items() if count]


def _distribution_table(found: Figures) -> Table:
    histograms = [found.histogram(dimension) for dimension in DIMENSIONS]
    tallest = max(map(max, histograms))
    rows: list[list[Cell]] = []
    for point, *counts in zip(SCALE, *histograms, strict=True):
        cells: list[list[Cell]] = [[Bar(n / tallest, cells=10), f"{n:,}"] for n in counts]
        rows.append([f"{point:>2}", *(cell for pair in cells for cell in pair)])
    means = [cell for dimension in DIMENSIONS for cell in ((found.mean(dimension), "bold"), "")]
    header = [name for dimension in DIMENSIONS for name in (dimension.title(), "")]
    return Table(["Score", *header], [*rows, ["Mean", *means]])


def _flag_table(counts: Mapping[str, int]) -> Table:
    most = max(counts.values())
    rows: list[list[Cell]] = [
        [one_line(flag, 60), Bar(count / most), f"{count:,}"]
        for flag, count in list(counts.items())[:_MOST_UNMAPPED]
    ]
    if rest := len(counts) - len(rows):
        rows.append([(f"and {rest:,} more", "muted"), "", ""])
    return Table(["", "", ""], rows)
