"""Puts the sessions' summaries together as one trend for each criterion."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from rubricate.core.projects import WEEK, Learned
from rubricate.core.readonly import readonly
from rubricate.core.sessions import SessionInfo, Tally
from rubricate.grading.statistics import Interval
from rubricate.trends.changes import (
    Change,
    Contrast,
    JudgeRecord,
    Life,
    changes,
    has_slipped,
    life,
)
from rubricate.trends.points import Point, Slice


@readonly
class Summary:
    """All that a trend needs of a session. It is stored, so an unchanged session is not read."""

    slices: tuple[Slice, ...]
    judges: tuple[str, ...]
    record: JudgeRecord


@readonly
class SessionSummary:
    info: SessionInfo
    tallies: dict[str, Tally]
    summary: Summary


@readonly
class Trend:
    text: str
    points: Sequence[Point]
    """Oldest first."""
    life: Life
    change: Change | None = None
    obstacle: str | None = None
    """Why its last point was compared with none before it."""
    before: Point | None = None
    """The point that `change` is from."""


@readonly
class Trends:
    name: str
    by: str | None
    sessions: Sequence[SessionSummary]
    """Oldest first."""
    labels: Sequence[str]
    criteria: Sequence[Trend]
    """Worst first."""
    earlier: JudgeRecord
    """The record of the newest session's judges, in the sessions before it."""
    has_slipped: bool


def trends(
    name: str, by: str | None, sessions: Sequence[SessionSummary], learned: Learned
) -> Trends:
    slices = _labelled(sessions, by)
    labels = _in_order(slices, by)
    earlier, slipped = _judges_record(sessions)
    kinds = {session.info.id: session.info.kind for session in sessions}
    listed: list[Trend] = []
    contrasts = {}
    for versions, own in _by_criterion(slices, learned):
        by_label = defaultdict(list)
        for each in own:
            by_label[each.label].append(each)
        points = [Point(label, by_label[label]) for label in labels if label in by_label]
        fixed_at = max((at for v, at in learned.fixed.items() if v in versions), default=None)
        trend = Trend(own[-1].text, points, life(points, fixed_at))
        # A suite's tests and real logs fail at different rates, so each is held to its own kind.
        kind = kinds[points[-1].slices[0].session_id]
        alike = [each for each in points[:-1] if by or kinds[each.slices[0].session_id] is kind]
        if points[-1].label != labels[-1]:
            trend = replace(trend, obstacle="no longer judged")
        elif alike:
            contrasts[len(listed)] = contrast = Contrast(alike[-1], points[-1], slipped)
            trend = replace(trend, obstacle=contrast.obstacle, before=alike[-1])
        listed.append(trend)
    for place, change in zip(contrasts, changes([*contrasts.values()]), strict=True):
        listed[place] = replace(listed[place], change=change)

    def badness(trend: Trend) -> tuple[bool, float, float]:
        """Rank by the least that the rate can be, so that 40 of 50 comes before 1 of 1."""
        rate = trend.points[-1].miss_rate or Interval(0, 0, 0)
        return trend.points[-1].label == labels[-1], rate.low, rate.value

    listed.sort(key=badness, reverse=True)
    return Trends(name, by, sessions, labels, listed, earlier, slipped)


def _labelled(sessions: Sequence[SessionSummary], by: str | None) -> list[Slice]:
    """Give the slices that have a label. Unless they are split `by` something, it is a title."""
    if by:
        return [each for session in sessions for each in session.summary.slices if each.label]
    titles = [session.info.title for session in sessions]
    return [
        replace(each, label=title if titles.count(title) == 1 else f"{title} {session.info.id[:8]}")
        for session, title in zip(sessions, titles, strict=True)
        for each in session.summary.slices
    ]


def _in_order(slices: Sequence[Slice], by: str | None) -> list[str]:
    """Order the labels by when each was first seen, and then as people count: 1.9 before 1.10."""
    if by is None:
        return list(dict.fromkeys(each.label for each in slices))
    first: dict[str, str] = {}
    for each in slices:
        first[each.label] = "" if by == WEEK else min(each.since, first.get(each.label, "~"))
    return sorted(first, key=lambda at: (first[at], re.sub(r"\d+", lambda n: n[0].zfill(20), at)))


def _by_criterion(
    slices: Sequence[Slice], learned: Learned
) -> Iterable[tuple[set[str], list[Slice]]]:
    """Group the slices whose wordings are versions of one criterion."""
    families: dict[str, set[str]] = {}
    reworded = {(each.began_as, each.version) for each in slices}
    for versions in (*reworded, *(each.versions for each in learned.criteria)):
        family = set(versions).union(*(families.get(version, ()) for version in versions))
        families |= dict.fromkeys(family, family)
    grouped = defaultdict(list)
    for each in slices:
        grouped[min(families[each.version])].append(each)
    return [(families[key], own) for key, own in grouped.items()]


def _judges_record(sessions: Sequence[SessionSummary]) -> tuple[JudgeRecord, bool]:
    """Give the latest judges' earlier record, and whether the newest labels show them slipping."""
    judged = [session.summary for session in sessions if session.summary.judges]
    if not judged:
        return JudgeRecord(), False
    newest = sessions[-1].summary
    same = (each for each in judged if each is not newest and each.judges == judged[-1].judges)
    earlier = JudgeRecord.total([each.record for each in same])
    return earlier, has_slipped(earlier, newest.record)
