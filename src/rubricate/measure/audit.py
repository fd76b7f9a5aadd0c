"""A session's blind audit: starting it, its next draws, and the figures that it gives."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import replace
from heapq import merge
from itertools import islice

from rubricate.core.claims import Ruling
from rubricate.core.errors import UserError, near_miss
from rubricate.core.ids import digest
from rubricate.core.sessions import SessionInfo
from rubricate.core.text import one_line
from rubricate.grading.opinions import blind_words
from rubricate.grading.rates import CriterionRates
from rubricate.grading.statistics import Interval
from rubricate.grading.verdicts import BETTER, Verdict
from rubricate.measure import queries
from rubricate.measure.means import Mean, rated_populations
from rubricate.measure.population import Member, PassRate, Population, WrongVerdicts
from rubricate.runs.workspace import Workspace
from rubricate.store.connection import Connection
from rubricate.store.database import SessionBusyError, lock_session

_CHOICES_NAMED = 5


class Audit:
    """The session is scanned once, here. After that, nothing costs more in a larger one."""

    def __init__(
        self, db: Connection, session: SessionInfo, criterion_id: str | None = None
    ) -> None:
        """With a criterion, its draws and figures are those of that criterion alone."""
        self.session_id = session.id
        self.population = Population(queries.members(db, session.id, criterion_id))
        self.scales = rated_populations(queries.rated_members(db, session.id, criterion_id))
        self.texts = queries.criterion_texts(db, session.id) if self.scales or criterion_id else {}
        self.criterion = self.texts.get(criterion_id, BETTER.text) if criterion_id else None
        """The wording of the criterion that it is aimed at."""
        self.is_of_votes = criterion_id == BETTER.id
        self._parts = [self.population, *self.scales.values()]

    def labels(self, db: Connection) -> dict[str, Ruling | None]:
        return queries.blind_labels(db, self.session_id)

    def upcoming(self, db: Connection, count: int, second_grader: str | None = None) -> list[str]:
        """List the next draws. A second grader's are those that only others have answered."""
        if second_grader is None:
            labels = self.labels(db)
            orders = (part.order for part in self._parts)
            merged = merge(*orders, key=lambda member: (member.rank, member.claim_id))
            return list(islice((m.claim_id for m in merged if m.claim_id not in labels), count))
        due = queries.answered_by_others(db, self.session_id, second_grader)
        return [claim for claim in due if any(claim in p.members for p in self._parts)][:count]

    def weights(self, db: Connection) -> dict[str, float]:
        labels = self.labels(db)
        return {claim: w for part in self._parts for claim, w in part.weights(labels).items()}

    def means(self, db: Connection) -> dict[str, dict[str | None, Mean]]:
        """Give each scale's means by its criterion's id, as `RatedPopulation.means` does."""
        labels = self.labels(db)
        return {key: rated.means(rated.fair(labels)) for key, rated in self.scales.items()}

    def pass_rates(self, db: Connection) -> dict[str | None, PassRate]:
        return self.population.pass_rates(self.labels(db))

    def wrong_verdicts(self, db: Connection) -> WrongVerdicts:
        reviewed = {r.claim_id: r.person for r in queries.reviewed(db, self.session_id)}
        return self.population.wrong_verdicts(self.labels(db), reviewed)


def open_audit(
    workspace: Workspace,
    session: SessionInfo,
    seed: int | None = None,
    criterion: str | None = None,
) -> Audit:
    """Freeze the verdicts that the draws are made from."""
    db = workspace.db.reader
    aim = None if criterion is None else _find_criterion(db, session, criterion)
    chosen = queries.seed_of(db, session.id)
    if chosen is None:
        chosen = int(digest(session.id)[:8], 16) if seed is None else seed
    elif seed not in (None, chosen):
        raise UserError(f"This audit began with the seed {chosen}, and its order can't change.")
    try:
        with lock_session(workspace.db.path, session.id):
            queries.freeze(workspace.db, session.id, chosen)
    except SessionBusyError:
        raise UserError(
            "The audit freezes the verdicts, so let the session finish first."
        ) from None
    return Audit(db, session, aim)


def _find_criterion(db: Connection, session: SessionInfo, named: str) -> str:
    """Find the criterion that has this id or wording, or alone has it in its wording."""
    texts = queries.criterion_texts(db, session.id)
    wanted = " ".join(named.casefold().split())
    folded = {key: " ".join(text.casefold().split()) for key, text in texts.items()}
    found = (
        [key for key, text in texts.items() if named in (key, text)]
        or [key for key, text in folded.items() if wanted == text]
        or [key for key, text in folded.items() if wanted and wanted in text]
    )
    if not found and wanted and (wanted in BETTER.text.casefold() or named == BETTER.id):
        return BETTER.id
    if not found:
        hint = near_miss(named, texts.values())
        raise UserError(f"No criterion of an answer here reads '{one_line(named, 80)}'.{hint}")
    if len(found) > 1:
        choices = "; ".join(f"{key} {one_line(texts[key], 60)}" for key in found[:_CHOICES_NAMED])
        raise UserError(f"{len(found):,} criteria match. Give more words, or an id: {choices}")
    return found[0]


def corrected_rates(
    db: Connection, session_id: str, group_of: Callable[[Member], Hashable]
) -> dict[Hashable, dict[str | None, Interval]]:
    """Give each group's pass rates by its own labels, for each model that has enough.

    The order of drawing, kept to one group, is still a random order of that group.
    """
    labels, groups = queries.blind_labels(db, session_id), defaultdict(list)
    for member in queries.members(db, session_id) if labels else ():
        groups[group_of(member)].append(member)
    found = {}
    for group, members in groups.items():
        if any(member.claim_id in labels for member in members):
            rates = Population(members).pass_rates(labels).items()
            found[group] = {model: each for model, rate in rates if (each := rate.by_labels)}
    return found


def with_corrected_rates(
    db: Connection, session: SessionInfo, listed: list[CriterionRates]
) -> list[CriterionRates]:
    rates = corrected_rates(db, session.id, lambda member: member.criterion_id)
    return [replace(each, corrected=rates.get(each.id, {})) for each in listed]


def answers_a_draw(db: Connection, verdict: Verdict, grader: str) -> bool:
    """The first answer to a claim that `audit --draw` handed out is its blind label.

    So is the first answer of a second grader to whom it was handed by name.
    """
    answered = blind_words(verdict.opinions)
    if answered.get(grader) is not None:
        return False
    holders, is_first = queries.holders(db, verdict.id), not answered.keys() - {grader}
    return grader in holders or (is_first and queries.FIRST_GRADER in holders)
