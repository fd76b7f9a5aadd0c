"""Words a comparison of models for people, and gives it as JSON."""

from collections.abc import Sequence
from difflib import unified_diff
from itertools import islice
from typing import Any

from rubricate.core.ids import short
from rubricate.core.text import counted, format_score, one_line
from rubricate.grading.rates import Outcomes
from rubricate.grading.statistics import Interval, percent_range, points_range
from rubricate.measure.comparison import ComparedRuns, Comparison, Difference
from rubricate.measure.wording import mean_range
from rubricate.render.blocks import Block, Cell, Heading, Paragraph, Table, more
from rubricate.render.lines import Piece
from rubricate.render.names import score_text
from rubricate.runs.report import group_table, usage_table

_MOST_TESTS, _MOST_CRITERIA, _MOST_DIFF_LINES = 5, 5, 30
_FIGURES = ("score", "tokens_per_second", "first_token_seconds", "output_tokens", "cost", "cut_off")


def _on_whose_word(differences: Sequence[Difference]) -> str:
    """Say what the differences rest on, unless labels back every one of them."""
    bases = {difference.rests_on for difference in differences}
    return next((f" by the {basis}" for basis in ("judge", "checks") if basis in bases), "")


def decision(comparison: Comparison) -> str:
    """A model is called better only if labels show that it beats each of the others."""
    if reason := comparison.why_unranked:
        return f"No ranking: {reason}"
    first = comparison.columns[comparison.ranking()[0]]
    contests = [each for each in comparison.differences() if first in (each.base, each.other)]
    others = [(each.other if each.base is first else each.base).label for each in contests]
    level = [name for name, each in zip(others, contests, strict=True) if each.winner is not first]
    by = _on_whose_word(contests)
    if level:
        close = in_words([first.label, *level])
        return f"No clear {'leader' if by else 'winner'}{by} between {close}"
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
            f"difference in pass rate is {points_range(corrected, '95% interval ')}."
        )
    if not difference.tests:
        return f"{pair}: no result, since no test has a score from both."
    if scores is None:
        return f"{pair}: too close to call, with a score from both on only {tests}."
    return f"{pair}: {outcome}. The difference in score is {_points(scores)} over {tests}."


def grounds(difference: Difference, how_to_audit: str | None = None) -> Piece | None:
    """Say what the conclusion rests on, or what it overrules."""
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
    if difference.rulings == difference.unreviewed:
        return (
            f"The scores rest on {counted(difference.rulings, 'ruling')} by the judge on a whole "
            "answer, such as a critical error. Naming a winner takes your verdict on each."
        ), "warn"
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
    """Give a score, the range of any repeats that differ, and how it moved from the base."""
    now, before = runs.range, base.range
    text = score_text(now) if runs.result_ids else ""
    if runs.flaky:
        text += f" ~{format_score(min(runs.scores))}–{format_score(max(runs.scores))}"
    if now and before and now.low > before.high:
        return f"{text} ▲", "met"
    return (f"{text} ▼", "miss") if now and before and now.high < before.low else (text, "")


def scope_notes(comparison: Comparison) -> list[str]:
    """Say what the averages leave out, or leave open."""
    notes = []
    if not comparison.shared and any(each.score for each in comparison.standings):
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


def comparison_report(comparison: Comparison) -> list[Block]:
    """Lead with the ranking. The result of each test is left to the matrix and the JSON."""
    columns = comparison.columns
    blocks: list[Block] = [ranking_table(comparison)]
    if len(columns) > 2 or (len(columns) == 2 and comparison.why_unranked):
        blocks.append(Paragraph(f"{decision(comparison)}.", "bold"))
    blocks += margin(comparison)
    blocks += [Paragraph(column.identity, "muted") for column in columns if column.identity]
    blocks.append(usage_table({column.label: column.tally for column in columns}))
    categories = {name: [*map(score_text, each)] for name, each in comparison.by_category().items()}
    blocks += group_table("Category", [column.label for column in columns], categories)
    return blocks + changes_report(comparison)


def ranking_table(comparison: Comparison) -> Table:
    rows: list[list[Cell]] = []
    for index in comparison.ranking():
        column, (score, corrected, _) = comparison.columns[index], comparison.standings[index]
        rows.append(
            [
                column.label,
                percent_range(corrected) if corrected else "",
                score_text(score),
                _against_first(comparison.difference(0, index)) if index else "",
                (", ".join(column.tally.gaps()), "warn"),
            ]
        )
    is_unranked = comparison.why_unranked and len(rows) > 1
    by = " by the judge" if any(each.judged for each in comparison.differences()) else ""
    scores = "Score, not ranked" if is_unranked else f"Score{by}"
    against = f"Against {comparison.columns[0].label}" if rows else ""
    return Table(["Model", "True pass rate", scores, against, "Notes"], rows)


def _against_first(difference: Difference) -> str:
    corrected = difference.corrected
    return points_range(corrected) if corrected else mean_range(difference.interval, "+")


def margin(comparison: Comparison, how_to_audit: str | None = None) -> list[Paragraph]:
    """Say how far the first model is from the second, and how sure that is."""
    said = []
    if not comparison.why_unranked:
        difference = comparison.difference(*sorted(comparison.ranking()[:2]))
        said.append(Paragraph(conclusion(difference)))
        said += [Paragraph(*piece)] if (piece := grounds(difference, how_to_audit)) else []
    return said + [Paragraph(note, "warn") for note in scope_notes(comparison)]


def changes_report(comparison: Comparison) -> list[Block]:
    """Say what moved since the first model, for a pair or for another version of that model."""
    blocks: list[Block] = []
    for index, column in enumerate(comparison.columns):
        flaky = [row.test for row in comparison.rows if row.cells[index].flaky]
        blocks += _listed(f"Flaky for {column.label}", flaky, "warn")
    for index in range(1, len(comparison.columns)):
        difference = comparison.difference(0, index)
        base, other = difference.base, difference.other
        is_version = base.model == other.model or difference.systems is not None
        if not is_version and len(comparison.columns) > 2:
            continue
        changes = [
            *_listed("Improved" if is_version else "Higher on tests", difference.improved, "met"),
            *_listed("Regressed" if is_version else "Lower on tests", difference.regressed, "miss"),
            *_moved_criteria(difference),
            *_prompt_changes(difference),
        ]
        blocks += [Heading(f"From {base.label} to {other.label}"), *changes] if changes else []
    return blocks


def _prompt_changes(difference: Difference) -> list[Block]:
    if not (lines := [line for line in system_diff(difference) if line.strip()]):
        return []
    roles, shown = {"+": "met", "-": "miss"}, lines[:_MOST_DIFF_LINES]
    changed = (Paragraph(line, roles.get(line[0], "muted")) for line in shown)
    return [Heading("System prompt"), *changed, *more(len(lines) - len(shown), "`compare --json`")]


def _moved_criteria(difference: Difference) -> list[Block]:
    """A criterion that moved on one answer says no more than the list of tests does."""
    moved = [each for each in difference.criteria if each.answers_moved > 1]
    moved.sort(key=lambda each: each.answers_moved, reverse=True)
    rows: list[list[Cell]] = [
        [each.text, *(f"{side.passed:,}/{side.decided:,}" for side in (each.base, each.other))]
        for each in moved[:_MOST_CRITERIA]
    ]
    lead = f"Criteria that moved most{', uncorrected' if difference.corrected else ''}"
    table = Table([lead, difference.base.label, difference.other.label], rows)
    return [table, *more(len(moved) - len(rows), "`compare --json`")] if rows else []


def system_diff(difference: Difference) -> list[str]:
    if difference.systems is None:
        return []
    before, after = (text.splitlines() for text in difference.systems)
    return list(islice(unified_diff(before, after, n=2, lineterm=""), 2, None))


def _listed(lead: str, tests: Sequence[str], role: str) -> list[Block]:
    names = ", ".join(one_line(test, 40) for test in tests[:_MOST_TESTS])
    rest = ", …" if len(tests) > _MOST_TESTS else ""
    return [Paragraph(f"{lead} ({len(tests):,}): {names}{rest}", role)] if tests else []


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
            {"text": each.text, "base": _passes(each.base), "other": _passes(each.other)}
            for each in difference.criteria
        ],
        "system_diff": "\n".join(system_diff(difference)) or None,
    }


def _passes(counts: Outcomes) -> dict[str, int]:
    return {"passed": counts.passed, "decided": counts.decided}
