"""What to call models on screen."""

import re
from collections.abc import Iterable, Mapping
from datetime import datetime

from rubricate.core.sessions import UNNAMED_MODEL, Kind, Listing, ScoreRange, Tally
from rubricate.core.text import counted, format_score, percent_range


def brief(name: str) -> str:
    """Give a model's name without its server's address."""
    return re.sub(r"@https?://[^+\s]*", "", name)


def brief_names(names: Iterable[str]) -> dict[str, str]:
    """Give each name at its briefest, unless that would confuse two."""
    shortened = {name: brief(name) for name in names}
    taken = list(shortened.values())
    return {name: short if taken.count(short) == 1 else name for name, short in shortened.items()}


def is_graded(tallies: Iterable[Tally]) -> bool:
    return all(t.reviewed == t.criteria and t.scored == t.tests for t in tallies)


def model_labels(tallies: Mapping[str, Tally], hide: bool) -> dict[str, str]:
    if hide and not is_graded(tallies.values()):
        return {name: f"model {number}" for number, name in enumerate(tallies, 1)}
    return brief_names(tallies)


def score_text(score: ScoreRange | None) -> str:
    ends = map(format_score, score or [None])
    return "–".join(dict.fromkeys(ends))


def standing(kind: Kind, tallies: Iterable[Tally]) -> str:
    """Give the headline figure of these together, or nothing where there is none yet."""
    tally = Tally.total(tallies)
    if kind is Kind.IMPORT:
        return f"{percent_range(*tally.clean_range)} with no miss" if tally.clean_range else ""
    return f"average {score_text(tally.score_range)} of 5" if tally.score_range else ""


def standings(listing: Listing) -> list[str]:
    """Give each of several models' figures beside its name, once any has one."""
    figures = {name: standing(listing.kind, [each]) for name, each in listing.by_model.items()}
    if len(figures) < 2 or not any(figures.values()):
        return []
    labels = model_labels(listing.by_model, listing.hide_models)
    return [f"{labels[name]}: {figure or 'no score'}" for name, figure in figures.items()]


def started(listing: Listing) -> str:
    return f"{datetime.fromisoformat(listing.created_at).astimezone():%Y-%m-%d %H:%M}"


def models(listing: Listing) -> str:
    if listing.kind is Kind.SCORECARDS and list(listing.by_model) == [UNNAMED_MODEL]:
        return ""
    return ", ".join(model_labels(listing.by_model, listing.hide_models).values())


def state(listing: Listing) -> str:
    tally = listing.tally
    if listing.kind is Kind.SCORECARDS:
        return counted(tally.tests, "conversation")
    if listing.kind is Kind.REVIEW:
        return f"review · {tally.answered}/{tally.tests} replies"
    headline = standings(listing) or [standing(listing.kind, [tally])]
    return " · ".join(filter(None, [*tally.progress(), *headline]))


def matches(listing: Listing, search: str) -> bool:
    """Say whether each word is in the session's title, models, judges, date, kind or id."""
    known = (listing.title, models(listing), *listing.judges, started(listing), listing.kind)
    text = " ".join(known).casefold()
    return all(word in text or listing.id.startswith(word) for word in search.casefold().split())
