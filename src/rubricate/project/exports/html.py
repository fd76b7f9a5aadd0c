"""A session as one HTML file, with no script and nothing to fetch."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any

from rubricate.core.ids import short
from rubricate.core.templates import FOLDER, template
from rubricate.core.text import format_score, visible
from rubricate.fixes.report import location
from rubricate.grading.graded import Graded
from rubricate.masking.secrets import Secrets
from rubricate.project.exports.html_answers import conversation, verdicts
from rubricate.project.exports.matrix import faults, tone
from rubricate.project.exports.report import SessionReport, scorecard_table
from rubricate.render.blocks import Bar, Block, Cell, Heading, Paragraph, Table
from rubricate.runs.report import cautions
from rubricate.store import images
from rubricate.trends import report as wording
from rubricate.trends.trend import Trend, Trends

_MOST_LABELS = 6
_LEGEND = (
    "Each chart shows the share of answers that miss the criterion, with its 95% interval. "
    "A filled dot is corrected by a blind audit."
)


def export_html(report: SessionReport) -> Iterator[str]:
    return _page(
        title=report.session.title,
        lead=_block(report.lead),
        cautions=cautions(report.session),
        decision=report.decision,
        facts=report.facts(),
        summary=map(_block, report.summary),
        matrices=report.matrices(),
        details=map(_block, report.details()),
        fixes=({"place": location(fix.finding), **fix.as_json()} for fix in report.fixes()),
        results=(_result(model, graded, report) for model, graded in report.results()),
    )


def trends_html(trends: Trends, secrets: Secrets) -> Iterator[str]:
    """Write a project's report, which has a chart for each criterion and no answers."""
    summary = [*map(_block, [*wording.overview(trends), Paragraph(_LEGEND, "muted")])]
    details: list[Block] = []
    for trend in trends.criteria:
        summary += [_block(Heading(trend.text)), _chart(trend, secrets)]
        details += [Heading(trend.text), Table(wording.POINT_COLUMNS, wording.point_rows(trend))]
    details += [Heading("Sessions"), wording.sessions_table(trends.sessions)]
    newest = short(trends.sessions[-1].info.id) if trends.sessions else "none"
    fields = {
        "title": trends.name,
        "facts": {"Date": f"{datetime.now().astimezone():%Y-%m-%d %H:%M %Z}, session {newest}"},
        "summary": summary,
        "details": [*map(_block, details)],
    }
    empty = dict.fromkeys(("lead", "cautions", "decision", "matrices", "fixes", "results"), ())
    return _page(**secrets.masked(fields), **empty)


def _chart(trend: Trend, secrets: Secrets) -> dict[str, Any]:
    """Places are percentages of the chart's width and height, from the top left."""
    top, step = wording.top_of_chart(trend.points), 100 / len(trend.points)
    marks = enumerate(wording.marks(trend.points))
    dots = [
        {
            "x": step * (place + 0.5),
            "y": [100 - 100 * end / top for end in (rate.value, rate.low, rate.high)],
            "title": f"{point.label}: {rate}",
            "is_corrected": bool(point.corrected),
        }
        for place, point in enumerate(trend.points)
        if (rate := point.miss_rate)
    ]
    every = -(-len(trend.points) // _MOST_LABELS)
    labels = [(step * (place + 0.5), point.label) for place, point in enumerate(trend.points)]
    fields = {
        "top": f"{top:.0%}",
        "labels": labels[::-every],
        "dots": dots,
        "breaks": [(step * place, text) for place, text in marks if text],
    }
    # A template's module has been escaped, and so is not escaped again.
    drawn = template("chart.html").make_module(secrets.masked(fields))
    return {"kind": "paragraph", "text": drawn, "role": ""}


def _page(**fields: object) -> Iterator[str]:
    style = (FOLDER / "report.css").read_text("utf-8")
    pieces = template("report.html").generate(fields, style=style)
    # A large table is one piece, and `visible` would hold up every thread while it went through.
    return (visible(line) for piece in pieces for line in str.splitlines(piece, keepends=True))


def _result(model: str, graded: Graded, report: SessionReport) -> dict[str, Any]:
    tally, result = graded.tally(), graded.result
    return {
        "id": result.id,
        "title": result.test.title,
        "model": f"{model}, run {result.repeat}" if report.session.settings.repeat > 1 else model,
        "score": format_score(graded.score) if tally.scored else None,
        "faults": faults(tally),
        "tone": tone(tally),
        "steps": (
            replace(step, image=images.with_bytes(report.db, step.image)) if step.image else step
            for step in conversation(graded)
        ),
        "turns": list(verdicts(graded)),
        "scorecard": _block(scorecard_table(graded)),
    }


def _cell(cell: Cell) -> dict[str, Any]:
    if isinstance(cell, Bar):
        low, high = cell.interval or (0, cell.value)
        point = cell.value * 100 if cell.interval else None
        return {"bar": {"left": low * 100, "width": (high - low) * 100, "point": point}}
    text, role = (cell, "") if isinstance(cell, str) else cell
    return {"bar": None, "text": text, "role": role}


def _block(block: Block) -> dict[str, Any]:
    if isinstance(block, Heading):
        return {"kind": "heading", "text": block.text}
    if isinstance(block, Paragraph):
        return {"kind": "paragraph", "text": block.text, "role": block.role}
    table = block.trimmed()
    return {"kind": "table", "header": table.header, "rows": [[*map(_cell, r)] for r in table.rows]}
