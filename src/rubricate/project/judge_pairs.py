"""The job of `judge --pairs`, in which judges vote on pairs, and may learn rules from people's."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from rubricate.arena.jobs import judge_pairs
from rubricate.core.claims import PairClaim
from rubricate.core.errors import UserError
from rubricate.grading.graded import Graded
from rubricate.judges.corrections import Correction, corrected_vote
from rubricate.judges.jobs import write_rules
from rubricate.judges.report import trial_report
from rubricate.judges.trial import Trial, trial_of, tuning_half
from rubricate.project.judge_again import with_rules
from rubricate.project.session import Session
from rubricate.render.blocks import Block
from rubricate.runs.panel import pair_judge, setup_of, with_judges
from rubricate.runs.runner import Runner
from rubricate.store import results


class JudgePairs:
    """The judges take no seat on the panel. Making one refuses what can't be done."""

    def __init__(
        self, session: Session, judges: Sequence[str], *, learn_rules: bool, save: Path | None
    ) -> None:
        session.runs.require_open_to_models()
        self._session, self._save = session, save
        self._names, self._settings = with_judges(session.project.config, session.settings, judges)
        self._drafts = {name: with_rules(name) for name in self._names if learn_rules}
        if learn_rules and not results.voted(session.db.reader, session.id):
            raise UserError("No pair has a vote of yours yet, so there is nothing to learn.")
        if save:
            if len(self._names) != 1:
                raise UserError("--save keeps one judge.")
            session.judges.require_savable(setup_of(self._settings, self._names[0]), save)

    async def __call__(self, runner: Runner) -> None:
        await runner.change_settings(setups=self._settings.setups)
        await judge_pairs(runner, self._names)
        for name, draft in self._drafts.items():
            await write_rules(runner, pair_judge(self._session, name), self._corrections(), draft)
            await judge_pairs(runner, [draft])
        if self._save:
            name = self._drafts.get(self._names[0], self._names[0])
            runner.emit(self._session.judges.save(name, self._save, self._trial(name)))

    def report(self) -> list[Block]:
        """Compare each judge that has learned with the one that it came from."""
        setups = self._session.settings.setups
        learned = (draft for draft in self._drafts.values() if draft in setups)
        return [
            block for name in learned for block in trial_report(self._trial(name), setups[name])
        ]

    def _voted(self) -> list[Graded]:
        db = self._session.db.reader
        return [results.get(db, result_id) for result_id in results.voted(db, self._session.id)]

    def _corrections(self) -> Iterator[Correction]:
        for graded in tuning_half(self._voted()):
            for vote in graded.votes():
                assert isinstance(vote.claim, PairClaim)
                rival = results.rival(self._session.db.reader, vote.claim)
                if correction := corrected_vote(graded, vote, *rival):
                    yield correction

    def _trial(self, name: str) -> Trial:
        base = setup_of(self._session.settings, name).based_on
        before = pair_judge(self._session, base) if base else None
        return trial_of(pair_judge(self._session, name), before, self._voted(), {})
