"""A session's scores, by model, category and difficulty."""

from collections.abc import Mapping

from rubricate.core.ids import short
from rubricate.core.records import Result
from rubricate.core.sessions import Kind, ScoreRange, SessionInfo, Tally
from rubricate.core.suite import TOP_SCORE
from rubricate.core.text import counted, one_line, percent_range
from rubricate.llm.local.catalog import find_choice
from rubricate.render.blocks import Bar, Block, Cell, Heading, Paragraph, Table, number
from rubricate.render.lines import Line, Piece, fit, length, spread
from rubricate.render.names import brief_names, model_labels, score_text, standing
from rubricate.runs import queries
from rubricate.runs.identities import model_identities
from rubricate.runs.second_opinion import savings
from rubricate.store import tallies
from rubricate.store.connection import Connection

SAMPLE = "This is a model-written sample: its answers and verdicts are replayed, not live."
_UNDER_TOP = (
    "No criterion was missed, but a critical error, an unclear explanation or a person's own "
    "score also lowers the score. `rubricate open` shows which."
)
_LEAST_TITLE = 10
_FAILURES_SHOWN = 10


def cautions(session: SessionInfo) -> list[str]:
    """What anyone who reads this session's verdicts should know first."""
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
    return (
        "too small to trust as a judge"
        if choice.too_small_to_judge
        else "offered untested as a judge"
    )


def coverage(tally: Tally) -> str:
    """What is cut off, undecided or unreviewed. Every report says it."""
    not_applicable = f"{tally.not_applicable:,} N/A, " if tally.not_applicable else ""
    return (
        f"{tally.answered:,} of {counted(tally.tests, 'test')} answered, {tally.failed:,} failed, "
        f"{counted(tally.cut_off, 'answer')} cut off. Of "
        f"{counted(tally.criteria, 'criterion', 'criteria')}, {tally.passed:,} passed, "
        f"{tally.missed:,} missed, {not_applicable}{tally.tied:,} tied and "
        f"{tally.unjudged - tally.tied:,} not judged. A person has reviewed {tally.reviewed:,}."
    )


def average(session: SessionInfo, tally: Tally) -> str:
    """The score, or its range where verdicts are missing, since those are no random sample."""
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
    if (shares := tally.clean_range) is None:
        return "No conversation is fully judged yet" if tally.criteria else "No criteria yet"
    rest = tally.tests - tally.clean - tally.faulty
    counts = f"{tally.faulty:,} with a miss{f', {rest:,} undecided' if rest else ''}"
    return (
        f"No miss in {percent_range(*shares)} of {counted(tally.tests, 'conversation')} ({counts})"
    )


def _headline(db: Connection, session: SessionInfo, model: str, tally: Tally) -> list[Block]:
    if session.kind is not Kind.IMPORT:
        return [Paragraph(average(session, tally), "bold")]
    blocks: list[Block] = [Paragraph(no_miss(tally), "bold")]
    if tally.faulty:
        worst = queries.failures(db, session.id, model, _FAILURES_SHOWN)
        rows: list[list[Cell]] = [[(f"{count:,}", "miss"), text] for text, count in worst]
        blocks.append(Table(["Conversations", "Criterion missed"], rows))
    # A mean over turns says little where the turns have different criteria.
    if tally.score_range and tally.turns == tally.tests:
        blocks.append(Paragraph(average(session, tally)))
    return blocks


def score_cells(tally: Tally) -> list[Cell]:
    score = tally.score_range
    return [score_text(score), score_bar(score)]


def score_bar(score: ScoreRange | None) -> Cell:
    if score is None:
        return ""
    ends = (score.low / TOP_SCORE, score.high / TOP_SCORE)
    return Bar(score.middle / TOP_SCORE, ends if score.low != score.high else None)


def summary(db: Connection, session: SessionInfo) -> list[Block]:
    by_model = tallies.by_model(db, session.id)
    labels = model_labels(by_model, session.settings.hide_models)
    blocks: list[Block] = [Paragraph(f"{session.title} · session {short(session.id)}", "bold")]
    blocks += [Paragraph(caution, "warn") for caution in cautions(session)]
    identities = model_identities(db, session)
    for model, tally in by_model.items():
        blocks += [
            Heading(labels[model]),
            *_headline(db, session, model, tally),
            Paragraph(coverage(tally)),
            *_asides(tally),
            *([Paragraph(identities[model], "muted")] if model in identities else []),
        ]
        for column in ("category", "difficulty"):
            if groups := tallies.by_group(db, session.id, model, column):
                blocks.append(_group_table(session, column.title(), groups))
    if second := session.settings.escalate:
        blocks.append(Paragraph(savings(second, *queries.second_opinions(db, session.id))))
    return blocks


def _asides(tally: Tally) -> list[Paragraph]:
    asides = []
    if tally.passed and not tally.missed and tally.score is not None and tally.score < TOP_SCORE:
        asides.append(Paragraph(_UNDER_TOP, "warn"))
    if tally.judge_failures:
        failed = counted(tally.judge_failures, "judge call")
        asides.append(Paragraph(f"{failed} failed. `rubricate resume` asks again.", "miss"))
    if tally.timed:
        cost = f" · ${tally.cost:.4f}" if tally.cost is not None else ""
        speed = (
            f"{number(tally.tokens_per_second, ',.0f')} tokens/s · first token in "
            f"{number(tally.first_token_seconds, '.2f')} s · {tally.input_tokens:,} tokens in, "
            f"{tally.output_tokens:,} out{cost}"
        )
        asides.append(Paragraph(speed, "muted"))
    elif tally.started:
        asides.append(Paragraph(f"first token in {tally.first_token_seconds:.2f} s", "muted"))
    return asides


def _group_table(session: SessionInfo, column: str, groups: Mapping[str, Tally]) -> Table:
    is_logs = session.kind is Kind.IMPORT

    def row(name: str, tally: Tally) -> list[Cell]:
        passed = f"{tally.passed:,}/{tally.criteria - tally.not_applicable:,}"
        if not is_logs:
            return [name, *score_cells(tally), passed, (", ".join(tally.gaps()), "warn")]
        if (shares := tally.clean_range) is None:
            return [name, "–", "", passed, ""]
        bar = Bar(sum(shares) / 2, shares if shares[0] != shares[1] else None)
        return [name, percent_range(*shares), bar, passed, ""]

    header = [column, "No miss" if is_logs else "Score", "", "Passed", "Notes"]
    return Table(header, [row(name, tally) for name, tally in groups.items()])


def run_title(
    session: SessionInfo,
    result: Result,
    by_model: Mapping[str, Tally],
    busy: Piece,
    width: int,
    letter: str | None,
) -> Line:
    """The top row of the grading screen: whose answer it is, and how the session stands.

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
