"""A project's trends in words, tables and JSON, and the gate's reasons."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from rubricate.core.ids import short
from rubricate.core.sessions import Tally
from rubricate.core.text import counted, one_line
from rubricate.grading.statistics import percent_range
from rubricate.render import names
from rubricate.render.blocks import Bar, Block, Cell, Heading, Paragraph, Table
from rubricate.render.lines import Piece
from rubricate.trends.changes import SPOT_CHECK_LABELS, JudgeRecord, mark
from rubricate.trends.points import Point
from rubricate.trends.trend import SessionSummary, Trend, Trends

_LEVELS = "▁▂▃▄▅▆▇█"
_LEAST_TOP = 0.2
"""A chart reaches at least this rate, so that a rare failure's noise looks flat."""
CHARTED = 12
POINT_COLUMNS = ("", "Missed (95%)", "", "Verdicts", "")
SESSION_COLUMNS = ("Id", "Started", "Title", "Model", "Result")
_DETAILED = 10
_ROLES = {"worse": "miss bold", "back": "miss bold", "better": "met", "fixed": "met"}


def top_of_chart(points: Sequence[Point]) -> float:
    return max([_LEAST_TOP, *(rate.high for point in points if (rate := point.miss_rate))])


def chart(trend: Trend) -> str:
    """Draw the latest rates. A dotted line parts those that were measured differently."""
    points = trend.points[-CHARTED:]
    top, drawn = top_of_chart(points), ""
    for point, marked in zip(points, marks(points), strict=True):
        rate = point.miss_rate
        drawn += "┊" * bool(marked) + (_LEVELS[round(rate.value / top * 7)] if rate else "·")
    return drawn


def marks(points: Sequence[Point]) -> list[str | None]:
    return [None, *map(mark, points, points[1:])]


def standing(trend: Trend) -> Piece:
    """Say how the last point differs from the one before, and where the failure is in its life."""
    words = [trend.change or trend.obstacle, None if trend.life == "open" else trend.life]
    role = next((_ROLES[word] for word in words if word in _ROLES), "muted")
    return ", ".join(filter(None, words)), role


def point_rows(trend: Trend) -> list[list[Cell]]:
    top, rows = top_of_chart(trend.points), []
    for point, marked in zip(trend.points, marks(trend.points), strict=True):
        counts, rate = point.counts, point.miss_rate
        notes = [
            "corrected by its audit" if point.corrected else None,
            marked,
            f"{counts.undecided:,} undecided" if counts.undecided else None,
        ]
        row: list[Cell] = [
            point.label,
            percent_range(rate),
            Bar(rate.value / top, (rate.low / top, rate.high / top), 20) if rate else "",
            (f"{counts.missed:,} of {counts.decided:,}", "muted"),
            (", ".join(filter(None, notes)), "warn"),
        ]
        rows.append(row)
    return rows


def overview(trends: Trends) -> list[Block]:
    rows: list[list[Cell]] = [
        [t.text, (chart(t), "accent"), percent_range(t.points[-1].miss_rate), standing(t)]
        for t in trends.criteria
    ]
    table = Table(["Failures, worst first", "Trend", "Missed (95%)", "Change"], rows)
    return [*([table] if rows else []), *notices(trends)]


def report(trends: Trends) -> list[Block]:
    """Give the overview, the latest points of the worst criteria, and the sessions."""
    blocks = [Heading(trends.name), *overview(trends)]
    for trend in trends.criteria[:_DETAILED]:
        blocks += [Heading(trend.text), Table(POINT_COLUMNS, point_rows(trend)[-CHARTED:])]
    return [*blocks, Heading("Sessions"), sessions_table(trends.sessions[-CHARTED:])]


def sessions_table(sessions: Sequence[SessionSummary]) -> Table:
    return Table(SESSION_COLUMNS, [row for session in sessions for row in rows_of(session)])


def rows_of(session: SessionSummary) -> list[list[Cell]]:
    """Give a row for each model of a session."""
    info = session.info
    started = f"{datetime.fromisoformat(info.created_at).astimezone():%Y-%m-%d}"
    labels = names.model_labels(session.tallies, info.settings.hide_models)
    return [
        [short(info.id), started, info.title, labels[model], names.standing(info.kind, [tally])]
        for model, tally in session.tallies.items()
    ]


def notices(trends: Trends) -> list[Paragraph]:
    """Say what is still to be judged, and how far the judge can be believed."""
    if not trends.sessions:
        return [Paragraph("There is no session with answers yet.", "muted")]
    said = [Paragraph(text, "warn") for text in _unfinished(trends.sessions[-1:])]
    if not trends.criteria:
        said.append(Paragraph("No answer has a criterion that can be missed yet.", "muted"))
    if any(session.summary.judges for session in trends.sessions):
        said.append(_on_the_judge(trends))
    return said


def _on_the_judge(trends: Trends) -> Paragraph:
    earlier, newest = trends.earlier, trends.sessions[-1]
    now, audit = newest.summary.record, f"`rubricate audit {short(newest.info.id)}`"
    if not earlier.labels:
        if now.labels:
            return Paragraph(f"The judge catches {_caught(now)}.", "muted")
        return Paragraph(f"This judge has no record yet, so check it: {audit}.", "warn")
    record = f"In earlier sessions, the judge caught {_caught(earlier)}."
    if trends.has_slipped:
        return Paragraph(f"{record} That no longer holds: it now catches {_caught(now)}.", "warn")
    if (lacking := SPOT_CHECK_LABELS - now.labels) > 0:
        labels = counted(lacking, "more blind label" if now.labels else "blind label")
        return Paragraph(f"{record} To see if that still holds, give {labels}: {audit}.", "muted")
    return Paragraph(f"{record} That holds in the spot check: {_caught(now)}.", "muted")


def _caught(record: JudgeRecord) -> str:
    sides = {"passes": record.passes.interval, "misses": record.misses.interval}
    shares = " and ".join(f"{share} of your {side}" for side, share in sides.items() if share)
    return f"{shares}, on {counted(record.labels, 'label')}"


def _unfinished(sessions: Sequence[SessionSummary]) -> Iterator[str]:
    for session in sessions:
        settings = session.info.settings
        asked = Tally.total(t for name, t in session.tallies.items() if name in settings.models)
        undecided = Tally.total(session.tallies.values()).unjudged
        gaps = [f"{counted(undecided, 'verdict')} undecided"] if undecided else []
        if unanswered := asked.tests - asked.answered:
            gaps.append(f"{counted(unanswered, 'test')} unanswered")
        if gaps:
            resume = f"`rubricate resume {short(session.info.id)}`"
            yield f"{session.info.title} has {' and '.join(gaps)}. {resume} carries on."


def gate(trends: Trends) -> list[str]:
    """Give each reason why --fail-if-worse does not pass."""
    reasons = [
        f"Worse: “{one_line(trend.text, 80)}” is missed in {trend.points[-1].miss_rate}, "
        f"up from {trend.before.miss_rate} in {trend.before.label}."
        for trend in trends.criteria
        if trend.change == "worse" and trend.before
    ]
    latest = [t for t in trends.criteria if t.points[-1].label == trends.labels[-1]]
    last_two = [point for t in latest for point in (t.before, t.points[-1]) if point]
    behind = {each.session_id for point in last_two for each in point.slices}
    newest = trends.sessions[-1:]
    reasons += _unfinished([s for s in trends.sessions[:-1] if s.info.id in behind] + [*newest])
    if any(session.info.id not in behind for session in newest):
        reasons.append(f"Nothing to compare: {newest[0].info.title} adds no verdict to the trend.")
    elif all(trend.obstacle or not trend.before for trend in latest):
        why = ", ".join(dict.fromkeys(t.obstacle for t in trends.criteria if t.obstacle))
        reasons.append(f"Nothing to compare: {why or 'no criterion has two points yet'}.")
    return reasons


def passed_gate(trends: Trends) -> str:
    """Say what the gate compared, and what it could not."""
    left = Counter(t.obstacle or "new" for t in trends.criteria if t.obstacle or not t.before)
    among = counted(len(trends.criteria) - left.total(), "criterion", "criteria")
    said = f"Nothing is worse beyond chance in {trends.labels[-1]}, on {among}."
    reasons = ", ".join(f"{count:,} ({why})" for why, count in left.items())
    return f"{said} Not compared: {reasons}." if left else said


def as_json(trends: Trends) -> dict[str, Any]:
    criteria = [
        {
            "text": trend.text,
            "change": trend.change,
            "not_compared": trend.obstacle,
            "state": trend.life,
            "points": list(map(_point_json, trend.points, marks(trend.points))),
        }
        for trend in trends.criteria
    ]
    return {"name": trends.name, "by": trends.by, "criteria": criteria}


def _point_json(point: Point, marked: str | None) -> dict[str, Any]:
    counts = point.counts
    return {
        "label": point.label,
        "sessions": list(dict.fromkeys(each.session_id for each in point.slices)),
        "passed": counts.passed,
        "missed": counts.missed,
        "undecided": counts.undecided,
        "corrected": point.corrected,
        "miss_rate": point.miss_rate,
        "mark": marked,
    }
