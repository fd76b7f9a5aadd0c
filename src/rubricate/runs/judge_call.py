"""Asks a judge for JSON, a bounded number of times, or for one token. Every try is kept."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Generic, TypeVar

from rubricate.core.claims import Claim
from rubricate.core.codec import dump
from rubricate.core.ids import digest
from rubricate.core.messages import Media, Message, Text
from rubricate.core.models import Model, Sampling
from rubricate.core.opinions import Opinion, Source
from rubricate.core.readonly import readonly
from rubricate.core.records import JudgeCall, JudgeVersion, Purpose
from rubricate.grading.backslashes import doubled_as_in
from rubricate.grading.loose_json import UnreadableReply
from rubricate.grading.opinions import LEARNED
from rubricate.grading.probability import USUAL_THRESHOLD, probability_of_yes
from rubricate.llm.failures import CallFailed, ContextOverflow
from rubricate.masking.secrets import Secrets
from rubricate.runs.events import Changed
from rubricate.runs.runner import Runner
from rubricate.store import writes

T = TypeVar("T")

TRIES = 3

_CHARACTERS_PER_TOKEN = 3
"""It is low for prose and code. Where it is still too many, the server says so."""
_REPLY_TOKENS = 400
_RIVAL_TOKENS = 20
"""This is the most that OpenAI and Ollama list for one token."""
_NO_THRESHOLD: tuple[dict[str, Any], ...] = ({}, {"tuned": True})


@readonly(slots=False)
class Judge:
    model: Model
    version: JudgeVersion
    replaces: str | None = None
    """It takes over this judge's votes."""
    scores: bool = False
    """It gives scorecards."""
    votes: bool = False
    """It votes on pairs."""
    rating_prompt: str | None = None
    """This is its prompt for ratings, where its own asks only for a card, or for Yes or No."""

    def as_rater(self) -> "Judge":
        instructions = self.rating_prompt or self.version.instructions
        version = replace(self.version, instructions=instructions)
        return replace(self, model=replace(self.model, judging="full"), version=version)

    @property
    def is_quick(self) -> bool:
        return self.model.judging == "quick"

    @property
    def threshold(self) -> float:
        return float(self.version.settings.get("threshold", USUAL_THRESHOLD))

    @cached_property
    def _versions_alike(self) -> tuple[str, ...]:
        """Give its own version, and those that differ only in having no threshold yet."""
        if self.name != self.model.name:  # the corrections that it is shown are not on record
            return (self.version.id,)
        earlier = (version_of(self.model, self.version.instructions, "", t) for t in _NO_THRESHOLD)
        return (self.version.id, *(version.id for version in earlier))

    def probability_in(self, opinions: Iterable[Opinion[bool]]) -> float | None:
        """One that it gave on trial, or before its threshold was fitted, needs no new call."""
        given = (each.probability for each in opinions if each.version in self._versions_alike)
        return next((probability for probability in given if probability is not None), None)

    @property
    def name(self) -> str:
        return self.version.name

    def room(self, least: int, taken: int = 0) -> int | None:
        """Count the characters that its context holds, since a server may cut without a word."""
        if self.model.context is None:
            return None
        characters = (self.model.context - _REPLY_TOKENS) * _CHARACTERS_PER_TOKEN
        return max(least, characters - len(self.version.instructions) - taken)

    def opinion(self, answer_id: str, claim: Claim[T], **fields: Any) -> Opinion[T]:
        return Opinion(
            answer_id=answer_id,
            claim=claim,
            source=Source.JUDGE,
            author=self.name,
            version=self.version.id,
            **fields,
        )


@dataclass(slots=True)
class Asked(Generic[T]):
    value: T | None = None
    error: str | None = None
    too_long: bool = False
    """The question did not fit the judge's context."""
    calls: list[JudgeCall] = field(default_factory=list)


def version_of(
    model: Model, instructions: str, learned: str = "", tuning: Mapping[str, Any] = {}
) -> JudgeVersion:
    """`learned` is a digest of any corrections that the judge is shown."""
    name = model.name + LEARNED if learned else model.name
    settings = {**model.judging_settings(), **tuning}
    version = digest(name, dump(settings), instructions, learned)
    identity = digest(model.base_url or "", dump(settings), instructions, learned)
    return JudgeVersion(
        id=version, name=name, settings=settings, instructions=instructions, identity=identity
    )


async def load_judge(runner: Runner, name: str, instructions: str) -> Judge:
    """Load a review engine or the like, which always replies in full."""
    model = replace(runner.model(name), judging="full")
    return await record_judge(runner, Judge(model, version_of(model, instructions)))


async def record_judge(runner: Runner, judge: Judge) -> Judge:
    """Put a judge's exact settings and prompt on record."""
    await runner.db.write(lambda db: writes.add_judge(db, judge.version), durable=False)
    return judge


@contextmanager
def _judging(runner: Runner, result_id: str) -> Iterator[None]:
    """Let the screens show that a judge is at work on a result."""
    runner.judging[result_id] += 1
    runner.emit(Changed(result_id))
    try:
        yield
    finally:
        runner.judging[result_id] -= 1
        if not runner.judging[result_id]:
            del runner.judging[result_id]


async def ask(
    runner: Runner,
    judge: Judge,
    *,
    result_id: str,
    answer_id: str,
    purpose: Purpose,
    message: str,
    schema: Mapping[str, Any],
    read: Callable[[str], T],
    secrets: Secrets | None = None,
    images: Sequence[Media] = (),
) -> Asked[T]:
    """Ask until `read` accepts a reply. It raises UnreadableReply to have it asked again.

    The message is masked, with any `secrets` that are known from the rest of its conversation.
    """
    asked = Asked[T]()
    secrets = runner.masking.secrets() if secrets is None else secrets
    message, instructions = secrets.mask(message), secrets.mask(judge.version.instructions)
    with _judging(runner, result_id):
        for _ in range(TRIES):
            # At temperature 0 the same question would get the same reply.
            retry = f"\n\nYour last reply was refused: {asked.error}" if asked.error else ""
            call = JudgeCall(
                answer_id=answer_id,
                purpose=purpose,
                judge=judge.name,
                version=judge.version.id,
                sent=message + retry if purpose is Purpose.SCORECARD else None,
            )
            question = Message("user", (Text(message + retry), *images))
            messages = [Message.of("system", instructions), question]
            try:
                reply = await runner.complete(judge.model, messages, schema=schema)
            except CallFailed as failure:
                asked.error, asked.too_long = str(failure), isinstance(failure, ContextOverflow)
                asked.calls.append(replace(call, reply=failure.partial, error=asked.error))
                break
            try:
                if reply.cut_off:
                    cause = reply.full_context or "the reply was cut off by the token limit"
                    raise UnreadableReply(cause.removesuffix("."))
                asked.value, asked.error = read(doubled_as_in(message, reply.text)), None
            except UnreadableReply as problem:
                asked.error = f"{problem}."
            asked.calls.append(
                replace(call, usage=reply.usage, reply=reply.text, error=asked.error)
            )
            if asked.error is None or reply.cut_off:
                break
    return asked


async def ask_yes_or_no(
    runner: Runner,
    judge: Judge,
    result_id: str,
    answer_id: str,
    message: str,
    secrets: Secrets,
    images: Sequence[Media] = (),
) -> Asked[float]:
    """Give the probability that the judge's first token is Yes rather than No."""
    call = JudgeCall(
        answer_id=answer_id, purpose=Purpose.CRITERIA, judge=judge.name, version=judge.version.id
    )
    message, instructions = secrets.mask(message), secrets.mask(judge.version.instructions)
    messages = [Message.of("system", instructions), Message("user", (Text(message), *images))]
    try:
        with _judging(runner, result_id):
            reply = await runner.complete(
                judge.model, messages, sampling=Sampling(max_tokens=1), top_logprobs=_RIVAL_TOKENS
            )
    except CallFailed as failure:
        too_long, failed = isinstance(failure, ContextOverflow), replace(call, error=str(failure))
        return Asked(error=failed.error, too_long=too_long, calls=[failed])
    probability = probability_of_yes(reply.odds[0].logprobs) if reply.odds else None
    error = None
    if not reply.odds and not reply.thinking:
        error = (
            f"{judge.name} gives no log-probabilities, which quick judging needs. "
            'Set judging = "full" for it.'
        )
        runner.give_up(judge.model, error)
    elif probability is None:
        error = 'its first token was neither Yes nor No. If it thinks first, set reasoning = "off".'
    call = replace(call, usage=reply.usage, reply=reply.text, error=error)
    return Asked(probability, error, calls=[call])


def report_failure(runner: Runner, judge: Judge, error: str) -> None:
    runner.fail(error if judge.model.name in error else f"{judge.name}: {error}")
