"""Works out a result's verdicts and scores, which every screen and report shows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from rubricate.core.claims import Claim, PairClaim, Quality, ScoreClaim
from rubricate.core.messages import ToolCall
from rubricate.core.opinions import Opinion, Source
from rubricate.core.readonly import readonly
from rubricate.core.records import Answer, Result, Status
from rubricate.core.replies import NO_USAGE, Usage
from rubricate.core.sessions import ScoreRange, Tally
from rubricate.core.suite import Turn
from rubricate.grading.opinions import OpinionsByClaim, standing_people
from rubricate.grading.score import TurnScore, context_bonus, is_undecided, score_turn
from rubricate.grading.scorecard import Scorecard, scorecard
from rubricate.grading.verdicts import BETTER, OVERALL, Verdict, amended

_SCORE = ScoreClaim()


@readonly
class GradedTurn:
    turn: Turn
    answer: Answer
    criteria: list[Verdict]
    overall: list[Verdict]
    """These are on the answer as a whole."""
    score: TurnScore | None
    card: Scorecard | None = None

    @property
    def ratings(self) -> list[Verdict]:
        """These stand apart from the criteria, so that no score, rate or finding counts them."""
        return list(self.card.ratings.values()) if self.card else []

    @property
    def live(self) -> list[Verdict]:
        """List the criteria that are not void."""
        return [verdict for verdict in self.criteria if not verdict.void]


@readonly
class Graded:
    result: Result
    opinions: OpinionsByClaim
    turns: list[GradedTurn]
    computed: float | None
    bonus: float
    own: float | None
    """This is people's own score, which replaces the computed one."""

    @property
    def score(self) -> float | None:
        return self.computed if self.own is None else self.own

    @property
    def answered(self) -> bool:
        return all(turn.answer.usable for turn in self.turns)

    @property
    def last_answered(self) -> GradedTurn | None:
        """This turn holds what is said of the whole conversation."""
        return next((turn for turn in reversed(self.turns) if turn.answer.usable), None)

    @property
    def card(self) -> Scorecard | None:
        return turn.card if (turn := self.last_answered) else None

    def verdicts(self) -> Iterator[Verdict]:
        """Yield the live criteria of every turn that has an answer."""
        return (verdict for turn in self.turns if turn.answer.usable for verdict in turn.live)

    def audited(self) -> list[Verdict]:
        """List what a judge is measured on: the live criteria, and a card's overall scores."""
        return [*self.verdicts(), *(self.card.overall if self.card else ())]

    def pointed_at(self, verdict: Verdict) -> GradedTurn:
        """Give the turn that holds a verdict's evidence, which may come before its own."""
        if verdict.evidence_turn == verdict.answer.turn:
            return self.attempt(verdict.answer)
        return self.turns[verdict.evidence_turn]

    def find(self, answer_id: str, claim: Claim[Any]) -> Verdict | None:
        """Find a verdict on any attempt, current or not."""
        if isinstance(claim, PairClaim):
            return self.vote(self.result.answer(answer_id), claim.other)
        turn = self.attempt(self.result.answer(answer_id))
        listed = (*turn.criteria, *turn.overall, *turn.ratings)
        return next((verdict for verdict in listed if verdict.claim == claim), None)

    def vote(self, answer: Answer, other_id: str) -> Verdict:
        """Give the votes on an answer against another, whose id must be the higher."""
        claim = PairClaim(other_id)
        return Verdict(answer, claim, BETTER, self.opinions.on(answer.id, claim))

    def votes(self) -> list[Verdict]:
        """List the pairs that anyone has voted on, in which an answer of this result is first."""
        pairs = ((answer, on) for answer, on in self.opinions.groups if isinstance(on, PairClaim))
        return [self.vote(self.result.answer(answer_id), claim.other) for answer_id, claim in pairs]

    def attempt(self, answer: Answer) -> GradedTurn:
        return _grade_turn(self.result, answer, self.opinions)

    def overall_that_matter(self, turn: GradedTurn) -> list[Verdict]:
        """List the verdicts on a whole answer that change the score, or that a person spoke on."""
        last = self.turns[-1]
        excellent = len(self.turns) > 1 and _is_excellent(last)
        caps = (turn.score.caps if excellent else turn.score.lowering_caps) if turn.score else ()
        counting = {cap.quality for cap in caps}
        if self.bonus and turn is last:
            counting.add(Quality.CONTEXT)
        return [v for v in turn.overall if v.quality in counting or v.people]

    def shown(self, turn: GradedTurn) -> list[Verdict]:
        """List what a person sees of a turn, and can grade."""
        return [*turn.criteria, *self.overall_that_matter(turn)]

    def possible_scores(self) -> ScoreRange | None:
        """Give the range of a score that is missing only because of a tie or a failed judge."""
        if self.score is not None or not self.answered:
            return None
        undecided = [v for v in self.verdicts() if is_undecided([v])]
        if not undecided or not all(verdict.judges or verdict.people for verdict in undecided):
            return None

        def score_if(passed: bool) -> float | None:
            casting_votes = (
                Opinion(
                    answer_id=verdict.answer.id,
                    claim=verdict.claim,
                    source=Source.PERSON,
                    author="",
                    value=passed != verdict.bad_outcome,
                )
                for verdict in undecided
            )
            opinions = (*self.result.opinions, *casting_votes)
            return grade(replace(self.result, opinions=opinions)).score

        low, high = score_if(False), score_if(True)
        return None if low is None or high is None else ScoreRange(low, high)

    def tally(self) -> Tally:
        answers = [turn.answer for turn in self.turns]
        statuses = [answer.status for answer in answers]
        live = [verdict for turn in self.turns for verdict in turn.live]
        verdicts = list(self.verdicts())
        outcomes = [verdict.outcome for verdict in verdicts]
        reviewed = [verdict for verdict in verdicts if verdict.person is not None]
        scaled = [verdict.outcome for verdict in live if verdict.is_rating]
        # A rating is never a miss, so a missing one leaves nothing open beside a yes or no.
        deciding = [verdict.outcome for verdict in verdicts if not verdict.is_rating] or outcomes
        failed_calls = {(v.answer.id, j.author) for v in verdicts for j in v.judges if j.error}
        score, possible = self.score, self.possible_scores()
        return Tally(
            tests=1,
            turns=len(answers),
            tool_calls=sum(isinstance(part, ToolCall) for each in answers for part in each.parts),
            answered=int(self.answered),
            failed=int(Status.ERROR in statuses),
            cut_off=statuses.count(Status.CUT_OFF),
            criteria=len(live),
            reviewed=len(reviewed),
            overridden=sum(verdict.overridden for verdict in reviewed),
            unjudged=outcomes.count("undecided"),
            tied=sum(v.undecided and v.split for v in verdicts),
            passed=outcomes.count("passed"),
            missed=outcomes.count("missed"),
            not_applicable=outcomes.count("not_applicable"),
            faulty=int("missed" in outcomes),
            clean=int(answers[-1].usable and {"missed", "undecided"}.isdisjoint(deciding)),
            judge_failures=len(failed_calls),
            scored=int(score is not None),
            score_sum=score or 0.0,
            ranged=int(possible is not None),
            low_sum=possible.low if possible else 0.0,
            high_sum=possible.high if possible else 0.0,
            scaled=len(scaled),
            rated=scaled.count(None),
            unrated=scaled.count("undecided"),
            **_usage_counts([answer.usage for answer in answers if answer.usage is not NO_USAGE]),
        )


def _usage_counts(usages: Sequence[Usage]) -> dict[str, Any]:
    """Give the fields of a `Tally` that count tokens, cost and speed."""
    if not usages:
        return {}
    costs = [usage.cost for usage in usages if usage.cost is not None]
    speeds = [usage.tokens_per_second for usage in usages if usage.tokens_per_second is not None]
    waits = [u.first_token_seconds for u in usages if u.first_token_seconds is not None]
    return {
        "input_tokens": sum(usage.input_tokens or 0 for usage in usages),
        "output_tokens": sum(usage.output_tokens or 0 for usage in usages),
        "priced": len(costs),
        "cost_sum": sum(costs),
        "timed": len(speeds),
        "speed_sum": sum(speeds),
        "started": len(waits),
        "first_token_sum": sum(waits),
    }


def grade(result: Result) -> Graded:
    opinions = OpinionsByClaim(result.opinions)
    turns = [_grade_turn(result, answer, opinions) for answer in result.current_answers()]
    scores = [turn.score for turn in turns if turn.score]
    computed, bonus = None, 0.0
    if scores and all(t.answer.usable and not is_undecided(t.criteria) for t in turns):
        bonus = context_bonus(scores, len(turns) > 1 and _is_excellent(turns[-1]))
        computed = fmean(score.points for score in scores) + bonus
    return Graded(result, opinions, turns, computed, bonus, _own_score(turns, opinions))


def _own_score(turns: Sequence[GradedTurn], opinions: OpinionsByClaim) -> float | None:
    """It is given on the last turn, and stays when a follow-up turn is added after that."""
    given = [opinion for turn in turns for opinion in opinions.on(turn.answer.id, _SCORE)]
    if not given:
        return None
    own = [person.value for person in standing_people(given) if person.value is not None]
    return fmean(own) if own and turns[-1].answer.usable else None


def _grade_turn(result: Result, answer: Answer, opinions: OpinionsByClaim) -> GradedTurn:
    amendments = {a.criterion: a for a in result.amendments if a.turn == answer.turn}
    criteria = []
    for ref, written in result.criteria(answer.turn).items():
        amendment = amendments.get(ref)
        claim, criterion = amended(ref, written, amendment)
        criterion = result.named(criterion) if amendment else criterion
        criteria.append(Verdict(answer, claim, criterion, opinions.on(answer.id, claim), amendment))
    overall = [
        Verdict(answer, claim, criterion, given)
        for claim, criterion in OVERALL.items()
        if (given := opinions.on(answer.id, claim))
    ]
    score = score_turn(criteria, overall, result.test.category) if answer.usable else None
    card = scorecard(answer, opinions) if answer.id in opinions.rated else None
    return GradedTurn(result.test.turns[answer.turn], answer, criteria, overall, score, card)


def _is_excellent(turn: GradedTurn) -> bool:
    return any(v.quality is Quality.CONTEXT and v.met for v in turn.overall)
