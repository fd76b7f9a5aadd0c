"""Puts prompts that are typed on the spot to every model at once.

They get a session of their own, so that no suite's average moves. It is stored at the first prompt.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Self

from rubricate.arena import queries
from rubricate.arena.jobs import vote_on
from rubricate.arena.rounds import Round, Side, shuffled
from rubricate.core.candidates import Candidate
from rubricate.core.errors import UserError
from rubricate.core.messages import Message
from rubricate.core.sessions import Kind, SessionInfo, Settings
from rubricate.core.suite import Test, Turn
from rubricate.core.text import one_line
from rubricate.grading.graded import Graded
from rubricate.project.session import Session
from rubricate.render.names import brief_names
from rubricate.runs import jobs, start
from rubricate.runs.identities import keep_options
from rubricate.runs.runner import Job, Runner, together
from rubricate.store import results, sessions, writes

if TYPE_CHECKING:
    from rubricate.project.project import Project


class Chat:
    def __init__(self, session: Session, candidates: Sequence[Candidate]) -> None:
        self.session, self._candidates = session, candidates
        self.position: int | None = None
        """The next prompt follows up this test. With None, it begins a new one."""
        self._opening = Test("", ())
        """It holds what a new test has besides its prompt."""
        self._owner = session.info.project

    @classmethod
    def new(cls, project: "Project", settings: Settings, candidates: Sequence[Candidate]) -> Self:
        settings = replace(settings, models=tuple(each.name for each in candidates))
        session = Session(project, SessionInfo(kind=Kind.SUITE, title="Chat", settings=settings))
        session.is_stored = False
        return cls(session, candidates)

    @classmethod
    def like(cls, session: Session, graded: Graded, *, follows: bool) -> Self:
        """Chat with a session's models, under the system prompt of the test in view."""
        was, result, db = session.settings, graded.result, session.db.reader
        if not was.live_models:
            raise UserError(
                "This session has no live model. Choose “Try models” on the home screen."
            )
        if follows and not (graded.answered and result.model in was.models):
            raise UserError("A follow-up needs a finished answer from a live model.")
        candidates = [sessions.candidate(db, session.id, name) for name in was.models]
        opening = Test("", (), system=result.test.system)
        if start.is_scratch(session.info):
            chat = cls(session, candidates)
            chat.position = result.position if follows else None
        else:
            if follows:  # the history holds the system prompt, so the candidate must not send it
                last = graded.turns[-1].answer
                history = (*result.conversation(last.turn), Message("assistant", (*last.steps,)))
                test = result.test
                opening = Test("", (), history=history, tools=test.tools, sampling=test.sampling)
                candidates = [Candidate(result.model, result.candidate.model)]
            chat = cls.new(session.project, start.scratch_settings(session.info), candidates)
        chat._opening, chat._owner = opening, session.info.project
        return chat

    @property
    def system(self) -> str:
        own = self._opening.system
        return (self._candidates[0].system or "") if own is None else own

    def start_over(self, system: str | None = None) -> None:
        """Make the next prompt begin a conversation, with any new system prompt."""
        has_own = any(c.system is not None and not c.from_suite for c in self._candidates)
        if system is not None and has_own:
            raise UserError("Each candidate here has a system prompt of its own.")
        self.position = None
        self._opening = Test("", (), system=self._opening.system if system is None else system)

    async def send(self, turn: Turn) -> None:
        session, position = self.session, self.position
        if position is None:
            self.position = position = await self._begin(turn)
        else:
            test = results.test_at(session.db.reader, session.id, position)
            test = replace(test, turns=(*test.turns, turn))
            await session.db.write(lambda db: writes.extend_test(db, session.id, position, test))
        self._answer(partial(jobs.finish_test, position=position))

    async def _begin(self, turn: Turn) -> int:
        session = self.session
        # Masked before it is cut short, since no export would know half a secret for one.
        name = one_line(session.project.masking().secrets(turn.prompt).mask(turn.prompt), 40)
        position = results.count_tests(session.db.reader, session.id)
        test = replace(self._opening, id=f"try-{position + 1}", name=name, turns=(turn,))
        if session.is_stored:
            await session.db.write(lambda db: writes.add_tests(db, session.info, [test]))
            return position
        project, info = session.project, replace(session.info, title=f"Chat: {name}")
        await asyncio.to_thread(start.store_session, project, info, [test], "", self._candidates)
        session.reread(await asyncio.to_thread(project.memory.welcome, info, self._owner))
        session.is_stored, project.opened[session.id] = True, session
        return position

    def answer_again(self) -> None:
        """Ask the models that failed again or, if none did, all of them."""
        if not (shown := self.round()):
            raise UserError("There is no prompt to answer again.")
        if any(side.result_id in self.session.streams for side in shown.sides):
            raise UserError("An answer is still arriving. /stop ends it.")
        models = self.session.settings.models
        live = [c for c in self.session.arena.contenders(shown) if c.graded.result.model in models]
        due = [each.graded.result.id for each in [c for c in live if not c.can_stand] or live]
        self._answer(lambda runner: together(jobs.answer_again(runner, r, shown.turn) for r in due))

    def _answer(self, answer: Job) -> None:
        position = self.position

        async def job(runner: Runner) -> None:
            await keep_options(runner)
            await answer(runner)
            pairs = [*queries.pairs(runner.db.reader, runner.session.id, position)]
            await vote_on(runner, runner.session.settings.judges, pairs)

        self.session.start(job)

    def round(self) -> Round | None:
        """Give the answers to the last prompt, in a new order each time."""
        if self.position is None:
            return None
        db = self.session.db.reader
        ids = results.of_test(db, self.session.id, self.position)
        found = [results.get(db, result_id).result for result_id in ids]
        names, test = brief_names(result.model for result in found), found[0].test
        sides = shuffled(Side(names[result.model], result.id) for result in found)
        caption = f"Prompt {self.position + 1} · {test.title}"
        return Round(caption, sides, len(test.turns) - 1, self.position, is_blind=len(sides) > 1)
