"""The leaderboard in words, as a table and as JSON."""

from typing import Any

from rubricate.arena.judge_records import JudgeRecord, judge_records
from rubricate.arena.leaderboard import Leaderboard, Standing
from rubricate.core.sessions import Tally
from rubricate.core.text import counted
from rubricate.render.blocks import Block, Cell, Heading, Paragraph, Table, number

NO_VOTES = (
    "No two models have been voted on yet. `rubricate chat -m MODEL -m MODEL` is the way to begin."
)
_BASES = {
    "people": "From people's votes on {} of answers.",
    "corrected": "From people's votes on {} of answers, made tighter by a judge's.",
    "judge": "From a judge's votes alone, on {} of answers. No person has checked them.",
}
_CLOSE = "≈"
_HEADER = ("", "Model", "Rating", "95% interval", "Votes", "Tokens/s", "$/answer")


def ranking(board: Leaderboard) -> list[Block]:
    """Give the table, and all that it must be read with."""
    waiting = sum(ballot.is_waiting for ballot in board.ballots)
    skipped = f"{counted(waiting, 'vote')} will count once the audit's skipped draws are answered."
    if not board.groups:
        return [Paragraph(skipped if waiting else NO_VOTES)]
    tables = [Table(_HEADER, [_row(*at) for at in enumerate(group, 1)]) for group in board.groups]
    basis = _BASES[board.basis].format(counted(board.votes, "pair"))
    notes = [basis, skipped] if waiting else [basis]
    if any(each.is_close_to_next for group in board.groups for each in group):
        notes.append(f"{_CLOSE} marks a model that is too close to call against the next.")
    if len(board.groups) > 1:
        notes.append("Models in different tables never met, so their ratings can't be compared.")
    if board.unranked:
        notes.append(f"Not ranked, as only a judge has voted on them: {', '.join(board.unranked)}.")
    return [*tables, Paragraph(" ".join(notes), "warn" if board.basis == "judge" else "muted")]


def _row(place: int, standing: Standing) -> list[Cell]:
    rating, speed, cost = standing.rating, standing.tally.tokens_per_second, _cost(standing.tally)
    return [
        (str(place), "muted"),
        (standing.label, "bold"),
        (f"{rating.value:.0f}{f' {_CLOSE}' * standing.is_close_to_next}", "accent bold"),
        f"{rating.low:.0f} to {rating.high:.0f}",
        f"{standing.votes:,}",
        "" if speed is None else f"{speed:.0f}",
        "" if cost is None else f"{cost:.4f}",
    ]


def _cost(tally: Tally) -> float | None:
    return tally.cost_sum / tally.priced if tally.priced else None


def leaderboard_report(board: Leaderboard) -> list[Block]:
    blocks = ranking(board)
    for record in judge_records(board.ballots):
        heading = Heading(f"{record.name}, on {counted(record.votes, 'pair')}")
        blocks += [heading, Table(("", ""), _judge_rows(record))]
    return blocks


def _judge_rows(record: JudgeRecord) -> list[list[str]]:
    shared = counted(record.compared, "pair")
    agreement = f"{record.agreement} of {shared}, κ {number(record.kappa, '.2f')}"
    rows = [["Agrees with people", agreement if record.agreement else f"too few to say ({shared})"]]
    if record.first:
        rows.append(["Picks the first answer", f"{record.first}, where 50% is fair"])
    if record.longer:
        people = f", and people {record.people_longer}" if record.people_longer else ""
        rows.append(["Picks the longer answer", f"{record.longer}{people}"])
    return rows


def leaderboard_json(board: Leaderboard) -> dict[str, Any]:
    models = [
        {
            "label": each.label,
            "rating": round(each.rating.value, 1),
            "low": round(each.rating.low, 1),
            "high": round(each.rating.high, 1),
            "votes": each.votes,
            "group": group,
            "close_to_next": each.is_close_to_next,
            "tokens_per_second": each.tally.tokens_per_second,
            "cost_per_answer": _cost(each.tally),
        }
        for group, standings in enumerate(board.groups, 1)
        for each in standings
    ]
    return {
        "basis": board.basis,
        "models": models,
        "unranked": board.unranked,
        "judges": judge_records(board.ballots),
    }
