"""Decides how sure a finding is, and its verb or the note that stands in place of its prompt."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from enum import StrEnum

from rubricate.core.findings import Grounding, Scope, Severity, Verb
from rubricate.core.readonly import readonly
from rubricate.core.text import one_line
from rubricate.grading.finding import CodeDefect, Finding
from rubricate.render.names import brief


class Consensus(StrEnum):
    CONFIRMED = "CONFIRMED"
    LIKELY = "LIKELY"
    VERIFIED = "VERIFIED"
    CANDIDATE = "CANDIDATE"


def consensus(finding: Finding) -> Consensus:
    agreeing = len(finding.agreeing)
    if finding.checked or finding.real or 2 <= agreeing == finding.answered:
        return Consensus.CONFIRMED
    if agreeing >= 2:
        return Consensus.LIKELY
    return Consensus.VERIFIED if finding.grounding is Grounding.FOUND else Consensus.CANDIDATE


def consensus_line(finding: Finding, name: Callable[[str], str] = brief) -> str:
    """Give the true counts, the level, and whether a person has looked."""
    count, level = f"{len(finding.agreeing)}/{finding.answered}", consensus(finding)
    people = " and ".join(finding.people)
    if (failure := finding.failure) and failure.misses > 1 and finding.answered:
        return f"a person confirmed {failure.reviewed or 'none'} of the {failure.misses:,} misses"
    if finding.real and not finding.agreeing:
        overruled = " and ".join(name(voice.engine) for voice in finding.dissenting)
        return f"found by {people}" + (f", who overruled {overruled}" if overruled else "")
    if finding.real is None:
        review = "not yet reviewed"
    else:
        review = f"{'accepted' if finding.real else 'rejected'} by {people}"
    if finding.seconding:
        review = f"seconded by {name(finding.seconding[0].engine)}, {review}"
    if level is not Consensus.VERIFIED:
        return f"{count} {level}, {review}"
    if finding.answered == 1:
        return f"{count}, {review} (grounded, {level})"
    return f"{count}-grounded {level}, {review}"


REWRITE_LINES = 100

_AGENTS = {
    "builder": ("Builder", "implementation"),
    "architect": ("Atlas", "architecture"),
    "specifier": ("Scribe", "specification"),
    "reviewer": ("Guardian", "PR review"),
    "release": ("Launch", "release"),
    "style": ("Zen", "style and refactoring"),
    "security": ("Sentinel", "security"),
}
_ALSO_TO = {
    Verb.REWRITE: ("architect",),
    Verb.REVERT_AND_RESTART: ("specifier",),
    Verb.BREAKING_FIX: ("reviewer", "release"),
}
_SECURITY_WORDS = ("security", "inject", "xss", "csrf", "ssrf", "secret", "credential", "crypto")
_TIDYING_WORDS = ("refactor", "nit", "style", "naming", "formatting")


@readonly
class Decision:
    verb: Verb | None
    """It is None where the finding is suppressed."""
    rule: str
    """This is the rule that chose the verb, or the suppression's note."""
    breaking: bool = False
    """The prompt has BREAKING-FIX's sections, which one APPLY-FIX case borrows."""

    def recipients(self) -> list[str]:
        verb = Verb.BREAKING_FIX if self.breaking else self.verb
        return ["builder", *(_ALSO_TO.get(verb, ()) if verb else ())]


def agent_names(replacements: Mapping[str, str]) -> dict[str, str]:
    """Give each name with its role, so that it reads well to someone who has no such agent."""
    return {key: f"{replacements.get(key, name)} ({role})" for key, (name, role) in _AGENTS.items()}


def decide(finding: Finding, agents: Mapping[str, str]) -> Decision:
    if note := _set_aside(finding):
        return Decision(None, note)
    if verb := finding.edit.verb:
        return Decision(verb, "A person chose this verb.", verb is Verb.BREAKING_FIX)
    if note := _routed_elsewhere(finding, agents) or _unfounded(finding):
        return Decision(None, note)
    if isinstance(finding.subject, CodeDefect):
        return _by_certainty(finding) or _by_scope(finding)
    if finding.severity is Severity.SMELL:
        return Decision(Verb.DOWNGRADE, "A smell is advisory.")
    return Decision(Verb.APPLY_FIX, "The prompt asks a coding agent to fix it.")


def stands(finding: Finding) -> bool:
    """Say whether it counts against a change. In an audit-only review it does, with no prompt."""
    return decide(replace(finding, audit_only=False), agent_names({})).verb is not None


def _set_aside(finding: Finding) -> str | None:
    """Give the note of any suppression that holds whichever verb a person has chosen."""
    note = f": {one_line(finding.note)}" if finding.note else "."
    if finding.real is False:
        return f"Rejected by {' and '.join(finding.people)}{note}"
    if finding.edit.closed:
        return f"Marked {finding.edit.closed}{note}"
    if finding.resolved:
        return "Already fixed: a recheck no longer finds it."
    if finding.grounding is Grounding.OUTSIDE:
        return "It cites a path outside the repository, which was not read."
    if finding.grounding is Grounding.NO_FILE:
        return "It cites a file that does not exist."
    return "Audit-only review: no fix was asked for." if finding.audit_only else None


def _routed_elsewhere(finding: Finding, agents: Mapping[str, str]) -> str | None:
    subject = finding.subject
    kind = subject.issue_class.casefold() if isinstance(subject, CodeDefect) else ""
    if finding.severity is Severity.STYLE:
        return f"Style or a nit only: one for {agents['style']}."
    if finding.severity is Severity.SMELL:
        if any(word in kind for word in _SECURITY_WORDS):
            return f"A security smell: one for {agents['security']}."
        if kind.startswith(_TIDYING_WORDS):
            return f"A refactor with no bug: one for {agents['style']}."
    return None


def _unfounded(finding: Finding) -> str | None:
    if not isinstance(finding.subject, CodeDefect) or len(finding.agreeing) > 1 or finding.real:
        return None
    if finding.grounding is Grounding.NOT_FOUND:
        return "Only one engine reported it, and the code that it quotes is not in the file."
    if finding.dissenting:
        refuter = finding.dissenting[0]
        return one_line(f"Refuted by {refuter.engine}: {refuter.summary}", 300)
    return None


def _by_certainty(finding: Finding) -> Decision | None:
    agreeing = len(finding.agreeing)
    confirmed = agreeing == finding.answered or finding.real
    if agreeing >= 3 and confirmed and finding.severity is Severity.BLOCKING:
        rule = "A blocking bug that three or more engines confirm is always fixed."
        return Decision(Verb.APPLY_FIX, rule, finding.scope is Scope.CONTRACT)
    if not finding.real and finding.grounding is not Grounding.FOUND:
        return Decision(Verb.INVESTIGATE_FURTHER, "No quoted code was found near the line.")
    if not finding.real and agreeing < 2 and not finding.seconding:
        rule = "The quote is real, but no second engine or person has confirmed the defect."
        return Decision(Verb.INVESTIGATE_FURTHER, rule)
    if finding.severity is Severity.SMELL:
        return Decision(Verb.DOWNGRADE, "A smell is advisory.")
    return None


def _by_scope(finding: Finding) -> Decision:
    if finding.scope is Scope.PREMISE:
        return Decision(Verb.REVERT_AND_RESTART, "The change's premise is wrong.")
    if finding.scope is Scope.CONTRACT:
        return Decision(Verb.BREAKING_FIX, "The fix changes a contract.", breaking=True)
    if finding.scope is Scope.DESIGN:
        return Decision(Verb.REWRITE, "The design is wrong.")
    if len(finding.advice.files) > 1:
        return Decision(Verb.REWRITE, "The fix is rework across files.")
    if finding.advice.lines_to_change >= REWRITE_LINES:
        return Decision(Verb.REWRITE, f"The fix takes {REWRITE_LINES} lines or more.")
    return Decision(Verb.APPLY_FIX, "A grounded bug with a local fix.")
