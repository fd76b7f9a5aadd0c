"""Choosing which of a person's corrections to show a judge."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

from rapidfuzz import fuzz, process, utils

from rubricate.core.ids import digest
from rubricate.core.readonly import readonly
from rubricate.core.records import Answer, Result
from rubricate.core.suite import Criterion
from rubricate.core.text import one_line
from rubricate.grading.graded import Graded, GradedTurn
from rubricate.grading.judge_prompt import Lesson
from rubricate.grading.opinions import is_bulk
from rubricate.grading.verdicts import Verdict

SHOWN = 4
_EXCERPT = 600
_MOST_COMPARED = 200
"""Wordings that each answer's criteria are compared with, so that the time stays linear."""


@readonly
class Correction:
    """A verdict on which people contradicted a judge, or wrote a note."""

    claim_id: str
    position: int
    answer: str
    """A digest, which its doubles share."""
    lesson: Lesson
    rival: Result | None = None
    """For a vote, the result that holds the second answer."""


def corrections_in(
    graded: Graded, version: str | None = None, *, cards: bool = False
) -> Iterator[Correction]:
    """Yield the corrections of the panel, and of the judge with this version, even on trial."""
    for verdict in graded.audited() if cards else graded.verdicts():
        people = [person for person in verdict.people if not is_bulk(person)]
        note = next((person.reason for person in people if person.reason), None)
        met, answer = verdict.person, graded.pointed_at(verdict).answer
        on_trial = (o.value for o in verdict.opinions if version and o.version == version)
        if people and met is not None and (note or {*verdict.votes, *on_trial} - {met, None}):
            lesson = Lesson(
                prompt=one_line(graded.result.test.turns[answer.turn].prompt, _EXCERPT),
                answer=one_line(answer.text, _EXCERPT),
                criterion=_asked(verdict.criterion),
                met=met,
                note=note,
                source=graded.result,
            )
            yield Correction(verdict.id, graded.result.position, _gist(answer.text), lesson)


def corrected_vote(
    graded: Graded, vote: Verdict, rival: Graded, second: Answer
) -> Correction | None:
    """Give a vote on which people contradicted a judge, or wrote a note."""
    note = next((person.reason for person in vote.people if person.reason), None)
    if vote.person is None or not (note or any(v.share != vote.person.share for v in vote.votes)):
        return None
    first = vote.answer
    texts = (one_line(answer.text, _EXCERPT) for answer in (first, second))
    lesson = Lesson(
        prompt=one_line(graded.result.test.turns[first.turn].prompt, _EXCERPT),
        answer="(first) {}\n(second) {}".format(*texts),
        criterion="Which answer is better? Their order is no merit.",
        met=vote.person,
        note=note,
        source=graded.result,
    )
    return Correction(vote.id, graded.result.position, _gist(first.text), lesson, rival.result)


class Corrections:
    def __init__(self, labelled: Iterable[Graded]) -> None:
        self._all = [each for graded in labelled for each in corrections_in(graded)]
        self._by_criterion: dict[str, list[Correction]] = defaultdict(list)
        for correction in self._all:
            self._by_criterion[correction.lesson.criterion].append(correction)
        self._compared = list(self._by_criterion)[-_MOST_COMPARED:]

    def __len__(self) -> int:
        return len(self._all)

    @property
    def version(self) -> str:
        """Other corrections make another judge."""
        return digest(*(repr(correction.lesson) for correction in self._all))

    def lessons_for(self, graded: Graded, turn: GradedTurn) -> list[Lesson]:
        """Choose those most like this turn's criteria. None is from this test, or from a double."""
        likeness: dict[str, float] = defaultdict(float)
        for verdict in turn.live:
            text = _asked(verdict.criterion)
            for other, score, _ in process.extract_iter(
                text, self._compared, scorer=fuzz.token_set_ratio, processor=utils.default_process
            ):
                likeness[other] = max(likeness[other], score)
            likeness[text] = 101  # above any other wording
        position, own = graded.result.position, _gist(turn.answer.text)
        fair = (
            correction.lesson
            for text in sorted(likeness, key=likeness.__getitem__, reverse=True)
            for correction in self._by_criterion.get(text, [])[:_MOST_COMPARED]
            if correction.position != position and correction.answer != own
        )
        return list(islice(fair, SHOWN))


def _asked(criterion: Criterion) -> str:
    return criterion.question + (f" (rated {criterion.scale})" if criterion.scale else "")


def _gist(text: str) -> str:
    return digest(*text.casefold().split())
