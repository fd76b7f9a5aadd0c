"""The jobs that try a judge on stored answers, tune it and add it to the panel."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import replace

from rubricate.core.errors import UserError
from rubricate.core.judges import JudgeSetup
from rubricate.core.messages import Message
from rubricate.grading.graded import Graded
from rubricate.grading.loose_json import UnreadableReply
from rubricate.grading.probability import fit_threshold, predicts
from rubricate.judges.corrections import Correction, Corrections, corrections_in
from rubricate.judges.rules import RULES_SCHEMA, most_telling, read_rules, rules_request
from rubricate.judges.trial import Trial, trial_of, tuning_half
from rubricate.llm.failures import CallFailed, ContextOverflow
from rubricate.masking.results import secrets_of
from rubricate.runs.events import Notice
from rubricate.runs.handle import SessionHandle
from rubricate.runs.jobs import judge_stored, session_panel
from rubricate.runs.judge_call import Judge, record_judge
from rubricate.runs.panel import Panel, is_scored_file, judge_from, load_judges, seated, setup_of
from rubricate.runs.runner import Runner
from rubricate.runs.second_opinion import scored_labels
from rubricate.store import results


def labelled_ids(session: SessionHandle) -> list[str]:
    return results.labelled(session.db.reader, session.id)


def require_labels(session: SessionHandle) -> None:
    if not labelled_ids(session):
        raise UserError("No answer has a verdict of yours yet. Grade or audit some first.")


def _labelled(session: SessionHandle) -> list[Graded]:
    return [results.get(session.db.reader, result_id) for result_id in labelled_ids(session)]


def _judge(session: SessionHandle, name: str, *, fitted: bool = True) -> Judge:
    setup = setup_of(session.settings, name)
    return judge_from(session, name, setup if fitted else replace(setup, threshold=None))


def _base(session: SessionHandle, name: str) -> Judge | None:
    """Give the judge that this one was made from, or else itself with no fitted threshold."""
    setup = setup_of(session.settings, name)
    if setup.based_on:
        return _judge(session, setup.based_on)
    return None if setup.threshold is None or setup.tuned else _judge(session, name, fitted=False)


def measure(session: SessionHandle, name: str, weights: dict[str, float]) -> Trial:
    """`weights` say how many verdicts each of the audit's labels stands for."""
    return trial_of(_judge(session, name), _base(session, name), _labelled(session), weights)


async def store_setup(session: SessionHandle, name: str, setup: JudgeSetup) -> None:
    await session.change_settings(setups=session.settings.setups | {name: setup})


async def _try(runner: Runner, *judges: Judge | None) -> None:
    """Give the labelled answers to these judges, without a vote. Only what is missing is asked."""
    recorded = [await record_judge(runner, judge) for judge in judges if judge]
    await judge_stored(runner, Panel(recorded, trial=True), labelled_ids(runner.handle))


async def fit(runner: Runner, name: str) -> None:
    """Fit a quick judge's threshold to the tuning half of the labels, if they are enough."""
    judge = _judge(runner.handle, name, fitted=False)
    if not judge.is_quick or not labelled_ids(runner.handle):
        return
    await _try(runner, judge)
    scored = await asyncio.to_thread(
        lambda: scored_labels(tuning_half(_labelled(runner.handle)), judge)
    )
    useful = predicts(scored)
    if useful is None and scored:
        runner.emit(Notice(f"{name} keeps its threshold: there are too few labels to fit one."))
    elif useful is not None:
        threshold = fit_threshold(scored) if useful else None
        setup = setup_of(runner.session.settings, name)
        await store_setup(runner.handle, name, replace(setup, threshold=threshold))
        if not useful:
            why = "on the labels set aside for tuning, its probability does no better than chance"
            runner.emit(Notice(f"{name} gets no fitted threshold: {why}."))


async def run_trial(runner: Runner, name: str) -> None:
    await fit(runner, name)
    await _try(runner, _judge(runner.handle, name), _base(runner.handle, name))


async def learn_rules(runner: Runner, name: str, draft: str) -> None:
    """Store `draft`: this judge, with rules that its model writes from the tuning half.

    The draft is then tried.
    """
    await run_trial(runner, name)
    judge = _judge(runner.handle, name)
    tuning = tuning_half(await asyncio.to_thread(_labelled, runner.handle))
    version, cards = judge.version.id, judge.scores
    found = (each for graded in tuning for each in corrections_in(graded, version, cards=cards))
    await write_rules(runner, judge, found, draft)
    await run_trial(runner, draft)


async def write_rules(
    runner: Runner, judge: Judge, found: Iterable[Correction], draft: str
) -> None:
    """Store `draft`: this judge, with the rules that its model draws from some corrections."""
    name, shown = judge.name, most_telling(found)
    if not shown:
        raise UserError(
            "There is nothing to learn: no verdict is overridden or has a note, but for those "
            "on the held-out tests. Grade some more."
        )
    while True:
        try:
            sources = (result for each in shown for result in (each.lesson.source, each.rival))
            secrets = secrets_of(runner.masking, *filter(None, sources))
            request = [Message.of("user", secrets.mask(rules_request(shown)))]
            reply = await runner.complete(judge.model, request, schema=RULES_SCHEMA)
            rules = read_rules(reply.text, shown)
            break
        except (CallFailed, UnreadableReply) as problem:
            if not isinstance(problem, ContextOverflow) or len(shown) == 1:
                raise UserError(f"{name} wrote no rules: {problem}") from problem
            shown = shown[: len(shown) // 2]
    setup = drafted(runner.handle, name, draft)
    # A rule that was struck out must not be learned again.
    known = {rule.text for rule in setup.rules}
    new = (rule for rule in rules if rule.text not in known)
    await store_setup(runner.handle, draft, replace(setup, rules=(*setup.rules, *new)))


def drafted(session: SessionHandle, name: str, draft: str) -> JudgeSetup:
    """Give a judge's setup, about to be changed under the name `draft`."""
    setup = setup_of(session.settings, name)
    based_on = setup.based_on if draft == name else name
    return replace(setup, tuned=True, threshold=None, based_on=based_on, replaces=None)


async def add_to_panel(
    session: SessionHandle, names: Sequence[str], instead_of: str | None = None
) -> None:
    """Put judges on the panel. The votes of the one they replace go as theirs arrive."""
    settings = session.settings
    setups = {
        name: replace(setup, replaces=None) if setup.replaces in names else setup
        for name, setup in settings.setups.items()
    }
    if instead_of and instead_of not in names:
        setups |= {name: replace(setup_of(settings, name), replaces=instead_of) for name in names}
    staying = (name for name in seated(session.info) if name != instead_of)
    seats = "scorers" if is_scored_file(session.info) else "judges"
    await session.change_settings(
        **{seats: tuple(dict.fromkeys((*staying, *names)))},
        setups=setups,
        escalate=None if settings.escalate in names else settings.escalate,
    )


async def promote(runner: Runner, name: str, instead_of: str | None) -> None:
    await add_to_panel(runner.handle, [name], instead_of)
    await judge_stored(runner, await session_panel(runner))


async def judge_again(
    runner: Runner, names: Sequence[str], *, labelled_only: bool, learn: bool
) -> None:
    """With `learn`, each is shown some of the person's corrections."""
    labelled = labelled_ids(runner.handle)
    panel = Panel(()) if labelled_only else await session_panel(runner)
    panel = replace(panel, judges=await load_judges(runner, names), again=True, trial=labelled_only)
    if learn:
        corrections = await asyncio.to_thread(lambda: Corrections(_labelled(runner.handle)))
        if not corrections:
            raise UserError("There is nothing to learn: no verdict is overridden or has a note.")
        # The judge as it is must have seen the same labelled answers, to be compared.
        await _try(runner, *panel.judges)
        taught = await load_judges(runner, names, learned=corrections.version)
        panel = replace(panel, judges=taught, teacher=corrections.lessons_for)
    await judge_stored(runner, panel, labelled if labelled_only else None)
