"""What a scorecard holds, and what its numbers stand for."""

from collections.abc import Mapping

LOWEST, HIGHEST = 1, 10
SCALE = range(LOWEST, HIGHEST + 1)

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

# One for every two points, in the words of templates/scorecard.md.jinja.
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


def dimension_of(field: str) -> str:
    return field.partition(".")[0]


def overall(dimension: str) -> str:
    return f"{dimension}.overall"


def anchor(field: str, score: float) -> str:
    """What a score stands for. A median between two anchors takes the lower."""
    return ANCHORS[dimension_of(field)][(int(score) - LOWEST) // 2]
