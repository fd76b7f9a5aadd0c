"""Has a panel judge the criteria of one answer."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from rubricate.core.claims import CardClaim, Claim, OverallClaim
from rubricate.core.errors import UserError
from rubricate.core.ids import new_id, now
from rubricate.core.opinions import How, Opinion, Quoted, Source
from rubricate.grading.evidence import find_evidence, find_in_turns
from rubricate.grading.graded import Graded, GradedTurn
from rubricate.grading.judge_prompt import as_in_answer
from rubricate.grading.judge_reply import ParsedVerdict
from rubricate.grading.opinions import LEARNED
from rubricate.grading.verdicts import Verdict, verdict_word
from rubricate.runs.events import Notice
from rubricate.runs.hearing import Hearing
from rubricate.runs.judge_call import Judge, record_judge, report_failure
from rubricate.runs.panel import Panel, judge_from, setup_of
from rubricate.runs.recording import recording
from rubricate.runs.runner import Runner, together
from rubricate.runs.scorecards.prompt import DEFAULT_BUDGET
from rubricate.runs.second_opinion import is_in_doubt
from rubricate.store import results


async def judge_turn(runner: Runner, panel: Panel, graded: Graded, turn: GradedTurn) -> None:
    if not turn.answer.usable:
        return
    await together(_take_votes(runner, panel, judge, graded, turn) for judge in panel.judges)
    if panel.second_opinion:
        graded = results.get(runner.db.reader, graded.result.id)
        turn = graded.attempt(turn.answer)
        for doubtful in _in_calls(v for v in turn.live if is_in_doubt(v, panel.thresholds)):
            await _rule(runner, panel, panel.second_opinion, graded, turn, doubtful)


async def explain(runner: Runner, result_id: str, quick: Opinion[bool]) -> None:
    """Ask a quick judge for its reason and quote. Its vote stays as it was."""
    name = quick.author.removesuffix(LEARNED)
    setup = setup_of(runner.session.settings, name)
    in_full = replace(setup, settings={**setup.settings, "judging": "full"})
    judge = await record_judge(runner, judge_from(runner.handle, name, in_full))
    graded = results.get(runner.db.reader, result_id)
    turn = graded.attempt(graded.result.answer(quick.answer_id))
    due = [verdict for verdict in turn.live if verdict.claim == quick.claim]
    hearing = Hearing(runner, judge, graded.result)
    await hearing.ask_for_verdicts(turn, due)
    if (parsed := hearing.verdicts.get(1)) is None:
        await runner.save(graded.result, hearing.calls)
        raise UserError(f"{name} gave no reason: {hearing.error}")
    fields = _grounds(graded, due[0], parsed, hearing.omitted)
    if parsed.met != quick.value:
        said = verdict_word(parsed.met)
        fields["reason"] = f"Asked in full, it says {said}. {parsed.reason or ''}"
    explained = replace(quick, id=new_id(), created_at=now(), **fields)
    await runner.save(graded.result, [*hearing.calls, explained])


async def _take_votes(
    runner: Runner, panel: Panel, judge: Judge, graded: Graded, turn: GradedTurn
) -> None:
    if judge.scores and turn is graded.last_answered:
        await _take_card(runner, panel, judge, graded, turn)
    if judge.scores and runner.session.has_criteria:  # those are for the session's other judges
        return
    due = [verdict for verdict in turn.live if _is_due(panel, judge, verdict)]
    if runner.session.settings.sample:  # its judges have a verdict only on what was recorded
        due = [v for v in due if recording().can_judge(turn.turn.prompt, v.criterion.text)]
    for asked in _in_calls(due):
        await _rule(runner, panel, judge, graded, turn, asked)


async def _take_card(
    runner: Runner, panel: Panel, judge: Judge, graded: Graded, turn: GradedTurn
) -> None:
    # A card is given whole, so any one of its scores shows who has given one.
    on_card = turn.card.overall[:1] if turn.card else []
    # After a wrong key, say, every further row would only store the same failure.
    if runner.has_given_up(judge.model) or not all(_is_due(panel, judge, v) for v in on_card):
        return
    hearing, how = Hearing(runner, judge, graded.result), How.TRIAL if panel.trial else None
    value, shortened = await hearing.ask_for_card(turn.answer)
    if shortened and not hearing.error and judge.name not in panel.cramped:
        panel.cramped.add(judge.name)
        text = (
            f"{judge.name} has too small a context for a budget of "
            f"{runner.session.settings.budget or DEFAULT_BUDGET:,} characters, so long "
            "conversations get a smaller one. Their cards say how much."
        )
        runner.emit(Notice(text))
    card: Opinion[Any] = judge.opinion(
        turn.answer.id, CardClaim(), how=how, value=value, error=hearing.error, detail=shortened
    )
    replaced = [] if card.error or how else _withdrawals(judge, on_card)
    withdrawn = (replace(each, claim=card.claim) for each in replaced)
    await runner.save(graded.result, [*hearing.calls, card, *withdrawn])
    if card.error:
        report_failure(runner, judge, card.error)


def calls_due(panel: Panel, judge: Judge, turn: GradedTurn) -> list[list[Verdict]]:
    """List the criteria of a turn that a judge has yet to be asked, a list for each call."""
    return _in_calls(verdict for verdict in turn.live if _is_due(panel, judge, verdict))


def _in_calls(verdicts: Iterable[Verdict]) -> list[list[Verdict]]:
    """One call is about the turn, and another about the whole conversation. Ratings have theirs."""
    calls: dict[tuple[bool, bool], list[Verdict]] = {}
    for verdict in verdicts:
        calls.setdefault((verdict.spans_turns, verdict.is_rating), []).append(verdict)
    return list(calls.values())


def _is_due(panel: Panel, judge: Judge, verdict: Verdict) -> bool:
    if panel.trial:
        given = (o for o in verdict.opinions if o.source is Source.JUDGE and o.value is not None)
        return all(opinion.version != judge.version.id for opinion in given)
    if panel.keeps_imported and any(o.how is How.IMPORTED for o in verdict.judges):
        return panel.again
    heard = {o.author.removesuffix(LEARNED) for o in verdict.judges if o.value is not None}
    return panel.again or judge.model.name not in heard or judge.replaces in heard


async def _rule(
    runner: Runner,
    panel: Panel,
    judge: Judge,
    graded: Graded,
    turn: GradedTurn,
    due: Sequence[Verdict],
) -> None:
    lessons = panel.teacher(graded, turn) if panel.teacher else ()
    hearing = Hearing(runner, judge, graded.result, lessons)
    await hearing.ask_for_verdicts(turn, due)
    answer, on_turn = turn.answer, not (due[0].spans_turns or due[0].is_rating)
    how = How.ESCALATED if judge is panel.second_opinion else How.TRIAL if panel.trial else None

    def opinion(claim: Claim[bool], parsed: ParsedVerdict | None) -> Opinion[bool]:
        if parsed is None:
            return judge.opinion(answer.id, claim, how=how, error=hearing.error)
        fields = _grounds(graded, due[0], parsed, hearing.omitted)
        return judge.opinion(
            answer.id, claim, how=how, value=parsed.met, probability=parsed.probability, **fields
        )

    opinions = [opinion(v.claim, hearing.verdicts.get(n)) for n, v in enumerate(due, 1)]
    if on_turn and not hearing.error and how is not How.ESCALATED:
        # Overall verdicts can cap the score, so judging a later criterion leaves them as they are.
        settled = {v.claim for v in turn.overall if not _is_due(panel, judge, v)}
        overall = {OverallClaim(quality): met for quality, met in hearing.overall.items()}
        opinions += [
            opinion(c, ParsedVerdict(met)) for c, met in overall.items() if c not in settled
        ]
    if how is None:
        taken_over = [v for n, v in enumerate(due, 1) if n in hearing.verdicts]
        overall_too = turn.overall if on_turn and not hearing.error else []
        opinions += _withdrawals(judge, [*taken_over, *overall_too])
    await runner.save(graded.result, [*hearing.calls, *opinions])
    if hearing.error:
        report_failure(runner, judge, hearing.error)


def _grounds(graded: Graded, asked: Verdict, parsed: ParsedVerdict, omitted: int) -> dict[str, Any]:
    """Give an opinion's reason and evidence. `asked` is any of the criteria of its call."""
    evidence = parsed.evidence and as_in_answer(parsed.evidence)
    if asked.spans_turns:
        answers = [*(turn.answer for turn in graded.turns[: asked.answer.turn]), asked.answer]
        turn, excerpts = find_in_turns(answers, evidence or "", parsed.turn)
    else:
        turn, excerpts = None, find_evidence(asked.answer.steps, evidence or "")
    detail = Quoted(excerpts, omitted, turn) if evidence or omitted or turn is not None else None
    return {"reason": parsed.reason, "evidence": evidence, "detail": detail}


def _withdrawals(judge: Judge, verdicts: Sequence[Verdict]) -> list[Opinion[bool]]:
    """Take back the votes of the judge that this one replaces. They stay on the record."""
    votes = (vote for verdict in verdicts for vote in verdict.judges)
    return [v.taken_back() for v in votes if v.author.removesuffix(LEARNED) == judge.replaces]
