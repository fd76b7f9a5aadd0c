"""Reports a session's scores, by model, category and difficulty."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice

from rubricate.core.bands import TOP_SCORE
from rubricate.core.ids import short
from rubricate.core.records import Result
from rubricate.core.sessions import Kind, SessionInfo, Tally
from rubricate.core.text import counted, one_line, percent_range
from rubricate.llm.local.catalog import find_choice
from rubricate.render.blocks import Block, Cell, Paragraph, Table, more, number
from rubricate.render.lines import Line, Piece, fit, length, spread
from rubricate.render.names import brief_names, model_labels, score_text, standing
from rubricate.runs import queries
from rubricate.runs.identities import model_identities
from rubricate.store import tallies
from rubricate.store.connection import Connection

SAMPLE = "This is a model-written sample: its answers and verdicts are replayed, not live."
_UNDER_TOP = (
    "No criterion was missed, but a critical error, an unclear explanation or a person's own "
    "score also lowers the score. `rubricate open` shows which."
)
_LEAST_TITLE = 10
_FAILURES_SHOWN, _MOST_GROUPS = 10, 12
_CHANCE_KAPPA = 0.2


def cautions(session: SessionInfo) -> list[str]:
    """Say what anyone who reads this session's verdicts should know first."""
    judges = dict.fromkeys((*session.settings.judges, *session.settings.scorers))
    return ([SAMPLE] if session.settings.sample else []) + [
        f"{name} is {doubt}. Check its verdicts yourself."
        for name in judges
        if (doubt := doubt_about_judge(name))
    ]


def doubt_about_judge(name: str) -> str | None:
    """No built-in model has met the standard of trust, so none is offered as if it had."""
    if (choice := find_choice(name)) is None:
        return None
    if choice.kappa is None:
        return "not measured as a judge"
    if choice.kappa < _CHANCE_KAPPA:
        return "too small to trust as a judge"
    return f"measured only as a quick judge of short answers ({choice.agreement})"


def coverage(tally: Tally) -> str:
    """Say what is cut off, undecided or unreviewed."""
    counts = {"rated": tally.rated, "N/A": tally.not_applicable}
    neither = "".join(f"{count:,} {label}, " for label, count in counts.items() if count)
    return (
        f"{tally.answered:,} of {counted(tally.tests, 'test')} answered, {tally.failed:,} failed, "
        f"{counted(tally.cut_off, 'answer')} cut off. Of "
        f"{counted(tally.criteria, 'criterion', 'criteria')}, {tally.passed:,} passed, "
        f"{tally.missed:,} missed, {neither}{tally.tied:,} tied and "
        f"{tally.unjudged - tally.tied:,} not judged. A person has reviewed {tally.reviewed:,}."
    )


def average(session: SessionInfo, tally: Tally) -> str:
    """Word the score, or its range where verdicts are missing, since those are no random sample."""
    gaps = f" ({', '.join(tally.gaps())})" if tally.gaps() else ""
    if (score := tally.score_range) is None:
        return f"No score yet{gaps}"
    if score.low != score.high:
        ends = f"{score.low:.2f}–{score.high:.2f}"
        return f"Score {ends} / {TOP_SCORE}, however the missing verdicts go{gaps}"
    band = session.band(score.low)
    return (
        f"Score {score.low:.2f} / {TOP_SCORE}{f' ({band})' if band else ''} "
        f"over {counted(tally.scored + tally.ranged, 'test')}{gaps}"
    )


def no_miss(tally: Tally) -> str:
    """State the headline of imported logs. Unlike a mean score, no new criterion can raise it."""
    if tally.criteria and tally.criteria == tally.scaled:
        return "Its criteria are ratings, which can't be missed"
    if (shares := tally.clean_range) is None:
        return "No conversation is fully judged yet" if tally.criteria else "No criteria yet"
    rest = tally.tests - tally.clean - tally.faulty
    counts = f"{tally.faulty:,} with a miss{f', {rest:,} undecided' if rest else ''}"
    return (
        f"No miss in {percent_range(*shares)} of {counted(tally.tests, 'conversation')} ({counts})"
    )


def _figure(session: SessionInfo, tally: Tally | None) -> str:
    """Give the share with no miss for imported logs, and otherwise the score."""
    if tally and session.kind is Kind.IMPORT:
        return percent_range(*tally.clean_range) if tally.clean_range else "–"
    return score_text(tally.score_range if tally else None)


def _aside(session: SessionInfo, tally: Tally) -> str:
    """Give the score of imported logs, and otherwise the suite's name for the score."""
    score = tally.score_range
    if session.kind is Kind.IMPORT:
        # A mean over turns says little where the turns have different criteria.
        return score_text(score) if score and tally.turns == tally.tests else ""
    return (session.band(score.low) or "") if score and score.low == score.high else ""


def _passed(tally: Tally) -> str:
    """A rating and an N/A are neither a pass nor a miss, so they are in neither number."""
    if tally.scaled and tally.scaled == tally.criteria:
        return ""
    apart = tally.not_applicable + tally.rated + tally.unrated
    return f"{tally.passed:,}/{tally.criteria - apart:,}"


def scores_table(session: SessionInfo, by_model: Mapping[str, Tally]) -> Table:
    labels = model_labels(by_model, session.settings.hide_models)
    is_logs = session.kind is Kind.IMPORT
    rows: list[list[Cell]] = [
        [
            labels[model],
            _figure(session, tally),
            _aside(session, tally),
            f"{tally.tests:,}",
            _passed(tally),
            (", ".join(tally.gaps()) if tally.criteria else "", "warn"),
        ]
        for model, tally in by_model.items()
    ]
    score = f"Score / {TOP_SCORE}"
    figures = ("No miss", score, "Conversations") if is_logs else (score, "", "Tests")
    return Table(["Model", *figures, "Criteria passed", "Notes"], rows)


def usage_table(by_label: Mapping[str, Tally]) -> Table:
    rows: list[list[Cell]] = []
    for label, tally in by_label.items():
        cells = [
            number(tally.tokens_per_second, ",.0f") if tally.timed else "",
            f"{number(tally.first_token_seconds, '.2f')} s" if tally.started else "",
            *(f"{count:,}" if count else "" for count in (tally.input_tokens, tally.output_tokens)),
            f"${number(tally.cost, '.4f')}" if tally.priced else "",
        ]
        rows += [[label, *cells]] if any(cells) else []
    return Table(["Model", "Tokens/s", "First token", "Tokens in", "Out", "Cost"], rows)


def group_table(
    column: str, labels: Sequence[str], groups: Mapping[str, Sequence[str]]
) -> list[Block]:
    """Lay out a figure for each group and model."""
    rows = [[name, *cells] for name, cells in islice(groups.items(), _MOST_GROUPS)]
    return [Table([column, *labels], rows), *more(len(groups) - len(rows), "the CSV export")]


def summary(db: Connection, session: SessionInfo) -> list[Block]:
    by_model = tallies.by_model(db, session.id)
    labels = model_labels(by_model, session.settings.hide_models)
    total = Tally.total(by_model.values())
    headline = no_miss(total) if session.kind is Kind.IMPORT else average(session, total)
    blocks: list[Block] = [
        Paragraph(f"{session.title} · session {short(session.id)}", "bold"),
        scores_table(session, by_model),
        *([Paragraph(headline, "bold")] if len(by_model) == 1 else ()),
        Paragraph(coverage(total)),
        *(Paragraph(caution, "warn") for caution in cautions(session)),
        *_warnings(by_model.values()),
        *(Paragraph(identity, "muted") for identity in model_identities(db, session).values()),
    ]
    if second := session.settings.escalate:
        asked, judged = queries.second_opinions(db, session.id)
        given = f"{second} gave a second opinion on {asked:,} of {counted(judged, 'judged answer')}"
        blocks.append(Paragraph(f"{given}, which saved {counted(judged - asked, 'call')}."))
    for model in by_model if session.kind is Kind.IMPORT else ():
        worst = queries.failures(db, session.id, model, _FAILURES_SHOWN)
        by = f" by {labels[model]}" if len(labels) > 1 else ""
        rows: list[list[Cell]] = [[(f"{count:,}", "miss"), text] for text, count in worst]
        blocks.append(Table(["Conversations", f"Criterion missed{by}"], rows))
    blocks.append(usage_table({labels[model]: tally for model, tally in by_model.items()}))
    for column in ("category", "difficulty"):
        each = [tallies.by_group(db, session.id, model, column) for model in by_model]
        names = (name for groups in each for name in groups)
        figures = {name: [_figure(session, groups.get(name)) for groups in each] for name in names}
        blocks += group_table(column.title(), [*labels.values()], figures)
    return blocks


def _warnings(each: Collection[Tally]) -> Iterator[Paragraph]:
    if any(t.passed and not t.missed and t.score is not None and t.score < TOP_SCORE for t in each):
        yield Paragraph(_UNDER_TOP, "warn")
    if failures := sum(tally.judge_failures for tally in each):
        failed = counted(failures, "judge call")
        yield Paragraph(f"{failed} failed. `rubricate resume` asks again.", "miss")


def run_title(
    session: SessionInfo,
    result: Result,
    by_model: Mapping[str, Tally],
    busy: Piece,
    width: int,
    letter: str | None,
) -> Line:
    """Lay out the top row of the grading screen: whose answer it is, and how the session stands.

    A hidden model's answer has a `letter`, and its model's average would give it away.
    """
    model = brief_names(by_model)[result.model]
    if len(by_model) > 1:
        model += f" ({list(by_model).index(result.model) + 1}/{len(by_model)})"
    if session.settings.repeat > 1:
        model += f" run {result.repeat}"
    total, own = Tally.total(by_model.values()), by_model[result.model]
    if letter:
        model, own = f"{letter} of {len(by_model) * session.settings.repeat}", total
    score: Line = []
    if session.kind is Kind.IMPORT:
        score = [(headline, "bold")] if (headline := standing(session.kind, [own])) else []
    elif own.score_range:
        gaps = f" ({', '.join(own.gaps())})" if own.gaps() else ""
        score = [(f"average {score_text(own.score_range)}/{TOP_SCORE}", "bold"), (gaps, "muted")]
    whose = (f" · {model}", "")
    parts = total.progress()
    if width < 100 and not total.pending:
        parts = parts[1:] or parts
    # Where the row is short, the title gives way first, and then the counts.
    room = width - length([whose, busy, *score]) - 1
    while len("".join(f"{part} · " for part in parts)) > room - _LEAST_TITLE and parts:
        parts.pop(-1 if total.pending else 0)
    right = [busy, (" · ".join([*parts, ""] if score else parts), "muted"), *score]
    title = fit(one_line(session.title), max(_LEAST_TITLE, width - length([whose, *right]) - 1))
    return spread([(title, "bold"), whose], right, width)
