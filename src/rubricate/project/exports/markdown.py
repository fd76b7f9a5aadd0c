"""A session as Markdown, in which no text from elsewhere is live markup."""

import re
from collections.abc import Iterable, Iterator
from heapq import nlargest

from rubricate.core.text import fenced, visible
from rubricate.fixes.quoting import clipped
from rubricate.fixes.report import location
from rubricate.grading.notes import notes_on
from rubricate.project.exports.conversation import as_text
from rubricate.project.exports.matrix import MatrixEntry
from rubricate.project.exports.report import SessionReport, scorecard_table
from rubricate.render.blocks import Bar, Block, Cell, Heading, Paragraph, Table, drawn
from rubricate.render.lines import plain_text
from rubricate.runs.report import cautions

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
# Marks anywhere, and what a renderer would turn into a link.
_LIVE = re.compile(r"[&<>\\`*_\[\]|#~$@]|:(?=//)|(?<=www)\.")
_STARTS_A_LIST = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+=]))")
_MOST_ANSWERS, _MOST_CHARACTERS = 5, 3000


def export_markdown(report: SessionReport) -> Iterator[str]:
    """Write a report short enough to paste, with only the worst of the answers."""
    yield f"# {_text(report.session.title)}\n\n"
    yield as_markdown(report.lead)
    if decision := report.decision:
        yield as_markdown(Heading(decision.text))
        yield from map(as_markdown, decision.grounds)
    yield from (f"{_text(caution)}\n\n" for caution in cautions(report.session))
    yield from (f"- {label}: {_text(fact)}\n" for label, fact in report.facts().items())
    yield "\n"
    yield from map(as_markdown, report.summary)
    for matrix in report.matrices()[:-1]:  # the last lists every test, to lead to its answers
        rows = [[name, *map(_entries, cells)] for name, cells in matrix.rows]
        yield as_markdown(Heading(matrix.title)) + as_markdown(Paragraph(matrix.explanation))
        yield as_markdown(Table(matrix.header, rows))
    yield "# Details\n\n"
    yield from map(as_markdown, report.details())
    yield from _findings(report) if report.review else _worst_answers(report)


def _entries(cell: list[MatrixEntry]) -> str:
    return " / ".join(f"{e.text} ({e.remark})" if e.remark else e.text for e in cell)


def _findings(report: SessionReport) -> Iterator[str]:
    yield "# Findings\n\n"
    for fix in report.fixes():
        yield f"## {_text(location(fix.finding))}: {_text(fix.as_json()['title'])}\n\n"
        yield visible(fix.prompt) if fix.prompt else f"Suppressed. {_text(fix.note or '')}"
        yield "\n\n"


def _worst_answers(report: SessionReport) -> Iterator[str]:
    """Quote those that a person wrote a note on first, and then those with most misses."""
    worst = nlargest(
        _MOST_ANSWERS,
        report.each_result(),
        lambda graded: (bool(notes_on(graded)), graded.tally().missed),
    )
    yield "# Answers\n\nThese are the first to read. The HTML report has them all.\n\n"
    for graded in map(report.masked, worst):
        yield fenced(clipped(as_text(report, [graded]), _MOST_CHARACTERS), "text") + "\n\n"
        yield as_markdown(scorecard_table(graded))


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |\n"


def _text(text: str) -> str:
    line = visible(" ".join(text.split()))
    return _LIVE.sub(lambda mark: _ENTITIES.get(mark[0], f"\\{mark[0]}"), line)


def _cell(cell: Cell) -> str:
    if isinstance(cell, Bar):
        return plain_text(drawn(cell))
    text = cell if isinstance(cell, str) else cell[0]
    return " · ".join(_text(line) for line in text.split("\n") if line.strip())


def as_markdown(block: Block) -> str:
    if isinstance(block, Heading):
        return f"## {_text(block.text)}\n\n"
    if isinstance(block, Paragraph):
        return _STARTS_A_LIST.sub(r"\1\\", _text(block.text)) + "\n\n"
    table = block.trimmed()
    rows = [
        map(_cell, table.header),
        ["---"] * len(table.header),
        *(map(_cell, r) for r in table.rows),
    ]
    return "".join(map(_row, rows)) + "\n" if table.header else ""
