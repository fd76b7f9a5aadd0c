"""A session as one HTML file, with no script and nothing to fetch."""

from collections.abc import Iterator
from typing import Any

from rubricate.core.templates import FOLDER, template
from rubricate.core.text import format_score, visible
from rubricate.fixes.report import location
from rubricate.grading.graded import Graded
from rubricate.project.exports.html_answers import conversation, verdicts
from rubricate.project.exports.matrix import faults, tone
from rubricate.project.exports.report import SessionReport, scorecard_table
from rubricate.render.blocks import Bar, Block, Cell, Heading, Paragraph
from rubricate.runs.report import cautions


def export_html(report: SessionReport) -> Iterator[str]:
    pieces = template("report.html").generate(
        title=report.session.title,
        style=(FOLDER / "report.css").read_text("utf-8"),
        cautions=cautions(report.session),
        decision=report.decision,
        facts=report.facts(),
        summary=map(_block, report.summary),
        matrices=report.matrices(),
        details=map(_block, report.details()),
        fixes=({"place": location(fix.finding), **fix.as_json()} for fix in report.fixes()),
        results=(_result(model, graded, report) for model, graded in report.results()),
    )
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
        "steps": conversation(graded),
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
