"""Lays out a criterion with its verdict."""

from collections import defaultdict
from typing import Any

from rubricate.core.claims import NA, Claim
from rubricate.core.opinions import How, Opinion, Shortened
from rubricate.core.readonly import readonly
from rubricate.core.text import counted, format_score
from rubricate.grading.graded import Graded, GradedTurn
from rubricate.grading.scorecard import Scorecard
from rubricate.grading.verdicts import Doubt, Verdict, is_grounded, verdict_word
from rubricate.render.blocks import Bar, drawn
from rubricate.render.lines import Line, Piece, cropped, length, paragraph, spread
from rubricate.render.names import brief

_INDENT = "  "
_OUTPUT_ROWS = 16
_DOUBTS = {
    Doubt.CHECK_DISAGREES: "! the judges disagree with the check",
    Doubt.UNGROUNDED: "! a quote is not in the answer",
}


@readonly
class RowOptions:
    """Says what a row shows beyond the verdict itself."""

    grader: str
    judging: bool = False
    missed_by_all: frozenset[Claim[bool]] = frozenset()
    """Every model misses these criteria."""
    roomy: bool = False


def badge(verdict: Verdict, judging: bool = False) -> Piece:
    if verdict.void:
        return "⊘ VOID", "muted bold"
    if verdict.not_applicable:
        return "– N/A", "muted bold"
    if (scale := verdict.criterion.scale) and not verdict.undecided:
        return f"{verdict_word(verdict.value)} of {scale.high}", "accent bold"
    if verdict.met is not None:
        sign, role = ("✓", "met") if verdict.passed else ("✗", "miss")
        if not verdict.passed and not verdict.missed:
            sign, role = "○", "muted"
        return f"{sign} {verdict_word(verdict.met)}", f"{role} bold"
    if not verdict.answer.usable:
        return "· waiting", "muted"
    if judging:
        return "◐ judging", "accent"
    if verdict.votes:
        return "? TIED", "warn bold"
    return ("! JUDGE FAILED", "warn bold") if verdict.judges else ("? no verdict", "warn")


def basis(verdict: Verdict) -> str:
    """Say what the machine's verdict rests on, such as "2/3 judges"."""
    votes = verdict.votes
    if verdict.checked is not None:
        return "exact check"
    if not votes:
        return ""
    if any(judge.how is How.ESCALATED and judge.value is not None for judge in verdict.judges):
        return "second opinion"
    if len(verdict.judges) == 1 and (probability := verdict.judges[0].probability) is not None:
        return f"{probability:.0%} likely met"
    if verdict.is_rating and verdict.split:
        return f"median of {', '.join(map(verdict_word, votes))}"
    if verdict.panel is None:
        return "–".join(str(votes.count(vote)) for vote in (True, False, NA) if vote in votes)
    failed = len(verdict.judges) - len(votes)
    count = f"{votes.count(verdict.panel)}/{len(votes)} {'judges' if votes[1:] else 'judge'}"
    return f"{count}, {failed} failed" if failed else count


def review(verdict: Verdict, grader: str) -> Piece:
    if verdict.person is None:
        disputed = any(person.value is not None for person in verdict.people)
        return ("graders split" if disputed else ""), "warn"
    mine = verdict.said_by(grader)
    if mine and mine.how is How.CARRIED:
        return "carried", "accent"
    if verdict.machine is None:
        return "by hand", "accent"
    return ("overridden", "warn bold") if verdict.overridden else ("accepted", "accent")


def criterion_lines(
    verdict: Verdict, options: RowOptions, width: int, selected: bool
) -> list[Line]:
    if verdict.is_on_card:
        return _rating_lines(verdict, options, width, selected)
    head: Line = [("▶ " if selected else _INDENT, "accent bold"), badge(verdict, options.judging)]
    state = review(verdict, options.grader)
    if not verdict.overridden and not verdict.void:
        source: Piece = (f"  {basis(verdict)}", "warn" if verdict.split else "muted")
        head += [source] if length([*head, source, state]) < width else []
    role = "muted strike" if verdict.void else "bold" if selected else ""
    text = verdict.criterion.question + qualities(verdict)
    lines = [spread(head, [state], width)]
    lines += paragraph(text, role, width, _INDENT, 200 if selected else 3)
    for remark, role in _remarks(verdict, options):
        lines += paragraph(remark, role, width, _INDENT, 12 if selected else 2)
    if selected and not verdict.void:
        lines += _output_lines(verdict, width)
        alike = defaultdict(list)
        for judge in verdict.judges:
            said = (judge.value, judge.probability, judge.reason, judge.error, judge.evidence)
            alike[said].append(judge)
        for judges in alike.values():
            lines += _judge_lines(judges, width)
    elif options.roomy and verdict.decided_by == "judges" and not verdict.void:
        reason = next((j.reason for j in verdict.judges if j.value is verdict.value), None)
        lines += paragraph(reason, "muted", width, _INDENT, 2) if reason else []
    return lines


def _rating_lines(rating: Verdict, options: RowOptions, width: int, selected: bool) -> list[Line]:
    """A rating takes one line, so that a whole card fits. The selected one says more."""
    criterion, value = rating.criterion, rating.value
    head: Line = [("▶ " if selected else _INDENT, "accent bold")]
    remarks: list[Piece] = []
    if scale := criterion.scale:
        role = "bold" if criterion.text.istitle() else ""
        head.append((f"{criterion.text:<14}{format_score(value):>4} ", role))
        head += drawn(Bar((value or 0) / scale.high, cells=max(0, min(10, width - 23))))
        if selected and value is not None:
            remarks.append((scale.word(value) or "", "italic"))
    else:
        box = "[x]" if value else "[?]" if value is None and rating.votes else "[ ]"
        role = "muted" if not value else "miss bold" if rating.bad_outcome else "met bold"
        head.append((f"{box} {criterion.text}", role))
    voices = [o for o in (*rating.people, *rating.judges) if o.value is not None]
    if selected and len({o.value for o in voices}) > 1:
        for voice in voices:
            said = format_score(voice.value) if scale else "yes" if voice.value else "no"
            name = "you" if voice.author == options.grader else brief(voice.author)
            remarks.append((f"{said} from {name}", "muted"))
    remarks += [(f"✎ {person.reason}", "accent") for person in rating.people if person.reason]
    if rating.person is None:
        sign = ("±" if rating.split else "", "warn")
    else:
        sign = ("✓", "accent") if rating.person == rating.machine else ("✎", "warn bold")
    lines = [spread(head, [sign], width)]
    for text, role in remarks:
        lines += paragraph(text, role, width, _INDENT * 2, 4)
    return lines


def card_notes(card: Scorecard) -> list[Piece]:
    """Give what bears on the whole card, to keep in view beneath it."""
    notes = [(f"! {brief(j.author)} failed: {j.error}", "miss") for j in card.failures]
    if card.doubtful:
        notes.append(("! Doubtful: quality is more than 2 above correctness", "warn"))
    for judge in card.judges:
        if isinstance(judge.detail, Shortened):
            read = counted(judge.detail.budget, "character")
            notes.append((f"✂ {brief(judge.author)} had room for only {read}", "warn"))
    if card.flags:
        notes.append((f"Flags: {', '.join(card.flags)}", "bold"))
    if card.unmapped_flags:
        notes.append((f"Unmapped: {', '.join(card.unmapped_flags)}", "warn"))
    return notes


def qualities(verdict: Verdict) -> str:
    criterion = verdict.criterion
    named = {
        "whole answer": verdict.quality is not None,
        "whole conversation": verdict.spans_turns,
        "critical": criterion.critical,
        "optional": criterion.optional and "(optional" not in criterion.text.lower(),
        f"weight {criterion.weight:g}": criterion.weight != 1,
        "reworded": verdict.reworded,
    }
    listed = ", ".join(name for name, holds in named.items() if holds)
    return f" ({listed})" if listed else ""


def evidence_place(verdict: Verdict) -> str:
    """Name the turn and the step that a verdict on a conversation points to, if it does."""
    names_turn = any(o.turn is not None for o in (*verdict.judges, verdict.check) if o)
    if not (verdict.spans_turns and names_turn):
        return ""
    turn = verdict.evidence_turn
    steps = [f", step {excerpt.step + 1}" for excerpt in verdict.excerpts(turn)]
    return f"turn {turn + 1}{steps[0] if steps else ''}"


def _remarks(verdict: Verdict, options: RowOptions) -> list[Piece]:
    if verdict.amendment and verdict.void:
        return [(f"✎ {verdict.amendment.note}", "muted")] if verdict.amendment.note else []
    remarks = [(place.capitalize(), "muted")] if (place := evidence_place(verdict)) else []
    if (scale := verdict.criterion.scale) and verdict.value in scale.words:
        remarks.append((scale.words[verdict.value], "italic"))
    if verdict.shortened:
        remarks.append(("✂ judged on a shortened conversation", "warn"))
    if verdict.check and verdict.check.reason and not verdict.not_applicable:
        lead = "=" if verdict.check.value is not None else "check unsure:"
        remarks.append((f"{lead} {verdict.check.reason}", "code"))
    if verdict.overridden:
        machine = "judges" if verdict.checked is None else "check"
        remarks.append((f"{machine} said {verdict_word(verdict.machine)}", "muted"))
    elif verdict.person is None and verdict.doubt in _DOUBTS:
        remarks.append((_DOUBTS[verdict.doubt], "warn"))
    if verdict.claim in options.missed_by_all:
        remarks.append(("! every model misses this: is the key right?", "warn"))
    for person in verdict.people:
        if person.author != options.grader and person.value is not None:
            remarks.append((f"{person.author}: {verdict_word(person.value)}", "muted"))
        if person.reason:
            remarks.append((f"✎ {person.reason}", "accent"))
    return remarks


def _output_lines(verdict: Verdict, width: int) -> list[Line]:
    """Show the end of what the answer's code printed, which is where a traceback is."""
    output = verdict.check.output if verdict.check else None
    rows = paragraph(output, "code", width - 4, most=len(output)) if output else []
    if len(rows) > _OUTPUT_ROWS:
        rows = [[("…", "muted")], *rows[-_OUTPUT_ROWS:]]
    return [[(f"{_INDENT}│ ", "muted"), *row] for row in rows]


def _judge_lines(judges: list[Opinion[Any]], width: int) -> list[Line]:
    """Judges that said the very same share their lines."""
    judge, names = judges[0], ", ".join(brief(each.author) for each in judges)
    said: Piece = (verdict_word(judge.value), "met" if judge.value else "miss")
    if judge.value is None:
        said = ("failed", "warn")
    elif not isinstance(judge.value, bool):
        said = (said[0], "muted")
    elif judge.probability is not None:
        said = (f"{said[0]} ({judge.probability:.0%})", said[1])
    name = cropped([(f"{_INDENT}│ {names}", "muted")], width - len(said[0]) - 1)
    lines = [[*name, (" ", ""), said]]
    texts = [(judge.error or judge.reason, "")]
    if judge.probability is not None and not judge.reason:
        texts.append(("w asks for the reason", "muted"))
    if judge.omitted:
        texts.append((f"It had no room for {judge.omitted:,} characters.", "warn"))
    if is_grounded(judge) is False:
        texts.append((f"Not in the answer: “{judge.evidence}”", "warn"))
    for text, role in texts:
        rows = paragraph(text, role, width - 4, most=8) if text else []
        lines += [[(f"{_INDENT}│ ", "muted"), *row] for row in rows]
    return lines


def turn_title(turn: GradedTurn) -> str:
    if turn.card and turn.card.cards and not turn.live:
        return f"Scores · confidence {turn.card.confidence:.2f}"
    if not turn.live or not turn.answer.usable:
        return "Criteria"
    passed = sum(verdict.passed for verdict in turn.live)
    score = f" · score {turn.score.points}" if turn.score else ""
    if all(verdict.is_rating for verdict in turn.live):
        return "Ratings"
    applying = sum(not (verdict.not_applicable or verdict.is_rating) for verdict in turn.live)
    return f"{passed}/{applying} passed{score}" if applying else "No criterion applies"


def score_notes(graded: Graded, turn: GradedTurn) -> list[str]:
    """Tell whatever makes the score differ from the plain share of criteria."""
    caps = turn.score.lowering_caps if turn.score else ()
    notes = [f"Capped at {cap.limit}: {cap.reason}" for cap in caps]
    computed = format_score(graded.computed)
    if graded.own is not None:
        notes.append(f"Own score {format_score(graded.own)} (computed: {computed})")
    elif len(graded.turns) > 1 and graded.computed is not None:
        bonus = f", with +{format_score(graded.bonus)} for context" if graded.bonus else ""
        notes.append(f"All turns: {computed}{bonus}")
    return notes
