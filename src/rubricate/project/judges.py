"""`session.judges`: making a judge better on the workbench, and taking it elsewhere."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from rubricate.core.errors import UserError
from rubricate.core.judges import JudgeSetup
from rubricate.core.text import one_line
from rubricate.core.writing import write_whole
from rubricate.grading.graded import Graded
from rubricate.grading.verdicts import Verdict
from rubricate.judges import jobs
from rubricate.judges.report import measured_record, trial_report
from rubricate.judges.trial import Trial
from rubricate.measure.audit import Audit
from rubricate.project.exports.overwriting import require_replaceable
from rubricate.project.part import Part
from rubricate.render.blocks import Block
from rubricate.runs import judging
from rubricate.runs.events import Notice
from rubricate.runs.panel import (
    JUDGE_FILE_ENDING,
    instructions_of,
    is_scored_file,
    judge_from,
    seated,
    setup_of,
    with_judges,
)
from rubricate.store import results


class Judges(Part):
    def measure(self, name: str) -> Trial:
        with (db := self._db).snapshot():
            return jobs.measure(self._session, name, Audit(db, self._info).weights(db))

    def trial_reports(self, names: Sequence[str]) -> list[Block]:
        """Report on each judge that has a base to be compared with, or a probability to test."""
        settings = self._session.settings
        trials = ((self.measure(name), setup_of(settings, name)) for name in names)
        telling = (pair for pair in trials if pair[0].base or pair[0].probability_predicts is False)
        return [block for trial, setup in telling for block in trial_report(trial, setup)]

    def require_tunable(self) -> None:
        if self._info.settings.review:
            raise UserError(f"This is a {self._info.kind} session, which has no criteria to judge.")

    def bench(self) -> list[str]:
        """List the panel's judges, and then the drafts."""
        return list(dict.fromkeys((*self.panel(), *self._session.settings.setups)))

    def panel(self) -> tuple[str, ...]:
        return seated(self._info)

    def setup(self, name: str) -> JudgeSetup:
        return setup_of(self._session.settings, name)

    def instructions(self, name: str) -> str:
        own = self.setup(name)
        judge = judge_from(self._session, name, own)
        return instructions_of(
            self._project.config, own, quick=judge.is_quick, scoring=judge.scores
        )

    def is_draft(self, name: str) -> bool:
        """A draft may be changed in place. Any other judge is copied under a new name first."""
        return name not in self.panel() and self.setup(name).based_on is not None

    async def bring(self, typed: str) -> str:
        """Put a model or a judge's file on the workbench, with no vote. Gives its name."""
        (name,), settings = with_judges(self._project.config, self._session.settings, [typed])
        await jobs.store_setup(self._session, name, setup_of(settings, name))
        return name

    def require_new_name(self, name: str) -> None:
        settings = self._session.settings
        if not name or name != one_line(name, 60) or any(mark in name for mark in ":/\\+"):
            raise UserError("A judge's name is up to 60 characters, with no colon, slash or plus.")
        if name in (*self.bench(), *settings.models, *self._project.config.aliases):
            raise UserError(f"The name '{name}' is taken.")

    async def edit_instructions(self, name: str, draft: str, text: str) -> None:
        before = jobs.drafted(self._session, name, draft)
        changed = before.instructed(text.strip() or None, scoring=is_scored_file(self._info))
        await jobs.store_setup(self._session, draft, changed)

    async def switch_judging(self, name: str, draft: str) -> str:
        """Switch from full to quick, or back, and give which it now is."""
        if is_scored_file(self._info):
            raise UserError("A scorecard is always given in full.")
        before = jobs.drafted(self._session, name, draft)
        judging = "full" if judge_from(self._session, name, before).is_quick else "quick"
        changed = replace(before, settings={**before.settings, "judging": judging})
        await jobs.store_setup(self._session, draft, changed)
        return judging

    async def edit_rule(self, name: str, draft: str, index: int, text: str | None) -> None:
        """Reword a rule. With no text, strike it out or restore it."""
        before = jobs.drafted(self._session, name, draft)
        rules = list(before.rules)
        rule = rules[index]
        rules[index] = (
            replace(rule, text=text) if text else replace(rule, struck_out=not rule.struck_out)
        )
        await jobs.store_setup(self._session, draft, replace(before, rules=tuple(rules)))

    def sources(self, claim_ids: Sequence[str]) -> list[tuple[Graded, Verdict]]:
        """Give the corrections that a rule was learned from, if they are in this database."""
        found = []
        for claim_id in claim_ids:
            try:
                graded, answer_id, claim = results.locate(self._db, claim_id)
            except UserError:
                continue
            if verdict := graded.find(answer_id, claim):
                found.append((graded, verdict))
        return found

    def run_trial(self, name: str) -> None:
        self._session.require_idle()
        jobs.require_labels(self._session)
        self._session.start(partial(jobs.run_trial, name=name))

    def promote(self, name: str, instead_of: str | None) -> None:
        self._session.require_idle()
        self._session.start(partial(jobs.promote, name=name, instead_of=instead_of))

    def require_savable(self, own: JudgeSetup, path: Path) -> None:
        from rubricate.runs.judge_files import require_savable

        if not path.name.endswith(JUDGE_FILE_ENDING):
            raise UserError(
                f"A judge's file is named NAME{JUDGE_FILE_ENDING}, so that -j knows it."
            )
        if not path.absolute().parent.is_dir():
            raise UserError(f"There is no folder {path.parent}.")
        require_replaceable(self._db, path, "judge")
        require_savable(model := self._session.model(own.model))
        if self._project.masking().secrets(model.extra, own.settings):
            raise UserError(
                f"{model.name} can't be saved: its `extra` holds a secret, and a judge's file is "
                "made to be shared. Give a key with `key_env` or `headers`."
            )

    def save(self, name: str, path: Path, trial: Trial | None = None) -> Notice:
        """The usual instructions are written out too, so that the judge outlives changes."""
        from rubricate.runs.judge_files import judge_file_text

        own = self.setup(name).instructed(
            self.instructions(name), scoring=is_scored_file(self._info)
        )
        self.require_savable(own, path)
        trial = trial or self.measure(name)
        own = replace(own, tuned=trial.is_tuned)
        text = judge_file_text(trial.judge.model, own, measured_record(trial))
        write_whole(path, [text])
        return Notice(f"Saved {path}. Use it anywhere with -j {path}.")

    def explain(self, graded: Graded, verdict: Verdict) -> None:
        """Start asking each quick judge of a verdict for its reason and quote."""
        quick = [
            each for each in verdict.judges if each.probability is not None and not each.reason
        ]
        if not quick:
            raise UserError("No quick judge owes a reason here.")
        for opinion in quick:
            self._session.start(partial(judging.explain, result_id=graded.result.id, quick=opinion))

    async def learn_rules(self, name: str, draft: str) -> None:
        """Store the draft, and start the job that gives it rules and tries it."""
        self._session.require_idle()
        jobs.require_labels(self._session)
        await jobs.store_setup(self._session, draft, jobs.drafted(self._session, name, draft))
        self._session.start(partial(jobs.learn_rules, name=name, draft=draft))
