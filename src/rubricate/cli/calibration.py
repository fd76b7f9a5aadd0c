"""The commands that check a judge and compare models: audit, calibrate and compare."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rubricate.cli import common
from rubricate.core.errors import UserError
from rubricate.core.records import Answer, Result
from rubricate.grading.values import choices
from rubricate.measure.comparison_report import comparison_json, comparison_report
from rubricate.measure.report import calibration_report, gate
from rubricate.measure.report_json import calibration_json
from rubricate.measure.wording import DEFAULT_WIDTH
from rubricate.project.session import Session

if TYPE_CHECKING:
    from rubricate.tui.app import Rubricate


@click.command("audit")
@common.session_argument
@click.option(
    "--draw", type=click.IntRange(1, 10**9), metavar="N", help="Print the next N ids, for `mark`."
)
@click.option(
    "--json", "as_json", is_flag=True, help="With --draw: add what is needed to label each."
)
@common.output_option("With --draw: write them as .html, .xlsx or .csv, for someone else to label.")
@click.option(
    "--seed",
    type=click.IntRange(0, 2**53),
    metavar="N",
    help="Fix the order, when an audit starts.",
)
@click.option(
    "--criterion", metavar="TEXT", help="Draw only this criterion: its wording, part of it, or id."
)
@click.option(
    "--second", is_flag=True, help="As a second grader, label the draws that others have answered."
)
@common.headless_option
@common.grader_option
@common.database_option
def audit_command(
    session_id: str | None,
    draw: int | None,
    as_json: bool,
    output: Path | None,
    seed: int | None,
    criterion: str | None,
    second: bool,
    headless: bool,
) -> None:
    """Label a random sample without seeing the verdicts, to measure the judge and the model."""
    if as_json and not draw:
        raise UserError("--json goes with --draw. `rubricate calibrate --json` has the figures.")
    if output:
        if as_json or not draw:
            raise UserError("-o goes with --draw N, and without --json.")
        from rubricate.project.sent_audit import require_sendable, send

        require_sendable(output, draw)
    session = common.session(session_id)
    audit = session.audit.open(seed, criterion)
    if audit.is_of_votes and not draw:
        raise UserError("Votes are handed out with --draw N. In the app, v asks for them.")

    def opening(app: "Rubricate") -> None:
        from rubricate.tui.screens.audit import AuditScreen

        app.push_screen(AuditScreen(session, audit, second=second))

    if draw:
        claims = session.audit.draw(audit, draw, second=second)
        if output:
            common.say(send(session, claims, output))
        elif as_json:
            common.show_json([_question(session, claim) for claim in claims])
        elif claims:
            print("\n".join(claims))
        return
    if common.has_terminal() and not headless:
        common.show_app(session.project, opening)
    common.show_blocks(session.audit.result(audit, DEFAULT_WIDTH, second=second))


def _answer(result: Result, answer: Answer) -> dict[str, Any]:
    return {
        "messages": [
            {"role": message.role, "content": message.text, "steps": message.steps}
            for message in result.conversation(answer.turn)
        ],
        "response": answer.text,
        "steps": answer.steps,
    }


def _question(session: Session, claim: str) -> dict[str, Any]:
    (result, verdict), *rivals = session.audit.sides(*session.audit.question(claim))
    turn = result.test.turns[verdict.answer.turn]
    second = next((_answer(rival, vote.answer) for rival, vote in rivals), None)
    return {
        "id": claim,
        "prompt": turn.prompt,
        "reference": turn.reference,
        **_answer(result, verdict.answer),
        "second": second,
        "choices": choices(verdict.criterion),
        "criterion": verdict.criterion.text,
        "per": verdict.criterion.per,
        "when": verdict.criterion.when,
    }


@click.command("calibrate")
@common.session_argument
@common.json_option
@click.option(
    "--fail-under",
    "share",
    type=click.FloatRange(0, 1),
    callback=common.a_number,
    metavar="SHARE",
    help="Exit 1 unless the judge is shown to catch this share of both passes and misses.",
)
@common.database_option
def calibrate_command(session_id: str | None, as_json: bool, share: float | None) -> int:
    """Say how far each judge can be trusted, and what each model really scores."""
    measured = common.session(session_id).audit.calibrate()
    if as_json:
        common.show_json(calibration_json(measured))
    else:
        common.show_blocks(calibration_report(measured))
    if share is None:
        return 0
    common.say(gate(measured.panel.caught, share))
    return 0 if measured.panel.caught.reaches(share) else common.EXIT_ERRORS_LEFT


@click.command("compare")
@click.argument("session_ids", metavar="[SESSION]...", nargs=-1)
@common.json_option
@common.headless_option
@common.grader_option
@common.database_option
def compare_command(session_ids: tuple[str, ...], as_json: bool, headless: bool) -> None:
    """Put models side by side. Changes are measured from the first."""
    project = common.project()
    chosen = list(dict.fromkeys(common.session(each, project) for each in session_ids or [None]))
    comparison = chosen[0].audit.compare(*(each.info for each in chosen[1:]))

    def opening(app: "Rubricate") -> None:
        from rubricate.tui.screens.matrix import MatrixScreen

        app.push_screen(MatrixScreen(chosen))

    if as_json:
        common.show_json(comparison_json(comparison))
    elif common.has_terminal() and not headless:
        common.show_app(project, opening)
    else:
        common.show_blocks(comparison_report(comparison))
