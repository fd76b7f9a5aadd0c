"""Making a judge better, and taking it elsewhere: the `judge` command and the workbench."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from rubricate.core.errors import UserError
from rubricate.core.judges import JudgeSetup
from rubricate.core.sessions import SessionInfo
from rubricate.core.templates import render
from rubricate.core.text import one_line
from rubricate.grading.graded import Graded
from rubricate.grading.verdicts import Verdict
from rubricate.host.writing import write_whole
from rubricate.judges import jobs
from rubricate.judges.jobs import measure as measure
from rubricate.judges.report import measured_record, trial_report
from rubricate.project.exports.overwriting import require_replaceable
from rubricate.render.blocks import Block
from rubricate.runs import judging
from rubricate.runs.jobs import add_judges
from rubricate.runs.panel import (
    JUDGE_FILE_ENDING,
    instructions_of,
    judge_from,
    setup_of,
    with_judges,
)
from rubricate.runs.runner import Notice, Runner
from rubricate.runs.workspace import Workspace
from rubricate.store import results

_WITH_RULES = "+rules"


@dataclass(frozen=True, slots=True, kw_only=True)
class JudgeAgain:
    """What the `judge` command was asked to do."""

    judges: Sequence[str]
    prompt: Path | None = None
    labelled_only: bool = False
    learn: bool = False
    learn_rules: bool = False
    instead_of: str | None = None
    escalate: str | None = None
    save: Path | None = None

    @property
    def measures(self) -> bool:
        return self.labelled_only or self.learn or self.learn_rules

    def names(self, workspace: Workspace, session: SessionInfo) -> list[str]:
        """The judges as they will be named when it has finished."""
        names, _ = with_judges(workspace.config, session.settings, self.judges)
        return [_with_rules(name) if self.learn_rules else name for name in names]

    def check(self, runner: Runner) -> None:
        """Refuse what can't be done, before any call is made."""
        require_tunable(runner.session)
        names, settings = with_judges(runner.workspace.config, runner.session.settings, self.judges)
        if self.measures:
            jobs.require_labels(runner)
        if self.labelled_only and (self.instead_of or self.escalate):
            raise UserError("--labelled gives no vote, so it takes no --instead-of or --escalate.")
        if self.instead_of:
            jobs.require_on_panel(runner, self.instead_of)
        if self.save:
            if len(names) > 1 or self.learn:
                raise UserError("--save keeps one judge, without --learn. Use --learn-rules.")
            _require_savable(runner, setup_of(settings, names[0]), self.save)

    async def __call__(self, runner: Runner) -> None:
        names, from_files = await self._set_up(runner)
        for name in names:
            if name not in from_files:
                await jobs.fit(runner, name)
        seats = dict.fromkeys(names, self.instead_of)
        if self.learn_rules:
            seats = {_with_rules(name): self.instead_of or name for name in names}
            for name, draft in zip(names, seats, strict=True):
                await jobs.learn_rules(runner, name, draft)
                await jobs.run_trial(runner, draft)
        if not self.labelled_only:
            for name, replaced in seats.items():
                await jobs.seat(runner, [name], replaced)
            await add_judges(runner, (), self.escalate)
        await jobs.judge_again(runner, [*seats], labelled_only=self.labelled_only, learn=self.learn)
        if self.save:
            save(runner, next(iter(seats)), self.save)
            runner.emit(Notice(f"Saved {self.save}. Use it anywhere with -j {self.save}."))

    async def _set_up(self, runner: Runner) -> tuple[Sequence[str], set[str]]:
        """The judges' names, and those that keep the threshold that their file gave them."""
        before = runner.session.settings
        names, settings = with_judges(runner.workspace.config, before, self.judges)
        read = (n for n, setup in settings.setups.items() if setup is not before.setups.get(n))
        from_files = {name for name in read if settings.setups[name].threshold is not None}
        instructions = render("judge.md", self.prompt) if self.prompt else None
        if instructions == "":
            raise UserError(f"{self.prompt} is empty.")
        setups = dict(settings.setups)
        for name in names:
            setup = setup_of(settings, name)
            # A model that is named alone goes back to the usual instructions.
            if instructions or setup.model == name:
                setups[name] = replace(setup, instructions=instructions)
        await runner.change_settings(setups=setups)
        return names, from_files


def _with_rules(name: str) -> str:
    return name.removesuffix(_WITH_RULES) + _WITH_RULES


def trial_reports(runner: Runner, names: Sequence[str]) -> list[Block]:
    """For each judge that has something to be compared with, or a probability to be tested."""
    settings = runner.session.settings
    trials = ((measure(runner, name), setup_of(settings, name)) for name in names)
    telling = (pair for pair in trials if pair[0].base or pair[0].probability_predicts is False)
    return [block for trial, setup in telling for block in trial_report(trial, setup)]


def require_tunable(session: SessionInfo) -> None:
    if not session.has_criteria:
        raise UserError(f"This is a {session.kind} session, which has no criteria to judge.")


def on_the_bench(session: SessionInfo) -> list[str]:
    """The panel's judges, and then the drafts."""
    return list(dict.fromkeys((*session.settings.judges, *session.settings.setups)))


def setup(session: SessionInfo, name: str) -> JudgeSetup:
    return setup_of(session.settings, name)


def instructions(runner: Runner, name: str) -> str:
    own = setup(runner.session, name)
    quick = judge_from(runner, name, own).is_quick
    return instructions_of(runner.workspace.config, own, quick=quick)


def is_draft(session: SessionInfo, name: str) -> bool:
    """A draft may be changed in place. Any other judge is copied under a new name first."""
    return name not in session.settings.judges and setup(session, name).based_on is not None


async def bring(runner: Runner, typed: str) -> str:
    """Put a model or a judge's file on the workbench, with no vote. Gives its name."""
    (name,), settings = with_judges(runner.workspace.config, runner.session.settings, [typed])
    await jobs.store_setup(runner, name, setup_of(settings, name))
    return name


def require_new_name(runner: Runner, name: str) -> None:
    settings = runner.session.settings
    if not name or name != one_line(name, 60) or any(mark in name for mark in ":/\\+"):
        raise UserError("A judge's name is up to 60 characters, with no colon, slash or plus.")
    if name in (*on_the_bench(runner.session), *settings.models, *runner.workspace.config.aliases):
        raise UserError(f"The name '{name}' is taken.")


async def edit_instructions(runner: Runner, name: str, draft: str, text: str) -> None:
    changed = replace(jobs.drafted(runner, name, draft), instructions=text.strip() or None)
    await jobs.store_setup(runner, draft, changed)


async def switch_judging(runner: Runner, name: str, draft: str) -> str:
    """From full to quick, or back. Gives which it now is."""
    before = jobs.drafted(runner, name, draft)
    judging = "full" if judge_from(runner, name, before).is_quick else "quick"
    changed = replace(before, settings={**before.settings, "judging": judging})
    await jobs.store_setup(runner, draft, changed)
    return judging


async def edit_rule(runner: Runner, name: str, draft: str, index: int, text: str | None) -> None:
    """Reword a rule. With no text, strike it out or restore it."""
    before = jobs.drafted(runner, name, draft)
    rules = list(before.rules)
    rule = rules[index]
    rules[index] = (
        replace(rule, text=text) if text else replace(rule, struck_out=not rule.struck_out)
    )
    await jobs.store_setup(runner, draft, replace(before, rules=tuple(rules)))


def sources(workspace: Workspace, claim_ids: Sequence[str]) -> list[tuple[Graded, Verdict]]:
    """The corrections that a rule was learned from, less any that are not in this database."""
    found = []
    for claim_id in claim_ids:
        try:
            graded, answer_id, claim = results.locate(workspace.db.reader, claim_id)
        except UserError:
            continue
        if verdict := graded.find(answer_id, claim):
            found.append((graded, verdict))
    return found


def _require_idle_with_labels(runner: Runner) -> None:
    if runner.busy:
        raise UserError("This session is still running.")
    jobs.require_labels(runner)


def run_trial(runner: Runner, name: str) -> None:
    _require_idle_with_labels(runner)
    runner.start(partial(jobs.run_trial, name=name))


async def learn_rules(runner: Runner, name: str, draft: str) -> None:
    """Store the draft, and start the job that gives it rules and tries it."""

    async def job(runner: Runner) -> None:
        await jobs.learn_rules(runner, name, draft)
        await jobs.run_trial(runner, draft)

    _require_idle_with_labels(runner)
    await jobs.store_setup(runner, draft, jobs.drafted(runner, name, draft))
    runner.start(job)


def promote(runner: Runner, name: str, instead_of: str | None) -> None:
    if runner.busy:
        raise UserError("This session is still running.")
    runner.start(partial(jobs.promote, name=name, instead_of=instead_of))


def _require_savable(runner: Runner, own: JudgeSetup, path: Path) -> None:
    from rubricate.runs.judge_files import require_savable

    if not path.name.endswith(JUDGE_FILE_ENDING):
        raise UserError(f"A judge's file is named NAME{JUDGE_FILE_ENDING}, so that -j knows it.")
    if not path.absolute().parent.is_dir():
        raise UserError(f"There is no folder {path.parent}.")
    require_replaceable(runner.db.reader, path, "judge")
    require_savable(model := runner.model(own.model))
    if runner.workspace.masking().secrets(model.extra, own.settings):
        raise UserError(
            f"{model.name} can't be saved: its `extra` holds a secret, and a judge's file is made "
            "to be shared. Give a key with `key_env` or `headers`."
        )


def save(runner: Runner, name: str, path: Path) -> None:
    """The usual instructions are written out too, so that the judge outlives a change to them."""
    from rubricate.runs.judge_files import judge_file_text

    own = replace(setup(runner.session, name), instructions=instructions(runner, name))
    _require_savable(runner, own, path)
    trial = measure(runner, name)
    own = replace(own, tuned=trial.is_tuned)
    text = judge_file_text(trial.judge.model, own, measured_record(trial))
    write_whole(path, [text])


def explain(runner: Runner, graded: Graded, verdict: Verdict) -> None:
    """Start asking each quick judge of a verdict for its reason and quote."""
    quick = [each for each in verdict.judges if each.probability is not None and not each.reason]
    if not quick:
        raise UserError("No quick judge owes a reason here.")
    for opinion in quick:
        runner.start(partial(judging.explain, result_id=graded.result.id, quick=opinion))
