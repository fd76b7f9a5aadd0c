"""The job of the `judge` command."""

from collections.abc import Sequence
from pathlib import Path

from rubricate.core.errors import UserError, near_miss
from rubricate.core.readonly import readonly
from rubricate.core.templates import render
from rubricate.judges import jobs
from rubricate.project.session import Session
from rubricate.runs.jobs import add_judges
from rubricate.runs.panel import is_scored_file, setup_of, with_judges
from rubricate.runs.runner import Runner

_WITH_RULES = "+rules"


@readonly(kw_only=True)
class JudgeAgain:
    """Making one refuses what can't be done, before any call is made."""

    session: Session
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

    def names(self) -> list[str]:
        """Give the judges as they will be named when it has finished."""
        names, _ = with_judges(self.session.project.config, self.session.settings, self.judges)
        return [with_rules(name) if self.learn_rules else name for name in names]

    def __post_init__(self) -> None:
        session = self.session
        session.judges.require_tunable()
        names, settings = with_judges(session.project.config, session.settings, self.judges)
        if self.measures:
            jobs.require_labels(self.session)
        if self.labelled_only and (self.instead_of or self.escalate):
            raise UserError("--labelled gives no vote, so it takes no --instead-of or --escalate.")
        if self.learn and is_scored_file(session.info):
            raise UserError("A scorecard's judge is shown no corrections. Use --learn-rules.")
        if (old := self.instead_of) and old not in (panel := session.judges.panel()):
            raise UserError(f"'{old}' is not on this session's panel.{near_miss(old, panel)}")
        if self.save:
            if len(names) > 1 or self.learn:
                raise UserError("--save keeps one judge, without --learn. Use --learn-rules.")
            session.judges.require_savable(setup_of(settings, names[0]), self.save)

    async def __call__(self, runner: Runner) -> None:
        names, from_files = await self._set_up(runner)
        for name in names:
            if name not in from_files:
                await jobs.fit(runner, name)
        seats = dict.fromkeys(names, self.instead_of)
        if self.learn_rules:
            seats = {with_rules(name): self.instead_of or name for name in names}
            for name, draft in zip(names, seats, strict=True):
                await jobs.learn_rules(runner, name, draft)
        if not self.labelled_only:
            for name, replaced in seats.items():
                await jobs.add_to_panel(self.session, [name], replaced)
            await add_judges(self.session, (), self.escalate)
        await jobs.judge_again(runner, [*seats], labelled_only=self.labelled_only, learn=self.learn)
        if self.save:
            runner.emit(self.session.judges.save(next(iter(seats)), self.save))

    async def _set_up(self, runner: Runner) -> tuple[Sequence[str], set[str]]:
        """Give the judges' names, and those that keep the threshold that their file gave them."""
        before = runner.session.settings
        names, settings = with_judges(runner.workspace.config, before, self.judges)
        read = (n for n, setup in settings.setups.items() if setup is not before.setups.get(n))
        from_files = {name for name in read if settings.setups[name].threshold is not None}
        instructions = render("judge.md", self.prompt) if self.prompt else None
        if instructions == "":
            raise UserError(f"{self.prompt} is empty.")
        setups, scoring = dict(settings.setups), is_scored_file(runner.session)
        for name in names:
            setup = setup_of(settings, name)
            # A model that is named alone goes back to the usual instructions.
            if instructions or setup.model == name:
                setups[name] = setup.instructed(instructions, scoring=scoring)
        await runner.change_settings(setups=setups)
        return names, from_files


def with_rules(name: str) -> str:
    return name.removesuffix(_WITH_RULES) + _WITH_RULES
