"""Writes fix prompts. Every finding gets a prompt or a note, never both and never neither."""

import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from rubricate.core.ids import short
from rubricate.core.readonly import readonly
from rubricate.core.templates import render
from rubricate.core.text import fenced
from rubricate.fixes.quoting import clipped, recent
from rubricate.grading.finding import CodeDefect, Finding, MissedCriterion, Place, Target, WrongKey
from rubricate.grading.verbs import Decision, agent_names, consensus, consensus_line, decide
from rubricate.masking.secrets import Masking, Secrets
from rubricate.render.names import brief

_SOURCES = {MissedCriterion: "answer", CodeDefect: "diff", WrongKey: "suite"}
_JOINED_CHARACTERS = 90_000
"""With their headings, this is about what a terminal's clipboard takes."""


@readonly
class Fix:
    """Holds a finding with its prompt or its note, all with their secrets masked."""

    finding: Finding
    decision: Decision
    prompt: str | None

    @property
    def note(self) -> str | None:
        return None if self.decision.verb else self.decision.rule

    def as_json(self) -> dict[str, Any]:
        finding, subject = self.finding, self.finding.subject
        place: dict[str, Any]
        if isinstance(subject, MissedCriterion):
            place = {"test": subject.test, "turn": subject.turn + 1, "model": subject.model}
        else:
            place = {"file": subject.file, "line": subject.line}
        if failure := finding.failure:
            place = {"tests": failure.tests, "out_of": failure.out_of, "models": failure.models}
        return {
            "id": finding.id,
            "source": _SOURCES[type(subject)],
            "title": finding.title,
            **place,
            "severity": finding.severity,
            "classification": finding.classification,
            "consensus": consensus_line(finding, name=str),
            "level": consensus(finding),
            "engines": [voice.engine for voice in finding.agreeing],
            "failed_engines": list(finding.failed),
            "grounding": finding.grounding,
            "accepted": finding.real,
            "resolved": finding.resolved,
            "verification": finding.verification,
            "verb": self.decision.verb,
            "rule": self.decision.rule if self.decision.verb else None,
            "prompt": self.prompt,
            "suppressed": self.note,
        }


@readonly
class Joined:
    """Holds several prompts as one text."""

    text: str
    complete: bool
    """It is false where there were more than fit."""
    count: int


@readonly(slots=False)
class PromptWriter:
    agents: Mapping[str, str]
    template: Path | None = None
    _: KW_ONLY
    find_target: Callable[[MissedCriterion], Target] = lambda _: Target(Place.UNKNOWN)
    find_secrets: Callable[[Finding], Secrets] = lambda _: Masking().secrets()
    remembers_model: Callable[[MissedCriterion], bool] = lambda _: False
    """It says whether `verify` knows who answers in place of an imported log."""
    database: Path | None = None
    """It is named in commands, if it is not the usual one."""
    config_file: Path | None = None

    @cached_property
    def _agents(self) -> dict[str, str]:
        return agent_names(self.agents)

    def decide(self, finding: Finding) -> Decision:
        return decide(finding, self._agents)

    def fix(self, finding: Finding) -> Fix:
        decision, secrets = self.decide(finding), self.find_secrets(finding)
        secrets.learn(finding.title)
        prompt = _wrapped(self._body(finding, secrets)) if decision.verb else None
        shown = secrets.masked(finding) if secrets else finding
        return Fix(shown, secrets.masked(decision), prompt)

    def body(self, finding: Finding) -> str:
        """Write a prompt without its heading and fence, which is what a person may rewrite."""
        return self._body(finding, self.find_secrets(finding))

    def _body(
        self,
        finding: Finding,
        secrets: Secrets,
        *,
        with_task: bool = True,
        with_target: bool = True,
    ) -> str:
        if finding.edit.text:
            return secrets.mask(finding.edit.text)
        decision, subject = self.decide(finding), finding.subject
        target, needs_model = None, False
        # One miss with no target asks for a corrected answer, which changes no file.
        if isinstance(subject, MissedCriterion) and (finding.failure or subject.fix_target):
            target = self.find_target(subject)
            needs_model = not (subject.setup.model or self.remembers_model(subject))
        command = self._command(finding, target)
        if isinstance(subject, MissedCriterion):
            subject = replace(subject, rerun=command)
        if target and target.text:
            secrets.learn(target.text)  # before it is clipped, which could cut a secret in two
        text = render(
            "fix.md",
            self.template,
            finding=finding,
            id=short(finding.id),
            source=_SOURCES[type(subject)],
            subject=subject,
            failure=finding.failure,
            target=target,
            command=command,
            needs_model=needs_model,
            config_file=self.config_file,
            advice=finding.advice,
            verb=decision.verb,
            breaking=decision.breaking,
            consensus=consensus_line(finding),
            agents=self._agents,
            recipients=[self._agents[key] for key in decision.recipients()],
            with_task=with_task,
            with_target=with_target,
            brief=brief,
            clipped=clipped,
            recent=recent,
            show=partial(self._shell, "rubricate", "show"),
        )
        return secrets.mask(text)

    def joined(self, findings: Iterable[Finding]) -> Joined | None:
        """Join as many prompts as a clipboard takes. They share one copy of a task or a target."""
        bodies: list[str] = []
        tasks: set[str] = set()
        targets: set[str | None] = set()
        room, secrets = _JOINED_CHARACTERS, None
        for finding in findings:
            if not self.decide(finding).verb:
                continue
            task = finding.id if finding.failure else finding.claims[0].answer_id
            miss = finding.subject if isinstance(finding.subject, MissedCriterion) else None
            told = bool(miss and miss.fix_target and miss.fix_target in targets)
            # In one text, two conversations' secrets must not share a label.
            secrets = self.find_secrets(finding).after(secrets)
            body = self._body(finding, secrets, with_task=task not in tasks, with_target=not told)
            room -= len(body)
            if bodies and room < 0:
                return _joined(bodies, complete=False)
            bodies.append(body)
            if miss and not finding.edit.text:
                tasks.add(task)
                targets.add(miss.fix_target)
        return _joined(bodies, complete=True) if bodies else None

    def _command(self, finding: Finding, target: Target | None) -> str:
        """Give the command that proves a fix."""
        subject, last = finding.subject, finding.verification
        words = ["rubricate", "verify", short(finding.id)]
        if isinstance(subject, MissedCriterion):
            words[-1] = short(subject.failure_id)
            last = None if subject.setup.from_file else last
            if subject.setup.model is None and last and last.model:
                words += ["-m", last.model]
            if last and last.system_file:
                words += ["--system", last.system_file]
            elif target and target.place is Place.NEW_FILE and target.name:
                words += ["--system", target.name]
        return self._shell(*words)

    def _shell(self, *words: str) -> str:
        return shlex.join([*words, "--db", str(self.database)] if self.database else words)


def _joined(bodies: Sequence[str], *, complete: bool) -> Joined:
    count = len(bodies)
    if count > 1:
        bodies = [f"=== Finding {n} of {count} ===\n\n{body}" for n, body in enumerate(bodies, 1)]
    return Joined(_wrapped("\n\n".join(bodies)), complete, count)


def _wrapped(body: str) -> str:
    return "## LLM Fix Prompt\n\n" + fenced(body, "text")
