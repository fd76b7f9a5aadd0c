"""Works out what a project has learned, from what it kept and what its sessions now hold."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from rubricate.core.projects import Learned, ProjectCriterion
from rubricate.core.records import AddedCriterion
from rubricate.core.suite import Criterion
from rubricate.grading.graded import Graded
from rubricate.rubric import queries
from rubricate.rubric.notes.queries import groups_of
from rubricate.store import results
from rubricate.store.connection import Connection
from rubricate.store.proofs import proved_fixed


def learned_in(db: Connection, session_id: str) -> Learned:
    return Learned(
        tuple(_standing(db, session_id)),
        tuple(groups_of(db, session_id)),
        proved_fixed(db, session_id),
    )


def _standing(db: Connection, session_id: str) -> Iterator[ProjectCriterion]:
    """Yield the criteria added for many tests, each as it stands on most of them."""
    shared = [each for each in results.added_criteria(db, session_id) if each.position is None]
    amended = queries.standing_amendments(db, session_id) if shared else []
    for added in shared:
        written = added.criterion
        tests = results.positions(db, session_id, category=added.category) if amended else []
        ref = _ref(results.first_of_each(db, session_id, tests[:1]), written)
        usual = next((a for a in amended if a.ref == ref and 2 * a.tests > len(tests)), None)
        now = replace(written, text=usual.text, check=None) if usual and usual.text else written
        yield ProjectCriterion(
            criterion=now,
            category=added.category,
            versions=tuple(dict.fromkeys((written.version, now.version))),
            void=bool(usual and usual.void),
            author=added.author,
            changed_at=usual.created_at if usual else added.created_at,
        )


def _ref(tests: Iterable[Graded], criterion: Criterion) -> str:
    """Say how amendments name an added criterion, whose words another may have had first."""
    for graded in tests:
        if criterion.long_id in graded.result.criteria(len(graded.turns) - 1):
            return criterion.long_id
    return criterion.wording_id


def merged(parts: Iterable[Learned]) -> Learned:
    """Join what several sessions learned. Where they differ, the latest change holds."""
    parts = list(parts)
    joined: list[ProjectCriterion] = []
    for new in (each for part in parts for each in part.criteria):
        for place, old in enumerate(joined):
            if old.category == new.category and not set(old.versions).isdisjoint(new.versions):
                versions = tuple(dict.fromkeys((*old.versions, *new.versions)))
                latest = max(old, new, key=lambda each: each.changed_at)
                joined[place] = replace(latest, versions=versions)
                break
        else:
            joined.append(new)
    groups = {group.name.casefold(): group for part in parts for group in part.groups}
    fixed = sorted((item for part in parts for item in part.fixed.items()), key=lambda at: at[1])
    return Learned(tuple(joined), tuple(groups.values()), dict(fixed))


def lacking(db: Connection, session_id: str, learned: Learned) -> list[AddedCriterion]:
    """Give the project's criteria that a session has not been given, in any wording."""
    given = {
        (each.criterion.version, each.category)
        for each in results.added_criteria(db, session_id)
        if each.position is None
    }
    return [
        AddedCriterion(criterion=each.criterion, category=each.category, author=each.author)
        for each in learned.criteria
        if not each.void and given.isdisjoint((v, each.category) for v in each.versions)
    ]
