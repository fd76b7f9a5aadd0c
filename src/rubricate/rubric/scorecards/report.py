"""Sums up a session's scorecards."""

from collections import Counter
from collections.abc import Mapping, Sequence

from rubricate.core.ids import short
from rubricate.core.readonly import readonly
from rubricate.core.sessions import SessionInfo
from rubricate.core.text import counted, one_line
from rubricate.grading.scorecard import DIMENSIONS, FLAGS, SCALE
from rubricate.render.blocks import Bar, Block, Cell, Heading, Paragraph, Table
from rubricate.rubric.scorecards.files import manifest_of
from rubricate.runs.report import cautions
from rubricate.store import ratings, tallies
from rubricate.store.connection import Connection

_MOST_UNMAPPED = 30


@readonly
class ScoringStatus:
    conversations: int
    unstored: int
    skipped: int
    states: Counter[str]

    def __str__(self) -> str:
        others = {
            "not stored yet": self.unstored,
            "failed": self.states["failed"],
            "skipped": self.skipped,
            "doubtful": self.states["doubtful"],
            "reviewed": self.states["reviewed"],
        }
        parts = [f"{count:,} {label}" for label, count in others.items() if count]
        return " · ".join([f"{self.states['scored']:,}/{self.conversations:,} scored", *parts])


def scoring_status(db: Connection, session: SessionInfo) -> ScoringStatus:
    stored, manifest = tallies.total(db, session.id).tests, manifest_of(db, session)
    total, skipped = (manifest.conversations, manifest.skipped) if manifest else (stored, 0)
    return ScoringStatus(total, total - stored, skipped, ratings.states(db, session.id))


def overview(db: Connection, session: SessionInfo) -> list[Block]:
    done, flags = scoring_status(db, session), ratings.flags(db, session.id).most_common()
    scores = [ratings.distribution(db, session.id, dimension) for dimension in DIMENSIONS]
    blocks: list[Block] = [
        Paragraph(f"{session.title} · session {short(session.id)}", "bold"),
        *(Paragraph(caution, "warn") for caution in cautions(session)),
        Paragraph(str(done)),
        *_gaps(done),
    ]
    if any(scores):
        blocks += [Heading("Scores"), _distribution_table(scores, done.conversations)]
    for heading, known in ("Flags", True), ("Unmapped flags", False):
        if counts := {flag: count for flag, count in flags if (flag in FLAGS) is known}:
            blocks += [Heading(heading), _flag_table(counts)]
    return blocks


def _gaps(done: ScoringStatus) -> list[Paragraph]:
    failed = counted(done.states["failed"], "conversation")
    gaps = {
        "Part of the file is not stored yet. `rubricate resume` adds it.": done.unstored,
        f"A judge failed on {failed}. `rubricate resume` asks again.": done.states["failed"],
        f"{counted(done.skipped, 'row')} of the file could not be read.": done.skipped,
    }
    return [Paragraph(text, "miss") for text, count in gaps.items() if count]


def _mean(scores: Counter[float], count: int) -> str:
    """Where conversations have no score, it is the range that any scores for them allow."""
    total, missing = sum(score * n for score, n in scores.items()), count - scores.total()
    ends = (f"{(total + missing * end) / count:.1f}" for end in (SCALE.low, SCALE.high))
    return "–".join(dict.fromkeys(ends)) if scores else "–"


def _distribution_table(scores: Sequence[Counter[float]], count: int) -> Table:
    """A median of 7.5 counts under 7."""
    histograms = [[each[point] + each[point + 0.5] for point in SCALE.points] for each in scores]
    tallest = max(map(max, histograms))
    rows: list[list[Cell]] = []
    for point, *counts in zip(SCALE.points, *histograms, strict=True):
        cells: list[list[Cell]] = [[Bar(n / tallest, cells=10), f"{n:,}"] for n in counts]
        rows.append([f"{point:>2}", *(cell for pair in cells for cell in pair)])
    means = [cell for each in scores for cell in ((_mean(each, count), "bold"), "")]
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
