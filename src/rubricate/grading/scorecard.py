"""Holds the bundled criteria that make up a scorecard, and an answer's card as it stands."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import median
from typing import Any

from rubricate.core.claims import CardClaim, RatingClaim
from rubricate.core.opinions import Opinion
from rubricate.core.readonly import readonly
from rubricate.core.records import Answer
from rubricate.core.suite import Criterion, Per, Scale
from rubricate.grading.opinions import OpinionsByClaim, standing_judges
from rubricate.grading.verdicts import Verdict

SCALE = Scale(1, 10)
_MOST_ABOVE_CORRECTNESS = 2

ASPECTS: Mapping[str, tuple[str, ...]] = {
    "complexity": ("instruction", "reasoning", "implementation", "overall"),
    "quality": ("correctness", "code_quality", "explanation", "completeness", "overall"),
    "reasoning": ("clarity", "consistency", "overall"),
}
DIMENSIONS = tuple(ASPECTS)
SCORES = tuple(f"{name}.{aspect}" for name, aspects in ASPECTS.items() for aspect in aspects)

ASSESSABLE = "quality.correctness_assessable"
SELF_CORRECTION = "reasoning.self_correction"
YES_OR_NO = (ASSESSABLE, SELF_CORRECTION)

POSITIVE_FLAGS = (
    *("excellent-explanation", "clean-code", "creative-solution"),
    *("good-error-handling", "comprehensive-testing"),
)
NEGATIVE_FLAGS = (
    *("has-bug", "security-issue", "outdated-practice", "incomplete"),
    *("over-engineered", "incorrect-output", "poor-explanation"),
)
FLAGS = (*POSITIVE_FLAGS, *NEGATIVE_FLAGS)

# An anchor for every two points, in the words of templates/scorecard.md.jinja.
ANCHORS: Mapping[str, tuple[str, ...]] = {
    "complexity": (
        "trivial: one obvious step",
        "basic: simple CRUD or a routine script",
        "intermediate: design patterns, moderate algorithms",
        "advanced: system design, concurrency",
        "expert: novel algorithms, deep system internals",
    ),
    "quality": (
        "broken: wrong or off the task",
        "flawed: real bugs or large gaps",
        "adequate: works for the usual case",
        "good: correct, clear, handles edge cases",
        "excellent: nothing to change",
    ),
    "reasoning": (
        "absent: none, or it contradicts itself",
        "weak: claims without support",
        "sound: right steps, with gaps",
        "strong: each step justified",
        "rigorous: weighs options and checks itself",
    ),
}


def _criteria() -> Iterator[tuple[str, Criterion]]:
    """Give each field with its criterion, in the order that they are shown."""
    plain = Criterion("", per=Per.CONVERSATION)
    questions = {ASSESSABLE: "can be checked", SELF_CORRECTION: "corrects itself"}
    for name, (*aspects, _) in ASPECTS.items():
        scale = replace(SCALE, words=dict(zip(SCALE.points[::2], ANCHORS[name], strict=True)))
        yield f"{name}.overall", replace(plain, text=name.title(), scale=scale, known_as=name)
        for aspect in aspects:
            yield f"{name}.{aspect}", replace(plain, text=aspect.replace("_", " "), scale=scale)
        for field, question in questions.items():
            if field.startswith(name):
                yield field, replace(plain, text=question)
    for flag in (*NEGATIVE_FLAGS, *POSITIVE_FLAGS):
        yield f"flag.{flag}", replace(plain, text=flag, weight=-1 if flag in NEGATIVE_FLAGS else 1)


CRITERIA = dict(_criteria())


@readonly
class Scorecard:
    judges: Sequence[Opinion[Any]]
    """Each is a judge's card, or else its failure."""
    ratings: dict[str, Verdict]
    """They are keyed by field, such as "quality.overall"."""

    @property
    def overall(self) -> list[Verdict]:
        return [self.ratings[f"{dimension}.overall"] for dimension in DIMENSIONS]

    @property
    def cards(self) -> dict[str, dict[str, Any]]:
        return {judge.author: judge.value for judge in self.judges if judge.value is not None}

    @property
    def failures(self) -> list[Opinion[Any]]:
        return [judge for judge in self.judges if judge.value is None]

    @property
    def reviewed(self) -> bool:
        return any(o.value is not None for rating in self.ratings.values() for o in rating.people)

    @property
    def flags(self) -> list[str]:
        return [flag for flag in FLAGS if self.ratings[f"flag.{flag}"].value]

    @property
    def unmapped_flags(self) -> list[str]:
        given = (flag for card in self.cards.values() for flag in card["unmapped_flags"])
        return list(dict.fromkeys(given))

    @property
    def confidence(self) -> float | None:
        given = [card["confidence"] for card in self.cards.values()]
        return round(median(given), 9) if given else None

    @property
    def doubtful(self) -> bool:
        """Say whether the overall quality is higher than its own correctness can bear."""
        overall = self.ratings["quality.overall"].value
        correctness = self.ratings["quality.correctness"].value
        if overall is None or correctness is None or self.ratings[ASSESSABLE].value is False:
            return False
        return bool(overall - correctness > _MOST_ABOVE_CORRECTNESS)


def scorecard(answer: Answer, opinions: OpinionsByClaim) -> Scorecard:
    """Grade the bundled criteria. A judge's card counts as its opinion on each of them."""
    cards, ratings = opinions.on(answer.id, CardClaim()), {}
    for field, criterion in CRITERIA.items():
        claim = RatingClaim(field)
        judged = [_on_field(judge, claim) for judge in cards if not judge.error]
        given = [*judged, *opinions.on(answer.id, claim)]
        ratings[field] = Verdict(answer, claim, criterion, given)
    return Scorecard(standing_judges(cards), ratings)


def _on_field(card: Opinion[Any], claim: RatingClaim) -> Opinion[Any]:
    if card.value is None:  # it takes a card back
        return card
    group, _, name = claim.field.partition(".")
    value = name in card.value["flags"] if group == "flag" else card.value[group][name]
    return replace(card, claim=claim, value=value)
