"""A session as Markdown, in which no text from elsewhere is live markup."""

import re
from collections.abc import Iterable, Iterator

from rubricate.core.text import fenced, format_score, visible
from rubricate.fixes.report import location
from rubricate.project.exports.matrix import Matrix
from rubricate.project.exports.report import (
    SessionReport,
    criteria_table,
    note_lines,
    scorecard_table,
)
from rubricate.render.blocks import Bar, Block, Cell, Heading, Paragraph, drawn
from rubricate.render.lines import plain_text
from rubricate.runs.report import cautions

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
# Marks anywhere, what would start a list, and what a renderer would turn into a link.
_LIVE = re.compile(r"[&<>\\`*_\[\]|#~$@]|^[-+=]|(?<=\d)[.)](?= |$)|:(?=//)|(?<=www)\.")


def export_markdown(report: SessionReport) -> Iterator[str]:
    yield f"# {_text(report.session.title)}\n\n"
    yield from (f"{_text(caution)}\n\n" for caution in cautions(report.session))
    if decision := report.decision:
        yield as_markdown(Heading(decision.text))
        yield from map(as_markdown, decision.grounds)
    yield from (f"- {label}: {_text(fact)}\n" for label, fact in report.facts().items())
    yield "\n"
    yield from map(as_markdown, report.summary)
    for matrix in report.matrices():
        yield from _matrix(matrix)
    yield "# Details\n\n"
    yield from map(as_markdown, report.details())
    yield "# Findings\n\n" if report.review else "# Answers\n\n"
    for fix in report.fixes():
        yield f"## {_text(location(fix.finding))}: {_text(fix.as_json()['title'])}\n\n"
        yield (
            visible(fix.prompt) if fix.prompt else f"Suppressed. {_text(fix.note or '')}"
        ) + "\n\n"
    for model, graded in report.results():
        score = f" · score {format_score(graded.score)}" if report.session.has_criteria else ""
        yield f"## {_text(graded.result.test.title)} · {_text(model)}{score}\n\n"
        for turn in graded.turns:
            answer = turn.answer
            yield f"Prompt:\n\n{fenced(visible(turn.turn.prompt), 'text')}\n\n"
            yield f"Answer ({answer.status}): {_text(answer.error or '')}".rstrip() + "\n\n"
            if answer.text:
                yield f"{fenced(visible(answer.text), 'text')}\n\n"
            yield as_markdown(criteria_table(graded, turn))
            yield from (f"Note by {_text(line)}\n\n" for line in note_lines(graded, turn))
        yield as_markdown(scorecard_table(graded))


def _matrix(matrix: Matrix) -> Iterator[str]:
    yield f"## {matrix.title}\n\n{matrix.explanation}\n\n"
    yield _row(map(_text, matrix.header)) + _row("---" for _ in matrix.header)
    for name, cells in matrix.rows:
        shown = (
            " / ".join(f"{e.text} ({e.remark})" if e.remark else e.text for e in cell)
            for cell in cells
        )
        yield _row(map(_text, (name, *shown)))
    yield "\n"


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
        return f"{_text(block.text)}\n\n"
    table = block.trimmed()
    rows = [
        map(_cell, table.header),
        ["---"] * len(table.header),
        *(map(_cell, r) for r in table.rows),
    ]
    return "".join(map(_row, rows)) + "\n" if table.header else ""
