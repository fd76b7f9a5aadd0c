"""What a session keeps. Records are only ever appended; every verdict is derived from them."""

from collections.abc import Mapping
from dataclasses import field, replace
from enum import StrEnum
from typing import Any

from rubricate.core.candidates import Candidate
from rubricate.core.codec import plain
from rubricate.core.ids import new_id, now
from rubricate.core.messages import HasParts, Message, Part
from rubricate.core.opinions import Opinion
from rubricate.core.readonly import readonly
from rubricate.core.replies import NO_USAGE, Usage
from rubricate.core.suite import Criterion, CriterionRef, Per, Test


class Status(StrEnum):
    COMPLETE = "complete"
    CUT_OFF = "cut-off"
    ERROR = "error"
    PENDING = "pending"


_USABLE = (Status.COMPLETE, Status.CUT_OFF)


class Purpose(StrEnum):
    CRITERIA = "criteria"
    SCORECARD = "scorecard"
    PAIR = "pair"
    REVIEW = "review"
    CONFIRM = "confirm"
    RECHECK = "recheck"


@readonly(kw_only=True)
class Answer(HasParts):
    """One attempt at one turn."""

    id: str = field(default_factory=new_id)
    turn: int
    """Turns are counted from 0."""
    status: Status
    parts: tuple[Part, ...] = ()
    error: str | None = None
    usage: Usage = NO_USAGE
    follows: str | None = None
    """The previous turn's answer, which the model had in its history."""
    revises: str | None = None
    """The answer that `request`, a fix prompt, asked to correct. A revision never scores."""
    request: str | None = None
    created_at: str = field(default_factory=now)

    @property
    def usable(self) -> bool:
        return self.status in _USABLE

    def as_json(self) -> dict[str, Any]:
        fields = plain(self)
        del fields["parts"]
        return fields | self.parts_as_json("text")


@readonly(kw_only=True)
class JudgeCall:
    """One request to a judge about one answer."""

    id: str = field(default_factory=new_id)
    answer_id: str
    purpose: Purpose
    judge: str
    version: str
    usage: Usage = NO_USAGE
    sent: str | None = None
    reply: str = ""
    error: str | None = None
    created_at: str = field(default_factory=now)


@readonly(kw_only=True)
class JudgeVersion:
    """A judge with one set of settings and one prompt. Calibration never mixes two."""

    id: str
    name: str
    settings: Mapping[str, Any]
    instructions: str
    identity: str | None = None
    """It is equal for the same server, settings and prompt under any name, even a saved file's."""


@readonly(kw_only=True)
class Amendment:
    """How a criterion stands for every model in a session. The newest one holds."""

    id: str = field(default_factory=new_id)
    turn: int
    criterion: CriterionRef
    void: bool = False
    text: str | None = None
    note: str | None = None
    author: str
    created_at: str = field(default_factory=now)


@readonly(kw_only=True)
class AddedCriterion:
    """A criterion that a session gained later. Each limit that is set narrows its reach."""

    id: str = field(default_factory=new_id)
    criterion: Criterion
    category: str | None = None
    position: int | None = None
    turn: int | None = None
    author: str
    created_at: str = field(default_factory=now)


Record = Answer | Opinion[Any] | JudgeCall


@readonly(kw_only=True)
class Result:
    """One candidate's run of one test, with its whole history, oldest first."""

    id: str
    session_id: str
    position: int
    """The test's place in the session, counted from 0."""
    test: Test
    candidate: Candidate
    repeat: int = 1
    logged_at: str | None = None
    """When an imported conversation began, by its log, as an ISO time in UTC."""
    guesses: tuple[str, ...] = ()
    """A sentence for each guess that `import` made in rebuilding it."""
    answers: tuple[Answer, ...] = ()
    opinions: tuple[Opinion[Any], ...] = ()
    amendments: tuple[Amendment, ...] = ()
    added: tuple[AddedCriterion, ...] = ()
    """These are the session's added criteria that reach this test."""
    criterion_ids: Mapping[tuple[str, str], str] = field(default_factory=dict, hash=False)
    """The session's ids that differ from the wording's own, by version and wording id."""

    @property
    def model(self) -> str:
        return self.candidate.name

    @property
    def system(self) -> str | None:
        return self.test.system if self._has_own_system else self.candidate.system

    @property
    def system_file(self) -> str | None:
        """Give where the system prompt that this result is sent was read from."""
        return None if self._has_own_system else self.candidate.system_file

    @property
    def _has_own_system(self) -> bool:
        candidate = self.candidate
        return candidate.system is None or (candidate.from_suite and self.test.system is not None)

    def criteria(self, turn: int) -> dict[CriterionRef, Criterion]:
        """List a turn's own criteria as they were written, then the added ones that it lacks.

        An added criterion on the whole conversation belongs to the last turn. In a test of
        one turn, it is the same question as that wording per turn.
        """
        own = map(self.named, self.test.turns[turn].criteria)
        criteria: dict[CriterionRef, Criterion] = dict(enumerate(own))
        for added in self.added:
            if added.criterion.per is Per.CONVERSATION and turn < len(self.test.turns) - 1:
                continue
            new = self.named(added.criterion)
            is_there = any(
                each.is_worded_as(new)
                or (
                    turn == 0
                    and each.per is not new.per
                    and each.version_per(new.per) == new.version
                )
                for each in criteria.values()
            )
            if added.turn in (None, turn) and not is_there:
                criteria[new.long_id if new.wording_id in criteria else new.wording_id] = new
        return criteria

    def named(self, criterion: Criterion) -> Criterion:
        """Give a criterion the id that it has in this session."""
        ids = self.criterion_ids
        name = ids.get((criterion.version, criterion.wording_id)) if ids else None
        return criterion if name == criterion.known_as else replace(criterion, known_as=name)

    def current_answers(self) -> list[Answer]:
        """Give, for each turn, the newest attempt that continues the one before it.

        One that failed or was stopped displaces no better one. A turn with none is pending.
        """
        by_place: dict[tuple[int, str | None], list[Answer]] = {}
        for answer in self.answers:
            if not answer.revises:
                by_place.setdefault((answer.turn, answer.follows), []).append(answer)
        current: list[Answer] = []
        for turn in range(len(self.test.turns)):
            attempts = by_place.get((turn, current[-1].id if current else None), [])
            usable = [a for a in attempts if a.usable]
            attempts = [a for a in usable if not a.error] or usable or attempts
            current.append(attempts[-1] if attempts else self._pending(turn))
        return current

    def _pending(self, turn: int) -> Answer:
        return Answer(id=f"{self.id}t{turn + 1}", turn=turn, status=Status.PENDING, created_at="")

    def answer(self, answer_id: str) -> Answer:
        return next(answer for answer in self.answers if answer.id == answer_id)

    def conversation(self, turn: int) -> list[Message]:
        """List what the model is sent for a turn: the real history, then the prompt."""
        messages = [Message.of("system", self.system)] if self.system else []
        messages += self.test.history
        for earlier, answer in zip(self.test.turns[:turn], self.current_answers(), strict=False):
            messages.append(earlier.message)
            messages.append(Message("assistant", answer.parts))
        return [*messages, self.test.turns[turn].message]
