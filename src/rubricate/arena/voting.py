"""Chooses the pairs to vote on, and turns one choice among several answers into votes."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, dropwhile
from typing import NamedTuple

from rubricate.arena import queries
from rubricate.arena.queries import Entry, VotedPair
from rubricate.arena.ratings import Game, rate
from rubricate.core.claims import Preference
from rubricate.core.errors import NotSaved
from rubricate.core.ids import digest
from rubricate.core.opinions import How
from rubricate.core.records import Answer, Result
from rubricate.grading.graded import Graded
from rubricate.grading.opinions import not_undone, peoples_vote, standing_judges, standing_people
from rubricate.grading.verdicts import Verdict
from rubricate.runs.marks import Mark
from rubricate.store.connection import Connection


class Contender(NamedTuple):
    graded: Graded
    answer: Answer

    @property
    def can_stand(self) -> bool:
        """An answer that failed, or that was stopped, says nothing of its model."""
        return self.answer.usable and not self.answer.error


def down_to(result: Result, answer_id: str) -> Result:
    """Keep only an answer and those that led to it, which later attempts may have replaced."""
    chain = [result.answer(answer_id)]
    while chain[0].follows:
        chain.insert(0, result.answer(chain[0].follows))
    return replace(result, answers=tuple(chain))


def votes_among(contenders: Sequence[Contender]) -> list[tuple[int, int, Verdict]]:
    """Give each two contenders' places, and the votes on them from the first one's side."""
    standing = sorted(
        (place for place, each in enumerate(contenders) if each.can_stand),
        key=lambda place: contenders[place].answer.id,
    )
    return [
        (a, b, contenders[a].graded.vote(contenders[a].answer, contenders[b].answer.id))
        for a, b in combinations(standing, 2)
        if contenders[a].graded.result.id != contenders[b].graded.result.id
    ]


def marks_for(
    contenders: Sequence[Contender], choice: int | Preference, grader: str, how: How
) -> list[Mark]:
    """The best answer beats each of the others, which are not ranked among themselves."""
    if isinstance(choice, int) and not contenders[choice].can_stand:
        raise NotSaved("That answer has not finished, so it can't be voted for.")
    if not (votes := votes_among(contenders)):
        raise NotSaved("A vote needs finished answers from two models.")
    marks = []
    for first, second, verdict in votes:
        winners = {first: Preference.FIRST, second: Preference.SECOND}
        value = winners.get(choice) if isinstance(choice, int) else choice
        if value or verdict.said_by(grader):
            result_id = contenders[first].graded.result.id
            marks.append(Mark(result_id, verdict.answer.id, verdict.claim, value, how=how))
    return marks


def _chance(pair: tuple[Entry, Entry]) -> str:
    """Give a pair its place in the random order that the app and the audit both draw in."""
    return digest(pair[0].answer_id, pair[1].answer_id)


class PairQueue:
    """A session's pairs on which a grader has not voted.

    The two models come from the ratings and the test from chance, so the votes are a random sample.
    """

    def __init__(self, db: Connection, session_id: str, grader: str) -> None:
        self._games: list[Game] = []
        self._last: tuple[Entry, Entry] | None = None
        done, rerun = set(), []
        for pair in queries.voted_pairs(db, [session_id]):
            people = standing_people(pair.opinions)
            self._count(pair.first, pair.second, peoples_vote(people))
            if any(person.author == grader and person.value for person in people):
                done.add((pair.first, pair.second))
            elif pair.first.model == pair.second.model:
                rerun.append((pair.first, pair.second))
        self._left: dict[tuple[str, ...], list[tuple[Entry, Entry]]] = defaultdict(list)
        for first, second in (*queries.pairs(db, session_id), *rerun):
            if (first, second) not in done:
                self._left[tuple(sorted((first.model, second.model)))].append((first, second))
        for waiting in self._left.values():
            waiting.sort(key=_chance)

    def __len__(self) -> int:
        return sum(map(len, self._left.values()))

    def count_last(self, vote: Preference | None) -> None:
        """Let the vote on the pair that was last taken guide the next choice."""
        if self._last:
            self._count(*self._last, vote)

    def _count(self, first: Entry, second: Entry, vote: Preference | None) -> None:
        if vote and first.model != second.model:
            self._games.append(Game(None, first.model, second.model, vote.share))

    def take(self) -> tuple[Entry, Entry] | None:
        """Models that have not met come first, and then those whose order is least sure."""
        fits = {model: each.plain for each in rate(self._games) for model in each.best_first()}
        played = Counter(model for game in self._games for model in (game.first, game.second))

        def doubt(models: tuple[str, ...]) -> tuple[bool, float]:
            first, second = models
            if not (fit := fits.get(first)) or second not in fit.strengths:
                return True, -played[first] - played[second]
            gap = fit.strengths[first] - fit.strengths[second]
            return False, fit.variances(first, second)[0] / (1 + gap**2)

        waiting = [models for models, pairs in self._left.items() if pairs]
        self._last = self._left[max(waiting, key=doubt)].pop() if waiting else None
        return self._last


def upcoming_pairs(
    db: Connection, session_id: str, second_grader: str | None, *, unjudged: bool
) -> list[str]:
    """List the ids of the judged pairs that no one has answered, in a random order.

    With `unjudged`, any pair will do where none is judged. A second grader gets others' draws.
    """
    voted = {(each.first, each.second): each for each in queries.voted_pairs(db, [session_id])}
    if second_grader:
        blind = {pair: _blind_voters(each) for pair, each in voted.items()}
        due = [pair for pair, names in blind.items() if names and second_grader not in names]
    else:
        pool = [pair for pair, each in voted.items() if each.is_offered and _is_judged(each)]
        if unjudged and not pool:
            pool = list(queries.pairs(db, session_id))
        due = [pair for pair in pool if pair not in voted or not _is_answered(voted[pair])]
    return [queries.pair_id(*pair) for pair in sorted(due, key=_chance, reverse=True)]


def waiting_pairs(db: Connection, session_id: str, voted: Sequence[VotedPair]) -> set[str]:
    """Find the blind votes that come after a skipped draw, which would bias the ranking."""
    answered = {each.id: each for each in voted if _is_answered(each)}
    late = dropwhile(answered.__contains__, queries.handed_out(db, session_id))
    return {key for key in late if key in answered and _has_only_blind_votes(answered[key])}


def _blind_voters(pair: VotedPair) -> set[str]:
    return {each.author for each in not_undone(pair.opinions) if each.how is How.AUDIT}


def _is_judged(pair: VotedPair) -> bool:
    return any(judge.value for judge in standing_judges(pair.opinions))


def _is_answered(pair: VotedPair) -> bool:
    """A grader who can't tell has answered too."""
    return any(each.value or each.how is How.AUDIT for each in standing_people(pair.opinions))


def _has_only_blind_votes(pair: VotedPair) -> bool:
    return {each.how for each in standing_people(pair.opinions) if each.value} == {How.AUDIT}
