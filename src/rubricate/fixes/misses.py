"""Finds a graded answer's missed criteria, and the keys that a person found wrong."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import PurePath

from rubricate.core.claims import (
    ClaimAddress,
    EditClaim,
    FailureClaim,
    NoteClaim,
    WrongKeyClaim,
    claim_id,
)
from rubricate.core.findings import Classification, Grounding, Severity
from rubricate.core.ids import digest, short
from rubricate.core.messages import Excerpt, ToolCall
from rubricate.core.opinions import Opinion
from rubricate.core.records import Answer, Result
from rubricate.core.sessions import Kind, SessionInfo
from rubricate.core.text import one_line
from rubricate.fixes.quoting import transcript
from rubricate.grading.finding import (
    Finding,
    MissedCriterion,
    Setup,
    Voice,
    WrongKey,
    edit_of,
    enclosing_function,
    notes_of,
)
from rubricate.grading.graded import Graded, GradedTurn
from rubricate.grading.notes import Note, notes_on
from rubricate.grading.score import is_constraint
from rubricate.grading.verdicts import Verdict, verdict_word

HIDDEN = "hidden until grading ends"
_MAX_QUOTES = 3
_TURNS_BACK = 30


def misses(session: SessionInfo, graded: Graded, turn: GradedTurn) -> Iterator[tuple[int, Finding]]:
    """Yield each miss with the index of its criterion."""
    if missed := [(index, v) for index, v in enumerate(turn.criteria) if is_finding(v)]:
        subject = _subjects(session, graded, turn)
        yield from ((index, _miss(graded, turn, verdict, subject)) for index, verdict in missed)


def is_finding(verdict: Verdict) -> bool:
    return verdict.missed and not verdict.criterion.optional


def wrong_keys(
    session: SessionInfo, graded: Graded, turn: GradedTurn
) -> Iterator[tuple[int, Finding]]:
    """Yield each wrong key with the index of its criterion."""
    test = graded.result.test
    criteria = graded.result.criteria(turn.answer.turn).items()
    for index, (verdict, (ref, written)) in enumerate(zip(turn.criteria, criteria, strict=True)):
        if not verdict.amendment or not (verdict.void or verdict.reworded):
            continue
        claim = WrongKeyClaim(ref)
        edit = edit_of(graded.opinions.on(turn.answer.id, EditClaim(claim)))
        found = Finding(
            id=claim_id(turn.answer.id, claim),
            claims=(ClaimAddress(graded.result.id, turn.answer.id, claim),),
            title=one_line(f"Wrong key in {test.id}: {written.text}", 120),
            subject=WrongKey(
                file=session.settings.path or session.title,
                line=written.line or test.line,
                test=test.id,
                prompt=turn.turn.prompt,
                criterion=written.text,
                reworded=None if verdict.void else verdict.criterion.text,
            ),
            severity=edit.severity or Severity.BLOCKING,
            classification=Classification.HIGH,
            real=True,
            people=(verdict.amendment.author,),
            note=verdict.amendment.note,
            edit=edit,
        )
        yield index, found


def failure_claim(criterion_id: str, system_file: str | None) -> FailureClaim:
    """Models that share a system prompt share its failures, since one change fixes them all."""
    return FailureClaim(digest(criterion_id, system_file or "")[:7])


def miss_at(session: SessionInfo, graded: Graded, wanted: str) -> Finding | None:
    """Give the finding with this claim id, if its criterion is missed."""
    for turn in graded.turns:
        for verdict in turn.criteria:
            if verdict.id == wanted and is_finding(verdict):
                return _miss(graded, turn, verdict, _subjects(session, graded, turn))
    return None


_SubjectMaker = Callable[..., MissedCriterion]


def _miss(graded: Graded, turn: GradedTurn, verdict: Verdict, subject: _SubjectMaker) -> Finding:
    engines = [*verdict.judges, *([verdict.check] if verdict.check else [])]
    agreeing = [o for o in engines if o.value is verdict.bad_outcome]
    dissenting = [o for o in engines if o.value not in (None, verdict.bad_outcome)]
    edit = edit_of(graded.opinions.on(turn.answer.id, EditClaim(verdict.claim)))
    severity, classification = _gravity(verdict, graded.result.test.category)
    own_notes = {note.text for note in _notes_for(graded, verdict, turn.answer)}
    label = "Unwanted" if verdict.bad_outcome else "Not met"
    checked = verdict.checked is verdict.bad_outcome
    on_turn = (o for o in agreeing if o.turn in (None, verdict.evidence_turn))
    excerpts = sorted({excerpt for opinion in on_turn for excerpt in opinion.excerpts})
    return Finding(
        id=verdict.id,
        claims=(ClaimAddress(graded.result.id, turn.answer.id, verdict.claim),),
        title=one_line(f"{label}: {verdict.criterion.text}", 120),
        subject=subject(verdict, excerpts[:_MAX_QUOTES]),
        severity=edit.severity or severity,
        classification=classification,
        grounding=Grounding.FOUND if checked or excerpts else Grounding.NOT_FOUND,
        agreeing=tuple(map(_voice, agreeing)),
        dissenting=tuple(map(_voice, dissenting)),
        answered=len(agreeing) + len(dissenting),
        failed=tuple(judge.author for judge in verdict.judges if judge.error),
        checked=checked,
        real=None if verdict.person is None else True,
        people=tuple(p.author for p in verdict.people if p.value is verdict.bad_outcome),
        note=notes_of([o for o in verdict.people if o.reason in own_notes]),
        edit=edit,
    )


def _gravity(verdict: Verdict, category: str | None) -> tuple[Severity, Classification]:
    if verdict.criterion.critical:
        return Severity.BLOCKING, Classification.CRITICAL
    if is_constraint(verdict, category):
        return Severity.BLOCKING, Classification.HIGH
    return Severity.NON_BLOCKING, Classification.MEDIUM


def _voice(opinion: Opinion[bool]) -> Voice:
    reason = f". {opinion.reason}" if opinion.reason else ""
    return Voice(opinion.author, verdict_word(opinion.value) + reason)


def _subjects(session: SessionInfo, graded: Graded, turn: GradedTurn) -> _SubjectMaker:
    """What a turn's misses have in common is worked out once."""
    result, answer, settings = graded.result, turn.answer, session.settings
    candidate, text = result.candidate, answer.text
    shared = partial(
        MissedCriterion,
        setup=Setup(
            model=candidate.model if candidate.name in settings.live_models else None,
            system=result.system,
            system_file=candidate.system_file,
            suite_file=settings.own_path if session.kind is Kind.SUITE else None,
            from_file=settings.from_file,
        ),
        suite=session.title,
        test=result.test.id,
        turn=answer.turn,
        model=HIDDEN if settings.hide_models else result.model,
        conversation=tuple((m.role, transcript(m)) for m in result.conversation(answer.turn)),
        answer=transcript(answer),
        session=short(session.id),
        earlier_calls=tuple(
            f"Turn {each.answer.turn + 1}: {step.name} {step.arguments}"
            for each in graded.turns[max(0, answer.turn - _TURNS_BACK) : answer.turn]
            for step in each.answer.steps
            if isinstance(step, ToolCall)
        ),
        still_hold=tuple(v.criterion.question for v in turn.live if v.passed and not v.bad_outcome),
        fix_target=None if settings.from_file else _fix_target(session, result),
    )

    def subject(verdict: Verdict, excerpts: Sequence[Excerpt]) -> MissedCriterion:
        if verdict.evidence_turn != answer.turn:  # a conversation's fault lies in an earlier turn
            return _subjects(session, graded, graded.pointed_at(verdict))(verdict, excerpts)
        start = min((start for start, _ in answer.spans(excerpts)), default=None)
        line = text.count("\n", 0, start) + 1 if start is not None and answer.is_plain else None
        in_code = text.count("```", 0, start or 0) % 2 == 1
        check = verdict.check if verdict.checked is verdict.bad_outcome else None
        failure = failure_claim(verdict.criterion.id, candidate.system_file)
        return shared(
            failure_id=claim_id(session.id, failure),
            criterion=verdict.criterion.text,
            criterion_id=verdict.criterion.id,
            when=verdict.criterion.when,
            answer_notes=tuple(
                _placed(note, answer)
                for note in _notes_for(graded, verdict, answer)
                if (note.answer_id, note.claim) != (verdict.answer.id, verdict.claim)
            ),
            unwanted=verdict.bad_outcome,
            quotes=tuple(map(answer.quote, excerpts)),
            reference=result.test.turns[answer.turn].reference,
            measurement=check.reason if check else None,
            output=verdict.check.output if verdict.check else None,
            line=line,
            function=enclosing_function(text.split("\n"), line) if line and in_code else None,
        )

    return subject


def _fix_target(session: SessionInfo, result: Result) -> str | None:
    named, candidate = session.settings.fix_target, result.candidate
    if candidate.system_file is None:
        return named
    # A file from `run --system` outranks the suite's target.
    if not candidate.from_suite:
        return candidate.system_file
    is_system_file = not named or PurePath(named).name == PurePath(candidate.system_file).name
    # A test with a system prompt of its own is never sent the file.
    return None if is_system_file and not result.system_file else named or result.system_file


def _notes_for(graded: Graded, verdict: Verdict, at_fault: Answer) -> Iterator[Note]:
    """A note whose group became a criterion is about that one, wherever it was written."""
    if not (notes := notes_on(graded)):
        return
    written = graded.result.criteria(verdict.answer.turn).values()
    wordings = {
        each.text for each in (verdict.criterion, *written) if each.id == verdict.criterion.id
    }
    for note in notes:
        is_here = (note.answer_id, note.claim) == (verdict.answer.id, verdict.claim)
        is_near = note.answer_id in (at_fault.id, verdict.answer.id)
        if note.group and note.group.made:
            if note.group.criterion in wordings:
                yield note
        elif is_here or (is_near and isinstance(note.claim, NoteClaim)):
            yield note


def _placed(note: Note, answer: Answer) -> str:
    places = [f"turn {note.turn + 1}"] * (note.turn != answer.turn)
    places += [] if note.step is None else [f"step {note.step + 1}"]
    return f"On {', '.join(places)}: {note.text}" if places else note.text
