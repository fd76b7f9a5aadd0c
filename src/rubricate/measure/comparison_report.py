"""Words a comparison of models for people, and gives it as JSON."""

from collections.abc import Sequence
from difflib import unified_diff
from itertools import islice
from typing import Any

from rubricate.core.ids import short
from rubricate.core.text import counted, format_score, one_line
from rubricate.grading.statistics import Interval, percent_range
from rubricate.measure.comparison import ComparedRuns, Comparison, Difference, Passes
from rubricate.render.blocks import Block, Cell, Heading, Paragraph, Table, number
from rubricate.render.lines import Piece
from rubricate.render.names import score_text
from rubricate.runs.report import coverage, score_bar

_LISTED_CHARACTERS = 600
_MOST_CRITERIA, _MOST_DIFF_LINES = 20, 200
_FIGURES = ("score", "tokens_per_second", "first_token_seconds", "output_tokens", "cost", "cut_off")


def _on_whose_word(differences: Sequence[Difference], joint: str = " by") -> str:
    """Empty where labels back every one of them."""
    bases = {difference.rests_on for difference in differences}
    return next((f"{joint} the {basis}" for basis in ("judge", "checks") if basis in bases), "")


def decision(comparison: Comparison) -> str:
    """A model is called better only if labels show that it beats each of the others."""
    if reason := comparison.why_unranked:
        return f"No ranking: {reason}"
    first, contests = comparison.contests()
    others = [(each.other if each.base is first else each.base).label for each in contests]
    level = [name for name, each in zip(others, contests, strict=True) if each.winner is not first]
    by = _on_whose_word(contests)
    if level:
        return (
            f"No clear {'leader' if by else 'winner'}{by} between {in_words([first.label, *level])}"
        )
    return f"{first.label} {'leads' if by else 'is better than'} {in_words(others)}{by}"


def in_words(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def conclusion(difference: Difference) -> str:
    pair = f"{difference.other.label} against {difference.base.label}"
    tests, scores = counted(difference.tests, "test"), difference.interval
    by = _on_whose_word([difference])
    outcome = f"too close to call{by}"
    if difference.winner:
        outcome = f"{difference.winner.label} {f'leads{by}' if by else 'is better'}"
    if corrected := difference.corrected:
        return (
            f"{pair}: {outcome}. Corrected by {counted(difference.audited, 'audit label')}, the "
            f"difference in pass rate is {corrected.value * 100:+.0f} points (95% interval "
            f"{corrected.low * 100:+.0f} to {corrected.high * 100:+.0f})."
        )
    if not difference.tests:
        return f"{pair}: no result, since no test has a score from both."
    if scores is None:
        return f"{pair}: too close to call, with a score from both on only {tests}."
    return f"{pair}: {outcome}. The difference in score is {_points(scores)} over {tests}."


def grounds(difference: Difference, how_to_audit: str | None = None) -> Piece | None:
    """What the conclusion rests on, or what it overrules."""
    scores, corrected = difference.interval, difference.corrected
    if scores is None:
        return None
    if corrected:
        said = (
            f"Trusting the judge wherever nobody checked, the scores differ by {_points(scores)}."
        )
        misled = (scores.low > 0 > corrected.value) or (scores.high < 0 < corrected.value)
        return (f"{said} The audit points the other way.", "warn") if misled else (said, "muted")
    if not difference.unreviewed:
        return None
    whose = "judge's" if difference.judged else "checks'"
    said = f"This is the {whose} word alone"
    if difference.unreviewed < difference.verdicts:
        said += f" on {difference.unreviewed:,} of {counted(difference.verdicts, 'verdict')}"
    if difference.audited:
        said += f": {difference.reason}"
    sessions = dict.fromkeys(each.session_id for each in (difference.base, difference.other))
    commands = " and ".join(f"`rubricate audit {short(session)}`" for session in sessions)
    risk = f"A {'judge' if difference.judged else 'check'} can favour one model"
    return f"{said}. {risk}, so naming a winner takes {how_to_audit or commands}.", "warn"


def _points(interval: Interval) -> str:
    return f"{interval.value:+.2f} (95% interval {interval.low:+.2f} to {interval.high:+.2f})"


def runs_cell(runs: ComparedRuns, base: ComparedRuns) -> Piece:
    """A score, the range of its repeats if they differ, and which way it moved from the base."""
    now, before = runs.range, base.range
    text = score_text(now) if runs.result_ids else ""
    if runs.flaky:
        text += f" ~{format_score(min(runs.scores))}–{format_score(max(runs.scores))}"
    if now and before and now.low > before.high:
        return f"{text} ▲", "met"
    return (f"{text} ▼", "miss") if now and before and now.high < before.low else (text, "")


def scope_notes(comparison: Comparison) -> list[str]:
    """What the averages leave out, or leave open."""
    notes = []
    if (
        len(comparison.columns) > 1
        and not comparison.shared
        and any(s.score for s in comparison.standings)
    ):
        notes.append("Each average is over that model's own tests, so they can't be compared.")
    if 0 < len(comparison.shared) < len(comparison.rows):
        notes.append(
            f"Averages are over the {counted(len(comparison.shared), 'test')}, of "
            f"{len(comparison.rows):,}, that every model has a score for."
        )
    if narrowed := [row.unshared for row in comparison.rows if row.unshared]:
        notes.append(
            f"Only shared criteria are compared: {sum(narrowed):,} in "
            f"{counted(len(narrowed), 'test')} are left out, since not every model has them alike."
        )
    if any(score and score.low != score.high for score, *_ in comparison.standings):
        notes.append("A range runs from every undecided criterion missed to every one passed.")
    return notes


def comparison_report(comparison: Comparison, *, most_tests: int = 200) -> list[Block]:
    columns = comparison.columns
    labels = [column.label for column in columns]
    blocks: list[Block] = []
    if len(columns) > 2 or (len(columns) == 2 and comparison.why_unranked):
        blocks.append(Paragraph(f"{decision(comparison)}.", "bold"))
    for difference in comparison.differences():
        blocks.append(Paragraph(conclusion(difference), "bold"))
        blocks += [Paragraph(*said)] if (said := grounds(difference)) else []
        blocks += _listed("Improved", difference.improved, "met")
        blocks += _listed("Regressed", difference.regressed, "miss")
    blocks += ranking_report(comparison)
    for index, column in enumerate(columns):
        flaky = [row.test for row in comparison.rows if row.cells[index].flaky]
        blocks += _listed(f"Flaky for {column.label}", flaky, "warn")
    blocks += [Paragraph(f"{c.label}: {coverage(c.tally)}", "muted") for c in columns]
    blocks += [Paragraph(c.identity, "muted") for c in columns if c.identity]
    for difference in comparison.differences():
        blocks += changes_report(difference)
    if categories := comparison.by_category():
        rows: list[list[Cell]] = [
            [name, *map(score_text, each)] for name, each in categories.items()
        ]
        blocks += [Heading("By category"), Table(["Category", *labels], rows)]
    if len(comparison.rows) <= most_tests:
        rows = [
            [r.test, *(runs_cell(runs, r.cells[0]) for runs in r.cells)] for r in comparison.rows
        ]
        blocks += [Heading("By test"), Table(["Test", *labels], rows)]
    return blocks


def ranking_report(comparison: Comparison) -> list[Block]:
    if comparison.why_unranked:
        order = ", not ranked" if len(comparison.columns) > 1 else ""
    elif comparison.is_audited:
        order = ", by true pass rate"
    else:
        order = f", by score{_on_whose_word(comparison.differences(), ' from')}"
    notes = (Paragraph(note, "warn") for note in scope_notes(comparison))
    return [Heading(f"Models{order}"), _ranking(comparison), *notes]


def changes_report(difference: Difference) -> list[Block]:
    """How the system prompt differs, and how each criterion moved."""
    base, other = difference.base.label, difference.other.label
    blocks: list[Block] = []
    if lines := system_diff(difference):
        blocks.append(Heading(f"System prompt, from {base} to {other}"))
        roles = {"+": "met", "-": "miss"}
        shown = lines[:_MOST_DIFF_LINES]
        blocks += [Paragraph(line, roles.get(line[0], "muted")) for line in shown if line.strip()]
        blocks += _more(len(lines) - len(shown))
    moved = [each for each in difference.criteria if each.change]
    # Criteria that each belong to one test say no more than the list of tests does.
    if difference.criteria and (lines or any(each.base.decided > 1 for each in moved)):
        ends = _MOST_CRITERIA // 2
        every = difference.criteria if len(difference.criteria) <= _MOST_CRITERIA else moved
        listed = every if len(every) <= _MOST_CRITERIA else [*every[:ends], *every[-ends:]]
        rows: list[list[Cell]] = [
            [each.text, _passes(each.base), _passes(each.other), _moved(each.change)]
            for each in listed
        ]
        blocks += [
            Heading(f"How each criterion moved{', uncorrected' if difference.corrected else ''}"),
            Table(["Criterion", base, other, "Change"], rows),
            *_more(len(difference.criteria) - len(listed)),
        ]
    return blocks


def system_diff(difference: Difference) -> list[str]:
    if difference.systems is None:
        return []
    before, after = (text.splitlines() for text in difference.systems)
    return list(islice(unified_diff(before, after, n=2, lineterm=""), 2, None))


def _more(count: int) -> list[Block]:
    return [Paragraph(f"And {count:,} more, in `compare --json`.", "muted")] if count else []


def _passes(passes: Passes) -> str:
    return f"{passes.passed:,}/{passes.decided:,}"


def _moved(change: float) -> Piece:
    if not change:
        return "same", "muted"
    return f"{change * 100:+.0f} points", "met" if change > 0 else "miss"


def _listed(lead: str, tests: Sequence[str], role: str) -> list[Block]:
    names = one_line(", ".join(tests), _LISTED_CHARACTERS)
    return [Paragraph(f"{lead} ({len(tests):,}): {names}", role)] if tests else []


def _ranking(comparison: Comparison) -> Table:
    rows: list[list[Cell]] = []
    for index in comparison.ranking():
        column, (score, corrected, _) = comparison.columns[index], comparison.standings[index]
        tally = column.tally
        rows.append(
            [
                column.label,
                percent_range(corrected) if corrected else "",
                score_text(score),
                score_bar(score) if comparison.shared else "",
                number(tally.tokens_per_second, ",.0f") if tally.timed else "",
                f"{number(tally.first_token_seconds, '.2f')} s" if tally.started else "",
                f"{tally.output_tokens:,}" if tally.output_tokens else "",
                f"${number(tally.cost, '.4f')}" if tally.priced else "",
                (", ".join(tally.gaps()), "warn"),
            ]
        )
    usage = ["Tok/s", "First token", "Tokens", "Cost"]
    return Table(["Model", "True pass rate", "Score", "", *usage, "Notes"], rows)


def comparison_json(comparison: Comparison) -> dict[str, Any]:
    columns = comparison.columns
    return {
        "models": [_model_json(comparison, index) for index in comparison.ranking()],
        "differences": [difference_json(each) for each in comparison.differences()],
        "ranked": not comparison.why_unranked,
        "notes": scope_notes(comparison),
        "tests": [
            {
                "test": row.test,
                "scores": {
                    c.label: runs.scores for c, runs in zip(columns, row.cells, strict=True)
                },
                "flaky": any(runs.flaky for runs in row.cells),
            }
            for row in comparison.rows
        ],
    }


def _model_json(comparison: Comparison, index: int) -> dict[str, Any]:
    column, (score, corrected, _) = comparison.columns[index], comparison.standings[index]
    tally = column.tally
    return {
        "label": column.label,
        "session": column.session_id,
        "left_out": tally.tests - tally.scored,
        **{name: getattr(tally, name) for name in _FIGURES},
        "range": score and score._asdict() | {"tests": len(comparison.shared)},
        "corrected": corrected,
        "categories": {name: each.score for name, each in column.categories.items()},
    }


def difference_json(difference: Difference) -> dict[str, Any]:
    said = grounds(difference)
    return {
        "base": difference.base.label,
        "other": difference.other.label,
        "tests": difference.tests,
        "difference": difference.interval,
        "corrected": difference.corrected,
        "reason": difference.reason,
        "audited": difference.audited,
        "winner": difference.winner and difference.winner.label,
        "rests_on": difference.rests_on if difference.interval else None,
        "summary": conclusion(difference) + (f" {said[0]}" if said else ""),
        "improved": difference.improved,
        "regressed": difference.regressed,
        "criteria": [
            {"text": each.text, "base": each.base._asdict(), "other": each.other._asdict()}
            for each in difference.criteria
        ],
        "system_diff": "\n".join(system_diff(difference)) or None,
    }
