"""The columns of a table that hold ratings, whose they are, and on what scale."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping

from rubricate.core.opinions import Source
from rubricate.core.suite import HIGHEST_POINT, Criterion, Scale
from rubricate.core.text import storable
from rubricate.formats.importers.verdicts import (
    COUNT,
    ColumnSurvey,
    VerdictColumn,
    graders_in,
    words_of,
)

_STATED = re.compile(
    r"(?<![0-9])([01]) ?(?:[-–_]|to) ?([0-9]{1,3})\b|(?:/|out[ _]of)[ _]?([0-9]{1,3})\b",
    re.IGNORECASE,
)
_RATING = re.compile(r"\b(?:overall|final|rating|score|stars|likert)\b")
_QUALITY = re.compile(
    r"helpfulness|correctness|coherence|fluency|relevance|accuracy|quality|clarity|consistency"
    r"|completeness|faithfulness|conciseness|harmlessness|honesty|creativity|empathy"
)
_OVERALL = "How good the answer is"
_USUAL_TOPS = (5, 10, HIGHEST_POINT)
_FEWEST_FOR_A_STRAY = 10


def rating_columns(
    surveys: Mapping[str, ColumnSurvey], chosen: Collection[str]
) -> Iterator[VerdictColumn]:
    """`human_score` and `judge_score` rate one criterion. `chosen` are ratings by any name."""
    groups = defaultdict(list)
    for name, survey in surveys.items():
        stated = _stated_scale(name)
        words = words_of(_STATED.sub(" ", name) if stated else name)
        words, source, author = next(graders_in(words), (words, Source.PERSON, None))
        subject = " ".join(_RATING.sub(" ", words).split())
        is_named = author or subject != words or _QUALITY.fullmatch(subject)
        is_count = subject and COUNT.fullmatch(subject)
        if stated and survey.points:
            holds_ratings = not is_count
        else:
            is_asked = name in chosen or (is_named and not is_count)
            top = HIGHEST_POINT if author or name in chosen else 10
            holds_ratings = bool(is_asked) and survey.holds_points(top)
        if holds_ratings:
            groups[subject].append((name, source, author, stated))
    for subject, columns in groups.items():
        points = sum((surveys[name].points for name, *_ in columns), Counter[int]())
        scale = next((stated for *_, stated in columns if stated), None) or _guessed_scale(points)
        for name, source, author, stated in columns:
            criterion = Criterion(storable(subject) or _OVERALL, scale=stated or scale)
            yield VerdictColumn(name, criterion, not subject, source, author)


def _stated_scale(name: str) -> Scale | None:
    """Read the scale in a name such as `tone (1-7)` or `score/10`."""
    found = _STATED.search(name)
    top = int(found[2] or found[3]) if found else 0
    return Scale(int(found[1] or 1), top) if found and 2 < top <= HIGHEST_POINT else None


def _guessed_scale(points: Counter[int]) -> Scale:
    """A lone number above the rest is likelier a slip than a wider scale, and so is refused."""
    strays = int(points.total() >= _FEWEST_FOR_A_STRAY)
    fits = (top for top in _USUAL_TOPS if sum(points[p] for p in points if p > top) <= strays)
    return Scale(0 if points[0] else 1, next(fits, HIGHEST_POINT))
