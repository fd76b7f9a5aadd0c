"""A session as JUnit XML, for CI: a suite for each model, and a case for each test."""

import re
from collections import Counter
from collections.abc import Iterator
from xml.sax.saxutils import escape, quoteattr

from rubricate.core.errors import UserError
from rubricate.core.sessions import Tally
from rubricate.core.text import format_score, visible
from rubricate.grading.graded import Graded
from rubricate.project.exports.report import SessionReport, note_lines, reasons
from rubricate.runs.identities import judge_identities, model_identities
from rubricate.runs.queries import every_line
from rubricate.runs.report import coverage
from rubricate.store import results, tallies

_NOT_XML = re.compile("[\ufffe\uffff]")


def export_junit(report: SessionReport) -> Iterator[str]:
    if not report.session.has_criteria:
        raise UserError(f"JUnit needs 0–5 scores, which a {report.session.kind} session lacks.")
    db, session = report.db, report.session
    names = report.model_names()
    identities, judges = model_identities(db, session), judge_identities(db, session)
    outcomes: dict[str, dict[str, str | None]] = {model: {} for model in names}
    for line in every_line(db, session.id):
        if report.includes(line.result_id):
            element, _ = _outcome(line.tally, report.fail_under)
            outcomes[line.model][line.result_id] = element
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites{_attributes(name=session.title)}>\n'
    for model, tally in tallies.by_model(db, session.id).items():
        kinds = Counter(outcomes[model].values())
        counts = {name: kinds[name.removesuffix("s")] for name in ("failures", "errors", "skipped")}
        yield f"<testsuite{_attributes(name=names[model], tests=kinds.total(), **counts)}>\n"
        for result_id in outcomes[model]:
            yield _case(report.masked(results.get(db, result_id)), names[model], report)
        said = "\n".join(filter(None, [coverage(tally), identities.get(model), *judges]))
        yield f"<system-out>{_text(said)}</system-out>\n</testsuite>\n"
    yield "</testsuites>\n"


def _outcome(tally: Tally, least: float | None) -> tuple[str | None, str]:
    """Give a case's element and message. It passes at `least`, or without that, with no miss."""
    if tally.failed:
        return "error", "The answer failed."
    if tally.score is None and tally.scaled > tally.not_applicable and tally.clean:
        return "skipped", "It has only ratings, which neither pass nor fail."
    if tally.score is None and tally.not_applicable and tally.clean:
        return "skipped", "No criterion applies."
    if tally.score is None and _fails_anyway(tally, least):
        return "failure", f"{tally.missed} missed, and {tally.unjudged} undecided."
    if tally.score is None and tally.judge_failures:
        return "error", "A judge failed, so there is no score."
    if tally.score is None:
        undecided = "A criterion is tied." if tally.tied else "It is not judged."
        return "skipped", undecided if tally.answered else "It is not answered."
    if tally.missed if least is None else tally.score < least:
        return "failure", f"Score {format_score(tally.score)}, {tally.missed} missed."
    return None, ""


def _fails_anyway(tally: Tally, least: float | None) -> bool:
    """Say whether no verdict on the undecided criteria could make it pass."""
    if least is None:
        return bool(tally.missed)
    return tally.score_range is not None and tally.score_range.high < least


def _case(graded: Graded, model: str, report: SessionReport) -> str:
    result, tally = graded.result, graded.tally()
    name = result.test.id
    if report.session.settings.repeat > 1:
        name += f" (run {result.repeat})"
    seconds = round(sum(turn.answer.usage.seconds or 0 for turn in graded.turns), 3)
    element, message = _outcome(tally, report.fail_under)
    details = [turn.answer.error for turn in graded.turns if turn.answer.error]
    for verdict in graded.verdicts():
        if verdict.missed or verdict.undecided:
            details += [verdict.criterion.text, *(f"  {reason}" for reason in reasons(verdict))]
    problem = _text("\n".join(details))
    body = f"<{element}{_attributes(message=message)}>{problem}</{element}>" if element else ""
    said = "\n".join([coverage(tally), *(f"Note by {line}" for line in note_lines(graded))])
    body += f"<system-out>{_text(said)}</system-out>"
    return f"<testcase{_attributes(classname=model, name=name, time=seconds)}>{body}</testcase>\n"


def _clean(value: object) -> str:
    return _NOT_XML.sub("�", visible(str(value)))


def _text(text: str) -> str:
    return escape(_clean(text))


def _attributes(**values: object) -> str:
    return "".join(f" {name}={quoteattr(_clean(value))}" for name, value in values.items())
